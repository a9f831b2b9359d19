//! The record of orders: the timeline, and the log that a back end follows.

use std::collections::HashMap;

use futures_util::{StreamExt, stream};
use serde_json::{Value, json};

use super::{here, line_up};
use crate::harness::{Api, RedisServers, SECRET, Stack, nearhand, until};

async fn read_log(api: &Api, query: &str) -> (Vec<Value>, String) {
    let page = api.get(&format!("log?{query}")).await.ok();
    (page["events"].as_array().unwrap().clone(), page["cursor"].as_str().unwrap().into())
}

async fn place_and_cancel(api: &Api, order: &str) {
    api.put(&format!("dispatches/{order}"), here()).await.is(201);
    api.post(&format!("dispatches/{order}/cancel"), json!({})).await.ok();
}

#[tokio::test]
async fn a_timeline_says_who_acted_why_and_where_the_rider_was() {
    let (_stack, api) = Stack::with_service().await;
    line_up(&api, 2).await;
    let token = nearhand(&["token", "--role", "dispatcher", "--name", "Night shift"])
        .env("NEARHAND_SECRET", SECRET)
        .output()
        .unwrap();
    let dispatcher = api.with_token(String::from_utf8(token.stdout).unwrap().trim());
    dispatcher.put("dispatches/1", here()).await.is(201);
    api.dispatch_in("1", "offered").await;
    api.as_rider("ann").post("dispatches/1/decline", json!({})).await.ok();
    api.dispatch_in("1", "offered").await;
    api.ping("bob", 1.0005, 1.0).await.ok();
    dispatcher.post("dispatches/1/cancel", json!({"reason": "Out of stock"})).await.ok();

    let timeline = api.get("dispatches/1/timeline").await.ok();
    let in_brief = |step: &Value| {
        json!([
            step["type"],
            step["version"],
            step["actor"]["role"],
            step["actor"]["name"],
            step["rider_id"],
            step["position"]["lat"],
            step["reason"]
        ])
    };
    assert_eq!(
        timeline["steps"].as_array().unwrap().iter().map(in_brief).collect::<Vec<_>>(),
        [
            json!(["dispatch.searching", 1, "dispatcher", "Night shift", null, null, null]),
            json!(["dispatch.offered", 2, "system", null, "ann", 1.001, null]),
            json!(["dispatch.searching", 3, "rider", "ann", "ann", 1.001, "declined"]),
            json!(["dispatch.offered", 4, "system", null, "bob", 1.002, null]),
            json!(["dispatch.cancelled", 5, "dispatcher", "Night shift", "bob", 1.0005, "Out of stock"]),
        ]
    );
    api.get("dispatches/2/timeline").await.is(404);
}

#[tokio::test]
async fn a_gap_in_the_stream_is_filled_from_the_log() {
    let (stack, api) = Stack::with_service().await;
    assert_eq!(read_log(&api, "").await, (Vec::new(), "0".into()));
    let mut events = api.events("events", "").await;
    api.put("dispatches/1", here()).await.is(201);
    let heard = events.next().await.unwrap();
    let (logged, _) = read_log(&api, "").await;
    assert!(
        heard.as_object().unwrap().iter().all(|(field, value)| logged[0][field] == *value),
        "{heard} {}",
        logged[0]
    );

    api.post("dispatches/1/cancel", json!({})).await.ok();
    stack.redis.empty();
    let (missed, cursor) = read_log(&api, &format!("after={}", heard["id"].as_str().unwrap())).await;
    assert_eq!(json!([missed.len(), missed[0]["type"], missed[0]["id"]]), json!([1, "dispatch.cancelled", cursor]));
    assert_eq!(read_log(&api, &format!("after={cursor}")).await, (Vec::new(), cursor));
    api.get("log?after=1798761600000-42").await.refuses("after");
}

#[tokio::test]
async fn a_reader_misses_nothing_while_many_writers_commit_at_once() {
    const ORDERS: usize = 300;
    let stack = Stack::of(RedisServers::single().await, true).await;
    let instances: [_; 3] = tokio::join!(stack.serve(), stack.serve(), stack.serve()).into();
    let write = stream::iter(0..ORDERS)
        .for_each_concurrent(12, async |number| place_and_cancel(&instances[number % 3], &number.to_string()).await);
    let read = async {
        let (mut cursor, mut versions) = ("0".to_owned(), HashMap::new());
        until("every event has been read", async || {
            let events;
            (events, cursor) = read_log(&instances[0], &format!("after={cursor}&limit=37")).await;
            for event in events {
                let version = versions.entry(event["order_id"].to_string()).or_insert(0);
                *version += 1;
                assert_eq!(event["version"], *version);
            }
            versions.values().sum::<usize>() == 2 * ORDERS
        })
        .await;
    };
    tokio::join!(write, read);
}

#[tokio::test]
async fn a_cursor_from_before_a_restore_is_told_so_and_its_ids_are_never_used_again() {
    let (stack, api) = Stack::with_service().await;
    place_and_cancel(&api, "kept").await;
    let (_, at_backup) = read_log(&api, "").await;
    place_and_cancel(&api, "lost").await;
    let (lost, after_backup) = read_log(&api, &format!("after={at_backup}")).await;
    stack
        .execute(&format!("DELETE FROM order_events WHERE order_id = 'lost'; DELETE FROM dispatches WHERE order_id = 'lost'; UPDATE fleets SET log_head = {at_backup}"))
        .await;

    assert_eq!(api.get(&format!("log?after={after_backup}")).await.is(410)["code"], "cursor_unknown");
    place_and_cancel(&api, "new").await;
    assert_eq!(api.get(&format!("log?after={after_backup}")).await.is(410)["code"], "cursor_unknown");
    let (new, _) = read_log(&api, &format!("after={at_backup}")).await;
    assert!(new.len() == 2 && new.iter().all(|event| lost.iter().all(|lost| lost["id"] != event["id"])));
}

#[tokio::test]
async fn events_go_with_their_order_and_a_reader_who_missed_them_is_told() {
    let stack = Stack::new().await;
    let api = stack.serve_with(&["--keep-dispatches", "1s"]).await;
    api.put("dispatches/open", here()).await.is(201);
    api.patch("dispatches/open", json!({"radius_m": 5})).await.ok();
    let (_, behind) = read_log(&api, "").await;
    place_and_cancel(&api, "old").await;
    until("it has expired", async || stack.count("order_events").await == 2).await;
    assert_eq!(api.get(&format!("log?after={behind}")).await.is(410)["code"], "cursor_expired");

    // A new reader pages through what is left, though that is older than what has gone.
    let (_, cursor) = read_log(&api, "limit=1").await;
    let (rest, cursor) = read_log(&api, &format!("after={cursor}")).await;
    assert_eq!(json!([rest.len(), rest[0]["type"]]), json!([1, "dispatch.updated"]));
    assert!(read_log(&api, &format!("after={cursor}")).await.0.is_empty());
}

#[tokio::test]
async fn a_row_that_another_program_has_broken_is_named_and_not_passed_over() {
    let (stack, api) = Stack::with_service().await;
    place_and_cancel(&api, "1").await;
    let (events, _) = read_log(&api, "").await;
    let id = events[1]["id"].as_str().unwrap();

    stack.execute(&format!("UPDATE order_events SET data = 'broken' WHERE id = {id}")).await;
    let (events, _) = read_log(&api, "").await;
    assert_eq!(
        json!([events[1]["id"], events[1]["order_id"], events[1]["type"]]),
        json!([id, "1", "dispatch.cancelled"])
    );
    assert!(api.log().contains("is malformed") && api.logged("event_id") == id);

    stack.execute(&format!("UPDATE order_events SET rider_id = '' WHERE id = {id}")).await;
    let problem = api.get("log").await.is(500);
    assert_eq!(problem["code"], "malformed_data");
    assert!(problem["detail"].as_str().unwrap().contains(id), "{problem}");
}
