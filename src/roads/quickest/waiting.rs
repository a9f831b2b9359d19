//! The riders whose edges a search has yet to reach.

use foldhash::{HashMap, HashMapExt};

use crate::roads::{graph::Vertex, snap::Spot};

/// The riders of each edge are a linked list, since a vector for each would cost as much as the search.
pub struct Waiting<'a> {
    /// By edge: the last of its entries.
    last: HashMap<Vertex, usize>,
    entries: Vec<Entry<'a>>,
}

struct Entry<'a> {
    rider: usize,
    spot: &'a Spot,
    /// On the same edge.
    previous: Option<usize>,
}

impl<'a> Waiting<'a> {
    pub fn with_capacity(spots: usize) -> Self {
        Self { last: HashMap::with_capacity(spots), entries: Vec::with_capacity(spots) }
    }

    pub fn add(&mut self, rider: usize, spot: &'a Spot) {
        let previous = self.last.insert(spot.edge, self.entries.len());
        self.entries.push(Entry { rider, spot, previous });
    }

    pub fn is_empty(&self) -> bool {
        self.last.is_empty()
    }

    /// Visits the riders who start on a vertex, and who then wait no longer.
    pub fn take(&mut self, vertex: Vertex, mut visit: impl FnMut(usize, &Spot)) {
        let mut next = self.last.remove(&vertex);
        while let Some(entry) = next.map(|index| &self.entries[index]) {
            visit(entry.rider, entry.spot);
            next = entry.previous;
        }
    }
}
