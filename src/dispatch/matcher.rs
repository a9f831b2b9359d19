//! Runs rounds of matching for one fleet, on one instance at a time.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use jiff::SignedDuration;
use tokio::time::{sleep, timeout};

use super::{
    Action, Dispatch, Dispatcher, ListKey,
    candidates::Resting,
    matching::{self, Candidate, ORDERS_PER_SOLVE, Round},
};
use crate::{
    ids::OrderId,
    store::{Lease, Result, Sql, off_thread},
};

const LEASE: Duration = Duration::from_secs(2);
/// Between rounds that are making offers, so that orders gather into shared transactions.
const BREATH: Duration = Duration::from_millis(10);
/// Between rounds that find nothing to do.
const REST: Duration = Duration::from_millis(200);
const BATCH_TIMEOUT: Duration = Duration::from_secs(10);
/// Explaining a shortage reads every rider near, so it is rationed.
const SHORTAGES_PER_BATCH: usize = 8;

const SHORTAGE_LIFE: SignedDuration = SignedDuration::from_secs(5);

impl Dispatcher {
    /// Matches until no order is waiting. Returns at once if another instance is doing so.
    pub async fn work(&self) -> Result<()> {
        let Some(lease) = Lease::acquire(&self.redis, self.ledger.fleet.keys().lease("matcher"), LEASE).await? else {
            return Ok(());
        };
        let outcome = tokio::select! {
            outcome = self.rounds() => outcome,
            () = lease.keep(|| ()) => return Ok(()),
        };
        outcome.and(lease.release().await)
    }

    async fn rounds(&self) -> Result<()> {
        let mut resting = Resting::default();
        loop {
            let started = Instant::now();
            let Some(moved) = self.round(&mut resting).await? else { return Ok(()) };
            metrics::histogram!("nearhand_matching_round_seconds").record(started.elapsed());
            if moved {
                sleep(BREATH).await;
            } else {
                // However many orders are stuck, they take no more than half of a thread.
                sleep(started.elapsed().max(BREATH)).await;
                drop(timeout(REST, self.stirred.notified()).await);
            }
        }
    }

    /// Goes through the waiting orders, oldest first. Returns whether any moved on, or `None` if there were none.
    async fn round(&self, resting: &mut Resting) -> Result<Option<bool>> {
        let (mut after, mut finishing, mut moved) = (ListKey::default(), None, None);
        loop {
            let batch = Sql::within(BATCH_TIMEOUT, async {
                let orders = self.awake(self.ledger.fleet.now(), &after, ORDERS_PER_SOLVE).await?;
                let Some(last) = orders.last() else { return Ok(0) };
                after = last.list_key();
                if finishing.is_none() {
                    finishing = Some(self.finishing_riders().await?);
                }
                let count = orders.len();
                let actions = self.decide(orders, finishing.clone().unwrap_or_default(), resting).await?;
                let moves = actions.iter().any(|(_, action)| !matches!(action, Action::Explain(_)));
                if !actions.is_empty() {
                    self.ledger.clone().change(actions).await?;
                }
                moved = moved.max(Some(moves));
                Ok(count)
            });
            if batch.await? < ORDERS_PER_SOLVE {
                return Ok(moved);
            }
        }
    }

    async fn decide(
        &self,
        orders: Vec<Dispatch>,
        mut riders: Vec<Candidate>,
        resting: &mut Resting,
    ) -> Result<Vec<(OrderId, Action)>> {
        let fleet = &self.ledger.fleet;
        let (now, settings) = (fleet.now(), fleet.settings());
        let (overdue, orders): (Vec<_>, Vec<_>) = orders.into_iter().partition(|order| order.is_overdue(now));
        let mut actions: Vec<_> = overdue.into_iter().map(|order| (order.order_id, Action::TimeOut)).collect();

        let (orders, found): (Vec<_>, Vec<_>) = self.free_riders(orders, resting).await?.into_iter().unzip();

        let mut stuck: Vec<_> =
            orders.iter().zip(&found).filter(|(_, found)| found.is_empty()).map(|(order, _)| order).collect();
        let explained_at = |order: &Dispatch| order.shortage.as_ref().map(|shortage| shortage.at);
        stuck.retain(|order| explained_at(order) < Some(now - SHORTAGE_LIFE));
        stuck.sort_by_key(|order| explained_at(order));
        stuck.truncate(SHORTAGES_PER_BATCH);
        for order in stuck {
            actions.push((order.order_id.clone(), Action::Explain(self.shortage(order).await?)));
        }

        let free: BTreeMap<_, _> =
            found.into_iter().flatten().map(|found| (found.rider.id.clone(), found.rider)).collect();
        if free.is_empty() {
            return Ok(actions);
        }
        riders.retain(|finishing| !free.contains_key(&finishing.id));
        let offers = off_thread(move || {
            riders.extend(free.values().map(|rider| Candidate {
                id: rider.id.clone(),
                position: rider.position,
                traits: rider.traits.clone(),
                free_at: None,
            }));
            let pairs = Round { settings: &settings, now, interval_s: 1.0 }.plan(&orders, &riders);
            let offer = |pair: &matching::Pairing| {
                let rider = riders[pair.rider].id.clone();
                let seen_ms = free[&rider].seen_ms;
                (orders[pair.order].order_id.clone(), Action::Offer { rider, distance_m: pair.distance_m, seen_ms })
            };
            pairs.iter().map(offer).collect::<Vec<_>>()
        });
        actions.extend(offers.await);
        Ok(actions)
    }
}
