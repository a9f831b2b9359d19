//! Places orders, and has the simulated riders answer and deliver them.

use futures_util::{StreamExt, TryStreamExt, stream};
use rand::RngExt;
use reqwest::{Method, StatusCode};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Orders, Simulation, TAG, TICK, rider::Rider};
use crate::{
    client::{CALLS_AT_ONCE, is_refusal},
    ids::{OrderId, RiderId},
    spatial::Position,
};

const DECLINED_SHARE: f64 = 0.1;

/// A request about one order.
struct Call {
    order_id: String,
    /// Such as `accept`. With none, the order is placed.
    action: Option<&'static str>,
    body: Value,
}

/// What a simulated rider needs to know of a dispatch that it holds.
#[derive(Deserialize)]
struct HeldOrder {
    order_id: OrderId,
    state: Stage,
    rider_id: Option<RiderId>,
    pickup: Position,
    dropoff: Option<Position>,
    tags: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Stage {
    Offered,
    Assigned,
    PickedUp,
}

impl Simulation {
    pub(super) async fn work_orders(&mut self) -> anyhow::Result<()> {
        let mut calls = self.new_orders();
        calls.extend(self.answers().await?);
        let sent = stream::iter(calls).map(|call| self.send(call)).buffer_unordered(CALLS_AT_ONCE);
        let dispatches: Vec<_> = sent.try_collect().await?;
        self.delivered += dispatches.iter().flatten().filter(|dispatch| dispatch["state"] == "completed").count();
        Ok(())
    }

    /// Returns the dispatch, unless the offer had lapsed or a dispatcher had stepped in.
    async fn send(&self, Call { order_id, action, body }: Call) -> anyhow::Result<Option<Value>> {
        let (method, path) = match action {
            Some(action) => (Method::POST, vec!["dispatches", &order_id, action]),
            None => (Method::PUT, vec!["dispatches", &order_id]),
        };
        match self.client.send(method, self.client.fleet_url(&self.fleet, &path), Some(&body)).await {
            Err(error) if is_refusal(&error, StatusCode::CONFLICT) => Ok(None),
            answer => answer.map(Some),
        }
    }

    fn new_orders(&mut self) -> Vec<Call> {
        let due = self.orders_per_minute * TICK.as_secs_f64() / 60.0;
        let count = due as usize + usize::from(self.random.random_bool(due.fract()));
        let tags: Vec<_> = self.orders.tag().into_iter().collect();
        let order = |_| {
            let (id, pickup) = &self.restaurants[self.random.random_range(0..self.restaurants.len())];
            let dropoff = pickup.travel(self.random.random_range(0.0..360.0), self.random.random_range(200.0..1200.0));
            let dropoff = self.ground.on_road(dropoff).unwrap_or(dropoff);
            let body = match id {
                Some(id) => json!({ "restaurant_id": id, "dropoff": dropoff, "tags": tags }),
                None => json!({ "pickup": pickup, "dropoff": dropoff, "tags": tags }),
            };
            self.placed += 1;
            // Not from the seed, so that a second run does not repeat the first's ids.
            Call { order_id: format!("sim-{:010x}", rand::random::<u64>() >> 24), action: None, body }
        };
        (0..count).map(order).collect()
    }

    /// Steers each rider by the dispatch that it holds, and returns what they have to report.
    async fn answers(&mut self) -> anyhow::Result<Vec<Call>> {
        let (mut calls, held) = (Vec::new(), self.held().await?);
        self.riders.iter_mut().for_each(|rider| rider.next_stop = None);
        for HeldOrder { order_id, state, rider_id, pickup, dropoff, tags } in held {
            let number = rider_id.as_ref().and_then(|id| Rider::number_of(id.as_str()));
            let Some(rider) = number.and_then(|number| self.riders.get_mut(number)) else { continue };
            let stop = dropoff.filter(|_| state == Stage::PickedUp).unwrap_or(pickup);
            let may_take = self.orders != Orders::Own || tags.iter().any(|tag| tag == TAG);
            rider.next_stop = may_take.then_some(stop);
            let action = match state {
                Stage::Offered if !may_take || self.random.random_bool(DECLINED_SHARE) => "decline",
                Stage::Offered => "accept",
                _ if !may_take => "reassign",
                _ if !rider.is_at(stop) => continue,
                Stage::Assigned => "pickup",
                Stage::PickedUp => "complete",
            };
            calls.push(Call {
                order_id: order_id.to_string(),
                action: Some(action),
                body: json!({ "rider_id": rider_id }),
            });
        }
        Ok(calls)
    }

    async fn held(&self) -> anyhow::Result<Vec<HeldOrder>> {
        let (mut held, mut cursor) = (Vec::new(), None::<String>);
        loop {
            let mut url = self.client.fleet_url(&self.fleet, &["dispatches"]);
            url.set_query(Some("state=offered,assigned,picked_up&limit=1000"));
            url.query_pairs_mut().extend_pairs(cursor.map(|cursor| ("cursor", cursor)));
            let mut page = self.client.send(Method::GET, url, None).await?;
            held.append(&mut serde_json::from_value(page["dispatches"].take())?);
            cursor = page["next_cursor"].as_str().map(String::from);
            if cursor.is_none() {
                return Ok(held);
            }
        }
    }
}
