//! A search's working memory. It is reused, so that a short search pays only for the vertices that it touches.

use std::{cmp::Reverse, collections::BinaryHeap};

use parking_lot::Mutex;

use super::cost::Cost;

/// The best cost so far of each vertex, and the vertices that have yet to be settled.
#[derive(Default)]
pub struct Labels {
    costs: Vec<Cost>,
    touched: Vec<u32>,
    queue: BinaryHeap<Reverse<(Cost, u32)>>,
}

impl Labels {
    pub fn new(vertices: u32) -> Self {
        Self { costs: vec![Cost::INFINITE; vertices as usize], ..Self::default() }
    }

    pub fn get(&self, vertex: u32) -> Cost {
        self.costs[vertex as usize]
    }

    pub fn set(&mut self, vertex: u32, cost: Cost) {
        if !std::mem::replace(&mut self.costs[vertex as usize], cost).is_finite() {
            self.touched.push(vertex);
        }
    }

    /// Queues the vertex, if this is the best way to it so far.
    pub fn offer(&mut self, vertex: u32, cost: Cost) {
        if cost < self.get(vertex) {
            self.set(vertex, cost);
            self.queue.push(Reverse((cost, vertex)));
        }
    }

    /// No vertex that has yet to be settled costs less.
    pub fn frontier(&self) -> Cost {
        self.queue.peek().map_or(Cost::INFINITE, |Reverse((cost, _))| *cost)
    }

    /// Takes the cheapest vertex from the queue.
    pub fn settle(&mut self) -> Option<(u32, Cost)> {
        loop {
            let Reverse((cost, vertex)) = self.queue.pop()?;
            if cost == self.get(vertex) {
                return Some((vertex, cost));
            }
        }
    }

    pub fn clear(&mut self) {
        for vertex in self.touched.drain(..) {
            self.costs[vertex as usize] = Cost::INFINITE;
        }
        self.queue.clear();
    }
}

/// It grows to what the searches that run at once need.
pub struct LabelPool {
    vertices: u32,
    spare: Mutex<Vec<Labels>>,
}

impl LabelPool {
    pub fn new(vertices: u32) -> Self {
        Self { vertices, spare: Mutex::default() }
    }

    pub fn take(&self) -> PooledLabels<'_> {
        let spare = self.spare.lock().pop();
        PooledLabels { labels: spare.unwrap_or_else(|| Labels::new(self.vertices)), pool: self }
    }
}

pub struct PooledLabels<'a> {
    labels: Labels,
    pool: &'a LabelPool,
}

impl std::ops::Deref for PooledLabels<'_> {
    type Target = Labels;

    fn deref(&self) -> &Labels {
        &self.labels
    }
}

impl std::ops::DerefMut for PooledLabels<'_> {
    fn deref_mut(&mut self) -> &mut Labels {
        &mut self.labels
    }
}

impl Drop for PooledLabels<'_> {
    fn drop(&mut self) {
        self.labels.clear();
        self.pool.spare.lock().push(std::mem::take(&mut self.labels));
    }
}
