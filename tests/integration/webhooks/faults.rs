//! Receivers that fail, and senders that die.

use std::{collections::HashMap, convert::Infallible};

use axum::{body::Body, http::StatusCode, response::IntoResponse};
use futures_util::{StreamExt, stream};
use rustix::process::Signal;
use serde_json::{Value, json};

use super::{Receiver, accepted, in_brief, place, place_edit_and_cancel, serve, start, status_with_backlog};
use crate::harness::{Api, Service, Stack, free_port, until};

/// Makes three events for each order.
async fn trade(api: &Api, orders: std::ops::Range<usize>) {
    stream::iter(orders)
        .for_each_concurrent(8, async |order| place_edit_and_cancel(api, &order.to_string()).await)
        .await;
}

#[track_caller]
fn assert_in_order(events: &[Value]) {
    let mut versions = HashMap::new();
    for event in events {
        let version = versions.entry(event["data"]["order_id"].to_string()).or_insert(0);
        *version += 1;
        assert_eq!(event["data"]["version"], *version, "{event}");
    }
}

#[tokio::test]
async fn an_event_that_is_refused_or_never_answered_holds_up_only_its_own_order() {
    let (_stack, api, receiver) = start().await;
    receiver.answer(|delivery| match delivery.json()["data"]["order_id"].as_str().unwrap() {
        "unanswered" => None,
        "refused" => Some(StatusCode::UNPROCESSABLE_ENTITY.into_response()),
        "unavailable" => Some(StatusCode::SERVICE_UNAVAILABLE.into_response()),
        _ => Some(StatusCode::OK.into_response()),
    });
    for order in ["unanswered", "refused", "unavailable"] {
        place_edit_and_cancel(&api, order).await;
    }
    trade(&api, 0..20).await;
    assert_in_order(&accepted(&receiver, 60).await);
    until("two have been retried", async || receiver.record.lock().failed.len() >= 5).await;
    assert!(receiver.record.lock().failed.iter().all(|delivery| delivery.json()["data"]["version"] == 1));

    receiver.answer_all(StatusCode::OK);
    assert_in_order(&accepted(&receiver, 69).await);
    assert_eq!(status_with_backlog(&api, 0).await["last_error"]["message"], "timed out");
}

/// Makes a backlog of bad orders with a good one last, and returns once the good one's events have been accepted.
async fn send_a_good_order_behind(bad_orders: usize, answer: Option<StatusCode>) -> (Stack, Service, Receiver) {
    let (stack, api, receiver) = start().await;
    receiver.answer(move |delivery| {
        let is_good = delivery.json()["data"]["order_id"] == "good";
        if is_good { Some(StatusCode::OK) } else { answer }.map(IntoResponse::into_response)
    });
    stack.execute("UPDATE webhook_destinations SET paused_ms = 1").await;
    stream::iter(0..bad_orders)
        .for_each_concurrent(16, async |order| place(&api, &format!("dispatches/{order}")).await)
        .await;
    place_edit_and_cancel(&api, "good").await;
    api.post("/v1/webhooks/resume", json!({})).await.is(204);
    assert_in_order(&accepted(&receiver, 3).await);
    (stack, api, receiver)
}

#[tokio::test]
async fn a_good_order_does_not_wait_for_requests_that_hang_to_time_out() {
    let (_stack, api, receiver) = send_a_good_order_behind(150, None).await;
    assert_eq!(api.metric("nearhand_webhook_attempts_total{outcome=\"unavailable\"}").await, 0.0);
    until("every bad order has been sent", async || receiver.record.lock().failed.len() >= 150).await;
}

#[tokio::test]
async fn a_good_order_is_sent_though_bad_ones_make_the_receiver_seem_down() {
    // A few at a time, it would take minutes to get through these.
    send_a_good_order_behind(600, Some(StatusCode::BAD_GATEWAY)).await;
}

#[tokio::test]
async fn a_dead_receiver_holds_up_no_other_and_gets_everything_once_it_is_back() {
    let (stack, alive, port) = (Stack::new().await, Receiver::start().await, free_port());
    let dead = format!("http://127.0.0.1:{port}/hooks?key=hunter2");
    let api = serve(&stack, &["--webhook", &dead, "--webhook", &alive.url]).await;
    trade(&api, 0..40).await;
    assert_in_order(&accepted(&alive, 120).await);
    until("it is known to be down", async || stack.count("webhook_cursors WHERE unavailable >= 8").await == 1).await;
    let error = status_with_backlog(&api, 120).await["last_error"]["message"].to_string();
    assert!(error.contains("refused") && !(error + &api.log()).contains("hunter2"));

    let back = Receiver::on_port(port).await;
    assert_in_order(&accepted(&back, 120).await);
    status_with_backlog(&api, 0).await;
    assert_eq!(back.record.lock().accepted.len(), 120);
}

#[tokio::test]
async fn retries_do_not_wait_out_their_backoff_once_the_receiver_accepts_again() {
    let (stack, api, receiver) = start().await;
    receiver.answer_all(StatusCode::INTERNAL_SERVER_ERROR);
    trade(&api, 0..3).await;
    // As after a long outage. A retry that was under way meanwhile comes due soon, and is put off the next time round.
    let far_off = "due_ms = 9000000000000";
    until("every retry is far off", async || {
        let settled = stack.count(&format!("webhook_retries WHERE {far_off}")).await == 3;
        stack.execute(&format!("UPDATE webhook_retries SET {far_off}")).await;
        settled
    })
    .await;
    receiver.answer_all(StatusCode::OK);
    place(&api, "dispatches/next").await;
    assert_in_order(&accepted(&receiver, 10).await);
}

#[tokio::test]
async fn retry_after_is_obeyed_for_every_order() {
    let (_stack, api, receiver) = start().await;
    let mut refusal = Some((StatusCode::TOO_MANY_REQUESTS, [("retry-after", "3")]).into_response());
    receiver.answer(move |_| Some(refusal.take().unwrap_or_default()));
    place(&api, "dispatches/1").await;
    until("the answer is known", async || api.get("/v1/webhooks").await.ok()["webhooks"][0]["last_error"].is_object())
        .await;
    place(&api, "dispatches/2").await;
    accepted(&receiver, 2).await;
    let record = receiver.record.lock();
    assert!(record.accepted[0].at.duration_since(record.failed[0].at).as_secs_f64() > 2.9);
}

#[tokio::test]
async fn a_redirect_is_not_followed_and_an_endless_answer_is_not_read() {
    let (_stack, api, receiver) = start().await;
    let elsewhere = Receiver::start().await;
    let mut redirect = Some((StatusCode::TEMPORARY_REDIRECT, [("location", elsewhere.url.clone())]).into_response());
    let endless = || Body::from_stream(stream::repeat(Ok::<_, Infallible>("more ".repeat(1000)))).into_response();
    receiver.answer(move |_| Some(redirect.take().unwrap_or_else(endless)));
    place_edit_and_cancel(&api, "1").await;
    assert_eq!(
        in_brief(&accepted(&receiver, 3).await, &["type"]),
        ["dispatch.searching", "dispatch.updated", "dispatch.cancelled"]
    );
    assert_eq!(status_with_backlog(&api, 0).await["last_error"]["message"], "answered 307");
    assert!(elsewhere.record.lock().accepted.is_empty());
}

#[tokio::test]
async fn instances_share_a_destination_and_an_emptied_redis_repeats_nothing() {
    let (stack, first, receiver) = start().await;
    let second = serve(&stack, &["--webhook", &receiver.url]).await;
    tokio::join!(trade(&first, 0..15), trade(&second, 15..30));
    stack.redis.empty();
    trade(&second, 30..40).await;
    assert_in_order(&accepted(&receiver, 120).await);
    status_with_backlog(&second, 0).await;
    assert_eq!(receiver.record.lock().accepted.len(), 120);
}

#[tokio::test]
async fn another_instance_goes_on_from_a_sender_that_is_killed() {
    let (stack, mut doomed, receiver) = start().await;
    // It dies with some events delivered, some to be retried and some under way.
    let mut attempts = 0;
    receiver.answer(move |_| {
        attempts += 1;
        let status = if attempts % 3 == 0 { StatusCode::INTERNAL_SERVER_ERROR } else { StatusCode::OK };
        (attempts < 40).then(|| status.into_response())
    });
    trade(&doomed, 0..40).await;
    accepted(&receiver, 20).await;
    let heir = serve(&stack, &["--webhook", &receiver.url]).await;
    doomed.signal(Signal::KILL);
    doomed.exit_status().await;
    stack.redis.empty();
    receiver.answer_all(StatusCode::OK);
    trade(&heir, 40..50).await;
    assert_in_order(&accepted(&receiver, 150).await);
    status_with_backlog(&heir, 0).await;
}
