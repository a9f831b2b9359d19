//! Quotes beside pings, while some riders are busy and some orders wait.

use std::time::Duration;

use futures_util::{StreamExt, stream};
use serde_json::json;

use crate::{
    load::{Load, Timing, cpu_seconds},
    subject::{FLEET, Subject},
    wire::http,
    world::World,
};

const BUSY_RIDERS: usize = 1_000;
const WAITING_ORDERS: usize = 200;
const RUN: Duration = Duration::from_secs(10);

pub async fn run() {
    let world = World::reference();
    let ours = Subject::with_riders(&world).await;
    let order = |number: usize| {
        let pickup = world.places[number];
        json!({"pickup": pickup, "dropoff": pickup.travel((number * 37 % 360) as f64, (500 + number * 53 % 2500) as f64)})
    };
    let place = async |number: usize| {
        let mut body = order(number);
        if number < BUSY_RIDERS {
            body["auto_accept"] = json!(true);
        } else {
            // No rider has one.
            body["vehicle"] = json!("sleigh");
        }
        ours.service.put(&format!("dispatches/{number}"), body).await.is(201);
    };
    stream::iter(0..BUSY_RIDERS + WAITING_ORDERS).for_each_concurrent(32, place).await;
    ours.service.dispatch_in(&(BUSY_RIDERS - 1).to_string(), "assigned").await;

    let ask = |number| http("POST", &format!("{FLEET}/quote"), &ours.service.token, &order(number).to_string());
    let quotes = || Load::new(ours.target(), (0..world.places.len()).map(ask), ("\"deliverable\":true", 1));
    println!("\nquotes among 100,000 riders, with {BUSY_RIDERS} busy and {WAITING_ORDERS} orders waiting");

    let (paced, pings) = (quotes().paced(2_000.0), ours.pings(&world).paced(10_000.0));
    let (Timing { per_second, p50_ms, p99_ms, .. }, pinged) = tokio::join!(paced.run_for(RUN), pings.run_for(RUN));
    println!(
        "  {per_second:.0} a second beside {:.0} fixes/s: p50 {p50_ms:.1} ms, p99 {p99_ms:.1} ms",
        pinged.per_second
    );

    let before_s = cpu_seconds(&ours.pids);
    let Timing { per_second, p99_ms, .. } = quotes().run_for(RUN).await;
    let cpu_us = (cpu_seconds(&ours.pids) - before_s) * 1e6 / (per_second * RUN.as_secs_f64());
    println!("  {per_second:.0} a second alone: p99 {p99_ms:.1} ms, {cpu_us:.0} µs of CPU each");
}
