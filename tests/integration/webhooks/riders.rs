//! Rider and zone events, which come from the stream.

use axum::{http::StatusCode, response::IntoResponse};
use serde_json::json;
use standardwebhooks::Webhook;

use super::{Receiver, WEBHOOK_SECRET, accepted, in_brief, place, serve};
use crate::harness::{Stack, square, until};

async fn heard(receiver: &Receiver, count: usize) -> Vec<String> {
    in_brief(&accepted(receiver, count).await, &["type", "rider_id", "zone_id"])
}

#[tokio::test]
async fn rider_and_zone_events_are_sent_from_now_on_with_a_gap_when_redis_is_emptied() {
    let ((stack, before), receiver) = (Stack::with_service().await, Receiver::start().await);
    before.configure(json!({"stale_after_s": 600})).await;
    before.put("/v1/zones/park", json!({"name": "Park", "geometry": square(0.0, 0.0, 2.0)})).await.ok();
    before.ping("early", 5.0, 5.0).await.ok();
    let api = serve(&stack, &["--webhook", &receiver.url, "--webhook-types", "rider,zone"]).await;
    place(&api, "dispatches/unwanted").await;
    api.post("dispatches/unwanted/cancel", json!({})).await.ok();
    until("she has entered", async || {
        api.ping("ann", 1.0, 1.0).await.ok();
        receiver.record.lock().accepted.len() >= 2
    })
    .await;
    assert_eq!(heard(&receiver, 2).await, ["rider.online ann", "zone.entered ann park"]);
    let first = receiver.record.lock().accepted[0].clone();
    Webhook::new(WEBHOOK_SECRET).unwrap().verify(&first.body, &first.headers).unwrap();

    stack.redis.empty();
    until("he is online", async || api.ping("bob", 5.0, 5.0).await.status == 200).await;
    until("both have come", async || {
        let since = heard(&receiver, 2).await.split_off(2);
        since.contains(&"stream.gap".into()) && since.contains(&"rider.online bob".into())
    })
    .await;
}

#[tokio::test]
async fn a_rider_event_that_is_always_refused_gives_way_to_a_gap() {
    let (stack, receiver) = (Stack::new().await, Receiver::start().await);
    receiver.answer(|delivery| {
        let is_refused = delivery.json()["data"]["rider_id"] == "ann";
        Some(if is_refused { StatusCode::BAD_REQUEST } else { StatusCode::OK }.into_response())
    });
    let api = serve(&stack, &["--webhook", &receiver.url, "--webhook-types", "rider.online"]).await;
    api.ping("ann", 1.0, 1.0).await.ok();
    until("it has been refused", async || !receiver.record.lock().failed.is_empty()).await;
    api.ping("bob", 1.0, 1.0).await.ok();
    assert_eq!(heard(&receiver, 2).await, ["stream.gap", "rider.online bob"]);
}
