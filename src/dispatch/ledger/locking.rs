//! Locks what a transaction changes: its orders, their riders, and the other orders of those riders' trips.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::Ledger;
use crate::{
    dispatch::{Dispatch, Trip, stored},
    fleet::{Profile, Settings},
    ids::{OrderId, RiderId},
    store::{Result, Transaction},
};

/// What a transaction needs locked.
pub struct Needs<'a> {
    /// The orders that it acts on. Their riders are locked too.
    pub orders: Vec<&'a OrderId>,
    /// The riders to whom it may give one.
    pub chosen: Vec<&'a RiderId>,
    /// The riders who act on one. Any of them who has passed an order is locked too.
    pub acting: Vec<&'a RiderId>,
    /// Orders that are thought to share a trip with those.
    pub companions: BTreeSet<OrderId>,
}

#[derive(Default)]
pub struct Locked {
    /// One that cannot be read is left as it is, and fails no other request.
    pub dispatches: BTreeMap<OrderId, Dispatch>,
    pub profiles: BTreeMap<RiderId, Profile>,
    /// The fleet's `max_orders` as SQL has it, which this instance may have yet to hear of.
    pub max_orders: usize,
}

/// What the rows of orders held when they were locked.
pub type Bodies = BTreeMap<OrderId, String>;

impl Ledger {
    /// The orders that these riders, and the riders of these orders, now hold. It is a guess, made with no lock, and not
    /// worth making unless trips are shared.
    pub(super) async fn companions(&self, orders: &[&OrderId], chosen: &[&RiderId]) -> Result<Vec<Dispatch>> {
        if self.fleet.settings().max_orders == 1 {
            return Ok(Vec::new());
        }
        let holders = self.table.holders_of(orders).await?;
        self.table.held_by(&holders.iter().chain(chosen.iter().copied()).collect::<Vec<_>>()).await
    }

    /// `None` if a trip turns out to have an order that was not locked. To lock it now, after its rider, could deadlock.
    /// So it is added to `needs`, and the transaction must begin again.
    pub(super) async fn lock(
        &self,
        transaction: &mut Transaction,
        needs: &mut Needs<'_>,
        settings: &Settings,
    ) -> Result<Option<(Locked, Bodies)>> {
        let ids: Vec<_> = needs.orders.iter().copied().chain(&needs.companions).collect();
        let bodies = self.table.lock(transaction, &ids).await?;
        let readable = bodies.iter().filter_map(|(id, body)| Some((id.clone(), stored::decode(body).ok()?)));
        let dispatches: BTreeMap<OrderId, Dispatch> = readable.collect();
        let mut riders = needs.chosen.clone();
        for order in needs.orders.iter().filter_map(|id| dispatches.get(*id)) {
            riders.extend(order.holder());
            riders.extend(order.rider_handing_over());
            riders.extend(order.passed.iter().map(|pass| &pass.rider_id).filter(|id| needs.acting.contains(id)));
        }
        let profiles = self.fleet.riders.lock_unless_erased(transaction, riders).await?;

        let may_share = settings.max_orders > 1;
        let trips = profiles.values().filter_map(|profile| Trip::from_copy(profile.dispatch.as_deref()?));
        let on_trips = trips.filter(|trip| may_share || trip.order_ids.len() > 1).flat_map(|trip| trip.order_ids);
        let missing: Vec<_> = on_trips.filter(|id| !ids.contains(&id)).collect();
        if !missing.is_empty() {
            needs.companions.extend(missing);
            return Ok(None);
        }
        let max_orders =
            if may_share && !needs.chosen.is_empty() { self.stored_max_orders(transaction).await? } else { 1 };
        Ok(Some((Locked { dispatches, profiles, max_orders }, bodies)))
    }

    async fn stored_max_orders(&self, transaction: &mut Transaction) -> Result<usize> {
        #[derive(Deserialize)]
        struct Limit {
            max_orders: usize,
        }
        let select = sqlx::query_scalar("SELECT settings FROM fleets WHERE id = $1").bind(self.fleet.id().as_str());
        let settings: String = select.fetch_one(&mut **transaction).await?;
        Ok(serde_json::from_str::<Limit>(&settings).map_or(1, |limit| limit.max_orders.max(1)))
    }
}
