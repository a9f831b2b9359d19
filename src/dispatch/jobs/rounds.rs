//! Runs rounds of matching for one fleet, on one instance at a time.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use jiff::{SignedDuration, Timestamp};
use tokio::time::{sleep, timeout};

use super::{
    Worker,
    live_riders::{self, LiveRiders},
    slow_searches::SlowSearches,
};
use crate::{
    dispatch::{
        estimates::Speeds,
        ledger::{BacklogPage, DispatchTable, ListKey},
        matching::{
            self, Backlog, ORDERS_PER_ROUND, OrderSource, Round, RoundResult, StillWaiting, Thread, search_for,
        },
        order::{Dispatch, Shortage, WaitingReason},
        rules::{Command, Sightings},
    },
    fleet::{Filter, Fleet, Search},
    store::{Result, Sql},
};

/// A quick round waits out the rest of this, so that orders gather into shared transactions.
const SHORTEST_ROUND: Duration = Duration::from_millis(5);
/// Between passes through a backlog for which there are no riders.
const BACKLOG_PAUSE: Duration = Duration::from_millis(200);
/// Between looks in Redis for a rider, while no waiting order has any in its radius.
const EMPTY_CITY_PAUSE: Duration = Duration::from_millis(500);
/// How long a matcher with no orders waits for one, before it leaves the fleet to any instance.
const IDLE_LIMIT: Duration = Duration::from_secs(1);
const ROUND_TIMEOUT: Duration = Duration::from_secs(10);

/// Explaining a shortage reads every rider near, so it is rationed.
const SHORTAGES_PER_ROUND: usize = 8;
const SHORTAGE_LIFE: SignedDuration = SignedDuration::from_secs(5);

pub struct Rounds<'a> {
    worker: Worker<'a>,
    slow_searches: SlowSearches,
    /// Where the next page of the backlog begins.
    backlog_cursor: ListKey,
    backlog_due_at: Instant,
    /// Whether the last page that was read began at the start.
    is_first_page: bool,
    /// Where the last round looked, if it had every waiting order and found nobody for any.
    fruitless_searches: Option<Vec<Search>>,
}

impl OrderSource for DispatchTable {
    type Cursor = ListKey;

    async fn new_orders(&self, now: Timestamp, limit: usize) -> Result<Vec<Dispatch>> {
        self.new_to_matcher(now, limit).await
    }

    async fn backlog_page(&self, cursor: &mut ListKey, limit: usize) -> Result<Vec<Dispatch>> {
        let BacklogPage { orders, next } = self.backlog(cursor, limit).await?;
        *cursor = next.unwrap_or_default();
        Ok(orders)
    }

    async fn pressing(&self, now: Timestamp, limit: usize) -> Result<Vec<Dispatch>> {
        self.most_pressing(now, limit).await
    }
}

impl<'a> Rounds<'a> {
    pub fn new(worker: Worker<'a>) -> Self {
        let slow_searches = SlowSearches::new(Arc::clone(&worker.ledger.fleet));
        Self {
            worker,
            slow_searches,
            backlog_cursor: ListKey::default(),
            backlog_due_at: Instant::now(),
            is_first_page: true,
            fruitless_searches: None,
        }
    }

    /// Matches until no order is waiting.
    pub async fn run(mut self) -> Result<()> {
        let mut was_woken = false;
        while Instant::now() < self.backlog_due_at + IDLE_LIMIT {
            let started = Instant::now();
            let orders = Sql::within(ROUND_TIMEOUT, self.next_orders(was_woken)).await?;
            let was_full = orders.len() >= ORDERS_PER_ROUND;
            let mut made_offers = false;
            self.fruitless_searches = None;
            if !orders.is_empty() {
                made_offers = Sql::within(ROUND_TIMEOUT, self.round(orders)).await?;
                metrics::histogram!("nearhand_matching_round_seconds").record(started.elapsed());
                // However many orders are stuck, they take no more than half of a thread.
                let pause = if was_full { started.elapsed() } else { BACKLOG_PAUSE.max(started.elapsed()) };
                self.backlog_due_at = Instant::now() + pause;
                sleep(SHORTEST_ROUND.saturating_sub(started.elapsed())).await;
            }
            // Offers change what is best for the rest, and a full round may have left new orders waiting.
            was_woken = made_offers;
            if !made_offers && !was_full {
                was_woken = self.wait_for_work().await?;
            }
        }
        Ok(())
    }

    /// Asks nothing of SQL, since one poll finds every fleet's new orders. Returns whether it was told of work.
    async fn wait_for_work(&mut self) -> Result<bool> {
        let work_available = self.worker.work_available.notified();
        let Some(searches) = &self.fruitless_searches else {
            let until_due = self.backlog_due_at.checked_duration_since(Instant::now());
            return Ok(timeout(until_due.unwrap_or(BACKLOG_PAUSE), work_available).await.is_ok());
        };
        let was_woken = tokio::select! {
            () = work_available => true,
            found = wait_for_rider(&self.worker.ledger.fleet, searches) => found.map(|()| false)?,
            () = sleep(SHORTAGE_LIFE.unsigned_abs()) => false,
        };
        self.backlog_due_at = Instant::now();
        Ok(was_woken)
    }

    async fn next_orders(&mut self, was_woken: bool) -> Result<Vec<Dispatch>> {
        let ledger = self.worker.ledger;
        let backlog = if was_woken || self.backlog_due_at <= Instant::now() { Backlog::Due } else { Backlog::NotDue };
        self.is_first_page = self.backlog_cursor == ListKey::default();
        matching::next_orders(&ledger.dispatches, &mut self.backlog_cursor, ledger.fleet.now(), backlog).await
    }

    /// Returns whether it made any offer.
    async fn round(&mut self, orders: Vec<Dispatch>) -> Result<bool> {
        let ledger = self.worker.ledger;
        let round = Round::new(ledger.fleet.settings(), ledger.fleet.now(), Speeds::of(&ledger.fleet, &ledger.travel));
        let has_every_order = orders.len() < ORDERS_PER_ROUND && self.is_first_page;
        self.slow_searches.forget_unused();
        let mut source =
            LiveRiders { ledger, round: &round, slow_searches: &mut self.slow_searches, sightings: Sightings::new() };
        let RoundResult { mut commands, waiting } =
            matching::run(&round, orders, &mut source, &*ledger.travel, Thread::Blocking).await?;
        let sightings = source.sightings;

        let mut makes_offers = false;
        for command in &commands {
            if let Command::Propose(proposal) = command {
                makes_offers = true;
                proposal.orders.iter().for_each(|order| self.slow_searches.forget(&order.id));
            }
        }
        let shortages = self.shortages(&round, &waiting).await?;
        let has_nobody_near = |shortage: &Option<Shortage>| shortage.as_ref().is_some_and(|own| own.near == 0);
        if has_every_order && commands.is_empty() && shortages.iter().all(has_nobody_near) {
            let for_anybody =
                |own: &StillWaiting| Search { filter: Filter::default(), ..search_for(&round, &own.order, 1) };
            self.fruitless_searches = Some(waiting.iter().map(for_anybody).collect());
        }
        commands
            .extend(waiting.into_iter().zip(shortages).filter_map(|(order, shortage)| order.into_command(shortage)));
        if !commands.is_empty() {
            ledger.apply(&commands, sightings).await?;
        }
        Ok(makes_offers)
    }

    /// The shortage that each order should now show. Those that have been left longest are counted afresh.
    async fn shortages(&self, round: &Round, waiting: &[StillWaiting]) -> Result<Vec<Option<Shortage>>> {
        let has_no_rider = |own: &StillWaiting| own.why.reason == WaitingReason::NoRider;
        let mut shortages: Vec<_> =
            waiting.iter().map(|own| own.order.shortage.clone().filter(|_| has_no_rider(own))).collect();

        let counted_at = |own: &StillWaiting| own.order.shortage.as_ref().map(|shortage| shortage.at);
        let is_due = |own: &StillWaiting| {
            own.found_nobody && has_no_rider(own) && counted_at(own) < Some(round.now - SHORTAGE_LIFE)
        };
        let mut due: Vec<_> = waiting.iter().enumerate().filter(|(_, own)| is_due(own)).collect();
        due.sort_by_key(|(_, own)| counted_at(own));
        for (index, own) in due.into_iter().take(SHORTAGES_PER_ROUND) {
            shortages[index] = Some(live_riders::shortage(&self.worker.ledger.fleet, round, own).await?);
        }
        Ok(shortages)
    }
}

/// Returns once one of the searches finds anybody.
async fn wait_for_rider(fleet: &Fleet, searches: &[Search]) -> Result<()> {
    loop {
        sleep(EMPTY_CITY_PAUSE).await;
        for search in searches {
            if !fleet.search.find(search).await?.is_empty() {
                return Ok(());
            }
        }
    }
}
