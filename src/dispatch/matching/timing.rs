//! When a rider must be asked, to be at the pickup as the order is ready.

use jiff::Timestamp;

use super::{Candidate, Round};
use crate::{
    dispatch::{Dispatch, Waiting, model::shifted, trip::seconds_until},
    fleet::{Policy, Settings},
};

/// Allowed on top of each ride, since travel times are estimates and a rider who is early delays nobody.
pub(super) const SPARE_S: f64 = 90.0;
/// A rider who means to accept has done so by then, however long the offer stands.
pub(super) const SLOW_ANSWER_S: u32 = 30;
/// Unless the fleet fixes a speed, a rider may be this slow as the crow flies, on a ride of up to this long.
const SLOW_MPS: f64 = 1.0;
const LONGEST_SLOW_RIDE_S: f64 = 1800.0;

/// From setting off to having the order in hand.
pub(super) fn approach_s(ride_s: f64, settings: &Settings) -> f64 {
    ride_s + SPARE_S + f64::from(settings.handover_s)
}

impl Round<'_> {
    pub(super) fn seconds_until(&self, time: Option<Timestamp>) -> f64 {
        seconds_until(time, self.now)
    }

    pub(super) fn busy_s(&self, rider: &Candidate) -> f64 {
        rider.free_at.map_or(0.0, |_| self.seconds_until(rider.free_at) + SPARE_S)
    }

    /// Whether the next round would be too late to ask a rider who is this many seconds away.
    pub(super) fn must_leave(&self, dispatch: &Dispatch, ride_s: f64) -> bool {
        dispatch.ask_at(ride_s, self.settings) <= shifted(self.now, self.interval_s)
    }
}

impl Dispatch {
    /// When a rider who is this many seconds away must be asked.
    pub(in crate::dispatch) fn ask_at(&self, ride_s: f64, settings: &Settings) -> Timestamp {
        let Some(ready_at) = self.ready_at().filter(|_| settings.matching == Policy::Optimal) else {
            return Timestamp::MIN;
        };
        let answer_s = if self.order.auto_accept { 0 } else { settings.offer_ttl_s.min(SLOW_ANSWER_S) };
        shifted(ready_at, -(f64::from(answer_s) + approach_s(ride_s, settings)))
    }

    /// From when the matcher must look at it. An order for much later waits until its farthest rider might be asked.
    pub fn first_look_at(&self, settings: &Settings) -> Timestamp {
        let radius_m = self.order.radius_m;
        let slow_rider_s =
            if settings.speed_mps.is_none() { (radius_m / SLOW_MPS).min(LONGEST_SLOW_RIDE_S) } else { 0.0 };
        let farthest_s = settings.rough_travel_s(radius_m).max(slow_rider_s);
        shifted(self.ask_at(farthest_s, settings), -1.0).max(self.updated_at)
    }

    /// Why it waits, if nothing is known of any rider.
    pub(in crate::dispatch) fn waiting_without_rider(&self, now: Timestamp, settings: &Settings) -> Waiting {
        if now < self.ask_at(0.0, settings) { Waiting::not_ready(self.ready_at()) } else { Waiting::NO_RIDER }
    }
}
