//! The changes that actions are made of. Each that is an event adds a [`Step`].

use jiff::Timestamp;

use super::{
    Assignment, Attention, Consent, Context, Denial, Dispatch, Doorstep, Edited, Eligibility, Food, Forecast, Handover,
    Measurement, Order, Pass, PassReason, Picture, RefusedPress, RiderFacts, Shortage, State, StopAction, Terms,
    Waiting, WaitingReason, asking, deadlines,
    doorstep::{actions::forget_failure, refused_press},
};
use crate::{
    dispatch::seconds::shifted,
    events::EventKind,
    fleet::Settings,
    ids::{OrderId, RiderId},
};

/// Beyond this many, the rider who passed first may be asked again.
const MAX_PASSED: usize = 100;

/// One event in an order's life.
#[derive(Debug, Clone)]
pub struct Step {
    pub kind: EventKind,
    pub at: Timestamp,
    /// As the step left it.
    pub dispatch: Dispatch,
    /// Whether the step gave the order to a rider who did not have it.
    pub is_new_to_rider: bool,
    pub detail: StepDetail,
}

/// What a step is about, where the dispatch alone does not say.
#[derive(Debug, Clone)]
pub enum StepDetail {
    None,
    Stop(StopAction),
    Picture(Picture),
    Edit(Box<Edited>),
    Press(RefusedPress),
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
    /// The action is refused, and the changes that it has made are kept all the same.
    pub refusal: Option<Denial>,
    /// When the steps are taken to have happened.
    at: Timestamp,
    context: Context<'a>,
}

impl<'a> Transition<'a> {
    pub(super) fn from(dispatch: Dispatch, context: &Context<'a>) -> Self {
        // If the clock has stepped back, the order's own times still run forwards.
        let context = Context { now: context.now.max(dispatch.updated_at), ..*context };
        let at =
            context.pressed_at.map_or(context.now, |at| to_the_millisecond(at).clamp(dispatch.updated_at, context.now));
        Self { dispatch, steps: Vec::new(), refusal: None, at, context }
    }

    /// A new dispatch, which is searching.
    pub fn place(
        order_id: OrderId,
        order: Order,
        placed_as: String,
        forecast: Forecast,
        context: &Context<'a>,
    ) -> Self {
        let now = context.now;
        let dispatch = Dispatch {
            order_id,
            order: order.placed_under(context.settings),
            placed_as,
            state: State::Searching,
            version: 0,
            changed_version: 0,
            answered: Vec::new(),
            created_at: now,
            updated_at: now,
            search_expires_at: now,
            is_food_ready: false,
            route: forecast.route,
            carrying_s: 0,
            quoted: forecast.quoted,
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
            doorstep: Doorstep::default(),
        };
        let mut placed = Self::from(dispatch, context);
        placed.estimate_carrying();
        if let (None, Some(prep_s)) = (placed.dispatch.order.ready_at, forecast.prep_s) {
            placed.dispatch.order.ready_at = Some(shifted(now, prep_s)).max(placed.dispatch.held_until());
        }
        placed.extend_search();
        placed.enter(State::Searching);
        placed.update_attention();
        placed
    }

    pub(super) fn now(&self) -> Timestamp {
        self.context.now
    }

    pub(super) fn at(&self) -> Timestamp {
        self.at
    }

    pub(super) fn pressed_at(&self) -> Option<Timestamp> {
        self.context.pressed_at
    }

    pub(super) fn settings(&self) -> &'a Settings {
        self.context.settings
    }

    pub(super) fn distance_to_door_m(&self) -> Option<f64> {
        Some(self.context.holder.position?.distance_m(self.dispatch.order.dropoff?).round())
    }

    pub(super) fn given_reason(&self) -> Option<&'a str> {
        self.context.given_reason
    }

    pub(super) fn give_to(&mut self, rider: &RiderId, consent: Consent) {
        let Context { now, settings, chosen, offer_id, .. } = self.context;
        if self.dispatch.eligibility(rider, now, settings) == Eligibility::Open {
            self.end_no_rider_attention();
        }
        self.dispatch.passed.retain(|pass| pass.rider_id != *rider);
        self.dispatch.assignment = Some(Assignment {
            rider_id: rider.clone(),
            distance_m: self.distance_m(chosen),
            offer_expires_at: Some(shifted(now, settings.offer_ttl_s)),
            assigned_at: None,
            given_reason: None,
            expected_pickup_at: None,
            expected_dropoff_at: None,
            is_behind: None,
            offline_since: chosen.is_offline.then_some(now),
            offer_id: offer_id.map(String::from),
            sharing: None,
        });
        match consent {
            Consent::Asked => self.enter(State::Offered),
            Consent::Assumed => self.confirm(),
        }
        self.mark_new_to_rider();
    }

    pub(super) fn mark_new_to_rider(&mut self) {
        if let Some(step) = self.steps.last_mut() {
            step.is_new_to_rider = true;
        }
    }

    /// For an order that goes back to the rider who had it, whose trip has ended or moved on.
    pub(super) fn renew_assignment(&mut self) {
        let Context { now, chosen, .. } = self.context;
        if let Some(assignment) = &mut self.dispatch.assignment {
            assignment.assigned_at.get_or_insert(now);
            (assignment.expected_pickup_at, assignment.sharing) = (None, None);
            assignment.forget_dropoff_estimates();
            assignment.offline_since = chosen.is_offline.then_some(now);
        }
    }

    /// Turns an offer into an assignment.
    pub(super) fn confirm(&mut self) {
        if let Some(assignment) = &mut self.dispatch.assignment {
            assignment.end_offer();
            assignment.assigned_at = Some(self.at);
        }
        self.dispatch.no_rider_since = None;
        self.enter(State::Assigned);
    }

    pub(super) fn pick_up(&mut self) {
        self.dispatch.picked_up_at.get_or_insert(self.at);
        self.enter(if self.dispatch.doorstep.failure.is_some() { State::Returning } else { State::PickedUp });
    }

    /// Takes it from any rider that it has, and searches again. If that rider has collected it, the next one goes to that rider.
    pub(super) fn take_back(&mut self, reason: PassReason) {
        let Some(Assignment { rider_id, .. }) = self.dispatch.assignment.take() else { return };
        self.dispatch.doorstep.forget_rider();
        if self.dispatch.state.is_carried() {
            let position = self.context.holder.position.unwrap_or(self.dispatch.collect_from());
            self.dispatch.handover = Some(Handover { position, from_rider_id: Some(rider_id.clone()) });
            self.estimate_carrying();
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
    pub(super) fn remake_if(&mut self, food: Food) {
        if food == Food::Remade && self.dispatch.handover.is_some() {
            self.dispatch.handover = None;
            self.dispatch.picked_up_at = None;
            self.dispatch.is_remade = true;
            self.dispatch.is_food_ready = false;
            self.estimate_carrying();
            forget_failure(self);
            self.extend_search();
            self.note_new_pickup();
            self.record_edit(StepDetail::None);
        }
    }

    pub(super) fn replace_order(&mut self, edited: Order, measurement: Option<Measurement>) {
        let terms = Terms::of(&self.dispatch);
        for pass in &mut self.dispatch.passed {
            pass.known_terms.get_or_insert_with(|| terms.clone());
        }
        let before = std::mem::replace(&mut self.dispatch.order, edited.in_currency_of(self.context.settings));
        if before.pickup != self.dispatch.order.pickup {
            self.note_new_pickup();
        }
        if before.dropoff != self.dispatch.order.dropoff {
            let doorstep = &mut self.dispatch.doorstep;
            (doorstep.arrivals.dropoff, doorstep.stop_moved_at) = (None, Some(self.context.now));
            doorstep.pictures.clear();
        }
        let after = &self.dispatch.order;
        let has_new_way = (before.pickup, before.dropoff) != (after.pickup, after.dropoff);
        let has_new_window = before.window != after.window;
        let has_new_times = has_new_window || before.ready_at != after.ready_at;
        if has_new_way {
            self.dispatch.route = measurement.filter(|it| it.is_of(after)).map(|it| it.route);
        }
        if has_new_way || has_new_window {
            self.dispatch.quoted = None;
            self.dispatch.assignment.iter_mut().for_each(Assignment::forget_dropoff_estimates);
            self.estimate_carrying();
        }
        if has_new_times || (has_new_way && self.dispatch.held_until().is_some()) {
            self.extend_search();
        }
        self.record_edit(StepDetail::Edit(Box::new(Edited::between(before, self.dispatch.order.clone()))));
    }

    /// It is no event, so it may not move a stop that a rider has been given.
    pub(super) fn note_route(&mut self, measurement: Measurement) {
        if self.dispatch.route.is_some() || !measurement.is_of(&self.dispatch.order) {
            return;
        }
        self.dispatch.route = Some(measurement.route);
        if self.dispatch.state == State::Searching {
            self.estimate_carrying();
        }
    }

    fn estimate_carrying(&mut self) {
        let estimate_s = self.context.estimator.map_or(0.0, |estimator| estimator.carrying_s(&self.dispatch));
        self.dispatch.carrying_s = estimate_s.round() as u32;
    }

    pub(super) fn note_rider(&mut self, is_online: bool) {
        let Context { now, settings, .. } = self.context;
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
        if !self.dispatch.is_in_backlog
            || asking::first_look_at(&self.dispatch, self.context.settings) > self.context.now
        {
            self.reset_waiting();
        }
    }

    pub(super) fn close(&mut self, state: State) {
        // Cleared first, so that nothing follows the event that closes it unless a person acts.
        self.set_attention(Vec::new());
        if let Some(assignment) = &mut self.dispatch.assignment {
            assignment.end_offer();
        }
        if state == State::Cancelled {
            self.dispatch.cancel_reason = self.context.given_reason.map(String::from);
        }
        refused_press::list_for_review(&mut self.dispatch);
        self.dispatch.doorstep.closed_from = Some(self.dispatch.state);
        self.enter(state);
    }

    /// So that a repeat of the request can be told from another that gives a new reason.
    pub(super) fn keep_reason_for_assignment(&mut self) {
        if let (Some(reason), Some(assignment)) = (self.context.given_reason, &mut self.dispatch.assignment) {
            assignment.given_reason = Some(reason.into());
        }
    }

    /// The same, for a request about a rider who has lost the order already.
    pub(super) fn keep_reason_for_pass(&mut self, rider: &RiderId) {
        let pass = self.dispatch.passed.iter_mut().find(|pass| pass.rider_id == *rider);
        if let (Some(reason), Some(pass)) = (self.context.given_reason, pass) {
            pass.given_reason = Some(reason.into());
        }
    }

    pub(super) fn update_attention(&mut self) {
        self.set_attention(deadlines::attention_at(&self.dispatch, self.context.now, self.context.settings));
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

    pub(super) fn enter(&mut self, state: State) {
        self.dispatch.state = state;
        self.dispatch.updated_at = self.at;
        self.record_change(EventKind::OrderState(state), StepDetail::None);
    }

    pub(super) fn record_edit(&mut self, detail: StepDetail) {
        self.record_change(EventKind::OrderUpdated, detail);
    }

    /// A step that outdates what the matcher has found, and what a person has read.
    fn record_change(&mut self, kind: EventKind, detail: StepDetail) {
        self.reset_waiting();
        self.dispatch.changed_version = self.next_version();
        self.record_with(kind, detail);
    }

    pub(super) fn record(&mut self, kind: EventKind) {
        self.record_with(kind, StepDetail::None);
    }

    pub(super) fn record_with(&mut self, kind: EventKind, detail: StepDetail) {
        self.dispatch.version = self.next_version();
        self.steps.push(Step { kind, at: self.at, dispatch: self.dispatch.clone(), is_new_to_rider: false, detail });
    }

    fn next_version(&self) -> u32 {
        (self.dispatch.version + 1).max(self.context.least_version)
    }

    /// Forgets what the matcher last found. An expired order keeps its shortage, which says why.
    fn reset_waiting(&mut self) {
        self.dispatch.is_in_backlog = false;
        self.dispatch.waiting = None;
        if self.dispatch.state != State::Expired {
            self.dispatch.shortage = None;
        }
        if self.dispatch.state == State::Searching {
            self.wait(asking::waiting_without_rider(&self.dispatch, self.context.now, self.context.settings));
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
        let timeout_at = shifted(from, self.context.settings.search_timeout_s);
        // An order that has time gives way to others, and must not expire for that.
        self.dispatch.search_expires_at = self.dispatch.order.window.by.map_or(timeout_at, |by| by.max(timeout_at));
    }

    fn note_new_pickup(&mut self) {
        self.dispatch.doorstep.arrivals.pickup = None;
        self.dispatch.doorstep.stop_moved_at = Some(self.context.now);
        let distance_m = self.distance_m(self.context.holder);
        if let Some(assignment) = &mut self.dispatch.assignment {
            assignment.distance_m = distance_m;
            assignment.expected_pickup_at = None;
        }
    }

    fn distance_m(&self, rider: RiderFacts) -> Option<f64> {
        Some(rider.position?.distance_m(self.dispatch.collect_from()).round())
    }
}

/// As times are stored.
fn to_the_millisecond(time: Timestamp) -> Timestamp {
    Timestamp::from_millisecond(time.as_millisecond()).unwrap_or(time)
}
