//! What it would cost for a rider to take some orders on one trip, together with any that it holds.

use crate::{
    dispatch::{
        estimates::{Clock, StopTimes, Visit},
        matching::{Candidate, Round, urgency},
        order::{Dispatch, asking::SPARE_S},
        planner::{Departure, Planner},
        trip::{Leg, Stop, StopAction},
    },
    travel::Profile,
};

/// The seconds that a leg takes, or infinity if that is not known.
pub type RideSeconds<'a> = &'a dyn Fn(Profile, Leg) -> f64;

/// The best trip that keeps every order within `max_detour_s` and its deadline, and the rider within its shift and its size.
pub(super) struct PricedTrip {
    planner: Planner,
    sequence: Vec<usize>,
    /// For each new order the time until its pickup, and for every order the time that sharing adds.
    pub delay_s: f64,
    /// What priorities and deadlines add to that.
    pub stakes_s: f64,
    /// The riding that it adds, beyond each new order's own way from its pickup to its drop-off.
    pub extra_ride_s: f64,
    /// The time at stops that it adds, beyond what each new order would take alone. One visit for two makes it negative.
    pub extra_standing_s: f64,
}

impl PricedTrip {
    pub fn stops(&self) -> Vec<Stop> {
        self.planner.stops(&self.sequence)
    }

    /// Seconds until the rider sets off for the first place at which it collects one of these orders.
    pub fn sets_off_for_s(&self, orders: &[&Dispatch]) -> f64 {
        let is_for_them = |stop: &Stop| orders.iter().any(|order| order.collect_from() == stop.position);
        let visits = self.planner.visits(&self.sequence, 0.0);
        let earlier = visits.take_while(|(index, _)| !is_for_them(self.planner.stop(*index)));
        earlier.last().map_or(0.0, |(_, visit)| visit.done_s)
    }
}

/// `None` if there is no such trip.
pub(super) fn price_trip(
    round: &Round,
    orders: &[&Dispatch],
    rider: &Candidate,
    ride_s: RideSeconds,
) -> Option<PricedTrip> {
    let held = rider.trip.as_ref().map_or(&[][..], |under_way| &under_way.orders);
    let all: Vec<&Dispatch> = held.iter().chain(orders.iter().copied()).collect();
    if all.len() > round.settings.room(rider.capacity) {
        return None;
    }
    let conditions = round.conditions();
    let (clock, planned) = match &rider.trip {
        Some(under_way) => {
            (Clock::along(&under_way.trip.itinerary, rider.position, &conditions), under_way.trip.stops())
        }
        None => (Clock::starting_at(round.seconds_until(rider.free_at)), &[][..]),
    };
    let departure = Departure {
        position: rider.position,
        clock,
        pace: rider.pace,
        shift_end: rider.available_until,
        max_size: rider.max_size,
        conditions,
    };
    let profile = round.profile_of(rider);
    let own_ride_s = |leg| ride_s(profile, leg) * rider.pace.ride;
    let planner = Planner::new(&departure, &all, planned, own_ride_s);
    if !planner.is_timed() {
        return None;
    }
    let sequence = planner.complete(round.limits.shape)?;
    let score = planner.score(&sequence);
    if score.overload > 0 || score.overdue_s > 0.0 {
        return None;
    }

    let late_s = SPARE_S + round.busy_s(rider) - round.seconds_until(rider.free_at);
    let totals_of = |sequence: &[usize]| Totals::of(&planner, sequence, late_s);
    let (before, after) = (totals_of(&planner.kept), totals_of(&sequence));
    // Whoever takes an order spends these on it, so they are no part of the cost.
    let own_leg = |order: &&Dispatch| Some(Leg { from: order.collect_from(), to: order.destination()? });
    let carrying_s: f64 = orders.iter().filter_map(own_leg).map(own_ride_s).sum();
    let leaving_and_door_s = round.whole_stop_s() * orders.len() as f64;
    let at_kitchens_s: f64 = orders.iter().map(|order| conditions.wait_for_s(order) + conditions.leaving_s()).sum();
    let delay_s = after.dropoffs_s - before.dropoffs_s - carrying_s - leaving_and_door_s;
    let extra_ride_s = after.ride_s - before.ride_s - carrying_s;
    let extra_standing_s = after.standing_s - before.standing_s - at_kitchens_s - leaving_and_door_s;
    let stakes_of = |sequence: &[usize]| total_stakes_s(round, &all, &planner, sequence, late_s);
    let stakes_s = stakes_of(&sequence) - stakes_of(&planner.kept);
    Some(PricedTrip { planner, sequence, delay_s, stakes_s, extra_ride_s, extra_standing_s })
}

fn total_stakes_s(round: &Round, orders: &[&Dispatch], planner: &Planner, sequence: &[usize], late_s: f64) -> f64 {
    if !round.has_high_priority && !orders.iter().any(|order| order.order.can_be_pressing()) {
        return 0.0;
    }
    let stakes_at = |(index, visit): (usize, Visit)| {
        let stop = Some(planner.stop(index)).filter(|stop| stop.action == StopAction::Dropoff)?;
        let order = orders.iter().find(|order| order.order_id == stop.order_id)?;
        Some(urgency::stakes_s(round, order, visit.done_s))
    };
    planner.visits(sequence, late_s).filter_map(stakes_at).sum()
}

#[derive(Default)]
#[expect(clippy::struct_field_names, reason = "the ending is the unit")]
struct Totals {
    /// The sum of the times until each drop-off.
    dropoffs_s: f64,
    ride_s: f64,
    /// At stops.
    standing_s: f64,
}

impl Totals {
    fn of(planner: &Planner, sequence: &[usize], late_s: f64) -> Self {
        let (mut totals, mut last_done_s) = (Self::default(), None);
        for (index, visit) in planner.visits(sequence, late_s) {
            // A free rider sets off no sooner than it must, so it does not wait at its first stop.
            let first_s = if planner.kept.is_empty() { 0.0 } else { visit.done_s - visit.earliest_s };
            let StopTimes { before_s, after_s, .. } = planner.times_at(index);
            let since_last_s = last_done_s.replace(visit.done_s).map(|last_s| visit.done_s - last_s);
            totals.standing_s +=
                since_last_s.map_or(first_s + before_s + after_s, |since_last_s| since_last_s - visit.ride_s);
            totals.ride_s += visit.ride_s;
            if !planner.stop(index).action.collects() {
                totals.dropoffs_s += visit.done_s;
            }
        }
        totals
    }
}
