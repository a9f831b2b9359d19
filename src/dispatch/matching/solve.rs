//! The `optimal` policy: the assignment of riders to orders that costs least in all.

use super::{
    Candidate, Round,
    assignment::{Options, cheapest},
    pairing::Pairing,
    urgency,
};
use crate::dispatch::order::{Dispatch, asking::SPARE_S};

/// A second of empty riding costs this much beside a second of delay, since it delays the rider's next order.
const EMPTY_RIDE_SHARE: f64 = 0.5;

const UNSERVED_S: f64 = 1e7;

/// A pairing from each shortlist, or none.
pub(super) fn least_cost(
    round: &Round,
    shortlists: &[Vec<Pairing>],
    orders: &[Dispatch],
    riders: &[Candidate],
) -> Vec<Option<Pairing>> {
    let options_of = |(dispatch, shortlist): (&Dispatch, &Vec<Pairing>)| {
        let priced = |pairing: &Pairing| {
            (pairing.rider, cost_s(round, dispatch, &riders[pairing.rider], pairing, EMPTY_RIDE_SHARE))
        };
        Options { costs_s: shortlist.iter().map(priced).collect(), unserved_s: unserved_s(round, dispatch, shortlist) }
    };
    let chosen = cheapest(&orders.iter().zip(shortlists).map(options_of).collect::<Vec<_>>());
    shortlists.iter().zip(chosen).map(|(shortlist, place)| Some(shortlist[place?])).collect()
}

pub(super) fn cost_s(round: &Round, dispatch: &Dispatch, rider: &Candidate, pairing: &Pairing, ride_share: f64) -> f64 {
    let until_there_s = round.busy_s(rider) + pairing.ride_s + SPARE_S + round.wait_s(dispatch);
    let until_pickup_s = until_there_s.max(round.seconds_until(dispatch.ready_at()));
    let stakes_s = urgency::stakes_s(round, dispatch, until_pickup_s + f64::from(dispatch.carrying_s));
    until_pickup_s + ride_share * pairing.ride_s + pairing.reluctance_s() + stakes_s
}

pub(super) fn unserved_s(round: &Round, dispatch: &Dispatch, shortlist: &[Pairing]) -> f64 {
    // An order that can still wait keeps no rider from one that cannot.
    let is_pressing = round.must_leave(dispatch, shortlist.first().map_or(0.0, |pairing| pairing.ride_s));
    if is_pressing { UNSERVED_S + urgency::of_waiting_s(round, dispatch) } else { UNSERVED_S / 2.0 }
}
