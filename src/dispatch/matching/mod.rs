//! Who should be offered what: a pure function of orders, riders, travel times and the time.

mod candidates;
mod missed_offers;
mod point;
mod sharing;
mod solve;
#[cfg(test)]
mod tests;
mod times;
mod timing;

use std::{collections::HashSet, sync::Arc};

use jiff::{SignedDuration, Timestamp};

pub use self::candidates::{Candidate, Candidates, FreeRiders, RiderSource, UnderWay};
pub use self::sharing::{RideSeconds, SharedPlan};
pub use self::times::TravelTimes;
use super::{Dispatch, Proposal, Waiting, eta::arrival, model::Eligibility};
use crate::{
    fleet::{Policy, Settings},
    travel::{PerProfile, Profile},
};

/// Solving takes time that grows with the cube of this.
pub const ORDERS_PER_SOLVE: usize = 200;
/// A busy rider is waited for if it should be free between these times from now. One that is later has stalled.
pub const FINISHING: [SignedDuration; 2] = [SignedDuration::from_mins(-2), SignedDuration::from_mins(10)];
/// The same when trips are shared. They last longer, and an order that cannot see its rider coming joins a poor one.
const FINISHING_SHARED: [SignedDuration; 2] = [FINISHING[0], SignedDuration::from_mins(25)];

#[derive(Clone, Copy)]
pub struct Round<'a> {
    pub settings: &'a Settings,
    pub now: Timestamp,
    /// How long it may be until the next round.
    pub interval_s: f64,
    /// Speeds as the crow flies, by which the riders that are worth timing are chosen.
    pub line_mps: PerProfile<f64>,
    /// Whether they are then timed by road.
    pub has_roads: bool,
    /// Whether a trip must be from one restaurant, and stay as it was accepted.
    pub has_fixed_trips: bool,
}

/// What to do with an order for now.
#[derive(Debug, Clone, PartialEq)]
pub enum Decision {
    /// To the rider at this index.
    Offer(usize),
    /// It is one of the orders in this.
    Share(Arc<Proposal>),
    Wait(Waiting),
}

/// A rider that an order could have.
#[derive(Debug, Clone, Copy)]
struct Pairing {
    /// The rider's index.
    rider: usize,
    /// Its time to where it collects the order.
    ride_s: f64,
    preference: Preference,
    /// The time that asking it may waste, going by the offers that it has missed.
    risk_s: f64,
}

impl Pairing {
    /// Whether nothing counts against the rider.
    fn is_usual(&self) -> bool {
        self.preference == Preference::Usual && self.risk_s == 0.0
    }

    fn reluctance_s(&self) -> f64 {
        self.preference.reluctance_s() + self.risk_s
    }
}

/// However near, a rider is asked only if there is none of an earlier kind.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Preference {
    Usual,
    /// It has had this very order.
    LastResort {
        turn: usize,
    },
}

impl<'a> Round<'a> {
    /// A round in which every rider goes straight, at the fleet's `speed_mps`.
    pub fn by_line(settings: &'a Settings, now: Timestamp, interval_s: f64) -> Self {
        let line_mps = PerProfile::from_fn(|_| settings.speed_mps.unwrap_or(Settings::USUAL_SPEED_MPS));
        Self { settings, now, interval_s, line_mps, has_roads: false, has_fixed_trips: false }
    }

    /// A decision for each order. `orders` are oldest first.
    pub fn plan(&self, orders: &[Dispatch], riders: &[Candidate], times: &TravelTimes) -> Vec<Decision> {
        let shortlists = self.shortlists(orders, riders, times);
        let chosen = match self.settings.matching {
            Policy::Nearest => oldest_first(&shortlists),
            Policy::Optimal => self.solve(&shortlists, orders, riders),
        };
        let decide = |((order, shortlist), chosen): ((_, &Vec<_>), _)| self.decide(order, shortlist, chosen, riders);
        let mut decisions: Vec<_> = orders.iter().zip(&shortlists).zip(chosen).map(decide).collect();
        self.ask_again_rather_than_wait(&mut decisions, &shortlists, riders);
        decisions
    }

    fn decide(
        &self,
        order: &Dispatch,
        shortlist: &[Pairing],
        chosen: Option<Pairing>,
        riders: &[Candidate],
    ) -> Decision {
        let ride_s = chosen.or(shortlist.first().copied()).map_or(0.0, |pairing| pairing.ride_s);
        match chosen.map(|pairing| pairing.rider) {
            // It is planned afresh next round, when more is known.
            _ if !self.must_leave(order, ride_s) => Decision::Wait(Waiting::not_ready(order.ready_at())),
            Some(rider) if riders[rider].can_be_asked() => Decision::Offer(rider),
            Some(rider) => Decision::Wait(riders[rider].awaited()),
            None => Decision::Wait(Waiting::NO_RIDER),
        }
    }

    pub fn profile_of(&self, rider: &Candidate) -> Profile {
        self.settings.profile_of(rider.traits.vehicle())
    }

    /// `None` if the order cannot have this rider.
    fn pair(&self, dispatch: &Dispatch, index: usize, rider: &Candidate) -> Option<Pairing> {
        let order = &dispatch.order;
        let distance_m = dispatch.collect_from().distance_m(rider.position);
        if distance_m > order.radius_m || !rider.traits.satisfy(order.vehicle.as_ref(), &order.tags) {
            return None;
        }
        if rider.free_at.is_some() && !self.can_wait_for(dispatch, rider) {
            return None;
        }
        let ride_s = distance_m / self.line_mps[self.profile_of(rider)];
        if !self.is_within_shift(dispatch, rider, ride_s) {
            return None;
        }
        let preference = match dispatch.eligibility(&rider.id, self.now, self.settings) {
            Eligibility::Barred => return None,
            Eligibility::LastResort { turn } => Preference::LastResort { turn },
            Eligibility::Open => Preference::Usual,
        };
        Some(Pairing { rider: index, ride_s, preference, risk_s: self.risk_s(rider) })
    }

    fn is_within_shift(&self, dispatch: &Dispatch, rider: &Candidate, ride_s: f64) -> bool {
        let sets_off_at = rider.free_at.map_or(self.now, |free_at| free_at.max(self.now));
        let pickup_at = || dispatch.when_ready_from(arrival(sets_off_at, ride_s, self.settings));
        rider.available_until.is_none_or(|shift_end| pickup_at() <= shift_end)
    }

    fn can_wait_for(&self, dispatch: &Dispatch, rider: &Candidate) -> bool {
        self.settings.matching == Policy::Optimal
            && self.busy_s(rider) < self.seconds_until(Some(dispatch.search_expires_at))
    }
}

/// Each order in turn takes the best rider that is left.
fn oldest_first(shortlists: &[Vec<Pairing>]) -> Vec<Option<Pairing>> {
    let mut taken = HashSet::new();
    shortlists.iter().map(|shortlist| shortlist.iter().find(|pairing| taken.insert(pairing.rider)).copied()).collect()
}
