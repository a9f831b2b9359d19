//! The transactions that write dispatches. A dispatch, its riders' profiles and its events commit together.
//!
//! Every writer locks dispatches before riders, each in the order of their ids, and the log last, so none can deadlock.

mod batch;
mod locking;
mod request;
mod routing;
mod steady_time;

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

pub(super) use self::batch::Recorded;
pub use self::request::{Actor, Outcome, Placed, Placement, Request};
use self::{
    batch::Batch,
    locking::{Bodies, Needs},
};
use super::{Action, Context, Denial, OrderLog, Transition, stored, table::DispatchTable};
use crate::{
    events::EventKind,
    fleet::{Fleet, Rider},
    ids::{OrderId, RiderId},
    store::{Error, Result, Transaction},
    travel::Travel,
};

/// What Redis said of riders before a transaction began: each one's last fix, or `None` if it has none. Of a rider who
/// is not listed, nothing is known.
pub type Sightings = HashMap<RiderId, Option<Rider>>;

#[derive(Clone)]
pub struct Ledger {
    pub table: DispatchTable,
    pub log: OrderLog,
    pub fleet: Arc<Fleet>,
    pub travel: Arc<Travel>,
}

impl Ledger {
    /// Stores the orders that are new. If the rider that one of them names cannot have it, none is stored, so such an
    /// order is placed by itself.
    pub async fn place(&self, placements: &[Placement]) -> Result<Result<Vec<Placed>, Denial>> {
        let named_riders: Vec<_> = placements.iter().filter_map(|placement| placement.rider.clone()).collect();
        let sightings = self.look_up(named_riders.clone()).await;
        let chosen: Vec<_> = named_riders.iter().collect();
        let companions = self.companions(&[], &chosen).await?;
        let routing = self.route_placements(placements, &companions, &sightings).await;
        let (now, settings, no_riders) = (self.fleet.now(), self.fleet.settings(), HashMap::new());
        let least_version = self.fleet.deployment().least_order_version();
        let context = Context { least_version, ..Context::new(now, &settings, &no_riders) };
        // Of two with one id, the first counts.
        let firsts: BTreeMap<_, _> =
            placements.iter().rev().map(|placement| (&placement.order_id, placement)).collect();
        let mut new: Vec<_> = firsts.into_values().map(|placement| (placement, placement.begin(&context))).collect();

        let companions = companions.into_iter().map(|order| order.order_id).collect();
        let mut needs = Needs { orders: Vec::new(), chosen: Vec::new(), acting: Vec::new(), companions };
        let (transaction, mut created, (locked, bodies)) = loop {
            let mut transaction = self.table.sql.begin().await?;
            let dispatches: Vec<_> = new.iter().map(|(_, placed)| &placed.dispatch).collect();
            let created = self.table.insert(&mut transaction, &dispatches, &settings).await?;
            let (stored, repeated): (Vec<&Placement>, _) =
                new.iter().map(|(placement, _)| *placement).partition(|own| created.contains(own.order_id.as_str()));
            needs.chosen = stored.iter().filter_map(|placement| placement.rider.as_ref()).collect();
            needs.companions.extend(repeated.iter().map(|placement| placement.order_id.clone()));
            if let Some(locked) = self.lock(&mut transaction, &mut needs, &settings).await? {
                break (transaction, created, locked);
            }
        };
        for (repeated, _) in new.extract_if(.., |(placement, _)| !created.contains(placement.order_id.as_str())) {
            if !locked.dispatches.contains_key(&repeated.order_id) {
                return Err(Error::malformed("a dispatch that was placed again"));
            }
        }

        let mut batch = Batch::new(now, &settings, locked, &sightings, &routing);
        batch.least_version = least_version;
        for (placement, Transition { dispatch, steps, .. }) in new {
            batch.dispatches.insert(dispatch.order_id.clone(), dispatch);
            batch.record(steps, &placement.request(Action::Tick), None);
            if let Some(rider) = placement.rider.clone() {
                let assign = Action::Assign { rider, ask: !placement.order.auto_accept, remake: false };
                if let Err(denial) = batch.apply(&placement.request(assign)) {
                    return Ok(Err(denial));
                }
            }
        }
        let answer = |placement: &Placement| Placed {
            dispatch: batch.dispatches[&placement.order_id].clone(),
            is_new: created.remove(placement.order_id.as_str()),
        };
        let placed = placements.iter().map(answer).collect();
        self.commit(transaction, batch, &bodies).await?;
        Ok(Ok(placed))
    }

    /// Applies requests in order, having asked Redis where their riders are.
    pub async fn look_up_and_change(&self, requests: &[Request]) -> Result<Vec<Outcome>> {
        let unnamed = requests.iter().filter(|request| request.action.acting_rider().is_none());
        let mut riders = self.table.holders_of(&unnamed.map(|request| &request.order_id).collect::<Vec<_>>()).await?;
        let named =
            requests.iter().filter_map(|request| request.action.acting_rider().or(request.action.chosen_rider()));
        riders.extend(named.cloned());
        self.change(requests, &self.look_up(riders).await).await
    }

    /// Applies requests in order.
    pub async fn change(&self, requests: &[Request], sightings: &Sightings) -> Result<Vec<Outcome>> {
        let acts_on_trip = |request: &&Request| !matches!(request.action, Action::Wait { .. });
        let on_trips: Vec<_> = requests.iter().filter(acts_on_trip).map(|request| &request.order_id).collect();
        let chosen: Vec<_> = requests.iter().filter_map(|request| request.action.chosen_rider()).collect();
        let companions = self.companions(&on_trips, &chosen).await?;
        let routing = self.route_requests(requests, &companions, sightings).await?;

        let orders = requests.iter().flat_map(Request::order_ids).collect();
        let acting = requests.iter().filter_map(|request| request.action.acting_rider()).collect();
        let mut needs =
            Needs { orders, chosen, acting, companions: companions.into_iter().map(|order| order.order_id).collect() };
        let (transaction, settings, (locked, bodies)) = loop {
            let (mut transaction, settings) = (self.table.sql.begin().await?, self.fleet.settings());
            if let Some(locked) = self.lock(&mut transaction, &mut needs, &settings).await? {
                break (transaction, settings, locked);
            }
        };
        let mut batch = Batch::new(self.fleet.now(), &settings, locked, sightings, &routing);
        batch.least_version = self.fleet.deployment().least_order_version();
        let outcomes = requests.iter().map(|request| batch.apply(request)).collect();
        self.commit(transaction, batch, &bodies).await?;
        Ok(outcomes)
    }

    /// Orders must go on without Redis, so if that fails nothing is known.
    async fn look_up(&self, riders: Vec<RiderId>) -> Sightings {
        let Ok(found) = self.fleet.positions.last_known(&riders).await else { return Sightings::new() };
        let absent = riders.into_iter().map(|id| (id, None));
        absent.chain(found.into_iter().map(|rider| (rider.id.clone(), Some(rider)))).collect()
    }

    /// `bodies` are what the rows held when they were locked. Returns once Redis has the changes, and any that a retry
    /// repeats.
    async fn commit(&self, mut transaction: Transaction, mut batch: Batch<'_>, bodies: &Bodies) -> Result<()> {
        self.table.clear_holders(&mut transaction, &batch.orders_in_the_way()).await?;
        let with_body = |id: &OrderId| {
            let dispatch = &batch.dispatches[id];
            (
                dispatch,
                bodies.get(id).map_or_else(|| stored::encode(dispatch), |body| stored::encode_over(body, dispatch)),
            )
        };
        let changed = batch.changed_orders.keys().map(with_body).collect();
        self.table.update(&mut transaction, changed, batch.settings).await?;

        let mut profiles: Vec<_> =
            batch.changed_riders.iter().filter_map(|rider| batch.profiles.remove(rider)).collect();
        self.fleet.profiles.save(&mut transaction, &mut profiles, batch.now.as_millisecond()).await?;
        let events = self.log.append(&mut transaction, &batch.recorded, batch.now).await?;
        if !events.is_empty() {
            steady_time::stamp_appended(&mut transaction, &self.fleet).await?;
        }
        self.fleet.relay.queue(&mut transaction, &profiles, &events).await?;
        transaction.commit().await?;
        batch.recorded.iter().for_each(count);
        batch.finished_legs.iter().for_each(|leg| self.learn(leg));
        self.fleet.relay.flush().await
    }
}

fn count(Recorded { step, waited_s, .. }: &Recorded) {
    if let EventKind::OrderState(state) = step.kind {
        metrics::counter!("nearhand_dispatch_changes_total", "state" => state.name()).increment(1);
    }
    if let Some(waited_s) = waited_s {
        metrics::histogram!("nearhand_dispatch_wait_seconds").record(*waited_s);
    }
}
