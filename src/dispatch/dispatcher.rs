//! Where each fleet's orders are placed, changed and read.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use tokio::sync::{Notify, mpsc};

use super::{
    Denial, Dispatch, Eta, Etas, Job, Placement, Request, RiderChange, etas, jobs,
    ledger::{Applied, DispatchTable, Ledger, Outcome, PictureTable},
    log::OrderLog,
    quoter::Quoter,
    rules::Command,
};
use crate::{
    fleet::{Fleet, Fleets},
    ids::FleetId,
    store::{Backend, Batcher, Error, Redis, Result, Sql, deployment::Deployment},
    travel::Travel,
};

/// Concurrent requests share a transaction, up to this many, and so share the wait for the disk.
const PER_TRANSACTION: usize = 256;

/// Every fleet's dispatcher.
pub struct Dispatchers {
    redis: Redis,
    sql: Sql,
    travel: Arc<Travel>,
    by_fleet: Mutex<HashMap<FleetId, Arc<Dispatcher>>>,
}

pub struct Dispatcher {
    pub table: DispatchTable,
    pub pictures: PictureTable,
    pub log: OrderLog,
    pub quoter: Quoter,
    redis: Redis,
    ledger: Ledger,
    commands: Batcher<Command, Outcome>,
    /// Tells a matcher on this instance that there may be an order or a rider to match.
    work_available: Notify,
}

impl Dispatchers {
    pub fn new(deployment: &Deployment, travel: Arc<Travel>) -> Self {
        Self { redis: deployment.redis().clone(), sql: deployment.sql().clone(), travel, by_fleet: Mutex::default() }
    }

    pub fn of(&self, fleet: &Arc<Fleet>) -> Arc<Dispatcher> {
        let mut by_fleet = self.by_fleet.lock();
        // One for a fleet that has been deleted, and made anew, is no use.
        let is_current = |dispatcher: &&Arc<Dispatcher>| Arc::ptr_eq(&dispatcher.ledger.fleet, fleet);
        if let Some(dispatcher) = by_fleet.get(fleet.id()).filter(is_current) {
            return Arc::clone(dispatcher);
        }
        let dispatcher = Arc::new(Dispatcher::new(fleet, self));
        by_fleet.insert(fleet.id().clone(), Arc::clone(&dispatcher));
        dispatcher
    }

    pub fn forget_deleted(&self) {
        self.by_fleet.lock().retain(|_, dispatcher| !dispatcher.ledger.fleet.deleted.is_cancelled());
    }

    /// The fleets in which a job has work to do. It wakes any matcher here that has new orders.
    pub async fn due(&self, job: Job, fleets: &Fleets) -> Result<Vec<FleetId>> {
        let due = jobs::due(job, &self.sql, &self.travel, fleets).await?;
        let by_fleet = self.by_fleet.lock();
        for dispatcher in due.iter().filter(|own| own.has_new_orders).filter_map(|own| by_fleet.get(&own.fleet)) {
            dispatcher.work_available.notify_one();
        }
        Ok(due.into_iter().map(|own| own.fleet).collect())
    }
}

impl Dispatcher {
    fn new(fleet: &Arc<Fleet>, all: &Dispatchers) -> Self {
        let (needs_routes, unrouted) = mpsc::unbounded_channel();
        let ledger = Ledger::new(Arc::clone(fleet), all.sql.clone(), Arc::clone(&all.travel), needs_routes);
        if all.travel.has_roads() {
            tokio::spawn(jobs::route_changed_trips(ledger.clone(), unrouted));
        }
        let for_commands = ledger.clone();
        let commands = Batcher::new(Backend::Sql, PER_TRANSACTION, move |commands: Vec<Command>| {
            let ledger = for_commands.clone();
            async move { ledger.look_up_and_apply(&commands).await }
        });
        let (table, pictures, log) = (ledger.dispatches.clone(), ledger.pictures.clone(), ledger.log.clone());
        let quoter = Quoter::new(ledger.clone());
        Self { table, pictures, log, quoter, redis: all.redis.clone(), ledger, commands, work_available: Notify::new() }
    }

    /// An order that has been placed already is returned as it stands.
    pub async fn place(&self, placement: Placement) -> Result<Result<Applied, Denial>> {
        self.submit(Command::Place(placement)).await
    }

    pub async fn act(&self, request: Request) -> Result<Result<Applied, Denial>> {
        self.submit(Command::Act(request)).await
    }

    async fn submit(&self, command: Command) -> Result<Result<Applied, Denial>> {
        let outcome = self.commands.submit(command).await?;
        self.quoter.note_change();
        self.work_available.notify_one();
        outcome.transpose().ok_or_else(|| Error::malformed("a command about an order left none"))
    }

    /// Brings offers and trips into line with changes to their riders.
    pub async fn review_riders(&self, changes: Vec<RiderChange>) -> Result<()> {
        let commands: Vec<_> = changes.into_iter().map(Command::ReviewRider).collect();
        for some in commands.chunks(PER_TRANSACTION) {
            self.ledger.look_up_and_apply(some).await?;
            self.work_available.notify_one();
        }
        self.quoter.note_change();
        Ok(())
    }

    /// An estimate for each, from where its rider is now.
    pub async fn etas(&self, dispatches: &[Dispatch]) -> Vec<Eta> {
        etas::of_orders(&self.ledger, dispatches).await
    }

    /// The same for the answer to a command, which waits for no slow route.
    pub async fn eta_after(&self, applied: &Applied) -> Eta {
        Etas { fleet: &self.ledger.fleet, travel: &self.ledger.travel }.after(applied).await
    }

    /// Whether the stop that its rider is to make next is one of this order's.
    pub async fn has_next_stop(&self, dispatch: &Dispatch) -> Result<bool> {
        let trip = self.ledger.trips.get(&Vec::from_iter(dispatch.holder())).await?.pop();
        Ok(trip.is_some_and(|own| own.trip.stops().first().is_none_or(|stop| stop.order_id == dispatch.order_id)))
    }

    /// Returns at once if another instance is doing the job.
    pub async fn run(&self, job: Job, fleets: &Fleets) -> Result<()> {
        let worker = jobs::Worker { ledger: &self.ledger, work_available: &self.work_available };
        jobs::run(job, worker, &self.redis, fleets).await
    }
}
