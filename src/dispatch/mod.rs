//! Gives each order to exactly one rider.
//!
//! SQL is the judge. Redis only suggests candidates, and the lease only saves instances from repeating each other's
//! work: were either wrong, an offer would be refused in `ledger.rs`, and nothing worse.

mod candidates;
mod ledger;
mod lifecycle;
mod matcher;
pub mod matching;
mod order;
mod queries;

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use tokio::sync::Notify;

use self::ledger::{Ledger, Verdict};
pub use self::{
    lifecycle::{Action, Denial},
    order::{Dispatch, Order},
    queries::ListKey,
};
pub use crate::events::State;
use crate::{
    fleet::Fleet,
    ids::{FleetId, OrderId},
    store::{Backend, Batcher, Redis, Result, Sql},
};

/// Concurrent requests share a transaction, up to this many, and so share the wait for the disk.
const PER_TRANSACTION: usize = 128;

/// Every fleet's dispatcher.
pub struct Dispatchers {
    redis: Redis,
    sql: Sql,
    keep_closed_for: Duration,
    open: Mutex<HashMap<FleetId, Arc<Dispatcher>>>,
}

/// Where one fleet's orders are placed, changed and matched.
pub struct Dispatcher {
    redis: Redis,
    ledger: Ledger,
    placements: Batcher<Dispatch, (Dispatch, bool)>,
    actions: Batcher<(OrderId, Action), Verdict>,
    /// Tells a matcher on this instance that there may be an order or a rider to match.
    stirred: Notify,
}

impl Dispatchers {
    pub fn new(redis: Redis, sql: Sql, keep_closed_for: Duration) -> Self {
        Self { redis, sql, keep_closed_for, open: Mutex::default() }
    }

    pub fn of(&self, fleet: &Arc<Fleet>) -> Arc<Dispatcher> {
        let mut open = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        let dispatcher = open.entry(fleet.id().clone()).or_insert_with(|| {
            let ledger = Ledger { sql: self.sql.clone(), fleet: Arc::clone(fleet) };
            let (placing, changing) = (ledger.clone(), ledger.clone());
            Arc::new(Dispatcher {
                placements: Batcher::new(Backend::Sql, PER_TRANSACTION, move |new| placing.clone().place(new)),
                actions: Batcher::new(Backend::Sql, PER_TRANSACTION, move |actions| changing.clone().change(actions)),
                redis: self.redis.clone(),
                stirred: Notify::new(),
                ledger,
            })
        });
        Arc::clone(dispatcher)
    }
}

impl Dispatcher {
    /// The dispatch with this id, and whether this call created it.
    pub async fn place(&self, id: OrderId, order: Order) -> Result<(Dispatch, bool)> {
        let fleet = &self.ledger.fleet;
        let dispatch = Dispatch::new(id, order, fleet.now(), &fleet.settings());
        self.placements.submit(dispatch).await.inspect(|_| self.stirred.notify_one())
    }

    pub async fn act(&self, id: OrderId, action: Action) -> Result<Verdict> {
        self.actions.submit((id, action)).await.inspect(|_| self.stirred.notify_one())
    }
}
