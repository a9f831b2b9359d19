//! Gives a round its table of seconds, and solves it off the async threads.

use std::{collections::HashMap, sync::Arc};

use jiff::Timestamp;

use crate::{
    dispatch::{
        Dispatch,
        ledger::Sightings,
        matching::{Candidate, Decision, Round, TravelTimes},
        trip_times::every_leg,
    },
    fleet::{Fleet, Settings},
    spatial::Position,
    store::off_thread,
    travel::{Pace, PerProfile, Profile, Start, Travel, start_of},
};

/// What a [`Round`] borrows, in a form that can go to another thread.
#[derive(Clone)]
pub struct Planner {
    settings: Arc<Settings>,
    now: Timestamp,
    pace: Pace,
    line_mps: PerProfile<f64>,
    has_roads: bool,
}

impl Planner {
    pub fn new(travel: &Travel, fleet: &Fleet, settings: Arc<Settings>, now: Timestamp) -> Self {
        let pace = travel.pace_of(fleet);
        Self { settings, now, pace, line_mps: travel.line_speeds(&pace), has_roads: travel.has_roads() }
    }

    pub fn round(&self) -> Round<'_> {
        let Self { now, line_mps, has_roads, .. } = *self;
        Round { settings: &self.settings, now, interval_s: 1.0, line_mps, has_roads, has_fixed_trips: false }
    }

    /// Returns a decision for each order, and gives back the orders and the riders.
    pub async fn plan(
        &self,
        travel: &Travel,
        orders: Vec<Dispatch>,
        riders: Vec<Candidate>,
        sightings: &Sightings,
    ) -> (Vec<Decision>, Vec<Dispatch>, Vec<Candidate>) {
        let planner = self.clone();
        let (mut times, orders, riders) =
            off_thread(move || (planner.round().times_by_line(&orders, &riders), orders, riders)).await;
        if self.has_roads {
            let starts: Vec<_> = riders.iter().map(|rider| self.start_of(rider, sightings)).collect();
            let ends: Vec<_> = orders.iter().map(Dispatch::collect_from).collect();
            let estimates = travel.pairs(&starts, &ends, &times.cells(), &self.pace).await;
            times.fill(estimates.iter().map(|estimate| estimate.is_possible().then_some(estimate.seconds)));
        }
        if self.round().may_share() {
            return self.plan_sharing(travel, orders, riders, times, sightings).await;
        }
        let planner = self.clone();
        off_thread(move || (planner.round().plan(&orders, &riders, &times), orders, riders)).await
    }

    /// There are too many possible trips to route them all. So straight lines choose some, and with roads the round is
    /// solved again among only those, once every leg of them has been routed.
    async fn plan_sharing(
        &self,
        travel: &Travel,
        orders: Vec<Dispatch>,
        riders: Vec<Candidate>,
        times: TravelTimes,
        sightings: &Sightings,
    ) -> (Vec<Decision>, Vec<Dispatch>, Vec<Candidate>) {
        let planner = self.clone();
        let (plan, orders, riders, times) = off_thread(move || {
            let by_line_s = |profile, from: Position, to| from.distance_m(to) / planner.line_mps[profile];
            (planner.round().plan_sharing(&orders, &riders, &times, &by_line_s), orders, riders, times)
        })
        .await;
        if !self.has_roads || plan.trips.is_empty() {
            return (plan.decisions, orders, riders);
        }
        let with_start = |(rider, places): (usize, _)| (self.start_of(&riders[rider], sightings), places);
        let trips: Vec<_> = plan.trips.into_iter().map(with_start).collect();
        let mut routed_s = HashMap::new();
        for ((start, _), legs) in trips.iter().zip(every_leg(travel, &trips, &self.pace).await) {
            let possible = legs.iter().filter(|leg| leg.estimate.is_possible());
            routed_s.extend(possible.map(|leg| (leg_key(start.profile, leg.ends), leg.estimate.seconds)));
        }
        let planner = self.clone();
        off_thread(move || {
            let by_road_s = |profile, from, to| match routed_s.get(&leg_key(profile, [from, to])) {
                _ if from == to => 0.0,
                Some(ride_s) => *ride_s,
                None => f64::INFINITY,
            };
            (planner.round().plan_sharing(&orders, &riders, &times, &by_road_s).decisions, orders, riders)
        })
        .await
    }

    /// A rider sets off as it was seen, or if it is finishing from its last drop-off.
    fn start_of(&self, rider: &Candidate, sightings: &Sightings) -> Start {
        match sightings.get(&rider.id) {
            Some(Some(seen)) if rider.free_at.is_none() => start_of(seen, &self.settings),
            _ => Start::at_rest(rider.position, self.settings.profile_of(rider.traits.vehicle())),
        }
    }
}

fn leg_key(profile: Profile, ends: [Position; 2]) -> (Profile, [[i32; 2]; 2]) {
    (profile, ends.map(Position::to_e7))
}
