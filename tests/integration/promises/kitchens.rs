//! A restaurant's `prep_s`, and saying that the food is ready.

use serde_json::json;

use super::{act, give_ann, in_seconds, noodles, once, place, put_noodles, ride, seconds_between, start, time};

#[tokio::test]
async fn a_restaurant_gives_its_orders_a_ready_time_and_its_address() {
    let (_stack, api) = start(json!({})).await;
    let too_slow = json!({"name": "Stew", "lat": 1, "lon": 1, "prep_s": 86_401});
    api.put("/v1/restaurants/stew", too_slow).await.refuses("prep_s");
    put_noodles(&api, json!({"prep_s": 900, "address": "1 Quay", "phone": "555-0100"})).await;
    let placed = api.put("dispatches/1", noodles(&json!({}))).await.is(201);
    assert_eq!(seconds_between(time(&placed["created_at"]), time(&placed["ready_at"])), 900);
    assert_eq!([&placed["restaurant_address"], &placed["restaurant_phone"]], ["1 Quay", "555-0100"]);
    assert_eq!(api.put("dispatches/1", noodles(&json!({}))).await.ok()["ready_at"], placed["ready_at"]);

    let ready_at = in_seconds(60);
    assert_eq!(
        time(&api.put("dispatches/2", noodles(&json!({"ready_at": ready_at}))).await.is(201)["ready_at"]),
        ready_at
    );
}

#[tokio::test]
async fn food_that_is_ready_early_gets_its_rider_at_once_and_a_repeat_changes_nothing() {
    let (_stack, api) = start(json!({})).await;
    ride(&api, "ann", 0.0).await;
    assert_eq!(place(&api, "1", json!({"ready_at": in_seconds(3000)})).await["waiting"]["reason"], "not_ready");
    let ready = act(&api, "1/ready", json!({})).await.ok();
    assert!(ready["food_ready"] == true && time(&ready["ready_at"]) < in_seconds(2), "{ready}");

    let offered = api.dispatch_in("1", "offered").await;
    let again = act(&api, "1/ready", json!({})).await.ok();
    assert_eq!([&again["ready_at"], &again["version"]], [&ready["ready_at"], &offered["version"]]);
    let put_off = api.patch("dispatches/1", json!({"ready_at": in_seconds(300)})).await.ok();
    assert!(put_off.get("food_ready").is_none(), "{put_off}");
    act(&api, "1/cancel", json!({})).await.ok();
    assert_eq!(act(&api, "1/ready", json!({})).await.is(409)["code"], "wrong_state");
}

#[tokio::test]
async fn food_that_is_ready_keeps_its_offer_and_its_window() {
    let (_stack, api) = start(json!({"max_orders": 2})).await;
    ride(&api, "ann", 0.0).await;
    give_ann(&api, "held", json!({})).await;
    let offered = place(&api, "added", json!({"rider_id": "ann", "ready_at": in_seconds(100)})).await;
    assert_eq!(act(&api, "added/ready", json!({})).await.ok()["offer_id"], offered["offer_id"]);

    place(&api, "slot", json!({"deliver_after": in_seconds(7200)})).await;
    act(&api, "slot/ready", json!({})).await.ok();
    once(&api, "slot", "/waiting/reason", json!("not_ready")).await;
}
