//! What staff and riders can do when an order does not go to plan.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{here, line_up};
use crate::harness::{Api, Stack, until};

async fn assigned_to_ann(api: &Api, mut order: Value) -> Value {
    order["rider_id"] = json!("ann");
    order["auto_accept"] = json!(true);
    api.put("dispatches/1", order).await.is(201)
}

#[tokio::test]
async fn an_edit_leaves_the_order_with_its_rider_who_hears_at_once() {
    let (_stack, api) = Stack::with_service().await;
    line_up(&api, 2).await;
    let order = json!({"pickup": {"lat": 1, "lon": 1}, "auto_accept": true});
    api.put("dispatches/1", order.clone()).await.is(201);
    api.dispatch_in("1", "assigned").await;
    let mut events = api.as_rider("ann").events("events", "").await;

    let ready_at = Timestamp::from_second(Timestamp::now().as_second() + 3600).unwrap();
    let edit = json!({"ready_at": ready_at, "dropoff": {"lat": 1.02, "lon": 1}, "pickup": {"lat": 1.002, "lon": 1}});
    for _ in 0..2 {
        let edited = api.patch("dispatches/1", edit.clone()).await.ok();
        assert_eq!(json!([edited["rider_id"], edited["version"], edited["pickup_eta"]]), json!(["ann", 3, ready_at]));
    }
    let heard = events.next().await.unwrap();
    assert_eq!(json!([heard["type"], heard["dropoff"]["lat"]]), json!(["dispatch.updated", 1.02]));
    assert_eq!(api.ping("ann", 1.0, 1.0).await.ok()["dispatch"]["ready_at"], json!(ready_at));
    assert_eq!(api.put("dispatches/1", order).await.ok()["version"], 3);
    assert_eq!(api.patch("dispatches/1", json!({"ready_at": null})).await.ok()["ready_at"], Value::Null);

    api.as_rider("ann").patch("dispatches/1", json!({})).await.is(403);
    api.post("dispatches/1/pickup", json!({})).await.ok();
    api.patch("dispatches/1", json!({"pickup": {"lat": 2, "lon": 1}})).await.is(409);
    api.post("dispatches/1/complete", json!({})).await.ok();
    api.patch("dispatches/1", json!({"dropoff": null})).await.is(409);
}

#[tokio::test]
async fn an_offer_that_no_longer_suits_is_withdrawn_and_may_come_back() {
    let (_stack, api) = Stack::with_service().await;
    line_up(&api, 2).await;
    api.patch("riders/bob", json!({"vehicle": "car"})).await.ok();
    api.put("dispatches/1", here()).await.is(201);
    api.dispatch_in("1", "offered").await;
    assert_eq!(api.patch("dispatches/1", json!({"vehicle": "car"})).await.ok()["passed"][0]["reason"], "withdrawn");
    assert_eq!(api.dispatch_in("1", "offered").await["rider_id"], "bob");
    api.patch("dispatches/1", json!({"vehicle": null, "radius_m": 150})).await.ok();
    assert_eq!(api.dispatch_in("1", "offered").await["rider_id"], "ann");
}

#[tokio::test]
async fn staff_can_give_an_order_to_any_rider_who_has_room() {
    let (_stack, api) = Stack::with_service().await;
    line_up(&api, 2).await;
    api.patch("riders/dee", json!({"status": "unavailable"})).await.ok();
    assert_eq!(assigned_to_ann(&api, here()).await["state"], "assigned");
    let mut anns = api.as_rider("ann").events("events", "").await;

    for _ in 0..2 {
        let given = api.post("dispatches/1/assign", json!({"rider_id": "dee"})).await.ok();
        assert_eq!(
            json!([given["state"], given["rider_id"], given["attention"]]),
            json!(["assigned", "dee", ["rider_offline"]])
        );
    }
    let lost = anns.next().await.unwrap();
    assert!(lost["reason"] == "reassigned" && !lost.to_string().contains("dee"), "{lost}");
    let asked = api.post("dispatches/1/assign", json!({"rider_id": "ann", "ask": true})).await.ok();
    assert_eq!(json!([asked["state"], asked["attention"]]), json!(["offered", []]));

    let for_rider = |rider| json!({"pickup": {"lat": 1, "lon": 1}, "rider_id": rider});
    assert_eq!(api.put("dispatches/2", for_rider("ann")).await.is(409)["code"], "rider_busy");
    api.put("dispatches/2", for_rider("anne")).await.refuses("rider_id");
    api.get("dispatches/2").await.is(404);
    assert_eq!(api.put("dispatches/2", for_rider("bob")).await.is(201)["state"], "offered");
    api.put("dispatches/2", for_rider("bob")).await.ok();
    api.put("dispatches/2", for_rider("dee")).await.is(409);
    assert_eq!(api.post("dispatches/1/assign", json!({"rider_id": "bob"})).await.is(409)["code"], "rider_busy");
    assert_eq!(api.get("dispatches/1").await.ok()["rider_id"], "ann");
}

#[tokio::test]
async fn a_rider_can_hand_an_order_back_until_it_has_picked_it_up() {
    let (_stack, api) = Stack::with_service().await;
    line_up(&api, 2).await;
    assigned_to_ann(&api, here()).await;
    let (ann, bob) = (api.as_rider("ann"), api.as_rider("bob"));
    bob.post("dispatches/1/release", json!({})).await.is(409);
    for _ in 0..2 {
        assert_eq!(ann.post("dispatches/1/release", json!({"reason": "Flat tyre"})).await.ok()["state"], "searching");
    }
    let next = api.dispatch_in("1", "assigned").await;
    let pass = &next["passed"][0];
    assert_eq!(
        json!([next["rider_id"], pass["reason"], pass["given_reason"]]),
        json!(["bob", "released", "Flat tyre"])
    );
    bob.post("dispatches/1/pickup", json!({})).await.ok();
    assert_eq!(bob.post("dispatches/1/release", json!({})).await.is(409)["code"], "wrong_state");
    api.post("dispatches/1/cancel", json!({"reason": "x".repeat(501)})).await.refuses("reason");
    assert_eq!(
        api.post("dispatches/1/cancel", json!({"reason": "Nobody home"})).await.ok()["cancel_reason"],
        "Nobody home"
    );
}

#[tokio::test]
async fn after_pickup_the_next_rider_is_sent_to_the_last_unless_the_order_is_remade() {
    let (_stack, api) = Stack::with_service().await;
    line_up(&api, 2).await;
    assigned_to_ann(&api, here()).await;
    let picked_up_at = api.post("dispatches/1/pickup", json!({})).await.ok()["picked_up_at"].take();
    api.place([("ann".into(), 1.05, 1.0), ("cy".into(), 1.051, 1.0)]).await;

    api.post("dispatches/1/reassign", json!({"rider_id": "ann"})).await.ok();
    let handed = api.dispatch_in("1", "assigned").await;
    assert_eq!(handed["handover"], json!({"lat": 1.05, "lon": 1.0, "from_rider_id": "ann"}));
    assert_eq!(
        json!([handed["rider_id"], handed["distance_m"], handed["picked_up_at"]]),
        json!(["cy", 111.0, picked_up_at])
    );
    let cy = api.as_rider("cy");
    assert_eq!(cy.get("dispatches/1").await.ok()["handover"], json!({"lat": 1.05, "lon": 1.0}));
    assert_eq!(cy.post("dispatches/1/pickup", json!({})).await.ok()["picked_up_at"], picked_up_at);

    let remade = api.post("dispatches/1/assign", json!({"rider_id": "bob", "remake": true})).await.ok();
    assert_eq!(json!([remade["handover"], remade["picked_up_at"], remade["distance_m"]]), json!([null, null, 222.0]));
}

#[tokio::test]
async fn a_rider_whose_order_is_taken_over_is_offered_nothing_until_the_food_has_left_it() {
    let (_stack, api) = Stack::with_service().await;
    line_up(&api, 1).await;
    api.patch("riders/bob", json!({})).await.ok();
    let endings = [
        ("pickup", json!({"rider_id": "bob"})),
        ("cancel", json!({})),
        ("assign", json!({"rider_id": "bob", "remake": true})),
    ];
    for (ending, body) in endings {
        let order = format!("dispatches/{ending}");
        api.put(&order, json!({"pickup": {"lat": 1, "lon": 1}, "rider_id": "ann", "auto_accept": true})).await.is(201);
        api.post(&format!("{order}/pickup"), json!({})).await.ok();
        api.post(&format!("{order}/assign"), json!({"rider_id": "bob"})).await.ok();
        let ann = api.get("riders/ann").await.ok();
        assert_eq!(json!([ann["status"], ann["handing_over"]]), json!(["busy", [ending]]));
        let next = format!("after-{ending}");
        api.put(&format!("dispatches/{next}"), here()).await.is(201);
        until("a round has found nobody", async || {
            api.get(&format!("dispatches/{next}")).await.ok()["shortage"]["busy"] == 1
        })
        .await;

        api.post(&format!("{order}/{ending}"), body).await.ok();
        assert_eq!(api.dispatch_in(&next, "offered").await["rider_id"], "ann");
        for order in [ending, &next] {
            api.post(&format!("dispatches/{order}/cancel"), json!({})).await.ok();
        }
    }
}

#[tokio::test]
async fn a_remake_can_be_chosen_by_repeating_the_last_request() {
    let (_stack, api) = Stack::with_service().await;
    api.patch("riders/ann", json!({})).await.ok();
    api.patch("riders/bob", json!({})).await.ok();
    let for_ann = json!({"pickup": {"lat": 1, "lon": 1}, "rider_id": "ann", "auto_accept": true});
    for (order, actions) in [("1", &["assign"][..]), ("2", &["assign", "reassign"])] {
        api.put(&format!("dispatches/{order}"), for_ann.clone()).await.is(201);
        api.post(&format!("dispatches/{order}/pickup"), json!({})).await.ok();
        let mut path = String::new();
        for action in actions {
            path = format!("dispatches/{order}/{action}");
            assert!(api.post(&path, json!({"rider_id": "bob"})).await.ok()["handover"].is_object());
        }
        let remade = api.post(&path, json!({"rider_id": "bob", "remake": true})).await.ok();
        assert_eq!(json!([remade["handover"], remade["picked_up_at"]]), json!([null, null]));
        api.post(&format!("dispatches/{order}/cancel"), json!({})).await.ok();
    }
}

#[tokio::test]
async fn a_remake_sends_the_orders_own_rider_back_and_is_refused_once_it_is_too_late() {
    let (_stack, api) = Stack::with_service().await;
    line_up(&api, 2).await;
    assigned_to_ann(&api, here()).await;
    api.post("dispatches/1/pickup", json!({})).await.ok();
    for _ in 0..2 {
        let remade =
            api.post("dispatches/1/assign", json!({"rider_id": "ann", "remake": true, "reason": "Spilt"})).await.ok();
        assert_eq!(
            json!([remade["state"], remade["rider_id"], remade["picked_up_at"]]),
            json!(["assigned", "ann", null])
        );
    }
    assert_eq!(api.get("riders/ann").await.each("stops", "action"), ["pickup"]);
    assert!(api.get("dispatches/1/timeline").await.ok().to_string().contains("Spilt"));

    api.as_rider("ann").post("dispatches/1/pickup", json!({})).await.ok();
    api.post("dispatches/1/assign", json!({"rider_id": "bob"})).await.ok();
    api.as_rider("bob").post("dispatches/1/pickup", json!({})).await.ok();
    api.post("dispatches/1/reassign", json!({"rider_id": "ann"})).await.ok();
    let too_late = api.post("dispatches/1/reassign", json!({"rider_id": "ann", "remake": true})).await;
    assert_eq!(too_late.is(409)["code"], "wrong_state");
}

#[tokio::test]
async fn an_action_that_is_done_already_is_refused_if_it_would_lose_a_new_reason() {
    let (_stack, api) = Stack::with_service().await;
    api.configure(json!({"offer_ttl_s": 600})).await;
    api.patch("riders/ann", json!({})).await.ok();
    for (action, ask) in
        [("assign", false), ("decline", true), ("release", false), ("reassign", false), ("cancel", false)]
    {
        let order = format!("dispatches/{action}");
        api.put(&order, here()).await.is(201);
        if action != "assign" {
            api.post(&format!("{order}/assign"), json!({"rider_id": "ann", "ask": ask})).await.ok();
        }
        let act =
            async |reason| api.post(&format!("{order}/{action}"), json!({"rider_id": "ann", "reason": reason})).await;
        let done = act(Some("First")).await.ok();
        for repeat in [Some("First"), None] {
            assert_eq!(act(repeat).await.ok()["version"], done["version"], "{action}");
        }
        assert_eq!(act(Some("Second")).await.is(409)["code"], "already_done", "{action}");
        api.post(&format!("{order}/cancel"), json!({})).await.ok();
    }
}

#[tokio::test]
async fn a_repeat_of_staffs_pickup_does_not_count_for_the_next_rider() {
    let (_stack, api) = Stack::with_service().await;
    line_up(&api, 2).await;
    for remake in [false, true] {
        let order = format!("dispatches/{remake}");
        api.put(&order, json!({"pickup": {"lat": 1, "lon": 1}, "rider_id": "ann", "auto_accept": true})).await.is(201);
        api.post(&format!("{order}/pickup"), json!({})).await.ok();
        api.post(&format!("{order}/assign"), json!({"rider_id": "bob", "remake": remake})).await.ok();
        for repeat in [json!({}), json!({"rider_id": "ann"})] {
            assert_eq!(api.post(&format!("{order}/pickup"), repeat).await.is(409)["code"], "not_this_riders");
        }
        assert_eq!(api.post(&format!("{order}/pickup"), json!({"rider_id": "bob"})).await.ok()["state"], "picked_up");
        api.post(&format!("{order}/complete"), json!({})).await.ok();
    }
}

#[tokio::test]
async fn an_offer_outlives_a_short_delay_in_the_kitchen_and_not_a_long_one() {
    let (_stack, api) = Stack::with_service().await;
    line_up(&api, 1).await;
    api.put("dispatches/1", here()).await.is(201);
    api.dispatch_in("1", "offered").await;
    let ready_in = |minutes| json!({"ready_at": jiff::Timestamp::now() + jiff::SignedDuration::from_mins(minutes)});
    assert_eq!(api.patch("dispatches/1", ready_in(8)).await.ok()["state"], "offered");
    let withdrawn = api.patch("dispatches/1", ready_in(120)).await.ok();
    assert_eq!(json!([withdrawn["state"], withdrawn["waiting"]["reason"]]), json!(["searching", "not_ready"]));
}

#[tokio::test]
async fn details_reach_staff_and_the_rider_who_has_accepted_and_nothing_else() {
    let stack = Stack::new().await;
    let api = stack.serve_with(&["--log-level", "debug"]).await;
    line_up(&api, 1).await;
    let (ann, mut events) = (api.as_rider("ann"), api.events("events", "").await);
    let order = json!({"pickup": {"lat": 1, "lon": 1}, "details": {"address": "7 Secret Lane", "floor": 3}});
    assert_eq!(api.put("dispatches/1", order.clone()).await.is(201)["details"], order["details"]);
    api.dispatch_in("1", "offered").await;
    assert_eq!(ann.get("dispatches/1").await.ok().get("details"), None);
    assert_eq!(ann.post("dispatches/1/accept", json!({})).await.ok()["details"], order["details"]);
    api.patch("dispatches/1", json!({"details": {"address": "8 Secret Lane"}})).await.ok();

    let mut elsewhere = vec![ann.ping("ann", 1.0, 1.0).await.ok(), ann.get("riders/ann").await.ok()];
    for _ in 0..4 {
        elsewhere.push(events.next().await.unwrap());
    }
    elsewhere.push(ann.post("dispatches/1/complete", json!({})).await.ok());
    elsewhere
        .push(api.put("dispatches/2", json!({"pickup": order["pickup"], "details": "9 Secret Lane"})).await.is(422));
    elsewhere.extend([api.get("/metrics").await.ok(), api.log().into()]);
    assert!(!json!(elsewhere).to_string().contains("Secret"));
    api.patch("dispatches/1", json!({"details": {"note": "x".repeat(4096)}})).await.refuses("details");
}

#[tokio::test]
async fn a_suspended_rider_loses_its_offer_and_cannot_put_itself_back() {
    let (_stack, api) = Stack::with_service().await;
    line_up(&api, 2).await;
    api.put("dispatches/1", here()).await.is(201);
    api.dispatch_in("1", "offered").await;
    assert_eq!(api.patch("riders/ann", json!({"suspended": true})).await.ok()["status"], "unavailable");
    assert_eq!(api.dispatch_in("1", "offered").await["rider_id"], "bob");

    let ann = api.as_rider("ann");
    ann.patch("riders/ann", json!({"suspended": false})).await.is(403);
    assert_eq!(ann.patch("riders/ann", json!({"status": "available"})).await.ok()["status"], "unavailable");
    assert_eq!(api.post("dispatches/1/assign", json!({"rider_id": "ann"})).await.is(409)["code"], "rider_suspended");
    assert_eq!(api.patch("riders/ann", json!({"suspended": false})).await.ok()["status"], "available");
}

#[tokio::test]
async fn a_shift_that_is_ending_keeps_far_orders_away_and_then_ends() {
    let (_stack, api) = Stack::with_service().await;
    line_up(&api, 0).await;
    // More than an order's first search finds.
    let leaving: Vec<_> = (0..15).map(|number| format!("leaving{number}")).collect();
    api.place(leaving.iter().map(|id| (id.clone(), 1.01, 1.0)).chain([("bob".into(), 1.05, 1.0)])).await;
    let in_seconds = |seconds| Timestamp::now() + SignedDuration::from_secs(seconds);
    let shifts: Vec<_> = leaving.iter().map(|id| json!({"id": id, "available_until": in_seconds(100)})).collect();
    api.patch("riders", json!({"riders": shifts})).await.ok();
    api.put("dispatches/1", here()).await.is(201);
    assert_eq!(api.dispatch_in("1", "offered").await["rider_id"], "bob");

    api.as_rider("leaving0").patch("riders/leaving0", json!({"available_until": in_seconds(1)})).await.ok();
    until("the shift ends", async || api.riders("nearest?lat=1&lon=1&status=unavailable").await == ["leaving0"]).await;
    assert_eq!(api.get("riders/leaving0").await.ok()["available_until"], Value::Null);
}

#[tokio::test]
async fn a_shortened_shift_or_another_vehicle_withdraws_an_offer_that_no_longer_suits() {
    let (_stack, api) = Stack::with_service().await;
    line_up(&api, 0).await;
    // She is 210 s from the pickup.
    api.ping("ann", 1.01, 1.0).await.ok();
    let suited = json!({"status": "available", "vehicle": "car", "available_until": null});
    api.put("dispatches/1", json!({"pickup": {"lat": 1, "lon": 1}, "vehicle": "car"})).await.is(201);
    let shift_of = |seconds| json!({"available_until": Timestamp::now() + SignedDuration::from_secs(seconds)});
    let changes = [
        (shift_of(3600), "busy"),
        (shift_of(100), "available"),
        (shift_of(-1), "unavailable"),
        (json!({"vehicle": "bike"}), "available"),
    ];
    for (change, status) in changes {
        api.patch("riders/ann", suited.clone()).await.ok();
        api.dispatch_in("1", "offered").await;
        assert_eq!(api.patch("riders/ann", change.clone()).await.ok()["status"], status, "{change}");
    }
}

#[tokio::test]
async fn settings_are_merged_or_put_back_as_they_were_read_and_bound_pickups() {
    let (_stack, api) = Stack::with_service().await;
    let fleet = "/v1/fleets/default";
    api.put("dispatches/early", json!({"pickup": {"lat": 50, "lon": 1}})).await.is(201);
    api.configure(json!({"stale_after_s": 90, "offer_ttl_s": 5})).await;
    let merged = api.patch(fleet, json!({"service_area": [0, 0, 2, 2], "offer_ttl_s": null})).await.ok();
    assert_eq!(json!([merged["stale_after_s"], merged["offer_ttl_s"]]), json!([90, 20]));
    assert_eq!(api.put(fleet, api.get(fleet).await.ok()).await.ok(), merged);
    api.patch(fleet, json!({"stale_after": null})).await.refuses("stale_after");
    api.patch(fleet, json!({"id": "other"})).await.refuses("id");
    api.patch("/v1/fleets/other", json!({})).await.is(404);

    let abroad = json!({"pickup": {"lat": 50, "lon": 1}});
    assert_eq!(api.put("dispatches/1", abroad.clone()).await.is(422)["code"], "outside_service_area");
    api.put("dispatches/early", abroad.clone()).await.ok();
    api.put("dispatches/1", here()).await.is(201);
    api.patch("dispatches/1", abroad).await.refuses("pickup");

    for (id, west) in [("inside", 1.0), ("beyond", 3.0)] {
        api.put(&format!("/v1/zones/{id}"), json!({"name": id, "geometry": crate::harness::square(west, 1.0, 0.5)}))
            .await
            .ok();
    }
    assert_eq!(api.get("supply").await.each("zones", "zone_id"), ["inside"]);
}

#[tokio::test]
async fn a_dropoff_with_lat_and_lon_swapped_is_refused_with_or_without_a_service_area() {
    let (_stack, api) = Stack::with_service().await;
    let (right, swapped) = (json!({"lat": 52.52, "lon": 13.4}), json!({"lat": 13.4, "lon": 52.52}));
    let pickup = json!({"lat": 52.5, "lon": 13.39});
    api.put("dispatches/1", json!({"pickup": pickup, "dropoff": right})).await.is(201);
    assert!(api.patch("dispatches/1", json!({"pickup": swapped})).await.refuses("pickup").contains("swapped"));
    for service_area in [json!(null), json!([13, 52, 14, 53])] {
        api.configure(json!({"service_area": service_area})).await;
        let placed = api.put("dispatches/2", json!({"pickup": pickup, "dropoff": swapped})).await;
        for refused in [placed, api.patch("dispatches/1", json!({"dropoff": swapped})).await] {
            assert!(refused.refuses("dropoff").contains("swapped"));
        }
    }
    // Munich is far, and is not Berlin the other way round.
    api.patch("dispatches/1", json!({"dropoff": {"lat": 48.14, "lon": 11.58}})).await.ok();
}

#[tokio::test]
async fn a_rider_who_has_declined_learns_of_no_later_edit() {
    let (_stack, api) = Stack::with_service().await;
    line_up(&api, 1).await;
    let ann = api.as_rider("ann");
    api.put("dispatches/1", here()).await.is(201);
    api.dispatch_in("1", "offered").await;
    let declined = ann.post("dispatches/1/decline", json!({})).await.ok();

    let ready_at = Timestamp::now() + SignedDuration::from_hours(1);
    for edit in [json!({"pickup": {"lat": 1.2, "lon": 1}, "ready_at": ready_at}), json!({"tags": ["cash"]})] {
        let edited = api.patch("dispatches/1", edit).await.ok();
        assert_eq!(edited["passed"][0].get("known_terms"), None);
        assert_eq!(ann.post("dispatches/1/decline", json!({})).await.ok(), declined);
    }
}
