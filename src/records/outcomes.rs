//! Outcomes: how each order ended, in figures that name no order, rider or place, and so can outlast it.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::days;
use crate::{
    dispatch::{Dispatch, LogEvent, OrderLog, State, StopAction},
    ids::{FleetId, OrderId, RestaurantId},
    store::{OnConflict, Result, Sql, Transaction, json, table_row},
};

/// The event that closed an order.
#[derive(Clone, Copy)]
pub struct Closing {
    pub event_id: i64,
    /// On steady time, as the end of its last stint is.
    pub at_ms: i64,
}

table_row! {
    /// A row, as its migration describes it.
    pub struct Outcome<'a> in "outcomes" {
        pub id: i64,
        closed_ms: i64,
        restaurant_id: &'a str,
        state: &'static str,
        pub on_time: Option<i32>,
        cash_collected: Option<i64>,
        delivery_m: Option<i64>,
        delivery_s: Option<i64>,
        wait_s: Option<i64>,
    }
}

fn seconds_between(earlier: Timestamp, later: Timestamp) -> i64 {
    later.duration_since(earlier).as_secs_f64().round().max(0.0) as i64
}

impl<'a> Outcome<'a> {
    fn of(dispatch: &'a Dispatch, closing: Closing, arrived_at_pickup: Option<Timestamp>) -> Self {
        let delivered_at = dispatch.closed_at().filter(|_| dispatch.state == State::Completed);
        // An order that is placed for a later time is not slow for having waited.
        let window = dispatch.order.window;
        let began_at = dispatch.picked_up_at.filter(|_| window.after.is_some()).unwrap_or(dispatch.created_at);
        Self {
            id: closing.event_id,
            closed_ms: closing.at_ms,
            restaurant_id: dispatch.order.restaurant_id.as_ref().map_or("", RestaurantId::as_str),
            state: dispatch.state.name(),
            on_time: delivered_at.zip(window.by).map(|(at, by)| i32::from(at <= by)),
            cash_collected: dispatch.doorstep.cash_collected,
            delivery_m: delivered_at.and_then(|_| dispatch.delivery_m()).map(|metres| metres as i64),
            delivery_s: delivered_at.map(|at| seconds_between(began_at, at)),
            wait_s: arrived_at_pickup.zip(dispatch.picked_up_at).map(|(from, until)| seconds_between(from, until)),
        }
    }
}

/// When the rider who collected an order had arrived, from the order's events.
fn arrival_before(picked_up_at: Timestamp, events: &[&LogEvent]) -> Option<Timestamp> {
    let is_not_earlier = |event: &LogEvent| event.at.as_millisecond() >= picked_up_at.as_millisecond();
    let pickup = events.iter().position(|event| event.state() == Some(State::PickedUp) && is_not_earlier(event))?;
    let mut with_that_rider = events[..pickup].iter().rev().take_while(|event| event.state() != Some(State::Searching));
    with_that_rider.find(|event| event.details.stop == Some(StopAction::Pickup)).map(|event| event.at)
}

/// Whether the arrivals in the order itself are those of a later rider than the one who collected it.
fn has_changed_hands(order: &Dispatch) -> bool {
    order.picked_up_at.is_some_and(|picked_up_at| order.passed.iter().any(|pass| pass.at >= picked_up_at))
}

pub struct OutcomeTable {
    pub sql: Sql,
    pub fleet: FleetId,
}

impl OutcomeTable {
    /// Leaves out any order that has been reopened since.
    pub async fn work_out<'a>(&self, closed: &[(&'a Dispatch, Closing)]) -> Result<Vec<(&'a OrderId, Outcome<'a>)>> {
        let handed_over = closed.iter().filter(|(order, _)| has_changed_hands(order));
        let handed_over: Vec<_> = handed_over.map(|(order, _)| order.order_id.to_string()).collect();
        let mut events = Vec::new();
        if !handed_over.is_empty() {
            let log = OrderLog::new(self.sql.clone(), self.fleet.clone());
            events = log.of_orders(&mut *self.sql.pool().acquire().await?, &handed_over).await?;
        }
        let arrival = |order: &Dispatch| {
            if !has_changed_hands(order) {
                return order.doorstep.arrivals.pickup;
            }
            let own: Vec<_> = events.iter().filter(|event| event.order_id == order.order_id).collect();
            arrival_before(order.picked_up_at?, &own)
        };
        let still_closed = closed.iter().filter(|(order, _)| !order.state.is_open());
        Ok(still_closed
            .map(|&(order, closing)| (&order.order_id, Outcome::of(order, closing, arrival(order))))
            .collect())
    }

    /// A page of orders by id, each with its closing if it is closed.
    pub async fn closings_after(&self, after: &str, limit: usize) -> Result<BTreeMap<OrderId, Option<Closing>>> {
        // The id is an expression, so that the order's index is used and not the whole log's.
        let select = "SELECT order_id, closed_ms, (SELECT MAX(id + 0) FROM order_events WHERE fleet = $1
                AND order_id = dispatches.order_id AND type = 'dispatch.' || dispatches.state)
            FROM dispatches WHERE fleet = $1 AND order_id > $2 ORDER BY order_id LIMIT $3";
        let select = sqlx::query_as(select).bind(&self.fleet).bind(after).bind(limit as i64);
        let rows: Vec<(OrderId, Option<i64>, Option<i64>)> = select.fetch_all(self.sql.pool()).await?;
        let closing = |(at_ms, event_id)| Closing { event_id, at_ms };
        Ok(rows.into_iter().map(|(order, closed_ms, event_id)| (order, closed_ms.zip(event_id).map(closing))).collect())
    }

    pub async fn save(&self, transaction: &mut Transaction, outcomes: &[Outcome<'_>]) -> Result<()> {
        self.sql.insert(transaction, &self.fleet, outcomes, OnConflict::Replace { key: "id" }).await?;
        let closed_ms = outcomes.iter().map(|outcome| outcome.closed_ms).collect();
        days::mark_changed(&self.sql, transaction, &self.fleet, closed_ms).await
    }

    /// Deletes the outcomes of orders that have been reopened.
    pub async fn take_back(&self, transaction: &mut Transaction, orders: &[&OrderId]) -> Result<()> {
        if orders.is_empty() {
            return Ok(());
        }
        let delete = "DELETE FROM outcomes WHERE fleet = $2 AND id IN
            (SELECT id FROM order_events WHERE fleet = $2 AND order_id {in list} AND erased_ms IS NULL)
            RETURNING closed_ms";
        let delete = sqlx::query_scalar(self.sql.dialect(delete)).bind(json(orders)).bind(&self.fleet);
        let closed_ms = delete.fetch_all(&mut **transaction).await?;
        days::mark_changed(&self.sql, transaction, &self.fleet, closed_ms).await
    }
}
