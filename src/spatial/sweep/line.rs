//! The edges that the sweep line cuts, from bottom to top.

use std::collections::BTreeSet;

use geo::Coord;

use super::edge::Edge;

#[derive(Clone, Copy, Default)]
struct Neighbours<'a> {
    below: Option<&'a Edge>,
    above: Option<&'a Edge>,
}

pub struct SweepLine<'a> {
    edges: BTreeSet<&'a Edge>,
    /// By id, for the edges that are on the line.
    neighbours: Vec<Option<Neighbours<'a>>>,
    /// Those with a new neighbour below, since the last check.
    unchecked: Vec<&'a Edge>,
    /// A linked list of the ids of all edges so far, each put just after the one that was below it.
    lowest: Option<usize>,
    next_higher: Vec<Option<usize>>,
}

impl<'a> SweepLine<'a> {
    pub fn new(edge_count: usize) -> Self {
        Self {
            edges: BTreeSet::new(),
            neighbours: vec![None; edge_count],
            unchecked: Vec::new(),
            lowest: None,
            next_higher: vec![None; edge_count],
        }
    }

    pub fn insert(&mut self, edge: &'a Edge) -> Result<(), Coord> {
        let below = self.edges.range::<&Edge, _>(..edge).next_back().copied();
        let above = match below {
            Some(below) => self.neighbours[below.id].and_then(|neighbours| neighbours.above),
            None => self.edges.first().copied(),
        };
        self.edges.insert(edge);
        self.neighbours[edge.id] = Some(Neighbours::default());
        let link = below.map_or(&mut self.lowest, |below| &mut self.next_higher[below.id]);
        self.next_higher[edge.id] = link.replace(edge.id);
        self.make_neighbours(below, Some(edge))?;
        self.make_neighbours(Some(edge), above)
    }

    pub fn remove(&mut self, edge: &'a Edge) -> Result<(), Coord> {
        self.edges.remove(edge);
        let Neighbours { below, above } = self.neighbours[edge.id].take().unwrap_or_default();
        self.make_neighbours(below, above)
    }

    fn make_neighbours(&mut self, below: Option<&'a Edge>, above: Option<&'a Edge>) -> Result<(), Coord> {
        if let Some(neighbours) = below.and_then(|below| self.neighbours[below.id].as_mut()) {
            neighbours.above = above;
        }
        if let Some(neighbours) = above.and_then(|above| self.neighbours[above.id].as_mut()) {
            neighbours.below = below;
        }
        self.unchecked.extend(above);
        below.zip(above).map_or(Ok(()), |(below, above)| below.check_against(above))
    }

    /// Whether the edges lead in, out, in and so on from the bottom up, where the line has changed.
    pub fn still_alternates(&mut self) -> bool {
        self.unchecked.drain(..).all(|edge| match self.neighbours[edge.id] {
            Some(Neighbours { below: Some(below), .. }) => edge.winding == -below.winding,
            Some(Neighbours { below: None, .. }) => edge.winding == 1,
            None => true,
        })
    }

    pub fn bottom_to_top(&self) -> impl Iterator<Item = usize> {
        std::iter::successors(self.lowest, |&id| self.next_higher[id])
    }
}
