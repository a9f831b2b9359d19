//! Positions and riders.

use serde_json::json;

use super::{TRIES, Table};
use crate::world::{World, at, fields};

pub async fn run(table: &mut Table, world: &World) {
    let place = |number: usize| world.places[number];
    let list = |count: usize, item: &dyn Fn(usize) -> String| (0..count).map(item).collect::<Vec<_>>().join(",");
    table
        .time("post a position", 201, |number| {
            (format!("POST ~/riders/rider{number}/location"), format!("{{{}}}", fields(place(number))))
        })
        .await;
    let fixes = format!(
        r#"{{"locations":[{}]}}"#,
        list(10_000, &|number| format!(r#"{{"rider_id":"rider{}",{}}}"#, number % 1000, fields(place(number))))
    );
    table.time("post 10,000 positions", 5, |_| ("POST ~/locations".into(), fixes.clone())).await;
    table.get("track: OsmAnd", |number| format!("/v1/track/osmand?{}", at(place(number)))).await;
    table
        .time("track: OwnTracks", TRIES, |number| {
            ("POST /v1/track/owntracks".into(), format!(r#"{{"_type":"location",{}}}"#, fields(place(number))))
        })
        .await;
    let now_ms = jiff::Timestamp::now().as_millisecond();
    let located = |number: usize| {
        json!({"timestamp": now_ms - 5000 * number as i64, "coords": {"latitude": place(number).lat(), "longitude": place(number).lon()}}).to_string()
    };
    let backlog = format!(r#"{{"location":[{}]}}"#, list(17_280, &located));
    table
        .time("track: a day's backlog of 17,280", 5, |_| {
            ("POST /v1/track/background-geolocation".into(), backlog.clone())
        })
        .await;
    table.get("read a rider", |number| format!("~/riders/rider{number}")).await;
    table
        .time("change a rider", TRIES, |number| {
            (format!("PATCH ~/riders/rider{number}"), r#"{"vehicle":"car"}"#.into())
        })
        .await;
    let changes =
        format!(r#"{{"riders":[{}]}}"#, list(10_000, &|number| format!(r#"{{"id":"rider{number}","vehicle":"car"}}"#)));
    table.time("change 10,000 riders", 3, |_| ("PATCH ~/riders".into(), changes.clone())).await;
    table.time("issue a token", TRIES, |number| (format!("POST ~/riders/rider{number}/tokens"), String::new())).await;
    table.time("delete a rider", TRIES, |number| (format!("DELETE ~/riders/rider{number}"), String::new())).await;
    let trace = (0..10_000).map(|number| {
        format!("rider{},{},{},{}", number % 1000, 1_700_000_000 + number, place(number).lat(), place(number).lon())
    });
    let trace =
        table.ours.service.file("trace.csv", format!("id,time,lat,lon\n{}", trace.collect::<Vec<_>>().join("\n")));
    table.command("replay 10,000 fixes", &["replay", &trace, "--speed", "1e9", "--move-real-riders"]).await;
}
