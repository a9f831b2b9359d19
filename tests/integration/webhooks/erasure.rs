//! Orders and riders that are erased while their events are on the way.

use axum::http::StatusCode;
use serde_json::{Value, json};

use super::{Receiver, accepted, in_brief, place, place_edit_and_cancel, serve, start, status_with_backlog};
use crate::harness::{Api, Stack, until};

const PERSONAL: [&str; 4] = ["rider-zq7", "1.2345678", "1.0007", "Quince"];

/// Makes four events, which hold all of [`PERSONAL`].
async fn deliver(api: &Api, order: &str) {
    let path = format!("dispatches/{order}");
    api.ping("rider-zq7", 1.0007, 1.0).await.ok();
    let dropoff = json!({"lat": 1.234_567_8, "lon": 1});
    let order =
        json!({"pickup": {"lat": 1, "lon": 1}, "dropoff": dropoff, "rider_id": "rider-zq7", "auto_accept": true});
    api.put(&path, order).await.is(201);
    api.as_rider("rider-zq7").post(&format!("{path}/pickup"), json!({})).await.ok();
    api.post(&format!("{path}/cancel"), json!({"reason": "Nobody at 12 Quince Lane"})).await.ok();
}

async fn events_holding(stack: &Stack, text: &str) -> i64 {
    let columns = ["rider_id", "lat", "actor_name", "given_reason", "data"];
    let holds = columns.map(|column| format!("CAST({column} AS TEXT) LIKE '%{text}%'"));
    stack.count(&format!("order_events WHERE {}", holds.join(" OR "))).await
}

#[tokio::test]
async fn an_order_that_is_erased_as_it_closes_is_still_heard_to_close() {
    let (stack, api, receiver) = start().await;
    for order in 0..30 {
        place_edit_and_cancel(&api, &order.to_string()).await;
        api.delete(&format!("dispatches/{order}")).await.is(204);
    }
    let events = accepted(&receiver, 90).await;
    assert_eq!(events.iter().filter(|event| event["type"] == "dispatch.cancelled").count(), 30);
    until("nothing is left", async || stack.count("order_events").await == 0).await;
}

#[tokio::test]
async fn a_receiver_that_is_down_later_hears_each_step_of_an_erased_order_and_nothing_personal() {
    let (stack, api, receiver) = start().await;
    receiver.answer_all(StatusCode::SERVICE_UNAVAILABLE);
    deliver(&api, "1").await;
    until("the event is a retry", async || stack.count("webhook_retries").await == 1).await;
    for text in PERSONAL {
        assert!(events_holding(&stack, text).await > 0, "{text}");
    }
    api.delete("dispatches/1").await.is(204);
    for text in PERSONAL {
        assert_eq!(events_holding(&stack, text).await, 0, "{text}");
    }

    // A new order with its id has a past of its own, and its events come after the old one's.
    api.put("dispatches/1", json!({"pickup": {"lat": 50, "lon": 50}})).await.is(201);
    assert_eq!(api.get("dispatches/1/timeline").await.each("steps", "type"), ["dispatch.searching"]);
    assert_eq!(api.get("log").await.each("events", "type"), ["dispatch.searching"]);
    receiver.answer_all(StatusCode::OK);
    let events = accepted(&receiver, 5).await;
    let states = ["searching", "assigned", "picked_up", "cancelled", "searching"];
    assert_eq!(in_brief(&events, &["order_id", "type"]), states.map(|state| format!("1 dispatch.{state}")));
    assert_eq!(json!([events[3]["data"]["erased"], events[3]["data"]["version"]]), json!([true, 4]));
    assert_eq!(events[4]["data"]["erased"], Value::Null);
    let heard = json!(events).to_string();
    assert!(PERSONAL.iter().all(|text| !heard.contains(text)), "{heard}");
    until("only the new order's is left", async || stack.count("order_events").await == 1).await;
}

#[tokio::test]
async fn an_expired_orders_events_wait_for_the_slowest_destination() {
    let (stack, quick, slow) = (Stack::new().await, Receiver::start().await, Receiver::start().await);
    slow.answer_all(StatusCode::BAD_REQUEST);
    let api = serve(&stack, &["--webhook", &slow.url, "--webhook", &quick.url, "--keep-dispatches", "1s"]).await;
    place_edit_and_cancel(&api, "1").await;
    accepted(&quick, 3).await;
    until("the order has expired", async || stack.count("dispatches").await == 0).await;
    assert_eq!(events_holding(&stack, "Out of stock").await, 0);
    api.get("log?after=0").await.is(410);

    slow.answer_all(StatusCode::OK);
    place(&api, "dispatches/2").await;
    assert!(in_brief(&accepted(&slow, 4).await, &["order_id", "type"]).contains(&"1 dispatch.cancelled".into()));
    until("they are gone", async || stack.count("order_events WHERE order_id = '1'").await == 0).await;
}

#[tokio::test]
async fn nothing_is_kept_for_ever_or_for_a_destination_that_was_given_up() {
    let (stack, api, receiver) = start().await;
    receiver.answer_all(StatusCode::BAD_REQUEST);
    for order in ["old", "recent"] {
        place_edit_and_cancel(&api, order).await;
        api.delete(&format!("dispatches/{order}")).await.is(204);
    }
    stack.execute("UPDATE order_events SET erased_ms = erased_ms - 8 * 86400000 WHERE order_id = 'old'").await;
    until("the old one has gone", async || stack.count("order_events").await == 3).await;
    status_with_backlog(&api, 3).await;

    drop(api);
    stack.execute("UPDATE webhook_destinations SET seen_ms = seen_ms - 2 * 86400000").await;
    let api = stack.serve().await;
    place_edit_and_cancel(&api, "new").await;
    api.delete("dispatches/new").await.is(204);
    assert_eq!(stack.count("order_events WHERE order_id = 'new'").await, 0);
    until("the recent one has gone", async || stack.count("order_events").await == 0).await;
}

#[tokio::test]
async fn events_that_a_sender_has_loaded_lose_a_rider_who_is_erased() {
    let (stack, receiver) = (Stack::new().await, Receiver::start().await);
    let api = serve(&stack, &["--webhook", &receiver.url]).await;
    let release = receiver.hold_answers().await;
    deliver(&api, "1").await;
    // It is loaded after the others, and overtakes them.
    place(&api, "dispatches/2").await;
    api.post("dispatches/2/cancel", json!({})).await.ok();
    accepted(&receiver, 2).await;
    api.delete("riders/rider-zq7?erase=true").await.is(204);
    // The sender looks again as often as it saves.
    for _ in 0..3 {
        stack.execute("UPDATE webhook_cursors SET unavailable = 1").await;
        until("it has saved", async || stack.count("webhook_cursors WHERE unavailable = 0").await == 1).await;
    }
    drop(release);
    let events = accepted(&receiver, 6).await;
    assert!(in_brief(&events, &["order_id", "type"]).contains(&"1 dispatch.cancelled".into()));
    assert!(!json!(events).to_string().contains("rider-zq7"), "{events:?}");
}
