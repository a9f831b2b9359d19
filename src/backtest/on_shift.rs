//! The couriers of a simulated day, as the matcher is told of them.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::{courier::Courier, instance::distance_m, service::Service};
use crate::{
    dispatch::{
        Dispatch,
        matching::{Candidate, FreeRiders, RiderSource, UnderWay},
    },
    fleet::{Region, Search},
    spatial::Position,
    store::Result,
};

/// Stands in for Redis and SQL.
pub struct OnShift<'a> {
    free: Vec<(&'a Courier<'a>, Position)>,
    busy: Vec<(&'a Courier<'a>, Position)>,
    service: &'a Service,
    adds_to_trips: bool,
}

impl<'a> OnShift<'a> {
    pub fn at(now_s: i64, couriers: &'a [Courier<'a>], service: &'a Service, adds_to_trips: bool) -> Self {
        let on_shift = couriers.iter().filter(|courier| (courier.shift.on_s..courier.shift.off_s).contains(&now_s));
        let located = on_shift.map(|courier| (courier, courier.position_at(now_s)));
        let (free, busy) = located.partition(|(courier, _)| !service.set.trips.contains_key(&courier.id));
        Self { free, busy, service, adds_to_trips }
    }

    pub fn can_anyone_be_asked(&self) -> bool {
        !self.free.is_empty() || (self.adds_to_trips && !self.busy.is_empty())
    }
}

/// The indices of those that a search finds, nearest first.
fn nearest(couriers: &[(&Courier, Position)], search: &Search) -> Vec<usize> {
    let Region::Circle { centre, .. } = search.region else { return Vec::new() };
    let allowed = couriers.iter().enumerate().filter(|(_, (courier, _))| !search.filter.exclude.contains(&courier.id));
    let mut found: Vec<_> = allowed.map(|(index, (_, position))| (distance_m(centre, *position), index)).collect();
    let nearer = |a: &(f64, usize), b: &(f64, usize)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1));
    if found.len() > search.limit {
        found.select_nth_unstable_by(search.limit, nearer);
        found.truncate(search.limit);
    }
    found.sort_unstable_by(nearer);
    found.into_iter().map(|(_, index)| index).collect()
}

fn as_candidate((courier, position): (&Courier, Position)) -> Candidate {
    Candidate { available_until: courier.shift_end(), ..Candidate::free(courier.id.clone(), position) }
}

impl RiderSource for OnShift<'_> {
    async fn free(&mut self, searches: Vec<(&Dispatch, Search)>) -> Result<Vec<FreeRiders>> {
        let answer =
            |search| nearest(&self.free, search).into_iter().map(|index| as_candidate(self.free[index])).collect();
        Ok(searches.iter().map(|(_, search)| Some(answer(search))).collect())
    }

    async fn finishing(&mut self, [from, to]: [Timestamp; 2]) -> Result<Vec<Candidate>> {
        let when_finished = |(courier, _): &(&Courier, _)| {
            let rider = Candidate::finishing(courier.id.clone(), self.service.set.trips.get(&courier.id)?)?;
            Some(Candidate { available_until: courier.shift_end(), ..rider })
        };
        let finishing = self.busy.iter().filter_map(when_finished);
        Ok(finishing.filter(|rider| (Some(from)..=Some(to)).contains(&rider.free_at)).collect())
    }

    async fn under_way(&mut self, searches: Vec<Search>) -> Result<Vec<Candidate>> {
        if !self.adds_to_trips {
            return Ok(Vec::new());
        }
        let found: BTreeSet<_> = searches.iter().flat_map(|search| nearest(&self.busy, search)).collect();
        let with_trip = |(courier, position): (&Courier, Position)| Candidate {
            trip: self.service.set.trips.get(&courier.id).map(|trip| UnderWay {
                trip: trip.clone(),
                orders: self.service.set.orders_of(&courier.id).into_iter().cloned().collect(),
            }),
            ..as_candidate((courier, position))
        };
        let found = found.into_iter().map(|index| self.busy[index]);
        Ok(found.filter(|(courier, _)| !courier.is_finishing_last_stop()).map(with_trip).collect())
    }
}
