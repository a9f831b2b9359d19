//! How a day really goes, which the matcher is not told.
//!
//! Luck belongs to orders and to riders, and is drawn before anything happens. So with one seed, the same kitchens are
//! late under every policy and with any number of riders.

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use super::{
    day::{Day, StopTimes},
    ground::Rides,
    scenario::Scenario,
};
use crate::{
    commands::simulation::habits::{Quirk, RIDERS_PER_QUIRK},
    dispatch::StopAction,
};

pub type Random = Xoshiro256PlusPlus;

pub struct World<'a> {
    pub day: &'a Day,
    pub scenario: &'a Scenario,
    pub rides: Rides<'a>,
    /// What is to be expected of any order.
    pub usual: OrderLuck,
    /// For each order.
    pub luck: Vec<OrderLuck>,
    riders_seed: u64,
    /// Which riders have quirks depends on this.
    quirks_offset: u32,
}

#[derive(Clone, Copy)]
pub struct OrderLuck {
    pub kitchen_delay_s: i64,
    pub pickup: StopLuck,
    pub dropoff: StopLuck,
}

#[derive(Clone, Copy)]
pub struct StopLuck {
    /// How many times as long as usual the ride there takes.
    pub ride_factor: f64,
    pub stop_s: i64,
}

pub struct RiderLuck {
    pub ride_factor: f64,
    pub quirk: Option<Quirk>,
    /// For its answers.
    pub random: Random,
}

impl OrderLuck {
    pub fn at(&self, action: StopAction) -> StopLuck {
        if action.collects() { self.pickup } else { self.dropoff }
    }
}

impl<'a> World<'a> {
    pub fn new(day: &'a Day, scenario: &'a Scenario) -> Self {
        let Scenario { habits, settings, seed, .. } = scenario;
        let alike = |stop_s: i64| StopTimes { pickup_s: stop_s, dropoff_s: stop_s };
        let stops = habits.mean_stop_s().map(|stop_s| alike(stop_s as i64)).or(day.stops);
        let stops = stops.unwrap_or(alike(2 * i64::from(settings.handover_s.unwrap_or(0))));
        let [pickup, dropoff] = [stops.pickup_s, stops.dropoff_s].map(|stop_s| StopLuck { ride_factor: 1.0, stop_s });

        let mut random = Random::seed_from_u64(*seed);
        let (riders_seed, quirks_offset) = (random.random(), random.random_range(0..RIDERS_PER_QUIRK));
        let draw = |_| {
            let [pickup, dropoff] = [pickup, dropoff].map(|usual| StopLuck {
                ride_factor: habits.ride_factor(&mut random),
                stop_s: habits.stop_s(&mut random).map_or(usual.stop_s, |stop_s| stop_s.round() as i64),
            });
            OrderLuck { kitchen_delay_s: habits.kitchen_delay_s(&mut random).round() as i64, pickup, dropoff }
        };
        Self {
            luck: day.orders.iter().map(draw).collect(),
            usual: OrderLuck { kitchen_delay_s: 0, pickup, dropoff },
            rides: Rides::new(&day.ground, settings),
            day,
            scenario,
            riders_seed,
            quirks_offset,
        }
    }

    /// A rider is as quick on one shift as on another, and answers differently.
    pub fn luck_of(&self, rider: usize, shift: usize) -> RiderLuck {
        let mut random = Random::seed_from_u64(self.riders_seed.wrapping_add(rider as u64));
        RiderLuck {
            ride_factor: self.scenario.habits.rider_factor(&mut random),
            quirk: self.scenario.habits.quirk_of(rider as u32 + self.quirks_offset),
            random: Random::seed_from_u64(random.random::<u64>().wrapping_add(shift as u64)),
        }
    }
}
