//! What the service does, and says, when riders are silent or scarce.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{here, line_up};
use crate::harness::{Api, Stack, eventually, square, until};

async fn once(api: &Api, order: &str, field: &str, value: Value) -> Value {
    let read = async || {
        Some(api.get(&format!("dispatches/{order}")).await.ok())
            .filter(|dispatch| dispatch.pointer(field) == Some(&value))
    };
    eventually(&format!("{field} of {order} is {value}"), read).await
}

#[tokio::test]
async fn the_only_rider_is_asked_again_unless_she_declined() {
    let (_stack, api) = Stack::with_service().await;
    line_up(&api, 1).await;
    api.patch("/v1/fleets/default", json!({"offer_ttl_s": 1, "reoffer_after_s": 6})).await.ok();
    let mut events = api.as_rider("ann").events("events", "").await;
    api.put("dispatches/1", here()).await.is(201);
    assert_eq!(events.take(2).await, ["dispatch.offered 1 ann", "dispatch.searching 1"]);
    api.patch("/v1/fleets/default", json!({"offer_ttl_s": 600, "reoffer_after_s": 0})).await.ok();
    assert_eq!(events.take(1).await, ["dispatch.offered 1 ann"]);

    api.post("dispatches/1/decline", json!({"rider_id": "ann"})).await.ok();
    api.patch("/v1/fleets/default", json!({"attention_after_s": 1})).await.ok();
    let stuck = once(&api, "1", "/attention", json!(["no_rider"])).await;
    assert_eq!(json!([stuck["waiting"], stuck["shortage"]["declined"]]), json!([{"reason": "no_rider"}, 1]));
    assert_eq!(api.get("dispatches?attention=true").await.each("dispatches", "order_id"), ["1"]);

    api.ping("bob", 1.0, 1.0).await.ok();
    let found = api.dispatch_in("1", "offered").await;
    assert_eq!(json!([found["attention"], found["waiting"], found["shortage"]]), json!([[], null, null]));
}

#[tokio::test]
async fn an_unattended_phone_is_asked_after_the_others_until_it_answers() {
    let (_stack, api) = Stack::with_service().await;
    line_up(&api, 1).await;
    api.patch("/v1/fleets/default", json!({"offer_ttl_s": 1})).await.ok();
    api.put("dispatches/missed", here()).await.is(201);
    once(&api, "missed", "/passed/0/reason", json!("lapsed")).await;
    api.post("dispatches/missed/cancel", json!({})).await.ok();
    line_up(&api, 2).await;

    for (order, rider) in [("a", "bob"), ("b", "ann")] {
        api.put(&format!("dispatches/{order}"), here()).await.is(201);
        assert_eq!(api.dispatch_in(order, "offered").await["rider_id"], rider);
    }
    api.as_rider("ann").post("dispatches/b/accept", json!({})).await.ok();
    for order in ["a", "b"] {
        api.post(&format!("dispatches/{order}/cancel"), json!({})).await.ok();
    }
    api.put("dispatches/c", here()).await.is(201);
    assert_eq!(api.dispatch_in("c", "offered").await["rider_id"], "ann");
}

#[tokio::test]
async fn a_rider_who_missed_an_offer_is_asked_before_a_busy_one_and_any_action_clears_the_miss() {
    let (_stack, api) = Stack::with_service().await;
    line_up(&api, 1).await;
    let ann = api.as_rider("ann");
    let misses = async || api.get("riders/ann").await.ok()["missed_offers"].take();
    let miss = async |order: &str| {
        api.patch("/v1/fleets/default", json!({"offer_ttl_s": 1, "reoffer_after_s": 600})).await.ok();
        api.put(&format!("dispatches/{order}"), here()).await.is(201);
        once(&api, order, "/passed/0/reason", json!("lapsed")).await;
        api.post(&format!("dispatches/{order}/cancel"), json!({})).await.ok();
    };
    miss("a").await;
    miss("b").await;
    assert_eq!(misses().await, 2);
    ann.post("dispatches/b/accept", json!({})).await.is(409);
    assert_eq!(misses().await, 0);
    miss("c").await;
    assert_eq!(ann.patch("riders/ann", json!({"status": "available"})).await.ok()["missed_offers"], 0);

    miss("d").await;
    api.patch("/v1/fleets/default", json!({"offer_ttl_s": 20})).await.ok();
    let (from, to) = (json!({"lat": 1.018, "lon": 1}), json!({"lat": 1, "lon": 1}));
    api.patch("riders/bob", json!({"status": "unavailable"})).await.ok();
    api.ping("bob", 1.018, 1.0).await.ok();
    api.put("dispatches/long", json!({"pickup": from, "dropoff": to, "rider_id": "bob", "auto_accept": true}))
        .await
        .is(201);
    api.patch("riders/bob", json!({"status": "available"})).await.ok();
    let mut events = ann.events("events", "").await;
    api.put("dispatches/new", here()).await.is(201);
    assert_eq!(events.take(1).await, ["dispatch.offered new ann"]);
    assert_eq!(api.get("dispatches/long").await.ok()["state"], "assigned");
}

#[tokio::test]
async fn a_dead_phone_is_noticed_and_its_order_moves_on_if_the_fleet_says_so() {
    let (stack, api) = Stack::with_service().await;
    line_up(&api, 1).await;
    api.put("dispatches/1", json!({"pickup": {"lat": 1, "lon": 1}, "auto_accept": true})).await.is(201);
    assert!(api.dispatch_in("1", "assigned").await["pickup_eta"].is_string());
    let mut events = api.events("events?types=dispatch", "").await;
    api.ping("ann", 1.004, 1.0).await.ok();
    api.patch("/v1/fleets/default", json!({"stale_after_s": 1})).await.ok();
    let event = events.next().await.unwrap();
    assert_eq!(
        json!([event["type"], event["order_id"], event["attention"]]),
        json!(["dispatch.attention", "1", ["rider_offline"]])
    );
    assert_eq!(api.get("dispatches/1").await.ok()["pickup_eta"], Value::Null);

    until("she is swept", async || stack.redis.keys("*riders:seen").is_empty()).await;
    stack.execute("UPDATE riders SET last_seen_ms = 1").await;
    assert_eq!(api.get("riders/ann").await.ok()["last_position"]["lat"], 1.004);
    api.patch("/v1/fleets/default", json!({"release_after_s": 1})).await.ok();
    let released = once(&api, "1", "/passed/0/reason", json!("offline")).await;
    assert_eq!(json!([released["state"], released["attention"]]), json!(["searching", []]));
    let steps = api.get("dispatches/1/timeline").await.ok()["steps"].take();
    let mut since_silent = steps.as_array().unwrap().iter().skip(2).take(2);
    assert!(since_silent.all(|step| step["position"]["lat"] == 1.004), "{steps}");
    // Now that she holds nothing, a position that old is not kept.
    until("it is forgotten", async || api.get("riders/ann").await.ok().get("last_position").is_none()).await;
}

#[tokio::test]
async fn a_rider_who_comes_back_ends_the_attention_and_an_emptied_redis_raises_none() {
    let (stack, api) = Stack::with_service().await;
    line_up(&api, 1).await;
    api.patch("riders/dee", json!({})).await.ok();
    for rider in ["ann", "dee"] {
        api.put(
            &format!("dispatches/{rider}"),
            json!({"pickup": {"lat": 1, "lon": 1}, "rider_id": rider, "auto_accept": true}),
        )
        .await
        .is(201);
    }
    stack.redis.empty();
    api.ping("dee", 1.0, 1.0).await.ok();
    once(&api, "dee", "/attention", json!([])).await;
    assert_eq!(api.get("dispatches/ann").await.ok()["attention"], json!([]));
}

#[tokio::test]
async fn a_late_pickup_and_a_dropoff_beyond_the_restaurants_zones_ask_for_attention() {
    let (_stack, api) = Stack::with_service().await;
    line_up(&api, 1).await;
    api.patch("/v1/fleets/default", json!({"handover_s": 0})).await.ok();
    api.put("/v1/zones/near", json!({"name": "Near", "geometry": square(0.5, 0.5, 1.0)})).await.ok();
    api.put("/v1/restaurants/7", json!({"name": "Seven", "lat": 1.001, "lon": 1, "zone_ids": ["near"]})).await.ok();
    let mut events = api.as_rider("ann").events("events", "").await;
    let placed = api.put("dispatches/1", json!({"restaurant_id": 7, "dropoff": {"lat": 2, "lon": 1}})).await.is(201);
    assert_eq!(placed["attention"], json!(["outside_delivery_zones"]));
    let offer = events.next().await.unwrap();
    assert_eq!(
        json!([offer["restaurant_name"], offer["distance_m"], offer["dropoff"]["lat"]]),
        json!(["Seven", 0.0, 2.0])
    );
    assert_eq!(
        api.patch("dispatches/1", json!({"dropoff": {"lat": 1.1, "lon": 1}})).await.ok()["attention"],
        json!([])
    );

    api.post("dispatches/1/accept", json!({"rider_id": "ann"})).await.ok();
    api.patch("/v1/fleets/default", json!({"attention_after_s": 1})).await.ok();
    once(&api, "1", "/attention", json!(["late"])).await;
    assert_eq!(api.post("dispatches/1/pickup", json!({})).await.ok()["attention"], json!([]));
}

#[tokio::test]
async fn an_order_that_waits_on_purpose_says_so_and_estimates_move_with_the_rider() {
    let (_stack, api) = Stack::with_service().await;
    line_up(&api, 0).await;
    api.put("dispatches/next", here()).await.is(201);
    once(&api, "next", "/shortage/near", json!(0)).await;
    let ready_at = Timestamp::from_second(Timestamp::now().as_second() + 7200).unwrap();
    let later =
        api.put("dispatches/later", json!({"pickup": {"lat": 1, "lon": 1}, "ready_at": ready_at})).await.is(201);
    assert_eq!(later["waiting"], json!({"reason": "not_ready", "until": ready_at}));

    api.patch("riders/ann", json!({})).await.ok();
    let first = json!({"pickup": {"lat": 1.01, "lon": 1}, "dropoff": {"lat": 1, "lon": 1}, "rider_id": "ann", "auto_accept": true});
    api.put("dispatches/first", first).await.is(201);
    api.post("dispatches/first/pickup", json!({})).await.ok();
    let mut seconds_left = Vec::new();
    for lat in [1.01, 1.005] {
        api.ping("ann", lat, 1.0).await.ok();
        let eta: Timestamp =
            serde_json::from_value(api.get("dispatches/first").await.ok()["dropoff_eta"].take()).unwrap();
        seconds_left.push(eta.duration_since(Timestamp::now()));
    }
    assert!(seconds_left[1] < seconds_left[0] - SignedDuration::from_mins(1), "{seconds_left:?}");

    let waiting = once(&api, "next", "/waiting/reason", json!("rider_finishing")).await;
    assert_eq!(json!([waiting["waiting"]["rider_id"], waiting["shortage"]]), json!(["ann", null]));
    api.patch("/v1/fleets/default", json!({"attention_after_s": 1})).await.ok();
    let flagged = once(&api, "next", "/attention", json!(["no_rider"])).await;
    assert_eq!(flagged["waiting"]["reason"], "rider_finishing");
    assert_eq!(api.get("dispatches/later").await.ok()["attention"], json!([]));
}
