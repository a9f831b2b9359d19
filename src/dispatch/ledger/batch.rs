//! Applies requests to dispatches and riders that are locked. No I/O.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::Timestamp;

use super::{
    Actor, Outcome, Request, Sightings,
    routing::{FinishedLeg, Routing},
};
use crate::{
    dispatch::{Action, Context, Denial, Dispatch, DispatchView, Eta, PassReason, RideTimes, RiderFacts, State, Step},
    fleet::{LastPosition, Profile, Settings, Status},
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
    /// Of the rider who holds the order, or has just lost it.
    pub rider_position: Option<Position>,
    /// How long the order had needed a rider, if this step found it one.
    pub waited_s: Option<f64>,
}

pub struct Batch<'a> {
    pub now: Timestamp,
    pub settings: &'a Settings,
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
        dispatches: BTreeMap<OrderId, Dispatch>,
        profiles: BTreeMap<RiderId, Profile>,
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
        let before = self.dispatches.get(&request.order_id).ok_or(Denial::NoSuchOrder)?.clone();
        let given_reason = request.reason.as_deref();
        let context = Context { now: self.now, settings: self.settings, riders: &self.facts, given_reason };
        let transition = before.after(&request.action, &context)?;
        let (after, steps) = (transition.dispatch, transition.steps);
        if let Some(rider) = after.holder().filter(|rider| before.holder() != Some(rider)) {
            self.check_can_take(rider, &after, &request.action)?;
        }
        // A tick also works the row's columns out again, which new settings may have changed.
        if after != before || matches!(request.action, Action::Tick) {
            self.changed_orders.entry(after.order_id.clone()).or_insert_with(|| before.holder().cloned());
            self.dispatches.insert(after.order_id.clone(), after.clone());
        }
        if !steps.is_empty() {
            self.update_riders(&before, &after, &request.action, &steps);
        }
        self.finished_legs.extend(FinishedLeg::between(&before, &after, self.settings));
        let waiting_since = before.when_ready_from(before.updated_at);
        let waited_s = self.now.duration_since(waiting_since).as_secs_f64().max(0.0);
        self.record(steps, request, (before.state == State::Searching).then_some(waited_s));
        Ok(after)
    }

    pub fn record(&mut self, steps: Vec<Step>, request: &Request, waited_s: Option<f64>) {
        let position_in = |step: &Step| {
            let rider = step.dispatch.rider_id().or(step.pass().map(|pass| &pass.rider_id))?;
            Some(self.sightings.get(rider)?.as_ref()?.position)
        };
        self.recorded.extend(steps.into_iter().map(|step| Recorded {
            waited_s: waited_s.filter(|_| step.is_new_to_rider),
            rider_position: position_in(&step),
            actor: request.actor.clone(),
            given_reason: request.reason.clone(),
            step,
        }));
    }

    /// The orders that a rider has left for another in this same batch.
    pub fn orders_left_for_others(&self) -> Vec<&OrderId> {
        let has_moved_on = |id: &OrderId, rider: &RiderId| {
            self.dispatches[id].holder() != Some(rider)
                && self.profiles.get(rider).is_some_and(|profile| profile.dispatch.is_some())
        };
        let left = self
            .changed_orders
            .iter()
            .filter(|(id, holder)| holder.as_ref().is_some_and(|rider| has_moved_on(id, rider)));
        left.map(|(id, _)| id).collect()
    }

    /// This is where SQL judges an assignment.
    fn check_can_take(&mut self, rider: &RiderId, dispatch: &Dispatch, action: &Action) -> Result<(), Denial> {
        let profile = self.profiles.get(rider).ok_or(Denial::RiderUnsuited)?;
        if matches!(action, Action::Assign { .. }) {
            return match profile {
                Profile { dispatch: Some(_), .. } => Err(Denial::RiderBusy),
                Profile { suspended: true, .. } => Err(Denial::RiderSuspended),
                _ => Ok(()),
            };
        }
        let seen_ms = self.sightings.get(rider).and_then(Option::as_ref).map_or(0, |sighting| sighting.seen_ms);
        let is_suited = profile.status() == Status::Available
            && profile.exists(seen_ms)
            && profile.available_until().is_none_or(|shift_end| self.now < shift_end)
            && profile.traits.satisfy(dispatch.order.vehicle.as_ref(), &dispatch.order.tags);
        // Saved even if it is refused, which repairs the copy that suggested this rider.
        self.changed_riders.insert(rider.clone());
        if is_suited { Ok(()) } else { Err(Denial::RiderUnsuited) }
    }

    fn update_riders(&mut self, before: &Dispatch, after: &Dispatch, action: &Action, steps: &[Step]) {
        let has_lapsed = steps.iter().filter_map(Step::pass).any(|pass| pass.reason == PassReason::Lapsed);
        let has_answered = matches!(action, Action::Accept(_) | Action::Decline(_) | Action::Release(_));
        for rider in before.holder().into_iter().chain(after.holder()) {
            let Some(profile) = self.profiles.get_mut(rider) else { continue };
            let holds_it = after.holder() == Some(rider);
            profile.dispatch = holds_it.then(|| json(&DispatchView::without_details(after, Eta::default())));
            profile.deleted_at_ms = None;
            if has_lapsed || has_answered {
                profile.lapsed_at_ms = has_lapsed.then_some(self.now.as_millisecond());
            }
            // Should Redis lose the rider, this is where it was last seen.
            if let Some(Some(sighting)) = self.sightings.get(rider) {
                profile.last_position = Some(LastPosition::of(sighting));
                profile.last_seen_ms = profile.last_seen_ms.max(sighting.seen_ms);
            }
            self.changed_riders.insert(rider.clone());
        }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dispatch::lifecycle::tests::order_at;

    #[test]
    fn a_rider_freed_by_one_request_can_be_given_another_order_by_the_next_and_never_two() {
        let ann: RiderId = "ann".parse().unwrap();
        let [a, b] = ["a", "b"].map(|id| id.parse::<OrderId>().unwrap());
        let order = |id: &OrderId| {
            (id.clone(), Dispatch { order_id: id.clone(), ..order_at(Position::new(1.0, 1.0).unwrap()) })
        };
        let offer = |id: &OrderId| Request::by_system(id.clone(), Action::Offer { rider: ann.clone(), version: 1 });
        let (settings, sightings) = (Settings::default(), Sightings::new());
        let profiles = [(ann.clone(), Profile::blank(ann.clone()))].into();

        let mut first = Batch::new(
            Timestamp::UNIX_EPOCH,
            &settings,
            [order(&a), order(&b)].into(),
            profiles,
            &sightings,
            &Routing::default(),
        );
        first.apply(&offer(&b)).unwrap();
        assert_eq!(first.apply(&offer(&a)), Err(Denial::RiderUnsuited));
        assert!(first.orders_left_for_others().is_empty());

        let later = Timestamp::from_second(60).unwrap();
        let mut second =
            Batch::new(later, &settings, first.dispatches, first.profiles, &sightings, &Routing::default());
        second.apply(&Request::by_system(b.clone(), Action::Tick)).unwrap();
        assert_eq!(second.apply(&offer(&a)).unwrap().holder(), Some(&ann));
        assert_eq!(second.orders_left_for_others(), [&b]);
        assert!(second.profiles[&ann].is_unresponsive(later));
    }
}
