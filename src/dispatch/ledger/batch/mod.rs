//! Applies requests to dispatches and riders that are locked. No I/O.

mod riders;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use jiff::Timestamp;
use sha2::{Digest, Sha256};

use super::{
    Actor, Outcome, Request, Sightings,
    locking::Locked,
    routing::{FinishedLeg, Routing},
};
use crate::{
    dispatch::{Action, Context, Denial, Dispatch, Proposal, RideTimes, RiderFacts, State, Step},
    fleet::{Profile, Settings},
    ids::{OrderId, RiderId},
    spatial::Position,
    store::json,
};

/// A step, with what the record keeps of how it came about.
#[derive(Debug, Clone)]
pub struct Recorded {
    pub step: Step,
    pub actor: Actor,
    pub given_reason: Option<String>,
    /// Of the rider who holds the order, or has just lost it. For one who is offline, where it was last seen.
    pub rider_position: Option<Position>,
    /// How long the order had needed a rider, if this step found it one.
    pub waited_s: Option<f64>,
}

/// What a request would do to one order.
struct Change {
    before: Dispatch,
    after: Dispatch,
    steps: Vec<Step>,
}

pub struct Batch<'a> {
    pub now: Timestamp,
    pub settings: &'a Settings,
    /// See [`Context::least_version`].
    pub least_version: u32,
    stored_max_orders: usize,
    sightings: &'a Sightings,
    facts: HashMap<RiderId, RiderFacts>,
    pub dispatches: BTreeMap<OrderId, Dispatch>,
    pub profiles: BTreeMap<RiderId, Profile>,
    /// The orders to write back, each with the rider who held it before the batch.
    pub changed_orders: BTreeMap<OrderId, Option<RiderId>>,
    pub changed_riders: BTreeSet<RiderId>,
    pub recorded: Vec<Recorded>,
    pub finished_legs: Vec<FinishedLeg>,
}

impl<'a> Batch<'a> {
    pub fn new(
        now: Timestamp,
        settings: &'a Settings,
        Locked { dispatches, profiles, max_orders }: Locked,
        sightings: &'a Sightings,
        routing: &Routing,
    ) -> Self {
        let rides_of = |profile: &Profile| routing.of(&profile.id, settings.profile_of(profile.traits.vehicle()));
        let facts = profiles
            .iter()
            .map(|(id, profile)| (id.clone(), facts_of(profile, sightings, rides_of(profile))))
            .collect();
        let (changed_orders, changed_riders, recorded, finished_legs) = Default::default();
        Self {
            now,
            settings,
            least_version: 0,
            stored_max_orders: max_orders,
            sightings,
            facts,
            dispatches,
            profiles,
            changed_orders,
            changed_riders,
            recorded,
            finished_legs,
        }
    }

    pub fn apply(&mut self, request: &Request) -> Outcome {
        self.clear_missed_offers(&request.action);
        let changes = match &request.action {
            Action::Share(proposal) => self.offers_in(proposal, request)?,
            action => {
                let change = self.change(&request.order_id, action, request)?;
                let rest_of_offer = self.rest_of_offer(&change, request);
                [change].into_iter().chain(rest_of_offer).collect()
            }
        };
        self.check_can_stay_on_trip(&changes[0])?;
        if let Some(rider) = changes[0].new_rider() {
            self.check_can_take(rider, &changes, &request.action)?;
        }
        for Change { before, after, .. } in &changes {
            // A tick also works the row's columns out again, which new settings may have changed.
            if after != before || matches!(request.action, Action::Tick) {
                self.write_back(after.clone());
            }
        }
        if !changes[0].steps.is_empty() {
            let riders: BTreeSet<_> = changes[0].before.holder().into_iter().chain(changes[0].after.holder()).collect();
            for rider in riders {
                self.update_rider(rider, &changes, &request.action);
            }
        }
        self.note_handover(&changes[0]);
        let must_wait =
            changes[0].after.rider_handing_over().filter(|_| changes[0].before.state == State::PickedUp).cloned();
        for Change { before, after, steps } in changes {
            self.finished_legs.extend(FinishedLeg::between(&before, &after, self.settings));
            let waiting_since = before.when_ready_from(before.updated_at);
            let waited_s = self.now.duration_since(waiting_since).as_secs_f64().max(0.0);
            self.record(steps, request, (before.state == State::Searching).then_some(waited_s));
        }
        if let Some(rider) = must_wait {
            self.withdraw_offer(rider, request)?;
        }
        Ok(self.dispatches[&request.order_id].clone())
    }

    fn withdraw_offer(&mut self, rider: RiderId, cause: &Request) -> Result<(), Denial> {
        let is_offered = |id: &OrderId| self.dispatches.get(id).is_some_and(|order| order.state == State::Offered);
        let Some(order_id) = self.trip_of(&rider).unwrap_or_default().order_ids.into_iter().find(is_offered) else {
            return Ok(());
        };
        let withdraw = Request { order_id, action: Action::Withdraw(rider), actor: cause.actor.clone(), reason: None };
        self.apply(&withdraw).map(drop)
    }

    fn change(&self, order_id: &OrderId, action: &Action, request: &Request) -> Result<Change, Denial> {
        let before = self.dispatches.get(order_id).ok_or(Denial::NoSuchOrder)?.clone();
        let offer_id = self.offer_id(request);
        let context = Context {
            given_reason: request.reason.as_deref(),
            offer_id: offer_id.as_deref(),
            least_version: self.least_version,
            ..Context::new(self.now, self.settings, &self.facts)
        };
        let transition = before.after(action, &context)?;
        Ok(Change { after: transition.dispatch, steps: transition.steps, before })
    }

    /// For any offer that a request makes. It names no order, since that may be erased before the others.
    fn offer_id(&self, request: &Request) -> Option<String> {
        let may_need_one = self.settings.max_orders > 1 && request.action.chosen_rider().is_some();
        let first = self.dispatches.get(&request.order_id).filter(|_| may_need_one)?;
        let digest = Sha256::digest(json(&(&first.order_id, first.version, self.now)));
        Some(BASE64_URL_SAFE_NO_PAD.encode(&digest[..12]))
    }

    fn offers_in(&self, proposal: &Proposal, request: &Request) -> Result<Vec<Change>, Denial> {
        let offer = |(order_id, version): &(OrderId, u32)| {
            self.change(order_id, &Action::Offer { rider: proposal.rider.clone(), version: *version }, request)
        };
        proposal.orders.iter().map(offer).collect()
    }

    /// An answer to an order's offer, or its lapse, is the same to the other orders in that offer.
    fn rest_of_offer(&self, change: &Change, request: &Request) -> Vec<Change> {
        use Action::{Accept, Decline, Release, ReviewOffer, Tick, Withdraw};
        let is_answer =
            matches!(request.action, Accept(_) | Decline(_) | Release(_) | Withdraw(_) | ReviewOffer(_) | Tick);
        let ended = change.before.offer_id().filter(|_| is_answer && change.after.state != State::Offered);
        let trip = ended.and(change.before.holder()).and_then(|rider| self.trip_of(rider)).unwrap_or_default();
        let others = trip.order_ids.iter().filter(|id| **id != request.order_id);
        let in_offer = others.filter(|id| self.dispatches.get(*id).is_some_and(|other| other.offer_id() == ended));
        let action = match &request.action {
            ReviewOffer(change) => Withdraw(change.rider.clone()),
            answer => answer.clone(),
        };
        in_offer.filter_map(|id| self.change(id, &action, request).ok()).collect()
    }

    fn write_back(&mut self, dispatch: Dispatch) {
        let id = dispatch.order_id.clone();
        let before = self.dispatches.insert(id.clone(), dispatch);
        self.changed_orders.entry(id).or_insert_with(|| before?.holder().cloned());
    }

    pub fn record(&mut self, steps: Vec<Step>, request: &Request, waited_s: Option<f64>) {
        let position_in = |step: &Step| {
            let rider = step.dispatch.rider_id().or(step.pass().map(|pass| &pass.rider_id))?;
            match self.sightings.get(rider)? {
                Some(sighting) => Some(sighting.position),
                None => self.facts.get(rider)?.position,
            }
        };
        self.recorded.extend(steps.into_iter().map(|step| Recorded {
            waited_s: waited_s.filter(|_| step.is_new_to_rider),
            rider_position: position_in(&step),
            actor: request.actor.clone(),
            given_reason: request.reason.clone(),
            step,
        }));
    }

    /// The changed orders that had a rider who now holds another changed order. The unique indexes are checked row by
    /// row, so each must let go of its rider before any is written.
    pub fn orders_in_the_way(&self) -> Vec<&OrderId> {
        let mut held = HashMap::<_, Vec<_>>::new();
        for id in self.changed_orders.keys() {
            held.entry(self.dispatches[id].holder()).or_default().push(id);
        }
        let holds_another =
            |rider, own: &OrderId| held.get(&Some(rider)).is_some_and(|ids| ids.iter().any(|id| *id != own));
        let had_riders = self.changed_orders.iter().filter_map(|(id, holder)| Some((id, holder.as_ref()?)));
        had_riders.filter(|&(id, rider)| holds_another(rider, id)).map(|(id, _)| id).collect()
    }
}

fn facts_of(profile: &Profile, sightings: &Sightings, rides: RideTimes) -> RiderFacts {
    let sighting = sightings.get(&profile.id);
    let position_in_redis = sighting.and_then(|rider| Some(rider.as_ref()?.position));
    RiderFacts {
        position: position_in_redis.or_else(|| profile.last_position.as_ref()?.position()),
        is_offline: sighting.is_some_and(|rider| rider.as_ref().is_none_or(|rider| !rider.live)),
        traits: profile.traits.clone(),
        available_until: profile.available_until(),
        rides,
    }
}
