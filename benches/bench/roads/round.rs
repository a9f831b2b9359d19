//! The routing and solving of one matching round, without its Redis and SQL.

use std::{hint::black_box, time::Instant};

use jiff::Timestamp;
use nearhand::{
    dispatch::{
        estimates::Speeds,
        matching::{Candidate, Decision, Round, TravelTimes, plan},
        order::{Context, Forecast, Order, Transition},
    },
    fleet::Settings,
    roads::{Journey, Profile, Start},
};

use super::{Place, every_pair, osrm_table};
use crate::{harness::Osrm, load::percentile_ms};

const ORDERS: usize = 200;
const RIDERS: usize = 500;

pub async fn run(place: &Place, osrm: &Osrm) {
    let (positions, pickups) = (&place.riders[..RIDERS], &place.pickups[..ORDERS]);
    let (settings, now) = (Settings { profile: Profile::Car, ..Settings::default() }, Timestamp::now());
    let context = Context::new(now, &settings);
    let order = |(number, &pickup): (usize, _)| {
        Transition::place(
            number.to_string().parse().unwrap(),
            Order::at(pickup),
            String::new(),
            Forecast::default(),
            &context,
        )
        .dispatch
    };
    let orders: Vec<_> = pickups.iter().enumerate().map(order).collect();
    let rider = |(number, &position): (usize, _)| Candidate::free(number.to_string().parse().unwrap(), position);
    let riders: Vec<_> = positions.iter().enumerate().map(rider).collect();
    let starts: Vec<_> = positions.iter().map(|&position| Start::at_rest(position, Profile::Car)).collect();

    let round = async || {
        let round = Round { speeds: Speeds::by_line(&settings).with_roads(), ..Round::by_line(&settings, now) };
        let mut times = TravelTimes::by_line(&round, &orders, &riders);
        let seconds = |journey| if let Journey::ByRoad { seconds, .. } = journey { Some(seconds) } else { None };
        times.fill(place.roads.journeys(&starts, pickups, &times.cells()).into_iter().map(seconds));
        let decisions = plan(&round, &orders, &riders, &times);
        assert!(decisions.iter().filter(|decision| matches!(decision, Decision::Offer(_))).count() > ORDERS / 2);
    };
    let osrm_ms = median_ms(async || drop(osrm_table(osrm, positions, pickups).await)).await;
    let table = async || drop(black_box(place.roads.journeys(&starts, pickups, &every_pair(RIDERS, ORDERS))));
    println!("\n{ORDERS} orders and {RIDERS} riders\n  {:<42}{osrm_ms:>8.1} ms", "OSRM's table");
    for (name, ms) in
        [("the graph's table", median_ms(table).await), ("a round, timed and solved", median_ms(round).await)]
    {
        println!("  {name:<42}{ms:>8.1} ms  {:.2}× the time", ms / osrm_ms);
    }
}

async fn median_ms(work: impl AsyncFn()) -> f64 {
    let mut times = Vec::new();
    for _ in 0..5 {
        let started = Instant::now();
        work().await;
        times.push(started.elapsed());
    }
    percentile_ms(&mut times, 0.5)
}
