//! Chooses the riders that a round considers.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};

use super::{Round, pairing::Pairing, point::Point};
use crate::{
    dispatch::{
        estimates::Schedule,
        order::{Dispatch, Eligibility, State, Waiting, WaitingReason, asking::SLOW_ANSWER_S},
        seconds::shifted,
        trip::Trip,
    },
    fleet::{Filter, Policy, Readings, Region, Rider, RiderProfile, Search, Settings, Status, Traits},
    ids::RiderId,
    spatial::Position,
    store::Result,
    travel::pace::RiderPace,
};

/// A busy rider is waited for if it should be free between these times from now. One that is later has stalled.
const FINISHING: [SignedDuration; 2] = [SignedDuration::from_mins(-2), SignedDuration::from_mins(10)];
/// The same when trips are shared. They last longer, and an order that cannot see its rider coming joins a poor one.
const FINISHING_SHARED: [SignedDuration; 2] = [FINISHING[0], SignedDuration::from_mins(25)];
/// A round considers this many of them, those who should be free first.
pub const MAX_FINISHING: usize = 1_000;
/// An order considers this many riders, and one more for each order that competes for them from close by.
const CANDIDATES: usize = 10;
const MAX_CANDIDATES: usize = 100;
/// By road it times this many more, since the nearest are often not the quickest.
const MORE_BY_ROAD: usize = 20;
const CLOSE_BY_M: f64 = 500.0;
/// How far past riders who have missed offers, and those whose shift is ending, an order looks for others.
const MAX_LOOKED_AT: usize = 1_000;
/// An order that may share considers the trips of this many of the busy riders nearest to it.
const BUSY_CANDIDATES: usize = 20;

#[derive(Debug, Clone)]
pub struct Candidate {
    pub id: RiderId,
    pub position: Position,
    /// Its speed and heading there.
    pub readings: Readings,
    pub traits: Traits,
    /// For a busy rider, when it should be free at `position`.
    pub free_at: Option<Timestamp>,
    /// How many offers in a row it has let lapse.
    pub missed_offers: u32,
    /// When it last took a step with an order, if that is known.
    pub last_worked_at: Option<Timestamp>,
    pub available_until: Option<Timestamp>,
    pub capacity: Option<u8>,
    pub max_size: Option<u32>,
    pub pace: RiderPace,
    /// For a busy rider who is at `position` now, and might be given more.
    pub trip: Option<UnderWay>,
}

#[derive(Debug, Clone)]
pub struct UnderWay {
    pub trip: Trip,
    pub orders: Vec<Dispatch>,
}

impl UnderWay {
    fn open_offer(&self) -> Option<&Dispatch> {
        self.orders.iter().find(|order| order.state == State::Offered)
    }

    /// A rider who has an offer to answer is waited for, though not for long.
    pub(super) fn has_room(&self, capacity: Option<u8>, now: Timestamp, settings: &Settings) -> bool {
        self.orders.len() < settings.room(capacity)
            && self.orders.iter().all(Dispatch::can_share)
            && self.open_offer().is_none_or(|offer| now < shifted(offer.updated_at, SLOW_ANSWER_S))
    }
}

impl Candidate {
    /// A rider who is free now, with nothing else to be said of it.
    pub fn free(id: RiderId, position: Position) -> Self {
        Self {
            id,
            position,
            readings: Readings::default(),
            traits: Traits::default(),
            free_at: None,
            missed_offers: 0,
            last_worked_at: None,
            available_until: None,
            capacity: None,
            max_size: None,
            pace: RiderPace::default(),
            trip: None,
        }
    }

    /// A rider who is taken to be free where Redis has it.
    pub fn as_seen(rider: &Rider) -> Self {
        Self { readings: rider.readings, traits: rider.traits.clone(), ..Self::free(rider.id.clone(), rider.position) }
    }

    /// A busy rider as it will be once it has finished, if that is known. `position` is where it is now.
    pub fn finishing(id: RiderId, trip: &Trip, position: Position, round: &Round) -> Option<Self> {
        let planned_at = trip.free_at?;
        // The plan is as old as the rider's last action, and knows nothing of a late kitchen or a slow ride since.
        let latest_at = Schedule::of(&trip.itinerary, position, &round.conditions()).ends_at?;
        // A position does not show how much of a stop is over.
        let earliest_at = shifted(latest_at, -round.whole_stop_s());
        let free_at = planned_at.clamp(earliest_at, latest_at);
        Some(Self { free_at: Some(free_at), ..Self::free(id, trip.stops().last()?.position) })
    }

    /// With what has been decided about it.
    #[must_use]
    pub fn with_profile(self, profile: &RiderProfile, now: Timestamp) -> Self {
        Self {
            missed_offers: profile.recent_misses(now),
            last_worked_at: Timestamp::from_millisecond(profile.last_seen_ms).ok(),
            available_until: profile.available_until(),
            capacity: profile.capacity,
            max_size: profile.max_size,
            ..self
        }
    }

    /// The same, if anything has.
    #[must_use]
    pub fn with_any(self, profile: Option<&RiderProfile>, now: Timestamp) -> Self {
        match profile {
            Some(profile) => self.with_profile(profile, now),
            None => self,
        }
    }

    /// False if it must first finish its trip, or answer another offer.
    pub(super) fn can_be_asked(&self) -> bool {
        self.free_at.is_none() && self.trip.as_ref().is_none_or(|under_way| under_way.open_offer().is_none())
    }

    /// What an order says while it waits for this rider.
    pub(super) fn awaited(&self) -> Waiting {
        let answered_by = || self.trip.as_ref()?.open_offer()?.assignment.as_ref()?.offer_expires_at;
        let until = self.free_at.or_else(answered_by);
        Waiting { reason: WaitingReason::RiderFinishing, until, rider_id: Some(self.id.clone()) }
    }
}

/// The answer to a search, or `None` if it is slow and has been put off.
pub type FreeRiders = Option<Vec<Candidate>>;

pub trait RiderSource {
    /// An answer to each search, which is made for the order beside it.
    fn free(&mut self, searches: Vec<(&Dispatch, Search)>) -> impl Future<Output = Result<Vec<FreeRiders>>> + Send;

    /// The busy riders who should be free between two times, each where it will then be. Any who has
    /// already finished must be free in later searches.
    fn finishing(&mut self, between: [Timestamp; 2]) -> impl Future<Output = Result<Vec<Candidate>>> + Send;

    /// The busy riders that any of these searches finds, each once and with its trip, but for those who want no more.
    fn under_way(&mut self, searches: Vec<Search>) -> impl Future<Output = Result<Vec<Candidate>>> + Send;
}

pub(super) struct Candidates {
    pub riders: Vec<Candidate>,
    /// For each order: whether its search showed that there is no free rider whom it could have.
    pub found_nobody: Vec<bool>,
}

#[derive(Clone, Copy)]
pub(super) struct Wanted {
    /// The orders close by, itself included.
    rivals: usize,
    pub count: usize,
}

pub(super) fn wanted(orders: &[Dispatch]) -> Vec<Wanted> {
    let pickups: Vec<_> = orders.iter().map(|order| Point::at(order.collect_from())).collect();
    let wanted_at = |(own, order): (&Point, &Dispatch)| {
        let rivals = pickups.iter().filter(|other| own.distance_squared(**other) <= CLOSE_BY_M * CLOSE_BY_M).count();
        // A crowd across the water must not hide a rider who is farther away and has a road.
        let without_route = order.shortage.as_ref().map_or(0, |shortage| shortage.no_route as usize);
        Wanted { rivals, count: MAX_CANDIDATES.min(CANDIDATES - 1 + rivals).max(without_route) }
    };
    pickups.iter().zip(orders).map(wanted_at).collect()
}

pub(super) fn worth_timing(round: &Round, wanted: usize) -> usize {
    wanted + if round.speeds.has_any_roads() { MORE_BY_ROAD } else { 0 }
}

pub(super) async fn gather(round: &Round, orders: &[Dispatch], source: &mut impl RiderSource) -> Result<Candidates> {
    // Asked for first, so that a rider who finishes meanwhile is in both answers, and not in neither.
    let finishing = if round.may_share() { FINISHING_SHARED } else { FINISHING };
    let mut riders = match round.settings.matching {
        Policy::Optimal => source.finishing(finishing.map(|offset| round.now + offset)).await?,
        Policy::Nearest => Vec::new(),
    };
    let wanted = wanted(orders);
    let mut free = BTreeMap::new();
    let mut found_nobody = vec![false; orders.len()];
    let mut limits: Vec<(usize, usize)> =
        wanted.iter().map(|wanted| worth_timing(round, wanted.count)).enumerate().collect();
    while !limits.is_empty() {
        let searches = limits.iter().map(|&(order, limit)| (&orders[order], search_for(round, &orders[order], limit)));
        let answers = source.free(searches.collect()).await?;
        for ((order, limit), found) in std::mem::take(&mut limits).into_iter().zip(answers) {
            let Some(found) = found else { continue };
            let pairings: Vec<_> =
                found.iter().filter_map(|rider| Pairing::of(round, &orders[order], 0, rider)).collect();
            let usual = pairings.iter().filter(|pairing| pairing.is_usual()).count();
            let has_too_few = usual < wanted[order].rivals.min(wanted[order].count);
            if has_too_few && found.len() == limit && limit < MAX_LOOKED_AT {
                limits.push((order, MAX_LOOKED_AT.min(limit * 4)));
            }
            found_nobody[order] = pairings.is_empty();
            free.extend(found.into_iter().map(|rider| (rider.id.clone(), rider)));
        }
    }
    riders.retain(|finishing| !free.contains_key(&finishing.id));
    if round.may_share() {
        let searches = orders.iter().filter(|order| order.can_share()).map(|order| search_for_busy(round, order));
        let under_way = source.under_way(searches.collect()).await?;
        riders.extend(under_way.into_iter().filter(|rider| !free.contains_key(&rider.id)));
    }
    riders.extend(free.into_values());
    for rider in &mut riders {
        rider.pace = round.speeds.pace_of(&rider.id);
    }
    Ok(Candidates { riders, found_nobody })
}

fn search_for_busy(round: &Round, dispatch: &Dispatch) -> Search {
    let mut search = search_for(round, dispatch, BUSY_CANDIDATES);
    search.filter.status = Some(Status::Busy);
    search
}

/// The search for an order's nearest free riders.
pub fn search_for(round: &Round, dispatch: &Dispatch, limit: usize) -> Search {
    let passed = dispatch.passed.iter().map(|pass| &pass.rider_id);
    let is_barred = |rider: &&RiderId| dispatch.eligibility(rider, round.now, &round.settings) == Eligibility::Barred;
    let filter = Filter {
        status: Some(Status::Available),
        vehicle: dispatch.order.vehicle.clone(),
        tags: dispatch.order.tags.clone(),
        exclude: passed.filter(is_barred).cloned().collect(),
        zone: None,
    };
    let region = Region::Circle { centre: dispatch.collect_from(), radius_m: dispatch.order.radius_m };
    Search { region, limit, filter }
}
