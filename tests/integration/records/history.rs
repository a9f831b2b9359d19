//! Past orders, put into SQL as an upgrade finds them: with no text and no outcome.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::harness::{Api, Stack, until};

pub struct PastOrder {
    pub id: String,
    pub created_at: Timestamp,
    pub closed_at: Timestamp,
    pub state: &'static str,
    pub restaurant: &'static str,
    pub details: Value,
}

/// No text of theirs may hold a `'`.
pub async fn add_history(stack: &Stack, api: &Api, orders: &[PastOrder]) {
    api.put("dispatches/model", json!({"pickup": {"lat": 1, "lon": 1}, "dropoff": {"lat": 1.01, "lon": 1}}))
        .await
        .is(201);
    api.post("dispatches/model/cancel", json!({})).await.ok();
    let select = sqlx::query_scalar("SELECT body FROM dispatches WHERE order_id = 'model'");
    let model: String = select.fetch_one(stack.connect().await.pool()).await.unwrap();
    api.delete("dispatches/model").await.is(204);

    let mut body: Value = serde_json::from_str(&model).unwrap();
    let (mut dispatches, mut events) = (Vec::new(), Vec::new());
    for (PastOrder { id, created_at, closed_at, state, restaurant, details }, event) in orders.iter().zip(1..) {
        let own = json!({"order_id": id, "created_at": created_at, "updated_at": closed_at, "state": state,
            "restaurant_id": restaurant, "details": details.to_string()});
        body.as_object_mut().unwrap().extend(own.as_object().unwrap().clone());
        let (created_ms, closed_ms) = (created_at.as_millisecond(), closed_at.as_millisecond());
        dispatches.push(format!("('default', '{id}', '{state}', '{restaurant}', {created_ms}, {closed_ms}, '{body}')"));
        events.push(format!("('default', -{event}, 0, '{id}', 'dispatch.{state}', {closed_ms}, 'unknown', '{{}}')"));
    }
    let (dispatches, events) = (dispatches.join(","), events.join(","));
    stack
        .execute(&format!(
            "INSERT INTO dispatches (fleet, order_id, state, restaurant_id, created_ms, closed_ms, body) VALUES {dispatches};
            INSERT INTO order_events (fleet, id, previous_id, order_id, type, at_ms, actor_role, data) VALUES {events};
            UPDATE trail_progress SET backfilled_to = ''"
        ))
        .await;
    until("they are recorded", async || api.get("dispatches?q=model").await.status == 200).await;
}
