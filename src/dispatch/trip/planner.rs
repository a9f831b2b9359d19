//! Puts the stops of one rider's orders in order. Every time here is in seconds from now.
//!
//! A sequence is a list of indices into the planner's stops. An order joins one at the places where it costs least,
//! which leaves the other stops in the order that they had.

use std::ops::Range;

use jiff::Timestamp;

use super::{
    Stop, StopAction,
    clock::{Clock, Visit},
    seconds_until,
};
use crate::{dispatch::Dispatch, fleet::Settings, spatial::Position};

/// A second of riding costs this much beside a second by which an order is later.
const RIDE_SHARE: f64 = 1.0;
/// Sums of the same times in another order differ by less than this.
const ROUNDING_S: f64 = 1e-3;

/// Where and when a rider sets off.
#[derive(Clone, Copy)]
pub struct Outset<'a> {
    pub position: Position,
    pub leaves_at: Option<Timestamp>,
    pub shift_end: Option<Timestamp>,
    pub now: Timestamp,
    pub settings: &'a Settings,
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

struct Errand {
    stop: Stop,
    ready_s: f64,
    /// A drop-off after this breaks `max_detour_s`, and a pickup after it is past the rider's shift.
    latest_s: f64,
}

/// The lesser is the better.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
pub struct Score {
    /// By how much, in all, stops are later than they may be.
    pub overdue_s: f64,
    cost_s: f64,
}

pub struct Planner {
    errands: Vec<Errand>,
    /// Each order's errands.
    orders: Vec<Range<usize>>,
    /// A row from each errand and then one from the outset, with a column to each errand.
    rides_s: Vec<f64>,
    clock: Clock,
    /// The stops that were in order already.
    pub kept: Vec<usize>,
}

impl Planner {
    /// Of `planned`, the stops of those orders that still have just those stops are kept.
    pub fn new(
        outset: &Outset,
        orders: &[&Dispatch],
        planned: &[Stop],
        ride_s: impl Fn(Position, Position) -> f64,
    ) -> Self {
        let (mut errands, mut ranges) = (Vec::with_capacity(2 * orders.len()), Vec::with_capacity(orders.len()));
        for order in orders {
            let first = errands.len();
            let as_errand =
                |stop: Stop| Errand { ready_s: seconds_until(stop.ready_at, outset.now), latest_s: f64::MAX, stop };
            errands.extend(order.stops().map(as_errand));
            ranges.push(first..errands.len());
        }
        let ends = errands.iter().map(|errand| errand.stop.position);
        let mut rides_s = Vec::with_capacity((errands.len() + 1) * errands.len());
        for from in ends.clone().chain([outset.position]) {
            rides_s.extend(ends.clone().map(|to| if from == to { 0.0 } else { ride_s(from, to) }));
        }
        let clock = Clock::starting_at(seconds_until(outset.leaves_at, outset.now), outset.settings);
        let kept = still_in_order(&errands, &ranges, planned);
        let mut planner = Self { errands, orders: ranges, rides_s, clock, kept };
        planner.set_limits(outset, orders);
        planner
    }

    fn set_limits(&mut self, outset: &Outset, orders: &[&Dispatch]) {
        let from_now_s = |time: Timestamp| time.duration_since(outset.now).as_secs_f64();
        for (index, order) in orders.iter().enumerate() {
            let alone_s = order.sharing().map_or_else(|| self.alone_s(index), |sharing| from_now_s(sharing.alone_at));
            for errand in &mut self.errands[self.orders[index].clone()] {
                errand.latest_s = match errand.stop.action {
                    StopAction::Pickup => outset.shift_end.map_or(f64::MAX, from_now_s),
                    StopAction::Dropoff => alone_s + f64::from(outset.settings.max_detour_s),
                };
            }
        }
        // A stop that is past its limit already may stay as late as it is, and no later.
        for (errand, visit) in self.visits(&self.kept, 0.0).collect::<Vec<_>>() {
            self.errands[errand].latest_s = self.errands[errand].latest_s.max(visit.handover_s);
        }
    }

    /// False if some ride could not be timed.
    pub fn is_timed(&self) -> bool {
        self.rides_s.iter().all(|ride_s| ride_s.is_finite())
    }

    pub fn stop(&self, errand: usize) -> &Stop {
        &self.errands[errand].stop
    }

    /// The sequence in which the rider delivers this order and no other.
    pub fn alone(&self, order: usize) -> Vec<usize> {
        self.orders[order].clone().collect()
    }

    /// When that sequence ends.
    pub fn alone_s(&self, order: usize) -> f64 {
        self.visits(&self.alone(order), 0.0).last().map_or(0.0, |(_, visit)| visit.handover_s)
    }

    /// Each errand of a sequence with its times, for a rider who sets off `late_s` late.
    pub fn visits(&self, sequence: &[usize], late_s: f64) -> impl Iterator<Item = (usize, Visit)> {
        let (mut clock, mut from) = (self.clock, self.errands.len());
        clock.leaves_s += late_s;
        sequence.iter().map(move |&to| {
            let ride_s = self.rides_s[std::mem::replace(&mut from, to) * self.errands.len() + to];
            (to, clock.visit(&self.errands[to].stop, self.errands[to].ready_s, ride_s))
        })
    }

    pub fn score(&self, sequence: &[usize]) -> Score {
        let mut score = Score::default();
        for (errand, visit) in self.visits(sequence, 0.0) {
            let Errand { stop, latest_s, .. } = &self.errands[errand];
            score.overdue_s += (visit.handover_s - latest_s - ROUNDING_S).max(0.0);
            score.cost_s += RIDE_SHARE * visit.ride_s;
            if stop.action == StopAction::Dropoff {
                score.cost_s += visit.handover_s;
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
                let others: Vec<_> = sequence.iter().copied().filter(|errand| !own.contains(errand)).collect();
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
        for first_at in (0..=sequence.len()).rev() {
            let last_second_at = if own.len() == 2 { sequence.len() } else { first_at };
            for second_at in (first_at..=last_second_at).rev() {
                trial.clear();
                trial.extend_from_slice(&sequence[..first_at]);
                trial.push(own.start);
                trial.extend_from_slice(&sequence[first_at..second_at]);
                trial.extend(own.clone().skip(1));
                trial.extend_from_slice(&sequence[second_at..]);
                if !self.has_shape(&trial, shape) {
                    continue;
                }
                let score = self.score(&trial);
                if best_score.is_none_or(|best_score| score < best_score) {
                    best.clone_from(&trial);
                    best_score = Some(score);
                }
            }
        }
        best_score.map(|_| best)
    }

    fn has_shape(&self, sequence: &[usize], shape: Shape) -> bool {
        let is_dropoff = |errand: &usize| self.stop(*errand).action == StopAction::Dropoff;
        match shape {
            Shape::Any => true,
            Shape::PickupsFirst => sequence.is_sorted_by_key(is_dropoff),
            Shape::Overlapping => {
                // Counted from the end, when the rider has nothing.
                let mut carried = 0;
                sequence.iter().rev().enumerate().all(|(from_end, errand)| {
                    let leaves_with_nothing = carried == 0 && from_end > 0;
                    carried += if is_dropoff(errand) { 1 } else { -1 };
                    !leaves_with_nothing
                })
            }
        }
    }
}

fn still_in_order(errands: &[Errand], orders: &[Range<usize>], planned: &[Stop]) -> Vec<usize> {
    let errand_of = |stop: &Stop| errands.iter().position(|errand| errand.stop.is_same_as(stop));
    let mut kept: Vec<usize> = planned.iter().filter_map(errand_of).collect();
    for own in orders {
        if !own.clone().all(|errand| kept.contains(&errand)) {
            kept.retain(|errand| !own.contains(errand));
        }
    }
    kept
}
