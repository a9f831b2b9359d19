//! Silent riders vanish, and nothing else does.

use std::collections::BTreeSet;

use serde_json::json;

use crate::harness::{Stack, pause_ms, until};

#[tokio::test]
async fn a_silent_rider_leaves_every_live_key_and_still_exists() {
    let (stack, api) = Stack::with_service().await;
    api.configure(json!({"stale_after_s": 1})).await;
    api.ping("ann", 1.0, 1.0).await.ok();
    until("the keys are gone", async || stack.redis.keys("*riders*").is_empty()).await;
    let ann = api.get("riders/ann").await.ok();
    assert_eq!((&ann["online"], &ann["status"], ann.get("lat")), (&json!(false), &json!("available"), None));
    assert!(ann["last_seen_at"].is_string());
}

#[tokio::test]
async fn reads_hide_stale_riders_that_no_sweep_has_removed_and_still_fill_the_limit() {
    let (stack, api) = Stack::with_service().await;
    api.place((0..400).map(|number| (format!("stale{number}"), 1.0 + f64::from(number) * 1e-6, 1.0))).await;
    // The sweep finds riders through this set.
    stack.redis.call::<()>("DEL nearhand:v1:{default}:riders:seen");
    api.configure(json!({"stale_after_s": 5})).await;
    pause_ms(5100).await;
    api.place([("x".into(), 1.01, 1.0), ("y".into(), 1.02, 1.0)]).await;
    assert_eq!(api.riders("nearest?lat=1&lon=1&limit=2").await, ["x", "y"]);
    assert_eq!(api.riders("viewport?bbox=0.9,0.9,1.1,1.1&limit=2").await, ["x", "y"]);
    assert_eq!(stack.redis.call::<usize>("ZCARD nearhand:v1:{default}:riders:available"), 402);
}

#[tokio::test]
async fn a_rider_on_a_break_does_not_come_back_available_after_a_tunnel() {
    let (stack, api) = Stack::with_service().await;
    api.configure(json!({"stale_after_s": 2})).await;
    api.patch("riders/ann", json!({"status": "unavailable", "vehicle": "bike", "tags": ["cold"]})).await.ok();
    api.ping("ann", 1.0, 1.0).await.ok();
    until("she is swept", async || stack.redis.keys("*riders:seen").is_empty()).await;
    api.configure(json!({"stale_after_s": 600})).await;
    api.ping("ann", 1.0, 1.0).await.ok();
    assert!(api.riders("nearest?lat=1&lon=1").await.is_empty());
    assert_eq!(api.riders("nearest?lat=1&lon=1&status=unavailable&vehicle=bike&tags=cold").await, ["ann"]);
}

#[tokio::test]
async fn two_instances_sweep_each_rider_once_and_spare_those_who_ping_meanwhile() {
    let stack = Stack::new().await;
    let (first, second) = tokio::join!(stack.serve(), stack.serve());
    first.configure(json!({"stale_after_s": 8})).await;
    let riders = |name: &'static str, count| (0..count).map(move |number| (format!("{name}{number}"), 1.0, 1.0));
    first.place(riders("silent", 5000).chain(riders("lively", 200))).await;
    let swept = async || first.metric("nearhand_swept").await + second.metric("nearhand_swept").await;
    until("the silent are swept", async || {
        second.place(riders("lively", 200)).await;
        swept().await >= 5000.0
    })
    .await;
    assert_eq!(swept().await, 5000.0);
    assert_eq!(first.riders("viewport?bbox=0,0,2,2").await.len(), 200);
    assert_eq!(stack.redis.call::<usize>("HLEN nearhand:v1:{default}:riders:records"), 200);
}

#[tokio::test]
async fn redis_forgets_an_offline_rider_whose_profile_has_long_said_nothing() {
    let (stack, api) = Stack::with_service().await;
    let riders = json!([
        {"id": "gone", "status": "available"}, {"id": "lately", "status": "available"},
        {"id": "online", "status": "available"}, {"id": "resting", "status": "unavailable"},
        {"id": "cyclist", "vehicle": "bike"}, {"id": "deleted", "vehicle": "bike"},
    ]);
    api.patch("riders", json!({"riders": riders})).await.ok();
    api.ping("online", 1.0, 1.0).await.ok();
    api.delete("riders/deleted").await.is(204);
    stack.execute("UPDATE riders SET changed_at_ms = changed_at_ms - 61000 WHERE id <> 'lately'").await;
    // As after a failover, every profile is copied again.
    stack.redis.call::<()>("HDEL nearhand:v1:{default}:state run");
    api.get("summary").await.ok();
    let kept = || stack.redis.call::<BTreeSet<String>>("HKEYS nearhand:v1:{default}:riders:records");
    until("two are forgotten", async || kept().iter().eq(["cyclist", "lately", "online", "resting"])).await;

    api.ping("gone", 1.001, 1.0).await.ok();
    assert_eq!(api.riders("nearest?lat=1&lon=1").await, ["online", "gone"]);
    api.patch("riders/gone", json!({"status": "unavailable"})).await.ok();
    assert_eq!(api.riders("nearest?lat=1&lon=1").await, ["online"]);
}
