//! Keeps a trip in step with the orders that its rider holds.

use jiff::Timestamp;

use super::{Outset, Planner, Shape, Stop, StopAction, Trip};
use crate::{
    dispatch::{
        Attention, Dispatch, RiderFacts, State,
        model::{Sharing, shifted},
    },
    fleet::Settings,
    spatial::Position,
};

/// A shorter leg says little of a rider's speed.
const SHORTEST_TELLING_LEG_M: f64 = 50.0;

/// Why a trip's orders have changed.
#[derive(Debug, Clone, Copy)]
pub enum Cause<'a> {
    /// The matcher has added orders, and planned these stops.
    Proposed(&'a [Stop]),
    /// An order was given to the rider, or its offer has ended. The other stops stay in order.
    Offer,
    /// The rider has reported a stop. Unless that was the next, the rest are planned again.
    Handover,
    /// An order was edited or taken away. The rest are planned again.
    Disruption,
}

impl Trip {
    /// When the rider sets off from the stop that it last reported.
    pub fn leaves_at(&self, settings: &Settings) -> Option<Timestamp> {
        self.last_handover_at.map(|at| shifted(at, settings.handover_s))
    }

    /// `orders` are all that the rider now holds. What each records of the trip is brought up to date too.
    pub fn revise(
        &mut self,
        orders: &mut [Dispatch],
        cause: Cause,
        rider: &RiderFacts,
        now: Timestamp,
        settings: &Settings,
    ) {
        self.version = if self.order_ids.is_empty() { now.as_millisecond() } else { self.version + 1 };
        if matches!(cause, Cause::Handover) {
            self.last_handover_at = Some(now);
        }
        self.give_slots(orders);
        self.order_ids = orders.iter().map(|order| order.order_id.clone()).collect();
        let Some(first) = orders.first() else {
            self.stops.clear();
            return;
        };
        let position = rider.position.unwrap_or(first.collect_from());
        let ride_s = |from, to| rider.rides.ride(from, to, settings).seconds;
        if orders.len() > 1 || first.sharing().is_some() {
            let (leaves_at, shift_end) = (self.leaves_at(settings), rider.available_until);
            self.plan_shared(orders, cause, &Outset { position, leaves_at, shift_end, now, settings }, ride_s);
        } else {
            self.stops = first.stops().collect();
        }
        let speed_over = |[from, to]: [Position; 2]| {
            let (distance_m, ride_s) = (from.distance_m(to), ride_s(from, to));
            (distance_m >= SHORTEST_TELLING_LEG_M && ride_s > 0.0).then(|| distance_m / ride_s).or(rider.rides.line_mps)
        };
        let speeds: Vec<_> = self.legs(position).map(speed_over).collect();
        for (stop, line_mps) in self.stops.iter_mut().zip(speeds) {
            stop.line_mps = line_mps;
        }
    }

    /// Sets the columns by which SQL refuses a rider one order or one offer too many.
    fn give_slots(&self, orders: &mut [Dispatch]) {
        let is_new = |order: &Dispatch| !self.order_ids.contains(&order.order_id);
        let held = orders.iter().filter(|order| !is_new(order));
        let taken: Vec<u8> = held.filter_map(|order| Some(order.assignment.as_ref()?.slot)).collect();
        let mut free_slots = (0..=u8::MAX).filter(|slot| !taken.contains(slot));
        let mut offers = Vec::new();
        for order in orders {
            let slot = is_new(order).then(|| free_slots.next()).flatten();
            let Some(assignment) = &mut order.assignment else { continue };
            assignment.slot = slot.unwrap_or(assignment.slot);
            assignment.joins_offer = assignment.offer_id.as_ref().is_some_and(|id| offers.contains(id));
            offers.extend(assignment.offer_id.clone());
        }
    }

    fn plan_shared(
        &mut self,
        orders: &mut [Dispatch],
        cause: Cause,
        outset: &Outset,
        ride_s: impl Fn(Position, Position) -> f64,
    ) {
        for order in orders.iter_mut() {
            // What it would take alone is worked out again for an order that has been edited.
            let is_as_planned = order.stops().all(|stop| self.stops.iter().any(|planned| planned.is_same_as(&stop)));
            if let Some(assignment) = order.assignment.as_mut().filter(|_| !is_as_planned) {
                assignment.sharing = None;
            }
        }
        let planned = if let Cause::Proposed(stops) = cause { stops } else { &self.stops };
        let planner = Planner::new(outset, &orders.iter().collect::<Vec<_>>(), planned, ride_s);
        let mut sequence = planner.complete(Shape::Any).unwrap_or_default();
        let plans_again = match cause {
            Cause::Proposed(_) | Cause::Offer => false,
            Cause::Handover => {
                let mut from_the_end = sequence.iter().rev().zip(self.stops.iter().rev());
                !from_the_end.all(|(&errand, planned)| planner.stop(errand).is_same_as(planned))
            }
            Cause::Disruption => true,
        };
        if plans_again {
            sequence = planner.improve(sequence);
        }
        self.stops = sequence.iter().map(|&errand| planner.stop(errand).clone()).collect();
        record_times(orders, &planner, &sequence, outset);
    }
}

/// Tells each order when it would have arrived alone, when its rider is due, and when that rider will be free.
fn record_times(orders: &mut [Dispatch], planner: &Planner, sequence: &[usize], outset: &Outset) {
    let visits: Vec<_> = planner.visits(sequence, 0.0).map(|(errand, visit)| (planner.stop(errand), visit)).collect();
    let is_end_known = orders.iter().all(|order| order.state != State::Offered && order.order.dropoff.is_some());
    for (index, order) in orders.iter_mut().enumerate() {
        let Some(assignment) = &mut order.assignment else { continue };
        let alone_now = || shifted(outset.now, planner.alone_s(index));
        let last_visit = visits.last().filter(|(stop, _)| is_end_known && stop.order_id == order.order_id);
        assignment.sharing = Some(Sharing {
            alone_at: assignment.sharing.map_or_else(alone_now, |sharing| sharing.alone_at),
            rider_free_at: last_visit
                .map(|(_, visit)| shifted(outset.now, visit.handover_s + f64::from(outset.settings.handover_s))),
        });
        let pickup =
            visits.iter().find(|(stop, _)| stop.order_id == order.order_id && stop.action == StopAction::Pickup);
        // A new plan does not excuse an order that is late already.
        if let Some((_, visit)) = pickup
            && order.state == State::Assigned
            && !order.attention.contains(&Attention::Late)
        {
            assignment.expected_pickup_at = Some(shifted(outset.now, visit.earliest_s));
        }
    }
}
