//! Finds where a position joins the roads.

mod foot;

use self::foot::{Foot, Piece};
use super::{
    Motion, Start,
    box_index::BoxIndex,
    cost::Cost,
    graph::Graph,
    network::{Edge, Network},
    plane::{Plane, Point},
};

/// A point farther than this from any road is off the map.
pub const MAX_SNAP_M: f64 = 500.0;
const SEARCH_RADII_M: [f64; 4] = [15.0, 45.0, 150.0, MAX_SNAP_M];
/// Straight pieces of a segment that share an entry in the index.
const PIECES_PER_ENTRY: usize = 4;

/// A position, and its places on the roads.
pub struct Snap {
    pub point: Point,
    /// From the position to the likeliest road.
    pub gap_m: f64,
    /// There is at least one.
    pub spots: Vec<Spot>,
}

/// A place on an edge.
#[derive(Clone, Copy)]
pub struct Spot {
    pub edge: Edge,
    pub on_road: Point,
    /// How much of the edge lies behind it.
    pub share: f64,
    /// The straight stretch between the position and the road, and any turning round.
    pub access: Cost,
}

impl Spot {
    pub fn is_before(&self, other: &Self) -> bool {
        self.edge == other.edge && self.share <= other.share
    }
}

pub struct Snapper {
    index: BoxIndex,
    /// A segment, and the first of some pieces of it.
    entries: Vec<(u32, u32)>,
}

impl Snapper {
    pub fn new(network: &Network) -> Self {
        let entries_of = |segment| {
            let pieces = network.shapes.get(segment).len() as u32 - 1;
            (0..pieces).step_by(PIECES_PER_ENTRY).map(move |first| (segment, first))
        };
        let entries: Vec<_> = (0..network.shapes.count()).flat_map(entries_of).collect();
        Self { index: BoxIndex::new(entries.iter().map(|&entry| points_of(network, entry))), entries }
    }

    pub fn snap(&self, network: &Network, graph: &Graph, start: &Start) -> Option<Snap> {
        let plane = Plane::around(start.position);
        let mut feet = Vec::with_capacity(16);
        let mut likeliest = None;
        for radius_m in SEARCH_RADII_M {
            feet.clear();
            for square in plane.squares(radius_m) {
                for entry in self.index.touching(square) {
                    add_feet(&mut feet, self.entries[entry], (network, graph), start, plane);
                }
            }
            likeliest = feet.iter().copied().min_by(|a, b| a.score_m.total_cmp(&b.score_m));
            if likeliest.is_some_and(|foot| foot.score_m + foot.slack_m(start.motion) <= radius_m) {
                break;
            }
        }
        let likeliest = likeliest?;
        let taken = feet.iter().filter(|foot| foot.is_taken_beside(&likeliest, start.motion));
        let spots = taken.flat_map(|foot| foot.spots(network, graph, start, plane)).collect();
        Some(Snap { point: start.position.to_e7(), gap_m: likeliest.distance_m, spots })
    }
}

/// Adds the nearest point of each piece of one entry, if the traveller could be there.
fn add_feet(
    feet: &mut Vec<Foot>,
    entry: (u32, u32),
    (network, graph): (&Network, &Graph),
    start: &Start,
    plane: Plane,
) {
    let (segment, first) = entry;
    let is_open = [0, 1].map(|direction| graph.cost(2 * segment + direction).is_finite());
    if is_open == [false, false] {
        return;
    }
    let road = &network.segments[segment as usize].road;
    let heading_deg = if let Motion::Moving { heading_deg } = start.motion { heading_deg } else { None };
    let suitability = foot::Suitability::of(road, start);
    for (number, ends) in (first as usize..).zip(points_of(network, entry).windows(2)) {
        let piece = Piece { segment, number, ends: [plane.offset(ends[0]), plane.offset(ends[1])], is_open };
        feet.extend(Foot::on(&piece, suitability, heading_deg));
    }
}

fn points_of(network: &Network, (segment, first): (u32, u32)) -> &[Point] {
    let rest = &network.shapes.get(segment)[first as usize..];
    &rest[..rest.len().min(PIECES_PER_ENTRY + 1)]
}
