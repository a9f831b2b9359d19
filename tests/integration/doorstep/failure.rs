use serde_json::json;

use super::{
    DOOR_M, act, customer, cycle, give_ann, north, pay, ride, start, steps, stops, take_to_the_door, to_review,
};
use crate::harness::{png, until};

#[tokio::test]
async fn a_failed_delivery_goes_back_is_paid_for_and_counts_as_failed() {
    let (_stack, api, ann) = start().await;
    give_ann(&api, "1", json!({"cash_due": 700, "dropoff": north(180.0)})).await;
    act(&ann, "1/pickup", json!({})).await.ok();
    // Her first fix with the order is at its door, so all that she is paid for is the way back.
    ride(&api, "ann", 180.0).await;
    let link = customer(&api, "1").await;
    let nobody = json!({"cause": "nobody_there", "reason": "Rang three times"});
    assert_eq!(act(&ann, "1/fail", nobody.clone()).await.ok()["state"], "returning");
    assert_eq!(stops(&api, "ann").await, ["return 1"]);
    assert_eq!(api.get("dispatches?state=open").await.each("dispatches", "state"), ["returning"]);
    assert_eq!(act(&ann, "1/complete", json!({})).await.is(409)["code"], "wrong_state");
    until("the customer is told", async || link.get("/v1/follow").await.ok()["state"] == "returning").await;
    let progress = link.get("/v1/follow").await.ok();
    assert!(progress["rider_position"].is_null() && progress["dropoff_eta"].is_null());

    cycle(&api, "ann", &[90.0, 0.0]).await;
    assert_eq!(act(&ann, "1/return", json!({})).await.ok()["state"], "failed");
    act(&ann, "1/fail", nobody).await.ok();
    assert_eq!(api.get("riders/ann").await.ok()["status"], "available");
    assert_eq!(pay(&api, "ann").await, json!([0, 1, 0, 180]));
    assert_eq!(to_review(&api).await, ["1"]);
    let failure = &steps(&api, "1", "returning").await[0];
    assert_eq!([&failure["cause"], &failure["reason"]], ["nobody_there", "Rang three times"]);
}

#[tokio::test]
async fn food_that_is_to_be_discarded_fails_at_once_and_nothing_fails_before_pickup() {
    let (_stack, api, ann) = start().await;
    take_to_the_door(&api, json!({"on_failure": "discard"})).await;
    assert_eq!(act(&ann, "1/fail", json!({"cause": "damaged"})).await.ok()["state"], "failed");
    give_ann(&api, "2", json!({"on_failure": "discard"})).await;
    act(&ann, "2/fail", json!({"cause": "refused"})).await.is(409);
    act(&ann, "2/pickup", json!({})).await.ok();
    let cancelled = act(&api, "2/fail", json!({"cause": "cancelled", "on_failure": "return"})).await.ok();
    assert_eq!(cancelled["state"], "returning");
}

#[tokio::test]
async fn on_a_shared_trip_other_customers_come_before_the_way_back_and_a_retry_plans_it_again() {
    let (_stack, api, ann) = start().await;
    give_ann(&api, "2", json!({"dropoff": north(2500.0)})).await;
    act(&ann, "2/pickup", json!({})).await.ok();
    take_to_the_door(&api, json!({"proof_required": ["photo"]})).await;
    ann.put_bytes("dispatches/1/proof/photo", png(1)).await.ok();
    act(&ann, "1/fail", json!({"cause": "nobody_there"})).await.ok();
    assert_eq!(stops(&api, "ann").await, ["dropoff 2", "return 1"]);

    let next_customer = customer(&api, "2").await;
    let progress = next_customer.get("/v1/follow").await.ok();
    assert!(progress["dropoff_eta"].is_string() && progress["rider_position"].is_null(), "{progress}");

    act(&ann, "1/retry", json!({})).await.is(403);
    let retried = act(&api, "1/retry", json!({"reason": "The customer rang"})).await.ok();
    assert!(retried["state"] == "picked_up" && retried["failure"].is_null());
    assert_eq!(stops(&api, "ann").await, ["dropoff 1", "dropoff 2"]);
    // A photo of the shut door proves no delivery.
    act(&ann, "1/complete", json!({})).await.refuses("photo");
}

#[tokio::test]
async fn an_order_that_is_handed_over_on_its_way_back_goes_on_back() {
    let (_stack, api, ann) = start().await;
    take_to_the_door(&api, json!({})).await;
    act(&ann, "1/fail", json!({"cause": "refused"})).await.ok();
    act(&api, "1/assign", json!({"rider_id": "bob"})).await.ok();
    assert_eq!(stops(&api, "bob").await, ["pickup 1", "return 1"]);
    assert_eq!(customer(&api, "1").await.get("/v1/follow").await.ok()["state"], "returning");
    act(&ann, "1/return", json!({})).await.is(403);

    let bob = api.as_rider("bob");
    ride(&api, "bob", DOOR_M).await;
    act(&bob, "1/complete", json!({})).await.is(409);
    assert_eq!(act(&bob, "1/pickup", json!({})).await.ok()["state"], "returning");
    cycle(&api, "bob", &[DOOR_M - 90.0]).await;
    act(&bob, "1/return", json!({})).await.ok();
    assert_eq!([pay(&api, "ann").await, pay(&api, "bob").await], [json!([0, 0, 0, 0]), json!([0, 1, 0, 90])]);
}

#[tokio::test]
async fn only_a_request_that_says_so_ends_a_return_and_none_is_dropped_in_silence() {
    let (_stack, api, ann) = start().await;
    take_to_the_door(&api, json!({"on_failure": "discard"})).await;
    let fail = |on_failure| json!({"cause": "refused", "on_failure": on_failure});
    act(&api, "1/fail", fail("return")).await.ok();
    assert_eq!(act(&ann, "1/fail", json!({"cause": "refused"})).await.ok()["state"], "returning");
    act(&api, "1/reassign", json!({"rider_id": "ann"})).await.ok();
    let shut = json!({"cause": "refused", "on_failure": "discard", "reason": "The shop has shut"});
    assert_eq!(act(&api, "1/fail", shut.clone()).await.ok()["state"], "failed");
    act(&api, "1/review", json!({"reason": "Refunded"})).await.ok();
    act(&api, "1/fail", shut).await.ok();

    give_ann(&api, "2", json!({})).await;
    act(&ann, "2/pickup", json!({})).await.ok();
    act(&ann, "2/fail", fail("discard")).await.ok();
    assert_eq!(act(&api, "2/fail", fail("return")).await.is(409)["code"], "already_done");
}
