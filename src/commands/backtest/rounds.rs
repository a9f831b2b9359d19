//! When rounds of matching run. The service runs them without a pause, which a simulated day cannot afford.

use std::sync::Arc;

use futures_util::FutureExt;

use super::{ground::Ground, ids::at, on_shift::OnShift, scenario::Trips, service::Service, world::World};
use crate::dispatch::{
    matching::{self, Backlog, ORDERS_PER_ROUND, Offering, Pickups, Round, RoundResult, Thread, TripLimits},
    planner::Shape,
    rules::Command,
};

/// A backlog of many pages is gone through once in this long, or in each turn if turns are farther apart.
const LONGEST_PASS_S: i64 = 60;
/// An offer that is declined or lapses brings a turn within this long, as it wakes the service's matcher.
const WAKING_S: i64 = 10;

/// The matcher takes turns, each of one round or more.
pub struct Rounds<'a> {
    world: &'a World<'a>,
    cursor: usize,
    last_turn_s: i64,
    backlog_read_s: i64,
    extra_turn_s: Option<i64>,
}

pub struct Turn {
    pub round: Round,
    /// How many rounds it has.
    pub pages: usize,
    pub covers_all_orders: bool,
}

fn next_multiple(time_s: i64, step_s: i64) -> i64 {
    time_s + (-time_s).rem_euclid(step_s)
}

/// Everything in a simulated day is in memory, so nothing waits and nothing fails.
pub fn at_once<T>(work: impl Future<Output = T>) -> T {
    work.now_or_never().expect("a simulated day waits for nothing")
}

impl<'a> Rounds<'a> {
    pub fn new(world: &'a World<'a>) -> Self {
        Self { world, cursor: 0, last_turn_s: i64::MIN, backlog_read_s: i64::MIN, extra_turn_s: None }
    }

    /// `None` while no order is searching.
    pub fn next_turn_s(&self, service: &Service, now_s: i64) -> Option<i64> {
        let wanted_s = if service.backlog().len() > 0 { now_s } else { service.next_first_look_s()?.max(now_s) };
        let usual_s = next_multiple(wanted_s.max(self.last_turn_s + 1), self.world.scenario.round_s);
        Some(self.extra_turn_s.filter(|extra_s| *extra_s >= now_s).map_or(usual_s, |extra_s| extra_s.min(usual_s)))
    }

    pub fn wake(&mut self, now_s: i64) {
        self.add_turn(next_multiple(now_s, WAKING_S.min(self.world.scenario.round_s)), now_s);
    }

    pub fn add_turn(&mut self, time_s: i64, now_s: i64) {
        let earlier_s = self.extra_turn_s.filter(|extra_s| (now_s..time_s).contains(extra_s));
        self.extra_turn_s = earlier_s.or(Some(time_s));
    }

    pub fn begin_turn(&mut self, service: &Service, now_s: i64) -> Turn {
        (self.last_turn_s, self.extra_turn_s) = (now_s, None);
        let (round_s, new) = (self.world.scenario.round_s, service.count_new(now_s));
        let all_pages = (new + service.backlog().len()).div_ceil(ORDERS_PER_ROUND).max(1);
        let turns_in_a_pass = (LONGEST_PASS_S / round_s).max(1) as usize;
        let pages = all_pages.div_ceil(turns_in_a_pass).max(new.div_ceil(ORDERS_PER_ROUND));
        if pages == all_pages {
            self.cursor = 0;
        }
        let round = Round {
            interval_s: round_s as f64 * all_pages.div_ceil(pages) as f64,
            limits: self.trip_limits(),
            ..Round::new(Arc::clone(&service.settings), at(now_s), service.speeds.clone())
        };
        Turn { round, pages, covers_all_orders: pages == all_pages }
    }

    pub fn adds_to_trips(&self, round: &Round) -> bool {
        round.may_share() && self.world.scenario.trips == Trips::AsInTheService
    }

    /// The service's own round.
    pub fn run(&mut self, round: &Round, service: &Service, riders: &mut OnShift) -> Vec<Command> {
        let now_s = round.now.as_second();
        // With nobody to ask, a round only tells orders why they wait.
        let is_due = riders.can_anyone_be_asked() || self.backlog_read_s + LONGEST_PASS_S <= now_s;
        if is_due {
            self.backlog_read_s = now_s;
        }
        let backlog = if is_due { Backlog::Due } else { Backlog::NotDue };
        let work = async {
            let orders = matching::next_orders(service, &mut self.cursor, round.now, backlog).await?;
            matching::run(round, orders, riders, &self.world.rides, Thread::Callers).await
        };
        let RoundResult { mut commands, waiting } = at_once(work).expect("memory cannot fail");
        commands.extend(waiting.into_iter().filter_map(|order| order.into_command(None)));
        commands
    }

    fn trip_limits(&self) -> TripLimits {
        let ride_step_s = matches!(self.world.day.ground, Ground::Plane { .. }).then_some(60.0);
        match self.world.scenario.trips {
            Trips::AsInTheService => TripLimits { ride_step_s, ..TripLimits::default() },
            Trips::Fixed => TripLimits {
                shape: Shape::PickupsFirst,
                pickups: Pickups::SameRestaurant,
                offering: Offering::AllWithTheFirst,
                ride_step_s,
            },
        }
    }
}
