//! A back end that drops what it has seen drops nothing new after a restore, even one that Redis cannot notice.

use std::collections::HashSet;

use rustix::process::Signal;
use serde_json::json;

use super::backup::{Site, stop};
use crate::harness::{Api, RedisServers, Service, Stack, restored_copy};

async fn place(api: &Api, order: &str) {
    api.put(&format!("dispatches/{order}"), json!({"pickup": {"lat": 1, "lon": 1}})).await.is(201);
}

/// Remembers each event by its id, and by its order and version.
#[derive(Default)]
struct BackEnd {
    cursor_at_backup: String,
    last_cursor: Option<String>,
    seen: HashSet<String>,
}

impl BackEnd {
    async fn before_backup(api: &Api) -> Self {
        place(api, "kept").await;
        api.ping("ann", 1.0, 1.0).await.ok();
        api.dispatch_in("kept", "offered").await;
        let cursor = api.get("log").await.ok()["cursor"].as_str().unwrap().into();
        Self { cursor_at_backup: cursor, ..Self::default() }
    }

    /// Does the same after the backup and after the restore, and requires every event to be new.
    async fn work(&mut self, api: &Api) {
        api.as_rider("ann").post("dispatches/kept/decline", json!({})).await.ok();
        api.post("dispatches/kept/cancel", json!({})).await.ok();
        place(api, "lost").await;
        if let Some(cursor) = &self.last_cursor {
            assert_eq!(api.get(&format!("log?after={cursor}")).await.is(410)["code"], "cursor_unknown");
        }
        let log = api.get(&format!("log?after={}", self.cursor_at_backup)).await.ok();
        self.last_cursor = Some(log["cursor"].as_str().unwrap().into());
        let events = log["events"].as_array().unwrap();
        assert!(events.len() >= 3 && events[0]["previous_rider_id"] == "ann", "{log}");
        assert_eq!(events[1]["version"], events[0]["version"].as_i64().unwrap() + 1);
        for event in events {
            assert!(self.seen.insert(event["id"].to_string()), "{event}");
            assert!(self.seen.insert(format!("{} {}", event["order_id"], event["version"])), "{event}");
        }
    }
}

/// A restart is no restore.
async fn assert_versions_begin_at_one(api: &Api) {
    api.configure(json!({"offer_ttl_s": 600, "stale_after_s": 600})).await;
    let placed = api.put("dispatches/far", json!({"pickup": {"lat": 50, "lon": 50}})).await.is(201);
    assert_eq!(placed["version"], 1);
    api.post("dispatches/far/cancel", json!({})).await.ok();
}

#[tokio::test]
async fn no_version_is_used_again_after_a_restore_of_sqlite() {
    let site = Site::new();
    stop(site.serve().await, Signal::INT).await;
    let service = site.serve().await;
    assert_versions_begin_at_one(&service).await;
    let mut back_end = BackEnd::before_backup(&service).await;
    site.run(&["backup", "backup.db"]).await.unwrap();
    back_end.work(&service).await;
    stop(service, Signal::INT).await;

    assert!(site.run(&["restore", "backup.db"]).await.unwrap().contains("erase them again"));
    back_end.work(&*site.serve().await).await;
}

#[tokio::test]
async fn no_version_is_used_again_after_a_restore_of_postgres() {
    let stack = Stack::of(RedisServers::single().await, true).await;
    stop(stack.serve().await, Signal::INT).await;
    stack.redis.empty();
    let service = stack.serve().await;
    assert_versions_begin_at_one(&service).await;
    let mut back_end = BackEnd::before_backup(&service).await;
    let restored = restored_copy(&stack.database).await;
    back_end.work(&service).await;
    stop(service, Signal::INT).await;

    back_end.work(&*Service::start(&["--database", &restored]).await).await;
}
