//! Riders crossing zones, and counts by zone and by cell.

use serde_json::json;

use crate::harness::{Api, EventStream, Stack, square, until};

const INSIDE: f64 = 1.5;
const OUTSIDE: f64 = 3.0;

async fn draw(api: &Api, id: &str, south: f64) {
    api.put(&format!("/v1/zones/{id}"), json!({"name": id, "geometry": square(1.0, south, 1.0)})).await.ok();
}

/// Ann's events from these pings, taken by the instances in turn.
async fn ride(instances: &[&Api], events: &mut EventStream, lats: &[f64]) -> Vec<String> {
    for (api, lat) in instances.iter().cycle().zip(lats) {
        api.ping("ann", *lat, 1.5).await.ok();
    }
    // A rider coming online marks the end.
    instances[0].ping(&format!("mark{}", events.last_id), 50.0, 50.0).await.ok();
    let mut seen = Vec::new();
    loop {
        match events.take(1).await.remove(0) {
            event if event.contains("mark") => return seen,
            event => seen.push(event),
        }
    }
}

#[tokio::test]
async fn a_crossing_is_announced_once_when_two_fixes_agree() {
    let stack = Stack::new().await;
    let (a, b) = tokio::join!(stack.serve(), stack.serve());
    a.configure(json!({"stale_after_s": 600})).await;
    draw(&a, "z", 1.0).await;
    until("both know the zone", async || b.get("/v1/zones").await.each("zones", "id") == ["z"]).await;
    let (both, events): ([&Api; 2], _) = ([&a, &b], &mut a.events("events", "").await);

    assert_eq!(ride(&both, events, &[OUTSIDE, INSIDE, OUTSIDE, INSIDE, OUTSIDE]).await, ["rider.online ann"]);
    assert_eq!(ride(&both, events, &[INSIDE; 5]).await, ["zone.entered ann z"]);
    assert!(ride(&both, events, &[OUTSIDE, INSIDE, OUTSIDE, INSIDE]).await.is_empty());
    assert_eq!(ride(&both, events, &[OUTSIDE; 5]).await, ["zone.exited ann z"]);
}

#[tokio::test]
async fn no_rider_stays_inside_a_zone_that_moved_or_went_or_once_offline() {
    let (stack, api) = Stack::with_service().await;
    api.configure(json!({"stale_after_s": 600})).await;
    for id in ["deleted", "kept", "moved"] {
        draw(&api, id, 1.0).await;
    }
    let events = &mut api.events("events", "").await;
    assert_eq!(ride(&[&api], events, &[INSIDE; 2]).await.len(), 4);
    draw(&api, "moved", 5.0).await;
    api.delete("/v1/zones/deleted").await.is(204);
    assert_eq!(ride(&[&api], events, &[INSIDE; 2]).await, ["zone.exited ann deleted", "zone.exited ann moved"]);

    api.configure(json!({"stale_after_s": 1})).await;
    assert!(events.take(4).await.windows(2).any(|pair| pair == ["zone.exited ann kept", "rider.offline ann"]));
    until("nothing is left", async || stack.redis.keys("*zones*").is_empty()).await;
}

#[tokio::test]
async fn riders_are_found_and_counted_by_zone_and_by_cell() {
    let (_stack, api) = Stack::with_service().await;
    api.configure(json!({"stale_after_s": 600})).await;
    draw(&api, "south", 1.0).await;
    draw(&api, "north", 2.0).await;
    api.place([("a", 1.9), ("b", 1.8), ("c", 1.7), ("d", 2.001)].map(|(id, lat)| (id.into(), lat, 1.5))).await;
    assert_eq!(api.riders("nearest?lat=2&lon=1.5&radius_m=50000&limit=2&zone=south").await, ["a", "b"]);
    assert_eq!(api.riders("viewport?bbox=0,0,4,4&zone=north").await, ["d"]);
    api.get("nearest?lat=2&lon=1.5&zone=west").await.is(404);
    api.put("/v1/zones/off", json!({"name": "Off", "geometry": square(1.0, 1.0, 2.0), "active": false})).await.ok();
    assert!(api.riders("viewport?bbox=0,0,4,4&zone=off").await.is_empty());

    api.patch("riders/b", json!({"status": "unavailable"})).await.ok();
    api.put("dispatches/1", json!({"pickup": {"lat": 1.7, "lon": 1.5}})).await.is(201);
    let expected =
        json!([{"zone_id": "north", "available": 1, "busy": 0}, {"zone_id": "south", "available": 1, "busy": 1}]);
    until("c is counted as busy", async || api.get("supply").await.ok()["zones"] == expected).await;

    let cells = api.get("density?bbox=-180,-90,180,90").await.ok()["cells"].take();
    assert_eq!(json!([cells[0]["count"], cells[0]["available"], cells[0]["busy"], cells[1]]), json!([4, 2, 1, null]));
    assert_eq!(api.get("density?bbox=1,1,2,2.1").await.ok()["cells"].as_array().unwrap().len(), 4);
}
