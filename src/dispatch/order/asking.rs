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
/// A rider is sent at most this much earlier for a kitchen at which riders are kept waiting.
pub const LONGEST_WAIT_ALLOWED_S: f64 = 300.0;

/// When a rider must be asked, if it takes this long from setting off to having the order in hand.
pub fn ask_at(order: &Dispatch, until_in_hand_s: f64, settings: &Settings) -> Timestamp {
    let collect_at = match settings.matching {
        Policy::Optimal => order.ready_at(),
        Policy::Nearest => order.held_until(),
    };
    let Some(ready_at) = collect_at else { return Timestamp::MIN };
    let answer_s = if order.order.auto_accept { 0 } else { settings.offer_ttl_s.min(SLOW_ANSWER_S) };
    shifted(ready_at, -(f64::from(answer_s) + until_in_hand_s + SPARE_S))
}

/// From when the matcher must look at it. An order for much later waits until its farthest rider might be asked.
pub fn first_look_at(order: &Dispatch, settings: &Settings) -> Timestamp {
    let radius_m = order.order.radius_m;
    let slow_rider_s = if settings.speed_mps.is_none() { (radius_m / SLOW_MPS).min(LONGEST_SLOW_RIDE_S) } else { 0.0 };
    let farthest_s = settings.rough_travel_s(radius_m).max(slow_rider_s);
    let wait_s = settings.handover_s.map_or(LONGEST_WAIT_ALLOWED_S, f64::from);
    shifted(ask_at(order, farthest_s + wait_s, settings), -1.0).max(order.updated_at)
}

/// Why it waits, if nothing is known of any rider.
pub(super) fn waiting_without_rider(order: &Dispatch, now: Timestamp, settings: &Settings) -> Waiting {
    let wait_s = f64::from(settings.handover_s.unwrap_or(0));
    if now < ask_at(order, wait_s, settings) { Waiting::not_ready(order.ready_at()) } else { Waiting::NO_RIDER }
}
