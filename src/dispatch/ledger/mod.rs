//! Applies commands to what SQL holds: it locks, loads, asks the rules, and commits. It never waits for a route.
//!
//! Orders, trips, riders' profiles and events commit together. `store/sql/locks.rs` has the order of the locks.

mod dispatches;
mod list;
mod loading;
mod pictures;
mod steady_time;
pub(super) mod stored;
mod trips;

use std::sync::Arc;

use tokio::sync::mpsc;

use self::loading::Loaded;
pub use self::{
    dispatches::{AwaitedStop, BACKLOG, BacklogPage, DispatchTable, Held},
    list::{ListKey, ListQuery, list_key},
    pictures::PictureTable,
    trips::{RiderTrip, TripTable},
};
use super::{
    estimates::{Conditions, Speeds},
    log::OrderLog,
    order::{Denial, Dispatch, StepDetail},
    rules::{self, Command, FinishedRide, Named, Recorded, Sightings, WorkingSet},
    trip::Itinerary,
    views::ping_copy,
};
use crate::{
    events::EventKind,
    fleet::{Fleet, Rider, RiderProfile},
    ids::RiderId,
    store::{Result, Sql, Transaction},
    travel::Travel,
};

/// What became of a command, or why it was refused. One that is about no single order has nothing to show.
pub type Outcome = Result<Option<Applied>, Denial>;

/// An order as a command left it.
#[derive(Debug, Clone)]
pub struct Applied {
    pub dispatch: Dispatch,
    /// Of its rider's trip.
    pub itinerary: Option<Itinerary>,
    /// Its rider as Redis had it just before, if that was looked up and found.
    pub sighting: Option<Rider>,
    /// Whether the command placed it.
    pub is_new: bool,
}

#[derive(Clone)]
pub struct Ledger {
    pub sql: Sql,
    pub dispatches: DispatchTable,
    pub trips: TripTable,
    pub pictures: PictureTable,
    pub log: OrderLog,
    pub fleet: Arc<Fleet>,
    pub travel: Arc<Travel>,
    /// Is sent the riders whose trips were committed with times by straight line.
    pub needs_routes: mpsc::UnboundedSender<RiderId>,
}

impl Ledger {
    pub fn new(fleet: Arc<Fleet>, sql: Sql, travel: Arc<Travel>, needs_routes: mpsc::UnboundedSender<RiderId>) -> Self {
        Self {
            dispatches: DispatchTable::new(sql.clone(), fleet.id().clone()),
            trips: TripTable::new(sql.clone(), fleet.id().clone()),
            pictures: PictureTable::new(sql.clone(), fleet.id().clone()),
            log: OrderLog::new(sql.clone(), fleet.id().clone()),
            sql,
            fleet,
            travel,
            needs_routes,
        }
    }

    /// Applies commands in order, having asked Redis where their riders are.
    pub async fn look_up_and_apply(&self, commands: &[Command]) -> Result<Vec<Outcome>> {
        let named = Named::by(commands);
        let mut riders = self.dispatches.holders_of(&named.with_unnamed_holder).await?;
        riders.extend(named.riders.into_iter().chain(named.supposed_holders).cloned());
        self.apply(commands, self.look_up(riders).await).await
    }

    /// Applies commands in order. Returns once Redis has the changes, and any that a retry repeats.
    pub async fn apply(&self, commands: &[Command], sightings: Sightings) -> Result<Vec<Outcome>> {
        let mut transaction = self.sql.begin().await?;
        let Loaded { mut set, settings, had_trips } = loading::load(self, &mut transaction, commands).await?;
        set.sightings = sightings;
        set.least_version = self.fleet.deployment().least_order_version();
        let speeds = Speeds::of(&self.fleet, &self.travel);
        let conditions = Conditions { now: self.fleet.now(), settings: &settings, speeds: &speeds };
        let outcomes = commands.iter().map(|command| apply_one(&mut set, command, &conditions)).collect();

        self.trips.replace(&mut transaction, &set, &had_trips).await?;
        self.save(&mut transaction, &mut set, &conditions).await?;
        transaction.commit().await?;
        self.follow_up(&set);
        self.fleet.relay.send().await?;
        Ok(outcomes)
    }

    /// Orders must go on without Redis, so if that fails nothing is known.
    async fn look_up(&self, riders: Vec<RiderId>) -> Sightings {
        let Ok(found) = self.fleet.positions.last_known(&riders).await else { return Sightings::new() };
        let absent = riders.into_iter().map(|id| (id, None));
        absent.chain(found.into_iter().map(|rider| (rider.id.clone(), Some(rider)))).collect()
    }

    /// Trips must be written first, since SQL checks each order against its rider's.
    async fn save(
        &self,
        transaction: &mut Transaction,
        set: &mut WorkingSet,
        conditions: &Conditions<'_>,
    ) -> Result<()> {
        let orders: Vec<_> = set.changes.orders.iter().filter_map(|id| set.orders.get(id)).collect();
        self.dispatches.save(transaction, &orders, conditions).await?;
        for Recorded { step, .. } in &set.changes.events {
            if let StepDetail::Picture(picture) = &step.detail {
                self.pictures.save(transaction, &step.dispatch.order_id, picture).await?;
            }
        }
        let mut profiles = take_changed_profiles(set);
        self.fleet.profiles.save(transaction, &mut profiles, conditions.now.as_millisecond()).await?;
        let events = self.log.append(transaction, &set.changes.events, conditions.now).await?;
        if !events.is_empty() {
            steady_time::stamp_appended(transaction, &self.fleet, conditions.now).await?;
        }
        self.fleet.relay.queue(transaction, &profiles, &events).await
    }

    /// What follows a commit, and can be lost with no harm.
    fn follow_up(&self, set: &WorkingSet) {
        set.changes.events.iter().for_each(count);
        set.changes.finished_rides.iter().for_each(record_error);
        set.changes.lessons.iter().for_each(|lesson| self.travel.paces.note(self.fleet.id(), lesson));
        let is_unrouted = |rider: &&RiderId| set.trips.get(*rider).is_some_and(|trip| trip.unrouted.is_some());
        for rider in set.changes.trips.iter().filter(is_unrouted) {
            // Nobody is listening once the fleet has been deleted.
            drop(self.needs_routes.send(rider.clone()));
        }
    }
}

fn apply_one(set: &mut WorkingSet, command: &Command, conditions: &Conditions) -> Outcome {
    let is_new = command.order_id().is_some_and(|id| !set.orders.contains_key(id));
    rules::apply(set, command, conditions)?;
    let Some(dispatch) = command.order_id().and_then(|id| set.orders.get(id)) else { return Ok(None) };
    let itinerary = dispatch.holder().and_then(|rider| set.trips.get(rider)).map(|trip| trip.itinerary.clone());
    let sighting = dispatch.holder().and_then(|rider| set.sighting_of(rider)).cloned();
    Ok(Some(Applied { dispatch: dispatch.clone(), itinerary, sighting, is_new }))
}

/// Each with what its pings are now to be answered from.
fn take_changed_profiles(set: &mut WorkingSet) -> Vec<RiderProfile> {
    let mut profiles: Vec<_> = set.changes.riders.iter().filter_map(|rider| set.riders.remove(rider)).collect();
    for profile in &mut profiles {
        profile.dispatch = match set.trips.get(&profile.id) {
            // If none of its orders can be read, the last copy keeps the rider busy.
            Some(trip) => ping_copy(trip, &set.orders_of(&profile.id)).or(profile.dispatch.take()),
            None => None,
        };
    }
    profiles
}

fn count(Recorded { step, waited_s, .. }: &Recorded) {
    if let EventKind::OrderState(state) = step.kind {
        metrics::counter!("nearhand_dispatch_changes_total", "state" => state.name()).increment(1);
    }
    if let Some(waited_s) = waited_s {
        metrics::histogram!("nearhand_dispatch_wait_seconds").record(*waited_s);
    }
}

fn record_error(&FinishedRide { profile, error_s }: &FinishedRide) {
    let labels = [("profile", profile.into()), ("side", if error_s > 0.0 { "late" } else { "early" })];
    metrics::histogram!("nearhand_eta_error_seconds", &labels).record(error_s.abs());
}
