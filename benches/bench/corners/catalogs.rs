//! Restaurants and zones.

use serde_json::{Value, json};

use super::{TRIES, Table};
use crate::world::{World, at, fields};

pub async fn run(table: &mut Table, world: &World, count: usize) {
    let place = |number: usize| world.places[number % world.places.len()];
    let feature = |zone: &Value| {
        json!({"type": "Feature", "properties": {"id": zone["id"], "name": zone["name"]}, "geometry": zone["geometry"]})
            .to_string()
    };
    let zones =
        table.ours.service.file("zones.geojson", world.zones(count).iter().map(feature).collect::<Vec<_>>().join("\n"));
    table.command("catalog: import the zones", &["import", "zones", &zones]).await;
    let row = |number: usize| {
        format!(
            "{number},Kitchen {number},{},{},{},all|z{number}",
            place(number).lat(),
            place(number).lon(),
            number % 6
        )
    };
    let restaurants = table
        .ours
        .service
        .file("r.csv", format!("id,name,lat,lon,rating,zones\n{}", (0..count).map(row).collect::<Vec<_>>().join("\n")));
    table.command("catalog: import the restaurants", &["import", "restaurants", &restaurants]).await;

    let ring = (0..=100_000).map(|step| {
        world.city.at(0.0, 0.0).travel(f64::from(step % 100_000) * 0.0036, 14_000.0 + f64::from(step % 2) * 30.0)
    });
    let ring: Vec<_> = ring.map(|corner| [corner.lon(), corner.lat()]).collect();
    let huge = json!({"name": "All", "geometry": {"type": "Polygon", "coordinates": [ring]}}).to_string();
    table.time("catalog: put a zone of 100,000 vertices", 1, |_| ("PUT /v1/zones/all".into(), huge.clone())).await;
    table.get("catalog: read it", |_| "/v1/zones/all".into()).await;
    table.time("catalog: read it as WKT", 3, |_| ("GET /v1/zones/all?format=wkt".into(), String::new())).await;
    table.get("catalog: nearest riders in it", |number| format!("~/nearest?{}&zone=all", at(place(number)))).await;
    table.get("catalog: zones at a point", |number| format!("/v1/zones?{}", at(place(number)))).await;
    table.get("catalog: zones in the city's box", |_| format!("/v1/zones?bbox={}", world.bounds())).await;
    table.get("catalog: supply in 1,000 zones", |_| "~/supply?limit=1000".into()).await;
    table.get("catalog: read a restaurant, uncached", |number| format!("/v1/restaurants/{number}")).await;
    let restaurant =
        |number| (format!("PUT /v1/restaurants/{number}"), format!(r#"{{"name":"New",{}}}"#, fields(place(number))));
    table.time("catalog: put a restaurant", TRIES, restaurant).await;
    table
        .get("catalog: open, rated 4.5, delivering here", |number| {
            format!("/v1/restaurants?{}&open=true&min_rating=4.5&delivers=true", at(place(number)))
        })
        .await;
    table
        .get("catalog: a name that none has", |number| format!("/v1/restaurants?{}&q=nothing", at(place(number))))
        .await;
    let (first, mut cursor) = (format!("/v1/restaurants?{}&limit=1000", at(place(0))), String::new());
    while let Some(next) = table.ours.service.get(&format!("{first}{cursor}")).await.ok()["next_cursor"].as_str() {
        cursor = format!("&cursor={next}");
    }
    table.get("catalog: the last page of 1,000 by distance", |_| format!("{first}{cursor}")).await;
}
