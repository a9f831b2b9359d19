//! Runs rounds of matching for one fleet, on one instance at a time.

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
    time::{Duration, Instant},
};

use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::SignedDuration;
use tokio::time::{sleep, timeout};

use super::{
    Action, Desk, Dispatch, ListKey,
    matching::{self, Candidate, FINISHING, ORDERS_PER_SOLVE, Round},
    order::Shortage,
};
use crate::{
    fleet::{Filter, Policy, Region, Search, Status, Traits},
    ids::OrderId,
    store::{Lease, Result, Sql, off_thread},
};

const LEASE: Duration = Duration::from_secs(2);
/// Between rounds that are making offers, so that orders gather into shared transactions.
const BREATH: Duration = Duration::from_millis(10);
/// Between rounds that find nothing to do.
const REST: Duration = Duration::from_millis(200);
const BATCH_TIMEOUT: Duration = Duration::from_secs(10);
/// Pings queue behind these, so they are few.
const SEARCHES_AT_ONCE: usize = 16;
const MAX_FINISHING: usize = 1_000;
/// Explaining a shortage reads every rider near, so it is rationed.
const SHORTAGES_PER_BATCH: usize = 8;
const SHORTAGE_SAMPLE: usize = 1_000;
const SHORTAGE_LIFE: SignedDuration = SignedDuration::from_secs(5);

impl Desk {
    /// Matches until no order is waiting. Returns at once if another instance is doing so.
    pub async fn work(&self) -> Result<()> {
        let Some(lease) = Lease::acquire(&self.redis, self.ledger.fleet.keys().matcher_lease(), LEASE).await? else {
            return Ok(());
        };
        let outcome = tokio::select! {
            outcome = self.rounds() => outcome,
            () = lease.keep(|| ()) => return Ok(()),
        };
        outcome.and(lease.release().await)
    }

    async fn rounds(&self) -> Result<()> {
        loop {
            let started = Instant::now();
            let Some(moved) = self.round().await? else { return Ok(()) };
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
    async fn round(&self) -> Result<Option<bool>> {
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
                let actions = self.decide(orders, finishing.clone().unwrap_or_default()).await?;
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

    async fn finishing_riders(&self) -> Result<Vec<Candidate>> {
        let fleet = &self.ledger.fleet;
        let settings = Arc::clone(&fleet.settings());
        if settings.matching == Policy::Nearest {
            return Ok(Vec::new());
        }
        let rows = self.finishing(FINISHING.map(|offset| fleet.now() + offset), MAX_FINISHING).await?;
        let mut riders: Vec<_> = rows
            .iter()
            .filter_map(|(dispatch, traits)| dispatch.finishing_rider(Traits::from_stored(traits), &settings))
            .collect();
        let online = fleet.lookup(&riders.iter().map(|rider| rider.id.clone()).collect::<Vec<_>>()).await?;
        let online: HashSet<_> = online.iter().map(|rider| &rider.id).collect();
        riders.retain(|rider| online.contains(&rider.id));
        Ok(riders)
    }

    async fn decide(&self, orders: Vec<Dispatch>, mut riders: Vec<Candidate>) -> Result<Vec<(OrderId, Action)>> {
        let fleet = &self.ledger.fleet;
        let (now, settings) = (fleet.now(), Arc::clone(&fleet.settings()));
        let (overdue, orders): (Vec<_>, Vec<_>) = orders.into_iter().partition(|order| order.is_overdue(now));
        let mut actions: Vec<_> = overdue.into_iter().map(|order| (order.order_id, Action::TimeOut)).collect();

        let searches: Vec<_> = orders.iter().zip(matching::candidates_wanted(&orders)).map(free_riders_for).collect();
        let searching: Vec<_> = searches.iter().map(|search| fleet.search(search)).collect();
        let found: Vec<_> = stream::iter(searching).buffered(SEARCHES_AT_ONCE).try_collect().await?;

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

    async fn shortage(&self, dispatch: &Dispatch) -> Result<Shortage> {
        let everyone = Search { filter: Filter::default(), ..free_riders_for((dispatch, SHORTAGE_SAMPLE)) };
        let mut shortage = Shortage { at: self.ledger.fleet.now(), ..Shortage::default() };
        for found in self.ledger.fleet.search(&everyone).await? {
            shortage.near += 1;
            let is_suited = found.rider.traits.satisfy(dispatch.order.vehicle.as_ref(), &dispatch.order.tags);
            match found.rider.status {
                _ if dispatch.pass_by(&found.rider.id).is_some() => shortage.declined += 1,
                Status::Busy => shortage.busy += 1,
                Status::Unavailable => shortage.unavailable += 1,
                Status::Available => shortage.filtered += u32::from(!is_suited),
            }
        }
        Ok(shortage)
    }
}

fn free_riders_for((Dispatch { order, passed, .. }, limit): (&Dispatch, usize)) -> Search {
    let filter = Filter {
        status: Some(Status::Available),
        vehicle: order.vehicle.clone(),
        tags: order.tags.clone(),
        exclude: passed.iter().map(|pass| pass.rider_id.clone()).collect(),
        zone: None,
    };
    Search { region: Region::Circle { centre: order.pickup, radius_m: order.radius_m }, limit, filter }
}
