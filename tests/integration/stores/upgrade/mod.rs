//! What an earlier release stored opens whole, and what a later one adds does no harm.

mod fixture;
mod format_1;
mod format_2;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::harness::{Api, RedisServers, Stack, until};

/// Asserts that a resource has these fields, whatever others it has gained.
async fn assert_has(api: &Api, path: &str, fields: Value) {
    let found = api.get(path).await.ok();
    for (name, value) in fields.as_object().unwrap() {
        assert_eq!(&found[name], value, "{name} of {path}: {found}");
    }
}

/// One line for a list, with some text fields of each item.
fn listed(list: &Value, fields: &[&str]) -> String {
    let words = |item: &Value| fields.iter().filter_map(|field| item[field].as_str()).collect::<Vec<_>>().join(" ");
    list.as_array().unwrap().iter().map(words).collect::<Vec<_>>().join(", ")
}

async fn stops(api: &Api, rider: &str) -> String {
    listed(&api.get(&format!("riders/{rider}")).await.ok()["stops"], &["action", "order_id"])
}

/// Leaves out the flags, which come and go as riders fall silent.
async fn timeline(api: &Api, order: &str) -> String {
    let mut steps = api.get(&format!("{order}/timeline")).await.ok()["steps"].take();
    steps.as_array_mut().unwrap().retain(|step| step["type"] != "dispatch.attention");
    listed(&steps, &["type", "rider_id", "reason"]).replace("dispatch.", "")
}

/// All the work so far, as the columns of the report.
async fn report(api: &Api, fleet: &str) -> Value {
    let until = Timestamp::now() + SignedDuration::from_hours(1);
    let report = api.get(&format!("/v1/fleets/{fleet}/report?since=2027-01-01T00:00:00Z&until={until}")).await.ok();
    let columns = ["rider_id", "completed", "declined", "lapsed", "ridden_m", "busy_s"];
    report["riders"].as_array().unwrap().iter().map(|row| json!(columns.map(|column| &row[column]))).collect()
}

/// Each step is repeated while it fails, as a caller would.
async fn takes_an_order(api: &Api, id: &str, lat: f64) {
    let rider = format!("riders/{id}");
    until("a rider is changed", async || api.patch(&rider, json!({"vehicle": "bike"})).await.status == 200).await;
    until("the rider is read", async || api.get(&rider).await.status == 200).await;
    api.ping(id, lat, 1.0).await.ok();
    let (path, order) = (format!("dispatches/{id}"), json!({"pickup": {"lat": lat, "lon": 1}}));
    until("an order is placed", async || api.put(&path, order.clone()).await.status < 300).await;
    assert_eq!(api.dispatch_in(id, "offered").await["rider_id"], id);
}

#[tokio::test]
async fn an_instance_keeps_running_and_starts_on_a_database_that_a_newer_one_has_migrated() {
    for on_postgres in [false, true] {
        let stack = Stack::of(RedisServers::from_env().await, on_postgres).await;
        let running = stack.serve().await;
        for _ in 0..4 {
            takes_an_order(&running, "before", 1.0).await;
        }
        let columns = ["riders", "dispatches", "fleets", "revocations", "restaurants", "zones"]
            .map(|table| format!("ALTER TABLE {table} ADD COLUMN from_the_future TEXT;"));
        let record = "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
            SELECT 9999, 'from the future', success, checksum, 0 FROM _sqlx_migrations WHERE version = 1";
        stack.execute(&format!("{} {record}", columns.concat())).await;
        takes_an_order(&running, "during", 2.0).await;
        assert!(!running.log().contains("panicked"));
        if on_postgres {
            until("it drops its prepared statements", async || running.log().contains("schema has changed")).await;
        }
        takes_an_order(&*stack.serve().await, "after", 3.0).await;
    }
}
