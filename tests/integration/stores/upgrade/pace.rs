//! What 0.2.0 had learnt of a fleet's pace, and its time at stops.

use serde_json::{Value, json};

use super::fixture::{Database, Fixture};
use crate::harness::run_sql;

async fn a_pace_is_kept_and_stops_are_learnt_unless_their_time_was_chosen(database: Database) {
    let stack = Fixture { format: 2, database }.restore().await;
    // In per cent of their estimates.
    let (cycled, driven) = ("0150".repeat(100), "0080".repeat(6));
    let statements = format!(
        r#"INSERT INTO paces VALUES ('past', 'bicycle', 'line', '{cycled}'), ('past', 'car', 'line', '{driven}');
           UPDATE fleets SET settings = REPLACE(settings, '"handover_s":0', '"handover_s":40') WHERE id = 'default'"#
    );
    run_sql(&stack.database, &statements).await.unwrap();
    let api = stack.serve().await;

    let pace = api.get("/v1/fleets/past/pace").await.ok();
    let learnt = |profile: &str| {
        let rides = pace["rides"].as_array().unwrap().iter().find(|rides| rides["profile"] == profile).unwrap();
        json!([rides["fixed_s"], rides["factor"], rides["count"]])
    };
    assert_eq!(
        ["bicycle", "car", "foot"].map(learnt),
        [json!([0.0, 1.5, 100]), json!([0.0, 0.8, 6]), json!([0.0, 1.0, 0])]
    );
    let handover_s = async |fleet: &str| api.get(&format!("/v1/fleets/{fleet}")).await.ok()["handover_s"].take();
    assert_eq!([handover_s("past").await, handover_s("default").await], [Value::Null, json!(40)]);
}

#[tokio::test]
async fn a_pace_is_upgraded_on_sqlite() {
    a_pace_is_kept_and_stops_are_learnt_unless_their_time_was_chosen(Database::Sqlite).await;
}

#[tokio::test]
async fn a_pace_is_upgraded_on_postgres() {
    a_pace_is_kept_and_stops_are_learnt_unless_their_time_was_chosen(Database::Postgres).await;
}
