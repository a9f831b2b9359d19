//! What 0.1.0 stored.

use jiff::Timestamp;
use jsonwebtoken::{EncodingKey, Header};
use serde_json::json;

use super::{
    assert_has,
    fixture::{Database, Fixture},
    report, stops, timeline,
};
use crate::{
    harness::{Api, SECRET, until},
    stores::restaurant_names,
};

async fn finds_fleets_and_catalog(api: &Api) {
    assert_eq!(api.get("/v1/fleets").await.each("fleets", "id"), ["default", "harbour"]);
    assert_has(api, "/v1/fleets/default", json!({"offer_ttl_s": 600, "handover_s": 45})).await;
    assert_has(api, "/v1/fleets/harbour", json!({"matching": "nearest", "service_area": [0.0, 0.0, 20.0, 20.0]})).await;

    assert_eq!(restaurant_names(api).await, ["국수 Café", "Shut"]);
    assert_has(api, "/v1/restaurants/noodles", json!({"rating": 4.5, "tags": ["late"], "zone_ids": ["centre"]})).await;
    assert_has(api, "/v1/restaurants/shut", json!({"open": false})).await;
    api.get("/v1/restaurants/gone").await.is(404);
    assert_has(api, "/v1/zones/centre", json!({"name": "Centre", "active": true})).await;
    assert_has(api, "/v1/zones/paused", json!({"active": false})).await;
    assert_eq!(api.get("/v1/restaurants?lat=1&lon=10&delivers=true").await.each("restaurants", "id"), ["noodles"]);
}

async fn finds_riders(api: &Api) {
    assert_has(api, "riders/resting", json!({"status": "unavailable", "vehicle": "bike", "tags": ["insulated"]})).await;
    assert_has(api, "/v1/fleets/harbour/riders/sailor", json!({"vehicle": "boat"})).await;
    api.get("riders/deleted").await.is(404);

    // Searches read Redis's copies. Dan's break and Cat's pickup had yet to reach them.
    let riders = [("ann", 2.0), ("bob", 3.0), ("cat", 4.0), ("dan", 5.0), ("eve", 6.0), ("fay", 7.0), ("resting", 9.0)];
    let statuses = ["busy", "busy", "busy", "unavailable", "available", "available", "unavailable"];
    for ((rider, lat), status) in riders.into_iter().zip(statuses) {
        until(&format!("{rider} is {status}"), async || {
            api.ping(rider, lat, 10.0).await;
            let found = api.get(&format!("nearest?lat={lat}&lon=10&status={status}")).await;
            found.body["riders"][0]["id"] == rider
        })
        .await;
    }
    assert_eq!(api.riders("nearest?lat=9&lon=10&status=any&vehicle=bike&tags=insulated").await, ["resting"]);
    assert_eq!(api.ping("cat", 4.0, 10.0).await.ok()["dispatch"]["state"], "picked_up");

    let now = Timestamp::now().as_second();
    for (rider, status) in [("revoked", 401), ("deleted", 401), ("fay", 200)] {
        let claims = json!({"role": "rider", "fleet": "default", "sub": rider, "iat": now - 3600, "exp": now + 3600});
        let key = EncodingKey::from_secret(SECRET.as_bytes()).unwrap();
        let old_token = jsonwebtoken::encode(&Header::default(), &claims, &key).unwrap();
        api.with_token(old_token).ping(rider, 7.0, 10.0).await.is(status);
    }
}

async fn finds_orders(api: &Api) {
    let held =
        [("offered", "ann"), ("assigned", "bob"), ("picked_up", "cat"), ("completed", "dan"), ("cancelled", "fay")];
    for (state, rider) in held {
        assert_has(api, &format!("dispatches/{state}"), json!({"state": state, "rider_id": rider})).await;
    }
    let searching = json!({"state": "searching", "restaurant_id": "noodles", "vehicle": "van", "radius_m": 2000.0});
    assert_has(api, "dispatches/searching", searching).await;
    assert_has(api, "/v1/fleets/harbour/dispatches/expired", json!({"state": "expired"})).await;
    assert_eq!(api.get("dispatches/declined").await.ok()["passed"][0]["rider_id"], "eve");
    let open = api.get("dispatches?state=open").await.each("dispatches", "order_id");
    assert_eq!(open, ["searching", "offered", "assigned", "picked_up", "declined"]);
    let original = json!({"restaurant_id": "noodles", "vehicle": "van", "radius_m": 2000});
    api.put("dispatches/searching", original).await.is(200);
}

async fn finds_trips_and_history(api: &Api) {
    assert_eq!(stops(api, "ann").await, "pickup offered, dropoff offered");
    assert_eq!(stops(api, "bob").await, "pickup assigned, dropoff assigned");
    assert_eq!(stops(api, "cat").await, "dropoff picked_up");
    assert_eq!(timeline(api, "dispatches/completed").await, "searching, completed dan");
    assert_eq!(report(api, "default").await, json!([["dan", 1, 0, 0, 0, 0]]));
}

async fn finishes_the_open_orders(api: &Api) {
    api.patch("riders/van", json!({"vehicle": "van"})).await.ok();
    // Eve is nearer to the order that she declined.
    api.place([("van".into(), 1.0, 10.0), ("eve".into(), 6.0, 10.0), ("gus".into(), 6.01, 10.0)]).await;
    for (order, rider) in [("searching", "van"), ("declined", "gus"), ("offered", "ann")] {
        assert_eq!(api.dispatch_in(order, "offered").await["rider_id"], rider);
        api.as_rider(rider).post(&format!("dispatches/{order}/accept"), json!({})).await.ok();
    }
    let held =
        [("searching", "van"), ("declined", "gus"), ("offered", "ann"), ("assigned", "bob"), ("picked_up", "cat")];
    for (order, rider) in held {
        for action in ["pickup", "complete"] {
            api.as_rider(rider).post(&format!("dispatches/{order}/{action}"), json!({})).await.ok();
        }
        assert_has(api, &format!("dispatches/{order}"), json!({"state": "completed"})).await;
        assert_has(api, &format!("riders/{rider}"), json!({"status": "available"})).await;
    }
}

async fn format_1_opens_whole(database: Database) {
    let stack = Fixture { format: 1, database }.restore().await;
    let api = stack.serve().await;
    finds_fleets_and_catalog(&api).await;
    finds_orders(&api).await;
    finds_trips_and_history(&api).await;
    finds_riders(&api).await;
    finishes_the_open_orders(&api).await;
    until("the change table is drained", async || stack.count("changes").await == 0).await;
}

#[tokio::test]
async fn format_1_opens_whole_on_sqlite() {
    format_1_opens_whole(Database::Sqlite).await;
}

#[tokio::test]
async fn format_1_opens_whole_on_postgres() {
    format_1_opens_whole(Database::Postgres).await;
}
