//! Carries changes to orders through to their riders' trips and profiles, and records their events.

use std::collections::BTreeSet;

use super::{Actor, Recorded, Routes, WorkingSet, lessons};
use crate::{
    dispatch::{
        estimates::Conditions,
        order::{Denial, Dispatch, PassReason, State, Step, StepDetail, Transition, deadlines, lifecycle},
        planner::{self, Cause, TripRider},
        trip::{Arrival, Proposal, stops_of},
    },
    fleet::{LastPosition, RiderProfile},
    ids::{OrderId, RiderId},
    spatial::Position,
};

/// What a command does to one order.
pub struct Change {
    pub before: Dispatch,
    pub after: Dispatch,
    pub steps: Vec<Step>,
    /// The command is refused, and this change is made all the same.
    pub refusal: Option<Denial>,
}

/// Where some changes came from.
pub struct Origin<'a> {
    pub actor: &'a Actor,
    pub reason: Option<&'a str>,
    /// Where the rider was when it acted, if that was not where it is now.
    pub position: Option<Position>,
    pub proposal: Option<&'a Proposal>,
}

impl<'a> Origin<'a> {
    pub fn by(actor: &'a Actor) -> Self {
        Self { actor, reason: None, position: None, proposal: None }
    }
}

impl Change {
    /// The rider to whom it gives the order.
    pub fn new_rider(&self) -> Option<&RiderId> {
        self.after.holder().filter(|_| self.steps.iter().any(|step| step.is_new_to_rider))
    }

    /// What it means for the trip of a rider who holds the order, or held it. `None` if the trip stays as it was.
    fn cause_for(&self, rider: &RiderId) -> Option<Cause<'static>> {
        let (before, after) = (&self.before, &self.after);
        if self.new_rider() == Some(rider) {
            return Some(Cause::Offer);
        }
        if before.state == after.state && after.is_held_by(rider) {
            let is_disrupted = stops_of(before).ne(stops_of(after)) || before.order.size != after.order.size;
            return is_disrupted.then_some(Cause::Disruption);
        }
        let made_at = |place| Cause::StopMade(place, after.updated_at);
        Some(match after.state {
            _ if before.state == State::Offered => Cause::Offer,
            State::PickedUp | State::Returning if before.state == State::Assigned => made_at(before.collect_from()),
            State::Completed | State::Failed => made_at(before.destination().unwrap_or(before.collect_from())),
            // Any other change alters its stops, as turning back and being turned round again do.
            State::Searching
            | State::Offered
            | State::Assigned
            | State::PickedUp
            | State::Returning
            | State::Cancelled
            | State::Expired => Cause::Disruption,
        })
    }

    /// The arrival that it records.
    pub fn arrival(&self) -> Option<Arrival> {
        self.steps.iter().find_map(|step| match step.detail {
            StepDetail::Stop(stop) => Some(Arrival { place: self.after.place_of(stop)?, at: step.at }),
            StepDetail::None | StepDetail::Picture(_) | StepDetail::Edit(_) | StepDetail::Press(_) => None,
        })
    }

    fn is_lapse(&self) -> bool {
        self.steps.iter().filter_map(Step::pass).any(|pass| pass.reason == PassReason::Lapsed)
    }
}

/// The changes are to one order, or alike to all the orders in one offer.
pub fn enact(set: &mut WorkingSet, changes: Vec<Change>, origin: &Origin, conditions: &Conditions) {
    for change in &changes {
        if !change.steps.is_empty() || change.after != change.before {
            set.put_order(change.after.clone());
        }
        // A refused code changes no trip, and its rider's pings must still show the tries that are left.
        if let Some(rider) = change.after.holder().filter(|_| change.after.doorstep != change.before.doorstep) {
            set.change_rider(rider);
        }
        lessons::draw_from(set, change, origin, conditions);
        note_arrival(set, change);
        note_handover(set, change);
    }
    let mut revised = Vec::new();
    if let Some(first) = changes.first().filter(|first| !first.steps.is_empty()) {
        let order_ids: Vec<_> = changes.iter().map(|change| &change.after.order_id).collect();
        for rider in first.before.holder().into_iter().chain(first.after.holder()).collect::<BTreeSet<_>>() {
            if let Some(cause) = origin.proposal.map(Cause::Proposed).or_else(|| first.cause_for(rider)) {
                revise_trip(set, rider, &order_ids, cause, conditions);
                revised.push(rider.clone());
            }
            update_profile(set, rider, first, conditions);
        }
    }
    for change in changes {
        record_events(set, change, origin, conditions);
    }
    for rider in &revised {
        review_attention(set, rider, conditions);
    }
}

/// A new plan may make any order on a trip late, or put it back in time.
fn review_attention(set: &mut WorkingSet, rider: &RiderId, conditions: &Conditions) {
    let mut outdated = set.orders_of(rider);
    outdated.retain(|order| order.order.window.by.is_some());
    outdated.retain(|order| order.attention != deadlines::attention_at(order, conditions.now, conditions.settings));
    let review = |order: &Dispatch| {
        let Transition { dispatch, steps, .. } = lifecycle::review_attention(order, &set.context(conditions));
        Change { before: order.clone(), after: dispatch, steps, refusal: None }
    };
    for change in outdated.into_iter().map(review).collect::<Vec<_>>() {
        set.put_order(change.after.clone());
        record_events(set, change, &Origin::by(&Actor::system()), conditions);
    }
}

/// Times a rider's trip from where it is now, if it has one.
pub fn time_afresh(set: &mut WorkingSet, rider: &RiderId, conditions: &Conditions) {
    if set.trips.contains_key(rider) {
        revise_trip(set, rider, &[], Cause::NewTimes, conditions);
        review_attention(set, rider, conditions);
    }
}

/// The same, if any order on the trip has a deadline.
pub fn check_on_deadlines(set: &mut WorkingSet, rider: &RiderId, conditions: &Conditions) {
    if set.orders_of(rider).iter().any(|order| order.order.window.by.is_some()) {
        time_afresh(set, rider, conditions);
    }
}

pub fn add_routes(set: &mut WorkingSet, Routes { rider, profile, legs }: &Routes, conditions: &Conditions) {
    let Some(trip) = set.trips.get_mut(rider).filter(|trip| trip.itinerary.profile == *profile) else { return };
    trip.itinerary.add_routed(legs);
    time_afresh(set, rider, conditions);
}

/// Times a rider's trip afresh if it now travels in another way.
pub fn follow_profile(set: &mut WorkingSet, rider: &RiderId, conditions: &Conditions) {
    let profile = trip_rider(set, rider, conditions).profile;
    if set.trips.get(rider).is_some_and(|trip| trip.itinerary.profile != profile) {
        time_afresh(set, rider, conditions);
    }
}

/// A rider who acts is at its phone, even if the action comes too late and is refused.
pub fn clear_missed_offers(set: &mut WorkingSet, rider: &RiderId) {
    if set.riders.get(rider).is_some_and(|profile| profile.missed_offers > 0)
        && let Some(profile) = set.change_rider(rider)
    {
        profile.clear_missed_offers();
    }
}

/// Of `changed`, the orders that the rider now holds join its trip, and the others leave it.
fn revise_trip(set: &mut WorkingSet, rider: &RiderId, changed: &[&OrderId], cause: Cause, conditions: &Conditions) {
    let mut trip = set.trips.remove(rider).unwrap_or_default();
    let unreadable: Vec<_> = trip.order_ids.iter().filter(|id| set.unreadable_orders.contains(*id)).cloned().collect();
    let joining = changed.iter().copied().filter(|id| !trip.order_ids.contains(id));
    let listed = trip.order_ids.iter().chain(joining).filter_map(|id| set.orders.get(id));
    let mut orders: Vec<_> = listed.filter(|order| order.is_held_by(rider)).cloned().collect();

    planner::revise(&mut trip, &mut orders, cause, &trip_rider(set, rider, conditions), conditions);
    trip.order_ids.extend(unreadable);
    for order in orders {
        if set.orders.get(&order.order_id) != Some(&order) {
            set.put_order(order);
        }
    }
    if !trip.order_ids.is_empty() {
        set.trips.insert(rider.clone(), trip);
    }
    set.changes.trips.insert(rider.clone());
    set.change_rider(rider);
}

fn trip_rider(set: &WorkingSet, rider: &RiderId, conditions: &Conditions) -> TripRider {
    let profile = set.riders.get(rider);
    TripRider {
        position: set.facts_of(rider).position,
        profile: conditions.settings.profile_of(profile.and_then(|profile| profile.traits.vehicle())),
        pace: conditions.speeds.pace_of(rider),
        max_size: profile.and_then(|profile| profile.max_size),
        shift_end: profile.and_then(RiderProfile::available_until),
    }
}

fn update_profile(set: &mut WorkingSet, rider: &RiderId, change: &Change, conditions: &Conditions) {
    let last_seen = set.sighting_of(rider).map(|sighting| (LastPosition::of(sighting), sighting.seen_ms));
    let Some(profile) = set.change_rider(rider) else { return };
    profile.deleted_at_ms = None;
    if change.is_lapse() {
        profile.miss_offer(conditions.now);
    }
    // Should Redis lose the rider, this is where it was last seen.
    if let Some((position, seen_ms)) = last_seen {
        profile.last_position = Some(position);
        profile.last_seen_ms = profile.last_seen_ms.max(seen_ms);
    }
}

/// Keeps a rider waiting from when an order is taken from it after pickup, until nobody needs to collect it there.
fn note_handover(set: &mut WorkingSet, Change { before, after, .. }: &Change) {
    let (was_waiting, is_waiting) = (before.rider_handing_over(), after.rider_handing_over());
    if was_waiting == is_waiting {
        return;
    }
    if let Some(profile) = was_waiting.and_then(|rider| set.change_rider(rider)) {
        profile.handing_over.retain(|order_id| *order_id != after.order_id);
    }
    if let Some(profile) = is_waiting.and_then(|rider| set.change_rider(rider)) {
        profile.handing_over.push(after.order_id.clone());
    }
}

/// From then on the time at the stop counts from the arrival.
fn note_arrival(set: &mut WorkingSet, change: &Change) {
    let Some((rider, arrival)) = change.after.holder().zip(change.arrival()) else { return };
    let Some(trip) = set.trips.get_mut(rider) else { return };
    let is_next_stop = trip.stops().first().is_some_and(|next| next.position == arrival.place);
    if is_next_stop && trip.itinerary.arrival.is_none() {
        trip.itinerary.arrival = Some(arrival);
        set.changes.trips.insert(rider.clone());
    }
}

fn record_events(set: &mut WorkingSet, Change { before, steps, .. }: Change, origin: &Origin, conditions: &Conditions) {
    let waiting_since = before.when_ready_from(before.updated_at);
    let waited_s = conditions.now.duration_since(waiting_since).as_secs_f64().max(0.0);
    for step in steps {
        let rider = step.dispatch.rider_id().or(step.pass().map(|pass| &pass.rider_id));
        // With no word from Redis, a stored position may be long out of date.
        let looked_up = rider.filter(|rider| set.sightings.contains_key(*rider));
        let event = Recorded {
            waited_s: (before.state == State::Searching && step.is_new_to_rider).then_some(waited_s),
            rider_position: origin.position.or_else(|| set.facts_of(looked_up?).position),
            actor: origin.actor.clone(),
            given_reason: origin.reason.map(String::from),
            step,
        };
        set.changes.events.push(event);
    }
}
