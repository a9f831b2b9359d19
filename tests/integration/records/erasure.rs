use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{
    act, age, assign, configure, north, ping, seconds_ago,
    stores::{places_holding, places_showing},
    trail, upload_ride,
};
use crate::harness::{Api, Stack, jpeg, square};

const RIDER: &str = "rider-zq7";
const ORDER: &str = "order-xk3";
const ADDRESS: &str = "12 Quince Lane";

/// All the events that a listener is given from the start, up to a new one.
async fn replayed(api: &Api, marker: &str) -> String {
    let mut events = api.events("events", "0-0").await;
    ping(api, marker, 90_000.0).await;
    let mut heard = String::new();
    while !heard.contains(marker) {
        heard += &events.next().await.unwrap().to_string();
    }
    heard
}

#[tokio::test]
async fn an_erased_order_is_in_no_table_or_key_and_the_report_keeps_its_figures() {
    let (stack, api) = Stack::with_service().await;
    configure(&api, "always").await;
    upload_ride(&api, "ann", seconds_ago(9000), 2).await;
    api.patch("riders/ann", json!({})).await.ok();
    let order = json!({"pickup": north(0.0), "rider_id": "ann", "auto_accept": true, "details": {"address": ADDRESS},
        "dropoff": {"lat": 1.234_567_8, "lon": 1}});
    api.put(&format!("dispatches/{ORDER}"), order).await.is(201);
    age(&stack, &api, ORDER, 1000).await;
    upload_ride(&api, "ann", seconds_ago(900), 81).await;
    assert_eq!(api.delete(&format!("dispatches/{ORDER}")).await.is(409)["code"], "wrong_state");
    act(&api, ORDER, &["pickup", "complete"]).await;
    api.put("dispatches/kept", json!({"pickup": {"lat": 50, "lon": 50}})).await.is(201);
    // It keeps what this instance has read of the streams in memory.
    let _listener = api.events("events", "0-0").await;
    assert!(replayed(&api, "before").await.contains(ORDER));
    let before = places_holding(&stack, ORDER).await;
    assert!(
        ["dispatches", "order_events", "stints", "F:events:data"].iter().all(|place| before.contains(*place)),
        "{before:?}"
    );

    api.delete(&format!("dispatches/{ORDER}")).await.is(204);
    for text in [ORDER, ADDRESS, "1.2345678"] {
        assert_eq!(places_holding(&stack, text).await, BTreeSet::new(), "{text}");
    }
    let heard = replayed(&api, "after").await;
    assert!(!heard.contains(ORDER) && heard.contains("kept"), "{heard}");
    api.delete(&format!("dispatches/{ORDER}")).await.is(404);
    assert_eq!(trail(&api, "riders/ann").await, [0, 50]);
    let work = &api.get("report").await.ok()["riders"][0];
    assert_eq!(json!([work["completed"], work["ridden_m"]]), json!([1, 4000]));
}

#[tokio::test]
async fn erasing_an_order_does_not_rewrite_the_stream() {
    let (stack, api) = Stack::with_service().await;
    for order in [ORDER, "kept"] {
        api.put(&format!("dispatches/{order}"), json!({"pickup": north(0.0)})).await.is(201);
        api.post(&format!("dispatches/{order}/cancel"), json!({})).await.ok();
    }
    let stream = || stack.redis.call::<Vec<u8>>("DUMP nearhand:v1:{default}:events");
    let before = stream();

    api.delete(&format!("dispatches/{ORDER}")).await.is(204);
    assert_eq!(stream(), before);
    assert_eq!(places_holding(&stack, ORDER).await, BTreeSet::new());
    assert!(places_holding(&stack, "kept").await.contains("F:events:data"));
}

/// Gives the rider every kind of past: a refusal, a zone, a rare tag, a decline, a handover, a delivery and a trail.
async fn work_a_shift(api: &Api) {
    api.put("/v1/zones/centre", json!({"name": "Centre", "geometry": square(0.5, 0.5, 1.0)})).await;
    api.patch(&format!("riders/{RIDER}"), json!({"tags": ["rare"]})).await.ok();
    for metres in [10.0, 20.0] {
        ping(api, RIDER, metres).await;
    }
    api.ping("bob", 5.0, 5.0).await.ok();
    upload_ride(api, RIDER, seconds_ago(9000), 5).await;

    api.put("dispatches/declined", json!({"pickup": north(0.0), "rider_id": RIDER})).await.is(201);
    api.as_rider(RIDER).post("dispatches/declined/decline", json!({"reason": ADDRESS})).await.ok();
    assign(api, "handed", RIDER).await;
    act(api, "handed", &["pickup"]).await;
    api.post("dispatches/handed/assign", json!({"rider_id": "bob"})).await.ok();
    api.delete(&format!("riders/{RIDER}")).await.is(409);
    api.post("dispatches/handed/pickup", json!({"rider_id": "bob"})).await.ok();
    act(api, "handed", &["complete"]).await;
    assign(api, "delivered", RIDER).await;
    ping(api, RIDER, 30.0).await;
    api.delete(&format!("riders/{RIDER}?erase=true")).await.is(409);
    act(&api.as_rider(RIDER), "delivered", &["pickup", "complete"]).await;
}

#[tokio::test]
async fn an_erased_rider_is_in_no_table_or_key_and_its_old_tokens_still_fail() {
    let (stack, api) = Stack::with_service().await;
    configure(&api, "always").await;
    let phone = api.as_rider(RIDER);
    work_a_shift(&api).await;
    // As an order from before there was a log.
    api.get("report").await.ok();
    stack.execute("DELETE FROM order_events WHERE order_id = 'declined'").await;
    let before = places_holding(&stack, RIDER).await;
    let expected = ["trail_hours", "trail_batches", "stints", "order_events", "F:events:data", "F:events:movements"];
    assert!(expected.iter().all(|place| before.contains(*place)), "{before:?}");

    api.delete(&format!("riders/{RIDER}?erase=true")).await.is(204);
    for text in [RIDER, ADDRESS] {
        assert_eq!(places_holding(&stack, text).await, BTreeSet::new(), "{text}");
    }
    // Its last fix, a handover, and a fix of its trail.
    for metres in [30.0, 20.0, 150.0] {
        assert_eq!(places_showing(&stack, north(metres)).await, BTreeSet::new(), "{metres}");
    }
    let restarted = stack.serve().await;
    for instance in [&api, &restarted] {
        instance.with_token(&phone.token).ping(RIDER, 1.0, 1.0).await.is(401);
    }
    let delivered = api.get("dispatches/delivered").await.ok();
    assert_eq!(json!([delivered["state"], delivered["rider_id"]]), json!(["completed", null]));
    let steps = api.get("dispatches/delivered/timeline").await.ok()["steps"].take();
    assert_eq!(json!([steps[3]["type"], steps[3]["position"]]), json!(["dispatch.completed", null]));
    assert_eq!(api.get("report").await.each("riders", "rider_id"), ["bob"]);

    // The id is free for someone new.
    let token: Value = api.post(&format!("riders/{RIDER}/tokens"), json!({})).await.body;
    let newcomer = api.with_token(token["token"].as_str().unwrap());
    newcomer.ping(RIDER, 7.0, 7.0).await.ok();
    newcomer.patch(&format!("riders/{RIDER}"), json!({"status": "unavailable"})).await.ok();
    assert_eq!(api.riders("nearest?lat=7&lon=7").await, [""; 0]);
}

#[tokio::test]
async fn a_rider_who_was_deleted_keeps_its_past_until_it_is_erased() {
    let (stack, api) = Stack::with_service().await;
    configure(&api, "always").await;
    work_a_shift(&api).await;
    api.delete(&format!("riders/{RIDER}")).await.is(204);
    assert_eq!(api.get("report").await.each("riders", "rider_id"), ["bob", RIDER]);
    api.delete(&format!("riders/{RIDER}?erase=true")).await.is(204);
    api.delete(&format!("riders/{RIDER}?erase=true")).await.is(404);
    for text in [RIDER, ADDRESS] {
        assert_eq!(places_holding(&stack, text).await, BTreeSet::new(), "{text}");
    }
}

#[tokio::test]
async fn a_long_stream_keeps_every_other_event_and_its_listeners() {
    let (stack, api) = Stack::with_service().await;
    configure(&api, "orders").await;
    api.place((0..600).map(|number| (format!("r{number}"), 1.0, 1.0))).await;
    api.delete("riders/r300?erase=true").await.is(204);
    assert_eq!(places_holding(&stack, "r300").await, BTreeSet::new());
    assert_eq!(replayed(&api, "last").await.matches("rider.online").count(), 600);
}

#[tokio::test]
async fn erasure_reaches_pictures_notes_and_what_edits_changed() {
    let (stack, api) = Stack::with_service().await;
    configure(&api, "orders").await;
    ping(&api, RIDER, 0.0).await;
    assign(&api, ORDER, RIDER).await;
    let (order, rider) = (format!("dispatches/{ORDER}"), api.as_rider(RIDER));
    for details in [json!({"address": ADDRESS}), Value::Null] {
        api.patch(&order, json!({"details": details})).await.ok();
    }
    rider.post(&format!("{order}/pickup"), json!({})).await.ok();
    rider.put_bytes(&format!("{order}/proof/photo"), jpeg("a red door")).await.ok();
    rider.post(&format!("{order}/fail"), json!({"cause": "other", "reason": "my knee hurts"})).await.ok();
    act(&api, ORDER, &["return"]).await;
    assign(&api, "2", RIDER).await;
    rider.post("dispatches/2/complete", json!({"note": "my knee hurts"})).await.ok();

    api.delete(&format!("riders/{RIDER}?erase=true")).await.is(204);
    assert_eq!(places_holding(&stack, "my knee hurts").await, BTreeSet::new());
    for (text, place) in [(ADDRESS, "order_events"), ("a red door", "pictures")] {
        assert_eq!(places_holding(&stack, text).await, BTreeSet::from([place.to_owned()]));
    }
    api.delete(&order).await.is(204);
    for text in [ADDRESS, "a red door"] {
        assert_eq!(places_holding(&stack, text).await, BTreeSet::new());
    }
}

#[tokio::test]
async fn a_picture_expires_with_its_order() {
    let stack = Stack::new().await;
    let api = stack.serve_with(&["--keep-dispatches", "1s"]).await;
    ping(&api, "ann", 0.0).await;
    assign(&api, "1", "ann").await;
    api.as_rider("ann").put_bytes("dispatches/1/proof/photo", jpeg("")).await.ok();
    assert_eq!(stack.count("pictures").await, 1);
    act(&api, "1", &["complete"]).await;
    crate::harness::until("it has gone", async || stack.count("pictures").await == 0).await;
}
