//! Finds where a position joins the roads.

use super::{
    Start,
    box_index::BoxIndex,
    cost::Cost,
    graph::Graph,
    network::{Edge, Network},
    plane::{self, Plane, Point},
    rules,
};

/// A point farther than this from any road is off the map.
pub const MAX_SNAP_M: f64 = 500.0;
/// One who is moving is put on a road that runs its way, if that is no more than this much farther than the nearest.
const HEADING_WORTH_M: f64 = 15.0;
const ALIGNED_DEG: f32 = 60.0;
/// Roads that are as near as this to the best are all taken, which matters at a junction.
const TIE_M: f64 = 0.05;
const SEARCH_RADII_M: [f64; 4] = [HEADING_WORTH_M + 5.0, 60.0, 180.0, MAX_SNAP_M];
/// Straight pieces of a segment that share an entry in the index.
const PIECES_PER_ENTRY: usize = 4;

/// The nearest places on the roads, of which there is at least one.
pub struct Snap {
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

pub struct Snapper {
    index: BoxIndex,
    /// A segment, and the first of some pieces of it.
    entries: Vec<(u32, u32)>,
}

/// The nearest point of one straight piece.
struct Foot {
    segment: u32,
    piece: usize,
    /// How far along the piece it is.
    share: f64,
    distance_m: f64,
    /// By direction: whether it runs the way that the traveller is heading.
    is_aligned: [bool; 2],
    /// The distance, plus a penalty if it cannot be ridden that way.
    score_m: f64,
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
        let (mut feet, mut best_m) = (Vec::<Foot>::new(), f64::INFINITY);
        for radius_m in SEARCH_RADII_M {
            feet.clear();
            for entry in self.index.touching(plane.square(radius_m + TIE_M)) {
                let (segment, first) = self.entries[entry];
                let is_open = [0, 1].map(|direction| graph.cost(2 * segment + direction).is_finite());
                if is_open == [false, false] {
                    continue;
                }
                for (step, ends) in points_of(network, (segment, first)).windows(2).enumerate() {
                    let ends = [plane.offset(ends[0]), plane.offset(ends[1])];
                    let foot = Foot::on(segment, first as usize + step, ends, is_open, start.heading_deg);
                    if foot.distance_m <= MAX_SNAP_M && foot.score_m <= best_m + TIE_M {
                        best_m = best_m.min(foot.score_m);
                        feet.push(foot);
                    }
                }
            }
            if best_m <= radius_m {
                break;
            }
        }
        feet.retain(|foot| foot.score_m <= best_m + TIE_M);
        let spots: Vec<_> = feet.iter().flat_map(|foot| foot.spots(network, graph, start, plane)).collect();
        (!spots.is_empty()).then_some(Snap { spots })
    }
}

fn points_of(network: &Network, (segment, first): (u32, u32)) -> &[Point] {
    let rest = &network.shapes.get(segment)[first as usize..];
    &rest[..rest.len().min(PIECES_PER_ENTRY + 1)]
}

impl Foot {
    /// The piece's ends are in metres from the position.
    fn on(segment: u32, piece: usize, [from, to]: [[f64; 2]; 2], is_open: [bool; 2], heading_deg: Option<f32>) -> Self {
        let along = [to[0] - from[0], to[1] - from[1]];
        let length_squared = (along[0] * along[0] + along[1] * along[1]).max(f64::MIN_POSITIVE);
        let share = (-(from[0] * along[0] + from[1] * along[1]) / length_squared).clamp(0.0, 1.0);
        let distance_m = plane::length([from[0] + along[0] * share, from[1] + along[1] * share]);
        let is_aligned = heading_deg.map_or([true, true], |heading_deg| {
            let angle_deg = plane::angle_between(heading_deg, along[0].atan2(along[1]).to_degrees() as f32);
            [angle_deg <= ALIGNED_DEG, angle_deg >= 180.0 - ALIGNED_DEG]
        });
        let suits_heading = (is_open[0] && is_aligned[0]) || (is_open[1] && is_aligned[1]);
        let score_m = distance_m + if suits_heading { 0.0 } else { HEADING_WORTH_M };
        Self { segment, piece, share, distance_m, is_aligned, score_m }
    }

    fn spots(&self, network: &Network, graph: &Graph, start: &Start, plane: Plane) -> impl Iterator<Item = Spot> {
        let piece_m = |ends: &[Point]| {
            let [from, to] = [plane.offset(ends[0]), plane.offset(ends[1])];
            plane::length([to[0] - from[0], to[1] - from[1]])
        };
        let shape = network.shapes.get(self.segment);
        let behind_m =
            shape[..=self.piece].windows(2).map(piece_m).sum::<f64>() + piece_m(&shape[self.piece..]) * self.share;
        let length_m = f64::from(network.segments[self.segment as usize].length_m);
        let share = (behind_m / length_m.max(f64::MIN_POSITIVE)).min(1.0);

        let on_road = plane::between(shape[self.piece], shape[self.piece + 1], self.share);
        let spot = |direction: usize, share| {
            let must_turn_round = !self.is_aligned[direction] && self.is_aligned[1 - direction];
            let turning_s = if must_turn_round { f64::from(rules::of(start.profile).u_turn_s) } else { 0.0 };
            let access = Cost::new(self.distance_m / start.profile.line_mps() + turning_s, self.distance_m);
            Spot { edge: 2 * self.segment + direction as u32, on_road, share, access }
        };
        [spot(0, share), spot(1, 1.0 - share)].into_iter().filter(|spot| graph.cost(spot.edge).is_finite())
    }
}
