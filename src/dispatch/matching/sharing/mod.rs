//! The `optimal` policy when a rider may hold several orders.
//!
//! Each order begins as a bundle of its own, and riders are assigned to bundles as they are to single orders. Bundles
//! that would cost less together are then merged, and riders are assigned again, until no merge pays. A rider whose
//! trip is under way is one more that a bundle can have.

mod bundles;
mod partners;
mod pricing;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use self::{
    bundles::{Bundle, Bundler},
    pricing::{RideSeconds, price_trip},
};
use super::{Candidate, Decision, Offering, Round, TravelTimes, idle_riders, single::decide};
use crate::dispatch::{
    order::{Dispatch, Waiting, asking::SPARE_S},
    trip::{Leg, Proposal, SeenOrder, Stop},
};

pub struct SharedPlan {
    /// One for each order.
    pub decisions: Vec<Decision>,
    /// Those that are planned to be shared, now or later.
    pub trips: Vec<PlannedTrip>,
}

pub struct PlannedTrip {
    /// By its index.
    pub rider: usize,
    pub stops: Vec<Stop>,
}

/// As [`plan`](super::plan), with `ride_s` for the rides of shared trips.
pub fn plan_sharing(
    round: &Round,
    orders: &[Dispatch],
    riders: &[Candidate],
    times: &TravelTimes,
    ride_s: RideSeconds,
) -> SharedPlan {
    let shortlists = times.shortlists(round, orders, riders);
    let unserved =
        orders.iter().zip(&shortlists).map(|(order, shortlist)| decide(round, order, shortlist, None, riders));
    let mut plan = SharedPlan { decisions: unserved.collect(), trips: Vec::new() };
    for Bundle { orders: members, chosen, .. } in Bundler::new(round, orders, riders, &shortlists, ride_s).solve() {
        let Some(chosen) = chosen else { continue };
        let rider = &riders[chosen.rider];
        if let ([order], None) = (&members[..], &rider.trip) {
            let pairing = shortlists[*order].iter().find(|pairing| pairing.rider == chosen.rider).copied();
            plan.decisions[*order] = decide(round, &orders[*order], &shortlists[*order], pairing, riders);
            continue;
        }
        let together: Vec<_> = members.iter().map(|&order| &orders[order]).collect();
        let Some(trip) = price_trip(round, &together, rider, ride_s) else { continue };
        plan.trips.push(PlannedTrip { rider: chosen.rider, stops: trip.stops() });
        for (order, decision) in members.into_iter().zip(decide_together(round, &together, rider, ride_s)) {
            plan.decisions[order] = decision;
        }
    }
    idle_riders::ask_rather_than_wait(round, orders, &mut plan.decisions, &shortlists, riders);
    plan
}

/// A decision for each of the orders that are planned for one rider. What is not offered yet is planned afresh next
/// round, when more is known.
fn decide_together(round: &Round, orders: &[&Dispatch], rider: &Candidate, ride_s: RideSeconds) -> Vec<Decision> {
    let must_leave_for = |order: &Dispatch| {
        round.must_leave(order, ride_s(round.profile_of(rider), Leg { from: rider.position, to: order.collect_from() }))
    };
    let (mut due, later): (Vec<&Dispatch>, Vec<_>) = orders.iter().partition(|order| must_leave_for(order));
    if round.limits.offering == Offering::AllWithTheFirst && !due.is_empty() {
        due.extend(later);
    }
    let proposal = propose(round, &due, rider, ride_s).map(Arc::new);
    let decide_for = |order: &&Dispatch| match &proposal {
        _ if !due.iter().any(|due| due.order_id == order.order_id) => {
            Decision::Wait(Waiting::not_ready(order.ready_at()))
        }
        Some(proposal) => Decision::Share(Arc::clone(proposal)),
        None => Decision::Wait(rider.awaited()),
    };
    orders.iter().map(decide_for).collect()
}

/// `None` if it is too soon to ask the rider, who has other things to do first.
fn propose(round: &Round, orders: &[&Dispatch], rider: &Candidate, ride_s: RideSeconds) -> Option<Proposal> {
    if orders.is_empty() || !rider.can_be_asked() {
        return None;
    }
    let trip = price_trip(round, orders, rider, ride_s)?;
    let is_wanted_at_once = orders.iter().any(|order| order.ready_at().is_none());
    (is_wanted_at_once || trip.sets_off_for_s(orders) <= round.interval_s + SPARE_S).then(|| Proposal {
        rider: rider.id.clone(),
        orders: orders.iter().map(|order| SeenOrder::of(order)).collect(),
        trip_version: rider.trip.as_ref().map(|under_way| under_way.trip.version),
        stops: trip.stops(),
        routed: Vec::new(),
    })
}
