//! Plays an instance through the service's own lifecycle and matching, on a simulated clock.
//!
//! The matcher knows what it would in production. It is not told when shifts end: a courier declines an order that it
//! could not pick up in time. No order expires, and any courier is in range.

use jiff::Timestamp;

use super::instance::{Instance, Meal};
use crate::{
    dispatch::{
        Action, Dispatch, Order,
        matching::{Candidate, FINISHING, ORDERS_PER_SOLVE, Pairing, Round},
    },
    fleet::{MAX_RADIUS_M, Policy, Settings, Traits},
    ids::RiderId,
    spatial::Position,
};

struct Courier {
    id: RiderId,
    /// Where it is, or will be once it is free.
    position: Position,
    trip: Option<Trip>,
}

struct Trip {
    dispatch: Dispatch,
    pickup_s: i64,
    free_s: i64,
}

pub struct Day<'a> {
    instance: &'a Instance,
    settings: Settings,
    step_s: i64,
    couriers: Vec<Courier>,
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
            speed_mps: instance.metres_per_minute / 60.0,
            handover_s: ((instance.pickup_s + instance.dropoff_s) / 4) as u32,
            ..Settings::default()
        };
        let shifts = instance.couriers.iter().enumerate();
        let couriers =
            shifts.map(|(number, shift)| Courier { id: numbered(number), position: shift.start, trip: None }).collect();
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
            pickup: meal.restaurant,
            restaurant_id: None,
            dropoff: Some(meal.diner),
            ready_at: Some(at(meal.ready_s.max(meal.placed_s))),
            radius_m: MAX_RADIUS_M,
            vehicle: None,
            tags: Vec::new(),
            auto_accept: false,
        };
        self.waiting.push(Dispatch::new(numbered(number), order, at(meal.placed_s), &self.settings));
    }

    fn after(&self, dispatch: &Dispatch, action: &Action, now_s: i64) -> Dispatch {
        dispatch.after(action, at(now_s), &self.settings).expect("simulated couriers keep to the lifecycle")
    }

    fn ride(&mut self, now_s: i64) {
        for index in 0..self.couriers.len() {
            let Some(mut trip) = self.couriers[index].trip.take().filter(|trip| trip.free_s > now_s) else { continue };
            if trip.pickup_s <= now_s && trip.dispatch.picked_up_at.is_none() {
                trip.dispatch = self.after(&trip.dispatch, &Action::Pickup(None), trip.pickup_s);
            }
            self.couriers[index].trip = Some(trip);
        }
    }

    /// Returns whether any offer was made.
    fn round(&mut self, now_s: i64) -> bool {
        let (mut start, mut offered) = (0, false);
        while start < self.waiting.len() {
            let (numbers, candidates) = self.candidates(now_s);
            let end = self.waiting.len().min(start + ORDERS_PER_SOLVE);
            let round = Round { settings: &self.settings, now: at(now_s), interval_s: self.step_s as f64 };
            for pair in round.plan(&self.waiting[start..end], &candidates) {
                self.offer(Pairing { order: start + pair.order, rider: numbers[pair.rider], ..pair }, now_s);
                offered = true;
            }
            start = end;
        }
        self.waiting.retain(|dispatch| dispatch.holder().is_none());
        offered
    }

    /// The couriers on shift who are free or finishing, and their numbers. None if none is free.
    fn candidates(&self, now_s: i64) -> (Vec<usize>, Vec<Candidate>) {
        let [from, to] = FINISHING.map(|offset| Some(at(now_s) + offset));
        let candidate = |Courier { id, position, trip }: &Courier| match trip {
            None => Some(Candidate { id: id.clone(), position: *position, traits: Traits::default(), free_at: None }),
            Some(trip) => (trip.dispatch.finishing_rider(Traits::default(), &self.settings))
                .filter(|rider| (from..=to).contains(&rider.free_at)),
        };
        let shifts =
            self.instance.couriers.iter().enumerate().filter(|(_, shift)| (shift.on_s..shift.off_s).contains(&now_s));
        let listed: (_, Vec<_>) =
            shifts.filter_map(|(number, _)| Some((number, candidate(&self.couriers[number])?))).unzip();
        if listed.1.iter().any(|rider| rider.free_at.is_none()) { listed } else { Default::default() }
    }

    fn offer(&mut self, Pairing { order: index, rider: number, distance_m }: Pairing, now_s: i64) {
        let (instance, rider) = (self.instance, self.couriers[number].id.clone());
        let offer =
            self.after(&self.waiting[index], &Action::Offer { rider: rider.clone(), distance_m, seen_ms: 0 }, now_s);
        let (restaurant, diner) = (offer.order.pickup, offer.order.dropoff.unwrap_or(offer.order.pickup));
        let ready_s = offer.order.ready_at.map_or(now_s, Timestamp::as_second);
        let pickup_s =
            ready_s.max(now_s + instance.travel_s(self.couriers[number].position, restaurant) + instance.pickup_s / 2);
        if pickup_s > instance.couriers[number].off_s {
            self.waiting[index] = self.after(&offer, &Action::Decline(rider), now_s);
            return;
        }
        self.waiting[index] = self.after(&offer, &Action::Accept(rider), now_s);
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
