//! Runs rounds of matching for one fleet, on one instance at a time.
//!
//! An order that a round has looked at, and not offered, joins the backlog. Each round takes the orders that are new,
//! and fills up with the next page of the backlog, so a long backlog delays no new order.

mod planning;
mod riders;
mod slow_searches;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use jiff::SignedDuration;
use tokio::time::{sleep, timeout};

use self::{planning::Planner, riders::LiveRiders, slow_searches::SlowSearches};
use super::{
    Action, Dispatch, Dispatcher, ListKey, Request, Shortage, WaitingReason,
    ledger::Sightings,
    matching::{Candidates, Decision, ORDERS_PER_SOLVE, Round},
};
use crate::store::{Result, Sql};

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

pub struct Matcher<'a> {
    dispatcher: &'a Dispatcher,
    slow_searches: SlowSearches,
    /// Where the next page of the backlog begins.
    backlog_cursor: ListKey,
    backlog_due_at: Instant,
}

impl<'a> Matcher<'a> {
    pub fn new(dispatcher: &'a Dispatcher) -> Self {
        let slow_searches = SlowSearches::new(Arc::clone(&dispatcher.fleet));
        Self { dispatcher, slow_searches, backlog_cursor: ListKey::default(), backlog_due_at: Instant::now() }
    }

    /// Matches until no order is waiting.
    pub async fn run(mut self) -> Result<()> {
        let mut was_woken = false;
        while Instant::now() < self.backlog_due_at + IDLE_LIMIT {
            let started = Instant::now();
            let orders = Sql::within(ROUND_TIMEOUT, self.next_orders(was_woken)).await?;
            let was_full = orders.len() == ORDERS_PER_SOLVE;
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
                was_woken = timeout(POLL_PERIOD, self.dispatcher.work_available.notified()).await.is_ok();
            }
        }
        Ok(())
    }

    /// Oldest first. The backlog is read with any new order, so that this cannot take a rider from an older one.
    async fn next_orders(&mut self, was_woken: bool) -> Result<Vec<Dispatch>> {
        let table = &self.dispatcher.table;
        let mut orders = table.new_to_matcher(self.dispatcher.fleet.now(), ORDERS_PER_SOLVE).await?;
        let room = ORDERS_PER_SOLVE - orders.len();
        if room > 0 && (was_woken || !orders.is_empty() || self.backlog_due_at <= Instant::now()) {
            let (page, next) = table.backlog(&self.backlog_cursor, room).await?;
            self.backlog_cursor = next.unwrap_or_default();
            orders.extend(page);
        }
        // Each may have moved between the two reads.
        orders.sort_by(|a, b| (a.created_at, &a.order_id).cmp(&(b.created_at, &b.order_id)));
        orders.dedup_by(|a, b| a.order_id == b.order_id);
        Ok(orders)
    }

    /// Returns whether it made any offer.
    async fn round(&mut self, orders: Vec<Dispatch>) -> Result<bool> {
        let Dispatcher { fleet, table, ledger, .. } = self.dispatcher;
        let (settings, now) = (fleet.settings(), fleet.now());
        let planner = Planner::new(&ledger.travel, fleet, Arc::clone(&settings), now);
        let round = planner.round();
        let (overdue, orders): (Vec<_>, Vec<_>) = orders.into_iter().partition(|order| order.is_overdue(now));

        self.slow_searches.forget_unused();
        let mut source =
            LiveRiders { fleet, table, slow_searches: &mut self.slow_searches, sightings: Sightings::new() };
        let Candidates { riders, found_nobody } = round.candidates(&orders, &mut source).await?;
        let sightings = source.sightings;
        let (decisions, orders, riders) = planner.plan(&ledger.travel, orders, riders, &sightings).await;

        let mut requests: Vec<_> =
            overdue.into_iter().map(|order| Request::by_system(order.order_id, Action::Tick)).collect();
        let mut shortages = self.shortages(&round, &orders, &decisions, &found_nobody).await?;
        for ((order, decision), shortage) in orders.into_iter().zip(decisions).zip(&mut shortages) {
            let version = order.version;
            let action = match decision {
                Decision::Offer(rider) => {
                    self.slow_searches.forget(&order.order_id);
                    Action::Offer { rider: riders[rider].id.clone(), version }
                }
                Decision::Share(proposal) => {
                    self.slow_searches.forget(&order.order_id);
                    if proposal.orders[0].0 != order.order_id {
                        continue;
                    }
                    Action::Share(proposal)
                }
                Decision::Wait(waiting)
                    if order.is_in_backlog
                        && order.waiting.as_ref() == Some(&waiting)
                        && order.shortage == *shortage =>
                {
                    continue;
                }
                Decision::Wait(waiting) => Action::Wait { waiting, shortage: shortage.take(), version },
            };
            requests.push(Request::by_system(order.order_id, action));
        }
        let makes_offers = requests.iter().any(|request| request.action.chosen_rider().is_some());
        if !requests.is_empty() {
            ledger.change(&requests, &sightings).await?;
        }
        Ok(makes_offers)
    }

    /// The shortage that each order should now show. Those that have been left longest are counted afresh.
    async fn shortages(
        &self,
        round: &Round<'_>,
        orders: &[Dispatch],
        decisions: &[Decision],
        found_nobody: &[bool],
    ) -> Result<Vec<Option<Shortage>>> {
        let has_no_rider = |order: usize| matches!(&decisions[order], Decision::Wait(waiting) if waiting.reason == WaitingReason::NoRider);
        let mut shortages: Vec<_> =
            (0..orders.len()).map(|order| orders[order].shortage.clone().filter(|_| has_no_rider(order))).collect();

        let counted_at = |order: usize| orders[order].shortage.as_ref().map(|shortage| shortage.at);
        let is_due = |&order: &usize| {
            found_nobody[order] && has_no_rider(order) && counted_at(order) < Some(round.now - SHORTAGE_LIFE)
        };
        let mut due: Vec<usize> = (0..orders.len()).filter(is_due).collect();
        due.sort_by_key(|&order| counted_at(order));
        for order in due.into_iter().take(SHORTAGES_PER_ROUND) {
            shortages[order] = Some(riders::shortage(&self.dispatcher.fleet, round, &orders[order]).await?);
        }
        Ok(shortages)
    }
}
