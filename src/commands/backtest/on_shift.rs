//! The couriers of a simulated day, as the matcher is told of them.

use std::collections::BTreeSet;

use jiff::Timestamp;
use rstar::{RTree, primitives::GeomWithData};

use super::{courier::Courier, service::Service};
use crate::{
    dispatch::{
        Dispatch,
        matching::{Candidate, FreeRiders, MAX_FINISHING, RiderSource, Round, UnderWay},
        quotes::once_free,
        trip::Trip,
    },
    fleet::{Region, RiderProfile, Search},
    spatial::chord_m,
    store::Result,
};

/// Stands in for Redis and SQL, for one round.
pub struct OnShift<'a> {
    pub free: Vec<Candidate>,
    busy: Vec<Busy<'a>>,
    /// Of the free, made when it is first needed.
    index: Option<Index>,
    service: &'a Service,
    round: &'a Round,
    adds_to_trips: bool,
}

struct Busy<'a> {
    courier: &'a Courier<'a>,
    profile: &'a RiderProfile,
    trip: &'a Trip,
}

/// The places in a list of riders, by where those riders are.
struct Index(RTree<GeomWithData<[f64; 3], usize>>);

impl Index {
    fn of(riders: &[Candidate]) -> Self {
        let points =
            riders.iter().enumerate().map(|(index, rider)| GeomWithData::new(rider.position.in_space(), index));
        Self(RTree::bulk_load(points.collect()))
    }

    /// Nearest first.
    fn find(&self, riders: &[Candidate], Search { region, limit, filter }: &Search) -> Vec<usize> {
        let Region::Circle { centre, radius_m } = *region else { return Vec::new() };
        let reach_squared = chord_m(radius_m).powi(2);
        let nearest = self.0.nearest_neighbor_iter_with_distance_2(centre.in_space());
        let within = nearest.take_while(|(_, squared)| *squared <= reach_squared).map(|(point, _)| point.data);
        let is_allowed = |index: &usize| {
            let rider = &riders[*index];
            !filter.exclude.contains(&rider.id) && rider.traits.satisfy(filter.vehicle.as_ref(), &filter.tags)
        };
        within.filter(is_allowed).take(*limit).collect()
    }
}

impl<'a> OnShift<'a> {
    pub fn new(
        couriers: impl Iterator<Item = &'a Courier<'a>>,
        service: &'a Service,
        round: &'a Round,
        adds_to_trips: bool,
    ) -> Self {
        let (mut free, mut busy) = (Vec::new(), Vec::new());
        for courier in couriers {
            let Some(profile) = profile_if_willing(courier, service) else { continue };
            match service.set.trips.get(&courier.id) {
                Some(trip) => busy.push(Busy { courier, profile, trip }),
                None => free.push(as_candidate(courier, profile, round.now)),
            }
        }
        Self { free, busy, index: None, service, round, adds_to_trips }
    }

    /// Those who take offers, each where and when it will be free.
    pub fn everyone_once_free<'c>(
        couriers: impl Iterator<Item = &'c Courier<'c>>,
        service: &Service,
        round: &Round,
    ) -> Vec<Candidate> {
        let when_free = |(courier, profile): (&Courier, &RiderProfile)| {
            let rider = as_candidate(courier, profile, round.now);
            match service.set.trips.get(&courier.id) {
                Some(trip) => once_free(rider, trip, round),
                None => rider,
            }
        };
        couriers.filter_map(|courier| Some((courier, profile_if_willing(courier, service)?))).map(when_free).collect()
    }

    pub fn can_anyone_be_asked(&self) -> bool {
        !self.free.is_empty() || (self.adds_to_trips && !self.busy.is_empty())
    }
}

fn profile_if_willing<'a>(courier: &Courier, service: &'a Service) -> Option<&'a RiderProfile> {
    service.set.riders.get(&courier.id).filter(|profile| profile.takes_offers() && !courier.is_silent)
}

fn as_candidate(courier: &Courier, profile: &RiderProfile, now: Timestamp) -> Candidate {
    let located = Candidate::free(courier.id.clone(), courier.position_at(now.as_second()));
    Candidate { traits: profile.traits.clone(), ..located }.with_profile(profile, now)
}

impl RiderSource for OnShift<'_> {
    async fn free(&mut self, searches: Vec<(&Dispatch, Search)>) -> Result<Vec<FreeRiders>> {
        let index = self.index.get_or_insert_with(|| Index::of(&self.free));
        let answer =
            |search| index.find(&self.free, search).into_iter().map(|found| self.free[found].clone()).collect();
        Ok(searches.iter().map(|(_, search)| Some(answer(search))).collect())
    }

    async fn finishing(&mut self, [from, to]: [Timestamp; 2]) -> Result<Vec<Candidate>> {
        let now = self.round.now;
        let mut due: Vec<_> =
            self.busy.iter().filter(|own| (Some(from)..=Some(to)).contains(&own.trip.free_at)).collect();
        due.sort_by_key(|own| own.trip.free_at);
        let when_finished = |&Busy { courier, profile, trip }: &Busy| {
            let rider =
                Candidate::finishing(courier.id.clone(), trip, courier.position_at(now.as_second()), self.round)?;
            Some(Candidate { traits: profile.traits.clone(), ..rider }.with_profile(profile, now))
        };
        Ok(due.into_iter().take(MAX_FINISHING).filter_map(when_finished).collect())
    }

    async fn under_way(&mut self, searches: Vec<Search>) -> Result<Vec<Candidate>> {
        if !self.adds_to_trips || searches.is_empty() {
            return Ok(Vec::new());
        }
        let now = self.round.now;
        let riders: Vec<_> = self.busy.iter().map(|own| as_candidate(own.courier, own.profile, now)).collect();
        let index = Index::of(&riders);
        let found: BTreeSet<_> = searches.iter().flat_map(|search| index.find(&riders, search)).collect();
        let with_trip = |found: usize| {
            let Busy { courier, profile, trip } = self.busy[found];
            let has_room = trip.order_ids.len() < self.round.settings.room(profile.capacity);
            (has_room && !courier.is_finishing_last_stop(now.as_second())).then(|| {
                let orders = self.service.set.orders_of(&courier.id).into_iter().cloned().collect();
                Candidate { trip: Some(UnderWay { trip: trip.clone(), orders }), ..riders[found].clone() }
            })
        };
        Ok(found.into_iter().filter_map(with_trip).collect())
    }
}
