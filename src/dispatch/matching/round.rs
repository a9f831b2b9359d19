//! What one round goes by, and what it can decide.

use std::sync::Arc;

use jiff::Timestamp;

use super::Candidate;
use crate::{
    dispatch::{
        estimates::{Conditions, Speeds},
        order::{
            Dispatch, Waiting,
            asking::{self, SPARE_S},
        },
        planner::Shape,
        seconds::{seconds_until, shifted},
        trip::{Leg, Proposal},
    },
    fleet::{Policy, Settings},
    travel::Profile,
};

/// The more that a busy rider has left to do, the more can hold it up. This share of that time is added, up to a limit.
const SLIP_SHARE: f64 = 0.5;
const MOST_SLIP_S: f64 = 300.0;

#[derive(Clone)]
pub struct Round {
    pub settings: Arc<Settings>,
    pub now: Timestamp,
    /// How long it may be until the next round.
    pub interval_s: f64,
    pub speeds: Speeds,
    pub limits: TripLimits,
    /// Whether any of its orders has.
    pub has_high_priority: bool,
}

/// The shared trips that may be planned.
#[derive(Debug, Clone, Copy)]
pub struct TripLimits {
    pub shape: Shape,
    /// Which orders a free rider may be given together.
    pub pickups: Pickups,
    pub offering: Offering,
    /// Each of a trip's rides by straight line is rounded up to a multiple of this.
    pub ride_step_s: Option<f64>,
}

#[derive(Debug, Clone, Copy)]
pub enum Pickups {
    WithinMetres(f64),
    SameRestaurant,
}

/// When the orders that are planned for one trip are offered.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Offering {
    EachWhenDue,
    AllWithTheFirst,
}

impl Default for TripLimits {
    fn default() -> Self {
        let pickups = Pickups::WithinMetres(1500.0);
        Self { shape: Shape::Overlapping, pickups, offering: Offering::EachWhenDue, ride_step_s: None }
    }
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

impl Round {
    /// A round of the service's.
    pub fn new(settings: Arc<Settings>, now: Timestamp, speeds: Speeds) -> Self {
        Self { settings, now, interval_s: 1.0, speeds, limits: TripLimits::default(), has_high_priority: false }
    }

    /// The same, when every rider goes straight at the fleet's `speed_mps`.
    pub fn by_line(settings: &Settings, now: Timestamp) -> Self {
        Self::new(Arc::new(settings.clone()), now, Speeds::by_line(settings))
    }

    pub fn conditions(&self) -> Conditions<'_> {
        Conditions { now: self.now, settings: &self.settings, speeds: &self.speeds }
    }

    pub fn may_share(&self) -> bool {
        self.settings.matching == Policy::Optimal && self.settings.max_orders > 1
    }

    pub fn profile_of(&self, rider: &Candidate) -> Profile {
        self.settings.profile_of(rider.traits.vehicle())
    }

    /// The time of one leg of a shared trip, before the roads have been asked.
    pub fn shared_line_s(&self, profile: Profile, leg: Leg) -> f64 {
        // Metres that have been through degrees may be out by a little, which must not add a step.
        const ROUNDING_S: f64 = 1e-3;
        let line_s = self.speeds.line_s(profile, leg);
        self.limits.ride_step_s.map_or(line_s, |step_s| ((line_s - ROUNDING_S) / step_s).ceil().max(0.0) * step_s)
    }

    pub fn seconds_until(&self, time: Option<Timestamp>) -> f64 {
        seconds_until(time, self.now)
    }

    /// The time to allow until a rider is free.
    pub(super) fn busy_s(&self, rider: &Candidate) -> f64 {
        let expected_s = self.seconds_until(rider.free_at);
        rider.free_at.map_or(0.0, |_| expected_s + SPARE_S + (SLIP_SHARE * expected_s).min(MOST_SLIP_S))
    }

    /// Whether the next round would be too late to ask a rider who is this many seconds away.
    pub(super) fn must_leave(&self, order: &Dispatch, ride_s: f64) -> bool {
        asking::ask_at(order, ride_s + self.wait_s(order), &self.settings) <= shifted(self.now, self.interval_s)
    }

    /// The time to allow at an order's pickup.
    pub(super) fn wait_s(&self, order: &Dispatch) -> f64 {
        let wait_s = self.conditions().wait_for_s(order);
        if self.settings.handover_s.is_some() { wait_s } else { wait_s.min(asking::LONGEST_WAIT_ALLOWED_S) }
    }

    /// From reaching a door to leaving it.
    pub(super) fn whole_stop_s(&self) -> f64 {
        self.conditions().door_s() + self.conditions().leaving_s()
    }
}
