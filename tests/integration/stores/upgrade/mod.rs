//! What an earlier release stored opens whole, and no two releases run on one database.

mod fence;
mod fixture;
mod format_1;
mod format_2;
mod pace;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::harness::Api;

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
