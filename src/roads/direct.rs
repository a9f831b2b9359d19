//! Journeys that are too short to take a turn.

use super::{
    Profile,
    cost::Cost,
    graph::Graph,
    plane::{self, Point},
    snap::{Snap, Spot},
};

/// One who is no farther than this past a door on a one-way street walks back, and does not go round the block. A phone
/// that is at the door shows as past it half of the time.
const WALK_BACK_M: f64 = 20.0;

#[derive(Clone, Copy)]
pub enum Direct {
    /// The ends are nearer to each other than either is to a road, as in a park.
    OffRoad,
    /// The destination is ahead on the same edge, or only just behind.
    OnRoad { from: Spot, to: Spot },
}

/// The quickest, if there is any.
pub fn between(graph: &Graph, profile: Profile, origin: &Snap, destination: &Snap) -> Option<(Cost, Direct)> {
    let mut quickest = apart_m(origin.point, destination.point, origin.gap_m.min(destination.gap_m))
        .map(|apart_m| (Cost::new(apart_m / profile.line_mps(), apart_m), Direct::OffRoad));
    for from in &origin.spots {
        for to in &destination.spots {
            let Some(cost) = on_road(graph, from, to).map(|cost| from.access + cost + to.access) else { continue };
            if quickest.is_none_or(|(least, _)| cost < least) {
                quickest = Some((cost, Direct::OnRoad { from: *from, to: *to }));
            }
        }
    }
    quickest
}

fn on_road(graph: &Graph, from: &Spot, to: &Spot) -> Option<Cost> {
    if from.is_before(to) {
        return Some(graph.cost(from.edge).share(to.share - from.share));
    }
    let back_m = apart_m(from.on_road, to.on_road, WALK_BACK_M).filter(|_| is_just_past(graph, from, to))?;
    Some(Cost::new(back_m / Profile::Foot.line_mps(), back_m))
}

fn is_just_past(graph: &Graph, from: &Spot, to: &Spot) -> bool {
    let [from_m, to_m] = [from, to].map(|spot| graph.cost(spot.edge).metres());
    if from.edge == to.edge {
        return (from.share - to.share) * from_m <= WALK_BACK_M;
    }
    let is_on_edge_before = || graph.before(from.edge, Cost::ZERO).any(|(before, _)| before == to.edge);
    from.share * from_m + (1.0 - to.share) * to_m <= WALK_BACK_M && is_on_edge_before()
}

/// `None` if it is `limit_m` or more. Latitudes alone rule out nearly every pair of a table, and are quick to compare.
fn apart_m(a: Point, b: Point, limit_m: f64) -> Option<f64> {
    (plane::northward_m(a, b).abs() < limit_m).then(|| plane::piece_m(a, b)).filter(|&apart_m| apart_m < limit_m)
}
