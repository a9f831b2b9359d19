//! Which of a fleet's orders and riders have had an order event lately, and whether an order has been erased.

use std::{
    collections::HashMap,
    sync::atomic::{AtomicI64, Ordering::Relaxed},
    time::{Duration, Instant},
};

use jiff::Timestamp;
use parking_lot::RwLock;
use tokio::sync::Mutex;

use crate::{
    dispatch::{BareEvents, LogEvent, OrderLog},
    ids::{FleetId, OrderId, RiderId},
    records::erasure,
    store::{Result, Sql},
};

/// Longer than a cache entry lives, so that an entry from before an event is gone when the event is forgotten.
const REMEMBERED_US: i64 = 60_000_000;
/// The log is read no more often than this, however many customers ask.
const READ_EVERY: Duration = Duration::from_millis(250);
const PAGE: usize = 1000;

pub struct RecentChanges {
    sql: Sql,
    fleet: FleetId,
    /// Locked while the log is read, so that all who ask meanwhile share the reading.
    reading: Mutex<Reading>,
    last: RwLock<LastEvents>,
    erasures: AtomicI64,
}

#[derive(Default)]
struct Reading {
    after_id: i64,
    finished_at: Option<Instant>,
}

/// Event ids, which are times in microseconds.
#[derive(Default)]
struct LastEvents {
    by_order: HashMap<OrderId, i64>,
    by_rider: HashMap<RiderId, i64>,
}

impl RecentChanges {
    pub fn new(sql: Sql, fleet: FleetId) -> Self {
        Self { sql, fleet, reading: Mutex::default(), last: RwLock::default(), erasures: AtomicI64::new(0) }
    }

    pub async fn catch_up(&self, log: &OrderLog, now: Timestamp) -> Result<()> {
        let mut reading = self.reading.lock().await;
        if reading.finished_at.is_some_and(|at| at.elapsed() < READ_EVERY) {
            return Ok(());
        }
        let oldest_id = now.as_microsecond() - REMEMBERED_US;
        self.last.write().forget_before(oldest_id);
        reading.after_id = reading.after_id.max(oldest_id);
        loop {
            let next = log.follow(reading.after_id, PAGE, BareEvents::Skip).await?;
            self.last.write().note(&next.events);
            reading.after_id = next.reached_id;
            if next.is_caught_up {
                // After the log, so that events which were erased before they could be read are counted.
                self.erasures.store(erasure::orders_erased(&self.sql, &self.fleet).await?, Relaxed);
                reading.finished_at = Some(Instant::now());
                return Ok(());
            }
        }
    }

    /// Rises with each order that is erased, which leaves no event.
    pub fn erasures(&self) -> i64 {
        self.erasures.load(Relaxed)
    }

    /// The id of its last event, or 0 if it has had none lately.
    pub fn last_of_order(&self, order: &OrderId) -> i64 {
        self.last.read().by_order.get(order).copied().unwrap_or(0)
    }

    /// The same, over every order that it holds or has lost.
    pub fn last_of_rider(&self, rider: &RiderId) -> i64 {
        self.last.read().by_rider.get(rider).copied().unwrap_or(0)
    }
}

impl LastEvents {
    fn note(&mut self, events: &[LogEvent]) {
        for event in events {
            self.by_order.insert(event.order_id.clone(), event.id);
            self.by_rider.extend(event.rider_id.clone().map(|rider| (rider, event.id)));
        }
    }

    fn forget_before(&mut self, oldest_id: i64) {
        self.by_order.retain(|_, id| *id >= oldest_id);
        self.by_rider.retain(|_, id| *id >= oldest_id);
    }
}
