//! Several orders on one trip.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::harness::{Api, Service, Stack, eventually, in_town, river_town, run_sql, until};

/// From one kitchen, to this many thousandths of a degree north of it.
fn north(thousandths: i32) -> Value {
    json!({"pickup": {"lat": 1, "lon": 1}, "dropoff": {"lat": 1.0 + f64::from(thousandths) / 1000.0, "lon": 1}})
}

fn with(mut order: Value, fields: &Value) -> Value {
    order.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    order
}

async fn sharing() -> (Stack, Service) {
    let (stack, api) = Stack::with_service().await;
    api.configure(json!({"stale_after_s": 600, "offer_ttl_s": 600, "max_orders": 3, "speed_mps": 5, "handover_s": 0}))
        .await;
    (stack, api)
}

async fn give(api: &Api, id: &str, order: Value) {
    api.put(&format!("dispatches/{id}"), with(order, &json!({"rider_id": "ann", "auto_accept": true}))).await.is(201);
}

/// A pickup is its order's id in capitals.
fn spelt(answer: &Value) -> String {
    let letter = |stop: &Value| {
        let id = stop["order_id"].as_str().unwrap();
        if stop["action"] == "pickup" { id.to_uppercase() } else { id.to_owned() }
    };
    answer["stops"].as_array().unwrap().iter().map(letter).collect()
}

async fn anns_trip(api: &Api) -> String {
    spelt(&api.get("riders/ann").await.ok())
}

fn time(value: &Value) -> Timestamp {
    value.as_str().unwrap().parse().unwrap()
}

/// Two orders that are waiting when Ann comes online at their kitchen.
async fn offer_ann_two(api: &Api) -> [Value; 2] {
    api.put("dispatches/a", north(12)).await.is(201);
    api.put("dispatches/b", north(10)).await.is(201);
    // Until then, a round that has read only the first could be the one to find her.
    until("both have been looked at", async || api.get("dispatches/b").await.ok().get("shortage").is_some()).await;
    api.ping("ann", 1.0, 1.0).await.ok();
    [api.dispatch_in("a", "offered").await, api.dispatch_in("b", "offered").await]
}

#[tokio::test]
async fn two_orders_are_offered_together_accepted_together_and_delivered_in_turn() {
    let (stack, api) = sharing().await;
    let ann = api.as_rider("ann");
    let [a, b] = offer_ann_two(&api).await;
    assert!(a["offer_id"].is_string() && a["offer_id"] == b["offer_id"], "{a} {b}");

    ann.post("dispatches/b/accept", json!({})).await.ok();
    assert_eq!(api.get("dispatches/a").await.ok()["state"], "assigned");
    let answer = ann.ping("ann", 1.0, 1.0).await.ok();
    assert_eq!((spelt(&answer).as_str(), &answer["dispatch"]["order_id"]), ("ABba", &json!("a")));
    // 222 m lie between the two doors.
    let [at_b, at_a] = [2, 3].map(|stop| time(&answer["stops"][stop]["eta"]));
    assert_eq!(at_a.duration_since(at_b).as_secs(), 44);

    for (step, left, next) in [("a/pickup", "Bba", "b"), ("b/pickup", "ba", "b"), ("b/complete", "a", "a")] {
        ann.post(&format!("dispatches/{step}"), json!({})).await.ok();
        let rider = ann.get("riders/ann").await.ok();
        assert_eq!(json!([spelt(&rider), rider["dispatch"]["order_id"], rider["status"]]), json!([left, next, "busy"]));
    }
    ann.post("dispatches/a/complete", json!({})).await.ok();
    assert_eq!(api.riders("nearest?lat=1&lon=1").await, ["ann"]);
    assert_eq!(stack.count("riders WHERE dispatch IS NOT NULL").await, 0);
}

#[tokio::test]
async fn declining_one_order_of_an_offer_declines_all_and_cancelling_one_leaves_the_rest() {
    let (_stack, api) = sharing().await;
    offer_ann_two(&api).await;
    for order in ["a", "a", "b"] {
        api.as_rider("ann").post(&format!("dispatches/{order}/decline"), json!({})).await.ok();
        assert_eq!(anns_trip(&api).await, "");
    }
    api.ping("bob", 1.0, 1.0).await.ok();
    assert_eq!(api.dispatch_in("b", "offered").await["rider_id"], "bob");
    api.post("dispatches/a/cancel", json!({})).await.ok();
    assert_eq!(api.as_rider("bob").post("dispatches/b/accept", json!({})).await.ok()["state"], "assigned");
}

#[tokio::test]
async fn an_order_is_added_to_a_trip_under_way_and_declining_it_leaves_the_trip_as_it_was() {
    let (_stack, api) = sharing().await;
    api.place([("ann".into(), 0.999, 1.0), ("far".into(), 1.06, 1.0)]).await;
    give(&api, "a", north(12)).await;
    let before = api.get("dispatches/a").await.ok();
    api.put("dispatches/b", north(10)).await.is(201);
    assert_eq!(api.dispatch_in("b", "offered").await["rider_id"], "ann");
    let rider = api.get("riders/ann").await.ok();
    assert_eq!(json!([spelt(&rider), rider["dispatch"]["order_id"]]), json!(["ABba", "b"]));

    api.as_rider("ann").post("dispatches/b/decline", json!({})).await.ok();
    assert_eq!(anns_trip(&api).await, "Aa");
    assert_eq!(api.get("dispatches/a").await.ok()["version"], before["version"]);
    assert_eq!(api.dispatch_in("b", "offered").await["rider_id"], "far");
}

#[tokio::test]
async fn a_rider_who_must_wait_to_hand_an_order_over_loses_the_offer_of_another() {
    let (_stack, api) = sharing().await;
    api.ping("ann", 1.0, 1.0).await.ok();
    give(&api, "a", north(12)).await;
    api.post("dispatches/a/pickup", json!({})).await.ok();
    api.put("dispatches/b", with(north(10), &json!({"rider_id": "ann"}))).await.is(201);
    api.post("dispatches/a/reassign", json!({"rider_id": "ann"})).await.ok();
    assert_eq!(api.get("dispatches/b").await.ok()["passed"][0]["reason"], "withdrawn");
    assert_eq!(anns_trip(&api).await, "");
}

#[tokio::test]
async fn an_edit_cannot_make_an_order_spoil_the_trip_that_it_shares() {
    let (_stack, api) = sharing().await;
    api.place([("ann".into(), 0.999, 1.0), ("far".into(), 1.06, 1.0)]).await;
    give(&api, "a", north(12)).await;
    api.put("dispatches/b", north(10)).await.is(201);
    assert_eq!(api.dispatch_in("b", "offered").await["rider_id"], "ann");
    let moved = api.patch("dispatches/b", json!({"dropoff": north(-60)["dropoff"]})).await.ok();
    assert_eq!(json!([moved["state"], moved["passed"][0]["reason"]]), json!(["searching", "withdrawn"]));
    api.post("dispatches/b/cancel", json!({})).await.ok();

    give(&api, "c", north(10)).await;
    assert_eq!(api.patch("dispatches/c", json!({"dropoff": null})).await.is(409)["code"], "wrong_state");
    assert_eq!(anns_trip(&api).await, "ACca");
}

#[tokio::test]
async fn with_idle_riders_near_or_when_solo_orders_stay_apart() {
    let (_stack, api) = sharing().await;
    api.place([("ann".into(), 1.0, 1.0), ("bob".into(), 1.002, 1.0), ("far".into(), 1.06, 1.0)]).await;
    give(&api, "a", north(12)).await;
    api.put("dispatches/b", north(12)).await.is(201);
    assert_eq!(api.dispatch_in("b", "offered").await["rider_id"], "bob");

    let solo = with(north(12), &json!({"solo": true}));
    api.put("dispatches/c", solo.clone()).await.is(201);
    api.post("dispatches/c/assign", json!({"rider_id": "ann"})).await.is(409);
    api.put("dispatches/c", solo).await.ok();
    api.put("dispatches/c", north(12)).await.is(409);
    assert_eq!(anns_trip(&api).await, "Aa");
}

#[tokio::test]
async fn each_remedy_plans_what_remains_again() {
    let (_stack, api) = sharing().await;
    api.ping("ann", 1.0, 1.0).await.ok();
    api.patch("riders/ann", json!({"status": "unavailable"})).await.ok();
    for (id, thousandths) in [("a", 2), ("b", 4), ("c", 6)] {
        give(&api, id, north(thousandths)).await;
        api.post(&format!("dispatches/{id}/pickup"), json!({})).await.ok();
    }
    assert_eq!(anns_trip(&api).await, "abc");
    api.patch("dispatches/a", json!({"dropoff": {"lat": 1.008, "lon": 1}})).await.ok();
    assert_eq!(anns_trip(&api).await, "bca");
    let (rider, last) = (api.get("riders/ann").await.ok(), api.get("dispatches/a").await.ok());
    assert!(time(&last["dropoff_eta"]).duration_since(time(&rider["stops"][2]["eta"])).abs().as_secs() < 10);

    // She takes the farthest first.
    api.ping("ann", 1.008, 1.0).await.ok();
    api.post("dispatches/a/complete", json!({})).await.ok();
    assert_eq!(anns_trip(&api).await, "cb");
    api.post("dispatches/c/reassign", json!({"rider_id": "ann"})).await.ok();
    assert_eq!(anns_trip(&api).await, "b");
    give(&api, "d", north(-2)).await;
    assert_eq!(anns_trip(&api).await, "bDd");
    api.post("dispatches/b/cancel", json!({})).await.ok();
    assert_eq!(anns_trip(&api).await, "Dd");
    api.as_rider("ann").post("dispatches/d/release", json!({})).await.ok();
    assert_eq!(api.get("riders/ann").await.ok()["status"], "unavailable");
}

#[tokio::test]
async fn a_rider_has_room_for_its_capacity_and_one_offer() {
    let (stack, api) = sharing().await;
    api.patch("riders/ann", json!({"capacity": 0})).await.refuses("capacity");
    api.as_rider("ann").patch("riders/ann", json!({"capacity": 5})).await.is(403);
    assert_eq!(api.patch("riders/ann", json!({"capacity": 2})).await.ok()["capacity"], 2);
    for id in ["a", "b", "c", "d"] {
        api.put(&format!("dispatches/{id}"), north(5)).await.is(201);
    }
    let assign = async |id: &str, ask: bool| {
        api.post(&format!("dispatches/{id}/assign"), json!({"rider_id": "ann", "ask": ask})).await.status
    };
    let statuses =
        [assign("a", true).await, assign("b", true).await, assign("b", false).await, assign("c", false).await];
    assert_eq!(statuses, [200, 409, 200, 409]);
    api.patch("riders/ann", json!({"capacity": null})).await.ok();
    assert_eq!([assign("c", false).await, assign("d", false).await], [200, 409]);

    for breach in [
        "UPDATE dispatches SET holder = 'ann' WHERE order_id = 'd'",
        "UPDATE dispatches SET state = 'offered' WHERE order_id = 'b'",
        "UPDATE trips SET order_ids = 'a,b,c,d,e,f'",
        "INSERT INTO trips (fleet, rider_id, version, order_ids, itinerary) VALUES ('default', 'ann', 1, 'd', '{}')",
    ] {
        assert!(run_sql(&stack.database, breach).await.is_err(), "{breach}");
    }
    let suspended = api.patch("riders/ann", json!({"suspended": true})).await.ok();
    assert_eq!(spelt(&suspended), "BCbc");
}

#[tokio::test]
async fn a_trip_outlasts_redis_and_a_lower_limit() {
    let (stack, api) = sharing().await;
    api.ping("ann", 1.0, 1.0).await.ok();
    give(&api, "a", north(2)).await;
    give(&api, "b", north(4)).await;
    api.patch("/v1/fleets/default", json!({"max_orders": 1})).await.ok();
    stack.redis.empty();
    let answer = eventually("her ping has stops", async || {
        Some(api.ping("ann", 1.0, 1.0).await.body).filter(|answer| answer.get("stops").is_some())
    });
    assert_eq!(spelt(&answer.await), "ABab");
    api.post("dispatches/a/complete", json!({})).await.ok();
    assert_eq!(anns_trip(&api).await, "Bb");
    api.put("dispatches/c", with(north(3), &json!({"rider_id": "ann"}))).await.is(409);
}

#[tokio::test]
async fn a_detour_is_measured_by_road() {
    let (stack, town) = (Stack::new().await, river_town());
    let api = stack.serve_with(&["--roads", town.arg()]).await;
    let settings = json!({"stale_after_s": 600, "offer_ttl_s": 600, "profile": "car", "max_orders": 3, "max_detour_s": 100, "handover_s": 0});
    api.configure(settings).await;
    api.place_with_vehicle("ann", "car", in_town(200.0, 0.0)).await;
    let to = |east_m, north_m| json!({"pickup": in_town(400.0, 0.0), "dropoff": in_town(east_m, north_m)});
    give(&api, "a", to(800.0, 0.0)).await;

    // This kitchen is 100 m from the first, and over 3 km by the bridge.
    api.put("dispatches/b", json!({"pickup": in_town(400.0, 100.0), "dropoff": in_town(800.0, 0.0)})).await.is(201);
    api.put("dispatches/c", to(1000.0, 0.0)).await.is(201);
    assert_eq!(api.dispatch_in("c", "offered").await["rider_id"], "ann");
    let rider = api.get("riders/ann").await.ok();
    assert_eq!(spelt(&rider), "ACac");
    // 200 m at 25 km/h.
    assert_eq!(time(&rider["stops"][3]["eta"]).duration_since(time(&rider["stops"][2]["eta"])).as_secs(), 28);
}

#[tokio::test]
async fn a_customer_sees_the_rider_only_on_the_way_to_a_stop_of_its_own() {
    let (stack, api) = sharing().await;
    api.ping("ann", 1.0, 1.0).await.ok();
    let mut customers = Vec::new();
    for (id, thousandths) in [("a", 20), ("b", 40)] {
        give(&api, id, north(thousandths)).await;
        api.post(&format!("dispatches/{id}/pickup"), json!({})).await.ok();
        let link = api.post(&format!("dispatches/{id}/link"), json!({})).await.body;
        customers.push(api.with_token(link["token"].as_str().unwrap()));
    }
    let sees_rider =
        async |customer: usize| customers[customer].get("/v1/follow").await.ok()["rider_position"].is_object();
    assert_eq!([sees_rider(0).await, sees_rider(1).await], [true, false]);
    api.post("dispatches/a/complete", json!({})).await.ok();
    api.ping("ann", 1.03, 1.0).await.ok();
    until("the second customer sees her", async || sees_rider(1).await).await;
    // Erasure would not find what Redis had cached.
    assert_eq!(stack.redis.keys("*follow*"), [""; 0]);
}
