//! Searches, with and without filters.

use serde_json::json;

use super::Table;
use crate::world::{World, at};

pub async fn run(table: &mut Table, world: &World) {
    let change = |rider: usize| json!({"id": format!("rider{rider}"), "vehicle": "bike", "tags": if rider.is_multiple_of(10_000) { vec!["rare"] } else { vec![] }});
    table.ours.change_riders((0..world.riders.len()).step_by(10).map(change)).await;
    let nearest = |rest: &'static str| move |number: usize| format!("~/nearest?{}&{rest}", at(world.places[number]));
    table.get("nearest, nothing learnt", nearest("limit=10")).await;
    table.time("nearest", 2001, |number| (format!("GET {}", nearest("limit=10")(number % 200)), String::new())).await;
    table.get("nearest 100 of any status", nearest("limit=100&status=any")).await;
    table.get("nearest, a vehicle that 1 in 10 has", nearest("vehicle=bike")).await;
    table.get("nearest, a tag that 1 in 10,000 has", nearest("tags=rare")).await;
    table.get("the same within 200 km", nearest("tags=rare&radius_m=200000")).await;
    table.get("nearest, a tag nobody has, within 200 km", nearest("tags=none&radius_m=200000")).await;
    table
        .get("nearest from 100 km outside the city", |number| {
            format!("~/nearest?{}&radius_m=200000", at(world.city.at(1e5, 1e3 * number as f64)))
        })
        .await;
    table.get("viewport of the city", |_| format!("~/viewport?bbox={}", world.bounds())).await;
    table
        .get("viewport of the city, 10,000 as GeoJSON", |_| {
            format!("~/viewport?bbox={}&limit=10000&format=geojson", world.bounds())
        })
        .await;
    table.get("viewport of the world", |_| "~/viewport?bbox=-180,-90,180,90".into()).await;
    table.get("density of the city", |_| format!("~/density?bbox={}", world.bounds())).await;
    let depot = world.city.at(40_000.0, 0.0);
    table.ours.service.place((0..5000).map(|number| (format!("parked{number}"), depot.lat(), depot.lon()))).await;
    table.get("nearest at a depot of 5,000", |_| format!("~/nearest?{}", at(depot))).await;
}
