//! The streets around an order, and the way from its pickup to its door.
//!
//! It is drawn from those two places alone. A route from the rider, or by way of its other stops, would show where a
//! hidden rider is and where other customers live.

use serde::Serialize;
use utoipa::ToSchema;

use super::Progress;
use crate::{
    roads::{RoadClass, Roads},
    spatial::{BoundingBox, Position},
    travel::{Profile, Start, Travel},
};

/// Enough for every street of a dense city around a ride of some kilometres. Most are then thinned away.
const MAX_STREET_POINTS: usize = 80_000;
/// A phone shows no finer detail than this share of the reach.
const DETAIL: f64 = 1.0 / 100.0;
/// Beyond this reach, footpaths would only grey the picture.
const PATHS_WITHIN_M: f64 = 900.0;
/// How far the streets reach from the middle of the order, as a multiple of its farthest point and at the least.
const REACH: f64 = 1.4;
const LEAST_REACH_M: f64 = 500.0;

#[derive(Serialize, ToSchema)]
pub struct OrderMap {
    /// The most important first. There are none without `serve --roads`, and a long ride leaves out the lesser classes.
    streets: Vec<MapStreet>,
    /// From the pickup to the drop-off, as pairs of longitude and latitude. Empty if the roads give none.
    route: Vec<[f64; 2]>,
    /// The credit that must be shown wherever they are drawn, if any.
    attribution: Option<&'static str>,
}

#[derive(Serialize, ToSchema)]
struct MapStreet {
    class: RoadClass,
    /// Pairs of longitude and latitude.
    points: Vec<[f64; 2]>,
}

impl OrderMap {
    pub async fn around(&Progress { pickup, dropoff, .. }: &Progress, profile: Profile, travel: &Travel) -> Self {
        let door = dropoff.unwrap_or(pickup);
        let (route, fallback) = travel.route(Start::at_rest(pickup, profile), door).await;
        let route = if fallback.is_none() && dropoff.is_some() { route.points } else { Vec::new() };
        let middle = pickup.travel(pickup.bearing_deg(door), pickup.distance_m(door) / 2.0);
        let farthest_m = route.iter().chain([&door]).map(|point| middle.distance_m(*point)).fold(0.0, f64::max);
        let reach_m = (farthest_m * REACH).max(LEAST_REACH_M);
        let streets = travel.with_roads(move |roads| streets_around(roads, middle, reach_m)).await.unwrap_or_default();
        Self { streets, route: rounded(&route), attribution: travel.roads().and_then(Roads::attribution) }
    }
}

fn streets_around(roads: &Roads, middle: Position, reach_m: f64) -> Vec<MapStreet> {
    let (streets, _) = roads.streets(BoundingBox::around(middle, reach_m), MAX_STREET_POINTS);
    let shown = streets.iter().filter(|street| street.class != RoadClass::Path || reach_m <= PATHS_WITHIN_M);
    let thin = |points: &[Position]| rounded(&thinned(points, reach_m * DETAIL));
    shown.map(|street| MapStreet { class: street.class, points: thin(&street.points) }).collect()
}

/// Keeps both ends, and between them only points that are a step from the last one kept.
fn thinned(points: &[Position], step_m: f64) -> Vec<Position> {
    let Some((end, before_end)) = points.split_last() else { return Vec::new() };
    let mut kept = before_end.to_vec();
    kept.dedup_by(|point, last_kept| point.distance_m(*last_kept) < step_m);
    kept.push(*end);
    kept
}

/// To about a metre, which is all that a phone's screen can show.
fn rounded(points: &[Position]) -> Vec<[f64; 2]> {
    points.iter().map(|point| [point.lon(), point.lat()].map(|degrees| (degrees * 1e5).round() / 1e5)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thinned_street_keeps_its_ends_and_a_point_for_each_step() {
        let start = Position::new(1.0, 1.0).unwrap();
        let street: Vec<_> = (0..=10).map(|step| start.travel(90.0, f64::from(step) * 10.0)).collect();
        assert_eq!(thinned(&street, 35.0), [0, 4, 8, 10].map(|place| street[place]));
        assert_eq!(thinned(&street, 500.0), [street[0], street[10]]);
        assert_eq!(thinned(&street, 1.0), street);
    }
}
