//! A small town's orders, riders and settings, drawn at random.

use jiff::tz::Offset;
use rand::{RngExt, seq::IndexedRandom};

use crate::{
    commands::{
        backtest::{
            day::{Day, Meal, Wishes},
            ground::Ground,
            roster::Roster,
            scenario::{Deadlines, Scenario, Trips},
            world::Random,
        },
        simulation::habits::Habits,
    },
    dispatch::Priority,
    fleet::{Policy, Settings},
    spatial::Position,
};

const BEGINS_S: i64 = 1_800_000_000;
const ORDERS: usize = 30;

pub fn place(random: &mut Random) -> Position {
    Position::new(41.0, -8.0).unwrap().travel(random.random_range(0.0..360.0), random.random_range(0.0..1500.0))
}

fn wishes(ready_by_s: i64, random: &mut Random) -> Wishes {
    let deliver_after_s = random.random_bool(0.2).then(|| ready_by_s + random.random_range(0..1800));
    let deliver_by_s =
        random.random_bool(0.5).then(|| deliver_after_s.unwrap_or(ready_by_s) + random.random_range(0..1800));
    let priority = if random.random_bool(0.15) { Priority::High } else { Priority::Normal };
    Wishes { deliver_after_s, deliver_by_s, priority, size: random.random_bool(0.7).then(|| random.random_range(0..5)) }
}

pub fn draw(random: &mut Random) -> (Day, Roster, Scenario) {
    let kitchens = [place(random), place(random), place(random)];
    let mut placed_s = BEGINS_S;
    let meal = |number: usize| {
        placed_s += random.random_range(0..240);
        Meal {
            name: number.to_string(),
            restaurant: None,
            pickup: *kitchens.choose(random).unwrap(),
            dropoff: place(random),
            placed_s,
            ready_s: random.random_bool(0.7).then(|| placed_s + random.random_range(0..900)),
            wishes: wishes(placed_s + 900, random),
        }
    };
    let orders = (0..ORDERS).map(meal).collect();
    let day = Day { orders, ground: Ground::StraightLines, stops: None, radius_m: 5000.0, offset: Offset::UTC };
    let mut roster = Roster::planned(&day, random.random_range(3..12));
    for shift in &mut roster.shifts {
        shift.max_size = random.random_bool(0.7).then(|| random.random_range(3..8));
    }
    let settings = Settings {
        matching: if random.random_bool(0.8) { Policy::Optimal } else { Policy::Nearest },
        max_orders: random.random_range(1..=4),
        handover_s: *[None, Some(0), Some(120)].choose(random).unwrap(),
        offer_ttl_s: *[10, 20, 90].choose(random).unwrap(),
        search_timeout_s: *[600, 1800].choose(random).unwrap(),
        release_after_s: random.random_bool(0.5).then_some(60),
        ..Settings::default()
    };
    let scenario = Scenario {
        settings,
        habits: Habits::Real,
        seed: random.random(),
        round_s: 15,
        trips: Trips::AsInTheService,
        deadlines: Deadlines::Told,
    };
    (day, roster, scenario)
}
