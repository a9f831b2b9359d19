//! A rider's open orders, as one list of stops. No I/O.
//!
//! `planner` puts stops in order, `clock` times them, `revision` keeps a trip in step with its orders, and `copy` is
//! how a rider's profile holds it.

mod clock;
mod copy;
mod planner;
mod revision;
#[cfg(test)]
mod tests;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use self::clock::Clock;
pub use self::{
    copy::{StopView, TripView},
    planner::{Outset, Planner, Shape},
    revision::Cause,
};
use super::{Dispatch, State, model::shifted};
use crate::{fleet::Settings, ids::OrderId, spatial::Position};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Trip {
    /// Rises with each change, and starts from the time in milliseconds, so that a rider's trips share none.
    pub version: i64,
    /// One with no drop-off has no stop left once it is picked up, and is still here.
    pub order_ids: Vec<OrderId>,
    /// In riding order. An order's pickup comes before its drop-off.
    pub stops: Vec<Stop>,
    /// When the rider last reported a stop.
    pub last_handover_at: Option<Timestamp>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Stop {
    pub order_id: OrderId,
    pub action: StopAction,
    pub position: Position,
    pub ready_at: Option<Timestamp>,
    /// The speed as the crow flies on the way to it, from which a ping is answered with no routing.
    pub line_mps: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum StopAction {
    Pickup,
    Dropoff,
}

impl Stop {
    /// The stops that are left of one order.
    fn of_order(
        order_id: &OrderId,
        pickup: Option<Position>,
        ready_at: Option<Timestamp>,
        dropoff: Option<Position>,
    ) -> impl Iterator<Item = Self> + use<> {
        let stop = |action, position, ready_at| Self {
            order_id: order_id.clone(),
            action,
            position,
            ready_at,
            line_mps: None,
        };
        let pickup = pickup.map(|position| stop(StopAction::Pickup, position, ready_at));
        pickup.into_iter().chain(dropoff.map(|position| stop(StopAction::Dropoff, position, None)))
    }

    /// Whether the two are the same errand, at the same place and time.
    fn is_same_as(&self, other: &Self) -> bool {
        (&self.order_id, self.action, self.position, self.ready_at)
            == (&other.order_id, other.action, other.position, other.ready_at)
    }
}

impl Dispatch {
    /// Where a rider has yet to go for it, in order.
    pub fn stops(&self) -> impl Iterator<Item = Stop> + use<> {
        let pickup = Some(self.collect_from()).filter(|_| self.state != State::PickedUp);
        Stop::of_order(&self.order_id, pickup, self.ready_at(), self.order.dropoff)
    }

    /// Whether it may be on a trip with other orders.
    pub fn can_share(&self) -> bool {
        !self.order.solo && self.order.dropoff.is_some()
    }
}

impl Trip {
    /// The trip of a rider who holds this order and no other.
    pub fn of_one(dispatch: &Dispatch) -> Self {
        Self { order_ids: vec![dispatch.order_id.clone()], stops: dispatch.stops().collect(), ..Self::default() }
    }

    /// When each stop's order should change hands. `rides_s` is the time to each from the one before, or from the rider.
    pub fn etas(&self, rides_s: impl IntoIterator<Item = f64>, now: Timestamp, settings: &Settings) -> Vec<Timestamp> {
        let mut clock = Clock::starting_at(0.0, settings);
        let eta_of = |(stop, ride_s): (&Stop, f64)| {
            let eta = shifted(now, clock.visit(stop, seconds_until(stop.ready_at, now), ride_s).handover_s);
            stop.ready_at.map_or(eta, |ready_at| ready_at.max(eta))
        };
        self.stops.iter().zip(rides_s).map(eta_of).collect()
    }

    /// The two ends of the ride to each stop.
    pub fn legs(&self, from: Position) -> impl Iterator<Item = [Position; 2]> {
        let ends = self.stops.iter().map(|stop| stop.position);
        [from].into_iter().chain(ends.clone()).zip(ends).map(<[Position; 2]>::from)
    }

    /// The order that its rider must attend to next: the offer if there is one, and else that of the next stop.
    pub fn foremost<'a>(&self, orders: &'a [Dispatch]) -> Option<&'a Dispatch> {
        let by_stop = self.stops.iter().filter_map(|stop| orders.iter().find(|order| order.order_id == stop.order_id));
        let mut in_turn = by_stop.chain(orders);
        in_turn.clone().find(|order| order.state == State::Offered).or_else(|| in_turn.next())
    }
}

/// 0 for a time that has come, or for none.
pub(super) fn seconds_until(time: Option<Timestamp>, now: Timestamp) -> f64 {
    time.map_or(0.0, |time| time.duration_since(now).as_secs_f64().max(0.0))
}
