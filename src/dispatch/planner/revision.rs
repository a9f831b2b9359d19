//! Keeps a trip in step with the orders that its rider holds.

use jiff::Timestamp;

use super::{Departure, Planner, Shape};
use crate::{
    dispatch::{
        estimates::{self, Conditions, RideTimes, Schedule},
        order::{Attention, Dispatch, Sharing, State},
        seconds::shifted,
        trip::{Leg, Proposal, Ride, StopAction, Trip, Unrouted, legs_among, stops_of},
    },
    spatial::Position,
    travel::Profile,
};

/// Why a trip is revised.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cause<'a> {
    /// The matcher has added orders, and planned the stops.
    Proposed(&'a Proposal),
    /// An order was given to the rider, or its offer has ended. The other stops stay in order.
    Offer,
    /// The rider has reported a stop. Unless that was the next, the rest are planned again.
    StopMade,
    /// An order was edited or taken away. The rest are planned again.
    Disruption,
    /// Its orders are as they were, and more is known of how long its legs take.
    NewTimes,
}

/// What a plan needs to know of the trip's rider.
#[derive(Debug, Clone, Copy, Default)]
pub struct TripRider {
    /// Where it is, or was last seen.
    pub position: Option<Position>,
    pub profile: Profile,
    pub shift_end: Option<Timestamp>,
}

/// `orders` are all that the rider now holds. What each records of the trip is brought up to date too.
pub fn revise(trip: &mut Trip, orders: &mut [Dispatch], cause: Cause, rider: &TripRider, conditions: &Conditions) {
    let Some(first) = orders.first() else {
        *trip = Trip::default();
        return;
    };
    let position = rider.position.unwrap_or(first.collect_from());
    let is_shared = orders.len() > 1 || first.sharing().is_some();
    let is_new = trip.order_ids.is_empty();
    let was_unrouted = trip.unrouted;
    let stops_before = trip.stops().to_vec();

    trip.order_ids = orders.iter().map(|order| order.order_id.clone()).collect();
    trip.itinerary.set_profile(rider.profile);
    if cause == Cause::StopMade {
        trip.itinerary.last_stop_at = Some(conditions.now);
    }
    if let Cause::Proposed(proposal) = cause {
        trip.itinerary.add_routed(&proposal.routed);
    }
    if is_shared {
        let Conditions { now, settings, .. } = *conditions;
        let leaves_at = estimates::leaves_at(&trip.itinerary, settings);
        let departure = Departure { position, leaves_at, shift_end: rider.shift_end, now, settings };
        plan_shared(trip, orders, cause, &departure, conditions);
    } else {
        trip.itinerary.stops = stops_of(first).collect();
        trip.unrouted = None;
    }
    trip.itinerary.forget_legs_to_past_stops();

    let moves_expectations = if cause == Cause::NewTimes { was_unrouted.is_some() } else { is_shared };
    record_times(trip, orders, position, moves_expectations, conditions);
    if cause != Cause::NewTimes {
        // A rider who has other stops, or is sent elsewhere on the way, will not have ridden the leg that was estimated.
        trip.delivery = delivery(trip, &orders[0], conditions).filter(|_| cause == Cause::StopMade && !is_shared);
    }
    // A rider who has only moved leaves nothing to work out again.
    let may_be_rough = cause != Cause::NewTimes || was_unrouted.is_some();
    if may_be_rough && !estimates::unrouted_legs(&trip.itinerary, position, conditions.speeds).is_empty() {
        trip.unrouted.get_or_insert(Unrouted::Times);
    }
    if is_new {
        trip.version = conditions.now.as_millisecond();
    } else if cause != Cause::NewTimes || trip.stops() != stops_before {
        trip.version += 1;
    }
}

fn plan_shared(trip: &mut Trip, orders: &mut [Dispatch], cause: Cause, departure: &Departure, conditions: &Conditions) {
    let rides = RideTimes::along(&trip.itinerary, conditions.speeds);
    let all_stops: Vec<_> = orders.iter().flat_map(stops_of).collect();
    let has_all_routes = rides.unrouted(legs_among(departure.position, &all_stops)).is_empty();
    let was_planned_by_line = trip.unrouted == Some(Unrouted::Plan);
    let can_mend_plan = was_planned_by_line && has_all_routes;

    for order in orders.iter_mut() {
        let is_edited = !stops_of(order).all(|stop| trip.stops().contains(&stop));
        if let Some(assignment) = &mut order.assignment {
            assignment.sharing.take_if(|sharing| is_edited || (sharing.is_rough && can_mend_plan));
        }
    }
    let planned = if let Cause::Proposed(proposal) = cause { &proposal.stops[..] } else { trip.stops() };
    let planner = Planner::new(departure, &orders.iter().collect::<Vec<_>>(), planned, |leg| rides.seconds(leg));
    let mut sequence = planner.complete(Shape::Any).unwrap_or_default();
    let plans_again = match cause {
        Cause::Proposed(_) | Cause::Offer | Cause::NewTimes => false,
        Cause::StopMade => !trip.stops().ends_with(&planner.stops(&sequence)),
        Cause::Disruption => true,
    };
    if plans_again || can_mend_plan {
        sequence = planner.improve(sequence);
    }
    for (index, order) in orders.iter_mut().enumerate() {
        let Some(assignment) = &mut order.assignment else { continue };
        let alone_at = shifted(conditions.now, planner.alone_s(index));
        assignment.sharing.get_or_insert(Sharing { alone_at, is_rough: !has_all_routes });
    }

    let has_chosen = plans_again || sequence.len() > planner.kept.len();
    let is_by_line = (has_chosen || was_planned_by_line) && !has_all_routes;
    trip.itinerary.stops = planner.stops(&sequence);
    trip.unrouted = is_by_line.then_some(Unrouted::Plan);
}

/// Says when the rider will be free, and when each order's pickup is due.
fn record_times(
    trip: &mut Trip,
    orders: &mut [Dispatch],
    position: Position,
    moves_expectations: bool,
    conditions: &Conditions,
) {
    let schedule = Schedule::of(&trip.itinerary, position, conditions);
    let is_end_known = orders.iter().all(|order| order.state != State::Offered && order.destination().is_some());
    trip.free_at = schedule.ends_at.filter(|_| is_end_known);

    for order in orders.iter_mut().filter(|order| order.state == State::Assigned) {
        let Some(pickup) = schedule.find(&order.order_id, StopAction::Pickup) else { continue };
        let Some(assignment) = &mut order.assignment else { continue };
        // A new plan does not excuse an order that is late already.
        let may_move = moves_expectations && !order.attention.contains(&Attention::Late);
        if may_move || assignment.expected_pickup_at.is_none() {
            assignment.expected_pickup_at = Some(pickup.earliest_at);
        }
    }
}

fn delivery(trip: &Trip, order: &Dispatch, conditions: &Conditions) -> Option<Ride> {
    let leg = Leg { from: order.collect_from(), to: order.order.dropoff.filter(|_| order.state == State::PickedUp)? };
    Some(RideTimes::along(&trip.itinerary, conditions.speeds).ride(leg))
}
