//! Whether an order can be delivered, and by when.

use futures_util::{StreamExt, stream::FuturesUnordered};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{
    CARRYING_S, WAIT_S, act, assert_ahead, give_ann, in_seconds, noodles, north, once, order, place, put_noodles, ride,
    seconds_between, start, time,
};
use crate::harness::{Api, Extract, Osrm, Proxy, RedisServers, Service, Stack, in_town, river_town, square, until};

/// What a quote allows for a rider to answer.
const ANSWER_S: i64 = 15;

async fn quote(api: &Api, body: Value) -> Value {
    let quote = api.post("quote", body).await.ok();
    assert_eq!(quote["deliverable"], quote["reason"].is_null(), "{quote}");
    quote
}

async fn until_pickup_s(api: &Api, fields: Value) -> i64 {
    let quote = quote(api, order(&fields)).await;
    seconds_between(Timestamp::now(), time(&quote["pickup_eta"]))
}

#[tokio::test]
async fn a_quote_counts_the_approach_the_kitchen_and_the_ride_and_stores_nothing() {
    let (stack, api) = start(json!({})).await;
    ride(&api, "ann", -500.0).await;
    let asked_at = Timestamp::now();
    let at_once = quote(&api, order(&json!({}))).await;
    assert_eq!(json!([at_once["deliverable"], at_once["delivery_m"]]), json!([true, 1000.0]));
    assert_ahead(&at_once["pickup_eta"], ANSWER_S + 100 + WAIT_S, asked_at);
    assert_ahead(&at_once["dropoff_eta"], ANSWER_S + 100 + WAIT_S + CARRYING_S, asked_at);
    assert!(time(&at_once["dropoff_by"]) > time(&at_once["dropoff_eta"]));

    put_noodles(&api, json!({"prep_s": 900})).await;
    let cooked = quote(&api, noodles(&json!({}))).await;
    assert_ahead(&cooked["pickup_eta"], 900, asked_at);
    assert_ahead(&cooked["dropoff_eta"], 900 + CARRYING_S, asked_at);

    let errand = quote(&api, json!({"pickup": north(0.0)})).await;
    assert!(errand["pickup_eta"].is_string() && errand["dropoff_by"].is_null(), "{errand}");
    assert_eq!([stack.count("dispatches").await, stack.count("order_events").await], [0, 0]);
    assert_eq!(api.get("riders/ann").await.ok()["status"], "available");
}

#[tokio::test]
async fn a_quote_says_why_an_order_cannot_be_taken() {
    let (_stack, api) = start(json!({"service_area": [0, 0, 2, 2]})).await;
    let reason = async |body: Value| quote(&api, body).await["reason"].take();
    assert_eq!(reason(order(&json!({}))).await, "no_rider");
    api.patch("riders/ann", json!({"max_size": 2})).await.ok();
    ride(&api, "ann", -500.0).await;
    until("she is counted", async || reason(order(&json!({"size": 2}))).await.is_null()).await;
    for needs in [json!({"size": 3}), json!({"vehicle": "van"}), json!({"radius_m": 100}), json!({"rider_id": "bob"})] {
        until(&format!("nobody suits {needs}"), async || reason(order(&needs)).await == "no_rider").await;
    }
    assert_eq!(reason(json!({"pickup": {"lat": 3, "lon": 1}})).await, "outside_service_area");

    let too_late = quote(&api, order(&json!({"deliver_by": in_seconds(400)}))).await;
    assert!(too_late["reason"] == "too_late" && too_late["dropoff_by"].is_string(), "{too_late}");
    assert_eq!(reason(order(&json!({"deliver_by": in_seconds(3000)}))).await, Value::Null);

    api.put("/v1/zones/near", json!({"name": "Near", "geometry": square(0.99, 0.99, 0.02)})).await.ok();
    put_noodles(&api, json!({"zone_ids": ["near"]})).await;
    assert_eq!(reason(noodles(&json!({}))).await, Value::Null);
    assert_eq!(reason(noodles(&json!({"dropoff": north(3000.0)}))).await, "outside_delivery_zones");
    api.patch("/v1/restaurants/noodles", json!({"open": false})).await.ok();
    assert_eq!(reason(noodles(&json!({}))).await, "restaurant_closed");
}

#[tokio::test]
async fn a_body_that_could_not_be_placed_is_refused_and_not_quoted() {
    let (_stack, api) = start(json!({})).await;
    api.post("quote", json!({})).await.refuses("pickup");
    api.post("quote", noodles(&json!({}))).await.refuses("restaurant_id");
    api.post("quote", order(&json!({"size": -1}))).await.refuses("size");
    api.post("quote", order(&json!({"priority": "urgent"}))).await.refuses("priority");
    for extreme in ["0001-01-01T00:00:00Z", "9999-12-30T22:00:00Z"] {
        for field in ["ready_at", "deliver_after", "deliver_by"] {
            quote(&api, order(&json!({field: extreme}))).await;
        }
    }
}

#[tokio::test]
async fn a_quote_waits_for_a_busy_rider_and_for_the_queue_on_any_instance() {
    let (stack, api) = start(json!({"search_timeout_s": 3600})).await;
    let other = stack.serve().await;
    ride(&api, "ann", 0.0).await;
    give_ann(&api, "held", json!({})).await;
    // She delivers, leaves the door and rides back: 670 s for each order that is ahead.
    let orders_ahead = async |fields: Value| (until_pickup_s(&other, fields).await + 200) / 670;
    until("her order is counted", async || orders_ahead(json!({})).await == 1).await;
    for id in ["first", "second"] {
        place(&api, id, json!({})).await;
    }
    until("the queue is counted", async || orders_ahead(json!({})).await == 3).await;
    assert_eq!(orders_ahead(json!({"priority": "high"})).await, 1);

    place(&api, "tomorrow", json!({"ready_at": in_seconds(86_400)})).await;
    act(&api, "first/cancel", json!({})).await.ok();
    until("the queue is shorter", async || orders_ahead(json!({})).await == 2).await;
    api.patch("riders/ann", json!({"status": "unavailable"})).await.ok();
    until("she is going home", async || quote(&other, order(&json!({}))).await["reason"] == "no_rider").await;
}

#[tokio::test]
async fn quotes_share_one_reading_of_sql() {
    let stack = Stack::of(RedisServers::single().await, true).await;
    let proxy = Proxy::to(&stack.database).await;
    let api = Service::start(&["--redis", &stack.redis.nodes[0].url(), "--database", &proxy.url]).await;
    put_noodles(&api, json!({})).await;
    ride(&api, "ann", 0.0).await;
    quote(&api, noodles(&json!({}))).await;

    proxy.stall();
    let quotes: FuturesUnordered<_> = (0..20).map(|_| quote(&api, noodles(&json!({})))).collect();
    // One may be waiting for the next reading.
    assert!(quotes.take(19).all(async |quote| quote["deliverable"] == true).await);
}

#[tokio::test]
async fn where_no_road_leads_a_quote_and_a_waiting_order_say_so() {
    let islands = [0.0, 5000.0].map(|east_m| {
        let mut extract = Extract::default();
        for (id, position) in [(1, in_town(east_m, 0.0)), (2, in_town(east_m + 1000.0, 0.0))] {
            extract.node(id, position.lat(), position.lon(), &[]);
        }
        extract.way(1, &[1, 2], &[("highway", "residential")]);
        extract.save()
    });
    let stack = Stack::new().await;
    let api = stack.serve_with(&["--roads", islands[0].arg(), "--roads", islands[1].arg()]).await;
    api.configure(json!({"stale_after_s": 600})).await;
    api.place_with_vehicle("ann", "bike", in_town(100.0, 0.0)).await;
    let between = |from_m, to_m| json!({"pickup": in_town(from_m, 0.0), "dropoff": in_town(to_m, 0.0)});
    assert_eq!(quote(&api, between(200.0, 900.0)).await["deliverable"], true);
    assert_eq!(quote(&api, between(200.0, 5500.0)).await["reason"], "no_route");
    assert_eq!(quote(&api, between(5200.0, 5900.0)).await["reason"], "no_rider");

    api.put("dispatches/1", between(5200.0, 5900.0)).await.is(201);
    once(&api, "1", "/shortage/no_route", json!(1)).await;
}

#[tokio::test]
async fn an_order_and_its_quote_are_measured_by_road() {
    let town = river_town();
    let osrm = Osrm::start(&town.path, "car", &[]).await;
    for options in [["--roads", town.arg()], ["--osrm", &format!("car={}", osrm.url)]] {
        let stack = Stack::new().await;
        let api = stack.serve_with(&options).await;
        api.configure(json!({"profile": "car"})).await;
        let hundreds_m = |answer: Value| (answer["delivery_m"].as_f64().unwrap() / 100.0).round() as i64;
        let stored_hundreds_m = async || hundreds_m(api.get("dispatches/1").await.ok());
        let across = json!({"pickup": in_town(100.0, 0.0), "dropoff": in_town(100.0, 100.0)});
        api.put("dispatches/1", across.clone()).await.is(201);
        until("the order goes by the bridge", async || stored_hundreds_m().await == 39).await;
        until("so does its quote", async || hundreds_m(quote(&api, across.clone()).await) == 39).await;

        api.patch("dispatches/1", json!({"dropoff": in_town(1900.0, 100.0)})).await.ok();
        until("its new door is measured", async || stored_hundreds_m().await == 21).await;
        assert_eq!(api.patch("dispatches/1", json!({"dropoff": null})).await.ok()["delivery_m"], Value::Null);
    }
}
