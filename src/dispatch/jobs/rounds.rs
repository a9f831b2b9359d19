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
        matching::{self, Backlog, ORDERS_PER_ROUND, OrderSource, Round, RoundResult, StillWaiting, Thread},
        order::{Dispatch, Shortage, WaitingReason},
        rules::{Command, Sightings},
    },
    store::{Result, Sql},
};

/// A quick round waits out the rest of this, so that orders gather into shared transactions.
const SHORTEST_ROUND: Duration = Duration::from_millis(10);
/// How often SQL is asked for orders that other instances have taken.
const POLL_PERIOD: Duration = Duration::from_millis(50);
/// Between passes through a backlog for which there are no riders.
const BACKLOG_PAUSE: Duration = Duration::from_millis(200);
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
        Self { worker, slow_searches, backlog_cursor: ListKey::default(), backlog_due_at: Instant::now() }
    }

    /// Matches until no order is waiting.
    pub async fn run(mut self) -> Result<()> {
        let mut was_woken = false;
        while Instant::now() < self.backlog_due_at + IDLE_LIMIT {
            let started = Instant::now();
            let orders = Sql::within(ROUND_TIMEOUT, self.next_orders(was_woken)).await?;
            let was_full = orders.len() >= ORDERS_PER_ROUND;
            let mut made_offers = false;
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
                was_woken = timeout(POLL_PERIOD, self.worker.work_available.notified()).await.is_ok();
            }
        }
        Ok(())
    }

    async fn next_orders(&mut self, was_woken: bool) -> Result<Vec<Dispatch>> {
        let ledger = self.worker.ledger;
        let backlog = if was_woken || self.backlog_due_at <= Instant::now() { Backlog::Due } else { Backlog::NotDue };
        matching::next_orders(&ledger.dispatches, &mut self.backlog_cursor, ledger.fleet.now(), backlog).await
    }

    /// Returns whether it made any offer.
    async fn round(&mut self, orders: Vec<Dispatch>) -> Result<bool> {
        let ledger = self.worker.ledger;
        let round = Round::new(ledger.fleet.settings(), ledger.fleet.now(), Speeds::of(&ledger.fleet, &ledger.travel));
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
