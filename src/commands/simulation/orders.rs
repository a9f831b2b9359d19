//! Places orders, and has the simulated riders answer and deliver them.

use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use rand::RngExt;
use reqwest::{Method, StatusCode};
use serde_json::{Value, json};

use super::{
    Simulation, TICK,
    conduct::{Action, CurrentOrder, ORDER_ID_PREFIX, shortened},
    customer,
    habits::Habits,
};
use crate::commands::client::{CALLS_AT_ONCE, is_refusal};

/// A request about one order.
struct Call {
    order_id: String,
    kind: CallKind,
    body: Value,
}

enum CallKind {
    Place,
    Edit,
    Act(Action),
}

impl Simulation {
    pub(super) async fn work_orders(&mut self, turn: usize) -> anyhow::Result<()> {
        let mut calls = self.new_orders();
        calls.extend(self.answers(turn).await?);
        let sent = stream::iter(calls).map(|call| self.send(call)).buffer_unordered(CALLS_AT_ONCE);
        let dispatches: Vec<_> = sent.try_collect().await?;
        self.delivered += dispatches.iter().flatten().filter(|dispatch| dispatch["state"] == "completed").count();
        Ok(())
    }

    /// Returns the dispatch, unless the offer had lapsed or a dispatcher had stepped in.
    async fn send(&self, Call { order_id, kind, body }: Call) -> anyhow::Result<Option<Value>> {
        let is_completion = matches!(kind, CallKind::Act(Action::Complete));
        let (method, path): (_, Vec<&str>) = match kind {
            CallKind::Place => (Method::PUT, vec!["dispatches", &order_id]),
            CallKind::Edit => (Method::PATCH, vec!["dispatches", &order_id]),
            CallKind::Act(action) => (Method::POST, vec!["dispatches", &order_id, action.into()]),
        };
        match self.client.send(method, self.client.fleet_url(&self.fleet, &path), Some(&body)).await {
            Err(error) if is_refusal(&error, StatusCode::CONFLICT) => Ok(None),
            // Staff have just changed its code, or what it needs. The rider tries again at its next ping.
            Err(error) if is_completion && is_refusal(&error, StatusCode::UNPROCESSABLE_ENTITY) => Ok(None),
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
            let mut body = match id {
                Some(id) => json!({ "restaurant_id": id, "dropoff": dropoff, "tags": tags }),
                None => json!({ "pickup": pickup, "dropoff": dropoff, "tags": tags }),
            };
            customer::add_demands(&mut body, &mut self.random);
            self.placed += 1;
            // Not from the seed, so that a second run does not repeat the first's ids.
            let order_id = format!("{ORDER_ID_PREFIX}{:010x}", rand::random::<u64>() >> 24);
            Call { order_id, kind: CallKind::Place, body }
        };
        (0..count).map(order).collect()
    }

    /// Steers each busy rider by the answer to its ping, and returns what riders and kitchens have to report.
    async fn answers(&mut self, turn: usize) -> anyhow::Result<Vec<Call>> {
        let mut calls = Vec::new();
        for (number, order) in self.ping_busy_riders(turn).await? {
            let rider = &mut self.riders[number];
            let Some(action) = rider.follow(&order, self.orders, &mut self.random) else { continue };
            let (order_id, mut body) = (order.order_id.to_string(), json!({ "rider_id": rider.id() }));
            match (action, self.customers.get(&order.order_id)) {
                (Action::Accept, _) => calls.extend(self.delay_now_and_then(&order)),
                (Action::Complete, Some(customer)) => customer.add_proof(&mut body),
                (Action::Fail, _) => customer::add_cause(&mut body, &mut self.random),
                _ => (),
            }
            calls.push(Call { order_id, kind: CallKind::Act(action), body });
        }
        Ok(calls)
    }

    /// A late kitchen says so only once a rider has accepted.
    fn delay_now_and_then(&mut self, order: &CurrentOrder) -> Option<Call> {
        let delay_s = Habits::Real.kitchen_delay_s(&mut self.random);
        let is_late = delay_s > 0.0 && order.is_made_up();
        is_late.then(|| Call {
            order_id: order.order_id.to_string(),
            kind: CallKind::Edit,
            body: json!({ "ready_at": Timestamp::now() + shortened(delay_s) }),
        })
    }
}
