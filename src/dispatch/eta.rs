//! When a rider should reach each stop. No I/O.

use jiff::Timestamp;

use super::{Dispatch, State, StopAction, Trip, model::shifted};
use crate::{fleet::Settings, ids::OrderId};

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

impl Eta {
    /// `etas` has a time for each of the trip's stops.
    pub fn of(order_id: &OrderId, trip: &Trip, etas: &[Timestamp]) -> Self {
        let own = || trip.stops.iter().zip(etas).filter(|(stop, _)| stop.order_id == *order_id);
        let eta_of = |action| own().find(|(stop, _)| stop.action == action).map(|(_, eta)| *eta);
        Self { pickup: eta_of(StopAction::Pickup), dropoff: eta_of(StopAction::Dropoff) }
    }
}

impl Dispatch {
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
        if let Some(sharing) = self.sharing() {
            return sharing.rider_free_at;
        }
        let picked_up_at = match self.state {
            State::PickedUp => self.updated_at,
            State::Assigned => self.when_ready_from(self.expected_pickup_at(settings)?),
            _ => return None,
        };
        Some(shifted(dropoff_after(picked_up_at, self.delivery_s(settings)?, settings), settings.handover_s))
    }
}
