//! Which order goes first when there are too few riders: by its wait, its priority and its deadline.
//!
//! Costs are in seconds of an ordinary order's delay.

use super::Round;
use crate::dispatch::order::{Dispatch, Priority};

/// When riders are scarce, the order that has waited longest goes first, even if it is farther. After this long, its
/// wait counts for more than the seconds that it has lasted.
const PATIENCE_S: f64 = 600.0;
/// An order of high priority counts as having waited this much longer than it has. So any order that has really waited
/// that long is treated as one, and is not starved by them.
const HEAD_START_S: f64 = 900.0;
/// A second of such an order's delay costs this much more than another's.
const URGENT_SHARE: f64 = 2.0;
/// What it costs to miss a deadline at all, and for each second by which it is missed.
const MISS_S: f64 = 4000.0;
const LATE_SHARE: f64 = 1.0;
/// An order that is expected this long before its deadline misses it about one time in four.
const DOUBT_S: f64 = 120.0;
/// An order that goes without a rider in this round is taken to be collected this much later.
const NEXT_CHANCE_S: f64 = 900.0;
/// The wait of an order that has longer than this to spare counts as no more than `AT_LEISURE_S`.
const AMPLE_SLACK_S: f64 = 1500.0;
const AT_LEISURE_S: f64 = 300.0;

fn waited_s(round: &Round, order: &Dispatch) -> f64 {
    round.now.duration_since(order.when_ready_from(order.created_at)).as_secs_f64().max(0.0)
}

fn until_deadline_s(round: &Round, order: &Dispatch) -> Option<f64> {
    Some(order.order.window.by?.duration_since(round.now).as_secs_f64())
}

pub fn head_start_s(order: &Dispatch) -> f64 {
    if order.order.priority == Priority::High { HEAD_START_S } else { 0.0 }
}

/// How long it has been ready, as far as that counts.
fn counted_wait_s(round: &Round, order: &Dispatch) -> f64 {
    let slack_s = until_deadline_s(round, order).map(|due_s| due_s - f64::from(order.carrying_s));
    let most_s =
        slack_s.filter(|slack_s| *slack_s > 0.0).map(|slack_s| AT_LEISURE_S + (AMPLE_SLACK_S - slack_s).max(0.0));
    waited_s(round, order).min(most_s.unwrap_or(f64::INFINITY)) + head_start_s(order)
}

/// What its priority and its deadline add to the cost of delivering an order so many seconds from now.
pub(super) fn stakes_s(round: &Round, order: &Dispatch, dropoff_s: f64) -> f64 {
    let may_be_urgent = round.has_high_priority || order.order.priority == Priority::High;
    let is_urgent = may_be_urgent && counted_wait_s(round, order) >= HEAD_START_S;
    let for_priority_s = if is_urgent { URGENT_SHARE * dropoff_s } else { 0.0 };
    let for_deadline_s = until_deadline_s(round, order).map_or(0.0, |due_s| {
        let late_s = dropoff_s - due_s;
        let chance_of_missing = 1.0 / (1.0 + (-late_s / DOUBT_S).exp());
        MISS_S * chance_of_missing + LATE_SHARE * late_s.max(0.0)
    });
    for_priority_s + for_deadline_s
}

/// What it costs, beyond what it would for any order, to leave this one without a rider for now.
pub(super) fn of_waiting_s(round: &Round, order: &Dispatch) -> f64 {
    let waited_s = counted_wait_s(round, order);
    let later_dropoff_s = round.seconds_until(order.ready_at()) + NEXT_CHANCE_S + f64::from(order.carrying_s);
    waited_s + waited_s * waited_s / PATIENCE_S + stakes_s(round, order, later_dropoff_s)
}
