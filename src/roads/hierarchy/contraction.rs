//! Builds a hierarchy by removing vertices, the least important first, with a shortcut for each quickest path lost.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::{Hierarchy, Link};
use crate::roads::{cost::Cost, graph::Graph, labels::Labels};

/// A search for a path that makes a shortcut needless gives up after settling this many vertices. The shortcut is then
/// added, which costs memory and never a wrong answer.
const WITNESS_STEPS: usize = 120;

struct Shortcut {
    from: u32,
    to: u32,
    cost: Cost,
}

/// The vertices that are left.
struct Remainder {
    outgoing: Vec<Vec<Link>>,
    incoming: Vec<Vec<Link>>,
    /// How many layers of removed vertices lie under each.
    levels: Vec<u32>,
    labels: Labels,
}

pub fn contract(graph: &Graph) -> Hierarchy {
    let mut remainder = Remainder::of(graph);
    let mut hierarchy = Hierarchy { ranks: vec![0; graph.vertex_count() as usize], ..Hierarchy::default() };
    // A priority is worked out only when its vertex comes up, and the vertex goes back if that has risen.
    let mut queue: BinaryHeap<_> = (0..graph.vertex_count()).map(|vertex| Reverse((0, vertex))).collect();
    while let Some(Reverse((_, vertex))) = queue.pop() {
        let shortcuts = remainder.shortcuts_round(vertex);
        let priority = remainder.priority(vertex, shortcuts.len());
        if queue.peek().is_some_and(|Reverse((next, _))| priority > *next) {
            queue.push(Reverse((priority, vertex)));
            continue;
        }
        let (rising, falling) = remainder.remove(vertex);
        hierarchy.ranks[vertex as usize] = hierarchy.rising.count();
        hierarchy.rising.push(rising);
        hierarchy.falling.push(falling);
        for shortcut in &shortcuts {
            remainder.add(shortcut);
        }
    }
    drop(remainder);
    for links in [&mut hierarchy.rising, &mut hierarchy.falling] {
        links.items_mut().iter_mut().for_each(|link| link.other = hierarchy.ranks[link.other as usize]);
        links.shrink_to_fit();
    }
    hierarchy
}

impl Remainder {
    fn of(graph: &Graph) -> Self {
        let count = graph.vertex_count() as usize;
        let mut remainder = Self {
            outgoing: vec![Vec::new(); count],
            incoming: vec![Vec::new(); count],
            levels: vec![0; count],
            labels: Labels::new(graph.vertex_count()),
        };
        for to in 0..graph.vertex_count() {
            for (from, cost) in graph.before(to, graph.cost(to)).filter(|(from, _)| *from != to) {
                remainder.add(&Shortcut { from, to, cost });
            }
        }
        remainder
    }

    /// Low for a vertex whose removal leaves fewer links, and which has little under it.
    fn priority(&self, vertex: u32, shortcuts: usize) -> u32 {
        let links = self.outgoing[vertex as usize].len() + self.incoming[vertex as usize].len();
        (1000 * shortcuts / links.max(1)) as u32 + 100 * self.levels[vertex as usize]
    }

    fn shortcuts_round(&mut self, vertex: u32) -> Vec<Shortcut> {
        let mut shortcuts = Vec::new();
        for index in 0..self.incoming[vertex as usize].len() {
            let entry = self.incoming[vertex as usize][index];
            let exits = self.outgoing[vertex as usize].iter();
            let mut needed: Vec<_> = exits
                .map(|exit| Shortcut { from: entry.other, to: exit.other, cost: entry.cost + exit.cost })
                .collect();
            self.drop_witnessed(entry.other, vertex, &mut needed);
            shortcuts.append(&mut needed);
        }
        shortcuts
    }

    /// Drops the shortcuts from one vertex for which a path that avoids another is as quick.
    fn drop_witnessed(&mut self, from: u32, avoided: u32, shortcuts: &mut Vec<Shortcut>) {
        self.labels.offer(from, Cost::ZERO);
        for _ in 0..WITNESS_STEPS {
            shortcuts.retain(|shortcut| self.labels.get(shortcut.to) > shortcut.cost);
            let Some(longest) = shortcuts.iter().map(|shortcut| shortcut.cost).max() else { break };
            let Some((vertex, cost)) = self.labels.settle().filter(|(_, cost)| *cost < longest) else { break };
            for link in &self.outgoing[vertex as usize] {
                if link.other != avoided && cost + link.cost <= longest {
                    self.labels.offer(link.other, cost + link.cost);
                }
            }
        }
        self.labels.clear();
    }

    fn add(&mut self, &Shortcut { from, to, cost }: &Shortcut) {
        for (links, other) in [(&mut self.outgoing[from as usize], to), (&mut self.incoming[to as usize], from)] {
            match links.iter_mut().find(|link| link.other == other) {
                Some(link) => link.cost = cost.min(link.cost),
                None => links.push(Link { other, cost }),
            }
        }
    }

    /// Returns its outgoing and incoming links.
    fn remove(&mut self, vertex: u32) -> (Vec<Link>, Vec<Link>) {
        let outgoing = std::mem::take(&mut self.outgoing[vertex as usize]);
        let incoming = std::mem::take(&mut self.incoming[vertex as usize]);
        let level = self.levels[vertex as usize] + 1;
        for (links, opposite) in [(&outgoing, &mut self.incoming), (&incoming, &mut self.outgoing)] {
            for neighbour in links.iter().map(|link| link.other as usize) {
                opposite[neighbour].retain(|link| link.other != vertex);
                self.levels[neighbour] = self.levels[neighbour].max(level);
            }
        }
        (outgoing, incoming)
    }
}
