//! The orders, trips and riders that commands are applied to, and a record of what has changed.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::Actor;
use crate::{
    dispatch::{
        estimates::Conditions,
        order::{Context, Dispatch, RiderFacts, State, Step},
        trip::Trip,
    },
    fleet::{Rider, RiderProfile},
    ids::{OrderId, RiderId},
    spatial::Position,
    travel::{Profile, pace::OrderLesson},
};

/// What Redis said of riders just before: each one's last fix, or `None` if it has none. Of a rider who is not listed,
/// nothing is known.
pub type Sightings = HashMap<RiderId, Option<Rider>>;

/// With any rider it has that rider's trip, and with any trip all of that trip's orders.
#[derive(Default)]
pub struct WorkingSet {
    pub orders: HashMap<OrderId, Dispatch>,
    /// Each is left as it is, keeps its place on any trip, and fails no command about another order.
    pub unreadable_orders: HashSet<OrderId>,
    pub trips: HashMap<RiderId, Trip>,
    pub riders: HashMap<RiderId, RiderProfile>,
    pub sightings: Sightings,
    /// The lowest version that any order's next step may have.
    pub least_version: u32,
    pub changes: Changes,
}

#[derive(Default)]
pub struct Changes {
    pub orders: BTreeSet<OrderId>,
    /// By their riders. One that has ended is no longer in the set.
    pub trips: BTreeSet<RiderId>,
    /// Those whose profile, trip or orders have changed.
    pub riders: BTreeSet<RiderId>,
    pub events: Vec<Recorded>,
    pub lessons: Vec<OrderLesson>,
    pub finished_rides: Vec<FinishedRide>,
}

/// A step, with what the record keeps of how it came about.
#[derive(Debug, Clone)]
pub struct Recorded {
    pub step: Step,
    pub actor: Actor,
    pub given_reason: Option<String>,
    /// Of the rider who holds the order, or has just lost it. For one who is offline, where it was last seen.
    pub rider_position: Option<Position>,
    /// How long the order had needed a rider, if this step found it one.
    pub waited_s: Option<f64>,
}

/// A ride to a door that has ended.
#[derive(Debug, Clone, Copy)]
pub struct FinishedRide {
    pub profile: Profile,
    /// How much longer than its estimate it took.
    pub error_s: f64,
}

impl WorkingSet {
    /// A rider's orders that can be read.
    pub fn orders_of(&self, rider: &RiderId) -> Vec<&Dispatch> {
        let ids = self.trips.get(rider).into_iter().flat_map(|trip| &trip.order_ids);
        ids.filter_map(|id| self.orders.get(id)).collect()
    }

    /// The orders in a rider's open offer.
    pub fn offer_to(&self, rider: &RiderId) -> Vec<&Dispatch> {
        self.orders_of(rider).into_iter().filter(|order| order.state == State::Offered).collect()
    }

    pub fn sighting_of(&self, rider: &RiderId) -> Option<&Rider> {
        self.sightings.get(rider)?.as_ref()
    }

    /// For an action about which nothing more is known.
    pub(super) fn context<'a>(&self, conditions: &'a Conditions) -> Context<'a> {
        let usual = Context::new(conditions.now, conditions.settings);
        Context { estimator: Some(conditions), least_version: self.least_version, ..usual }
    }

    pub(super) fn facts_of(&self, rider: &RiderId) -> RiderFacts {
        let last_position = || self.riders.get(rider)?.last_position.as_ref()?.position();
        let is_known_to_be_offline = |sighting: &Option<Rider>| sighting.as_ref().is_none_or(|rider| !rider.live);
        RiderFacts {
            position: self.sighting_of(rider).map(|rider| rider.position).or_else(last_position),
            is_offline: self.sightings.get(rider).is_some_and(is_known_to_be_offline),
        }
    }

    pub(super) fn put_order(&mut self, order: Dispatch) {
        self.changes.orders.insert(order.order_id.clone());
        self.orders.insert(order.order_id.clone(), order);
    }

    /// A rider's profile, which is then counted as changed.
    pub(super) fn change_rider(&mut self, rider: &RiderId) -> Option<&mut RiderProfile> {
        let profile = self.riders.get_mut(rider)?;
        self.changes.riders.insert(rider.clone());
        Some(profile)
    }
}
