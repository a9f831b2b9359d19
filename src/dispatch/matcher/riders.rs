//! A fleet's riders as the matcher sees them: their places from Redis, and their shifts from SQL.

use std::collections::{HashMap, HashSet};

use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;

use super::slow_searches::SlowSearches;
use crate::{
    dispatch::{
        Dispatch, Shortage, Trip,
        ledger::Sightings,
        matching::{Candidate, FreeRiders, RiderSource, Round, UnderWay},
        table::DispatchTable,
    },
    fleet::{Filter, Fleet, Found, Profile, Search, Status},
    ids::RiderId,
    store::Result,
};

/// Pings queue behind these, so they are few.
const SEARCHES_AT_ONCE: usize = 32;
const MAX_FINISHING: usize = 1_000;
const SHORTAGE_SAMPLE: usize = 1_000;

pub struct LiveRiders<'a> {
    pub fleet: &'a Fleet,
    pub table: &'a DispatchTable,
    pub slow_searches: &'a mut SlowSearches,
    /// Every rider that a search has found.
    pub sightings: Sightings,
}

impl LiveRiders<'_> {
    /// The profiles that say more of these riders than Redis does.
    async fn limits_of(&self, ids: HashSet<&RiderId>) -> Result<HashMap<RiderId, Profile>> {
        let profiles = self.fleet.profiles.limited_among(&ids.into_iter().collect::<Vec<_>>()).await?;
        Ok(profiles.into_iter().map(|profile| (profile.id.clone(), profile)).collect())
    }

    fn with_limits(&self, candidate: Candidate, profile: Option<&Profile>) -> Candidate {
        Candidate {
            missed_offers: profile.map_or(0, |profile| profile.recent_misses(self.fleet.now())),
            available_until: profile.and_then(Profile::available_until),
            capacity: profile.and_then(|profile| profile.capacity),
            ..candidate
        }
    }
}

impl RiderSource for LiveRiders<'_> {
    async fn free(&mut self, searches: Vec<(&Dispatch, Search)>) -> Result<Vec<FreeRiders>> {
        let mut attempts = Vec::new();
        for (order, search) in &searches {
            let (fleet, is_known_to_be_slow) = (self.fleet, self.slow_searches.knows(order));
            attempts.push(async move {
                if is_known_to_be_slow { Ok(None) } else { fleet.search.find_if_quick(search).await }
            });
        }
        let quick: Vec<Option<Vec<Found>>> = stream::iter(attempts).buffered(SEARCHES_AT_ONCE).try_collect().await?;
        let answers = searches.into_iter().zip(quick);
        let answers: Vec<_> =
            answers.map(|((order, search), found)| found.or_else(|| self.slow_searches.poll(order, search))).collect();

        let limits = self.limits_of(answers.iter().flatten().flatten().map(|found| &found.rider.id).collect()).await?;
        let mut as_candidate = |Found { rider, .. }| {
            let candidate =
                Candidate { traits: rider.traits.clone(), ..Candidate::free(rider.id.clone(), rider.position) };
            let candidate = self.with_limits(candidate, limits.get(&rider.id));
            self.sightings.insert(rider.id.clone(), Some(rider));
            candidate
        };
        Ok(answers.into_iter().map(|found| Some(found?.into_iter().map(&mut as_candidate).collect())).collect())
    }

    async fn finishing(&mut self, between: [Timestamp; 2]) -> Result<Vec<Candidate>> {
        let orders = self.table.finishing(between, MAX_FINISHING).await?;
        let holders: Vec<_> = orders.iter().filter_map(Dispatch::holder).cloned().collect();
        let (online, limits, ()) = tokio::try_join!(
            self.fleet.positions.online(&holders),
            self.limits_of(holders.iter().collect()),
            // A rider who has just finished in SQL may still be busy in Redis.
            self.fleet.relay.flush(),
        )?;
        let online: HashMap<_, _> = online.iter().map(|rider| (&rider.id, rider)).collect();
        let settings = self.fleet.settings();
        let as_candidate = |dispatch: &Dispatch| {
            let rider = online.get(dispatch.holder()?)?;
            let candidate = Candidate { traits: rider.traits.clone(), ..dispatch.finishing_rider(&settings)? };
            Some(self.with_limits(candidate, limits.get(&rider.id)))
        };
        Ok(orders.iter().filter_map(as_candidate).collect())
    }

    async fn under_way(&mut self, searches: Vec<Search>) -> Result<Vec<Candidate>> {
        let attempts: Vec<_> = searches.iter().map(|search| self.fleet.search.find_if_quick(search)).collect();
        let found: Vec<Option<Vec<Found>>> = stream::iter(attempts).buffered(SEARCHES_AT_ONCE).try_collect().await?;
        let mut found: HashMap<_, _> =
            found.into_iter().flatten().flatten().map(|found| (found.rider.id.clone(), found.rider)).collect();

        let settings = self.fleet.settings();
        let with_open_trip = |profile: Profile| {
            let trip = Trip::from_copy(profile.dispatch.as_deref()?)?;
            (profile.takes_offers() && trip.order_ids.len() < settings.room(profile.capacity))
                .then_some((profile, trip))
        };
        let profiles = self.fleet.profiles.changed_among(&found.keys().cloned().collect::<Vec<_>>()).await?;
        let trips: Vec<_> = profiles.into_iter().filter_map(with_open_trip).collect();
        let held = self.table.held_by(&trips.iter().map(|(profile, _)| &profile.id).collect::<Vec<_>>()).await?;
        let mut held: HashMap<_, _> = held.into_iter().map(|order| (order.order_id.clone(), order)).collect();

        let mut candidates = Vec::new();
        for (profile, trip) in trips {
            let orders: Option<Vec<_>> = trip.order_ids.iter().map(|id| held.remove(id)).collect();
            let Some((orders, rider)) = orders.zip(found.remove(&profile.id)) else { continue };
            let (traits, trip) = (rider.traits.clone(), Some(UnderWay { trip, orders }));
            let candidate = Candidate { traits, trip, ..Candidate::free(rider.id.clone(), rider.position) };
            candidates.push(self.with_limits(candidate, Some(&profile)));
            self.sightings.entry(profile.id).or_insert(Some(rider));
        }
        Ok(candidates)
    }
}

/// Counts why the riders near an order that has found nobody cannot have it.
pub async fn shortage(fleet: &Fleet, round: &Round<'_>, dispatch: &Dispatch) -> Result<Shortage> {
    let Search { region, limit, filter } = round.search_for(dispatch, SHORTAGE_SAMPLE);
    let mut shortage = Shortage { at: round.now, ..Shortage::default() };
    for Found { rider, .. } in fleet.search.find(&Search { region, limit, filter: Filter::default() }).await? {
        shortage.near += 1;
        match rider.status {
            _ if filter.exclude.contains(&rider.id) => shortage.declined += 1,
            Status::Busy => shortage.busy += 1,
            Status::Available if !rider.traits.satisfy(filter.vehicle.as_ref(), &filter.tags) => shortage.filtered += 1,
            // One who is free and suited was passed over for the end of its shift.
            Status::Available | Status::Unavailable => shortage.unavailable += 1,
        }
    }
    Ok(shortage)
}
