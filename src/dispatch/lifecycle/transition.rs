//! The changes that actions are made of. Each that is an event adds a [`Step`].

use jiff::Timestamp;

use super::{Action, Context, Denial, RiderChange, RiderFacts};
use crate::{
    dispatch::{
        Attention, Dispatch, Edit, Order, Pass, PassReason, Shortage, State, Waiting, WaitingReason,
        eta::arrival,
        model::{Assignment, Eligibility, Handover, Ride, shifted},
        terms::Terms,
    },
    events::EventKind,
    ids::{OrderId, RiderId},
    spatial::Position,
};

/// Beyond this many, the rider who passed first may be asked again.
const MAX_PASSED: usize = 100;
/// An open offer outlives a late kitchen unless its rider would be idle for longer than this.
const MAX_EARLY_S: f64 = 600.0;

/// One event in an order's life.
#[derive(Debug, Clone)]
pub struct Step {
    pub kind: EventKind,
    /// As the step left it.
    pub dispatch: Dispatch,
    /// Whether the step gave the order to a rider who did not have it.
    pub is_new_to_rider: bool,
}

impl Step {
    /// The rider from whom the step took the order, and why.
    pub fn pass(&self) -> Option<&Pass> {
        self.dispatch.passed.last().filter(|pass| pass.version == self.dispatch.version)
    }
}

pub struct Transition<'a> {
    pub dispatch: Dispatch,
    pub steps: Vec<Step>,
    context: &'a Context<'a>,
}

impl<'a> Transition<'a> {
    pub(super) fn from(dispatch: Dispatch, context: &'a Context<'a>) -> Self {
        Self { dispatch, steps: Vec::new(), context }
    }

    /// A new dispatch, which is searching.
    pub fn place(order_id: OrderId, order: Order, placed_as: String, context: &'a Context<'a>) -> Self {
        let now = context.now;
        let dispatch = Dispatch {
            order_id,
            order,
            placed_as,
            state: State::Searching,
            version: 0,
            created_at: now,
            updated_at: now,
            search_expires_at: now,
            picked_up_at: None,
            assignment: None,
            handover: None,
            is_remade: false,
            passed: Vec::new(),
            waiting: None,
            is_in_backlog: false,
            shortage: None,
            no_rider_since: None,
            attention: Vec::new(),
            cancel_reason: None,
        };
        let mut placed = Self::from(dispatch, context);
        placed.extend_search();
        placed.enter(State::Searching);
        placed.update_attention();
        placed
    }

    /// Offers it to a rider if `ask`, and otherwise assigns it.
    pub(super) fn give_to(&mut self, rider: &RiderId, ask: bool) {
        let Context { now, settings, .. } = *self.context;
        if self.dispatch.eligibility(rider, now, settings) == Eligibility::Open {
            self.end_no_rider_attention();
        }
        self.dispatch.passed.retain(|pass| pass.rider_id != *rider);
        self.dispatch.assignment = Some(Assignment {
            rider_id: rider.clone(),
            distance_m: self.distance_m(rider),
            offer_expires_at: ask.then(|| shifted(now, settings.offer_ttl_s)),
            assigned_at: None,
            given_reason: None,
            expected_pickup_at: None,
            delivery: None,
            offline_since: self.facts(rider).is_some_and(|facts| facts.is_offline).then_some(now),
            offer_id: self.context.offer_id.filter(|_| ask).map(String::from),
            joins_offer: false,
            slot: 0,
            sharing: None,
        });
        if ask {
            self.enter(State::Offered);
        } else {
            self.confirm();
        }
        if let Some(step) = self.steps.last_mut() {
            step.is_new_to_rider = true;
        }
    }

    /// Turns an offer into an assignment.
    pub(super) fn confirm(&mut self) {
        if let Some(assignment) = &mut self.dispatch.assignment {
            assignment.end_offer();
            assignment.assigned_at = Some(self.context.now);
        }
        self.estimate_pickup();
        self.estimate_delivery();
        self.dispatch.no_rider_since = None;
        self.enter(State::Assigned);
    }

    pub(super) fn pick_up(&mut self) {
        self.dispatch.picked_up_at.get_or_insert(self.context.now);
        self.estimate_delivery();
        self.enter(State::PickedUp);
    }

    /// Takes it from its rider, and searches again. If that rider has collected it, the next one goes to that rider.
    pub(super) fn take_back(&mut self, reason: PassReason) {
        let Some(Assignment { rider_id, .. }) = self.dispatch.assignment.take() else { return };
        if self.dispatch.state == State::PickedUp {
            let last_seen_at = self.facts(&rider_id).and_then(|facts| facts.position);
            let position = last_seen_at.unwrap_or(self.dispatch.collect_from());
            self.dispatch.handover = Some(Handover { position, from_rider_id: Some(rider_id.clone()) });
        }
        if !matches!(reason, PassReason::Declined | PassReason::Lapsed) {
            self.extend_search();
        }
        let given_reason = self.context.given_reason.map(String::from);
        let (at, version) = (self.context.now, self.next_version());
        let passed = &mut self.dispatch.passed;
        passed.push(Pass { rider_id, reason, given_reason, at, version, known_terms: None });
        passed.drain(..passed.len().saturating_sub(MAX_PASSED));
        self.enter(State::Searching);
    }

    /// Gives up on what was picked up, so that the next rider collects the order from the pickup.
    pub(super) fn remake_if(&mut self, remake: bool) {
        if remake && self.dispatch.handover.is_some() {
            self.dispatch.handover = None;
            self.dispatch.picked_up_at = None;
            self.dispatch.is_remade = true;
            self.extend_search();
            self.note_new_pickup();
            self.record_edit();
        }
    }

    pub(super) fn edit(&mut self, edit: &Edit) -> Result<(), Denial> {
        let terms = Terms::of(&self.dispatch);
        for pass in &mut self.dispatch.passed {
            pass.known_terms.get_or_insert_with(|| terms.clone());
        }
        let edited = self.dispatch.order.edited(edit);
        let before = std::mem::replace(&mut self.dispatch.order, edited);
        if before.pickup != self.dispatch.order.pickup {
            if self.dispatch.picked_up_at.is_some() {
                return Err(Denial::AlreadyPickedUp);
            }
            self.note_new_pickup();
        }
        if before.dropoff != self.dispatch.order.dropoff {
            self.note_new_dropoff();
        }
        if before.ready_at != self.dispatch.order.ready_at {
            self.extend_search();
        }
        let withdraws_offer = self.dispatch.state == State::Offered
            && (self.changes_shared_trip(&before) || !self.still_suits_rider(&before));
        self.record_edit();
        if withdraws_offer {
            self.take_back(PassReason::Withdrawn);
        }
        Ok(())
    }

    /// Such an offer was judged by how long it delays the trip's other orders, and must be judged again.
    fn changes_shared_trip(&self, before: &Order) -> bool {
        let stops = |order: &Order| (order.pickup, order.dropoff, order.ready_at);
        self.dispatch.sharing().is_some() && stops(before) != stops(&self.dispatch.order)
    }

    /// Only what an edit has changed is judged, since staff may have chosen a rider who never met the rest.
    fn still_suits_rider(&self, before: &Order) -> bool {
        let Some(rider) = self.dispatch.rider_id() else { return true };
        let Some(facts) = self.facts(rider) else { return true };
        let (order, distance_m) = (&self.dispatch.order, self.distance_m(rider).unwrap_or(0.0));

        let has_moved = order.pickup != before.pickup;
        let needs_other_traits = (&order.vehicle, &order.tags) != (&before.vehicle, &before.tags);
        let lacks_traits = needs_other_traits && !facts.traits.satisfy(order.vehicle.as_ref(), &order.tags);
        let is_too_far = (has_moved || order.radius_m < before.radius_m) && distance_m > order.radius_m;
        let is_past_shift = (has_moved || order.ready_at != before.ready_at)
            && facts.available_until.is_some_and(|shift_end| shift_end < self.pickup_at());
        let need_leave_at = self.dispatch.ask_at(self.approach_s(), self.context.settings);
        let is_too_early = order.ready_at > before.ready_at && need_leave_at > shifted(self.context.now, MAX_EARLY_S);
        !(lacks_traits || is_too_far || is_past_shift || is_too_early)
    }

    pub(super) fn review_offer(&mut self, change: &RiderChange) {
        let order = &self.dispatch.order;
        let has_traits = |facts: &RiderFacts| facts.traits.satisfy(order.vehicle.as_ref(), &order.tags);
        let lacks_traits = change.has_new_traits && !self.facts(&change.rider).is_none_or(has_traits);
        let is_past_shift = change.shift_end.is_some_and(|shift_end| shift_end < self.pickup_at());
        if change.is_suspended || lacks_traits || is_past_shift {
            self.take_back(PassReason::Withdrawn);
        }
    }

    /// When its rider would have it in hand, setting off now.
    fn pickup_at(&self) -> Timestamp {
        self.dispatch.when_ready_from(arrival(self.context.now, self.approach_s(), self.context.settings))
    }

    pub(super) fn note_rider(&mut self, is_online: bool) {
        let Context { now, settings, .. } = *self.context;
        let Some(assignment) = &mut self.dispatch.assignment else { return };
        if is_online {
            assignment.offline_since = None;
            return;
        }
        let offline_since = *assignment.offline_since.get_or_insert(now);
        let is_given_up = settings.release_after_s.is_some_and(|limit_s| shifted(offline_since, limit_s) <= now);
        if is_given_up && self.dispatch.state == State::Assigned {
            self.take_back(PassReason::Offline);
        }
    }

    pub(super) fn wait_in_backlog(&mut self, waiting: Waiting, shortage: Option<Shortage>) {
        self.wait(waiting);
        self.dispatch.shortage = shortage;
        self.dispatch.is_in_backlog = true;
    }

    /// The settings may have changed. What the matcher has found stands, unless it is no longer looking.
    pub(super) fn review_waiting(&mut self) {
        if !self.dispatch.is_in_backlog || self.dispatch.first_look_at(self.context.settings) > self.context.now {
            self.reset_waiting();
        }
    }

    pub(super) fn close(&mut self, state: State) {
        // Cleared first, so that an order's last event is the one that closes it.
        self.set_attention(Vec::new());
        if let Some(assignment) = &mut self.dispatch.assignment {
            assignment.end_offer();
        }
        if state == State::Cancelled {
            self.dispatch.cancel_reason = self.context.given_reason.map(String::from);
        }
        self.enter(state);
    }

    /// So that a repeat of the request can be told from another that gives a new reason.
    pub(super) fn keep_reason_for(&mut self, action: &Action) {
        let Some(reason) = self.context.given_reason.map(String::from) else { return };
        match (action, &mut self.dispatch.assignment) {
            (Action::Assign { .. }, Some(assignment)) => assignment.given_reason = Some(reason),
            (Action::Reassign { rider, .. }, _) => {
                if let Some(pass) = self.dispatch.passed.iter_mut().find(|pass| pass.rider_id == *rider) {
                    pass.given_reason = Some(reason);
                }
            }
            _ => (),
        }
    }

    pub(super) fn update_attention(&mut self) {
        self.set_attention(self.dispatch.attention_at(self.context.now, self.context.settings));
    }

    fn end_no_rider_attention(&mut self) {
        let mut attention = self.dispatch.attention.clone();
        attention.retain(|attention| *attention != Attention::NoRider);
        self.set_attention(attention);
    }

    fn set_attention(&mut self, attention: Vec<Attention>) {
        if attention != self.dispatch.attention {
            self.dispatch.attention = attention;
            self.record(EventKind::OrderAttention);
        }
    }

    fn enter(&mut self, state: State) {
        self.dispatch.state = state;
        self.dispatch.updated_at = self.context.now;
        self.reset_waiting();
        self.record(EventKind::OrderState(state));
    }

    fn record_edit(&mut self) {
        self.reset_waiting();
        self.record(EventKind::OrderUpdated);
    }

    fn next_version(&self) -> u32 {
        (self.dispatch.version + 1).max(self.context.least_version)
    }

    fn record(&mut self, kind: EventKind) {
        self.dispatch.version = self.next_version();
        self.steps.push(Step { kind, dispatch: self.dispatch.clone(), is_new_to_rider: false });
    }

    /// Forgets what the matcher last found. An expired order keeps its shortage, which says why.
    fn reset_waiting(&mut self) {
        self.dispatch.is_in_backlog = false;
        self.dispatch.waiting = None;
        if self.dispatch.state != State::Expired {
            self.dispatch.shortage = None;
        }
        if self.dispatch.state == State::Searching {
            self.wait(self.dispatch.waiting_without_rider(self.context.now, self.context.settings));
        }
    }

    fn wait(&mut self, waiting: Waiting) {
        let since = self.dispatch.no_rider_since.unwrap_or(self.context.now);
        // Once a rider should have been asked, the order is going without one, whatever it is waiting for.
        self.dispatch.no_rider_since = (waiting.reason != WaitingReason::NotReady).then_some(since);
        self.dispatch.waiting = Some(waiting);
    }

    pub(super) fn extend_search(&mut self) {
        let from: Timestamp = self.dispatch.when_ready_from(self.context.now);
        self.dispatch.search_expires_at = shifted(from, self.context.settings.search_timeout_s);
    }

    fn note_new_pickup(&mut self) {
        let distance_m = self.dispatch.rider_id().and_then(|rider| self.distance_m(rider));
        if let Some(assignment) = &mut self.dispatch.assignment {
            assignment.distance_m = distance_m;
        }
        self.estimate_pickup();
        self.estimate_delivery();
    }

    fn note_new_dropoff(&mut self) {
        self.estimate_delivery();
        let ride = self.dispatch.assignment.as_mut().and_then(|assignment| assignment.delivery.as_mut());
        // A rider who was sent elsewhere on the way will not have ridden the leg that was estimated.
        if let Some(ride) = ride.filter(|_| self.dispatch.state == State::PickedUp) {
            ride.pace = None;
        }
    }

    fn estimate_pickup(&mut self) {
        let expected_at = arrival(self.context.now, self.approach_s(), self.context.settings);
        if let Some(assignment) = self.dispatch.assignment.as_mut().filter(|held| held.assigned_at.is_some()) {
            assignment.expected_pickup_at = Some(expected_at);
        }
    }

    fn estimate_delivery(&mut self) {
        let delivery = self.dispatch.order.dropoff.and_then(|dropoff| self.ride(self.dispatch.collect_from(), dropoff));
        if let Some(assignment) = &mut self.dispatch.assignment {
            assignment.delivery = delivery;
        }
    }

    /// Its rider's time to where it collects the order.
    fn approach_s(&self) -> f64 {
        let position = self.dispatch.rider_id().and_then(|rider| self.facts(rider)?.position);
        let from_here = position.and_then(|position| self.ride(position, self.dispatch.collect_from()));
        let when_chosen_m = self.dispatch.assignment.as_ref().and_then(|assignment| assignment.distance_m);
        from_here
            .map_or_else(|| self.context.settings.rough_travel_s(when_chosen_m.unwrap_or(0.0)), |ride| ride.seconds)
    }

    fn ride(&self, from: Position, to: Position) -> Option<Ride> {
        Some(self.facts(self.dispatch.rider_id()?)?.rides.ride(from, to, self.context.settings))
    }

    fn facts(&self, rider: &RiderId) -> Option<&'a RiderFacts> {
        self.context.riders.get(rider)
    }

    fn distance_m(&self, rider: &RiderId) -> Option<f64> {
        Some(self.facts(rider)?.position?.distance_m(self.dispatch.collect_from()).round())
    }
}
