//! Whether an order could have a rider, and what counts against that.

use super::{Candidate, Round};
use crate::{
    dispatch::{
        estimates,
        order::{Dispatch, Eligibility, Order},
    },
    fleet::Policy,
};

/// This costs more than any ride, and less than going without a rider.
const LAST_RESORT_S: f64 = 2e6;
const EACH_TURN_S: f64 = 2e4;
/// Each missed offer in a row doubles the risk of asking, up to this many times.
const MOST_DOUBLINGS: u32 = 5;

/// A rider that an order could have.
#[derive(Debug, Clone, Copy)]
pub struct Pairing {
    /// The rider's index.
    pub rider: usize,
    /// Its time to where it collects the order.
    pub ride_s: f64,
    pub preference: Preference,
    /// The time that asking it may waste, going by the offers that it has missed.
    pub risk_s: f64,
}

/// However near, a rider is asked only if there is none of an earlier kind.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Preference {
    Usual,
    /// It has had this very order.
    LastResort {
        turn: usize,
    },
}

impl Pairing {
    /// `None` if the order cannot have this rider, whose index is `index`.
    pub fn of(round: &Round, dispatch: &Dispatch, index: usize, rider: &Candidate) -> Option<Self> {
        let distance_m = dispatch.collect_from().distance_m(rider.position);
        if distance_m > dispatch.order.radius_m || !suits(&dispatch.order, rider) {
            return None;
        }
        if rider.free_at.is_some() && !can_wait_for(round, dispatch, rider) {
            return None;
        }
        let ride_s = round.speeds.straight_s(round.profile_of(rider), distance_m) * rider.pace.ride;
        if !is_within_shift(round, dispatch, rider, ride_s) {
            return None;
        }
        let preference = match dispatch.eligibility(&rider.id, round.now, &round.settings) {
            Eligibility::Barred => return None,
            Eligibility::LastResort { turn } => Preference::LastResort { turn },
            Eligibility::Open => Preference::Usual,
        };
        Some(Self { rider: index, ride_s, preference, risk_s: risk_s(round, rider) })
    }

    /// Whether nothing counts against the rider.
    pub fn is_usual(&self) -> bool {
        self.preference == Preference::Usual && self.risk_s == 0.0
    }

    /// What counts against it, as a cost.
    pub fn reluctance_s(&self) -> f64 {
        match self.preference {
            Preference::Usual => self.risk_s,
            Preference::LastResort { turn } => self.risk_s + LAST_RESORT_S + turn as f64 * EACH_TURN_S,
        }
    }
}

/// Whether a rider has the vehicle, the tags and the size for an order.
pub fn suits(order: &Order, rider: &Candidate) -> bool {
    rider.traits.satisfy(order.vehicle.as_ref(), &order.tags) && order.fits(rider.max_size)
}

/// Whether the matcher would offer an order to this rider, were there no better one.
pub fn could_have(round: &Round, order: &Dispatch, rider: &Candidate) -> bool {
    Pairing::of(round, order, 0, rider).is_some()
}

/// An offer that lapses wastes one `offer_ttl_s`. A run of them suggests a phone that nobody is looking at.
fn risk_s(round: &Round, rider: &Candidate) -> f64 {
    let Some(doublings) = rider.missed_offers.checked_sub(1) else { return 0.0 };
    f64::from(round.settings.offer_ttl_s) * f64::from(1_u32 << doublings.min(MOST_DOUBLINGS))
}

pub fn is_within_shift(round: &Round, order: &Dispatch, rider: &Candidate, ride_s: f64) -> bool {
    let sets_off_at = rider.free_at.map_or(round.now, |free_at| free_at.max(round.now));
    let pickup_at = || estimates::direct_pickup_at(order, sets_off_at, ride_s, &round.conditions());
    rider.available_until.is_none_or(|shift_end| pickup_at() <= shift_end)
}

fn can_wait_for(round: &Round, order: &Dispatch, rider: &Candidate) -> bool {
    round.settings.matching == Policy::Optimal
        && round.busy_s(rider) < round.seconds_until(Some(order.search_expires_at))
}
