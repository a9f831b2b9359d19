//! A rider's open orders, as one list of stops. It knows nothing of how they are put in order, or timed.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use super::order::StopAction;
use super::order::{Dispatch, State, Window};
use crate::{
    ids::{OrderId, RestaurantId, RiderId},
    spatial::Position,
    travel::{Profile, pace::RiderPace},
};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Trip {
    /// Rises with each change, and starts from the time in milliseconds, so that a rider's trips share none.
    pub version: i64,
    /// One with no drop-off has no stop left once it is picked up, and is still here.
    pub order_ids: Vec<OrderId>,
    pub itinerary: Itinerary,
    /// When the rider should be free at its last stop. It is not known while an offer is open, or without a drop-off.
    pub free_at: Option<Timestamp>,
    /// Set while the rider is going straight from its last stop to a door.
    pub ride: Option<Ride>,
    pub unrouted: Option<Unrouted>,
}

/// All that is needed to say when a rider will reach each stop.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Itinerary {
    /// In riding order. Each order's stops are in its own order.
    pub stops: Vec<Stop>,
    /// When the rider last reported a stop.
    #[serde(rename = "last_handover_at")]
    pub last_stop_at: Option<Timestamp>,
    /// When it should then have reached the next, for as long as that stays the next.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next_stop_due_at: Option<Timestamp>,
    /// Set while it is at a stop that it has yet to make.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub arrival: Option<Arrival>,
    #[serde(default)]
    pub profile: Profile,
    /// What had been learnt of the rider when the trip last changed.
    #[serde(default, skip_serializing_if = "RiderPace::is_usual")]
    pub pace: RiderPace,
    /// What the roads have said of the ways to these stops, for that profile.
    #[serde(default)]
    pub routed: Vec<RoutedLeg>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Arrival {
    pub place: Position,
    pub at: Timestamp,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Stop {
    pub order_id: OrderId,
    pub action: StopAction,
    pub position: Position,
    /// The order does not change hands before this.
    pub ready_at: Option<Timestamp>,
    /// At a drop-off, the order's `deliver_by`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub due_at: Option<Timestamp>,
    /// `ready_at` is no kitchen's guess.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_certain: bool,
    /// Whose kitchen it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub restaurant_id: Option<RestaurantId>,
}

impl Stop {
    pub fn new(order_id: OrderId, action: StopAction, position: Position) -> Self {
        Self { order_id, action, position, ready_at: None, due_at: None, is_certain: false, restaurant_id: None }
    }
}

/// Whether a plan that has the one still holds for the other.
impl PartialEq for Stop {
    fn eq(&self, other: &Self) -> bool {
        // An order's restaurant never changes.
        let Self { order_id, action, position, ready_at, due_at, is_certain, restaurant_id: _ } = self;
        (action, position, order_id) == (&other.action, &other.position, &other.order_id)
            && (ready_at, due_at, is_certain) == (&other.ready_at, &other.due_at, &other.is_certain)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Leg {
    pub from: Position,
    pub to: Position,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct RoutedLeg {
    pub leg: Leg,
    pub way: Way,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Way {
    /// The seconds at the map's own speeds, before any pace.
    ByRoad(f64),
    OffMap,
    NoRoute,
}

/// An estimate of one leg, kept to be compared with what it took.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Ride {
    pub to: Position,
    /// When the stop before it was made.
    pub since: Timestamp,
    pub profile: Profile,
    pub estimate_s: f64,
    /// The time by the map or by straight line, before anything learnt. `None` if the leg has nothing to teach.
    pub source_s: Option<f64>,
}

/// What was worked out from straight lines, and is to be worked out again once the roads have been asked.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Unrouted {
    Times,
    /// The order of the stops too.
    Plan,
}

/// The matcher's choice: orders to offer to a rider together, or to add to its trip.
#[derive(Debug, Clone, PartialEq)]
pub struct Proposal {
    pub rider: RiderId,
    pub orders: Vec<SeenOrder>,
    /// Of the trip that the matcher saw, or `None` for a free rider.
    pub trip_version: Option<i64>,
    /// The whole trip, with them in it.
    pub stops: Vec<Stop>,
    /// What the matcher learnt from the roads, so that the offer shows the real job from the start.
    pub routed: Vec<RoutedLeg>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct SeenOrder {
    pub id: OrderId,
    pub version: u32,
}

impl SeenOrder {
    pub fn of(order: &Dispatch) -> Self {
        Self { id: order.order_id.clone(), version: order.version }
    }
}

/// Where a rider has yet to go for an order, in turn.
pub fn stops_of(order: &Dispatch) -> impl Iterator<Item = Stop> + use<> {
    let stop = |action, position| Stop::new(order.order_id.clone(), action, position);
    let pickup = || Stop {
        ready_at: order.ready_at(),
        is_certain: order.ready_at().is_some() && !order.is_ready_at_a_guess(),
        restaurant_id: order.collected_at_restaurant().cloned(),
        ..stop(StopAction::Pickup, order.collect_from())
    };
    let window = if order.last_stop() == StopAction::Dropoff { order.order.window } else { Window::default() };
    let last_at = |position| Stop { ready_at: window.after, due_at: window.by, ..stop(order.last_stop(), position) };
    let last = order.destination().map(last_at);
    let stops = match order.state {
        State::Searching | State::Offered | State::Assigned => [Some(pickup()), last],
        State::PickedUp | State::Returning => [last, None],
        State::Completed | State::Cancelled | State::Expired | State::Failed => [None, None],
    };
    stops.into_iter().flatten()
}

/// The leg to each stop, for a rider who is at `start`.
pub fn legs_along(start: Position, stops: &[Stop]) -> impl Iterator<Item = Leg> {
    let ends = stops.iter().map(|stop| stop.position);
    [start].into_iter().chain(ends.clone()).zip(ends).map(|(from, to)| Leg { from, to })
}

/// Every leg that some order of the stops would have, each once.
pub fn legs_among(start: Position, stops: &[Stop]) -> Vec<Leg> {
    let places = stops.iter().map(|stop| stop.position);
    let mut legs = Vec::new();
    for from in [start].into_iter().chain(places.clone()) {
        for leg in places.clone().map(|to| Leg { from, to }) {
            if leg.from != leg.to && !legs.contains(&leg) {
                legs.push(leg);
            }
        }
    }
    legs
}

impl Trip {
    /// The trip of a rider who holds this order and no other, before it is timed.
    pub fn of_one(order: &Dispatch) -> Self {
        let itinerary = Itinerary { stops: stops_of(order).collect(), ..Itinerary::default() };
        Self { order_ids: vec![order.order_id.clone()], itinerary, ..Self::default() }
    }

    pub fn stops(&self) -> &[Stop] {
        &self.itinerary.stops
    }

    /// The order that its rider must attend to next: the offer if there is one, and else that of the next stop.
    pub fn foremost<'a>(&self, orders: &[&'a Dispatch]) -> Option<&'a Dispatch> {
        let by_stop =
            self.stops().iter().filter_map(|stop| orders.iter().find(|order| order.order_id == stop.order_id));
        let mut in_turn = by_stop.chain(orders).copied();
        in_turn.clone().find(|order| order.state == State::Offered).or_else(|| in_turn.next())
    }
}

impl Itinerary {
    /// What the roads said for another profile is no use.
    pub fn set_profile(&mut self, profile: Profile) {
        if std::mem::replace(&mut self.profile, profile) != profile {
            self.routed.clear();
        }
    }

    /// A new leg replaces the same one, and any to the same stop from where the rider was earlier.
    pub fn add_routed(&mut self, new: &[RoutedLeg]) {
        let is_stop = |place: Position| self.stops.iter().any(|stop| stop.position == place);
        let is_replaced = |old: &Leg, new: &Leg| old == new || (old.to == new.to && !is_stop(old.from));
        self.routed.retain(|old| !new.iter().any(|new| is_replaced(&old.leg, &new.leg)));
        self.routed.extend_from_slice(new);
    }

    pub fn forget_legs_to_past_stops(&mut self) {
        self.routed.retain(|routed| self.stops.iter().any(|stop| stop.position == routed.leg.to));
    }
}
