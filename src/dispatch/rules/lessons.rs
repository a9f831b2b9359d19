//! What a change to an order shows of how long rides and stops take.

use jiff::Timestamp;

use super::{
    FinishedRide, WorkingSet,
    effects::{Change, Origin},
};
use crate::{
    dispatch::{
        estimates::Conditions,
        order::{Dispatch, Quoted, State},
        seconds::shifted,
        trip::Arrival,
    },
    travel::pace::{Kitchen, Lesson, OrderLesson, Timed},
};

/// A pickup that is reported from farther away than this was made some time ago.
const FAR_FROM_KITCHEN_M: f64 = 500.0;

fn seconds_between(earlier: Timestamp, later: Timestamp) -> f64 {
    later.duration_since(earlier).as_secs_f64()
}

/// Call it before the rider's trip is revised.
pub fn draw_from(set: &mut WorkingSet, change: &Change, origin: &Origin, conditions: &Conditions) {
    let Change { before, after, .. } = change;
    if let Some(arrival) = change.arrival() {
        finish_ride(set, before, arrival, conditions);
    }
    if before.state != after.state {
        judge_quote(set, after);
    }
    if after.is_food_ready && !before.is_food_ready {
        time_cooking(set, before, after);
    }
    match (before.state, after.state) {
        (State::Assigned, State::PickedUp) if before.handover.is_none() => {
            let position = origin.position.or_else(|| Some(set.sighting_of(before.holder()?)?.position));
            if position.is_none_or(|position| position.distance_m(before.order.pickup) <= FAR_FROM_KITCHEN_M) {
                time_kitchen(set, before, after.updated_at);
            }
        }
        (State::PickedUp, State::Completed) => time_door(set, before, after.updated_at, conditions),
        _ => (),
    }
}

fn teach(set: &mut WorkingSet, order: &Dispatch, timed: Timed, seconds: f64) {
    let lesson = Lesson { rider: order.holder().cloned(), timed, seconds };
    set.changes.lessons.push(OrderLesson { order_id: order.order_id.clone(), lesson });
}

fn judge_quote(set: &mut WorkingSet, order: &Dispatch) {
    /// An order that never found a rider counts as one that was later than its quote by this many spreads.
    const NEVER_DELIVERED: f64 = 10.0;
    let Some(Quoted { dropoff_at, spread_s, supply }) = order.quoted else { return };
    let seconds = match order.state {
        State::Completed => seconds_between(dropoff_at, order.updated_at),
        State::Expired => NEVER_DELIVERED * spread_s,
        _ => return,
    };
    let lesson = Lesson { rider: None, timed: Timed::QuoteError { supply, spread_s }, seconds };
    set.changes.lessons.push(OrderLesson { order_id: order.order_id.clone(), lesson });
}

fn finish_ride(set: &mut WorkingSet, order: &Dispatch, arrival: Arrival, conditions: &Conditions) {
    let Some(rider) = order.holder() else { return };
    let ride = set.trips.get_mut(rider).and_then(|trip| trip.ride.take_if(|ride| ride.to == arrival.place));
    let Some(ride) = ride else { return };
    set.changes.trips.insert(rider.clone());
    let taken_s = seconds_between(ride.since, arrival.at) - conditions.leaving_s();
    set.changes.finished_rides.push(FinishedRide { profile: ride.profile, error_s: taken_s - ride.estimate_s });
    if let Some(base_s) = ride.source_s {
        let source = conditions.speeds.source(ride.profile);
        teach(set, order, Timed::Ride { profile: ride.profile, source, base_s }, taken_s);
    }
}

fn time_kitchen(set: &mut WorkingSet, order: &Dispatch, picked_up_at: Timestamp) {
    let Some(arrived_at) = order.doorstep.arrivals.pickup else { return };
    let kitchen = Kitchen::of(order.collected_at_restaurant(), order.order.pickup);
    match order.ready_at().filter(|ready_at| arrived_at < *ready_at) {
        None => teach(set, order, Timed::Wait(kitchen), seconds_between(arrived_at, picked_up_at)),
        Some(ready_at) if order.is_ready_at_a_guess() => {
            teach(set, order, Timed::Lateness(kitchen), seconds_between(ready_at, picked_up_at));
        }
        Some(_) => (),
    }
}

/// A kitchen that says when its food is ready shows how late it is, with or without a rider there.
fn time_cooking(set: &mut WorkingSet, before: &Dispatch, after: &Dispatch) {
    let Some((said_at, ready_at)) = before.order.ready_at.zip(after.order.ready_at) else { return };
    let timed = Timed::Lateness(Kitchen::of(before.order.restaurant_id.as_ref(), before.order.pickup));
    let lesson = Lesson { rider: None, timed, seconds: seconds_between(said_at, ready_at) };
    set.changes.lessons.push(OrderLesson { order_id: before.order_id.clone(), lesson });
}

fn time_door(set: &mut WorkingSet, order: &Dispatch, completed_at: Timestamp, conditions: &Conditions) {
    let was_after_window_opened = |time: Timestamp| Some(time) > order.order.window.after;
    match (order.doorstep.arrivals.dropoff, order.order.dropoff) {
        (Some(arrived_at), _) if !was_after_window_opened(arrived_at) => (),
        (Some(arrived_at), _) => teach(set, order, Timed::Door, seconds_between(arrived_at, completed_at)),
        // With no arrival, the door is taken to have been as quick as usual.
        (None, Some(place)) => {
            let at = shifted(completed_at, -conditions.door_s());
            if was_after_window_opened(at) {
                finish_ride(set, order, Arrival { place, at }, conditions);
            }
        }
        (None, None) => (),
    }
}
