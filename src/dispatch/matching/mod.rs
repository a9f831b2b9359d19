//! Who should be offered what: a pure function of orders, riders and time.

mod candidates;
mod solve;
#[cfg(test)]
mod tests;
mod timing;

use std::collections::HashSet;

use jiff::{SignedDuration, Timestamp};

pub use self::candidates::{Candidate, Candidates, FreeRiders, RiderSource};
use super::{Dispatch, Waiting, WaitingReason, eta::arrival, model::Eligibility};
use crate::fleet::{Policy, Settings};

/// Solving takes time that grows with the cube of this.
pub const ORDERS_PER_SOLVE: usize = 200;
/// A busy rider is waited for if it should be free between these times from now. One that is later has stalled.
pub const FINISHING: [SignedDuration; 2] = [SignedDuration::from_mins(-2), SignedDuration::from_mins(10)];

#[derive(Clone, Copy)]
pub struct Round<'a> {
    pub settings: &'a Settings,
    pub now: Timestamp,
    /// How long it may be until the next round.
    pub interval_s: f64,
}

/// What to do with an order for now.
#[derive(Debug, Clone, PartialEq)]
pub enum Decision {
    /// To the rider at this index.
    Offer(usize),
    Wait(Waiting),
}

/// A rider that an order could have.
#[derive(Debug, Clone, Copy)]
struct Pairing {
    /// The rider's index.
    rider: usize,
    distance_m: f64,
    preference: Preference,
}

/// However near, a rider is asked only if there is none of an earlier kind.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Preference {
    Usual,
    /// It let its last offer lapse, so its phone may be unattended.
    Unresponsive,
    /// It has had this very order.
    LastResort {
        turn: usize,
    },
}

impl Round<'_> {
    /// A decision for each order. `orders` are oldest first.
    pub fn plan(&self, orders: &[Dispatch], riders: &[Candidate]) -> Vec<Decision> {
        let wanted = candidates::wanted(orders);
        let shortlists: Vec<_> =
            orders.iter().zip(wanted).map(|(order, wanted)| self.shortlist(order, riders, wanted.count)).collect();
        let chosen = match self.settings.matching {
            Policy::Nearest => oldest_first(&shortlists),
            Policy::Optimal => self.solve(&shortlists, orders, riders),
        };
        let decide = |((order, shortlist), chosen): ((&Dispatch, &Vec<Pairing>), Option<Pairing>)| {
            let distance_m = chosen.or(shortlist.first().copied()).map_or(0.0, |pairing| pairing.distance_m);
            match chosen.map(|pairing| (pairing.rider, &riders[pairing.rider])) {
                // It is planned afresh next round, when more is known.
                _ if !self.must_leave(order, distance_m) => Decision::Wait(Waiting::not_ready(order.ready_at())),
                Some((index, Candidate { free_at: None, .. })) => Decision::Offer(index),
                Some((_, Candidate { free_at, id, .. })) => Decision::Wait(Waiting {
                    reason: WaitingReason::RiderFinishing,
                    until: *free_at,
                    rider_id: Some(id.clone()),
                }),
                None => Decision::Wait(Waiting::NO_RIDER),
            }
        };
        orders.iter().zip(&shortlists).zip(chosen).map(decide).collect()
    }

    /// The best free riders that the order can have, best first, then the best that are finishing.
    fn shortlist(&self, dispatch: &Dispatch, riders: &[Candidate], wanted: usize) -> Vec<Pairing> {
        let pairings = riders.iter().enumerate().filter_map(|(index, rider)| self.pair(dispatch, index, rider));
        let (mut free, mut finishing): (Vec<_>, Vec<_>) =
            pairings.partition(|pairing| riders[pairing.rider].free_at.is_none());
        let better = |a: &Pairing, b: &Pairing| {
            a.preference.cmp(&b.preference).then(a.distance_m.total_cmp(&b.distance_m)).then(a.rider.cmp(&b.rider))
        };
        for list in [&mut free, &mut finishing] {
            if list.len() > wanted {
                list.select_nth_unstable_by(wanted, better);
                list.truncate(wanted);
            }
            list.sort_unstable_by(better);
        }
        [free, finishing].concat()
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
        if let Some(shift_end) = rider.available_until {
            let sets_off_at = rider.free_at.map_or(self.now, |free_at| free_at.max(self.now));
            if shift_end < dispatch.when_ready_from(arrival(sets_off_at, distance_m, self.settings)) {
                return None;
            }
        }
        let preference = match dispatch.eligibility(&rider.id, self.now, self.settings) {
            Eligibility::Barred => return None,
            Eligibility::LastResort { turn } => Preference::LastResort { turn },
            Eligibility::Open if rider.is_unresponsive => Preference::Unresponsive,
            Eligibility::Open => Preference::Usual,
        };
        Some(Pairing { rider: index, distance_m, preference })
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
