//! Whether a rider may have an order. This is where an assignment is judged.

use super::{WorkingSet, effects::Change};
use crate::{
    dispatch::{
        estimates::Conditions,
        order::{Denial, Dispatch, State},
        trip::Proposal,
    },
    fleet::{RiderProfile, Settings},
    ids::RiderId,
};

/// Staff may choose a rider whom the matcher would not, so long as it has room.
pub fn check_staffs_choice(
    set: &WorkingSet,
    rider: &RiderId,
    order: &Dispatch,
    settings: &Settings,
) -> Result<(), Denial> {
    let profile = existing(set, rider).ok_or(Denial::NoSuchRider)?;
    if !has_room(set, profile, &[order], settings) {
        return Err(Denial::RiderBusy);
    }
    if !can_carry(set, profile, order) {
        return Err(Denial::RiderTooSmall);
    }
    if profile.suspended { Err(Denial::RiderSuspended) } else { Ok(()) }
}

/// The matcher chose by Redis and by what it read earlier, either of which may be out of date.
pub fn check_matchers_choice(
    set: &WorkingSet,
    proposal: &Proposal,
    changes: &[Change],
    conditions: &Conditions,
) -> Result<(), Denial> {
    let profile = existing(set, &proposal.rider).ok_or(Denial::RiderUnsuited)?;
    let new: Vec<_> = changes.iter().map(|change| &change.after).collect();
    let is_trip_as_seen = proposal.trip_version == set.trips.get(&proposal.rider).map(|trip| trip.version);
    let is_suited = is_trip_as_seen
        && has_room(set, profile, &new, conditions.settings)
        && new.iter().all(|new| can_carry(set, profile, new))
        && profile.takes_offers()
        && profile.available_until().is_none_or(|shift_end| conditions.now < shift_end)
        && new.iter().all(|new| profile.traits.satisfy(new.order.vehicle.as_ref(), &new.order.tags));
    if is_suited { Ok(()) } else { Err(Denial::RiderUnsuited) }
}

pub fn check_can_stay_on_trip(set: &WorkingSet, Change { before, after, .. }: &Change) -> Result<(), Denial> {
    let trip = after.holder().and_then(|rider| set.trips.get(rider));
    let has_company = trip.is_some_and(|trip| trip.order_ids.len() > 1);
    if has_company && before.can_share() && !after.can_share() { Err(Denial::SharesTrip) } else { Ok(()) }
}

/// An order must still fit its rider when it is collected, and if it grows. An offer is withdrawn instead.
pub fn check_still_fits(set: &WorkingSet, Change { before, after, .. }: &Change) -> Result<(), Denial> {
    let has_grown = after.state.is_under_way() && after.order.size > before.order.size;
    let is_collected = before.state == State::Assigned && after.state.is_carried() && after.order.size > Some(0);
    let rider = after.holder().filter(|_| has_grown || is_collected).and_then(|rider| set.riders.get(rider));
    if rider.is_none_or(|rider| can_carry(set, rider, after)) { Ok(()) } else { Err(Denial::RiderTooSmall) }
}

/// An order that is yet to be collected need only fit alone, since its plan can have the others delivered first.
fn can_carry(set: &WorkingSet, rider: &RiderProfile, order: &Dispatch) -> bool {
    let Some(max_size) = rider.max_size else { return true };
    let carried = set.orders_of(&rider.id).into_iter().filter(|other| other.state.is_carried());
    let to_hand_over = rider.handing_over.iter().filter_map(|id| set.orders.get(id));
    let is_on_board_too = |other: &&Dispatch| order.state.is_carried() && other.order_id != order.order_id;
    let together = carried.chain(to_hand_over).filter(is_on_board_too).chain([order]);
    together.map(|own| u64::from(own.order.size.unwrap_or(0))).sum::<u64>() <= u64::from(max_size)
}

fn existing<'a>(set: &'a WorkingSet, rider: &RiderId) -> Option<&'a RiderProfile> {
    let seen_ms = set.sighting_of(rider).map_or(0, |sighting| sighting.seen_ms);
    set.riders.get(rider).filter(|profile| profile.exists(seen_ms))
}

fn has_room(set: &WorkingSet, rider: &RiderProfile, new: &[&Dispatch], settings: &Settings) -> bool {
    let on_trip = set.trips.get(&rider.id).into_iter().flat_map(|trip| &trip.order_ids);
    let others = on_trip.filter(|id| !new.iter().any(|order| order.order_id == **id));
    // Nothing is added to a trip with an order that cannot be read.
    let Some(held) = others.map(|id| set.orders.get(id)).collect::<Option<Vec<_>>>() else { return false };
    let is_offer = |order: &&Dispatch| order.state == State::Offered;
    let count = held.len() + new.len();
    count <= settings.room(rider.capacity)
        && (count == 1 || held.iter().chain(new).all(|order| order.can_share()))
        && !(held.iter().any(is_offer) && new.iter().any(is_offer))
}
