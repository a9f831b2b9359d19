//! The couriers of a simulated day, as the matcher is told of them.

use jiff::Timestamp;

use super::instance::Shift;
use crate::{
    dispatch::{
        Dispatch,
        matching::{Candidate, FreeRiders, RiderSource},
    },
    fleet::{Region, Search, Settings},
    ids::RiderId,
    spatial::Position,
    store::Result,
};

pub struct Courier<'a> {
    pub id: RiderId,
    pub shift: &'a Shift,
    /// Where it is, or will be once it is free.
    pub position: Position,
    pub trip: Option<Trip>,
}

pub struct Trip {
    pub dispatch: Dispatch,
    pub pickup_s: i64,
    pub free_s: i64,
}

/// Stands in for Redis and SQL.
pub struct OnShift<'a> {
    couriers: Vec<&'a Courier<'a>>,
    settings: &'a Settings,
}

impl<'a> OnShift<'a> {
    pub fn at(now_s: i64, couriers: &'a [Courier<'a>], settings: &'a Settings) -> Self {
        let couriers = couriers.iter().filter(|courier| (courier.shift.on_s..courier.shift.off_s).contains(&now_s));
        Self { couriers: couriers.collect(), settings }
    }

    pub fn is_anyone_free(&self) -> bool {
        self.couriers.iter().any(|courier| courier.trip.is_none())
    }

    fn nearest_free(&self, search: &Search) -> Vec<Candidate> {
        let Region::Circle { centre, .. } = search.region else { return Vec::new() };
        let free = self
            .couriers
            .iter()
            .filter(|courier| courier.trip.is_none() && !search.filter.exclude.contains(&courier.id));
        let mut free: Vec<_> = free.map(|courier| (centre.distance_m(courier.position), courier)).collect();
        free.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        let as_candidate =
            |(_, courier): (f64, &&Courier)| with_shift(Candidate::free(courier.id.clone(), courier.position), courier);
        free.into_iter().take(search.limit).map(as_candidate).collect()
    }
}

fn with_shift(candidate: Candidate, courier: &Courier) -> Candidate {
    Candidate { available_until: Timestamp::from_second(courier.shift.off_s).ok(), ..candidate }
}

impl RiderSource for OnShift<'_> {
    async fn free(&mut self, searches: Vec<(&Dispatch, Search)>) -> Result<Vec<FreeRiders>> {
        Ok(searches.iter().map(|(_, search)| Some(self.nearest_free(search))).collect())
    }

    async fn finishing(&mut self, [from, to]: [Timestamp; 2]) -> Result<Vec<Candidate>> {
        let when_finished = |courier: &&Courier| {
            Some(with_shift(courier.trip.as_ref()?.dispatch.finishing_rider(self.settings)?, courier))
        };
        let finishing = self.couriers.iter().filter_map(when_finished);
        Ok(finishing.filter(|rider| (Some(from)..=Some(to)).contains(&rider.free_at)).collect())
    }
}
