//! What happens at the door, and undoing it.

mod arrival;
mod failure;
mod proof;
mod refused_press;
mod reopening;
mod two_people;

use nearhand::spatial::Position;
use serde_json::{Value, json};

use crate::harness::{Api, Reply, Service, Stack, pause_ms};

const DOOR_M: f64 = 1000.0;

/// So many metres north of the kitchen.
fn north(metres: f64) -> Position {
    Position::new(1.0, 1.0).unwrap().travel(0.0, metres)
}

/// Ann is at the kitchen, and Bob is far off. Both may hold three orders.
async fn start() -> (Stack, Service, Api) {
    let (stack, api) = Stack::with_service().await;
    api.configure(json!({"stale_after_s": 600, "offer_ttl_s": 600, "max_orders": 3, "currency": "eur"})).await;
    ride(&api, "ann", 0.0).await;
    ride(&api, "bob", 90_000.0).await;
    let ann = api.as_rider("ann");
    (stack, api, ann)
}

/// The pauses keep the fix out of the millisecond of any step before or after.
async fn ride(api: &Api, rider: &str, metres: f64) -> Value {
    pause_ms(3).await;
    let answer = api.ping(rider, north(metres).lat(), 1.0).await.ok();
    pause_ms(3).await;
    answer
}

/// Rides to each place in turn, no more than 90 m apart, slowly enough for the distance to count.
async fn cycle(api: &Api, rider: &str, places_m: &[f64]) {
    for &metres in places_m {
        pause_ms(2000).await;
        ride(api, rider, metres).await;
    }
}

async fn give_ann(api: &Api, order: &str, fields: Value) -> Value {
    let mut body = json!({"pickup": north(0.0), "dropoff": north(DOOR_M), "rider_id": "ann", "auto_accept": true});
    body.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    api.put(&format!("dispatches/{order}"), body).await.is(201)
}

/// Ann takes order 1 from the kitchen to its door.
async fn take_to_the_door(api: &Api, fields: Value) -> Value {
    give_ann(api, "1", fields).await;
    ride(api, "ann", 0.0).await;
    let order = act(api, "1/pickup", json!({})).await.ok();
    ride(api, "ann", DOOR_M).await;
    order
}

/// Sends an action twice, as a phone does whose first answer is lost. The second must change nothing.
async fn act(api: &Api, order_and_action: &str, body: Value) -> Reply {
    let path = format!("dispatches/{order_and_action}");
    let (first, second) = (api.post(&path, body.clone()).await, api.post(&path, body).await);
    let outcome = |reply: &Reply| (reply.status, reply.body["state"].clone(), reply.body["detail"].clone());
    assert_eq!(outcome(&first), outcome(&second), "{path}");
    second
}

/// The steps of an order's timeline that are of one type.
async fn steps(api: &Api, order: &str, kind: &str) -> Vec<Value> {
    let timeline = api.get(&format!("dispatches/{order}/timeline")).await.ok();
    let steps = timeline["steps"].as_array().unwrap().iter();
    steps.filter(|step| step["type"] == format!("dispatch.{kind}")).cloned().collect()
}

async fn customer(api: &Api, order: &str) -> Api {
    api.with_token(api.post(&format!("dispatches/{order}/link"), json!({})).await.ok()["token"].as_str().unwrap())
}

/// A rider's completed and failed orders, its cash and its distance.
async fn pay(api: &Api, rider: &str) -> Value {
    let report = api.get("report").await.ok();
    let row = report["riders"].as_array().unwrap().iter().find(|row| row["rider_id"] == rider).unwrap();
    json!([row["completed"], row["failed"], row["cash_collected"], row["ridden_m"]])
}

async fn to_review(api: &Api) -> Vec<String> {
    api.get("dispatches?review=true").await.each("dispatches", "order_id")
}

async fn stops(api: &Api, rider: &str) -> Vec<String> {
    let rider = api.get(&format!("riders/{rider}")).await.ok();
    let stops = rider["stops"].as_array().into_iter().flatten();
    stops.map(|stop| format!("{} {}", stop["action"].as_str().unwrap(), stop["order_id"].as_str().unwrap())).collect()
}
