//! Busy riders ping one by one, as phones do, and learn from the answer which of their orders comes next.

use std::collections::BTreeSet;

use futures_util::{StreamExt, TryStreamExt, stream};
use reqwest::{Method, StatusCode};
use serde::Deserialize;

use super::{Simulation, TICKS_PER_PING, conduct::CurrentOrder, customer::Customer, rider::Rider};
use crate::{
    commands::client::{CALLS_AT_ONCE, is_refusal},
    events::State,
    ids::OrderId,
};

#[derive(Deserialize)]
struct HeldOrder {
    order_id: OrderId,
    state: State,
    rider_id: String,
    #[serde(flatten)]
    customer: Customer,
}

#[derive(Default, Deserialize)]
struct Receipt {
    outcome: String,
    dispatch: Option<CurrentOrder>,
}

impl Simulation {
    /// Returns the number of each rider that pinged, with the order that it is to attend to.
    pub(super) async fn ping_busy_riders(&mut self, turn: usize) -> anyhow::Result<Vec<(usize, CurrentOrder)>> {
        let due = self.find_busy_riders(turn).await?;
        let pings = stream::iter(due).map(|number| self.ping(number)).buffered(CALLS_AT_ONCE);
        let receipts: Vec<_> = pings.try_collect().await?;
        self.fixes += receipts.iter().filter(|(_, receipt)| receipt.outcome == "applied").count();
        Ok(receipts.into_iter().filter_map(|(number, receipt)| Some((number, receipt.dispatch?))).collect())
    }

    /// Notes who is busy, and returns those whose turn it is to ping. One with an offer does not wait for its turn.
    async fn find_busy_riders(&mut self, turn: usize) -> anyhow::Result<BTreeSet<usize>> {
        let held = self.held_orders().await?;
        for rider in &mut self.riders {
            rider.is_busy = false;
        }
        let mut due = BTreeSet::new();
        self.customers.clear();
        for HeldOrder { order_id, state, rider_id, customer } in held {
            self.customers.insert(order_id, customer);
            let Some(number) = Rider::number_of(&rider_id) else { continue };
            let Some(rider) = self.riders.get_mut(number) else { continue };
            rider.is_busy = true;
            if !rider.is_silent() && (state == State::Offered || number % TICKS_PER_PING == turn) {
                due.insert(number);
            }
        }
        for rider in self.riders.iter_mut().filter(|rider| !rider.is_busy) {
            rider.next_stop = None;
        }
        Ok(due)
    }

    async fn ping(&self, number: usize) -> anyhow::Result<(usize, Receipt)> {
        let rider = &self.riders[number];
        let url = self.client.fleet_url(&self.fleet, &["riders", &rider.id(), "location"]);
        let receipt = match self.client.send(Method::POST, url, Some(&rider.location())).await {
            // It has just lost its last order, outside the fleet's `service_area`.
            Err(error) if is_refusal(&error, StatusCode::UNPROCESSABLE_ENTITY) => Receipt::default(),
            answer => serde_json::from_value(answer?)?,
        };
        Ok((number, receipt))
    }

    async fn held_orders(&self) -> anyhow::Result<Vec<HeldOrder>> {
        let (mut held, mut cursor) = (Vec::new(), None::<String>);
        loop {
            let mut url = self.client.fleet_url(&self.fleet, &["dispatches"]);
            url.set_query(Some("state=offered,assigned,picked_up,returning&limit=1000"));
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
