//! Gives a round its table of seconds, and solves it off the async threads.

use std::sync::Arc;

use jiff::Timestamp;

use crate::{
    dispatch::{
        Dispatch,
        ledger::Sightings,
        matching::{Candidate, Decision, Round},
    },
    fleet::{Fleet, Settings},
    store::off_thread,
    travel::{Pace, PerProfile, Start, Travel, start_of},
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
        Round { settings: &self.settings, now, interval_s: 1.0, line_mps, has_roads }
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
        let planner = self.clone();
        off_thread(move || (planner.round().plan(&orders, &riders, times), orders, riders)).await
    }

    /// A free rider sets off as it was seen, and one who is finishing from its last drop-off.
    fn start_of(&self, rider: &Candidate, sightings: &Sightings) -> Start {
        match sightings.get(&rider.id) {
            Some(Some(seen)) => start_of(seen, &self.settings),
            _ => Start::at_rest(rider.position, self.settings.profile_of(rider.traits.vehicle())),
        }
    }
}
