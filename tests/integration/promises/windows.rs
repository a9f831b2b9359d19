//! `deliver_after` and `deliver_by`.

use serde_json::json;

use super::{act, give_ann, in_seconds, noodles, order, place, put_noodles, ride, seconds_between, start, time};

#[tokio::test]
async fn a_window_that_cannot_be_met_is_refused_by_the_field_that_makes_it_so() {
    let (_stack, api) = start(json!({})).await;
    let [early, middle, late] = [4000, 5000, 6000].map(in_seconds);
    for start in ["deliver_after", "ready_at"] {
        let backwards = order(&json!({start: late, "deliver_by": early}));
        assert!(api.put("dispatches/1", backwards.clone()).await.refuses("deliver_by").contains(start));
        api.post("quote", backwards).await.refuses("deliver_by");
    }

    let window = json!({"deliver_after": early, "deliver_by": middle});
    place(&api, "1", window.clone()).await;
    for (field, time) in [("deliver_after", late), ("ready_at", late), ("deliver_by", in_seconds(0))] {
        api.patch("dispatches/1", json!({field: time})).await.refuses(field);
    }
    let moved = api.patch("dispatches/1", json!({"deliver_after": late, "deliver_by": null})).await.ok();
    assert_eq!(json!([moved["deliver_after"], moved["deliver_by"]]), json!([late, null]));
    api.put("dispatches/1", order(&window)).await.ok();
    api.put("dispatches/1", order(&json!({"deliver_after": early}))).await.is(409);
}

#[tokio::test]
async fn an_order_for_a_slot_is_given_out_so_as_to_arrive_inside_it() {
    for settings in [json!({}), json!({"matching": "nearest"}), json!({"max_orders": 3})] {
        let (_stack, api) = start(settings.clone()).await;
        api.patch("/v1/fleets/default", json!({"handover_s": 0})).await.ok();
        ride(&api, "ann", 0.0).await;
        // The ride takes 200 s, a rider has 90 s to spare, and the aim is a third of the way in.
        let (after, by) = (in_seconds(275), in_seconds(335));
        let placed = place(&api, "1", json!({"deliver_after": after, "deliver_by": by, "auto_accept": true})).await;
        assert_eq!(placed["state"], "searching");

        let assigned = api.dispatch_in("1", "assigned").await;
        assert!(seconds_between(time(&assigned["updated_at"]), after) <= 272, "{settings}: {assigned}");
        assert!((after..=by).contains(&time(&assigned["dropoff_eta"])), "{settings}: {assigned}");
        assert_eq!(assigned["attention"], json!([]));
    }
}

#[tokio::test]
async fn the_rider_and_the_customer_see_the_window_and_no_eta_before_it() {
    let (_stack, api) = start(json!({})).await;
    ride(&api, "ann", 0.0).await;
    let window = [3000, 4000].map(in_seconds);
    give_ann(&api, "1", json!({"deliver_after": window[0], "deliver_by": window[1]})).await;
    act(&api, "1/pickup", json!({})).await.ok();
    let customer = api.with_token(act(&api, "1/link", json!({})).await.ok()["token"].as_str().unwrap());

    let (mut pinged, followed) = (ride(&api, "ann", 10.0).await, customer.get("/v1/follow").await.ok());
    assert_eq!([time(&pinged["stops"][0]["eta"]), time(&followed["dropoff_eta"])], [window[0]; 2]);
    for shown in [pinged["stops"][0].take(), pinged["dispatch"].take(), followed] {
        assert_eq!(json!([shown["deliver_after"], shown["deliver_by"]]), json!(window), "{shown}");
    }
}

#[tokio::test]
async fn an_order_for_tomorrow_may_be_placed_while_its_restaurant_is_closed() {
    let (_stack, api) = start(json!({})).await;
    put_noodles(&api, json!({"open": false, "prep_s": 600})).await;
    let tomorrow = in_seconds(86_400);
    // With only a deadline it would be sent out now.
    for now in [json!({}), json!({"deliver_by": tomorrow}), json!({"deliver_after": in_seconds(600)})] {
        assert_eq!(api.put("dispatches/now", noodles(&now)).await.is(409)["code"], "restaurant_closed");
    }
    for field in ["deliver_after", "ready_at"] {
        let body = noodles(&json!({field: tomorrow}));
        assert_eq!(api.post("quote", body.clone()).await.ok()["deliverable"], true);
        let placed = api.put(&format!("dispatches/{field}"), body).await.is(201);
        assert_eq!(json!([placed["waiting"]["reason"], placed["attention"]]), json!(["not_ready", []]));
        assert!(seconds_between(time(&placed["ready_at"]), tomorrow) < 600, "{placed}");
    }
}
