//! The attention `late_dropoff`, and the ETA of a rider who has stalled.

use jiff::Timestamp;
use serde_json::json;

use super::{
    CARRYING_S, act, assert_ahead, backdate, give_ann, in_seconds, north, once, place, ride, seconds_between, start,
    time,
};

#[tokio::test]
async fn an_order_is_flagged_as_soon_as_its_rider_cannot_be_in_time_and_no_longer_once_she_can() {
    let (_stack, api) = start(json!({})).await;
    ride(&api, "ann", 0.0).await;
    let deliver_by = in_seconds(1200);
    assert_eq!(give_ann(&api, "1", json!({"deliver_by": deliver_by})).await["attention"], json!([]));
    act(&api, "1/pickup", json!({})).await.ok();

    let mut events = api.events("events?types=dispatch.attention", "").await;
    ride(&api, "ann", -6000.0).await;
    let flagged = events.next().await.unwrap();
    assert_eq!(flagged["attention"], json!(["late_dropoff"]));
    assert!(seconds_between(time(&flagged["at"]), deliver_by) > 900, "{flagged}");
    assert_eq!(api.get("dispatches?attention=true").await.each("dispatches", "order_id"), ["1"]);
    ride(&api, "ann", 500.0).await;
    assert_eq!(events.next().await.unwrap()["attention"], json!([]));

    for (seconds, attention) in [(60, json!(["late_dropoff"])), (3000, json!([]))] {
        let edited = api.patch("dispatches/1", json!({"deliver_by": in_seconds(seconds)})).await.ok();
        assert_eq!(edited["attention"], attention);
    }
}

#[tokio::test]
async fn an_order_with_no_rider_is_flagged_while_one_could_still_be_found() {
    let (_stack, api) = start(json!({"attention_after_s": 600})).await;
    let placed = place(&api, "1", json!({"deliver_by": in_seconds(CARRYING_S + 590)})).await;
    assert_eq!(placed["attention"], json!([]));
    once(&api, "1", "/attention", json!(["late_dropoff"])).await;
    ride(&api, "ann", 0.0).await;
    api.dispatch_in("1", "offered").await;
    once(&api, "1", "/attention", json!([])).await;
}

#[tokio::test]
async fn an_order_that_staff_add_flags_the_one_that_it_makes_late() {
    let (_stack, api) = start(json!({"max_orders": 2})).await;
    ride(&api, "ann", 0.0).await;
    let far = json!({"dropoff": north(4000.0), "deliver_by": in_seconds(1500)});
    assert_eq!(give_ann(&api, "north", far).await["attention"], json!([]));
    give_ann(&api, "south", json!({"dropoff": north(-4000.0), "deliver_by": in_seconds(1500)})).await;
    assert_eq!(api.get("dispatches?attention=true").await.each("dispatches", "order_id").len(), 1);
}

#[tokio::test]
async fn with_no_deadline_a_rider_who_stalls_after_pickup_is_flagged() {
    let (_stack, api) = start(json!({"speed_mps": 1000, "handover_s": 0, "attention_after_s": 1})).await;
    ride(&api, "ann", 0.0).await;
    give_ann(&api, "1", json!({})).await;
    act(&api, "1/pickup", json!({})).await.ok();
    once(&api, "1", "/attention", json!(["late_dropoff"])).await;
    assert_eq!(act(&api, "1/complete", json!({})).await.ok()["attention"], json!([]));
}

#[tokio::test]
async fn the_eta_of_a_rider_who_has_stalled_moves_away() {
    let (stack, api) = start(json!({})).await;
    ride(&api, "ann", 0.0).await;
    backdate(&stack, &give_ann(&api, "1", json!({})).await, 3600).await;
    act(&api, "1/pickup", json!({"at": in_seconds(-900)})).await.ok();
    // She has the whole ride of 200 s ahead of her, and is now expected to take twice that.
    let asked_at = Timestamp::now();
    assert_ahead(&api.get("dispatches/1").await.ok()["dropoff_eta"], 2 * 200 + 90, asked_at);
    assert_ahead(&ride(&api, "ann", 1.0).await["stops"][0]["eta"], 2 * 200 + 90, asked_at);
}
