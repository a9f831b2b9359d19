//! Asks how long the rides of trips take.

use std::collections::HashMap;

use jiff::Timestamp;

use super::{Dispatch, Dispatcher, Eta, StopView, Trip, rides::RoutedLeg};
use crate::{
    fleet::Rider,
    ids::RiderId,
    spatial::Position,
    travel::{Pace, Start, Travel, start_of},
};

/// For each rider's start and the places of its stops: every leg that some order of those stops would have.
pub(super) async fn every_leg(travel: &Travel, trips: &[(Start, Vec<Position>)], pace: &Pace) -> Vec<Vec<RoutedLeg>> {
    let (mut starts, mut ends, mut pairs, mut counts) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (start, places) in trips {
        let (first_start, first_end, first_pair) = (starts.len(), ends.len(), pairs.len());
        starts.push(*start);
        for place in places {
            if !ends[first_end..].contains(place) {
                ends.push(*place);
                starts.push(Start::at_rest(*place, start.profile));
            }
        }
        for (from, start) in starts.iter().enumerate().skip(first_start) {
            pairs.extend((first_end..ends.len()).filter(|&to| ends[to] != start.position).map(|to| (from, to)));
        }
        counts.push(pairs.len() - first_pair);
    }
    let estimates = travel.pairs(&starts, &ends, &pairs, pace).await;
    let as_leg =
        |(&(from, to), estimate): (&(usize, usize), _)| RoutedLeg { ends: [starts[from].position, ends[to]], estimate };
    let mut legs = pairs.iter().zip(estimates).map(as_leg);
    counts.into_iter().map(|count| legs.by_ref().take(count).collect()).collect()
}

impl Dispatcher {
    /// An estimate for each, from where its rider is now. Without Redis there are none, and orders can still be read.
    pub async fn etas(&self, dispatches: &[Dispatch]) -> Vec<Eta> {
        let holders: Vec<_> = dispatches.iter().filter_map(Dispatch::holder).cloned().collect();
        let online = self.fleet.positions.online(&holders).await.unwrap_or_default();
        let online: HashMap<&RiderId, &Rider> = online.iter().map(|rider| (&rider.id, rider)).collect();
        let shared = self.shared_trips(dispatches).await;
        let trip_of = |dispatch: &Dispatch| {
            let rider = *online.get(dispatch.holder()?)?;
            let trip =
                if dispatch.sharing().is_some() { shared.get(&rider.id)?.clone() } else { Trip::of_one(dispatch) };
            Some((rider, trip))
        };
        let trips: Vec<_> = dispatches.iter().map(trip_of).collect();
        let timed: Vec<_> = trips.iter().flatten().map(|(rider, trip)| (*rider, trip)).collect();
        let mut etas = self.etas_of_stops(&timed).await.into_iter();
        let eta_of = |(dispatch, trip): (&Dispatch, &Option<(_, Trip)>)| {
            let (_, trip) = trip.as_ref()?;
            Some(Eta::of(&dispatch.order_id, trip, &etas.next()?))
        };
        dispatches.iter().zip(&trips).map(eta_of).map(Option::unwrap_or_default).collect()
    }

    /// The stops of a rider who is online, timed as its orders are.
    pub async fn stops_of(&self, rider: &Rider, trip: &Trip) -> Vec<StopView> {
        trip.view(&self.etas_of_stops(&[(rider, trip)]).await.concat())
    }

    /// Whether the stop that its rider is to make next is one of this order's.
    pub async fn has_next_stop(&self, dispatch: &Dispatch) -> bool {
        if dispatch.sharing().is_none() {
            return true;
        }
        let trip = self.shared_trips(std::slice::from_ref(dispatch)).await.into_values().next();
        trip.is_some_and(|trip| trip.stops.first().is_none_or(|stop| stop.order_id == dispatch.order_id))
    }

    /// None if SQL fails, since the order may have just been changed, and that must still be answered.
    async fn shared_trips(&self, dispatches: &[Dispatch]) -> HashMap<RiderId, Trip> {
        let sharing = dispatches.iter().filter(|dispatch| dispatch.sharing().is_some());
        let riders: Vec<_> = sharing.filter_map(Dispatch::holder).cloned().collect();
        let profiles = self.fleet.profiles.changed_among(&riders).await.unwrap_or_default();
        profiles.into_iter().filter_map(|profile| Some((profile.id, Trip::from_copy(&profile.dispatch?)?))).collect()
    }

    async fn etas_of_stops(&self, trips: &[(&Rider, &Trip)]) -> Vec<Vec<Timestamp>> {
        let (travel, settings) = (&self.ledger.travel, self.fleet.settings());
        let mut legs = Vec::new();
        for (rider, trip) in trips {
            let mut start = start_of(rider, &settings);
            for stop in &trip.stops {
                legs.push((start, stop.position));
                start = Start::at_rest(stop.position, start.profile);
            }
        }
        let estimates = travel.legs(&legs, &travel.pace_of(&self.fleet)).await;
        let (mut rides_s, now) = (estimates.iter().map(|estimate| estimate.seconds), self.fleet.now());
        trips.iter().map(|(_, trip)| trip.etas(rides_s.by_ref().take(trip.stops.len()), now, &settings)).collect()
    }
}
