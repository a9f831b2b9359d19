//! Many short lists, stored end to end, which costs far less than an allocation for each.

use std::ops::Range;

pub struct Lists<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { starts: vec![0], items: Vec::new() }
    }
}

impl<T> Lists<T> {
    pub fn push(&mut self, list: impl IntoIterator<Item = T>) {
        self.items.extend(list);
        self.starts.push(self.items.len() as u32);
    }

    pub fn get(&self, index: u32) -> &[T] {
        &self.items[self.places(index)]
    }

    /// Where a list's items are among [`Self::items`].
    pub fn places(&self, index: u32) -> Range<usize> {
        self.starts[index as usize] as usize..self.starts[index as usize + 1] as usize
    }

    pub fn count(&self) -> u32 {
        self.starts.len() as u32 - 1
    }

    pub fn items(&self) -> &[T] {
        &self.items
    }

    pub fn shrink_to_fit(&mut self) {
        self.starts.shrink_to_fit();
        self.items.shrink_to_fit();
    }
}

impl<T: Copy> Lists<T> {
    /// `count` lists, from items paired with the index of their list. Each list keeps their order.
    pub fn grouped(count: u32, items: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut starts = vec![0; count as usize + 1];
        items.clone().for_each(|(list, _)| starts[list as usize + 1] += 1);
        for list in 0..count as usize {
            starts[list + 1] += starts[list];
        }
        let filler = items.clone().next().map(|(_, item)| vec![item; starts[count as usize] as usize]);
        let (mut placed, mut free) = (filler.unwrap_or_default(), starts.clone());
        for (list, item) in items {
            placed[free[list as usize] as usize] = item;
            free[list as usize] += 1;
        }
        Self { starts, items: placed }
    }
}
