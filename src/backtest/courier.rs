//! A simulated courier, who rides the stops of its trip in order and reports each.

use jiff::Timestamp;

use super::{
    ids::{number_of, numbered},
    instance::{Instance, Shift, distance_m, part_way},
    service::Service,
};
use crate::{
    dispatch::{
        Action, Completion, Reporter,
        rules::Command,
        trip::{Proposal, Stop, StopAction},
    },
    ids::{OrderId, RiderId},
    spatial::Position,
};

pub struct Courier<'a> {
    pub id: RiderId,
    pub shift: &'a Shift,
    instance: &'a Instance,
    /// What it has agreed to ride.
    stops: Vec<Stop>,
    carried: usize,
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
    pub done_s: i64,
}

impl Progress {
    /// Rides to a stop, and hands over in the middle of the time that it spends there.
    fn call_at(&mut self, stop: &Stop, instance: &Instance) -> Call {
        let is_pickup = stop.action == StopAction::Pickup;
        let service_s = if is_pickup { instance.pickup_s } else { instance.dropoff_s };
        let there_since_s = self.collected_s.filter(|_| is_pickup && stop.position == self.place);
        let after_riding_s = self.leaves_s + instance.travel_s(self.place, stop.position) + service_s / 2;
        let done_s = there_since_s.unwrap_or(after_riding_s).max(stop.ready_at.map_or(0, Timestamp::as_second));
        let set_off_s = there_since_s.is_none().then_some(self.leaves_s);
        let leaves_s = done_s + service_s / 2;
        *self = Self { place: stop.position, leaves_s, collected_s: is_pickup.then_some(done_s) };
        Call { order: number_of(stop.order_id.as_str()), action: stop.action, set_off_s, done_s }
    }
}

impl<'a> Courier<'a> {
    pub fn new(number: usize, instance: &'a Instance) -> Self {
        let shift = &instance.couriers[number];
        Self {
            id: numbered(number),
            shift,
            instance,
            stops: Vec::new(),
            carried: 0,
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
        let Some(next) = self.stops.first().filter(|_| now_s > leaves_s) else { return place };
        let travel_s = self.instance.travel_s(place, next.position);
        if now_s >= leaves_s + travel_s {
            return next.position;
        }
        part_way(place, next.position, (now_s - leaves_s) as f64 / travel_s as f64)
    }

    /// Makes the stops that are due by then.
    pub fn ride_until(&mut self, now_s: i64, service: &mut Service) {
        while let Some(stop) = self.stops.first() {
            let mut progress = self.progress;
            let call = progress.call_at(stop, self.instance);
            let reported_s = if self.stops.len() == 1 { progress.leaves_s } else { call.done_s };
            self.is_finishing_last_stop = (call.done_s..reported_s).contains(&now_s);
            if reported_s > now_s {
                return;
            }
            let order_id = stop.order_id.clone();
            self.move_to(progress);
            self.calls.push(call);
            let report = match call.action {
                StopAction::Pickup => Action::Pickup(Some(self.id.clone())),
                StopAction::Dropoff => Action::Complete(Completion::by(Reporter::Rider(self.id.clone()))),
                StopAction::Return => Action::Return(Some(self.id.clone())),
            };
            self.carried = if call.action.collects() { self.carried + 1 } else { self.carried - 1 };
            service.ping(&self.id, progress.place, reported_s);
            self.act(order_id, report, reported_s, service);
        }
    }

    /// Answers an offer that has just been made. Returns whether it accepted.
    pub fn answer(&mut self, offer: &Proposal, now_s: i64, service: &mut Service) -> bool {
        let mut progress = self.progress_towards(offer.stops[0].position, now_s);
        let sets_off = progress;
        let mut calls = offer.stops.iter().map(|stop| progress.call_at(stop, self.instance));
        let accepts = calls.all(|call| call.action == StopAction::Dropoff || call.done_s <= self.shift.off_s);
        if accepts {
            self.move_to(sets_off);
        }
        let answer = if accepts { Action::Accept(self.id.clone()) } else { Action::Decline(self.id.clone()) };
        self.act(offer.orders[0].id.clone(), answer, now_s, service);
        accepts
    }

    fn act(&mut self, order_id: OrderId, action: Action, now_s: i64, service: &mut Service) {
        service.apply(&Command::by_system(order_id, action), now_s).expect("simulated couriers keep to the rules");
        service.stops_of(&self.id).clone_into(&mut self.stops);
    }

    /// Its progress if its next stop is now to be there. One who is on the way elsewhere turns where it is.
    fn progress_towards(&self, next: Position, now_s: i64) -> Progress {
        let is_heading_there = self.stops.first().is_some_and(|stop| stop.position == next);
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
        if self.carried == 0 {
            self.ridden_empty_m += ride_m;
        }
        self.progress = progress;
    }
}
