//! A receiver that answers 410.

use axum::http::StatusCode;
use serde_json::{Value, json};

use super::{Receiver, accepted, in_brief, place, place_edit_and_cancel, serve, status_with_backlog};
use crate::harness::{Api, Stack, until};

async fn is_paused(api: &Api) -> bool {
    api.get("/v1/webhooks").await.ok()["webhooks"][0]["paused_at"].is_string()
}

#[tokio::test]
async fn a_destination_that_is_gone_is_sent_nothing_until_it_is_resumed_and_then_its_whole_backlog() {
    let (stack, gone, other) = (Stack::new().await, Receiver::start().await, Receiver::start().await);
    gone.answer_all(StatusCode::GONE);
    let args = ["--webhook", &gone.url, "--webhook", &other.url, "--webhook-types", "dispatch,rider.online"];
    let api = serve(&stack, &args).await;
    place_edit_and_cancel(&api, "1").await;
    until("it is paused", async || is_paused(&api).await).await;
    assert_eq!(status_with_backlog(&api, 3).await["last_error"]["message"], "answered 410");

    gone.answer_all(StatusCode::OK);
    let second = serve(&stack, &args).await;
    second.put("/v1/fleets/north", json!({})).await.ok();
    place(&second, "/v1/fleets/north/dispatches/2").await;
    second.ping("ann", 5.0, 5.0).await.ok();
    until("the other has heard of both", async || {
        let heard = in_brief(&accepted(&other, 0).await, &["order_id", "rider_id"]);
        heard.contains(&"2".into()) && heard.contains(&"ann".into())
    })
    .await;
    status_with_backlog(&second, 4).await;
    let sent = |receiver: &Receiver| {
        let record = receiver.record.lock();
        record.failed.len() + record.accepted.len()
    };
    assert_eq!(sent(&gone), 1);

    second.post("/v1/webhooks/resume", json!({})).await.is(204);
    assert_eq!(status_with_backlog(&api, 0).await["paused_at"], Value::Null);
    until("it has heard of her", async || in_brief(&accepted(&gone, 4).await, &["rider_id"]).contains(&"ann".into()))
        .await;
    let mut of_first = in_brief(&accepted(&gone, 5).await, &["order_id", "type"]);
    of_first.retain(|line| line.starts_with("1 "));
    assert_eq!(of_first, ["1 dispatch.searching", "1 dispatch.updated", "1 dispatch.cancelled"]);
}

#[tokio::test]
async fn a_rider_event_pauses_it_too_and_is_not_sent_if_its_rider_is_erased_meanwhile() {
    let (stack, receiver) = (Stack::new().await, Receiver::start().await);
    receiver.answer_all(StatusCode::GONE);
    let api = serve(&stack, &["--webhook", &receiver.url, "--webhook-types", "rider.online"]).await;
    api.place(["ann", "bob"].map(|rider| (rider.into(), 1.0, 1.0))).await;
    until("it is paused", async || is_paused(&api).await).await;
    api.delete("riders/ann?erase=true").await.is(204);

    receiver.answer_all(StatusCode::OK);
    api.post("/v1/webhooks/resume", json!({})).await.is(204);
    let mut heard = in_brief(&accepted(&receiver, 3).await, &["type", "rider_id"]);
    heard.sort();
    // Her coming online, and her going offline as she was deleted.
    assert_eq!(heard, ["rider.online bob", "stream.gap", "stream.gap"]);
}
