//! What comes to need attention as time passes, and when an order must next be looked at for that.

use jiff::Timestamp;

use super::{Attention, Dispatch, State};
use crate::{dispatch::seconds::shifted, fleet::Settings};

fn no_rider_from(order: &Dispatch, settings: &Settings) -> Option<Timestamp> {
    let since = order.no_rider_since.filter(|_| order.state == State::Searching)?;
    Some(shifted(since, settings.attention_after_s))
}

fn late_from(order: &Dispatch, settings: &Settings) -> Option<Timestamp> {
    let expected_at = order.assignment.as_ref()?.expected_pickup_at.filter(|_| order.state == State::Assigned)?;
    Some(shifted(order.when_ready_from(expected_at), settings.attention_after_s))
}

/// Whether an estimate misses a deadline. One that has missed it must be well inside again, so that a flag does not flicker.
pub fn is_behind(eta: Timestamp, deliver_by: Timestamp, was_behind: bool) -> bool {
    const WELL_INSIDE_S: f64 = 30.0;
    eta > if was_behind { shifted(deliver_by, -WELL_INSIDE_S) } else { deliver_by }
}

fn late_dropoff_from(order: &Dispatch, settings: &Settings) -> Option<Timestamp> {
    if !order.state.is_open() || order.doorstep.failure.is_some() {
        return None;
    }
    let Some(deliver_by) = order.order.window.by else {
        let expected_at = order.assignment.as_ref()?.expected_dropoff_at.filter(|_| order.state == State::PickedUp)?;
        return Some(shifted(expected_at, settings.attention_after_s));
    };
    let (already, is_flagged) = (order.created_at, order.attention.contains(&Attention::LateDropoff));
    let Some(assignment) = &order.assignment else {
        let last_pickup_at = shifted(deliver_by, -f64::from(order.carrying_s));
        let first_pickup_at = order.ready_at().max(order.waiting.as_ref().and_then(|waiting| waiting.until));
        // A person needs time to find it a rider, and that rider time to come.
        let lacks_rider = order.no_rider_since.is_some() && (order.is_in_backlog || is_flagged);
        let warning_s = if lacks_rider { f64::from(settings.attention_after_s) } else { 0.0 };
        return Some(if first_pickup_at > Some(last_pickup_at) {
            already
        } else {
            shifted(last_pickup_at, -warning_s)
        });
    };
    // Until its trip has been timed, a flag stays as it is.
    let is_behind = assignment.is_behind.unwrap_or(is_flagged && order.order.dropoff.is_some());
    Some(if is_behind { already } else { deliver_by })
}

pub fn attention_at(order: &Dispatch, now: Timestamp, settings: &Settings) -> Vec<Attention> {
    let has_come = |time: Option<Timestamp>| time.is_some_and(|time| time <= now);
    let is_rider_offline = order.assignment.as_ref().is_some_and(|assignment| assignment.offline_since.is_some());
    // Asking a silent rider once more is not finding one.
    let is_still_without_rider = order.state == State::Offered && order.attention.contains(&Attention::NoRider);
    let is_code_locked = order.order.code_in_use().is_some() && order.doorstep.code_tries_left() == 0;
    let conditions = [
        (Attention::RiderOffline, is_rider_offline),
        (Attention::NoRider, has_come(no_rider_from(order, settings)) || is_still_without_rider),
        (Attention::Late, has_come(late_from(order, settings))),
        (Attention::LateDropoff, has_come(late_dropoff_from(order, settings))),
        (Attention::OutsideDeliveryZones, order.order.is_outside_delivery_zones),
        (Attention::CodeLocked, is_code_locked),
        (Attention::PressRefused, order.doorstep.has_unreviewed_press),
    ];
    let holding = conditions.into_iter().filter(|(_, holds)| *holds && order.state.is_open());
    holding.map(|(attention, _)| attention).collect()
}

/// When time alone will next change it.
pub fn next_deadline(order: &Dispatch, settings: &Settings) -> Option<Timestamp> {
    let unless_raised = |attention, time: Option<Timestamp>| time.filter(|_| !order.attention.contains(&attention));
    let deadlines = [
        order.expires_at(),
        unless_raised(Attention::NoRider, no_rider_from(order, settings)),
        unless_raised(Attention::Late, late_from(order, settings)),
        unless_raised(Attention::LateDropoff, late_dropoff_from(order, settings)),
    ];
    deadlines.into_iter().flatten().min()
}
