//! Quotes, windows, priority and size, and the estimates that they rest on.

mod kitchens;
mod lateness;
mod learning;
mod quotes;
mod size;
mod turns;
mod windows;

use jiff::{SignedDuration, Timestamp};
use nearhand::spatial::Position;
use serde_json::{Value, json};

use crate::harness::{Api, Reply, Service, Stack, eventually};

const DOOR_M: f64 = 1000.0;
/// What a new fleet assumes at a kitchen.
const WAIT_S: i64 = 120;
/// From pickup to delivery: 30 s to leave, 200 s to ride and 90 s at the door.
const CARRYING_S: i64 = 320;

/// So many metres north of the kitchen.
fn north(metres: f64) -> Position {
    Position::new(1.0, 1.0).unwrap().travel(0.0, metres)
}

fn with(mut object: Value, fields: &Value) -> Value {
    object.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    object
}

/// From the kitchen to the door.
fn order(fields: &Value) -> Value {
    with(json!({"pickup": north(0.0), "dropoff": north(DOOR_M)}), fields)
}

/// The same, where the kitchen is the restaurant `noodles`.
fn noodles(fields: &Value) -> Value {
    with(json!({"restaurant_id": "noodles", "dropoff": north(DOOR_M)}), fields)
}

async fn put_noodles(api: &Api, fields: Value) {
    api.put("/v1/restaurants/noodles", with(json!({"name": "Noodles", "lat": 1, "lon": 1}), &fields)).await.ok();
}

/// A fleet whose riders do 5 m/s, and has none yet.
async fn start(settings: Value) -> (Stack, Service) {
    let (stack, api) = Stack::with_service().await;
    api.configure(with(json!({"stale_after_s": 600, "offer_ttl_s": 600, "speed_mps": 5}), &settings)).await;
    (stack, api)
}

async fn ride(api: &Api, rider: &str, metres: f64) -> Value {
    api.ping(rider, north(metres).lat(), 1.0).await.ok()
}

async fn place(api: &Api, id: &str, fields: Value) -> Value {
    api.put(&format!("dispatches/{id}"), order(&fields)).await.is(201)
}

async fn give_ann(api: &Api, id: &str, fields: Value) -> Value {
    place(api, id, with(json!({"rider_id": "ann", "auto_accept": true}), &fields)).await
}

async fn act(api: &Api, order_and_action: &str, body: Value) -> Reply {
    api.post(&format!("dispatches/{order_and_action}"), body).await
}

/// The order, once what `pointer` names has this value.
async fn once(api: &Api, id: &str, pointer: &str, value: Value) -> Value {
    let read = async || {
        Some(api.get(&format!("dispatches/{id}")).await.ok()).filter(|order| order.pointer(pointer) == Some(&value))
    };
    eventually(&format!("{pointer} of {id} is {value}"), read).await
}

fn in_seconds(seconds: i64) -> Timestamp {
    Timestamp::from_second(Timestamp::now().as_second() + seconds).unwrap()
}

#[track_caller]
fn time(value: &Value) -> Timestamp {
    value.as_str().unwrap().parse().unwrap()
}

fn seconds_between(earlier: Timestamp, later: Timestamp) -> i64 {
    later.duration_since(earlier).as_secs_f64().round() as i64
}

/// Asserts that a time was so many seconds ahead at some moment since `asked_at`.
#[track_caller]
fn assert_ahead(value: &Value, seconds: i64, asked_at: Timestamp) {
    let possible_s = seconds_between(Timestamp::now(), time(value)) - 1..=seconds_between(asked_at, time(value)) + 1;
    assert!(possible_s.contains(&seconds), "{value} is {possible_s:?} s ahead, and not {seconds}");
}

/// Makes a new order so much older, as if the test had taken that long. Its actions can then say when they happened.
async fn backdate(stack: &Stack, placed: &Value, seconds: i64) {
    let earlier = json!(time(&placed["created_at"]) - SignedDuration::from_secs(seconds));
    let sql = stack.connect().await;
    let mut transaction = sql.begin().await.unwrap();
    sql.lock_fleet(&mut transaction, &"default".parse().unwrap()).await.unwrap();
    let update = sqlx::query("UPDATE dispatches SET body = REPLACE(body, $1, $2) WHERE order_id = $3");
    let update = update.bind(placed["created_at"].to_string()).bind(earlier.to_string());
    update.bind(placed["order_id"].as_str().unwrap()).execute(&mut *transaction).await.unwrap();
    transaction.commit().await.unwrap();
}
