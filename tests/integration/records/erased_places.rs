//! Erasure takes a door or a rider's fix out of other orders too, and changes nobody's pay.

use std::collections::BTreeSet;

use nearhand::spatial::Position;
use serde_json::{Value, json};

use super::{act, age, north, ping, seconds_ago, stores::places_showing, trail, upload_ride};
use crate::harness::{Api, Service, Stack, until};

const DOOR_M: f64 = 2000.0;

async fn sharing(trails: &str) -> (Stack, Service) {
    let (stack, api) = Stack::with_service().await;
    api.configure(json!({"stale_after_s": 600, "offer_ttl_s": 600, "max_orders": 3, "trails": trails})).await;
    (stack, api)
}

async fn give(api: &Api, order: &str, rider: &str, door_m: f64) {
    let body = json!({"pickup": north(0.0), "dropoff": north(door_m), "rider_id": rider, "auto_accept": true});
    api.put(&format!("dispatches/{order}"), body).await.is(201);
}

async fn hand_over(api: &Api, order: &str, to: &str) {
    api.post(&format!("dispatches/{order}/assign"), json!({"rider_id": to})).await.ok();
}

async fn pick_up(api: &Api, order: &str, rider: &str) {
    api.post(&format!("dispatches/{order}/pickup"), json!({"rider_id": rider})).await.ok();
}

async fn assert_kept_in(stack: &Stack, position: Position, expected: &[&str]) {
    let places = places_showing(stack, position).await;
    assert!(expected.iter().all(|place| places.contains(*place)), "{places:?}");
}

async fn assert_gone(stack: &Stack, position: Position) {
    assert_eq!(places_showing(stack, position).await, BTreeSet::new(), "{position:?}");
}

#[tokio::test]
async fn an_erased_orders_door_is_not_in_the_next_orders_events_or_with_its_rider() {
    for trails in ["orders", "always"] {
        let (stack, api) = sharing(trails).await;
        ping(&api, "ann", 0.0).await;
        give(&api, "erased", "ann", DOOR_M).await;
        ping(&api, "ann", DOOR_M).await;
        act(&api, "erased", &["pickup", "complete"]).await;
        // She waits just outside, where her phone also sends a fix that is refused.
        let outside_m = DOOR_M + 13.0;
        ping(&api, "ann", outside_m).await;
        let coarse = json!({"lat": north(outside_m).lat(), "lon": 1, "accuracy_m": 90_000});
        api.post("riders/ann/location", coarse).await.ok();
        give(&api, "next", "ann", 5000.0).await;
        for metres in [outside_m, 100.0] {
            ping(&api, "ann", metres).await;
        }
        api.get("report").await.ok();
        assert_kept_in(&stack, north(outside_m), &["order_events", "riders", "trail_batches"]).await;

        api.delete("dispatches/erased").await.is(204);
        assert_gone(&stack, north(DOOR_M)).await;
        assert_gone(&stack, north(outside_m)).await;
        assert_eq!(trail(&api, "dispatches/next").await, [100]);
        assert_kept_in(&stack, north(100.0), &["trail_hours", "F:riders:records"]).await;
    }
}

/// What Ann is paid for a shared trip, and the distance of its second order. `first` is erased at some point,
/// and her phone then sends all its fixes again.
async fn pay_for_a_shared_trip(erases_before: Option<&str>) -> Value {
    let (stack, api) = sharing("orders").await;
    api.patch("riders/ann", json!({})).await.ok();
    give(&api, "first", "ann", DOOR_M).await;
    give(&api, "second", "ann", 4000.0).await;
    act(&api, "first", &["pickup", "complete"]).await;
    age(&stack, &api, "second", 1000).await;
    age(&stack, &api, "first", 485).await;
    let as_long_ago = "UPDATE stints SET from_ms = from_ms - 515000 WHERE order_id = 'first';
        UPDATE order_events SET at_ms = at_ms - CASE WHEN type = 'dispatch.completed' THEN 485000 ELSE 1000000 END";
    stack.execute(as_long_ago).await;
    // She passes the first door 500 s ago, and goes on for another 2 km.
    let start = seconds_ago(900);
    upload_ride(&api, "ann", start, 81).await;
    let erase = async |moment| {
        if erases_before == Some(moment) {
            api.get("report").await.ok();
            assert_kept_in(&stack, north(DOOR_M), &["trail_hours"]).await;
            api.delete("dispatches/first").await.is(204);
            assert_gone(&stack, north(DOOR_M)).await;

            upload_ride(&api, "ann", start, 81).await;
            assert!(!trail(&api, "dispatches/second").await.contains(&(DOOR_M as i64)));
            api.get("report").await.ok();
            assert_gone(&stack, north(DOOR_M)).await;
        }
    };
    erase("the end").await;
    act(&api, "second", &["pickup", "complete"]).await;
    erase("payday").await;
    let (report, second) = (api.get("report").await.ok(), api.get("dispatches/second").await.ok());
    json!([report["riders"][0]["ridden_m"], second["ridden_m"]])
}

#[tokio::test]
async fn erasing_a_door_from_a_shared_trips_trail_leaves_the_pay_as_it_was() {
    for erases_before in [None, Some("the end"), Some("payday")] {
        assert_eq!(pay_for_a_shared_trip(erases_before).await, json!([4000, 4000]), "{erases_before:?}");
    }
}

#[tokio::test]
async fn an_erased_orders_fixes_stay_out_when_they_come_again_a_little_later_and_new_ones_go_in() {
    let (stack, api) = sharing("always").await;
    api.patch("riders/ann", json!({})).await.ok();
    give(&api, "erased", "ann", DOOR_M).await;
    age(&stack, &api, "erased", 1000).await;
    upload_ride(&api, "ann", seconds_ago(900), 41).await;
    act(&api, "erased", &["pickup", "complete"]).await;
    api.delete("dispatches/erased").await.is(204);

    upload_ride(&api, "ann", seconds_ago(897), 41).await;
    ping(&api, "ann", 3000.0).await;
    assert_eq!(trail(&api, "riders/ann").await, [3000]);
    api.get("report").await.ok();
    assert_gone(&stack, north(DOOR_M)).await;
    assert_eq!(trail(&api, "riders/ann").await, [3000]);

    assert!(stack.count("erased_times").await > 0);
    api.delete("riders/ann?erase=true").await.is(204);
    assert_eq!(stack.count("erased_times").await, 0);
}

#[tokio::test]
async fn an_erased_orders_door_is_not_kept_as_the_handover_of_another() {
    let (stack, api) = sharing("orders").await;
    let doorstep_m = DOOR_M + 13.0;
    api.place(["ann", "bob"].map(|rider| (rider.into(), 1.0, 1.0))).await;
    give(&api, "erased", "ann", DOOR_M).await;
    give(&api, "handed", "ann", 5000.0).await;
    pick_up(&api, "handed", "ann").await;
    ping(&api, "ann", doorstep_m).await;
    act(&api, "erased", &["complete"]).await;
    hand_over(&api, "handed", "bob").await;
    ping(&api, "bob", doorstep_m).await;
    assert_eq!(api.delete("dispatches/erased").await.is(409)["code"], "wrong_state");
    pick_up(&api, "handed", "bob").await;
    for rider in ["ann", "bob"] {
        ping(&api, rider, 5000.0).await;
    }
    act(&api, "handed", &["complete"]).await;
    assert_kept_in(&stack, north(doorstep_m), &["dispatches", "order_events", "F:events:data"]).await;

    api.delete("dispatches/erased").await.is(204);
    assert_gone(&stack, north(doorstep_m)).await;
    assert_eq!(api.get("dispatches/handed").await.ok()["rider_id"], "bob");
}

#[tokio::test]
async fn an_erased_riders_last_fix_is_not_kept_as_a_handover_though_another_riders_is() {
    let (stack, api) = sharing("always").await;
    let (ann_stopped_m, bob_stopped_m) = (1111.0, 2222.0);
    api.place(["ann", "bob", "cy"].map(|rider| (rider.into(), 1.0, 1.0))).await;
    for (order, riders) in [("once", &["ann", "bob"][..]), ("twice", &["ann", "bob", "cy"])] {
        give(&api, order, "ann", 5000.0).await;
        for (pair, stopped_m) in riders.windows(2).zip([ann_stopped_m, bob_stopped_m]) {
            pick_up(&api, order, pair[0]).await;
            ping(&api, pair[0], stopped_m).await;
            hand_over(&api, order, pair[1]).await;
        }
        pick_up(&api, order, riders[riders.len() - 1]).await;
        if order == "once" {
            assert_eq!(api.delete("riders/ann?erase=true").await.is(409)["code"], "rider_busy");
        }
        act(&api, order, &["complete"]).await;
    }
    assert_kept_in(&stack, north(ann_stopped_m), &["dispatches", "order_events", "F:events:data"]).await;

    api.delete("riders/ann?erase=true").await.is(204);
    assert_gone(&stack, north(ann_stopped_m)).await;
    assert_kept_in(&stack, north(bob_stopped_m), &["dispatches", "order_events", "F:events:data"]).await;
}

#[tokio::test]
async fn an_order_that_has_been_kept_long_enough_leaves_the_stream_too() {
    let stack = Stack::new().await;
    let api = stack.serve_with(&["--keep-dispatches", "1s"]).await;
    ping(&api, "ann", 0.0).await;
    give(&api, "old", "ann", DOOR_M).await;
    assert_kept_in(&stack, north(DOOR_M), &["F:events:data"]).await;
    act(&api, "old", &["complete"]).await;
    until("only its last entry is left", async || stack.redis.call::<usize>("XLEN nearhand:v1:{default}:events") == 1)
        .await;
    until("its data has gone", async || !stack.redis.call::<bool>("EXISTS nearhand:v1:{default}:events:data")).await;

    give(&api, "new", "ann", 5000.0).await;
    let mut events = api.events("events?types=dispatch", "0-0").await;
    let mut heard = events.take(1).await;
    while heard == ["stream.gap"] {
        heard = events.take(1).await;
    }
    assert_eq!(heard, ["dispatch.searching new"]);
}
