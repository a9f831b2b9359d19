//! Who should be offered what: a pure function of orders, riders and time.

use std::collections::{BTreeMap, HashSet};

use jiff::{SignedDuration, Timestamp};
use pathfinding::{kuhn_munkres::kuhn_munkres_min, matrix::Matrix};

use super::{Dispatch, State};
use crate::{
    fleet::{Policy, Settings, Traits},
    ids::RiderId,
    spatial::Position,
};

/// Solving takes time that grows with the cube of this.
pub const ORDERS_PER_SOLVE: usize = 200;
/// An order considers this many riders, and one more for each order that competes for them from close by.
const CANDIDATES: usize = 10;
const MAX_CANDIDATES: usize = 100;
const CLOSE_BY_M: f64 = 500.0;
/// A second of empty riding costs this much beside a second of delay, since it delays the rider's next order.
const EMPTY_RIDE_SHARE: f64 = 0.5;
/// Allowed on top of each ride, since travel times are estimates and a rider who is early delays nobody.
const SPARE_S: f64 = 90.0;
/// A rider who means to accept has done so by then, however long the offer stands.
const SLOW_ANSWER_S: u32 = 30;
/// An order's claim on scarce riders grows with its wait, and after this long mostly with the square of it.
const PATIENCE_S: f64 = 600.0;
/// A busy rider is waited for if it should be free between these times from now. One that is later has stalled.
pub const FINISHING: [SignedDuration; 2] = [SignedDuration::from_mins(-2), SignedDuration::from_mins(10)];

const UNSERVED_S: f64 = 1e7;
const FORBIDDEN: i64 = 1 << 50;

#[derive(Debug, Clone)]
pub struct Candidate {
    pub id: RiderId,
    pub position: Position,
    pub traits: Traits,
    /// For a busy rider, when it should be free at `position`.
    pub free_at: Option<Timestamp>,
}

/// Indexes of an order and of the rider to offer it to.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pairing {
    pub order: usize,
    pub rider: usize,
    pub distance_m: f64,
}

pub struct Round<'a> {
    pub settings: &'a Settings,
    pub now: Timestamp,
    /// How long it may be until the next round.
    pub interval_s: f64,
}

/// How many of its nearest free riders each order considers.
pub fn candidates_wanted(orders: &[Dispatch]) -> Vec<usize> {
    let rivals = |own: &Dispatch| {
        orders.iter().filter(|other| own.order.pickup.distance_m(other.order.pickup) <= CLOSE_BY_M).count()
    };
    orders.iter().map(|order| MAX_CANDIDATES.min(CANDIDATES - 1 + rivals(order))).collect()
}

impl Round<'_> {
    /// The offers to make now. `orders` are oldest first.
    pub fn plan(&self, orders: &[Dispatch], riders: &[Candidate]) -> Vec<Pairing> {
        let wanted = candidates_wanted(orders).into_iter().enumerate();
        let shortlists: Vec<_> =
            wanted.map(|(index, wanted)| self.shortlist(index, &orders[index], riders, wanted)).collect();
        if self.settings.matching == Policy::Nearest {
            let mut taken = HashSet::new();
            return shortlists
                .iter()
                .filter_map(|list| list.iter().find(|pair| taken.insert(pair.rider)))
                .copied()
                .collect();
        }
        let mut pairs = self.solve(&shortlists, orders, riders);
        // The rest are planned afresh next round, when more is known.
        pairs.retain(|pair| {
            riders[pair.rider].free_at.is_none() && self.must_leave(&orders[pair.order], pair.distance_m)
        });
        pairs
    }

    /// The nearest free riders that the order can have, nearest first, then the nearest that are finishing.
    fn shortlist(&self, index: usize, dispatch: &Dispatch, riders: &[Candidate], wanted: usize) -> Vec<Pairing> {
        let order = &dispatch.order;
        let time_left_s = self.seconds_until(Some(dispatch.search_expires_at));
        let mut lists = [Vec::new(), Vec::new()];
        for (rider, candidate) in riders.iter().enumerate() {
            let is_busy = candidate.free_at.is_some();
            let distance_m = order.pickup.distance_m(candidate.position);
            if distance_m <= order.radius_m
                && (!is_busy || (self.settings.matching == Policy::Optimal && self.busy_s(candidate) < time_left_s))
                && candidate.traits.satisfy(order.vehicle.as_ref(), &order.tags)
                && dispatch.pass_by(&candidate.id).is_none()
            {
                lists[usize::from(is_busy)].push(Pairing { order: index, rider, distance_m });
            }
        }
        let nearer = |a: &Pairing, b: &Pairing| a.distance_m.total_cmp(&b.distance_m).then(a.rider.cmp(&b.rider));
        for list in &mut lists {
            if list.len() > wanted {
                list.select_nth_unstable_by(wanted, nearer);
                list.truncate(wanted);
            }
            list.sort_unstable_by(nearer);
        }
        lists.concat()
    }

    /// The assignment of least total cost. Each order has a spare column, which stands for going without.
    fn solve(&self, shortlists: &[Vec<Pairing>], orders: &[Dispatch], riders: &[Candidate]) -> Vec<Pairing> {
        let mut columns = BTreeMap::new();
        for pair in shortlists.iter().flatten() {
            let next = columns.len();
            columns.entry(pair.rider).or_insert(next);
        }
        if columns.is_empty() {
            return Vec::new();
        }
        let in_ms = |seconds: f64| (seconds * 1000.0) as i64;
        let mut costs = Matrix::new(orders.len(), columns.len() + orders.len(), FORBIDDEN);
        for (row, (dispatch, list)) in orders.iter().zip(shortlists).enumerate() {
            for pair in list {
                costs[(row, columns[&pair.rider])] = in_ms(self.cost_s(dispatch, &riders[pair.rider], pair.distance_m));
            }
            // An order that can still wait keeps no rider from one that cannot.
            let is_pressing = list.first().is_some_and(|nearest| self.must_leave(dispatch, nearest.distance_m));
            let unserved_s = if is_pressing { UNSERVED_S + self.urgency_s(dispatch) } else { UNSERVED_S / 2.0 };
            costs[(row, columns.len() + row)] = in_ms(unserved_s);
        }
        let chosen = kuhn_munkres_min(&costs).1.into_iter().zip(shortlists);
        chosen.filter_map(|(column, list)| list.iter().find(|pair| columns[&pair.rider] == column)).copied().collect()
    }

    fn seconds_until(&self, time: Option<Timestamp>) -> f64 {
        time.map_or(0.0, |time| time.duration_since(self.now).as_secs_f64().max(0.0))
    }

    fn busy_s(&self, rider: &Candidate) -> f64 {
        rider.free_at.map_or(0.0, |_| self.seconds_until(rider.free_at) + SPARE_S)
    }

    fn cost_s(&self, dispatch: &Dispatch, rider: &Candidate, distance_m: f64) -> f64 {
        let until_pickup_s = (self.busy_s(rider) + approach_s(distance_m, self.settings))
            .max(self.seconds_until(dispatch.order.ready_at));
        until_pickup_s + EMPTY_RIDE_SHARE * self.settings.travel_s(distance_m)
    }

    fn urgency_s(&self, Dispatch { order, created_at, .. }: &Dispatch) -> f64 {
        let since = order.ready_at.map_or(*created_at, |ready_at| ready_at.max(*created_at));
        let waited_s = self.now.duration_since(since).as_secs_f64().max(0.0);
        (waited_s + waited_s * waited_s / PATIENCE_S).min(UNSERVED_S)
    }

    fn must_leave(&self, dispatch: &Dispatch, distance_m: f64) -> bool {
        dispatch.notice_s(distance_m, self.settings) + self.interval_s >= self.seconds_until(dispatch.order.ready_at)
    }
}

/// From setting off to having the order in hand.
fn approach_s(distance_m: f64, settings: &Settings) -> f64 {
    settings.travel_s(distance_m) + SPARE_S + f64::from(settings.handover_s)
}

fn shifted(time: Timestamp, seconds: f64) -> Timestamp {
    time.checked_add(SignedDuration::from_secs_f64(seconds)).unwrap_or(time)
}

impl Dispatch {
    /// How long before `ready_at` a rider this far away must be asked.
    fn notice_s(&self, distance_m: f64, settings: &Settings) -> f64 {
        let answer_s = if self.order.auto_accept { 0 } else { settings.offer_ttl_s.min(SLOW_ANSWER_S) };
        f64::from(answer_s) + approach_s(distance_m, settings)
    }

    /// From when the matcher must look at it. An order for much later waits until its farthest rider might be asked.
    pub(super) fn wake_at(&self, settings: &Settings) -> Option<Timestamp> {
        match (self.state, self.order.ready_at) {
            (State::Searching, Some(ready_at)) if settings.matching == Policy::Optimal => {
                Some(shifted(ready_at, -self.notice_s(self.order.radius_m, settings) - 1.0))
            }
            (State::Searching, _) => Some(Timestamp::UNIX_EPOCH),
            _ => self.offer_expires_at,
        }
    }

    /// When its rider should be free at the drop-off, judging by the last step that it reported.
    pub fn rider_free_at(&self, settings: &Settings) -> Option<Timestamp> {
        let (order, handover_s) = (&self.order, f64::from(settings.handover_s));
        let picked_up_at = match self.state {
            State::PickedUp => self.updated_at,
            State::Assigned => {
                let arrival = shifted(self.updated_at, settings.travel_s(self.distance_m?) + handover_s);
                order.ready_at.map_or(arrival, |ready_at| ready_at.max(arrival))
            }
            _ => return None,
        };
        Some(shifted(picked_up_at, settings.travel_s(order.pickup.distance_m(order.dropoff?)) + 3.0 * handover_s))
    }

    /// Its rider, as it will be once it has finished.
    pub fn finishing_rider(&self, traits: Traits, settings: &Settings) -> Option<Candidate> {
        let free_at = Some(self.rider_free_at(settings)?);
        Some(Candidate { id: self.rider_id.clone()?, position: self.order.dropoff?, traits, free_at })
    }
}

#[cfg(test)]
mod tests;
