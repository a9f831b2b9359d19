//! Finds the riders that orders could have, and explains why some have none.

use std::{
    collections::{HashMap, HashSet},
    time::{Duration, Instant},
};

use futures_util::{StreamExt, TryStreamExt, stream};

use super::{
    Dispatch, Dispatcher,
    matching::{self, Candidate, FINISHING},
    order::Shortage,
};
use crate::{
    fleet::{Filter, Found, Policy, Region, Search, Status, Traits},
    ids::OrderId,
    store::Result,
};

/// Pings queue behind these, so they are few.
const SEARCHES_AT_ONCE: usize = 16;
const MAX_FINISHING: usize = 1_000;
const SHORTAGE_SAMPLE: usize = 1_000;

/// A search for a vehicle or tags that no rider nearby has can read every rider in range. So that such orders hold up no
/// others, a batch starts none after this long, and one that was slow rests for many times what it took.
const PICKY_BUDGET: Duration = Duration::from_millis(150);
const SLOW: Duration = Duration::from_millis(10);
const REST_PER_TIME_TAKEN: u32 = 20;
const LONGEST_REST: Duration = Duration::from_secs(10);

/// Until when each order with a slow search is left alone.
#[derive(Default)]
pub struct Resting(HashMap<OrderId, Instant>);

impl Dispatcher {
    /// The orders that were searched for, in the order given, each with its nearest free riders.
    pub(super) async fn free_riders(
        &self,
        orders: Vec<Dispatch>,
        resting: &mut Resting,
    ) -> Result<Vec<(Dispatch, Vec<Found>)>> {
        let (fleet, started) = (&self.ledger.fleet, Instant::now());
        let searches: Vec<_> = orders.iter().zip(matching::candidates_wanted(&orders)).map(free_riders_for).collect();
        let (mut picky, plain): (Vec<_>, Vec<_>) =
            (0..orders.len()).partition(|&index| searches[index].filter.looks_at_traits());
        let searching: Vec<_> = plain.iter().map(|&index| fleet.search.find(&searches[index])).collect();
        let found: Vec<_> = stream::iter(searching).buffered(SEARCHES_AT_ONCE).try_collect().await?;
        let mut found: HashMap<_, _> = plain.into_iter().zip(found).collect();

        resting.0.retain(|_, until| until.elapsed() < Duration::from_mins(10));
        picky.retain(|&index| resting.0.get(&orders[index].order_id).is_none_or(|until| *until <= started));
        picky.sort_by_key(|&index| resting.0.get(&orders[index].order_id));
        let deadline = Instant::now() + PICKY_BUDGET;
        for index in picky.into_iter().take_while(|_| Instant::now() < deadline) {
            let began = Instant::now();
            found.insert(index, fleet.search.find(&searches[index]).await?);
            if began.elapsed() > SLOW {
                let rest = LONGEST_REST.min(began.elapsed() * REST_PER_TIME_TAKEN);
                resting.0.insert(orders[index].order_id.clone(), Instant::now() + rest);
            }
        }
        Ok(orders.into_iter().enumerate().filter_map(|(index, order)| Some((order, found.remove(&index)?))).collect())
    }

    pub(super) async fn finishing_riders(&self) -> Result<Vec<Candidate>> {
        let fleet = &self.ledger.fleet;
        let settings = fleet.settings();
        if settings.matching == Policy::Nearest {
            return Ok(Vec::new());
        }
        let rows = self.finishing(FINISHING.map(|offset| fleet.now() + offset), MAX_FINISHING).await?;
        let mut riders: Vec<_> = rows
            .iter()
            .filter_map(|(dispatch, traits)| dispatch.finishing_rider(Traits::from_stored(traits), &settings))
            .collect();
        let online = fleet.positions.online(&riders.iter().map(|rider| rider.id.clone()).collect::<Vec<_>>()).await?;
        let online: HashSet<_> = online.iter().map(|rider| &rider.id).collect();
        riders.retain(|rider| online.contains(&rider.id));
        Ok(riders)
    }

    pub(super) async fn shortage(&self, dispatch: &Dispatch) -> Result<Shortage> {
        let everyone = Search { filter: Filter::default(), ..free_riders_for((dispatch, SHORTAGE_SAMPLE)) };
        let mut shortage = Shortage { at: self.ledger.fleet.now(), ..Shortage::default() };
        for found in self.ledger.fleet.search.find(&everyone).await? {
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
