//! A simulated courier, who rides the stops of its trip in order and reports each.

use std::collections::HashMap;

use jiff::Timestamp;

use super::{
    day::{at, number_of, numbered},
    instance::{Instance, Shift, distance_m, part_way},
};
use crate::{
    dispatch::{Action, Cause, Context, Dispatch, RiderFacts, Stop, StopAction, Trip},
    fleet::Settings,
    ids::RiderId,
    spatial::Position,
};

pub struct Courier<'a> {
    pub id: RiderId,
    pub shift: &'a Shift,
    instance: &'a Instance,
    settings: &'a Settings,
    pub trip: Trip,
    pub orders: Vec<Dispatch>,
    progress: Progress,
    /// It has handed its last order over, and reports that as it leaves.
    is_finishing_last_stop: bool,
    /// Every stop that it has made.
    pub calls: Vec<Call>,
    pub ridden_m: f64,
    /// With no order on board.
    pub ridden_empty_m: f64,
}

/// How far a courier has got.
#[derive(Clone, Copy)]
struct Progress {
    /// Where its next ride begins, and when.
    place: Position,
    leaves_s: i64,
    /// When it collected an order there, if it did.
    collected_s: Option<i64>,
}

/// A stop as it was made.
#[derive(Clone, Copy)]
pub struct Call {
    /// The order's index in the instance.
    pub order: usize,
    pub action: StopAction,
    /// When the courier left for it. `None` if it was there already.
    pub set_off_s: Option<i64>,
    pub handover_s: i64,
}

impl Progress {
    /// Rides to a stop, and hands over in the middle of the time that it spends there.
    fn call_at(&mut self, stop: &Stop, instance: &Instance) -> Call {
        let is_pickup = stop.action == StopAction::Pickup;
        let service_s = if is_pickup { instance.pickup_s } else { instance.dropoff_s };
        let there_since_s = self.collected_s.filter(|_| is_pickup && stop.position == self.place);
        let after_riding_s = self.leaves_s + instance.travel_s(self.place, stop.position) + service_s / 2;
        let handover_s = there_since_s.unwrap_or(after_riding_s).max(stop.ready_at.map_or(0, Timestamp::as_second));
        let set_off_s = there_since_s.is_none().then_some(self.leaves_s);
        let leaves_s = handover_s + service_s / 2;
        *self = Self { place: stop.position, leaves_s, collected_s: is_pickup.then_some(handover_s) };
        Call { order: number_of(stop.order_id.as_str()), action: stop.action, set_off_s, handover_s }
    }
}

impl<'a> Courier<'a> {
    pub fn new(number: usize, instance: &'a Instance, settings: &'a Settings) -> Self {
        let shift = &instance.couriers[number];
        Self {
            id: numbered(number),
            shift,
            instance,
            settings,
            trip: Trip::default(),
            orders: Vec::new(),
            progress: Progress { place: shift.start, leaves_s: shift.on_s, collected_s: None },
            is_finishing_last_stop: false,
            calls: Vec::new(),
            ridden_m: 0.0,
            ridden_empty_m: 0.0,
        }
    }

    pub fn shift_end(&self) -> Option<Timestamp> {
        Timestamp::from_second(self.shift.off_s).ok()
    }

    pub fn is_finishing_last_stop(&self) -> bool {
        self.is_finishing_last_stop
    }

    pub fn position_at(&self, now_s: i64) -> Position {
        let Progress { place, leaves_s, .. } = self.progress;
        let Some(next) = self.trip.stops.first().filter(|_| now_s > leaves_s) else { return place };
        let travel_s = self.instance.travel_s(place, next.position);
        if now_s >= leaves_s + travel_s {
            return next.position;
        }
        part_way(place, next.position, (now_s - leaves_s) as f64 / travel_s as f64)
    }

    /// Makes the stops that are due by then.
    pub fn ride_until(&mut self, now_s: i64) {
        while let Some(stop) = self.trip.stops.first() {
            let mut progress = self.progress;
            let call = progress.call_at(stop, self.instance);
            let reported_s = if self.trip.stops.len() == 1 { progress.leaves_s } else { call.handover_s };
            self.is_finishing_last_stop = (call.handover_s..reported_s).contains(&now_s);
            let Some(index) = self.orders.iter().position(|order| order.order_id == stop.order_id) else { return };
            if reported_s > now_s {
                return;
            }
            self.move_to(progress);
            self.calls.push(call);
            match call.action {
                StopAction::Pickup => {
                    self.orders[index] = self.after(&self.orders[index], &Action::Pickup(None), reported_s);
                }
                StopAction::Dropoff => drop(self.orders.remove(index)),
            }
            self.revise_trip(Cause::Handover, reported_s);
        }
    }

    /// Answers an offer of these orders, as part of a trip with these stops. Returns the orders as that leaves them.
    pub fn answer(&mut self, orders: &[&Dispatch], stops: &[Stop], now_s: i64) -> Vec<Dispatch> {
        let mut progress = self.progress_towards(stops[0].position, now_s);
        let sets_off = progress;
        let mut calls = stops.iter().map(|stop| progress.call_at(stop, self.instance));
        let accepts = calls.all(|call| call.action == StopAction::Dropoff || call.handover_s <= self.shift.off_s);

        let answer = if accepts { Action::Accept(self.id.clone()) } else { Action::Decline(self.id.clone()) };
        let answered = |order: &&Dispatch| {
            let offered = self.after(order, &Action::Offer { rider: self.id.clone(), version: order.version }, now_s);
            self.after(&offered, &answer, now_s)
        };
        let orders: Vec<_> = orders.iter().map(answered).collect();
        if accepts {
            self.move_to(sets_off);
            self.orders.extend_from_slice(&orders);
            self.revise_trip(Cause::Proposed(stops), now_s);
        }
        orders
    }

    /// Its progress if its next stop is now to be there. One who is on the way elsewhere turns where it is.
    fn progress_towards(&self, next: Position, now_s: i64) -> Progress {
        let is_heading_there = self.trip.stops.first().is_some_and(|stop| stop.position == next);
        if is_heading_there {
            self.progress
        } else if now_s < self.progress.leaves_s {
            Progress { collected_s: self.progress.collected_s.map(|_| now_s), ..self.progress }
        } else {
            Progress { place: self.position_at(now_s), leaves_s: now_s, collected_s: None }
        }
    }

    fn move_to(&mut self, progress: Progress) {
        let ride_m = distance_m(self.progress.place, progress.place);
        self.ridden_m += ride_m;
        if self.orders.iter().all(|order| order.picked_up_at.is_none()) {
            self.ridden_empty_m += ride_m;
        }
        self.progress = progress;
    }

    fn facts_at(&self, now_s: i64) -> RiderFacts {
        RiderFacts {
            position: Some(self.position_at(now_s)),
            available_until: self.shift_end(),
            ..RiderFacts::default()
        }
    }

    fn after(&self, dispatch: &Dispatch, action: &Action, now_s: i64) -> Dispatch {
        let riders = HashMap::from([(self.id.clone(), self.facts_at(now_s))]);
        let context = Context::new(at(now_s), self.settings, &riders);
        dispatch.after(action, &context).expect("simulated couriers keep to the lifecycle").dispatch
    }

    fn revise_trip(&mut self, cause: Cause, now_s: i64) {
        let facts = self.facts_at(now_s);
        self.trip.revise(&mut self.orders, cause, &facts, at(now_s), self.settings);
    }
}
