//! Plays an instance through the service's own lifecycle, trips and matching, on a simulated clock.
//!
//! The matcher knows what it would in production, the ends of shifts included. A courier still declines an order that
//! it could not pick up in time, since travel here takes whole minutes. No order expires, and any courier is in range.

use std::collections::HashMap;

use futures_util::FutureExt;
use jiff::Timestamp;

use super::{
    courier::{Call, Courier},
    instance::Instance,
    on_shift::OnShift,
};
use crate::{
    dispatch::{
        Context, Dispatch, Order, Stop, Transition,
        matching::{Decision, ORDERS_PER_SOLVE, Round},
    },
    fleet::{MAX_RADIUS_M, Policy, Settings},
};

#[derive(Debug, Clone, Copy)]
pub struct Rules {
    pub policy: Policy,
    /// Between decisions.
    pub round_s: i64,
    pub max_orders: u8,
    /// The instances' own rules: a trip is from one restaurant, and does not change once it has been accepted.
    pub has_fixed_trips: bool,
}

/// A day as it went.
pub struct Day<'a> {
    pub(super) instance: &'a Instance,
    /// For each courier, the stops that it made.
    pub(super) calls: Vec<Vec<Call>>,
    /// For each order, when a courier accepted it.
    pub(super) assigned_s: Vec<i64>,
    pub(super) ridden_m: f64,
    pub(super) ridden_empty_m: f64,
}

/// Orders that are offered to a courier together, by their places among those that wait.
struct Offer {
    orders: Vec<usize>,
    courier: usize,
    stops: Vec<Stop>,
}

struct Play<'a> {
    instance: &'a Instance,
    rules: Rules,
    settings: &'a Settings,
    couriers: Vec<Courier<'a>>,
    /// Oldest first.
    waiting: Vec<Dispatch>,
    assigned_s: Vec<i64>,
}

pub(super) fn at(seconds: i64) -> Timestamp {
    Timestamp::from_second(seconds).unwrap_or_default()
}

pub(super) fn numbered<Id: std::str::FromStr<Err: std::fmt::Debug>>(number: usize) -> Id {
    number.to_string().parse().expect("digits are a valid id")
}

pub(super) fn number_of(id: &str) -> usize {
    id.parse().expect("every id is a number")
}

impl<'a> Day<'a> {
    /// `on_order` is called as each order is placed.
    pub fn play(instance: &'a Instance, rules: Rules, on_order: impl Fn()) -> Self {
        let settings = Settings {
            matching: rules.policy,
            max_orders: rules.max_orders,
            speed_mps: Some(instance.metres_per_minute / 60.0),
            handover_s: ((instance.pickup_s + instance.dropoff_s) / 4) as u32,
            ..Settings::default()
        };
        let couriers = (0..instance.couriers.len()).map(|number| Courier::new(number, instance, &settings)).collect();
        let assigned_s = vec![0; instance.orders.len()];
        let mut play = Play { instance, rules, settings: &settings, couriers, waiting: Vec::new(), assigned_s };
        let mut meals = instance.orders.iter().enumerate().peekable();
        let last_s = instance.couriers.iter().map(|shift| shift.off_s).max().unwrap_or(0);
        for now_s in (0..=last_s).step_by(rules.round_s as usize) {
            while let Some((number, _)) = meals.next_if(|(_, meal)| meal.placed_s <= now_s) {
                play.place(number);
                on_order();
            }
            play.ride_until(now_s);
            // As in the service, a round that made offers is followed at once by another.
            while play.round(now_s) {}
        }
        play.ride_until(i64::MAX);
        Self {
            instance,
            assigned_s: play.assigned_s,
            ridden_m: play.couriers.iter().map(|courier| courier.ridden_m).sum(),
            ridden_empty_m: play.couriers.iter().map(|courier| courier.ridden_empty_m).sum(),
            calls: play.couriers.into_iter().map(|courier| courier.calls).collect(),
        }
    }
}

impl Play<'_> {
    fn place(&mut self, number: usize) {
        let meal = &self.instance.orders[number];
        let order = Order {
            restaurant_id: Some(numbered(meal.restaurant)),
            dropoff: Some(meal.diner),
            ready_at: Some(at(meal.ready_s.max(meal.placed_s))),
            radius_m: MAX_RADIUS_M,
            ..Order::at(self.instance.restaurants[meal.restaurant].position)
        };
        let riders = HashMap::new();
        let context = Context::new(at(meal.placed_s), self.settings, &riders);
        self.waiting.push(Transition::place(numbered(number), order, String::new(), &context).dispatch);
    }

    fn ride_until(&mut self, now_s: i64) {
        for courier in &mut self.couriers {
            courier.ride_until(now_s);
        }
    }

    /// Returns whether any offer was made.
    fn round(&mut self, now_s: i64) -> bool {
        let mut offered = false;
        for start in (0..self.waiting.len()).step_by(ORDERS_PER_SOLVE) {
            let page = start..self.waiting.len().min(start + ORDERS_PER_SOLVE);
            for Offer { orders, courier, stops } in self.choose(&self.waiting[page], now_s) {
                let together: Vec<_> = orders.iter().map(|order| &self.waiting[start + order]).collect();
                for (order, answered) in orders.iter().zip(self.couriers[courier].answer(&together, &stops, now_s)) {
                    self.assigned_s[number_of(answered.order_id.as_str())] = now_s;
                    self.waiting[start + order] = answered;
                }
                offered = true;
            }
        }
        self.waiting.retain(|dispatch| dispatch.holder().is_none());
        offered
    }

    /// The service's own round.
    fn choose(&self, orders: &[Dispatch], now_s: i64) -> Vec<Offer> {
        let round = Round::by_line(self.settings, at(now_s), self.rules.round_s as f64);
        let round = Round { has_fixed_trips: self.rules.has_fixed_trips, ..round };
        let adds_to_trips = round.may_share() && !self.rules.has_fixed_trips;
        let mut on_shift = OnShift::at(now_s, &self.couriers, self.settings, adds_to_trips);
        if !on_shift.can_anyone_be_asked() {
            return Vec::new();
        }
        let candidates = round.candidates(orders, &mut on_shift).now_or_never().and_then(Result::ok);
        let riders = candidates.expect("simulated couriers are found at once").riders;
        let times = round.times_by_line(orders, &riders);
        let decisions = if round.may_share() {
            // The instance's travel times stand in for roads.
            round
                .plan_sharing(orders, &riders, &times, &|_, from, to| self.instance.travel_s(from, to) as f64)
                .decisions
        } else {
            round.plan(orders, &riders, &times)
        };
        let as_offer = |(index, decision): (usize, Decision)| match decision {
            Decision::Offer(rider) => {
                let (courier, stops) = (number_of(riders[rider].id.as_str()), orders[index].stops().collect());
                Some(Offer { orders: vec![index], courier, stops })
            }
            Decision::Share(proposal) if proposal.orders[0].0 == orders[index].order_id => {
                let place_of = |(id, _): &(_, _)| orders.iter().position(|order| order.order_id == *id);
                let (courier, stops) = (number_of(proposal.rider.as_str()), proposal.stops.clone());
                Some(Offer { orders: proposal.orders.iter().filter_map(place_of).collect(), courier, stops })
            }
            Decision::Share(_) | Decision::Wait(_) => None,
        };
        decisions.into_iter().enumerate().filter_map(as_offer).collect()
    }
}
