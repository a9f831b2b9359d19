//! Webhooks, as the operator and a receiver meet them.

mod erasure;
mod faults;
mod keys;
mod pausing;
pub mod receiver;
mod riders;

use std::collections::HashSet;

use axum::http::StatusCode;
use serde_json::{Value, json};
use standardwebhooks::Webhook;

use self::receiver::{Delivery, Receiver, WEBHOOK_SECRET};
use crate::harness::{Api, Service, Stack, eventually, until};

async fn try_serve(stack: &Stack, secret: &str, args: &[&str]) -> Result<Service, String> {
    try_serve_in(stack, &[("NEARHAND_WEBHOOK_SECRET", secret)], args).await
}

async fn try_serve_in(stack: &Stack, environment: &[(&str, &str)], args: &[&str]) -> Result<Service, String> {
    Service::try_start(|command| {
        command.arg("serve").args(stack.redis.args()).args(args);
        command.env("NEARHAND_DATABASE", &stack.database).env("NO_PROXY", "*").envs(environment.iter().copied())
    })
    .await
}

async fn serve(stack: &Stack, args: &[&str]) -> Service {
    try_serve(stack, WEBHOOK_SECRET, args).await.unwrap()
}

/// A deployment that sends order events to a receiver.
async fn start() -> (Stack, Service, Receiver) {
    let (stack, receiver) = (Stack::new().await, Receiver::start().await);
    let api = serve(&stack, &["--webhook", &receiver.url]).await;
    (stack, api, receiver)
}

async fn place(api: &Api, path: &str) {
    api.put(path, json!({"pickup": {"lat": 1, "lon": 1}})).await.is(201);
}

/// Makes three events.
async fn place_edit_and_cancel(api: &Api, order: &str) {
    let path = format!("dispatches/{order}");
    place(api, &path).await;
    api.patch(&path, json!({"radius_m": 5})).await.ok();
    api.post(&format!("{path}/cancel"), json!({"reason": "Out of stock"})).await.ok();
}

/// Waits until `count` events have been accepted, and returns them as they came, without repeats.
async fn accepted(receiver: &Receiver, count: usize) -> Vec<Value> {
    eventually(&format!("{count} events are accepted"), async || {
        let (record, mut seen) = (receiver.record.lock(), HashSet::new());
        let firsts = record.accepted.iter().filter(|delivery| seen.insert(delivery.headers["webhook-id"].clone()));
        Some(firsts.map(Delivery::json).collect::<Vec<_>>()).filter(|events| events.len() >= count)
    })
    .await
}

/// These fields of each event's data, as a line.
fn in_brief(events: &[Value], fields: &[&str]) -> Vec<String> {
    let line = |event: &Value| {
        let words = fields.iter().filter_map(|field| event["data"][field].as_str());
        words.collect::<Vec<_>>().join(" ")
    };
    events.iter().map(line).collect()
}

async fn status_with_backlog(api: &Api, backlog: usize) -> Value {
    eventually(&format!("the backlog is {backlog}"), async || {
        Some(api.get("/v1/webhooks").await.ok()["webhooks"][0].clone()).filter(|status| status["backlog"] == backlog)
    })
    .await
}

#[tokio::test]
async fn order_events_arrive_as_the_log_has_them_and_the_standards_own_library_verifies_them() {
    let (_stack, api, receiver) = start().await;
    place_edit_and_cancel(&api, "1").await;
    let as_sent = |event: &Value| {
        let mut data = event.clone();
        data["fleet"] = "default".into();
        json!({"type": event["type"], "timestamp": event["at"], "data": data})
    };
    let log = api.get("log").await.ok();
    assert_eq!(accepted(&receiver, 3).await, log["events"].as_array().unwrap().iter().map(as_sent).collect::<Vec<_>>());
    assert_eq!(status_with_backlog(&api, 0).await["oldest_waiting"], Value::Null);

    let verifier = Webhook::new(WEBHOOK_SECRET).unwrap();
    for delivery in &receiver.record.lock().accepted {
        verifier.verify(&delivery.body, &delivery.headers).unwrap();
        assert!(verifier.verify(b"{}", &delivery.headers).is_err());
        assert_eq!(delivery.headers["content-type"], "application/json");
    }
}

#[tokio::test]
async fn a_new_destination_starts_from_now_and_is_sent_its_own_fleets_and_types() {
    let (stack, before) = Stack::with_service().await;
    place_edit_and_cancel(&before, "old").await;
    let (all, north) = (Receiver::start().await, Receiver::start().await);
    let of_north = format!("north={}", north.url);
    let api =
        serve(&stack, &["--webhook", &all.url, "--webhook", &of_north, "--webhook-types", "dispatch.searching"]).await;
    place_edit_and_cancel(&api, "new").await;
    accepted(&all, 1).await;
    api.put("/v1/fleets/north", json!({})).await.ok();
    place(&api, "/v1/fleets/north/dispatches/first").await;

    assert_eq!(in_brief(&accepted(&north, 1).await, &["fleet", "order_id"]), ["north first"]);
    status_with_backlog(&api, 0).await;
    assert_eq!(in_brief(&accepted(&all, 2).await, &["fleet", "order_id"]), ["default new", "north first"]);
}

#[tokio::test]
async fn the_backlog_and_the_last_error_are_shown_and_credentials_reach_only_the_receiver() {
    let (stack, receiver) = (Stack::new().await, Receiver::start().await);
    receiver.answer_all(StatusCode::INTERNAL_SERVER_ERROR);
    let url = receiver.url.replace("//", "//hunter2:hunter2@") + "?key=hunter2";
    let api = serve(&stack, &["--webhook", &url]).await;
    place_edit_and_cancel(&api, "1").await;
    until("the event is a retry", async || stack.count("webhook_retries").await == 1).await;

    let status = status_with_backlog(&api, 3).await;
    let oldest = &status["oldest_waiting"];
    assert_eq!(
        json!([status["url"], oldest["order_id"], oldest["type"], status["last_error"]["message"]]),
        json!([receiver.url, "1", "dispatch.searching", "answered 500"])
    );
    until("the gauge shows it", async || api.metric("nearhand_webhook_backlog ").await == 3.0).await;
    let shown = format!("{status} {} {}", api.log(), api.get("/metrics").await.ok());
    assert!(shown.contains("a webhook was not delivered") && !shown.contains("hunter2"), "{shown}");
    let sent = receiver.record.lock().failed[0].clone();
    assert_eq!(sent.uri, "/hooks?key=hunter2");
    assert_eq!(sent.headers["authorization"], "Basic aHVudGVyMjpodW50ZXIy");

    // With a new key it is still the same destination.
    drop(api);
    receiver.answer_all(StatusCode::OK);
    let _api = serve(&stack, &["--webhook", &format!("{}?key=new", receiver.url)]).await;
    assert_eq!(accepted(&receiver, 3).await.len(), 3);
}

#[tokio::test]
async fn bad_settings_stop_the_start_and_are_named() {
    let (stack, receiver) = (Stack::new().await, Receiver::start().await);
    let url = receiver.url.as_str();
    for (secret, args, cause) in [
        ("", ["--webhook", url, "--webhook-types", "dispatch"], "it is not set"),
        ("hunter2", ["--webhook", url, "--webhook-types", "dispatch"], "does not start with whsec_"),
        ("whsec_hunter2=", ["--webhook", url, "--webhook-types", "dispatch"], "NEARHAND_WEBHOOK_SECRET"),
        (WEBHOOK_SECRET, ["--webhook", url, "--webhook-types", "orders"], "`orders` is none of"),
        (WEBHOOK_SECRET, ["--webhook", url, "--webhook", "ftp://me:hunter2@127.0.0.1"], "--webhook number 2"),
    ] {
        let refusal = try_serve(&stack, secret, &args).await.unwrap_err();
        assert!(refusal.contains(cause) && !refusal.contains("hunter2"), "{refusal}");
    }
}

#[tokio::test]
async fn what_waits_goes_with_its_fleet() {
    let (stack, api, receiver) = start().await;
    receiver.answer_all(StatusCode::BAD_REQUEST);
    place_edit_and_cancel(&api, "1").await;
    until("the event is a retry", async || stack.count("webhook_retries").await == 1).await;
    api.delete("dispatches/1").await.is(204);
    api.delete("/v1/fleets/default").await.is(204);
    for table in ["webhook_cursors", "webhook_retries", "order_events"] {
        assert_eq!(stack.count(table).await, 0, "{table}");
    }
}

#[tokio::test]
async fn each_step_at_the_door_is_sent_without_the_riders_note() {
    let (_stack, api, receiver) = start().await;
    api.ping("ann", 1.0, 1.0).await.ok();
    let order = json!({"pickup": {"lat": 1, "lon": 1}, "rider_id": "ann", "auto_accept": true});
    api.put("dispatches/1", order).await.is(201);
    let failure = json!({"cause": "refused"});
    let plain = |action| (action, json!({}));
    let reopen = ("reopen", json!({"rider_id": "ann"}));
    let complete = ("complete", json!({"cash_collected": 5, "note": "Private"}));
    let actions = [
        plain("arrive"),
        plain("pickup"),
        ("fail", failure),
        plain("return"),
        plain("review"),
        reopen,
        plain("retry"),
        complete,
    ];
    for (action, body) in actions {
        api.post(&format!("dispatches/1/{action}"), body).await.ok();
    }
    let events = accepted(&receiver, 11).await;
    let types: Vec<_> =
        events.iter().map(|event| event["type"].as_str().unwrap().trim_start_matches("dispatch.")).collect();
    assert_eq!(
        types[2..].join(" "),
        "arrived picked_up returning failed reviewed reopened returning picked_up completed"
    );
    assert_eq!(in_brief(&events[2..6], &["stop", "cause"]), ["pickup", "", "refused", "refused"]);
    assert_eq!(
        json!([events[10]["data"]["cash_collected"], events[10]["data"]["review"]]),
        json!([5, ["cash_differs"]])
    );
    assert!(!json!(events).to_string().contains("Private"));
}
