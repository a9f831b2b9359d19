//! From event to webhook, and through a backlog.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/integration/webhooks/receiver.rs"]
pub mod receiver;

use std::{
    collections::HashMap,
    ops::Range,
    time::{Duration, Instant},
};

use axum::http::StatusCode;
use jiff::Timestamp;

use self::receiver::{Delivery, Receiver};
use crate::{
    harness::{Service, pause_ms},
    load::{Load, percentile_ms},
    subject::{FLEET, Subject},
    wire::{Target, http},
};

/// How many orders are placed before the first is cancelled.
const OPEN_ORDERS: usize = 500;

/// Places each order and later cancels it. Each request makes one event.
fn trade(service: &Service, orders: Range<usize>) -> Load {
    let order = |number: usize| format!("{FLEET}/dispatches/{number}");
    let mut requests = Vec::new();
    for number in orders.start..orders.end + OPEN_ORDERS {
        if number < orders.end {
            requests.push(http("PUT", &order(number), &service.token, r#"{"pickup":{"lat":1,"lon":1}}"#));
        }
        if number >= orders.start + OPEN_ORDERS {
            requests.push(http("POST", &format!("{}/cancel", order(number - OPEN_ORDERS)), &service.token, "{}"));
        }
    }
    Load::new(Target::Http(service.address().into()), requests, ("\"order_id\"", 1))
}

/// Waits for so many events, and checks that each came once and in its order's order.
async fn take(receiver: &Receiver, count: usize) -> Vec<Delivery> {
    let started = Instant::now();
    while receiver.record.lock().accepted.len() < count {
        assert!(started.elapsed() < Duration::from_mins(15), "some events never came");
        pause_ms(20).await;
    }
    let deliveries = std::mem::take(&mut receiver.record.lock().accepted);
    let mut versions = HashMap::new();
    for event in deliveries.iter().map(Delivery::json) {
        let version = versions.entry(event["data"]["order_id"].to_string()).or_insert(0);
        *version += 1;
        assert_eq!(event["data"]["version"], *version);
    }
    deliveries
}

async fn latency(service: &Service, receiver: &Receiver) {
    let made = trade(service, 0..5_000).paced(1_000.0).run_once(|_| ()).await;
    let wait = |delivery: &Delivery| {
        let happened: Timestamp = delivery.json()["timestamp"].as_str().unwrap().parse().unwrap();
        delivery.at.duration_since(happened).unsigned_abs()
    };
    let mut waits: Vec<_> = take(receiver, 10_000).await.iter().map(wait).collect();
    let [p50, p99] = [0.5, 0.99].map(|share| percentile_ms(&mut waits, share));
    println!("  event to webhook, at {:.0} events/s: p50 {p50:.0} ms, p99 {p99:.0} ms", made.per_second);
}

async fn backlog(service: &Service, receiver: &Receiver, orders: Range<usize>, answer: StatusCode) {
    let events = 2 * orders.len();
    receiver.answer_all(answer);
    trade(service, orders).run_once(|_| ()).await;
    let failed = std::mem::take(&mut receiver.record.lock().failed).len();
    receiver.answer_all(StatusCode::NO_CONTENT);
    let back = Timestamp::now();
    let deliveries = take(receiver, events).await;
    let [first_s, last_s] = [0, events - 1].map(|index| deliveries[index].at.duration_since(back).as_secs_f64());
    println!(
        "  a backlog of {events} events, after {failed} answers of {}: {:.0} a second from the receiver's return; \
         the first came after {first_s:.1} s",
        answer.as_u16(),
        events as f64 / last_s
    );
}

pub async fn run() {
    let receiver = Receiver::start().await;
    let service = Subject::with_webhook(&receiver, &[]).await.service;
    println!("\nwebhooks, on SQLite");
    latency(&service, &receiver).await;
    backlog(&service, &receiver, 10_000..60_000, StatusCode::SERVICE_UNAVAILABLE).await;
    // This makes a retry of every order, which is the slower way through.
    backlog(&service, &receiver, 60_000..110_000, StatusCode::INTERNAL_SERVER_ERROR).await;
}
