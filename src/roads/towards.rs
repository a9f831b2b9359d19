//! The cost from anywhere to one destination, by the quickest means that is ready.

use super::{
    Profile, Roads,
    cost::Cost,
    dijkstra::{self, Dijkstra},
    direct::{self, Direct},
    graph::{Graph, Vertex},
    hierarchy::{Ascent, Descent},
    snap::{Snap, Spot},
};

pub struct Towards<'a> {
    graph: &'a Graph,
    profile: Profile,
    destination: &'a Snap,
    search: Search<'a>,
}

enum Search<'a> {
    Plain(Dijkstra<'a>),
    Prepared(Descent<'a>),
}

/// How a journey begins.
#[derive(Clone, Copy)]
pub enum Beginning {
    Direct(Direct),
    /// On to the end of the spot's edge, and a turn there.
    Turning(Spot),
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
        Self { graph, profile, destination, search }
    }

    /// The cost from the end of a vertex's edge, which is infinite if no road leads from it to the destination.
    pub fn label(&mut self, vertex: Vertex) -> Cost {
        match &mut self.search {
            Search::Plain(search) => search.label(vertex),
            Search::Prepared(search) => search.label(vertex),
        }
    }

    /// The same cost as [`Self::best_from`] gives, sooner if the origin's half of the search is at hand.
    pub fn cost_from(&mut self, origin: &Snap, ascent: Option<&Ascent>) -> Cost {
        let (Search::Prepared(descent), Some(ascent)) = (&self.search, ascent) else {
            return self.best_from(origin).map_or(Cost::INFINITE, |(cost, _)| cost);
        };
        self.direct_from(origin).map_or(Cost::INFINITE, |(cost, _)| cost).min(descent.meet(ascent))
    }

    /// `None` if there is no route.
    pub fn best_from(&mut self, origin: &Snap) -> Option<(Cost, Beginning)> {
        let direct = self.direct_from(origin).map(|(cost, direct)| (cost, Beginning::Direct(direct)));
        let turning = origin
            .spots
            .iter()
            .map(|from| (dijkstra::departure(self.graph, from) + self.label(from.edge), Beginning::Turning(*from)));
        direct.into_iter().chain(turning).min_by_key(|(cost, _)| *cost).filter(|(cost, _)| cost.is_finite())
    }

    fn direct_from(&self, origin: &Snap) -> Option<(Cost, Direct)> {
        direct::between(self.graph, self.profile, origin, self.destination)
    }
}
