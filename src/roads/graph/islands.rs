//! Leaves out the scraps of road that cannot be both reached and left: a car park drawn with no entrance, or a motorway
//! that runs off the extract.

use foldhash::{HashMap, HashSet};

use super::{Draft, components};
use crate::roads::{
    network::{Edge, Network, reverse},
    rules::Frontage,
};

/// A part with fewer edges than this is a scrap, unless it is large for one of its [`Region`]s.
const SMALLEST_PART: u32 = 1000;
/// It is large if the largest there is no more than this many times its size, as the other bank of a small town is.
const LARGEST_TO_LARGE: u32 = 3;

/// A part of the map within which everything can reach everything else.
pub type Part = u32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Region {
    File(u16),
    /// Roads that are joined by land, and that a ferry calls at. They are a real island, even to a profile that the
    /// ferry does not carry, and a door on them must not be taken for one across the water.
    Shore(u32),
}

/// Keeps only the turns within the parts that count. Returns those parts, by edge.
pub fn keep_connected(draft: &mut Draft, network: &Network) -> Vec<Option<Part>> {
    let found =
        components::strongly_connected(draft.vertex_count(), draft.turns.iter().map(|turn| (turn.from, turn.to)));
    let size_of = |part: Part| found.sizes[part as usize];
    // An edge that is only ever entered along a restricted path is connected by a vertex other than its own.
    let mut parts = found.of[..network.edge_count() as usize].to_vec();
    for (&edge, &part) in draft.edges.iter().zip(&found.of) {
        if size_of(part) > size_of(parts[edge as usize]) {
            parts[edge as usize] = part;
        }
    }

    let shores = shores(network);
    let regions_of = |edge: Edge| {
        let shore = shores.get(network.end(edge) as usize).copied().flatten();
        [Region::File(network.segment(edge).file)].into_iter().chain(shore.map(Region::Shore))
    };
    let mut largest = HashMap::<Region, u32>::default();
    for (edge, &part) in (0..).zip(&parts) {
        for region in regions_of(edge) {
            largest.entry(region).and_modify(|size| *size = size_of(part).max(*size)).or_insert(size_of(part));
        }
    }
    let mut is_kept = vec![false; found.sizes.len()];
    for (edge, &part) in (0..).zip(&parts) {
        // An edge that is a part by itself leads nowhere, however small the map.
        let is_large = |region| size_of(part) >= largest[&region].div_ceil(LARGEST_TO_LARGE).clamp(2, SMALLEST_PART);
        is_kept[part as usize] = is_kept[part as usize] || regions_of(edge).any(is_large);
    }

    let kept: Vec<_> = parts.into_iter().map(|part| is_kept[part as usize].then_some(part)).collect();
    let part_of = |vertex: u32| kept[draft.edges[vertex as usize] as usize];
    draft.turns.retain(|turn| part_of(turn.from).is_some() && part_of(turn.from) == part_of(turn.to));
    kept
}

/// By junction: its [`Region::Shore`], if it has one. It is empty for a map with no ferries.
fn shores(network: &Network) -> Vec<Option<u32>> {
    let edges = 0..network.edge_count();
    let is_ferry = |&edge: &Edge| network.segment(edge).road.frontage == Frontage::Ferry;
    if !edges.clone().any(|edge| is_ferry(&edge)) {
        return Vec::new();
    }
    let by_land = edges.clone().filter(|edge| !is_ferry(edge));
    let links = by_land.map(|edge| (network.end(reverse(edge)), network.end(edge)));
    let lands = components::strongly_connected(network.junctions.len() as u32, links).of;
    let served: HashSet<_> = edges.filter(is_ferry).map(|edge| lands[network.end(edge) as usize]).collect();
    lands.into_iter().map(|land| served.contains(&land).then_some(land)).collect()
}
