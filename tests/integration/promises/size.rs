//! No rider has more on board than its `max_size`.

use serde_json::json;

use super::{act, give_ann, once, order, place, ride, start};
use crate::harness::{Api, Reply, Service, Stack};

/// Ann can carry 4, and is not online.
async fn with_ann() -> (Stack, Service) {
    let (stack, api) = start(json!({"max_orders": 3})).await;
    assert_eq!(api.patch("riders/ann", json!({"max_size": 4})).await.ok()["max_size"], 4);
    (stack, api)
}

async fn anns_stops(api: &Api) -> String {
    api.get("riders/ann").await.each("stops", "action").join(" ")
}

#[track_caller]
fn assert_too_small(reply: Reply) {
    assert_eq!(reply.is(409)["code"], "rider_too_small");
}

#[tokio::test]
async fn an_order_waits_for_a_rider_who_can_carry_it_and_says_so() {
    let (_stack, api) = with_ann().await;
    api.as_rider("ann").patch("riders/ann", json!({"max_size": 9})).await.is(403);
    api.patch("riders/ann", json!({"max_size": -1})).await.refuses("max_size");
    ride(&api, "ann", 0.0).await;
    place(&api, "1", json!({"size": 5})).await;
    assert_eq!(once(&api, "1", "/shortage/too_small", json!(1)).await["shortage"]["near"], 1);

    ride(&api, "bob", 3000.0).await;
    assert_eq!(api.dispatch_in("1", "offered").await["rider_id"], "bob");
    api.patch("riders/bob", json!({"max_size": 4})).await.ok();
    assert_eq!(api.get("dispatches/1").await.ok()["passed"][0]["reason"], "withdrawn");
    api.patch("riders/ann", json!({"max_size": null})).await.ok();
    assert_eq!(api.dispatch_in("1", "offered").await["rider_id"], "ann");
}

#[tokio::test]
async fn orders_share_a_trip_only_as_far_as_they_fit_together() {
    let (_stack, api) = with_ann().await;
    for id in ["a", "b", "c"] {
        place(&api, id, json!({"size": 2})).await;
        once(&api, id, "/shortage/near", json!(0)).await;
    }
    let mut offers = api.events("events?types=dispatch.offered", "").await;
    ride(&api, "ann", 0.0).await;
    offers.next().await.unwrap();
    let stops = anns_stops(&api).await;
    assert!(stops.starts_with("pickup pickup dropoff"), "{stops}");
}

#[tokio::test]
async fn staff_cannot_overload_a_rider_by_placing_assigning_or_editing() {
    let (_stack, api) = with_ann().await;
    assert_too_small(api.put("dispatches/big", order(&json!({"size": 5, "rider_id": "ann"}))).await);
    place(&api, "big", json!({"size": 5})).await;
    assert_too_small(act(&api, "big/assign", json!({"rider_id": "ann"})).await);

    for id in ["a", "b"] {
        give_ann(&api, id, json!({"size": 2})).await;
    }
    assert_eq!(anns_stops(&api).await, "pickup pickup dropoff dropoff");
    assert_too_small(api.patch("dispatches/b", json!({"size": 5})).await);
    api.patch("dispatches/b", json!({"size": 3})).await.ok();
    assert_eq!(anns_stops(&api).await, "pickup dropoff pickup dropoff");

    api.patch("dispatches/b", json!({"size": 2})).await.ok();
    for id in ["a", "b"] {
        act(&api, &format!("{id}/pickup"), json!({})).await.ok();
    }
    assert_too_small(api.patch("dispatches/b", json!({"size": 3})).await);
}

#[tokio::test]
async fn a_hurried_rider_cannot_collect_what_does_not_fit_yet() {
    let (_stack, api) = with_ann().await;
    let ann = api.as_rider("ann");
    for id in ["a", "b"] {
        give_ann(&api, id, json!({"size": 3})).await;
    }
    for _ in 0..2 {
        act(&ann, "b/pickup", json!({})).await.ok();
    }
    assert_too_small(act(&ann, "a/pickup", json!({})).await);
    assert_eq!(anns_stops(&api).await, "dropoff pickup dropoff");
    act(&ann, "b/complete", json!({})).await.ok();
    act(&ann, "a/pickup", json!({})).await.ok();

    // Nor does a delivery that is undone put too much back on board.
    assert_too_small(act(&api, "b/reopen", json!({"rider_id": "ann"})).await);
}

#[tokio::test]
async fn a_lower_limit_has_a_trip_planned_again() {
    let (_stack, api) = with_ann().await;
    for id in ["a", "b"] {
        give_ann(&api, id, json!({"size": 2})).await;
    }
    api.patch("riders/ann", json!({"max_size": 3})).await.ok();
    assert_eq!(anns_stops(&api).await, "pickup dropoff pickup dropoff");
}

#[tokio::test]
async fn an_order_is_handed_over_only_to_a_rider_with_room_for_it() {
    let (_stack, api) = with_ann().await;
    api.patch("riders/cy", json!({"max_size": 2})).await.ok();
    for rider in ["ann", "bob", "cy"] {
        ride(&api, rider, 0.0).await;
    }
    for (id, rider) in [("hers", "ann"), ("his", "bob")] {
        give_ann(&api, id, json!({"size": 3, "rider_id": rider})).await;
        act(&api, &format!("{id}/pickup"), json!({})).await.ok();
    }
    assert_too_small(act(&api, "his/assign", json!({"rider_id": "cy"})).await);
    let handed = act(&api, "his/assign", json!({"rider_id": "ann"})).await.ok();
    assert_eq!(handed["handover"]["from_rider_id"], "bob");
    assert_eq!(anns_stops(&api).await, "dropoff pickup dropoff");
}

#[tokio::test]
async fn food_that_is_yet_to_be_handed_over_takes_up_room() {
    let (_stack, api) = with_ann().await;
    for rider in ["ann", "bob"] {
        ride(&api, rider, 0.0).await;
    }
    give_ann(&api, "old", json!({"size": 3})).await;
    act(&api, "old/pickup", json!({})).await.ok();
    act(&api, "old/assign", json!({"rider_id": "bob"})).await.ok();
    give_ann(&api, "new", json!({"size": 3})).await;
    assert_too_small(act(&api, "new/pickup", json!({})).await);

    act(&api, "old/pickup", json!({"rider_id": "bob"})).await.ok();
    act(&api, "new/pickup", json!({})).await.ok();
}
