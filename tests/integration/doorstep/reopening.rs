use serde_json::json;

use super::{act, customer, cycle, give_ann, north, pay, ride, start, steps, stops, to_review};
use crate::harness::{png, until};

#[tokio::test]
async fn a_wrong_tap_is_undone_in_the_report_the_trail_and_the_link() {
    let (_stack, api, ann) = start().await;
    give_ann(&api, "1", json!({"cash_due": 500, "dropoff": north(360.0)})).await;
    let link = customer(&api, "1").await;
    ride(&api, "ann", 0.0).await;
    act(&ann, "1/pickup", json!({})).await.ok();
    cycle(&api, "ann", &[90.0]).await;
    act(&ann, "1/complete", json!({"cash_collected": 500})).await.ok();
    assert_eq!((pay(&api, "ann").await, to_review(&api).await), (json!([1, 0, 500, 90]), vec!["1".to_owned()]));
    cycle(&api, "ann", &[180.0]).await;

    let reopened = act(&api, "1/reopen", json!({"rider_id": "ann", "reason": "Wrong tap"})).await.ok();
    assert!(reopened["state"] == "picked_up" && reopened["proof"].is_null() && reopened["cash_collected"].is_null());
    assert_eq!((pay(&api, "ann").await, to_review(&api).await), (json!([0, 0, 0, 90]), vec![]));
    assert_eq!(stops(&api, "ann").await, ["dropoff 1"]);
    cycle(&api, "ann", &[270.0]).await;
    until("the link shows her again", async || link.get("/v1/follow").await.ok()["rider_position"].is_object()).await;

    cycle(&api, "ann", &[360.0]).await;
    act(&ann, "1/complete", json!({"cash_collected": 500})).await.ok();
    assert_eq!(pay(&api, "ann").await, json!([1, 0, 500, 360]));
    assert_eq!(api.get("dispatches/1").await.ok()["ridden_m"], 360);
    let trail = api.get("dispatches/1/trail").await.ok();
    assert_eq!(trail["fixes"].as_array().unwrap().len(), 4, "{trail}");
    assert_eq!(steps(&api, "1", "reopened").await.len(), 1);

    api.delete("dispatches/1").await.is(204);
    assert_eq!(api.get("riders/ann/trail").await.ok()["fixes"], json!([]));
    assert_eq!(pay(&api, "ann").await, json!([1, 0, 500, 360]));
}

#[tokio::test]
async fn reopening_gives_no_rider_more_than_it_may_hold_and_a_second_rider_starts_from_the_pickup() {
    let (_stack, api, ann) = start().await;
    give_ann(&api, "1", json!({})).await;
    act(&ann, "1/pickup", json!({})).await.ok();
    act(&ann, "1/complete", json!({})).await.ok();
    give_ann(&api, "2", json!({"solo": true})).await;
    assert_eq!(act(&api, "1/reopen", json!({"rider_id": "ann"})).await.is(409)["code"], "rider_busy");
    act(&api, "1/reopen", json!({"rider_id": "nobody"})).await.refuses("rider_id");
    assert_eq!(api.get("dispatches/1").await.ok()["state"], "completed");
    act(&api, "2/reopen", json!({})).await.is(409);

    let reopened = act(&api, "1/reopen", json!({"rider_id": "bob"})).await.ok();
    assert!(reopened["state"] == "assigned" && reopened["picked_up_at"].is_null());
    assert_eq!(stops(&api, "bob").await, ["pickup 1", "dropoff 1"]);
    act(&ann, "1/complete", json!({})).await.is(403);
    act(&api.as_rider("bob"), "1/complete", json!({})).await.ok();
    assert_eq!([&pay(&api, "ann").await[0], &pay(&api, "bob").await[0]], [0, 1]);
}

#[tokio::test]
async fn no_press_from_before_staff_undid_something_does_it_again() {
    let (_stack, api, ann) = start().await;
    give_ann(&api, "1", json!({})).await;
    act(&ann, "1/pickup", json!({})).await.ok();
    let (to_ann, discard) = (json!({"rider_id": "ann"}), json!({"cause": "other", "on_failure": "discard"}));
    let presses = [
        ("complete", json!({}), "reopen", &to_ann),
        ("fail", json!({"cause": "other"}), "retry", &json!({})),
        ("fail", discard.clone(), "reopen", &to_ann),
        ("fail", json!({"cause": "other"}), "", &json!({})),
        ("return", json!({}), "reopen", &to_ann),
        ("fail", discard, "reopen", &to_ann),
    ];
    for (action, mut press, undoing, body) in presses {
        press["at"] = json!(jiff::Timestamp::now());
        act(&ann, &format!("1/{action}"), press.clone()).await.ok();
        if !undoing.is_empty() {
            act(&api, &format!("1/{undoing}"), body.clone()).await.ok();
            assert_eq!(act(&ann, &format!("1/{action}"), press).await.is(409)["code"], "order_changed", "{action}");
        }
    }
}

#[tokio::test]
async fn a_photo_of_the_wrong_door_proves_nothing_afterwards() {
    let (_stack, api, ann) = start().await;
    give_ann(&api, "1", json!({"proof_required": ["photo"]})).await;
    let photo = "dispatches/1/proof/photo";
    ann.put_bytes(photo, png(1)).await.ok();
    api.patch("dispatches/1", json!({"dropoff": north(3000.0)})).await.ok();
    act(&ann, "1/complete", json!({})).await.refuses("photo");
    ann.put_bytes(photo, png(2)).await.ok();
    act(&ann, "1/complete", json!({"cash_collected": 5})).await.ok();
    act(&api, "1/reopen", json!({"rider_id": "ann"})).await.ok();
    act(&ann, "1/complete", json!({})).await.refuses("photo");
    api.get(photo).await.is(404);
    assert_eq!(steps(&api, "1", "completed").await[0]["cash_collected"], 5);
}

#[tokio::test]
async fn an_expired_order_waits_for_review_and_searches_again_when_reopened() {
    let (_stack, api, _) = start().await;
    api.configure(json!({"search_timeout_s": 1})).await;
    api.put("dispatches/1", json!({"pickup": north(40_000.0), "details": {"flat": 3}})).await.is(201);
    assert_eq!(api.dispatch_in("1", "expired").await["review"], json!(["expired"]));
    api.configure(json!({"search_timeout_s": 600})).await;
    assert_eq!(act(&api, "1/reopen", json!({})).await.ok()["state"], "searching");
    ride(&api, "bob", 40_000.0).await;
    assert_eq!(api.dispatch_in("1", "offered").await["details"], json!({"flat": 3}));
    assert!(to_review(&api).await.is_empty());
}
