//! A rider on one shift, who rides the stops that it has agreed to, in order.

use std::ops::Range;

use jiff::Timestamp;

use super::{
    ground::{Ride, part_way},
    ids::{number_of, numbered},
    roster::Shift,
    world::{OrderLuck, RiderLuck, World},
};
use crate::{
    dispatch::trip::{Leg, Stop, StopAction},
    ids::{RiderId, Tag},
    spatial::Position,
    travel::Profile,
};

pub struct Courier<'a> {
    pub id: RiderId,
    pub shift: &'a Shift,
    pub luck: RiderLuck,
    /// Its phone is sending nothing.
    pub is_silent: bool,
    pub work: Work,
    world: &'a World<'a>,
    departure: Departure,
    errand: Option<Errand>,
    has_later_stops: bool,
    load: Load,
}

/// What a courier has done.
#[derive(Default)]
pub struct Work {
    pub profile: Profile,
    pub calls: Vec<Call>,
    pub ridden_m: f64,
    /// With no order on board.
    pub ridden_empty_m: f64,
    /// When it had stops to make.
    pub busy_s: Vec<Range<i64>>,
}

/// A stop as it was made.
#[derive(Clone, Copy)]
pub struct Call {
    /// The order's index in the day.
    pub order: usize,
    pub action: StopAction,
    /// When the courier left for it. `None` if it was there already.
    pub set_off_s: Option<i64>,
    pub arrived_s: i64,
    pub done_s: i64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Load {
    Empty,
    Carrying,
}

/// Where a ride begins, and when.
#[derive(Clone, Copy)]
struct Departure {
    place: Position,
    leaves_s: i64,
    /// When the courier collected an order there, if it did.
    collected_s: Option<i64>,
}

/// The ride to the next stop, and that stop.
struct Errand {
    stop: Stop,
    ride: Ride,
    call: Call,
    onward: Departure,
}

impl Errand {
    /// The order changes hands in the middle of the stop, and not before `earliest_s`.
    fn new(from: Departure, ride: Ride, stop: &Stop, stop_s: i64, earliest_s: i64) -> Self {
        let collects = stop.action.collects();
        // Orders from one kitchen are collected in one visit.
        let there_since_s = from.collected_s.filter(|_| collects && stop.position == from.place);
        let arrived_s = there_since_s.unwrap_or(from.leaves_s + ride.seconds.round() as i64);
        let done_s = there_since_s.unwrap_or(arrived_s + stop_s / 2).max(earliest_s);
        let set_off_s = there_since_s.is_none().then_some(from.leaves_s);
        let call = Call { order: number_of(stop.order_id.as_str()), action: stop.action, set_off_s, arrived_s, done_s };
        let onward =
            Departure { place: stop.position, leaves_s: done_s + stop_s / 2, collected_s: collects.then_some(done_s) };
        Self { stop: stop.clone(), ride, call, onward }
    }
}

impl<'a> Courier<'a> {
    pub fn new(number: usize, shift: &'a Shift, world: &'a World<'a>) -> Self {
        let profile = world.scenario.settings.profile_of(shift.vehicle.as_ref().map(Tag::as_str));
        Self {
            id: numbered(number),
            shift,
            luck: world.luck_of(shift.rider, number),
            is_silent: false,
            work: Work { profile, ..Work::default() },
            world,
            departure: Departure { place: shift.start, leaves_s: shift.on_s, collected_s: None },
            errand: None,
            has_later_stops: false,
            load: Load::Empty,
        }
    }

    /// It is placed on the straight line, even where it rides by road.
    pub fn position_at(&self, now_s: i64) -> Position {
        match (&self.errand, self.share_ridden(now_s)) {
            (Some(errand), 1.0) => errand.stop.position,
            (Some(errand), share) if share > 0.0 => {
                part_way(Leg { from: self.departure.place, to: errand.stop.position }, share)
            }
            _ => self.departure.place,
        }
    }

    fn share_ridden(&self, now_s: i64) -> f64 {
        let ridden_s = (now_s - self.departure.leaves_s) as f64;
        let under_way = self.errand.as_ref().filter(|_| ridden_s > 0.0);
        under_way.map_or(0.0, |errand| (ridden_s / errand.ride.seconds.round()).min(1.0))
    }

    /// When it will reach its next stop, and that stop, unless it is there already.
    pub fn next_arrival(&self) -> Option<(i64, &Stop)> {
        let errand = self.errand.as_ref().filter(|errand| errand.call.set_off_s.is_some())?;
        Some((errand.call.arrived_s, &errand.stop))
    }

    /// When it will report its next stop. It reports its last as it leaves, since it is free only then.
    pub fn reports_s(&self) -> Option<i64> {
        self.errand
            .as_ref()
            .map(|errand| if self.has_later_stops { errand.call.done_s } else { errand.onward.leaves_s })
    }

    /// Whether it has handed its last order over, and has yet to report that.
    pub fn is_finishing_last_stop(&self, now_s: i64) -> bool {
        !self.has_later_stops && self.errand.as_ref().is_some_and(|errand| errand.call.done_s <= now_s)
    }

    /// Makes the stop that it is due to report.
    pub fn make_stop(&mut self, now_s: i64) -> Option<Stop> {
        let Errand { stop, ride, call, onward } = self.errand.take()?;
        self.count_ride(ride.metres);
        self.note_busy_until(now_s);
        self.work.calls.push(call);
        self.departure = onward;
        Some(stop)
    }

    /// Takes the stops that it now has. One who is on the way elsewhere turns where it is.
    pub fn follow(&mut self, stops: &[&Stop], load: Load, now_s: i64) {
        let next = stops.first().copied();
        self.has_later_stops = stops.len() > 1;
        if self.errand.is_some() {
            self.note_busy_until(now_s);
        } else if next.is_some() {
            self.work.busy_s.push(now_s..now_s);
        }
        if self.errand.as_ref().map(|errand| &errand.stop) != next {
            let same_ride = next.and_then(|next| self.ride_under_way_to(next.position));
            if same_ride.is_none() {
                self.count_ride(
                    self.errand.as_ref().map_or(0.0, |errand| errand.ride.metres * self.share_ridden(now_s)),
                );
                self.departure = self.turning_at(now_s);
            }
            self.errand = next.map(|next| self.errand_to(next, same_ride, now_s));
        }
        self.load = load;
    }

    /// Whether it expects to make every pickup among these stops before its shift ends.
    pub fn can_collect_in_shift(&self, stops: &[Stop], now_s: i64) -> bool {
        let is_heading_there = stops.first().is_some_and(|first| self.ride_under_way_to(first.position).is_some());
        let mut from = if is_heading_there { self.departure } else { self.turning_at(now_s) };
        stops.iter().all(|stop| {
            let ride = self.world.rides.ride(self.work.profile, Leg { from: from.place, to: stop.position });
            let stop_s = self.world.usual.at(stop.action).stop_s;
            let errand = Errand::new(from, ride, stop, stop_s, stop.ready_at.map_or(0, Timestamp::as_second));
            from = errand.onward;
            !stop.action.collects() || errand.call.done_s <= self.shift.off_s
        })
    }

    fn errand_to(&self, stop: &Stop, same_ride: Option<Ride>, now_s: i64) -> Errand {
        let order = number_of(stop.order_id.as_str());
        let luck: OrderLuck = self.world.luck[order];
        let ride = same_ride.unwrap_or_else(|| {
            let usual = self.world.rides.ride(self.work.profile, Leg { from: self.departure.place, to: stop.position });
            Ride { seconds: usual.seconds * self.luck.ride_factor * luck.at(stop.action).ride_factor, ..usual }
        });
        let said_ready_s = stop.ready_at.map_or(self.world.day.orders[order].placed_s, Timestamp::as_second);
        let cooked_s = if stop.is_certain { 0 } else { luck.kitchen_delay_s };
        let earliest_s = now_s.max(said_ready_s + if stop.action.collects() { cooked_s } else { 0 });
        Errand::new(self.departure, ride, stop, luck.at(stop.action).stop_s, earliest_s)
    }

    fn ride_under_way_to(&self, place: Position) -> Option<Ride> {
        self.errand.as_ref().filter(|errand| errand.stop.position == place).map(|errand| errand.ride)
    }

    fn turning_at(&self, now_s: i64) -> Departure {
        if now_s < self.departure.leaves_s {
            Departure { collected_s: self.departure.collected_s.map(|_| now_s), ..self.departure }
        } else {
            Departure { place: self.position_at(now_s), leaves_s: now_s, collected_s: None }
        }
    }

    fn count_ride(&mut self, metres: f64) {
        self.work.ridden_m += metres;
        if self.load == Load::Empty {
            self.work.ridden_empty_m += metres;
        }
    }

    fn note_busy_until(&mut self, now_s: i64) {
        if let Some(busy_s) = self.work.busy_s.last_mut() {
            busy_s.end = now_s;
        }
    }
}
