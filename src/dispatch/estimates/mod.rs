//! The one place that works out when a rider will be where. The matcher, the rules and every answer ask it.
//!
//! It never waits for a route. A leg that its trip has not had routed is timed by straight line, and
//! [`unrouted_legs`] says which those are, so that a caller who can wait may ask the [`Router`] first.

mod clock;
mod rides;
mod router;
#[cfg(test)]
mod tests;

use jiff::Timestamp;

pub use self::{
    clock::{Clock, Visit},
    rides::{RideTimes, Speeds},
    router::{LegsToRoute, NoRoads, Router, route_legs, way_of},
};
use super::{
    order::Dispatch,
    seconds::{seconds_until, shifted},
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
        let Conditions { now, settings, speeds } = *conditions;
        let rides = RideTimes::along(itinerary, speeds);
        let mut clock = Clock::starting_at(seconds_until(leaves_at(itinerary, settings), now), settings);
        let mut stops = Vec::with_capacity(itinerary.stops.len());
        for (stop, leg) in itinerary.stops.iter().zip(legs_along(position, &itinerary.stops)) {
            let visit = clock.visit(stop, seconds_until(stop.ready_at, now), rides.seconds(leg));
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

/// When the rider sets off from the stop that it last reported.
pub fn leaves_at(itinerary: &Itinerary, settings: &Settings) -> Option<Timestamp> {
    itinerary.last_stop_at.map(|at| shifted(at, settings.handover_s))
}

/// When a rider who sets off then, and rides straight there for this long, has the order in hand.
pub fn direct_pickup_at(order: &Dispatch, sets_off_at: Timestamp, ride_s: f64, settings: &Settings) -> Timestamp {
    order.when_ready_from(shifted(sets_off_at, ride_s + f64::from(settings.handover_s)))
}

/// The legs of a [`Schedule`] from here that the roads could time better.
pub fn unrouted_legs(itinerary: &Itinerary, position: Position, speeds: &Speeds) -> Vec<Leg> {
    RideTimes::along(itinerary, speeds).unrouted(legs_along(position, &itinerary.stops))
}
