//! How time passes along a trip. Every time here is in seconds from now.

use crate::{dispatch::trip::Stop, fleet::Settings, spatial::Position};

#[derive(Clone, Copy)]
pub struct Clock {
    /// From reaching a stop to handing over, and again from then to leaving.
    pause_s: f64,
    /// When the rider sets off again.
    pub leaves_s: f64,
    /// Where the last stop was, if it was a pickup.
    last_pickup: Option<Position>,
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
    pub fn starting_at(leaves_s: f64, settings: &Settings) -> Self {
        Self { pause_s: f64::from(settings.handover_s), leaves_s, last_pickup: None }
    }

    /// Rides to a stop, waits until its order is ready, and hands over.
    pub fn visit(&mut self, stop: &Stop, ready_s: f64, ride_s: f64) -> Visit {
        let pickup = Some(stop.position).filter(|_| stop.action.collects());
        // Orders from one kitchen are collected in one visit.
        let is_there_already = pickup.is_some() && pickup == self.last_pickup;
        let earliest_s =
            if is_there_already { self.leaves_s - self.pause_s } else { self.leaves_s + ride_s + self.pause_s };
        let done_s = earliest_s.max(ready_s);
        self.leaves_s = done_s + self.pause_s;
        self.last_pickup = pickup;
        Visit { ride_s, earliest_s, done_s }
    }
}
