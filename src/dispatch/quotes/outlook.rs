//! When and where each rider will next be free, once it has finished its trip and its share of the queue.

use std::collections::HashSet;

use jiff::Timestamp;

use crate::{
    dispatch::{
        estimates::Schedule,
        matching::{Candidate, Point, Round, head_start_s, suits},
        order::{Dispatch, Eligibility},
        seconds::shifted,
        trip::Trip,
    },
    ids::RiderId,
    spatial::Position,
};

/// How long an order with no drop-off is taken to keep its rider after pickup.
const UNKNOWN_DELIVERY_S: f64 = 900.0;
/// As in matching, a second of empty riding counts for this much beside a second of delay.
const EMPTY_RIDE_SHARE: f64 = 0.5;
/// Each further order that a rider may hold gets it through a queue faster by this share.
const SHARING_GAIN: f64 = 0.15;

/// A time and a place at which a rider could take an order.
#[derive(Clone, Copy)]
pub(super) struct Opening {
    /// The rider's index.
    rider: usize,
    pub position: Position,
    point: Point,
    seconds_per_metre: f64,
    /// From when the outlook was made.
    free_s: f64,
    /// It is for orders whose turn is from the first of these times to before the second.
    turns_s: [f64; 2],
}

/// A rider who could take an order, and the seconds from now until it is free to.
pub(super) struct Prospect<'a> {
    pub rider: &'a Candidate,
    pub position: Position,
    pub free_s: f64,
    cost_s: f64,
}

/// It does not solve as the matcher does. Orders take turns in the order in which they are ready, and each has the rider who
/// could come soonest.
pub struct Outlook {
    made_at: Timestamp,
    riders: Vec<Candidate>,
    openings: Vec<Opening>,
    /// The riders whom the queue will keep busy.
    claimed: HashSet<RiderId>,
}

/// What a search of openings needs of an order.
struct Wanted<'a> {
    order: &'a Dispatch,
    pickup: Point,
    now_s: f64,
    ready_s: f64,
}

/// A busy rider as it will be when its trip is over, with any offer that it has yet to answer.
pub fn once_free(rider: Candidate, trip: &Trip, round: &Round) -> Candidate {
    let ends_at = Schedule::of(&trip.itinerary, rider.position, &round.conditions()).ends_at.unwrap_or(round.now);
    let last_stops = trip.stops().iter().filter(|stop| !stop.action.collects()).count();
    let unknown_s = if last_stops < trip.order_ids.len() { UNKNOWN_DELIVERY_S } else { 0.0 };
    let position = trip.stops().last().map_or(rider.position, |last| last.position);
    Candidate { position, free_at: Some(shifted(ends_at, unknown_s)), ..rider }
}

impl Opening {
    fn first_of(index: usize, rider: &Candidate, round: &Round, made_at: Timestamp) -> Self {
        Self {
            rider: index,
            position: rider.position,
            point: Point::at(rider.position),
            seconds_per_metre: 1.0 / round.speeds.line_mps(round.profile_of(rider)),
            free_s: rider.free_at.map_or(0.0, |free_at| free_at.duration_since(made_at).as_secs_f64()),
            turns_s: [f64::NEG_INFINITY, f64::INFINITY],
        }
    }

    /// When its rider would be at the pickup, and what that costs. `None` if it is out of range.
    fn reach(&self, wanted: &Wanted) -> Option<(f64, f64)> {
        let metres = self.point.distance_m(wanted.pickup);
        let ride_s = metres * self.seconds_per_metre;
        let there_s = self.free_s.max(wanted.now_s) + ride_s;
        (metres <= wanted.order.order.radius_m)
            .then_some((there_s, there_s.max(wanted.ready_s) + EMPTY_RIDE_SHARE * ride_s))
    }
}

impl Outlook {
    /// `riders` are free, or as [`once_free`] gives them. `queue` is the orders that are searching.
    pub fn of(round: &Round, riders: Vec<Candidate>, queue: &[&Dispatch]) -> Self {
        let first_opening = |(index, rider)| Opening::first_of(index, rider, round, round.now);
        let mut latest: Vec<_> = riders.iter().enumerate().map(first_opening).collect();
        let mut outlook = Self { made_at: round.now, riders, openings: Vec::new(), claimed: HashSet::new() };
        let mut turns: Vec<_> = queue.iter().map(|order| (outlook.turn_s(order), *order)).collect();
        turns.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (turn_s, order) in turns {
            let wanted = outlook.wanted(order, round);
            let Some(chosen) = outlook.best(&latest, &wanted, round) else { continue };
            let taken = Opening { turns_s: [chosen.turns_s[0], turn_s], ..chosen };
            latest[chosen.rider] =
                Opening { turns_s: [turn_s, f64::INFINITY], ..outlook.after(&chosen, &wanted, round) };
            outlook.claimed.insert(outlook.riders[chosen.rider].id.clone());
            outlook.openings.push(taken);
        }
        outlook.openings.extend(latest);
        outlook
    }

    pub fn has_work_for(&self, rider: &RiderId) -> bool {
        self.claimed.contains(rider)
    }

    /// The best few for a new order, best first. `free` are riders near it who are free now.
    pub(super) fn prospects<'a>(
        &'a self,
        order: &Dispatch,
        free: &'a [Candidate],
        only: Option<&RiderId>,
        count: usize,
        round: &Round,
    ) -> Vec<Prospect<'a>> {
        let (wanted, turn_s) = (self.wanted(order, round), self.turn_s(order));
        let in_turn = self.openings.iter().filter(|opening| (opening.turns_s[0]..opening.turns_s[1]).contains(&turn_s));
        let foreseen = in_turn.map(|opening| (*opening, &self.riders[opening.rider]));
        let unclaimed = free.iter().filter(|rider| !self.has_work_for(&rider.id));
        let seen_now = unclaimed.map(|rider| (Opening::first_of(0, rider, round, self.made_at), rider));

        let mut best: Vec<Prospect> = Vec::with_capacity(count + 1);
        for (opening, rider) in seen_now.chain(foreseen) {
            let Some((there_s, cost_s)) = opening.reach(&wanted) else { continue };
            let place = best.partition_point(|prospect| prospect.cost_s <= cost_s);
            let is_new = || best.iter().all(|prospect| prospect.rider.id != rider.id);
            if place < count
                && only.is_none_or(|id| *id == rider.id)
                && is_new()
                && self.can_take(rider, there_s, &wanted, round)
            {
                let free_s = (opening.free_s - wanted.now_s).max(0.0);
                best.insert(place, Prospect { rider, position: opening.position, free_s, cost_s });
                best.truncate(count);
            }
        }
        best
    }

    fn since_made_s(&self, time: Timestamp) -> f64 {
        time.duration_since(self.made_at).as_secs_f64()
    }

    fn turn_s(&self, order: &Dispatch) -> f64 {
        self.since_made_s(order.when_ready_from(order.created_at)) - head_start_s(order)
    }

    fn wanted<'a>(&self, order: &'a Dispatch, round: &Round) -> Wanted<'a> {
        let (now_s, ready_s) = (self.since_made_s(round.now), self.since_made_s(order.when_ready_from(round.now)));
        Wanted { order, pickup: Point::at(order.collect_from()), now_s, ready_s }
    }

    fn best(&self, openings: &[Opening], wanted: &Wanted, round: &Round) -> Option<Opening> {
        let (mut best, mut least_s) = (None, f64::INFINITY);
        for opening in openings {
            let Some((there_s, cost_s)) = opening.reach(wanted) else { continue };
            if cost_s < least_s && self.can_take(&self.riders[opening.rider], there_s, wanted, round) {
                (best, least_s) = (Some(*opening), cost_s);
            }
        }
        best
    }

    fn can_take(&self, rider: &Candidate, there_s: f64, Wanted { order, ready_s, .. }: &Wanted, round: &Round) -> bool {
        let pickup_s = || (there_s + round.conditions().wait_for_s(order)).max(*ready_s);
        suits(&order.order, rider)
            && rider.available_until.is_none_or(|shift_end| pickup_s() <= self.since_made_s(shift_end))
            && order.eligibility(&rider.id, round.now, &round.settings) != Eligibility::Barred
    }

    /// A rider's next opening, once it has delivered an order.
    fn after(&self, opening: &Opening, wanted: &Wanted, round: &Round) -> Opening {
        let (order, conditions) = (wanted.order, round.conditions());
        let rider = &self.riders[opening.rider];
        let sets_off_s = opening.free_s.max(wanted.now_s);
        let approach_s = round.speeds.straight_s(round.profile_of(rider), opening.point.distance_m(wanted.pickup));
        let pickup_s = (sets_off_s + approach_s + conditions.wait_for_s(order)).max(wanted.ready_s);
        let carrying_s = if order.destination().is_some() { f64::from(order.carrying_s) } else { UNKNOWN_DELIVERY_S };
        let room = if round.may_share() && order.can_share() { round.settings.room(rider.capacity) } else { 1 };
        let speed_up = 1.0 + SHARING_GAIN * (room - 1) as f64;
        let begins_s = sets_off_s.max(wanted.ready_s).min(pickup_s);
        let free_s = begins_s + (pickup_s - begins_s + carrying_s + conditions.leaving_s()) / speed_up;
        let position = order.destination().unwrap_or(order.collect_from());
        Opening { position, point: Point::at(position), free_s, ..*opening }
    }
}
