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

/// About 60 KB once it is compressed.
const MAX_STREET_POINTS: usize = 15_000;
/// How far the streets reach from the middle of the order, as a multiple of its farthest point and at the least.
const REACH: f64 = 1.5;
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
        let area = BoundingBox::around(middle, (farthest_m * REACH).max(LEAST_REACH_M));
        let streets = travel.with_roads(move |roads| streets_in(roads, area)).await.unwrap_or_default();
        Self { streets, route: rounded(&route), attribution: travel.roads().and_then(Roads::attribution) }
    }
}

fn streets_in(roads: &Roads, area: BoundingBox) -> Vec<MapStreet> {
    let (streets, _) = roads.streets(area, MAX_STREET_POINTS);
    streets.iter().map(|street| MapStreet { class: street.class, points: rounded(&street.points) }).collect()
}

/// To about a metre, which is all that a phone's screen can show.
fn rounded(points: &[Position]) -> Vec<[f64; 2]> {
    points.iter().map(|point| [point.lon(), point.lat()].map(|degrees| (degrees * 1e5).round() / 1e5)).collect()
}
