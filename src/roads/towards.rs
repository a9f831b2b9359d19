//! The cost from anywhere to one destination, by the quickest means that is ready.

use super::{
    Profile, Roads,
    cost::Cost,
    dijkstra::{self, Dijkstra},
    graph::Graph,
    hierarchy::{Ascent, Descent},
    network::Edge,
    snap::{Snap, Spot},
};

pub struct Towards<'a> {
    graph: &'a Graph,
    destination: &'a Snap,
    search: Search<'a>,
}

enum Search<'a> {
    Plain(Dijkstra<'a>),
    Prepared(Descent<'a>),
}

/// The best way to set off.
pub struct Best {
    pub cost: Cost,
    pub from: Spot,
    /// The destination, if it is reached without leaving the edge.
    pub ahead: Option<Spot>,
}

impl<'a> Towards<'a> {
    pub fn new(roads: &'a Roads, profile: Profile, destination: &'a Snap) -> Self {
        let graph = &roads.graphs[profile];
        let search = match roads.hierarchies[profile].get() {
            Some(hierarchy) => {
                Search::Prepared(Descent::new(hierarchy, &roads.labels, dijkstra::last_turns(graph, destination)))
            }
            None => Search::Plain(Dijkstra::new(graph, roads.labels.take(), destination)),
        };
        Self { graph, destination, search }
    }

    /// The cost from an edge's end, which is infinite if no road leads from it to the destination.
    pub fn label(&mut self, edge: Edge) -> Cost {
        match &mut self.search {
            Search::Plain(search) => search.label(edge),
            Search::Prepared(search) => search.label(edge),
        }
    }

    /// The same cost as [`Self::best_from`] gives, sooner if the origin's half of the search is at hand.
    pub fn cost_from(&mut self, origin: &Snap, ascent: Option<&Ascent>) -> Cost {
        let (Search::Prepared(descent), Some(ascent)) = (&self.search, ascent) else {
            return self.best_from(origin).map_or(Cost::INFINITE, |best| best.cost);
        };
        let ends = origin.spots.iter().flat_map(|from| self.destination.spots.iter().map(move |to| (from, to)));
        ends.filter_map(|(from, to)| dijkstra::along_one_edge(self.graph, from, to))
            .fold(descent.meet(ascent), Cost::min)
    }

    pub fn best_from(&mut self, origin: &Snap) -> Option<Best> {
        let mut best: Option<Best> = None;
        let mut consider = |cost: Cost, from: Spot, ahead| {
            if cost < best.as_ref().map_or(Cost::INFINITE, |best| best.cost) {
                best = Some(Best { cost, from, ahead });
            }
        };
        for from in &origin.spots {
            for to in &self.destination.spots {
                consider(dijkstra::along_one_edge(self.graph, from, to).unwrap_or(Cost::INFINITE), *from, Some(*to));
            }
            consider(dijkstra::departure(self.graph, from) + self.label(from.edge), *from, None);
        }
        best
    }
}
