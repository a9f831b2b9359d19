//! When a rider must be asked, to be at the pickup as the order is ready.

use jiff::Timestamp;

use super::{Dispatch, Waiting};
use crate::{
    dispatch::seconds::shifted,
    fleet::{Policy, Settings},
};

/// Allowed on top of each ride, since travel times are estimates and a rider who is early delays nobody.
pub const SPARE_S: f64 = 90.0;
/// A rider who means to accept has done so by then, however long the offer stands.
pub const SLOW_ANSWER_S: u32 = 30;
/// Unless the fleet fixes a speed, a rider may be this slow as the crow flies, on a ride of up to this long.
const SLOW_MPS: f64 = 1.0;
const LONGEST_SLOW_RIDE_S: f64 = 1800.0;

/// The time to allow from setting off to having the order in hand.
pub fn allowance_s(ride_s: f64, settings: &Settings) -> f64 {
    ride_s + SPARE_S + f64::from(settings.handover_s)
}

/// When a rider who is this many seconds away must be asked.
pub fn ask_at(order: &Dispatch, ride_s: f64, settings: &Settings) -> Timestamp {
    let Some(ready_at) = order.ready_at().filter(|_| settings.matching == Policy::Optimal) else {
        return Timestamp::MIN;
    };
    let answer_s = if order.order.auto_accept { 0 } else { settings.offer_ttl_s.min(SLOW_ANSWER_S) };
    shifted(ready_at, -(f64::from(answer_s) + allowance_s(ride_s, settings)))
}

/// From when the matcher must look at it. An order for much later waits until its farthest rider might be asked.
pub fn first_look_at(order: &Dispatch, settings: &Settings) -> Timestamp {
    let radius_m = order.order.radius_m;
    let slow_rider_s = if settings.speed_mps.is_none() { (radius_m / SLOW_MPS).min(LONGEST_SLOW_RIDE_S) } else { 0.0 };
    let farthest_s = settings.rough_travel_s(radius_m).max(slow_rider_s);
    shifted(ask_at(order, farthest_s, settings), -1.0).max(order.updated_at)
}

/// Why it waits, if nothing is known of any rider.
pub(super) fn waiting_without_rider(order: &Dispatch, now: Timestamp, settings: &Settings) -> Waiting {
    if now < ask_at(order, 0.0, settings) { Waiting::not_ready(order.ready_at()) } else { Waiting::NO_RIDER }
}
