//! Plays an instance through the service's own rules and rounds of matching, on a simulated clock.
//!
//! The matcher knows what it would in production, the ends of shifts included. A courier still declines an order that
//! it could not pick up in time, since travel here takes whole minutes. An order searches all day, and any courier is in
//! range.

use std::sync::Arc;

use futures_util::FutureExt;

use super::{
    courier::{Call, Courier},
    ids::{at, number_of, numbered},
    instance::Instance,
    on_shift::OnShift,
    service::Service,
};
use crate::{
    dispatch::{
        Actor, Order, Placement, State,
        estimates::NoRoads,
        matching::{self, ORDERS_PER_SOLVE, Offering, Pickups, Round, Thread, TripLimits},
        planner::Shape,
        rules::Command,
    },
    fleet::{MAX_RADIUS_M, Policy, RiderProfile, Settings},
    ids::OrderId,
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

struct Play<'a> {
    instance: &'a Instance,
    rules: Rules,
    service: Service,
    couriers: Vec<Courier<'a>>,
    /// Oldest first.
    waiting: Vec<OrderId>,
    assigned_s: Vec<i64>,
}

impl Rules {
    fn trip_limits(self) -> TripLimits {
        let in_whole_minutes = TripLimits { ride_step_s: Some(60.0), ..TripLimits::default() };
        if !self.has_fixed_trips {
            return in_whole_minutes;
        }
        let (shape, pickups, offering) = (Shape::PickupsFirst, Pickups::SameRestaurant, Offering::AllWithTheFirst);
        TripLimits { shape, pickups, offering, ..in_whole_minutes }
    }
}

impl<'a> Day<'a> {
    /// `on_order` is called as each order is placed.
    pub fn play(instance: &'a Instance, rules: Rules, on_order: impl Fn()) -> Self {
        let settings = Settings {
            matching: rules.policy,
            max_orders: rules.max_orders,
            speed_mps: Some(instance.metres_per_minute / 60.0),
            handover_s: ((instance.pickup_s + instance.dropoff_s) / 4) as u32,
            search_timeout_s: 86_400,
            ..Settings::default()
        };
        let mut service = Service::new(settings);
        let couriers: Vec<_> = (0..instance.couriers.len()).map(|number| Courier::new(number, instance)).collect();
        for courier in &couriers {
            let mut profile = RiderProfile::blank(courier.id.clone());
            profile.available_until_ms = Some(courier.shift.off_s * 1000);
            service.set.riders.insert(courier.id.clone(), profile);
        }
        let assigned_s = vec![0; instance.orders.len()];
        let mut play = Play { instance, rules, service, couriers, waiting: Vec::new(), assigned_s };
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
        let placement = Placement { order_id: numbered(number), order, rider: None, actor: Actor::system() };
        self.service.apply(&Command::Place(placement), meal.placed_s).expect("an order with no rider is never refused");
        self.waiting.push(numbered(number));
    }

    fn ride_until(&mut self, now_s: i64) {
        for courier in &mut self.couriers {
            courier.ride_until(now_s, &mut self.service);
        }
    }

    /// Returns whether any offer was made.
    fn round(&mut self, now_s: i64) -> bool {
        let mut offered = false;
        for page in self.waiting.clone().chunks(ORDERS_PER_SOLVE) {
            for command in self.choose(page, now_s) {
                offered |= self.carry_out(&command, now_s);
            }
        }
        self.waiting.retain(|id| self.service.set.orders[id].state == State::Searching);
        offered
    }

    /// Returns whether the command made an offer, which its courier answers at once.
    fn carry_out(&mut self, command: &Command, now_s: i64) -> bool {
        let Command::Propose(offer) = command else {
            self.service.apply(command, now_s).expect("nothing changes an order during a round");
            return false;
        };
        let courier = &mut self.couriers[number_of(offer.rider.as_str())];
        self.service.ping(&courier.id, courier.position_at(now_s), now_s);
        if self.service.apply(command, now_s).is_err() {
            return false;
        }
        if courier.answer(offer, now_s, &mut self.service) {
            for order in &offer.orders {
                self.assigned_s[number_of(order.id.as_str())] = now_s;
            }
        }
        true
    }

    /// The service's own round.
    fn choose(&self, orders: &[OrderId], now_s: i64) -> Vec<Command> {
        let Service { settings, speeds, set } = &self.service;
        let round = Round {
            interval_s: self.rules.round_s as f64,
            limits: self.rules.trip_limits(),
            ..Round::new(Arc::clone(settings), at(now_s), *speeds)
        };
        let adds_to_trips = round.may_share() && !self.rules.has_fixed_trips;
        let mut on_shift = OnShift::at(now_s, &self.couriers, &self.service, adds_to_trips);
        if !on_shift.can_anyone_be_asked() {
            return Vec::new();
        }
        let orders = orders.iter().map(|id| set.orders[id].clone()).collect();
        let result = matching::run(&round, orders, &mut on_shift, &NoRoads, Thread::Callers).now_or_never();
        result.and_then(Result::ok).expect("simulated couriers are found at once").commands
    }
}
