//! The nearest point of one straight piece of road, and how likely a traveller is to be there.

use super::{MAX_SNAP_M, Spot};
use crate::roads::{
    Motion, Start,
    cost::Cost,
    graph::Graph,
    map::Road,
    network::Network,
    plane::{self, Plane, Point},
    rules::{self, Access, Frontage},
};

/// One who is moving is put on a road that runs its way, if that is no more than this much farther than the nearest.
const HEADING_WORTH_M: f64 = 15.0;
const ALIGNED_DEG: f32 = 60.0;
/// A stop is put on a street, if that is no more than this much farther than a driveway or a private road,
const STREET_OVER_YARD_M: f64 = 10.0;
/// or than a bridge.
const STREET_OVER_BRIDGE_M: f64 = 40.0;
/// One who is farther than this from a ferry's line is not on board.
const ON_BOARD_M: f64 = 100.0;
/// Roads that are as near as this to the likeliest are all taken, which matters at a junction.
const TIE_M: f64 = 0.05;
/// A door between two roads may open onto either, so a stop is also on one that is no more than this much farther,
const SECOND_KERB_M: f64 = 10.0;
/// or this much, if the first is a yard.
const SECOND_KERB_BY_YARD_M: f64 = 20.0;

pub struct Piece {
    pub segment: u32,
    /// Its place in the segment.
    pub number: usize,
    /// In metres from the position.
    pub ends: [[f64; 2]; 2],
    /// By direction.
    pub is_open: [bool; 2],
}

/// How well a road suits a traveller, wherever it lies.
#[derive(Clone, Copy)]
pub struct Suitability {
    /// It is added to the road's distance when roads are compared.
    handicap_m: f64,
    farthest_m: f64,
    is_open_yard: bool,
}

impl Suitability {
    pub fn of(road: &Road, start: &Start) -> Self {
        let is_private = road.passages[start.profile].iter().all(|passage| passage.access >= Access::Private);
        let (handicap_m, farthest_m) = match (start.motion, road.frontage) {
            (Motion::Moving { .. }, Frontage::Ferry) => (0.0, ON_BOARD_M),
            (Motion::Still, Frontage::Ferry) => (0.0, f64::NEG_INFINITY),
            (Motion::Moving { .. }, _) => (0.0, MAX_SNAP_M),
            (Motion::Still, Frontage::Street) if !is_private => (0.0, MAX_SNAP_M),
            (Motion::Still, Frontage::Street | Frontage::Yard) => (STREET_OVER_YARD_M, MAX_SNAP_M),
            (Motion::Still, Frontage::OtherLevel) => (STREET_OVER_BRIDGE_M, MAX_SNAP_M),
            // It is taken only for want of any other road.
            (Motion::Still, Frontage::NoStopping) => (MAX_SNAP_M, MAX_SNAP_M),
        };
        Self { handicap_m, farthest_m, is_open_yard: road.frontage == Frontage::Yard && !is_private }
    }
}

#[derive(Clone, Copy)]
pub struct Foot {
    segment: u32,
    piece: usize,
    /// How far along the piece it is.
    share: f64,
    /// Metres east and north of the position.
    offset: [f64; 2],
    pub distance_m: f64,
    /// The distance, plus a handicap if it is an unlikely road to be on.
    pub score_m: f64,
    /// By direction: whether it runs the way that the traveller is heading.
    is_aligned: [bool; 2],
    is_open_yard: bool,
}

impl Foot {
    /// `None` if it is too far away.
    pub fn on(piece: &Piece, suitability: Suitability, heading_deg: Option<f32>) -> Option<Self> {
        let [from, to] = piece.ends;
        let along = [to[0] - from[0], to[1] - from[1]];
        let share = (-dot(from, along) / dot(along, along).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        let offset = [from[0] + along[0] * share, from[1] + along[1] * share];
        let distance_m = plane::length(offset);
        let is_aligned = heading_deg.map_or([true, true], |heading_deg| {
            let angle_deg = plane::angle_between(heading_deg, along[0].atan2(along[1]).to_degrees() as f32);
            [angle_deg <= ALIGNED_DEG, angle_deg >= 180.0 - ALIGNED_DEG]
        });
        let suits_heading = (piece.is_open[0] && is_aligned[0]) || (piece.is_open[1] && is_aligned[1]);
        (distance_m <= suitability.farthest_m).then_some(Self {
            segment: piece.segment,
            piece: piece.number,
            share,
            offset,
            distance_m,
            score_m: distance_m + suitability.handicap_m + if suits_heading { 0.0 } else { HEADING_WORTH_M },
            is_aligned,
            is_open_yard: suitability.is_open_yard,
        })
    }

    /// How much worse than this one's another's score may be, if both are to be taken.
    pub fn slack_m(&self, motion: Motion) -> f64 {
        let most_m = match motion {
            Motion::Moving { .. } => 0.0,
            Motion::Still if self.is_open_yard => SECOND_KERB_BY_YARD_M,
            Motion::Still => SECOND_KERB_M,
        };
        // A point that is right on a road leaves no doubt.
        most_m.min(2.0 * self.distance_m).max(TIE_M)
    }

    pub fn is_taken_beside(&self, likeliest: &Self, motion: Motion) -> bool {
        let excess_m = self.score_m - likeliest.score_m;
        let is_abreast = 0.0 < self.share && self.share < 1.0;
        // As the far side of a dual carriageway is.
        let is_behind = dot(self.offset, likeliest.offset) > 0.5 * self.distance_m * likeliest.distance_m;
        let is_second_kerb = is_abreast && (likeliest.is_open_yard || !is_behind);
        excess_m <= if is_second_kerb { likeliest.slack_m(motion) } else { TIE_M }
    }

    /// One for each direction that is open.
    pub fn spots(&self, network: &Network, graph: &Graph, start: &Start, plane: Plane) -> impl Iterator<Item = Spot> {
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

fn dot(a: [f64; 2], b: [f64; 2]) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}
