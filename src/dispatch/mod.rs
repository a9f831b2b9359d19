//! Gives each order to exactly one rider, and each rider no more orders than it may hold.
//!
//! SQL is the judge. Redis only suggests candidates, and leases only save instances from repeating each other's work:
//! were either wrong, an offer would be refused in `ledger/batch/riders.rs`, and nothing worse.
//!
//! | Pure | With I/O |
//! | --- | --- |
//! | `order`, `model`: what a dispatch is | `ledger`: the transactions that change it |
//! | `lifecycle`, `deadlines`: how it changes | `table`, `list`, `log`: its SQL |
//! | `matching`, `eta`, `rides`: who should have it, and when | `matcher`, `upkeep`, `jobs`: background work |
//! | `stored`, `view`, `event`: its three forms outside | |
//! | `trip`: a rider's orders as a list of stops | `trip_times`: how long their rides take |

mod deadlines;
mod eta;
mod event;
mod jobs;
mod ledger;
mod lifecycle;
mod list;
mod log;
mod matcher;
pub mod matching;
mod model;
mod order;
mod rides;
mod stored;
mod table;
mod terms;
mod trip;
mod trip_times;
mod upkeep;
mod view;

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use tokio::sync::Notify;

use self::ledger::Ledger;
pub use self::{
    eta::Eta,
    event::OrderChange,
    jobs::Job,
    ledger::{Actor, Outcome, Placed, Placement, Request},
    lifecycle::{Action, Context, Denial, Proposal, RiderChange, RiderFacts, Step, Transition},
    list::{ListKey, ListQuery},
    log::{BareEvents, LogCursor, LogEvent, LostCursor, NextEvents, OrderLog, TimelineStep},
    model::{Attention, Dispatch, Pass, PassReason, Shortage, Waiting, WaitingReason},
    order::{Details, Edit, Order},
    rides::RideTimes,
    table::DispatchTable,
    trip::{Cause, Stop, StopAction, StopView, Trip, TripView},
    view::DispatchView,
};
pub use crate::events::State;
use crate::{
    fleet::Fleet,
    ids::{FleetId, OrderId, RiderId},
    store::{Backend, Batcher, Error, Redis, Result, Sql, deployment::Deployment},
    travel::Travel,
};

/// Concurrent requests share a transaction, up to this many, and so share the wait for the disk.
const PER_TRANSACTION: usize = 128;

/// Every fleet's dispatcher.
pub struct Dispatchers {
    redis: Redis,
    sql: Sql,
    travel: Arc<Travel>,
    by_fleet: Mutex<HashMap<FleetId, Arc<Dispatcher>>>,
}

/// Where one fleet's orders are placed, changed and matched.
pub struct Dispatcher {
    pub table: DispatchTable,
    pub log: OrderLog,
    fleet: Arc<Fleet>,
    redis: Redis,
    ledger: Ledger,
    placements: Batcher<Placement, Placed>,
    requests: Batcher<Request, Outcome>,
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
        if let Some(dispatcher) = by_fleet.get(fleet.id()).filter(|dispatcher| Arc::ptr_eq(&dispatcher.fleet, fleet)) {
            return Arc::clone(dispatcher);
        }
        let dispatcher = Arc::new(Dispatcher::new(
            Arc::clone(fleet),
            self.redis.clone(),
            self.sql.clone(),
            Arc::clone(&self.travel),
        ));
        by_fleet.insert(fleet.id().clone(), Arc::clone(&dispatcher));
        dispatcher
    }

    pub fn forget_deleted(&self) {
        self.by_fleet.lock().retain(|_, dispatcher| !dispatcher.fleet.deleted.is_cancelled());
    }
}

impl Dispatcher {
    fn new(fleet: Arc<Fleet>, redis: Redis, sql: Sql, travel: Arc<Travel>) -> Self {
        let log = OrderLog::new(sql.clone(), fleet.id().clone());
        let table = DispatchTable { sql, fleet: fleet.id().clone() };
        let ledger = Ledger { table: table.clone(), log: log.clone(), fleet: Arc::clone(&fleet), travel };
        let (for_placements, for_requests) = (ledger.clone(), ledger.clone());
        let placements = Batcher::new(Backend::Sql, PER_TRANSACTION, move |placements: Vec<Placement>| {
            let ledger = for_placements.clone();
            async move {
                ledger.place(&placements).await?.map_err(|_| Error::malformed("an order with no rider was denied"))
            }
        });
        let requests = Batcher::new(Backend::Sql, PER_TRANSACTION, move |requests: Vec<Request>| {
            let ledger = for_requests.clone();
            async move { ledger.look_up_and_change(&requests).await }
        });
        Self { table, log, fleet, redis, ledger, placements, requests, work_available: Notify::new() }
    }

    pub async fn place(&self, placement: Placement) -> Result<Result<Placed, Denial>> {
        if placement.rider.is_some() {
            return Ok(self.ledger.place(&[placement]).await?.map(|mut placed| placed.remove(0)));
        }
        self.placements.submit(placement).await.map(Ok).inspect(|_| self.work_available.notify_one())
    }

    pub async fn act(&self, request: Request) -> Result<Outcome> {
        self.requests.submit(request).await.inspect(|_| self.work_available.notify_one())
    }

    /// Takes back the open offers that these changes have made unsuitable. Returns the riders who had an offer.
    pub async fn review_offers(&self, changes: &[RiderChange], actor: &Actor) -> Result<Vec<RiderId>> {
        let changes: HashMap<_, _> = changes.iter().map(|change| (&change.rider, change)).collect();
        let offers = self.table.offers_to(&changes.keys().copied().collect::<Vec<_>>()).await?;
        let review = |(order_id, rider): &(OrderId, RiderId)| Request {
            order_id: order_id.clone(),
            action: Action::ReviewOffer(changes[rider].clone()),
            actor: actor.clone(),
            reason: None,
        };
        for offers in offers.chunks(PER_TRANSACTION) {
            self.ledger.look_up_and_change(&offers.iter().map(review).collect::<Vec<_>>()).await?;
            self.work_available.notify_one();
        }
        Ok(offers.into_iter().map(|(_, rider)| rider).collect())
    }
}
