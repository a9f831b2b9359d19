//! Plans a round in which each rider takes one order.

use std::collections::HashSet;

use super::{Candidate, Decision, Round, TravelTimes, head_start_s, idle_riders, pairing::Pairing, solve};
use crate::{
    dispatch::{
        order::{Dispatch, Waiting},
        seconds::shifted,
    },
    fleet::Policy,
};

/// A decision for each order. `orders` are oldest first.
pub fn plan(round: &Round, orders: &[Dispatch], riders: &[Candidate], times: &TravelTimes) -> Vec<Decision> {
    let shortlists = times.shortlists(round, orders, riders);
    let chosen = match round.settings.matching {
        Policy::Nearest => oldest_first(orders, &shortlists),
        Policy::Optimal => solve::least_cost(round, &shortlists, orders, riders),
    };
    let decide_for = |order: usize| decide(round, &orders[order], &shortlists[order], chosen[order], riders);
    let mut decisions: Vec<_> = (0..orders.len()).map(decide_for).collect();
    idle_riders::ask_rather_than_wait(round, orders, &mut decisions, &shortlists, riders);
    decisions
}

pub(super) fn decide(
    round: &Round,
    order: &Dispatch,
    shortlist: &[Pairing],
    chosen: Option<Pairing>,
    riders: &[Candidate],
) -> Decision {
    let ride_s = chosen.or(shortlist.first().copied()).map_or(0.0, |pairing| pairing.ride_s);
    match chosen.map(|pairing| pairing.rider) {
        // It is planned afresh next round, when more is known.
        _ if !round.must_leave(order, ride_s) => Decision::Wait(Waiting::not_ready(order.ready_at())),
        Some(rider) if riders[rider].can_be_asked() => Decision::Offer(rider),
        Some(rider) => Decision::Wait(riders[rider].awaited()),
        None => Decision::Wait(Waiting::NO_RIDER),
    }
}

/// Each order in turn takes the best rider that is left.
fn oldest_first(orders: &[Dispatch], shortlists: &[Vec<Pairing>]) -> Vec<Option<Pairing>> {
    let mut turns: Vec<_> = (0..orders.len()).collect();
    turns.sort_by_key(|&order| shifted(orders[order].created_at, -head_start_s(&orders[order])));
    let (mut taken, mut chosen) = (HashSet::new(), vec![None; orders.len()]);
    for order in turns {
        chosen[order] = shortlists[order].iter().find(|pairing| taken.insert(pairing.rider)).copied();
    }
    chosen
}
