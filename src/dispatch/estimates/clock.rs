//! How time passes along a trip. Every time here is in seconds from now.

use jiff::Timestamp;

use super::{Conditions, StopTimes};
use crate::{
    dispatch::{
        seconds::{seconds_until, shifted},
        trip::{Arrival, Itinerary, Stop},
    },
    spatial::Position,
};

/// A rider who has been at its stop for longer than is usual is still given this long, or the usual time if that is less.
const LEAST_LEFT_S: f64 = 30.0;

#[derive(Clone, Copy, Default)]
pub struct Clock {
    /// When the rider sets off again.
    pub leaves_s: f64,
    last_pickup: Option<Moment>,
    /// Its arrival at the stop where it is now.
    arrival: Option<Moment>,
}

#[derive(Clone, Copy)]
struct Moment {
    place: Position,
    at_s: f64,
}

#[derive(Debug, Clone, Copy)]
pub struct Visit {
    /// From the stop before.
    pub ride_s: f64,
    /// When the order could change hands, were it ready.
    pub earliest_s: f64,
    /// When it does.
    pub done_s: f64,
}

impl Clock {
    pub fn starting_at(leaves_s: f64) -> Self {
        Self { leaves_s, ..Self::default() }
    }

    /// For a rider who is part of the way through a trip, and is at `position`.
    pub fn along(itinerary: &Itinerary, position: Position, conditions: &Conditions) -> Self {
        let from_now_s = |time: Timestamp| time.duration_since(conditions.now).as_secs_f64();
        let leaves_at = itinerary.last_stop_at.map(|at| shifted(at, conditions.leaving_s()));
        let is_still_there =
            |arrival: &Arrival| position.distance_m(arrival.place) <= conditions.settings.stop_radius_m();
        let arrival = itinerary
            .arrival
            .filter(is_still_there)
            .map(|arrival| Moment { place: arrival.place, at_s: from_now_s(arrival.at) });
        Self { leaves_s: seconds_until(leaves_at, conditions.now), last_pickup: None, arrival }
    }

    /// Rides to a stop, waits until its order is ready, and hands over.
    pub fn visit(&mut self, stop: &Stop, times: StopTimes, ride_s: f64) -> Visit {
        let is_here = |moment: &Moment| moment.place == stop.position;
        // Orders from one kitchen are collected in one visit.
        let same_visit = self.last_pickup.filter(|last| stop.action.collects() && is_here(last));
        let earliest_s = match (same_visit, self.arrival.take().filter(is_here)) {
            (Some(last), _) => last.at_s,
            (None, Some(arrival)) => (arrival.at_s + times.before_s).max(times.before_s.min(LEAST_LEFT_S)),
            (None, None) => self.leaves_s + ride_s + times.before_s,
        };
        let done_s = earliest_s.max(times.ready_s);
        self.leaves_s = done_s + times.after_s;
        self.last_pickup = stop.action.collects().then_some(Moment { place: stop.position, at_s: done_s });
        Visit { ride_s, earliest_s, done_s }
    }
}
