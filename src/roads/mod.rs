//! Travel times over the roads of an OpenStreetMap extract. It does no I/O of its own.
//!
//! A [`Map`] of ways is cut into segments at its junctions, once for all profiles. Each profile then has a graph whose
//! vertices are edges (a segment in one direction) and whose arcs are turns, so that a turn can cost time or be banned.
//! Every search runs backwards from a destination: by Dijkstra's algorithm, which suits riders who are near, or in a
//! contraction hierarchy once that is prepared. Both give the same answers.

mod box_index;
mod cost;
mod dijkstra;
mod direct;
mod graph;
mod hierarchy;
mod labels;
mod lists;
mod map;
mod network;
mod plane;
mod profile;
mod quickest;
mod read;
mod restrictions;
mod route;
mod rules;
mod snap;
mod streets;
mod table;
#[cfg(test)]
mod tests;
mod towards;

use std::sync::OnceLock;

pub(crate) use self::{
    box_index::BoxIndex,
    lists::Lists,
    plane::{Plane, Point, between},
};
use self::{
    graph::Graph,
    hierarchy::Hierarchy,
    labels::LabelPool,
    network::{Edge, Network},
    snap::Snapper,
    streets::StreetIndex,
};
pub use self::{
    map::{Map, NodeIndex, Via},
    profile::{PerProfile, Profile},
    quickest::{RankQuery, Ranking, Timing},
    read::read,
    route::Route,
    rules::RoadClass,
    snap::MAX_SNAP_M,
    streets::Street,
};
pub use crate::extract::Tags;
use crate::spatial::{BoundingBox, Position};

/// The graph of so many takes over a second to build.
const WAYS_WORTH_LOGGING: usize = 100_000;

/// Where a journey begins, and how it is made.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Start {
    pub position: Position,
    pub motion: Motion,
    pub profile: Profile,
}

/// One who is still is on a road where one can stop, and one who is moving may be on any.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Motion {
    Still,
    Moving { heading_deg: Option<f32> },
}

impl Start {
    pub fn at_rest(position: Position, profile: Profile) -> Self {
        Self { position, motion: Motion::Still, profile }
    }
}

/// What the roads say of one journey.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Journey {
    /// It includes the straight stretches to the road and from it.
    ByRoad { seconds: f64, metres: f64 },
    /// One of its ends is more than [`MAX_SNAP_M`] from any road that the profile can use.
    OffMap,
    /// Both ends are on the map, and no road joins them.
    NoRoute,
}

pub struct Roads {
    network: Network,
    graphs: PerProfile<Graph>,
    ranked_edges: OnceLock<Vec<Edge>>,
    hierarchies: PerProfile<OnceLock<Hierarchy>>,
    snapper: Snapper,
    streets: StreetIndex,
    labels: LabelPool,
    attribution: Option<&'static str>,
}

impl Roads {
    pub fn new(map: Map) -> Self {
        if map.ways.len() > WAYS_WORTH_LOGGING {
            tracing::info!(ways = map.ways.len(), "building the road graph");
        }
        let attribution = map.attribution;
        let (network, restrictions) = Network::new(map);
        let graphs = PerProfile::from_fn(|profile| Graph::new(&network, &restrictions, profile));
        Self {
            ranked_edges: OnceLock::new(),
            hierarchies: PerProfile::default(),
            snapper: Snapper::new(&network),
            streets: StreetIndex::new(&network),
            labels: LabelPool::new(graphs.values().map(Graph::vertex_count).fold(0, u32::max)),
            graphs,
            network,
            attribution,
        }
    }

    /// Makes long journeys quick to time. It takes seconds, and searches may run meanwhile.
    pub fn prepare(&self, profile: Profile) {
        let ranked_edges = self.ranked_edges.get_or_init(|| hierarchy::rank_edges(&self.network));
        self.hierarchies[profile].get_or_init(|| Hierarchy::new(&self.graphs[profile], ranked_edges));
    }

    pub fn is_prepared(&self, profile: Profile) -> bool {
        self.hierarchies[profile].get().is_some()
    }

    /// The credit that must be shown beside anything drawn from this map.
    pub fn attribution(&self) -> Option<&'static str> {
        self.attribution
    }

    /// The streets that touch a box, main roads first, and whether some were left out to keep within `max_points`.
    pub fn streets(&self, bbox: BoundingBox, max_points: usize) -> (Vec<Street>, bool) {
        self.streets.within(&self.network, bbox, max_points)
    }

    /// The middle of the junctions, which for an extract of a city is its built-up part.
    pub fn centre(&self) -> Option<Position> {
        self.network.median_junction()
    }

    /// The nearest point of a road that the profile can use, unless the position is off the map.
    pub fn nearest_road(&self, position: Position, profile: Profile) -> Option<Position> {
        let spots = self.snap(&Start::at_rest(position, profile))?.spots;
        spots.iter().min_by_key(|spot| spot.access).map(|spot| Position::from_e7(spot.on_road))
    }

    fn snap(&self, start: &Start) -> Option<snap::Snap> {
        self.snapper.snap(&self.network, &self.graphs[start.profile], start)
    }
}
