//! How long a stop takes: by the fleet's `handover_s` if it has one, and otherwise by what has been learnt.

use super::Conditions;
use crate::{
    dispatch::{
        order::Dispatch,
        trip::{Stop, StopAction},
    },
    travel::pace::{Kitchen, RiderPace},
};

/// From handing over to riding off. Whatever more it takes is learnt as the fixed part of the ride that follows.
const ASSUMED_LEAVING_S: f64 = 30.0;

/// The times at one stop, in seconds.
#[derive(Debug, Clone, Copy)]
pub struct StopTimes {
    /// From now until the order can change hands.
    pub ready_s: f64,
    /// From arriving until it does, if it is ready.
    pub before_s: f64,
    /// From then to riding off.
    pub after_s: f64,
}

impl Conditions<'_> {
    pub fn times_at(&self, stop: &Stop, pace: RiderPace) -> StopTimes {
        let (before_s, late_s) = match stop.action {
            StopAction::Pickup => {
                let kitchen = Kitchen::of(stop.restaurant_id.as_ref(), stop.position);
                (self.wait_s(&kitchen, pace), if stop.is_certain { 0.0 } else { self.lateness_s(&kitchen) })
            }
            StopAction::Dropoff | StopAction::Return => (self.door_s(), 0.0),
        };
        let said_ready_s = stop.ready_at.map(|ready_at| ready_at.duration_since(self.now).as_secs_f64());
        StopTimes {
            ready_s: said_ready_s.map_or(0.0, |said_s| (said_s + late_s).max(0.0)),
            before_s,
            after_s: self.leaving_s(),
        }
    }

    /// From reaching a kitchen to having an order that is ready.
    pub fn wait_s(&self, kitchen: &Kitchen, pace: RiderPace) -> f64 {
        self.set_or(|| self.speeds.learnt().wait_at(kitchen).seconds * pace.wait)
    }

    /// The same for any rider, where this order is collected.
    pub fn wait_for_s(&self, order: &Dispatch) -> f64 {
        self.set_or(|| {
            self.wait_s(&Kitchen::of(order.collected_at_restaurant(), order.collect_from()), RiderPace::default())
        })
    }

    /// From reaching a door to handing over.
    pub fn door_s(&self) -> f64 {
        self.set_or(|| self.speeds.learnt().door().seconds)
    }

    pub fn leaving_s(&self) -> f64 {
        self.set_or(|| ASSUMED_LEAVING_S)
    }

    fn lateness_s(&self, kitchen: &Kitchen) -> f64 {
        if self.settings.handover_s.is_some() { 0.0 } else { self.speeds.learnt().lateness_of(kitchen).seconds }
    }

    fn set_or(&self, learnt_s: impl FnOnce() -> f64) -> f64 {
        self.settings.handover_s.map_or_else(learnt_s, f64::from)
    }
}
