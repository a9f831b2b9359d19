//! Places orders, and has the simulated riders answer and deliver them.

use futures_util::{StreamExt, TryStreamExt, stream};
use rand::RngExt;
use reqwest::{Method, StatusCode};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Simulation, TICK, rider::Rider};
use crate::{
    client::Refused,
    ids::{OrderId, RiderId},
    spatial::Position,
};

const DECLINED_SHARE: f64 = 0.1;
const CALLS_AT_ONCE: usize = 32;

/// A request below the fleet's `dispatches`.
type Call = (Method, Vec<String>, Value);

/// What a simulated rider needs to know of a dispatch that it holds.
#[derive(Deserialize)]
struct HeldOrder {
    order_id: OrderId,
    state: Stage,
    rider_id: Option<RiderId>,
    pickup: Position,
    dropoff: Option<Position>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Stage {
    Offered,
    Assigned,
    PickedUp,
}

impl Simulation {
    pub(super) async fn trade(&mut self) -> anyhow::Result<()> {
        let mut calls = self.new_orders();
        calls.extend(self.answers().await?);
        let this = &*self;
        let sent = stream::iter(calls).map(async |(method, path, body)| {
            let path: Vec<_> = ["dispatches"].into_iter().chain(path.iter().map(String::as_str)).collect();
            match this.call(method, &path, &body).await {
                // The offer lapsed, or a dispatcher stepped in.
                Err(error) if error.downcast_ref::<Refused>().is_some_and(|no| no.status == StatusCode::CONFLICT) => {
                    Ok(0)
                }
                answer => answer.map(|dispatch| usize::from(dispatch["state"] == "completed")),
            }
        });
        let completed: Vec<_> = sent.buffer_unordered(CALLS_AT_ONCE).try_collect().await?;
        self.delivered += completed.iter().sum::<usize>();
        Ok(())
    }

    fn new_orders(&mut self) -> Vec<Call> {
        let due = self.orders_per_minute * TICK.as_secs_f64() / 60.0;
        let count = due as usize + usize::from(self.random.random_bool(due.fract()));
        let order = |_| {
            let (id, pickup) = &self.restaurants[self.random.random_range(0..self.restaurants.len())];
            let dropoff = pickup.travel(self.random.random_range(0.0..360.0), self.random.random_range(200.0..1200.0));
            let body = match id {
                Some(id) => json!({ "restaurant_id": id, "dropoff": dropoff }),
                None => json!({ "pickup": pickup, "dropoff": dropoff }),
            };
            self.placed += 1;
            // Not from the seed, so that a second run does not repeat the first's ids.
            (Method::PUT, vec![format!("sim-{:010x}", rand::random::<u64>() >> 24)], body)
        };
        (0..count).map(order).collect()
    }

    /// Steers each rider by the dispatch that it holds, and returns what they have to report.
    async fn answers(&mut self) -> anyhow::Result<Vec<Call>> {
        let (mut calls, held) = (Vec::new(), self.held().await?);
        self.riders.iter_mut().for_each(|rider| rider.errand = None);
        for HeldOrder { order_id, state, rider_id, pickup, dropoff } in held {
            let number = rider_id.as_ref().and_then(|id| Rider::number_of(id.as_str()));
            let Some(rider) = number.and_then(|number| self.riders.get_mut(number)) else { continue };
            let stop = dropoff.filter(|_| state == Stage::PickedUp).unwrap_or(pickup);
            rider.errand = Some(stop);
            let action = match state {
                Stage::Offered if self.random.random_bool(DECLINED_SHARE) => "decline",
                Stage::Offered => "accept",
                _ if !rider.is_at(stop) => continue,
                Stage::Assigned => "pickup",
                Stage::PickedUp => "complete",
            };
            calls.push((Method::POST, vec![order_id.to_string(), action.into()], json!({ "rider_id": rider_id })));
        }
        Ok(calls)
    }

    async fn held(&self) -> anyhow::Result<Vec<HeldOrder>> {
        let (mut held, mut cursor) = (Vec::new(), None::<String>);
        loop {
            let mut url = self.client.url(&["fleets", self.fleet.as_str(), "dispatches"]);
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
