//! A fleet's riders as the matcher sees them: their places from Redis, and their shifts from SQL.

use std::collections::{HashMap, HashSet};

use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;

use super::slow_searches::SlowSearches;
use crate::{
    dispatch::{
        ledger::{Ledger, RiderTrip},
        matching::{
            Candidate, FreeRiders, MAX_FINISHING, RiderSource, Round, StillWaiting, UnderWay, could_have,
            has_waited_long, search_for,
        },
        order::{Dispatch, Shortage},
        rules::Sightings,
    },
    fleet::{Filter, Fleet, Found, RiderProfile, Search, Status},
    ids::RiderId,
    store::Result,
};

/// Pings queue behind these, so they are few.
const SEARCHES_AT_ONCE: usize = 32;
const SHORTAGE_SAMPLE: usize = 1_000;

pub struct LiveRiders<'a> {
    pub ledger: &'a Ledger,
    pub round: &'a Round,
    pub slow_searches: &'a mut SlowSearches,
    /// Every rider that a search has found.
    pub sightings: Sightings,
}

impl LiveRiders<'_> {
    /// The profiles that say more of these riders than Redis does.
    async fn limits_of(&self, ids: HashSet<&RiderId>) -> Result<HashMap<RiderId, RiderProfile>> {
        Ok(by_id(self.ledger.fleet.profiles.limited_among(&ids.into_iter().collect::<Vec<_>>()).await?))
    }

    /// Every profile, which also says when a rider last worked.
    async fn profiles_of(&self, ids: HashSet<&RiderId>) -> Result<HashMap<RiderId, RiderProfile>> {
        Ok(by_id(self.ledger.fleet.profiles.changed_among(&ids.into_iter().cloned().collect::<Vec<_>>()).await?))
    }
}

fn by_id(profiles: Vec<RiderProfile>) -> HashMap<RiderId, RiderProfile> {
    profiles.into_iter().map(|profile| (profile.id.clone(), profile)).collect()
}

impl RiderSource for LiveRiders<'_> {
    async fn free(&mut self, searches: Vec<(&Dispatch, Search)>) -> Result<Vec<FreeRiders>> {
        let mut attempts = Vec::new();
        for (order, search) in &searches {
            let (fleet, is_known_to_be_slow) = (&self.ledger.fleet, self.slow_searches.knows(order));
            attempts.push(async move {
                if is_known_to_be_slow { Ok(None) } else { fleet.search.find_if_quick(search).await }
            });
        }
        let quick: Vec<Option<Vec<Found>>> = stream::iter(attempts).buffered(SEARCHES_AT_ONCE).try_collect().await?;
        let does_idling_matter = searches.iter().any(|(order, _)| has_waited_long(self.round, order));
        let answers = searches.into_iter().zip(quick);
        let answers: Vec<_> =
            answers.map(|((order, search), found)| found.or_else(|| self.slow_searches.poll(order, search))).collect();

        let ids = answers.iter().flatten().flatten().map(|found| &found.rider.id).collect();
        let limits = if does_idling_matter { self.profiles_of(ids).await? } else { self.limits_of(ids).await? };
        let mut as_candidate = |Found { rider, .. }| {
            let candidate = Candidate::as_seen(&rider).with_any(limits.get(&rider.id), self.round.now);
            self.sightings.insert(rider.id.clone(), Some(rider));
            candidate
        };
        Ok(answers.into_iter().map(|found| Some(found?.into_iter().map(&mut as_candidate).collect())).collect())
    }

    async fn finishing(&mut self, between: [Timestamp; 2]) -> Result<Vec<Candidate>> {
        let trips = self.ledger.trips.finishing(between, MAX_FINISHING).await?;
        let holders: Vec<_> = trips.iter().map(|own| own.rider.clone()).collect();
        let (online, limits, ()) = tokio::try_join!(
            self.ledger.fleet.positions.online(&holders),
            self.limits_of(holders.iter().collect()),
            // A rider who has just finished in SQL may still be busy in Redis.
            self.ledger.fleet.relay.send(),
        )?;
        let online: HashMap<_, _> = online.iter().map(|rider| (&rider.id, rider)).collect();
        let as_candidate = |RiderTrip { rider, trip }: RiderTrip| {
            let (seen, profile) = (online.get(&rider)?, limits.get(&rider));
            let finishing = Candidate::finishing(rider, &trip, seen.position, self.round)?;
            Some(Candidate { traits: seen.traits.clone(), ..finishing }.with_any(profile, self.round.now))
        };
        Ok(trips.into_iter().filter_map(as_candidate).collect())
    }

    async fn under_way(&mut self, searches: Vec<Search>) -> Result<Vec<Candidate>> {
        let attempts: Vec<_> = searches.iter().map(|search| self.ledger.fleet.search.find_if_quick(search)).collect();
        let found: Vec<Option<Vec<Found>>> = stream::iter(attempts).buffered(SEARCHES_AT_ONCE).try_collect().await?;
        let mut found: HashMap<_, _> =
            found.into_iter().flatten().flatten().map(|found| (found.rider.id.clone(), found.rider)).collect();

        let settings = self.ledger.fleet.settings();
        let mut willing = self.profiles_of(found.keys().collect()).await?;
        willing.retain(|_, profile| profile.takes_offers());
        let mut trips = self.ledger.trips.get(&willing.keys().collect::<Vec<_>>()).await?;
        trips.retain(|own| own.trip.order_ids.len() < settings.room(willing[&own.rider].capacity));
        let order_ids: Vec<_> = trips.iter().flat_map(|own| &own.trip.order_ids).collect();
        let held = self.ledger.dispatches.get_many(&order_ids).await?;
        let mut held: HashMap<_, _> = held.into_iter().map(|order| (order.order_id.clone(), order)).collect();

        let mut candidates = Vec::new();
        for RiderTrip { rider, trip } in trips {
            let orders: Option<Vec<_>> = trip.order_ids.iter().map(|id| held.remove(id)).collect();
            let Some((orders, seen)) = orders.zip(found.remove(&rider)) else { continue };
            let candidate = Candidate { trip: Some(UnderWay { trip, orders }), ..Candidate::as_seen(&seen) };
            candidates.push(candidate.with_any(willing.get(&rider), self.round.now));
            self.sightings.entry(rider).or_insert(Some(seen));
        }
        Ok(candidates)
    }
}

/// Counts why the riders near an order that has found nobody cannot have it.
pub async fn shortage(fleet: &Fleet, round: &Round, waiting: &StillWaiting) -> Result<Shortage> {
    let order = &waiting.order;
    let Search { region, limit, filter } = search_for(round, order, SHORTAGE_SAMPLE);
    let near = fleet.search.find(&Search { region, limit, filter: Filter::default() }).await?;
    let do_limits_matter = order.order.size.is_some() || waiting.is_cut_off;
    let ids: Vec<_> = near.iter().filter(|_| do_limits_matter).map(|found| &found.rider.id).collect();
    let limits = by_id(fleet.profiles.limited_among(&ids).await?);

    let mut shortage = Shortage { at: round.now, near: near.len() as u32, ..Shortage::default() };
    for Found { rider, .. } in &near {
        let candidate = Candidate::as_seen(rider).with_any(limits.get(&rider.id), round.now);
        match rider.status {
            _ if filter.exclude.contains(&rider.id) => shortage.declined += 1,
            Status::Busy | Status::Available if !order.order.fits(candidate.max_size) => shortage.too_small += 1,
            Status::Busy => shortage.busy += 1,
            Status::Available if !rider.traits.satisfy(filter.vehicle.as_ref(), &filter.tags) => shortage.filtered += 1,
            Status::Available if waiting.is_cut_off && could_have(round, order, &candidate) => shortage.no_route += 1,
            // Any other who is free and suited was passed over for the end of its shift.
            Status::Available | Status::Unavailable => shortage.unavailable += 1,
        }
    }
    Ok(shortage)
}
