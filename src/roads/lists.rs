//! Many short lists, stored end to end, which costs far less than an allocation for each.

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
        &self.items[self.starts[index as usize] as usize..self.starts[index as usize + 1] as usize]
    }

    pub fn count(&self) -> u32 {
        self.starts.len() as u32 - 1
    }

    pub fn items_mut(&mut self) -> &mut [T] {
        &mut self.items
    }

    pub fn shrink_to_fit(&mut self) {
        self.starts.shrink_to_fit();
        self.items.shrink_to_fit();
    }

    /// `count` lists, from items paired with the index of their list.
    pub fn grouped(count: u32, mut items: Vec<(u32, T)>) -> Self {
        items.sort_by_key(|(list, _)| *list);
        let starts = (0..=count).map(|list| items.partition_point(|(own, _)| *own < list) as u32).collect();
        let mut lists = Self { starts, items: items.into_iter().map(|(_, item)| item).collect() };
        lists.shrink_to_fit();
        lists
    }
}
