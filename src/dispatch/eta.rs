//! When a rider should reach each stop. No I/O.

use jiff::Timestamp;

use super::{Dispatch, State, model::shifted};
use crate::{fleet::Settings, spatial::Position};

/// When the order should change hands at each stop that is still to come.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Eta {
    pub pickup: Option<Timestamp>,
    pub dropoff: Option<Timestamp>,
}

/// When a rider who sets off at `start` has ridden for this long and handed over.
pub(super) fn arrival(start: Timestamp, ride_s: f64, settings: &Settings) -> Timestamp {
    shifted(start, ride_s + f64::from(settings.handover_s))
}

fn dropoff_after(picked_up_at: Timestamp, delivery_s: f64, settings: &Settings) -> Timestamp {
    arrival(shifted(picked_up_at, settings.handover_s), delivery_s, settings)
}

impl Dispatch {
    /// Where its rider has yet to go, in order.
    pub fn stops(&self) -> Vec<Position> {
        let pickup = Some(self.collect_from()).filter(|_| self.state != State::PickedUp);
        pickup.into_iter().chain(self.order.dropoff).collect()
    }

    /// `rides_s` is the time to each of the [stops](Self::stops) from the one before, or for the first from the rider.
    pub fn eta(&self, rides_s: &[f64], now: Timestamp, settings: &Settings) -> Eta {
        match (self.state, rides_s) {
            (State::Offered | State::Assigned, [approach_s, onward @ ..]) => {
                let pickup = self.when_ready_from(arrival(now, *approach_s, settings));
                let dropoff = onward.first().map(|&delivery_s| dropoff_after(pickup, delivery_s, settings));
                Eta { pickup: Some(pickup), dropoff }
            }
            (State::PickedUp, [delivery_s]) => Eta { pickup: None, dropoff: Some(arrival(now, *delivery_s, settings)) },
            _ => Eta::default(),
        }
    }

    /// From where it is collected to the drop-off. Format 1 did not store it.
    fn delivery_s(&self, settings: &Settings) -> Option<f64> {
        let distance_m = self.collect_from().distance_m(self.order.dropoff?);
        let stored = self.assignment.as_ref()?.delivery.map(|ride| ride.seconds);
        Some(stored.unwrap_or_else(|| settings.rough_travel_s(distance_m)))
    }

    /// Format 1 did not store it, so for those orders it is worked out again.
    pub(super) fn expected_pickup_at(&self, settings: &Settings) -> Option<Timestamp> {
        let assignment = self.assignment.as_ref()?;
        let roughly = || Some(arrival(self.updated_at, settings.rough_travel_s(assignment.distance_m?), settings));
        assignment.expected_pickup_at.or_else(roughly)
    }

    /// When its rider should be free at the drop-off, judging by the last step that it reported.
    pub fn rider_free_at(&self, settings: &Settings) -> Option<Timestamp> {
        if self.assignment.as_ref()?.offline_since.is_some() {
            return None;
        }
        let picked_up_at = match self.state {
            State::PickedUp => self.updated_at,
            State::Assigned => self.when_ready_from(self.expected_pickup_at(settings)?),
            _ => return None,
        };
        Some(shifted(dropoff_after(picked_up_at, self.delivery_s(settings)?, settings), settings.handover_s))
    }
}
