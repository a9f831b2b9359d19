//! Keeps a trip in step with the orders that its rider holds.

use jiff::Timestamp;

use super::{Departure, Planner, Shape};
use crate::{
    dispatch::{
        estimates::{self, Clock, Conditions, RideTimes, Schedule},
        order::{Attention, Dispatch, Sharing, State, deadlines},
        seconds::shifted,
        trip::{Leg, Proposal, Ride, Stop, StopAction, Trip, Unrouted, legs_among, stops_of},
    },
    spatial::Position,
    travel::{Profile, pace::RiderPace},
};

/// Why a trip is revised.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cause<'a> {
    /// The matcher has added orders, and planned the stops.
    Proposed(&'a Proposal),
    /// An order was given to the rider, or its offer has ended. The other stops stay in order.
    Offer,
    /// The rider has made a stop at this place and time. Unless that was the next, the rest are planned again.
    StopMade(Position, Timestamp),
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
    pub pace: RiderPace,
    pub shift_end: Option<Timestamp>,
    pub max_size: Option<u32>,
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
    trip.itinerary.pace = rider.pace;
    if let Cause::StopMade(_, at) = cause {
        trip.itinerary.last_stop_at = Some(at);
    }
    if let Cause::Proposed(proposal) = cause {
        trip.itinerary.add_routed(&proposal.routed);
    }
    if is_shared {
        let clock = Clock::along(&trip.itinerary, position, conditions);
        let departure = Departure {
            position,
            clock,
            pace: rider.pace,
            shift_end: rider.shift_end,
            max_size: rider.max_size,
            conditions: *conditions,
        };
        plan_shared(trip, orders, cause, &departure, conditions);
    } else {
        trip.itinerary.stops = stops_of(first).collect();
        trip.unrouted = None;
    }
    trip.itinerary.forget_legs_to_past_stops();
    follow_next_stop(trip, stops_before.first(), cause, conditions);

    let moves_expectations = if cause == Cause::NewTimes { was_unrouted.is_some() } else { is_shared };
    record_times(trip, orders, position, moves_expectations, conditions);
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
        Cause::StopMade(..) => !trip.stops().ends_with(&planner.stops(&sequence)),
        Cause::Disruption => true,
    };
    if plans_again || can_mend_plan || planner.score(&sequence).overload > 0 {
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

/// Says when the rider will be free, and what is expected of each order.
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
    for order in orders {
        let (Some(eta), Some(assignment)) = (schedule.eta_of(&order.order_id).dropoff, &mut order.assignment) else {
            continue;
        };
        let may_move = moves_expectations && !order.attention.contains(&Attention::LateDropoff);
        if let Some(deliver_by) = order.order.window.by {
            assignment.is_behind = Some(deadlines::is_behind(eta, deliver_by, assignment.is_behind == Some(true)));
        } else if order.state == State::PickedUp && (may_move || assignment.expected_dropoff_at.is_none()) {
            assignment.expected_dropoff_at = Some(eta);
        }
    }
}

/// Keeps what the trip knows of the way to its next stop, for as long as the rider is going there.
fn follow_next_stop(trip: &mut Trip, was_next: Option<&Stop>, cause: Cause, conditions: &Conditions) {
    let next = trip.stops().first().cloned();
    let next_place = next.as_ref().map(|stop| stop.position);
    let is_same_way = was_next.map(|stop| stop.position) == next_place;
    let has_same_profile = trip.ride.is_none_or(|ride| ride.profile == trip.itinerary.profile);
    trip.itinerary.arrival.take_if(|arrival| Some(arrival.place) != next_place);
    if !is_same_way || !has_same_profile || matches!(cause, Cause::StopMade(..)) {
        (trip.ride, trip.itinerary.next_stop_due_at) = (None, None);
    }
    // A rider who is early for a kitchen has no reason to hurry, so only the way to a door shows its pace.
    let (Cause::StopMade(from, since), Some(door)) = (cause, next.filter(|stop| !stop.action.collects())) else {
        return;
    };
    let (rides, leg) = (RideTimes::along(&trip.itinerary, conditions.speeds), Leg { from, to: door.position });
    let (estimate_s, is_routed) = (rides.seconds(leg), rides.unrouted([leg]).is_empty());
    trip.ride =
        Some(Ride { to: leg.to, since, profile: trip.itinerary.profile, estimate_s, source_s: rides.source_s(leg) });
    let due_at = shifted(since, conditions.leaving_s() + estimate_s);
    trip.itinerary.next_stop_due_at = is_routed.then(|| door.ready_at.map_or(due_at, |ready_at| ready_at.max(due_at)));
}
