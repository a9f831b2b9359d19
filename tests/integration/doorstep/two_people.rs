use serde_json::json;

use super::{act, give_ann, north, start, steps};

#[tokio::test]
async fn an_open_form_erases_no_colleagues_note_and_the_timeline_says_what_an_edit_changed() {
    let (_stack, api, ann) = start().await;
    let version = give_ann(&api, "1", json!({"details": {"note": "Ring"}})).await["version"].clone();
    // Her arrival is an event, and no reason to refuse an edit.
    act(&ann, "1/arrive", json!({})).await.ok();
    let allergy = json!({"details": {"note": "Peanut allergy"}, "cash_due": 300, "if_version": version});
    api.patch("dispatches/1", allergy.clone()).await.ok();
    let stale = json!({"details": {"note": "Ring twice"}, "if_version": version});
    assert_eq!(api.patch("dispatches/1", stale).await.is(409)["code"], "order_changed");

    api.patch("dispatches/1", json!({"cash_due": 400})).await.ok();
    let repeated = api.patch("dispatches/1", allergy).await.ok();
    assert_eq!(json!([repeated["details"]["note"], repeated["cash_due"]]), json!(["Peanut allergy", 400]));
    let changes = json!({
        "details": {"from": {"note": "Ring"}, "to": {"note": "Peanut allergy"}},
        "cash_due": {"from": null, "to": 300},
    });
    assert_eq!(steps(&api, "1", "updated").await[0]["changes"], changes);
    assert!(!api.get("log").await.ok().to_string().contains("Peanut"));
}

#[tokio::test]
async fn an_order_is_not_taken_from_a_rider_who_has_since_picked_it_up() {
    let (_stack, api, ann) = start().await;
    let version = give_ann(&api, "1", json!({})).await["version"].clone();
    act(&ann, "1/pickup", json!({"if_version": version})).await.ok();
    for (action, rider) in [("assign", "bob"), ("reassign", "ann"), ("cancel", "ann")] {
        let refused = act(&api, &format!("1/{action}"), json!({"rider_id": rider, "if_version": version})).await;
        assert_eq!(refused.is(409)["code"], "order_changed");
    }
    act(&api.as_rider("bob"), "1/pickup", json!({"if_version": version})).await.is(403);
}

#[tokio::test]
async fn a_tap_that_was_delayed_does_not_accept_a_later_offer() {
    let (_stack, api, ann) = start().await;
    let first = give_ann(&api, "1", json!({"auto_accept": false, "radius_m": 1, "pickup": north(500.0)})).await;
    act(&api, "1/reassign", json!({"rider_id": "ann"})).await.ok();
    api.patch("dispatches/1", json!({"dropoff": north(9000.0)})).await.ok();
    let second = act(&api, "1/assign", json!({"rider_id": "ann", "ask": true})).await.ok();
    for action in ["1/accept", "1/decline"] {
        assert_eq!(act(&ann, action, json!({"offer_id": first["offer_id"]})).await.is(409)["code"], "not_this_riders");
    }
    assert_eq!(act(&ann, "1/accept", json!({"offer_id": second["offer_id"]})).await.ok()["state"], "assigned");
}
