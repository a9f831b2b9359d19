//! The one place that works out when a rider will be where. The matcher, the rules and every answer ask it.
//!
//! It never waits for a route. A leg that its trip has not had routed is timed by straight line, and
//! [`unrouted_legs`] says which those are, so that a caller who can wait may ask the [`Router`] first.

mod clock;
pub mod delivery;
mod rides;
mod router;
mod speeds;
mod stops;
#[cfg(test)]
mod tests;

use jiff::Timestamp;

pub use self::{
    clock::{Clock, Visit},
    rides::RideTimes,
    router::{LegsToRoute, NoRoads, Router, route_legs, way_of},
    speeds::Speeds,
    stops::StopTimes,
};
use super::{
    order::Dispatch,
    seconds::shifted,
    trip::{Itinerary, Leg, Stop, StopAction, legs_along},
};
use crate::{fleet::Settings, ids::OrderId, spatial::Position};

/// What every estimate and every rule goes by.
#[derive(Clone, Copy)]
pub struct Conditions<'a> {
    pub now: Timestamp,
    pub settings: &'a Settings,
    pub speeds: &'a Speeds,
}

/// When a rider should make each stop of its trip.
#[derive(Debug, Clone, Default)]
pub struct Schedule {
    pub stops: Vec<ScheduledStop>,
    /// When it leaves the last.
    pub ends_at: Option<Timestamp>,
}

#[derive(Debug, Clone)]
pub struct ScheduledStop {
    pub stop: Stop,
    /// When the order could change hands, were it ready.
    pub earliest_at: Timestamp,
    /// When it should.
    pub eta: Timestamp,
}

/// When an order should change hands at each of its stops that is still to come.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Eta {
    pub pickup: Option<Timestamp>,
    pub dropoff: Option<Timestamp>,
}

impl Schedule {
    /// For a rider who is at `position` now.
    pub fn of(itinerary: &Itinerary, position: Position, conditions: &Conditions) -> Self {
        let (now, rides) = (conditions.now, RideTimes::along(itinerary, conditions.speeds));
        let mut clock = Clock::along(itinerary, position, conditions);
        let mut stops = Vec::with_capacity(itinerary.stops.len());
        for (stop, leg) in itinerary.stops.iter().zip(legs_along(position, &itinerary.stops)) {
            let mut ride_s = rides.seconds(leg);
            if stops.is_empty() {
                ride_s += further_delay_s(itinerary, ride_s, now);
            }
            let visit = clock.visit(stop, conditions.times_at(stop, itinerary.pace), ride_s);
            let eta = shifted(now, visit.done_s);
            // Rounding must not put it just before the order is ready.
            let eta = stop.ready_at.map_or(eta, |ready_at| ready_at.max(eta));
            stops.push(ScheduledStop { stop: stop.clone(), earliest_at: shifted(now, visit.earliest_s), eta });
        }
        let ends_at = (!stops.is_empty()).then(|| shifted(now, clock.leaves_s));
        Self { stops, ends_at }
    }

    pub fn find(&self, order_id: &OrderId, action: StopAction) -> Option<&ScheduledStop> {
        self.stops.iter().find(|scheduled| scheduled.stop.order_id == *order_id && scheduled.stop.action == action)
    }

    pub fn eta_of(&self, order_id: &OrderId) -> Eta {
        let eta_at = |action| self.find(order_id, action).map(|scheduled| scheduled.eta);
        Eta { pickup: eta_at(StopAction::Pickup), dropoff: eta_at(StopAction::Dropoff) }
    }
}

/// A rider who has fallen well behind on the way to its next stop is likely to go on losing time. So the time that is
/// left to ride grows while a rider stalls, up to double.
fn further_delay_s(itinerary: &Itinerary, ride_left_s: f64, now: Timestamp) -> f64 {
    const USUAL_LUCK_S: f64 = 120.0;
    const SHARE_LOST_AGAIN: f64 = 0.5;
    let Some(due_at) = itinerary.next_stop_due_at else { return 0.0 };
    let behind_s = now.duration_since(due_at).as_secs_f64() + ride_left_s;
    (SHARE_LOST_AGAIN * (behind_s - USUAL_LUCK_S)).clamp(0.0, ride_left_s)
}

/// When a rider who sets off then, and rides straight there for this long, has the order in hand.
pub fn direct_pickup_at(order: &Dispatch, sets_off_at: Timestamp, ride_s: f64, conditions: &Conditions) -> Timestamp {
    order.when_ready_from(shifted(sets_off_at, ride_s + conditions.wait_for_s(order)))
}

/// The legs of a [`Schedule`] from here that the roads could time better.
pub fn unrouted_legs(itinerary: &Itinerary, position: Position, speeds: &Speeds) -> Vec<Leg> {
    RideTimes::along(itinerary, speeds).unrouted(legs_along(position, &itinerary.stops))
}
