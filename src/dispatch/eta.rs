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

/// When a rider who sets off at `start` has ridden this far and handed over.
pub(super) fn arrival(start: Timestamp, distance_m: f64, settings: &Settings) -> Timestamp {
    shifted(start, settings.travel_s(distance_m) + f64::from(settings.handover_s))
}

impl Dispatch {
    pub fn eta(&self, rider_at: Position, now: Timestamp, settings: &Settings) -> Eta {
        match self.state {
            State::Offered | State::Assigned => {
                let pickup = self.when_ready_from(arrival(now, rider_at.distance_m(self.collect_from()), settings));
                Eta { pickup: Some(pickup), dropoff: self.dropoff_after(pickup, settings) }
            }
            State::PickedUp => {
                let dropoff = self.order.dropoff.map(|dropoff| arrival(now, rider_at.distance_m(dropoff), settings));
                Eta { pickup: None, dropoff }
            }
            _ => Eta::default(),
        }
    }

    fn dropoff_after(&self, picked_up_at: Timestamp, settings: &Settings) -> Option<Timestamp> {
        let leaves_at = shifted(picked_up_at, settings.handover_s);
        Some(arrival(leaves_at, self.collect_from().distance_m(self.order.dropoff?), settings))
    }

    /// Format 1 did not store it, so for those orders it is worked out again.
    pub(super) fn expected_pickup_at(&self, settings: &Settings) -> Option<Timestamp> {
        let assignment = self.assignment.as_ref()?;
        assignment.expected_pickup_at.or_else(|| Some(arrival(self.updated_at, assignment.distance_m?, settings)))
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
        Some(shifted(self.dropoff_after(picked_up_at, settings)?, settings.handover_s))
    }
}
