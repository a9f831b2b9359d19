//! Plays an instance through the service's own lifecycle and matching, on a simulated clock.
//!
//! The matcher knows what it would in production, the ends of shifts included. A courier still declines an order that
//! it could not pick up in time, since travel here takes whole minutes. No order expires, and any courier is in range.

use std::collections::HashMap;

use futures_util::FutureExt;
use jiff::Timestamp;

use super::{
    couriers::{Courier, OnShift, Trip},
    instance::{Instance, Meal},
};
use crate::{
    dispatch::{
        Action, Context, Dispatch, Order, RiderFacts, Transition,
        matching::{Decision, ORDERS_PER_SOLVE, Round},
    },
    fleet::{MAX_RADIUS_M, Policy, Settings},
};

pub struct Day<'a> {
    instance: &'a Instance,
    settings: Settings,
    step_s: i64,
    couriers: Vec<Courier<'a>>,
    /// Oldest first.
    waiting: Vec<Dispatch>,
    /// For each delivered order: its avoidable delay in minutes, and the empty ride in metres.
    delivered: Vec<(f64, f64)>,
}

fn at(seconds: i64) -> Timestamp {
    Timestamp::from_second(seconds).unwrap_or_default()
}

fn numbered<Id: std::str::FromStr<Err: std::fmt::Debug>>(number: usize) -> Id {
    number.to_string().parse().expect("digits are a valid id")
}

impl<'a> Day<'a> {
    pub fn play(instance: &'a Instance, matching: Policy, step_s: i64) -> Self {
        let settings = Settings {
            matching,
            speed_mps: Some(instance.metres_per_minute / 60.0),
            handover_s: ((instance.pickup_s + instance.dropoff_s) / 4) as u32,
            ..Settings::default()
        };
        let shifts = instance.couriers.iter().enumerate();
        let couriers = shifts
            .map(|(number, shift)| Courier { id: numbered(number), shift, position: shift.start, trip: None })
            .collect();
        let mut day = Self { instance, settings, step_s, couriers, waiting: Vec::new(), delivered: Vec::new() };
        let mut meals = instance.orders.iter().enumerate().peekable();
        let last_s = instance.couriers.iter().map(|shift| shift.off_s).max().unwrap_or(0);
        for now_s in (0..=last_s).step_by(step_s as usize) {
            while let Some((number, meal)) = meals.next_if(|(_, meal)| meal.placed_s <= now_s) {
                day.place(number, meal);
            }
            day.ride(now_s);
            // As in the service, a round that made offers is followed at once by another.
            while day.round(now_s) {}
        }
        day
    }

    fn place(&mut self, number: usize, meal: &Meal) {
        let order = Order {
            dropoff: Some(meal.diner),
            ready_at: Some(at(meal.ready_s.max(meal.placed_s))),
            radius_m: MAX_RADIUS_M,
            ..Order::at(meal.restaurant)
        };
        let context =
            Context { now: at(meal.placed_s), settings: &self.settings, riders: &HashMap::new(), given_reason: None };
        self.waiting.push(Transition::place(numbered(number), order, String::new(), &context).dispatch);
    }

    fn after(&self, dispatch: &Dispatch, action: &Action, courier: usize, now_s: i64) -> Dispatch {
        let Courier { id, position, .. } = &self.couriers[courier];
        let riders = [(id.clone(), RiderFacts { position: Some(*position), ..RiderFacts::default() })].into();
        let context = Context { now: at(now_s), settings: &self.settings, riders: &riders, given_reason: None };
        dispatch.after(action, &context).expect("simulated couriers keep to the lifecycle").dispatch
    }

    fn ride(&mut self, now_s: i64) {
        for index in 0..self.couriers.len() {
            let Some(mut trip) = self.couriers[index].trip.take().filter(|trip| trip.free_s > now_s) else { continue };
            if trip.pickup_s <= now_s && trip.dispatch.picked_up_at.is_none() {
                trip.dispatch = self.after(&trip.dispatch, &Action::Pickup(None), index, trip.pickup_s);
            }
            self.couriers[index].trip = Some(trip);
        }
    }

    /// Returns whether any offer was made.
    fn round(&mut self, now_s: i64) -> bool {
        let mut offered = false;
        for start in (0..self.waiting.len()).step_by(ORDERS_PER_SOLVE) {
            let end = self.waiting.len().min(start + ORDERS_PER_SOLVE);
            for (order, courier) in self.choose(&self.waiting[start..end], now_s) {
                self.offer(start + order, courier, now_s);
                offered = true;
            }
        }
        self.waiting.retain(|dispatch| dispatch.holder().is_none());
        offered
    }

    /// The service's own round. Returns the index of each order to offer, and the number of its courier.
    fn choose(&self, orders: &[Dispatch], now_s: i64) -> Vec<(usize, usize)> {
        let mut on_shift = OnShift::at(now_s, &self.couriers, &self.settings);
        if !on_shift.is_anyone_free() {
            return Vec::new();
        }
        let round = Round::by_line(&self.settings, at(now_s), self.step_s as f64);
        let candidates = round.candidates(orders, &mut on_shift).now_or_never().and_then(Result::ok);
        let riders = candidates.expect("simulated couriers are found at once").riders;
        let as_offer = |(order, decision)| match decision {
            Decision::Offer(rider) => Some((order, riders[rider].id.as_str().parse().ok()?)),
            Decision::Wait(_) => None,
        };
        round
            .plan(orders, &riders, round.times_by_line(orders, &riders))
            .into_iter()
            .enumerate()
            .filter_map(as_offer)
            .collect()
    }

    fn offer(&mut self, index: usize, number: usize, now_s: i64) {
        let (instance, rider) = (self.instance, self.couriers[number].id.clone());
        let offer = Action::Offer { rider: rider.clone(), version: self.waiting[index].version };
        let offer = self.after(&self.waiting[index], &offer, number, now_s);
        let distance_m = self.couriers[number].position.distance_m(offer.order.pickup);
        let (restaurant, diner) = (offer.order.pickup, offer.order.dropoff.unwrap_or(offer.order.pickup));
        let ready_s = offer.order.ready_at.map_or(now_s, Timestamp::as_second);
        let pickup_s =
            ready_s.max(now_s + instance.travel_s(self.couriers[number].position, restaurant) + instance.pickup_s / 2);
        if pickup_s > instance.couriers[number].off_s {
            self.waiting[index] = self.after(&offer, &Action::Decline(rider), number, now_s);
            return;
        }
        self.waiting[index] = self.after(&offer, &Action::Accept(rider), number, now_s);
        let free_s = pickup_s + instance.pickup_s / 2 + instance.travel_s(restaurant, diner) + instance.dropoff_s;
        self.couriers[number].position = diner;
        self.couriers[number].trip = Some(Trip { dispatch: self.waiting[index].clone(), pickup_s, free_s });
        self.delivered.push(((pickup_s - ready_s) as f64 / 60.0, distance_m));
    }

    /// Each figure's name, its decimals and its value.
    pub fn figures(&self) -> [(&'static str, usize, f64); 4] {
        let (mut delays, rides): (Vec<_>, Vec<_>) = self.delivered.iter().copied().unzip();
        delays.sort_by(f64::total_cmp);
        let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len().max(1) as f64;
        [
            ("avoidable delay, min", 2, mean(&delays)),
            ("its 99th percentile", 1, delays.get(delays.len() * 99 / 100).copied().unwrap_or(0.0)),
            ("empty ride, m", 0, mean(&rides)),
            ("undelivered", 0, (self.instance.orders.len() - delays.len()) as f64),
        ]
    }
}
