//! The `optimal` policy when a rider may hold several orders.
//!
//! Each order begins as a bundle of its own, and riders are assigned to bundles as they are to single orders. Bundles
//! that would cost less together are then merged, and riders are assigned again, until no merge pays. A rider whose
//! trip is under way is one more that a bundle can have.

mod bundles;
mod partners;
mod quote;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use self::bundles::{Bundle, Bundler};
pub use self::quote::RideSeconds;
use super::{Candidate, Decision, Round, TravelTimes, timing::SPARE_S};
use crate::{
    dispatch::{Dispatch, Proposal, Waiting},
    fleet::Policy,
    spatial::Position,
};

pub struct SharedPlan {
    /// One for each order.
    pub decisions: Vec<Decision>,
    /// Each rider that was planned to share, now or later, with the places of its stops.
    pub trips: Vec<(usize, Vec<Position>)>,
}

impl Round<'_> {
    pub fn may_share(&self) -> bool {
        self.settings.matching == Policy::Optimal && self.settings.max_orders > 1
    }

    /// As [`plan`](Self::plan), with `ride_s` for the rides of shared trips.
    pub fn plan_sharing(
        &self,
        orders: &[Dispatch],
        riders: &[Candidate],
        times: &TravelTimes,
        ride_s: RideSeconds,
    ) -> SharedPlan {
        let shortlists = self.shortlists(orders, riders, times);
        let unserved =
            orders.iter().zip(&shortlists).map(|(order, shortlist)| self.decide(order, shortlist, None, riders));
        let mut plan = SharedPlan { decisions: unserved.collect(), trips: Vec::new() };
        for Bundle { orders: members, chosen, .. } in Bundler::new(self, orders, riders, &shortlists, ride_s).solve() {
            let Some(chosen) = chosen else { continue };
            let rider = &riders[chosen.rider];
            if let ([order], None) = (&members[..], &rider.trip) {
                let pairing = shortlists[*order].iter().find(|pairing| pairing.rider == chosen.rider).copied();
                plan.decisions[*order] = self.decide(&orders[*order], &shortlists[*order], pairing, riders);
                continue;
            }
            let Some(quote) =
                self.quote(&members.iter().map(|&order| &orders[order]).collect::<Vec<_>>(), rider, ride_s)
            else {
                continue;
            };
            plan.trips.push((chosen.rider, quote.stops().iter().map(|stop| stop.position).collect()));

            // What is not offered yet is planned afresh next round, when more is known.
            let approach_s = |order: &Dispatch| ride_s(self.profile_of(rider), rider.position, order.collect_from());
            let (mut due, mut later): (Vec<usize>, Vec<usize>) =
                members.iter().partition(|&&order| self.must_leave(&orders[order], approach_s(&orders[order])));
            if self.has_fixed_trips && !due.is_empty() {
                due.append(&mut later);
            }
            for order in later {
                plan.decisions[order] = Decision::Wait(Waiting::not_ready(orders[order].ready_at()));
            }
            let together: Vec<_> = due.iter().map(|&order| &orders[order]).collect();
            let proposal = self.propose(&together, rider, ride_s).map(Arc::new);
            for order in due {
                plan.decisions[order] =
                    proposal.clone().map_or_else(|| Decision::Wait(rider.awaited()), Decision::Share);
            }
        }
        self.ask_again_rather_than_wait(&mut plan.decisions, &shortlists, riders);
        plan
    }

    /// `None` if it is too soon to ask the rider, who has other things to do first.
    fn propose(&self, orders: &[&Dispatch], rider: &Candidate, ride_s: RideSeconds) -> Option<Proposal> {
        if orders.is_empty() || !rider.can_be_asked() {
            return None;
        }
        let quote = self.quote(orders, rider, ride_s)?;
        let is_wanted_at_once = orders.iter().any(|order| order.ready_at().is_none());
        (is_wanted_at_once || quote.sets_off_for_s(orders) <= self.interval_s + SPARE_S).then(|| Proposal {
            rider: rider.id.clone(),
            orders: orders.iter().map(|order| (order.order_id.clone(), order.version)).collect(),
            trip_version: rider.trip.as_ref().map(|under_way| under_way.trip.version),
            stops: quote.stops(),
        })
    }
}
