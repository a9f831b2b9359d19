//! The fewest roads that part two sets of junctions, by Dinic's algorithm for the greatest flow between them.

use crate::roads::lists::Lists;

const UNREACHED: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub struct Exit {
    /// A road in one direction. The other direction differs in the lowest bit.
    pub arc: u32,
    pub to: u32,
}

/// Each road carries one unit, in either direction.
pub struct Flow<'a> {
    /// By junction.
    exits: &'a Lists<Exit>,
    /// By arc: how much more it could carry.
    spare: Vec<u8>,
    size: usize,
    is_sink: Vec<bool>,
    /// By junction: how many arcs with room to spare it is from a source.
    levels: Vec<u32>,
    queue: Vec<u32>,
    path: Vec<Exit>,
}

impl<'a> Flow<'a> {
    pub fn new(exits: &'a Lists<Exit>, roads: usize) -> Self {
        let junctions = exits.count() as usize;
        Self {
            exits,
            spare: vec![1; 2 * roads],
            size: 0,
            is_sink: vec![false; junctions],
            levels: vec![UNREACHED; junctions],
            queue: Vec::with_capacity(junctions),
            path: Vec::new(),
        }
    }

    pub fn clear(&mut self) {
        self.spare.fill(1);
        self.is_sink.fill(false);
        self.size = 0;
    }

    /// The size of the smallest cut, unless it reaches `limit`. It goes on from the flow so far, so the sources and
    /// sinks must include those of the last call.
    pub fn maximise(&mut self, sources: &[u32], sinks: &[u32], limit: f32) -> Option<usize> {
        for &sink in sinks {
            self.is_sink[sink as usize] = true;
        }
        while (self.size as f32) < limit {
            let reached = self.find_levels(sources);
            if reached.is_empty() {
                return Some(self.size);
            }
            for sink in reached {
                while self.add_path_to(sink) {
                    self.size += 1;
                }
            }
        }
        None
    }

    /// By junction: whether it is on the sources' side of the cut that was just found.
    pub fn near_side(&self) -> impl Iterator<Item = bool> {
        self.levels.iter().map(|&level| level != UNREACHED)
    }

    /// Returns the sinks that were reached.
    fn find_levels(&mut self, sources: &[u32]) -> Vec<u32> {
        self.levels.fill(UNREACHED);
        for &source in sources {
            self.levels[source as usize] = 0;
        }
        self.queue.clear();
        self.queue.extend(sources);
        let (mut reached, mut next) = (Vec::new(), 0);
        while let Some(&junction) = self.queue.get(next) {
            next += 1;
            let level = self.levels[junction as usize] + 1;
            for exit in self.exits.get(junction) {
                if self.levels[exit.to as usize] == UNREACHED && self.spare[exit.arc as usize] > 0 {
                    self.levels[exit.to as usize] = level;
                    if self.is_sink[exit.to as usize] { reached.push(exit.to) } else { self.queue.push(exit.to) }
                }
            }
        }
        reached
    }

    /// Looks back from a sink for a source, a level at a time, and drops the junctions that lead to none.
    fn add_path_to(&mut self, sink: u32) -> bool {
        self.path.clear();
        loop {
            let junction = self.path.last().map_or(sink, |step| step.to);
            let level = self.levels[junction as usize];
            if level == 0 {
                for step in &self.path {
                    self.spare[step.arc as usize ^ 1] -= 1;
                    self.spare[step.arc as usize] += 1;
                }
                return true;
            }
            let leads_back =
                |exit: &&Exit| self.levels[exit.to as usize] == level - 1 && self.spare[exit.arc as usize ^ 1] > 0;
            if let Some(&step) = self.exits.get(junction).iter().find(leads_back) {
                self.path.push(step);
            } else {
                self.levels[junction as usize] = UNREACHED;
                if self.path.pop().is_none() {
                    return false;
                }
            }
        }
    }
}
