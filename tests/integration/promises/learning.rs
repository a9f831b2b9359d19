//! What a fleet's deliveries teach.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{
    act, backdate, give_ann, in_seconds, noodles, north, order, put_noodles, ride, seconds_between, start, time,
};
use crate::harness::{Api, Stack, eventually};

/// A new fleet takes this for 200 s.
const LEG_M: f64 = 1060.0;

/// Ann takes two orders from one kitchen. She waits 300 s there, rides 400 s to each door and stands 45 s at it.
async fn ride_a_shared_trip(stack: &Stack, api: &Api, trip: usize) {
    let [near, far] = ["near", "far"].map(|door| format!("{door}-{trip}"));
    for (id, door_m) in [(&near, LEG_M), (&far, 2.0 * LEG_M)] {
        let body = noodles(&json!({"dropoff": north(door_m), "rider_id": "ann", "auto_accept": true}));
        backdate(stack, &api.put(&format!("dispatches/{id}"), body).await.is(201), 3600).await;
    }
    let at_the_kitchen = [(&near, "arrive", 0), (&far, "arrive", 0), (&near, "pickup", 300), (&far, "pickup", 0)];
    let at_doors = [&near, &far].map(|id| [(id, "arrive", 30 + 400), (id, "complete", 45)]);
    let mut at = in_seconds(-3000);
    for (id, action, after_s) in at_the_kitchen.into_iter().chain(at_doors.concat()) {
        at += SignedDuration::from_secs(after_s);
        act(&api.as_rider("ann"), &format!("{id}/{action}"), json!({"at": at})).await.ok();
    }
}

async fn pace_once(api: &Api, pointer: &str, count: usize) -> Value {
    let read = async || Some(api.get("pace").await.ok()).filter(|pace| pace.pointer(pointer) == Some(&json!(count)));
    eventually(&format!("{pointer} is {count}"), read).await
}

fn by_bicycle(pace: &Value) -> &Value {
    pace["rides"].as_array().unwrap().iter().find(|rides| rides["profile"] == "bicycle").unwrap()
}

#[track_caller]
fn assert_near(value: f64, expected: f64) {
    assert!((value / expected - 1.0).abs() < 0.1, "{value} is not about {expected}");
}

#[tokio::test]
async fn shared_trips_teach_rides_waits_and_doors_and_erasing_their_rider_takes_it_all_back() {
    let (stack, api) = start(json!({"speed_mps": null, "max_orders": 2})).await;
    let other = stack.serve().await;
    put_noodles(&api, json!({})).await;
    let assumed = other.get("pace").await.ok();
    ride(&api, "ann", 0.0).await;
    for trip in 0..12 {
        ride_a_shared_trip(&stack, &api, trip).await;
    }

    let pace = pace_once(&other, "/door/count", 24).await;
    let (rides, number) = (by_bicycle(&pace), |value: &Value| value.as_f64().unwrap());
    assert_eq!([&rides["count"], &pace["restaurants"][0]["wait"]["count"]], [24, 24]);
    assert_eq!([&pace["restaurants"][0]["restaurant_id"], &pace["riders"][0]["rider_id"]], ["noodles", "ann"]);
    assert_near(number(&rides["fixed_s"]) + 200.0 * number(&rides["factor"]), 400.0);
    assert_near(number(&pace["restaurants"][0]["wait"]["seconds"]), 300.0);
    assert_near(number(&pace["door"]["seconds"]), 45.0);
    let quote = other.post("quote", noodles(&json!({"dropoff": north(LEG_M)}))).await.ok();
    let quoted_s = seconds_between(time(&quote["pickup_eta"]), time(&quote["dropoff_eta"]));
    assert_near(quoted_s as f64, 30.0 + 400.0 + 45.0);

    api.delete("riders/ann?erase=true").await.is(204);
    assert_eq!(stack.count("lessons").await, 0);
    for instance in [&api, &other] {
        assert_eq!(instance.get("pace").await.ok(), assumed);
    }
}

#[tokio::test]
async fn buttons_that_are_pressed_together_teach_nothing() {
    let (stack, api) = start(json!({"speed_mps": null, "max_orders": 2})).await;
    put_noodles(&api, json!({})).await;
    ride(&api, "ann", 0.0).await;
    give_ann(&api, "hurried", json!({})).await;
    let at = Timestamp::now();
    for action in ["arrive", "pickup", "arrive", "complete"] {
        act(&api, &format!("hurried/{action}"), json!({"at": at})).await.ok();
    }
    ride_a_shared_trip(&stack, &api, 0).await;
    pace_once(&api, "/door/count", 2).await;
    assert_eq!([stack.count("lessons").await, stack.count("lessons WHERE order_id = 'hurried'").await], [6, 0]);

    api.delete("dispatches/far-0").await.is(204);
    assert_eq!(stack.count("lessons").await, 3);
}

#[tokio::test]
async fn a_kitchen_that_is_late_is_learnt_whether_or_not_it_says_when_it_is_ready() {
    let (stack, api) = start(json!({})).await;
    ride(&api, "ann", 0.0).await;
    for (id, says_so) in [("silent", false), ("telling", true)] {
        backdate(&stack, &give_ann(&api, id, json!({"ready_at": in_seconds(-600)})).await, 3600).await;
        act(&api, &format!("{id}/arrive"), json!({"at": in_seconds(-700)})).await.ok();
        if says_so {
            act(&api, &format!("{id}/ready"), json!({})).await.ok();
        }
        act(&api, &format!("{id}/pickup"), json!({})).await.ok();
        act(&api, &format!("{id}/cancel"), json!({})).await.ok();
    }
    pace_once(&api, "/lateness/count", 2).await;
    assert_eq!(stack.count("lessons WHERE seconds BETWEEN 599 AND 700").await, 2);
}

#[tokio::test]
async fn a_delivery_is_compared_with_what_a_quote_would_have_said() {
    let (_stack, api) = start(json!({})).await;
    ride(&api, "ann", 0.0).await;
    // An order is not kept waiting for its quote, so on a slow machine some have none.
    let mut ids = 0..;
    let deliver_one = async || {
        let id = ids.next().unwrap().to_string();
        api.post("quote", order(&json!({}))).await.ok();
        give_ann(&api, &id, json!({})).await;
        act(&api, &format!("{id}/complete"), json!({})).await.ok();
        api.get("pace").await.ok()["quotes"].as_u64().filter(|count| *count > 0)
    };
    eventually("quotes have learnt from one", deliver_one).await;
}
