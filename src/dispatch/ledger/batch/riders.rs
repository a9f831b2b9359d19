//! Judges whether a rider can take orders, and keeps its profile and its trip in step with them.

use super::{Batch, Change};
use crate::{
    dispatch::{Action, Cause, Denial, Dispatch, PassReason, State, Step, Trip},
    fleet::LastPosition,
    ids::{OrderId, RiderId},
};

impl Change {
    /// The rider to whom it gives the order.
    pub(super) fn new_rider(&self) -> Option<&RiderId> {
        self.after.holder().filter(|_| self.steps.iter().any(|step| step.is_new_to_rider))
    }

    /// What it means for the trip of a rider who holds the order, or held it. `None` if the trip stays as it was.
    pub(super) fn cause_for(&self, rider: &RiderId) -> Option<Cause<'static>> {
        let (before, after) = (&self.before, &self.after);
        let still_holds = after.holder() == Some(rider);
        let has_same_stops = before.stops().eq(after.stops());
        match (before.state, after.state) {
            _ if self.new_rider() == Some(rider) => Some(Cause::Offer),
            (from, to) if from == to && still_holds => (!has_same_stops).then_some(Cause::Disruption),
            (State::Offered, _) => Some(Cause::Offer),
            (_, State::PickedUp | State::Completed) => Some(Cause::Handover),
            _ => Some(Cause::Disruption),
        }
    }
}

impl Batch<'_> {
    pub(super) fn trip_of(&self, rider: &RiderId) -> Option<Trip> {
        Trip::from_copy(self.profiles.get(rider)?.dispatch.as_deref()?)
    }

    /// This is where SQL judges an assignment. `changes` give the rider these orders, all or none.
    pub(super) fn check_can_take(
        &mut self,
        rider: &RiderId,
        changes: &[Change],
        action: &Action,
    ) -> Result<(), Denial> {
        let profile = self.profiles.get(rider).ok_or(Denial::NoSuchRider)?;
        let seen_ms = self.sightings.get(rider).and_then(Option::as_ref).map_or(0, |sighting| sighting.seen_ms);
        let new: Vec<_> = changes.iter().map(|change| &change.after).collect();
        let has_room = self.has_room(rider, &new);
        if matches!(action, Action::Assign { .. }) {
            return match (has_room, profile.suspended) {
                _ if !profile.exists(seen_ms) => Err(Denial::NoSuchRider),
                (false, _) => Err(Denial::RiderBusy),
                (true, true) => Err(Denial::RiderSuspended),
                (true, false) => Ok(()),
            };
        }
        let is_as_matcher_saw = match action {
            Action::Share(proposal) => proposal.trip_version == self.trip_of(rider).map(|trip| trip.version),
            _ => profile.dispatch.is_none(),
        };
        let is_suited = has_room
            && is_as_matcher_saw
            && profile.takes_offers()
            && profile.exists(seen_ms)
            && profile.available_until().is_none_or(|shift_end| self.now < shift_end)
            && new.iter().all(|new| profile.traits.satisfy(new.order.vehicle.as_ref(), &new.order.tags));
        // Saved even if it is refused, which repairs the copy that suggested this rider.
        self.changed_riders.insert(rider.clone());
        if is_suited { Ok(()) } else { Err(Denial::RiderUnsuited) }
    }

    pub(super) fn check_can_stay_on_trip(&self, Change { before, after, .. }: &Change) -> Result<(), Denial> {
        if !before.can_share() || after.can_share() {
            return Ok(());
        }
        let trip = after.holder().and_then(|rider| self.trip_of(rider));
        if trip.is_some_and(|trip| trip.order_ids.len() > 1) { Err(Denial::SharesTrip) } else { Ok(()) }
    }

    fn has_room(&self, rider: &RiderId, new: &[&Dispatch]) -> bool {
        let Some(held) = self.orders_held(rider, new) else { return false };
        let room = self.settings.room(self.profiles[rider].capacity).min(self.stored_max_orders);
        let is_offer = |order: &&Dispatch| order.state == State::Offered;
        let count = held.len() + new.len();
        count <= room
            && (count == 1 || held.iter().chain(new).all(|order| order.can_share()))
            && !(held.iter().any(is_offer) && new.iter().any(is_offer))
    }

    /// Those that a rider holds other than `new`. `None` if it has any that is not locked, or cannot be read.
    fn orders_held(&self, rider: &RiderId, new: &[&Dispatch]) -> Option<Vec<&Dispatch>> {
        if self.profiles[rider].dispatch.is_none() {
            return Some(Vec::new());
        }
        let trip = self.trip_of(rider)?;
        let others = trip.order_ids.iter().filter(|id| !new.iter().any(|order| order.order_id == **id));
        others.map(|id| self.dispatches.get(id)).collect()
    }

    /// Keeps a rider waiting from when an order is taken from it after pickup, until nobody needs to collect it there.
    pub(super) fn note_handover(&mut self, Change { before, after, .. }: &Change) {
        let (was_waiting, is_waiting) = (before.rider_handing_over(), after.rider_handing_over());
        if was_waiting == is_waiting {
            return;
        }
        for rider in was_waiting.into_iter().chain(is_waiting) {
            let Some(profile) = self.profiles.get_mut(rider) else { continue };
            profile.handing_over.retain(|order_id| *order_id != after.order_id);
            if is_waiting == Some(rider) {
                profile.handing_over.push(after.order_id.clone());
            }
            self.changed_riders.insert(rider.clone());
        }
    }

    /// A rider who acts is at its phone, even if the action comes too late and is refused.
    pub(super) fn clear_missed_offers(&mut self, action: &Action) {
        let Some(rider) = action.acting_rider().filter(|_| !matches!(action, Action::Reassign { .. })) else { return };
        if let Some(profile) = self.profiles.get_mut(rider).filter(|profile| profile.missed_offers > 0) {
            profile.clear_missed_offers();
            self.changed_riders.insert(rider.clone());
        }
    }

    /// Brings a rider's profile up to date with changes to orders that it holds, or held.
    pub(super) fn update_rider(&mut self, rider: &RiderId, changes: &[Change], action: &Action) {
        let copy = self.revise_trip(rider, changes, action);
        let mut passes = changes.iter().flat_map(|change| &change.steps).filter_map(Step::pass);
        let has_lapsed = passes.any(|pass| pass.reason == PassReason::Lapsed);
        let Some(profile) = self.profiles.get_mut(rider) else { return };
        profile.dispatch = copy;
        profile.deleted_at_ms = None;
        if has_lapsed {
            profile.miss_offer(self.now);
        }
        // Should Redis lose the rider, this is where it was last seen.
        if let Some(Some(sighting)) = self.sightings.get(rider) {
            profile.last_position = Some(LastPosition::of(sighting));
            profile.last_seen_ms = profile.last_seen_ms.max(sighting.seen_ms);
        }
        self.changed_riders.insert(rider.clone());
    }

    /// Returns the copy of it that the rider's profile is to hold.
    fn revise_trip(&mut self, rider: &RiderId, changes: &[Change], action: &Action) -> Option<String> {
        let mut trip = self.trip_of(rider).unwrap_or_default();
        // An order that is given afresh to the rider who had it is new to the trip.
        let is_given = |id: &OrderId| {
            changes.iter().any(|change| change.after.order_id == *id && change.new_rider() == Some(rider))
        };
        trip.order_ids.retain(|id| !is_given(id));
        let unlisted = changes.iter().map(|change| &change.after.order_id).filter(|id| !trip.order_ids.contains(id));
        let (known, unreadable): (Vec<_>, Vec<_>) =
            trip.order_ids.iter().chain(unlisted).cloned().partition(|id| self.dispatches.contains_key(id));
        let held = known.iter().map(|id| &self.dispatches[id]).filter(|order| order.holder() == Some(rider));
        let mut orders: Vec<_> = held.cloned().collect();

        let cause = match action {
            Action::Share(proposal) => Some(Cause::Proposed(&proposal.stops)),
            _ if trip.order_ids.is_empty() => Some(Cause::Offer),
            _ => changes[0].cause_for(rider),
        };
        if let Some(cause) = cause {
            trip.revise(&mut orders, cause, self.facts.get(rider)?, self.now, self.settings);
            trip.order_ids.extend_from_slice(&unreadable);
        }
        let copy = trip.to_copy(&orders);
        for order in orders {
            if order != self.dispatches[&order.order_id] {
                self.write_back(order);
            }
        }
        // An order that cannot be read still has its slot, so its rider stays busy.
        copy.or_else(|| self.profiles.get(rider)?.dispatch.clone().filter(|_| !unreadable.is_empty()))
    }
}
