//! One round of matching, from order to offer, and from event to client.

use std::{
    cell::RefCell,
    hint::black_box,
    time::{Duration, Instant},
};

use futures_util::future::join_all;
use jiff::Timestamp;
use nearhand::{
    dispatch::{
        matching::{Candidate, Round, TravelTimes, UnderWay, plan, plan_sharing},
        order::{Context, Dispatch, Forecast, Order, Transition},
        trip::Trip,
    },
    fleet::Settings,
};

use crate::{
    harness::EventStream,
    load::{Load, percentile_ms},
    subject::{FLEET, Subject},
    wire::http,
    world::{World, fields},
};

/// Places orders, and returns how long after each was sent each listener heard of it, and how long all that took.
async fn trade(
    ours: &Subject,
    world: &World,
    orders: std::ops::Range<usize>,
    pace: Option<f64>,
    mut listeners: Vec<EventStream>,
) -> (Vec<Duration>, Duration) {
    let order = |number: usize| {
        let body = format!(
            r#"{{"pickup":{{{}}},"dropoff":{{{}}}}}"#,
            fields(world.places[number]),
            fields(world.places[number + 1])
        );
        http("PUT", &format!("{FLEET}/dispatches/{number}"), &ours.service.token, &body)
    };
    let mut load = Load::new(ours.target(), orders.clone().map(order), ("201 Created", 1));
    load.pace = pace;
    let (started, sent) = (Instant::now(), RefCell::new(vec![Instant::now(); orders.len()]));
    let listen = async |events: &mut EventStream| {
        let mut waits = Vec::new();
        for _ in orders.clone() {
            let number: usize = events.next().await.unwrap()["order_id"].as_str().unwrap().parse().unwrap();
            waits.push(sent.borrow()[number - orders.start].elapsed());
        }
        waits
    };
    let (_, waits) = tokio::join!(
        load.run_once(|index| sent.borrow_mut()[index] = Instant::now()),
        join_all(listeners.iter_mut().map(listen))
    );
    (waits.concat(), started.elapsed())
}

fn spread(mut waits: Vec<Duration>) -> String {
    format!("p50 {:.0} ms, p99 {:.0} ms", percentile_ms(&mut waits, 0.5), percentile_ms(&mut waits, 0.99))
}

/// 200 orders from 60 restaurants, and 2,000 riders. When trips may be shared, half of them are on one.
fn round(world: &World, max_orders: u8) -> String {
    let settings = Settings { max_orders, ..Settings::default() };
    let context = Context::new(Timestamp::UNIX_EPOCH, &settings);
    let order = |number: usize| {
        let pickup = world.places[number % 60];
        let dropoff = pickup.travel((number * 37 % 360) as f64, (500 + number * 53 % 2500) as f64);
        let order = Order { dropoff: Some(dropoff), ..Order::at(pickup) };
        Transition::place(number.to_string().parse().unwrap(), order, String::new(), Forecast::default(), &context)
            .dispatch
    };
    let rider = |number: usize| {
        let holding = |held: Dispatch| UnderWay { trip: Trip::of_one(&held), orders: vec![held] };
        let trip = (max_orders > 1 && number.is_multiple_of(2)).then(|| holding(order(200 + number / 2)));
        Candidate { trip, ..Candidate::free(number.to_string().parse().unwrap(), world.places[60 + number]) }
    };
    let (orders, riders): (Vec<_>, Vec<_>) = ((0..200).map(order).collect(), (0..2000).map(rider).collect());
    let round = Round::by_line(&settings, context.now);
    let ride_s = |profile, leg| round.shared_line_s(profile, leg);
    let time_one = |_| {
        let started = Instant::now();
        let times = TravelTimes::by_line(&round, &orders, &riders);
        black_box(if round.may_share() {
            plan_sharing(&round, &orders, &riders, &times, &ride_s).decisions
        } else {
            plan(&round, &orders, &riders, &times)
        });
        started.elapsed()
    };
    spread((0..100).map(time_one).collect())
}

pub async fn run() {
    let world = World::reference();
    println!("\nsolving a round of 200 orders and 2,000 riders");
    for max_orders in [1, 3, 5] {
        println!("  max_orders {max_orders}: {}", round(&world, max_orders));
    }
    let ours = Subject::with_riders(&world).await;
    let listen = async |kind: &str, count| {
        let path = format!("events?types=dispatch.{kind}");
        join_all((0..count).map(|_| ours.service.events(&path, ""))).await
    };
    println!("\ndispatch among 100,000 riders, on SQLite");

    let (pings, offers) = (ours.pings(&world).paced(25_000.0), listen("offered", 1).await);
    let ((waits, _), pinged) =
        tokio::join!(trade(&ours, &world, 0..2000, Some(200.0), offers), pings.run_for(Duration::from_secs(10)));
    println!("  order to offer, at 200 orders/s beside {:.0} fixes/s: {}", pinged.per_second, spread(waits));

    let (_, all) = trade(&ours, &world, 2000..7000, None, listen("offered", 1).await).await;
    println!("  a burst of 5,000 orders: all offered in {:.1} s", all.as_secs_f64());

    let (waits, _) = trade(&ours, &world, 7000..7200, Some(20.0), listen("searching", 1000).await).await;
    println!("  order to its event at 1,000 clients, at 20 orders/s: {}", spread(waits));
}
