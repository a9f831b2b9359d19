//! Finds a hierarchy's links and their costs, given the ranks of its vertices.
//!
//! As vertices are removed from the lowest up, the higher neighbours of each are all joined in pairs. That needs no
//! searching, and the ranks keep the pairs few. Each pair's costs then follow from the triangles that it is a side of.

use std::ops::Range;

use super::Link;
use crate::roads::{cost::Cost, lists::Lists};

/// From one vertex to another, by rank.
#[derive(Clone, Copy)]
pub struct Arc {
    pub from: u32,
    pub to: u32,
    pub cost: Cost,
}

/// Of a pair of vertices.
#[derive(Clone, Copy)]
struct Costs {
    rising: Cost,
    falling: Cost,
}

/// A pair, as its higher vertex sees it.
#[derive(Clone, Copy)]
struct Below {
    lower: u32,
    pair: u32,
}

struct Pairs {
    /// By vertex: its higher neighbours, in order. A pair is known by its place among all of these.
    above: Lists<u32>,
    below: Lists<Below>,
    costs: Vec<Costs>,
}

/// By vertex: the links from it to higher ones, and those into it from higher ones.
pub fn links(vertices: u32, arcs: impl Iterator<Item = Arc> + Clone) -> [Lists<Link>; 2] {
    let mut pairs = Pairs::new(vertices, arcs.filter(|arc| arc.from != arc.to));
    pairs.cost_paths_below();
    let is_beaten = pairs.cost_all_paths();
    [0, 1].map(|direction| {
        let mut links = Lists::default();
        for vertex in 0..vertices {
            let unbeaten = pairs.above.places(vertex).filter(|&pair| !is_beaten[pair][direction]);
            let link = |pair: usize| {
                let Costs { rising, falling } = pairs.costs[pair];
                Link { other: pairs.above.items()[pair], cost: [rising, falling][direction] }
            };
            links.push(unbeaten.map(link).filter(|link| { link.cost }.is_finite()));
        }
        links.shrink_to_fit();
        links
    })
}

impl Pairs {
    fn new(vertices: u32, arcs: impl Iterator<Item = Arc> + Clone) -> Self {
        let ends = |arc: &Arc| (arc.from.min(arc.to), arc.from.max(arc.to));
        let above = join_neighbours(&Lists::grouped(vertices, arcs.clone().map(|arc| ends(&arc))));
        let seen_from_above = |lower| {
            let pairs = above.places(lower).zip(above.get(lower));
            pairs.map(move |(pair, &higher)| (higher, Below { lower, pair: pair as u32 }))
        };
        let below = Lists::grouped(vertices, (0..vertices).flat_map(seen_from_above));

        let mut costs = vec![Costs { rising: Cost::INFINITE, falling: Cost::INFINITE }; above.items().len()];
        for arc in arcs {
            let (lower, higher) = ends(&arc);
            let pair = &mut costs[above.places(lower).start + above.get(lower).partition_point(|&own| own < higher)];
            let cost = if arc.from == lower { &mut pair.rising } else { &mut pair.falling };
            *cost = arc.cost.min(*cost);
        }
        Self { above, below, costs }
    }

    /// Gives each pair the costs of the quickest paths that pass only lower vertices.
    fn cost_paths_below(&mut self) {
        // By vertex: the costs between the middle one and it.
        let mut row = vec![Costs { rising: Cost::INFINITE, falling: Cost::INFINITE }; self.above.count() as usize];
        for middle in 0..self.above.count() {
            self.copy_row(middle, &mut row);
            for &below in self.below.get(middle) {
                let (side, others) = (self.costs[below.pair as usize], self.pairs_beyond(below));
                if !side.rising.is_finite() && !side.falling.is_finite() {
                    continue;
                }
                for (&top, other) in self.above.items()[others.clone()].iter().zip(&self.costs[others]) {
                    let costs = &mut row[top as usize];
                    costs.rising = costs.rising.min(side.falling + other.rising);
                    costs.falling = costs.falling.min(other.falling + side.rising);
                }
            }
            for (pair, &top) in self.above.places(middle).zip(self.above.get(middle)) {
                self.costs[pair] = row[top as usize];
            }
        }
    }

    /// Goes on to the costs of the quickest paths of all. Returns, by pair, whether that lowered its rising and its
    /// falling cost. Such a link is on no quickest path, so searches can do without it.
    fn cost_all_paths(&mut self) -> Vec<[bool; 2]> {
        let by_paths_below = self.costs.clone();
        let mut row = vec![Costs { rising: Cost::INFINITE, falling: Cost::INFINITE }; self.above.count() as usize];
        for middle in (0..self.above.count()).rev() {
            self.copy_row(middle, &mut row);
            for &below in self.below.get(middle) {
                let (mut side, others) = (self.costs[below.pair as usize], self.pairs_beyond(below));
                let to_middle = side;
                for (&top, other) in self.above.items()[others.clone()].iter().zip(&mut self.costs[others]) {
                    let onward = row[top as usize];
                    side.rising = side.rising.min(other.rising + onward.falling);
                    side.falling = side.falling.min(onward.rising + other.falling);
                    other.rising = other.rising.min(to_middle.rising + onward.rising);
                    other.falling = other.falling.min(onward.falling + to_middle.falling);
                }
                self.costs[below.pair as usize] = side;
            }
        }
        let is_beaten = |(now, before): (&Costs, Costs)| [now.rising < before.rising, now.falling < before.falling];
        self.costs.iter().zip(by_paths_below).map(is_beaten).collect()
    }

    fn copy_row(&self, vertex: u32, row: &mut [Costs]) {
        for (pair, &top) in self.above.places(vertex).zip(self.above.get(vertex)) {
            row[top as usize] = self.costs[pair];
        }
    }

    /// The lower vertex's pairs with those above this pair's higher one. Each makes a triangle with this pair.
    fn pairs_beyond(&self, Below { lower, pair }: Below) -> Range<usize> {
        pair as usize + 1..self.above.places(lower).end
    }
}

/// Completes each vertex's higher neighbours. It is enough to hand them on to the lowest of them, which does the same.
fn join_neighbours(direct: &Lists<u32>) -> Lists<u32> {
    let mut above = Lists::default();
    let mut inherited = vec![Vec::new(); direct.count() as usize];
    for vertex in 0..direct.count() {
        let mut neighbours = std::mem::take(&mut inherited[vertex as usize]);
        neighbours.extend(direct.get(vertex));
        #[expect(clippy::stable_sort_primitive, reason = "this one is quick on runs that are in order already")]
        neighbours.sort();
        neighbours.dedup();
        if let Some((&lowest, rest)) = neighbours.split_first() {
            inherited[lowest as usize].extend(rest);
        }
        above.push(neighbours);
    }
    above
}
