//! A contraction hierarchy: vertices are ranked, and shortcuts added, so that every quickest path first only rises in
//! rank and then only falls. A search then touches hundreds of vertices, however far it goes.
//!
//! It is a customizable one: the ranks come from the shape of the map ([`dissection`]), and the shortcuts from the ranks
//! ([`customization`]). So the cost of building it is bounded, even on a grid, where no road is more important than another.

mod customization;
mod dissection;
#[cfg(test)]
mod tests;

use self::customization::Arc;
pub use self::dissection::rank_edges;
use super::{
    cost::Cost,
    graph::{Graph, Vertex},
    labels::{LabelPool, Labels, PooledLabels},
    lists::Lists,
    network::Edge,
};

/// Packed, since there are millions.
#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
struct Link {
    /// The vertex at its other end.
    other: u32,
    cost: Cost,
}

/// Its vertices are numbered by rank, so those that every search touches are together in memory.
pub struct Hierarchy {
    /// By vertex of the graph. One that is closed has no rank, and is never looked up.
    ranks: Vec<u32>,
    /// The links from each vertex to higher ones.
    rising: Lists<Link>,
    /// The links into each vertex from higher ones.
    falling: Lists<Link>,
}

impl Hierarchy {
    /// `ranked_edges` is from [`rank_edges`].
    pub fn new(graph: &Graph, ranked_edges: &[Edge]) -> Self {
        let open = ranked_edges.iter().filter(|&&edge| graph.cost(edge).is_finite());
        let (mut ranks, mut count) = (vec![u32::MAX; graph.vertex_count() as usize], 0);
        for vertex in open.flat_map(|&edge| graph.vertices_of(edge)) {
            ranks[vertex as usize] = count;
            count += 1;
        }
        let rank = |vertex: Vertex| ranks[vertex as usize];
        let arcs_onto =
            |to| graph.before(to, graph.cost(to)).map(move |(from, cost)| Arc { from: rank(from), to: rank(to), cost });
        let [rising, falling] = customization::links(count, (0..graph.vertex_count()).flat_map(arcs_onto));
        Self { ranks, rising, falling }
    }

    /// The half of a search that begins with these edges, to be met with many destinations.
    pub fn ascent(&self, labels: &mut Labels, departures: impl Iterator<Item = (Vertex, Cost)>) -> Ascent {
        let mut reached = Vec::new();
        self.climb(labels, departures, [&self.rising, &self.falling], |vertex, cost| reached.push((vertex, cost)));
        Ascent(reached)
    }

    /// Searches upwards along one kind of link, and reports the vertices that a quickest path could pass.
    fn climb(
        &self,
        labels: &mut Labels,
        seeds: impl Iterator<Item = (Vertex, Cost)>,
        [followed, opposite]: [&Lists<Link>; 2],
        mut report: impl FnMut(u32, Cost),
    ) {
        seeds.for_each(|(vertex, cost)| labels.offer(self.ranks[vertex as usize], cost));
        while let Some((vertex, cost)) = labels.settle() {
            let is_quicker_from_above =
                opposite.get(vertex).iter().any(|link| labels.get(link.other) + link.cost < cost);
            if !is_quicker_from_above {
                report(vertex, cost);
                followed.get(vertex).iter().for_each(|link| labels.offer(link.other, cost + link.cost));
            }
        }
    }
}

/// The vertices above one start, with their costs from it.
pub struct Ascent(Vec<(u32, Cost)>);

/// The costs to one destination. What is worked out for one start is kept for the next, so a table is cheap.
pub struct Descent<'a> {
    hierarchy: &'a Hierarchy,
    /// By paths that only fall.
    falling: PooledLabels<'a>,
    /// By any path, for the vertices asked about and those above them.
    known: PooledLabels<'a>,
}

/// In `known`, where an infinite cost means that nothing is known.
const UNREACHABLE: Cost = Cost::LARGEST_FINITE;

impl<'a> Descent<'a> {
    pub fn new(
        hierarchy: &'a Hierarchy,
        pool: &'a LabelPool,
        last_turns: impl Iterator<Item = (Vertex, Cost)>,
    ) -> Self {
        let mut falling = pool.take();
        hierarchy.climb(&mut falling, last_turns, [&hierarchy.falling, &hierarchy.rising], |_, _| ());
        Self { hierarchy, falling, known: pool.take() }
    }

    pub fn meet(&self, ascent: &Ascent) -> Cost {
        ascent.0.iter().map(|&(vertex, cost)| cost + self.falling.get(vertex)).min().unwrap_or(Cost::INFINITE)
    }

    pub fn label(&mut self, vertex: Vertex) -> Cost {
        let cost = self.cost_from(self.hierarchy.ranks[vertex as usize]);
        if cost == UNREACHABLE { Cost::INFINITE } else { cost }
    }

    /// It recurses as deep as the hierarchy is high, which is a few thousand levels for a country.
    fn cost_from(&mut self, vertex: u32) -> Cost {
        let mut best = self.falling.get(vertex).min(UNREACHABLE);
        for link in self.hierarchy.rising.get(vertex) {
            let known = self.known.get(link.other);
            best = best.min(link.cost + if known.is_finite() { known } else { self.cost_from(link.other) });
        }
        self.known.set(vertex, best);
        best
    }
}
