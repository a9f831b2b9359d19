//! What is kept of riders' work: trails, the report, and erasing them.

mod clock;
mod deletion;
mod erased_places;
mod erasure;
mod figures;
mod finding;
mod history;
mod report;
mod roster;
mod stores;
mod trails;

use jiff::{SignedDuration, Timestamp};
use nearhand::spatial::Position;
use serde_json::{Value, json};

use crate::harness::{Api, Stack, pause_ms};

/// So many metres north of the pickup.
fn north(metres: f64) -> Position {
    Position::from_e7(Position::new(1.0, 1.0).unwrap().travel(0.0, metres).to_e7())
}

fn seconds_ago(seconds: i64) -> Timestamp {
    Timestamp::from_second(Timestamp::now().as_second() - seconds).unwrap()
}

async fn configure(api: &Api, trails: &str) {
    api.configure(json!({"stale_after_s": 600, "offer_ttl_s": 600, "trails": trails})).await;
}

/// The pauses keep it out of the millisecond of any step before or after.
async fn ping(api: &Api, rider: &str, metres: f64) {
    pause_ms(3).await;
    api.ping(rider, north(metres).lat(), 1.0).await.ok();
    pause_ms(3).await;
}

async fn assign(api: &Api, order: &str, rider: &str) {
    let body = json!({"pickup": north(0.0), "rider_id": rider, "auto_accept": true});
    api.put(&format!("dispatches/{order}"), body).await.is(201);
}

async fn act(api: &Api, order: &str, actions: &[&str]) {
    for action in actions {
        api.post(&format!("dispatches/{order}/{action}"), json!({})).await.ok();
    }
}

/// A backlog of `count` fixes, 10 s and 50 m apart, going north.
async fn upload_ride(api: &Api, rider: &str, start: Timestamp, count: i64) {
    let location = |step: i64| {
        let at = start + SignedDuration::from_secs(10 * step);
        json!({"rider_id": rider, "lat": north(50.0 * step as f64).lat(), "lon": 1, "recorded_at": at})
    };
    api.post("locations", json!({"locations": (0..count).map(location).collect::<Vec<_>>()})).await.ok();
}

/// Makes an order's stints so much older, as if the test had taken that long.
async fn age(stack: &Stack, api: &Api, order: &str, seconds: i64) {
    api.get(&format!("dispatches/{order}/trail")).await.ok();
    let ms = seconds * 1000;
    stack
        .execute(&format!(
            "UPDATE stints SET from_ms = from_ms - {ms} WHERE order_id = '{order}';
             UPDATE stints SET until_ms = until_ms - {ms} WHERE order_id = '{order}' AND outcome IS NOT NULL"
        ))
        .await;
}

/// How far north each fix of a trail is.
async fn trail(api: &Api, of: &str) -> Vec<i64> {
    let trail = api.get(&format!("{of}/trail")).await.ok();
    let metres = |fix: &Value| north(0.0).distance_m(Position::new(fix["lat"].as_f64().unwrap(), 1.0).unwrap());
    trail["fixes"].as_array().unwrap().iter().map(|fix| metres(fix).round() as i64).collect()
}
