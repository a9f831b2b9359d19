//! Turn restrictions, placed on the network.

use foldhash::HashMap;

use super::{
    NodeIndex, PerProfile, Via,
    map::TurnRestriction,
    network::{Edge, JunctionIndex, Network},
    rules::Restriction,
};

/// A restriction through more edges than this is a mistake, and would be costly to follow.
const LONGEST_PATH: usize = 100;

#[derive(Default)]
pub struct Restrictions {
    pub at_junctions: HashMap<JunctionIndex, Vec<TurnRestriction>>,
    pub along_paths: Vec<PathRestriction>,
}

/// A restriction whose `via` is one way or more.
pub struct PathRestriction {
    /// From the edge that leads into those ways to the one that leads out.
    pub edges: Vec<Edge>,
    pub kinds: PerProfile<Option<Restriction>>,
}

impl Restrictions {
    pub fn new(
        all: Vec<TurnRestriction>,
        network: &Network,
        junction_of: impl Fn(NodeIndex) -> Option<JunctionIndex>,
    ) -> Self {
        let mut edges_of: HashMap<i64, Vec<Edge>> =
            all.iter().map(|restriction| (restriction.from_way, Vec::new())).collect();
        for edge in 0..network.edge_count() {
            edges_of.entry(network.segment(edge).way).and_modify(|edges| edges.push(edge));
        }
        let mut placed = Self::default();
        for restriction in all {
            match &restriction.via {
                Via::Node(node) => {
                    if let Some(junction) = junction_of(*node) {
                        placed.at_junctions.entry(junction).or_default().push(restriction);
                    }
                }
                Via::Ways(ways) => {
                    let entries = edges_of[&restriction.from_way].iter();
                    let paths = entries.flat_map(|&entry| paths(network, entry, ways, restriction.to_way));
                    placed.along_paths.extend(paths.map(|edges| PathRestriction { edges, kinds: restriction.kinds }));
                }
            }
        }
        placed
    }
}

/// The paths from an edge, through all of the `via_ways`, and onto an edge of `to_way`.
fn paths(network: &Network, entry: Edge, via_ways: &[i64], to_way: i64) -> Vec<Vec<Edge>> {
    let way_of = |edge: Edge| network.segment(edge).way;
    let mut path = vec![entry];
    while path.len() < LONGEST_PATH {
        let exits = network.leaving.get(network.end(path[path.len() - 1])).iter().copied();
        let is_through = via_ways.iter().all(|way| path[1..].iter().any(|&edge| way_of(edge) == *way));
        if is_through && exits.clone().any(|exit| way_of(exit) == to_way) {
            return exits.filter(|&exit| way_of(exit) == to_way).map(|exit| [&path[..], &[exit]].concat()).collect();
        }
        let is_new = |exit: Edge| path.iter().all(|edge| edge / 2 != exit / 2);
        match exits.into_iter().find(|&exit| via_ways.contains(&way_of(exit)) && is_new(exit)) {
            Some(next) => path.push(next),
            None => break,
        }
    }
    Vec::new()
}
