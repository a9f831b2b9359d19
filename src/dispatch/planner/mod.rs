//! Puts the stops of one rider's orders in order. Every time here is in seconds from now.
//!
//! A sequence is a list of indices into the planner's stops. An order, with any number of stops, joins one at the
//! places where it costs least, which leaves the other stops in the order that they had.

mod revision;
#[cfg(test)]
mod tests;

use std::ops::Range;

use jiff::Timestamp;

pub use self::revision::{Cause, TripRider, revise};
use super::{
    estimates::{Clock, Conditions, StopTimes, Visit},
    order::Dispatch,
    trip::{Leg, Stop, StopAction, stops_of},
};
use crate::{spatial::Position, travel::pace::RiderPace};

/// A second of riding costs this much beside a second by which an order is later.
const RIDE_SHARE: f64 = 1.0;
/// Sums of the same times in another order differ by less than this.
const ROUNDING_S: f64 = 1e-3;

/// A rider as it sets off.
#[derive(Clone, Copy)]
pub struct Departure<'a> {
    pub position: Position,
    pub clock: Clock,
    pub pace: RiderPace,
    pub shift_end: Option<Timestamp>,
    pub max_size: Option<u32>,
    pub conditions: Conditions<'a>,
}

/// Which sequences are allowed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Any,
    /// From its first pickup to its last drop-off, the rider always has an order with it.
    Overlapping,
    /// Every pickup comes before any drop-off.
    PickupsFirst,
}

/// A stop, and the times between which it may be made.
struct PlannedStop {
    stop: Stop,
    times: StopTimes,
    /// How much more is on board after it.
    load_change: i64,
    /// A drop-off after this breaks `max_detour_s` or `deliver_by`, and a pickup after it is past the rider's shift.
    latest_s: f64,
}

/// The lesser is the better.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
pub struct Score {
    /// By how much, summed over the stops, the rider has more on board than it can carry.
    pub overload: i64,
    /// By how much, in all, stops are later than they may be.
    pub overdue_s: f64,
    cost_s: f64,
}

pub struct Planner {
    entries: Vec<PlannedStop>,
    /// Each order's stops.
    orders: Vec<Range<usize>>,
    /// A row from each stop and then one from the departure, with a column to each stop.
    rides_s: Vec<f64>,
    clock: Clock,
    /// How much more the rider can take on board as it sets off.
    room: i64,
    /// The stops that were in order already.
    pub kept: Vec<usize>,
}

impl Planner {
    /// Of `planned`, the stops of those orders that still have just those stops are kept.
    pub fn new(departure: &Departure, orders: &[&Dispatch], planned: &[Stop], ride_s: impl Fn(Leg) -> f64) -> Self {
        let (mut entries, mut ranges) = (Vec::with_capacity(2 * orders.len()), Vec::with_capacity(orders.len()));
        for order in orders {
            let first = entries.len();
            let times_at = |stop: &Stop| departure.conditions.times_at(stop, departure.pace);
            let as_planned = |stop: Stop| {
                let load_change = if stop.action.collects() { size_of(order) } else { -size_of(order) };
                PlannedStop { times: times_at(&stop), load_change, latest_s: f64::MAX, stop }
            };
            entries.extend(stops_of(order).map(as_planned));
            ranges.push(first..entries.len());
        }
        let ends = entries.iter().map(|entry| entry.stop.position);
        let mut rides_s = Vec::with_capacity((entries.len() + 1) * entries.len());
        for from in ends.clone().chain([departure.position]) {
            rides_s.extend(ends.clone().map(|to| if from == to { 0.0 } else { ride_s(Leg { from, to }) }));
        }
        let kept = still_in_order(&entries, &ranges, planned);
        let on_board: i64 = orders.iter().filter(|order| order.state.is_carried()).map(|order| size_of(order)).sum();
        let room = departure.max_size.map_or(i64::MAX / 2, i64::from) - on_board;
        let mut planner = Self { entries, orders: ranges, rides_s, clock: departure.clock, room, kept };
        planner.set_limits(departure, orders);
        planner
    }

    fn set_limits(&mut self, departure: &Departure, orders: &[&Dispatch]) {
        let from_now_s = |time: Timestamp| time.duration_since(departure.conditions.now).as_secs_f64();
        for (index, order) in orders.iter().enumerate() {
            let alone_s = order.sharing().map_or_else(|| self.alone_s(index), |sharing| from_now_s(sharing.alone_at));
            for entry in &mut self.entries[self.orders[index].clone()] {
                entry.latest_s = match entry.stop.action {
                    StopAction::Pickup => departure.shift_end.map_or(f64::MAX, from_now_s),
                    StopAction::Dropoff => {
                        let detour_s = f64::from(departure.conditions.settings.max_detour_s);
                        alone_s + detour_s.min(slack_s(alone_s, entry.stop.due_at.map(from_now_s)))
                    }
                    StopAction::Return => f64::MAX,
                };
            }
        }
        // A stop that is past its limit already may stay as late as it is, and no later.
        for (index, visit) in self.visits(&self.kept, 0.0).collect::<Vec<_>>() {
            self.entries[index].latest_s = self.entries[index].latest_s.max(visit.done_s);
        }
    }

    /// False if some ride could not be timed.
    pub fn is_timed(&self) -> bool {
        self.rides_s.iter().all(|ride_s| ride_s.is_finite())
    }

    pub fn stop(&self, index: usize) -> &Stop {
        &self.entries[index].stop
    }

    pub fn times_at(&self, index: usize) -> StopTimes {
        self.entries[index].times
    }

    pub fn stops(&self, sequence: &[usize]) -> Vec<Stop> {
        sequence.iter().map(|&index| self.stop(index).clone()).collect()
    }

    /// When the rider would finish an order, had it no other.
    pub fn alone_s(&self, order: usize) -> f64 {
        let alone: Vec<_> = self.orders[order].clone().collect();
        self.visits(&alone, 0.0).last().map_or(0.0, |(_, visit)| visit.done_s)
    }

    /// Each stop of a sequence with its times, for a rider who sets off `late_s` late.
    pub fn visits(&self, sequence: &[usize], late_s: f64) -> impl Iterator<Item = (usize, Visit)> {
        let (mut clock, mut from) = (self.clock, self.entries.len());
        clock.leaves_s += late_s;
        sequence.iter().map(move |&to| {
            let ride_s = self.rides_s[std::mem::replace(&mut from, to) * self.entries.len() + to];
            (to, clock.visit(&self.entries[to].stop, self.entries[to].times, ride_s))
        })
    }

    pub fn score(&self, sequence: &[usize]) -> Score {
        let (mut score, mut room) = (Score::default(), self.room);
        for (index, visit) in self.visits(sequence, 0.0) {
            let PlannedStop { stop, load_change, latest_s, .. } = &self.entries[index];
            room -= load_change;
            score.overload += (-room).max(0);
            score.overdue_s += (visit.done_s - latest_s - ROUNDING_S).max(0.0);
            score.cost_s += RIDE_SHARE * visit.ride_s;
            if stop.action == StopAction::Dropoff {
                score.cost_s += visit.done_s;
            }
        }
        score
    }

    /// The kept stops with those of every other order added. `None` if no sequence has that shape.
    pub fn complete(&self, shape: Shape) -> Option<Vec<usize>> {
        let mut missing = self.orders.iter().filter(|own| !own.is_empty() && !self.kept.contains(&own.start));
        missing.try_fold(self.kept.clone(), |sequence, own| self.insert(&sequence, own, shape))
    }

    /// Moves one order at a time to where it costs least, until none gains by moving.
    pub fn improve(&self, mut sequence: Vec<usize>) -> Vec<usize> {
        loop {
            let score = self.score(&sequence);
            let moved = |own: &Range<usize>| {
                let others: Vec<_> = sequence.iter().copied().filter(|index| !own.contains(index)).collect();
                self.insert(&others, own, Shape::Any).filter(|moved| self.score(moved) < score)
            };
            match self.orders.iter().filter(|own| !own.is_empty()).find_map(moved) {
                Some(better) => sequence = better,
                None => return sequence,
            }
        }
    }

    /// Of sequences that cost the same, the one in which the new order comes latest.
    fn insert(&self, sequence: &[usize], own: &Range<usize>, shape: Shape) -> Option<Vec<usize>> {
        let (mut best, mut best_score) = (Vec::new(), None);
        let mut trial = Vec::with_capacity(sequence.len() + own.len());
        for_each_merge(&mut trial, sequence, own.clone(), &mut |trial| {
            if !self.has_shape(trial, shape) {
                return;
            }
            let score = self.score(trial);
            if best_score.is_none_or(|best_score| score < best_score) {
                trial.clone_into(&mut best);
                best_score = Some(score);
            }
        });
        best_score.map(|_| best)
    }

    fn has_shape(&self, sequence: &[usize], shape: Shape) -> bool {
        let collects = |index: &usize| self.stop(*index).action.collects();
        match shape {
            Shape::Any => true,
            Shape::PickupsFirst => sequence.is_sorted_by_key(|index| !collects(index)),
            Shape::Overlapping => {
                // Counted from the end, when the rider has nothing.
                let mut carried = 0;
                sequence.iter().rev().enumerate().all(|(from_end, index)| {
                    let leaves_with_nothing = carried == 0 && from_end > 0;
                    carried += if collects(index) { -1 } else { 1 };
                    !leaves_with_nothing
                })
            }
        }
    }
}

fn size_of(order: &Dispatch) -> i64 {
    i64::from(order.order.size.unwrap_or(0))
}

/// How long sharing may delay an order that would be delivered at `alone_s`. Rides vary, so some time is kept in hand.
fn slack_s(alone_s: f64, due_s: Option<f64>) -> f64 {
    const IN_HAND_S: f64 = 120.0;
    due_s.filter(|due_s| alone_s <= *due_s).map_or(f64::INFINITY, |due_s| (due_s - IN_HAND_S - alone_s).max(0.0))
}

/// Visits each way to follow `start` with the stops of both lists, keeping each list's own order. The ways in which the
/// new stops come latest are first.
fn for_each_merge(start: &mut Vec<usize>, old: &[usize], new: Range<usize>, visit: &mut impl FnMut(&[usize])) {
    let length = start.len();
    if new.is_empty() {
        start.extend_from_slice(old);
        visit(start);
    } else {
        for before in (0..=old.len()).rev() {
            start.truncate(length);
            start.extend_from_slice(&old[..before]);
            start.push(new.start);
            for_each_merge(start, &old[before..], new.start + 1..new.end, visit);
        }
    }
    start.truncate(length);
}

fn still_in_order(entries: &[PlannedStop], orders: &[Range<usize>], planned: &[Stop]) -> Vec<usize> {
    let index_of = |stop: &Stop| entries.iter().position(|entry| entry.stop == *stop);
    let mut kept: Vec<usize> = planned.iter().filter_map(index_of).collect();
    for own in orders {
        if !own.clone().all(|index| kept.contains(&index)) {
            kept.retain(|index| !own.contains(index));
        }
    }
    kept
}
