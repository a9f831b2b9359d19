//! Whether an open offer still suits its rider. Only what has just changed is judged, since staff may have chosen a rider
//! who never met the rest.

use jiff::Timestamp;

use super::{RiderChange, WorkingSet};
use crate::{
    dispatch::{
        estimates::{Conditions, RideTimes, Schedule},
        order::{Dispatch, Order, State, asking},
        seconds::shifted,
        trip::{Leg, StopAction},
    },
    fleet::RiderProfile,
    ids::RiderId,
};

/// An open offer outlives a late kitchen unless its rider would be idle for longer than this.
const MAX_EARLY_S: f64 = 600.0;

pub fn is_spoilt_by_edit(set: &WorkingSet, before: &Dispatch, after: &Dispatch, conditions: &Conditions) -> bool {
    let (old, new) = (&before.order, &after.order);
    let is_edited_offer = before.state == State::Offered && after.state == State::Offered && old != new;
    let Some(rider) = after.holder().filter(|_| is_edited_offer).and_then(|id| set.riders.get(id)) else {
        return false;
    };
    // Such an offer was judged by how long it delays the trip's other orders, and must be judged again.
    let stops = |order: &Order| (order.pickup, order.dropoff, order.window, order.size);
    // Food that is ready now delays nothing.
    let has_new_wait = old.ready_at != new.ready_at && !after.is_food_ready;
    let changes_shared_trip = before.sharing().is_some() && (has_new_wait || stops(old) != stops(new));

    let position = set.facts_of(&rider.id).position.unwrap_or(after.collect_from());
    let approach = Leg { from: position, to: after.collect_from() };
    let has_moved = new.pickup != old.pickup;
    let needs_other_traits = (&new.vehicle, &new.tags) != (&old.vehicle, &old.tags);
    let is_too_far = (has_moved || new.radius_m < old.radius_m) && approach.from.distance_m(approach.to) > new.radius_m;
    let is_past_shift = (has_moved || after.ready_at() != before.ready_at())
        && rider
            .available_until()
            .is_some_and(|shift_end| is_picked_up_after(shift_end, set, &rider.id, after, conditions));
    let is_too_early = after.ready_at() > before.ready_at() && {
        let rides = set.trips.get(&rider.id).map(|trip| RideTimes::along(&trip.itinerary, conditions.speeds));
        let approach_s = rides.map_or(0.0, |rides| rides.seconds(approach));
        let until_in_hand_s = approach_s + conditions.wait_for_s(after);
        asking::ask_at(after, until_in_hand_s, conditions.settings) > shifted(conditions.now, MAX_EARLY_S)
    };
    changes_shared_trip
        || (needs_other_traits && lacks_traits(rider, after))
        || !new.fits(rider.max_size)
        || is_too_far
        || is_past_shift
        || is_too_early
}

pub fn is_spoilt_by_rider_change(set: &WorkingSet, change: &RiderChange, conditions: &Conditions) -> bool {
    let Some(rider) = set.riders.get(&change.rider) else { return false };
    let is_spoilt = |order: &Dispatch| {
        rider.suspended
            || !order.order.fits(rider.max_size)
            || (change.has_new_traits && lacks_traits(rider, order))
            || change
                .shift_end
                .is_some_and(|shift_end| is_picked_up_after(shift_end, set, &rider.id, order, conditions))
    };
    set.offer_to(&rider.id).into_iter().any(is_spoilt)
}

fn lacks_traits(rider: &RiderProfile, order: &Dispatch) -> bool {
    !rider.traits.satisfy(order.order.vehicle.as_ref(), &order.order.tags)
}

fn is_picked_up_after(
    time: Timestamp,
    set: &WorkingSet,
    rider: &RiderId,
    order: &Dispatch,
    conditions: &Conditions,
) -> bool {
    let Some(trip) = set.trips.get(rider) else { return false };
    let position = set.facts_of(rider).position.unwrap_or(order.collect_from());
    let schedule = Schedule::of(&trip.itinerary, position, conditions);
    schedule.find(&order.order_id, StopAction::Pickup).is_some_and(|pickup| pickup.eta > time)
}
