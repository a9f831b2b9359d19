//! Riders come and go and orders are delivered, with every feature on, while memory is watched.

use std::time::Duration;

use nearhand::spatial::Position;
use serde_json::{Value, json};

use crate::{
    harness::{Api, Extract, ExtractFile, in_town, pause_ms, png, resident_mb},
    subject::Subject,
    webhooks::receiver::Receiver,
    world::{World, at},
};

/// New riders each second. Each pings for `SHIFT_S` and is never heard from again.
const JOINING: usize = 100;
const SHIFT_S: usize = 20;
const ORDERS: usize = 20;
const RESTAURANTS: usize = 500;
/// The town is a square grid with this many streets each way, 100 m apart.
const STREETS: i64 = 60;
const PHOTO_SIDE: u32 = 100;
const RETENTION: [&str; 6] = ["--keep-dispatches", "60s", "--keep-trails", "60s", "--keep-reports", "60s"];

fn street_grid() -> ExtractFile {
    let mut extract = Extract::default();
    let corner = |column: i64, row: i64| 1 + row * STREETS + column;
    for (column, row) in (0..STREETS).flat_map(|row| (0..STREETS).map(move |column| (column, row))) {
        let position = in_town(column as f64 * 100.0, row as f64 * 100.0);
        extract.node(corner(column, row), position.lat(), position.lon(), &[]);
    }
    for street in 0..STREETS {
        let eastwards: Vec<_> = (0..STREETS).map(|column| corner(column, street)).collect();
        let northwards: Vec<_> = (0..STREETS).map(|row| corner(street, row)).collect();
        extract.way(1 + 2 * street, &eastwards, &[("highway", "residential"), ("name", &format!("Street {street}"))]);
        extract.way(2 + 2 * street, &northwards, &[("highway", "residential")]);
    }
    extract.save()
}

/// Scattered over the town.
fn place(number: usize) -> Position {
    let width_m = (STREETS as usize - 1) * 100;
    in_town((number * 7_919 % width_m) as f64, (number * 104_729 % (width_m - 3)) as f64)
}

async fn place_order(api: &Api, number: usize) {
    let (id, kitchen) = (number % RESTAURANTS, place(number % RESTAURANTS));
    let restaurant = json!({"name": "Kitchen", "lat": kitchen.lat(), "lon": kitchen.lon()});
    api.put(&format!("/v1/restaurants/{id}"), restaurant).await.ok();
    api.get(&format!("/v1/restaurants/{id}")).await.ok();
    let mut order = json!({"restaurant_id": id, "dropoff": place(number), "auto_accept": true, "size": 1,
        "cash_due": 1250, "proof_required": ["photo"], "details": {"door": number}});
    let quote = api.post("quote", order.clone()).await.ok();
    order["deliver_by"] = quote["dropoff_by"].clone();
    api.put(&format!("dispatches/{number}"), order).await.is(201);
    let link = api.post(&format!("dispatches/{number}/link"), json!({})).await.ok();
    api.with_token(link["token"].as_str().unwrap()).get("/v1/follow").await.ok();
    api.get(&format!("nearest?{}&by=road", at(kitchen))).await.ok();
    api.get(&format!("/v1/places?q=street+{}", number as i64 % STREETS)).await.ok();
}

/// One order in ten finds nobody at the door at first.
async fn deliver(api: &Api, order: &str) {
    let act = async |action: &str, body: Value| api.post(&format!("dispatches/{order}/{action}"), body).await.ok();
    act("ready", json!({})).await;
    let picked_up = act("pickup", json!({})).await;
    let rider = api.as_rider(picked_up["rider_id"].as_str().unwrap());
    if order.ends_with('0') {
        act("fail", json!({"cause": "nobody_there"})).await;
        act("retry", json!({})).await;
    }
    rider.put_bytes(&format!("dispatches/{order}/proof/photo"), png(PHOTO_SIDE)).await.ok();
    act("complete", json!({"cash_collected": 1250})).await;
}

/// Returns how many there were.
async fn complete_orders(api: &Api) -> usize {
    let mut events = api.events("events", "").await;
    let orders = api.get("dispatches?state=assigned").await.each("dispatches", "order_id");
    for order in &orders {
        deliver(api, order).await;
        events.next().await.unwrap();
    }
    if let Some(order) = orders.first() {
        api.get(&format!("dispatches/{order}/timeline")).await.ok();
        api.get(&format!("dispatches/{order}/trail")).await.ok();
        api.get(&format!("dispatches?q={order}")).await.ok();
        api.delete(&format!("dispatches/{order}")).await.is(204);
    }
    orders.len()
}

pub async fn run() {
    let (roads, receiver) = (street_grid(), Receiver::start().await);
    let ours = Subject::with_webhook(&receiver, &[&RETENTION[..], &["--roads", roads.arg()]].concat()).await;
    let api = &ours.service;
    api.configure(json!({"stale_after_s": 5, "offer_ttl_s": 2, "max_orders": 3, "trails": "always"})).await;
    ours.store("zones", &World::new(0, in_town(3000.0, 3000.0), 1).zones(100)).await;
    println!(
        "\n{:>7}{:>12}{:>12}{:>12}{:>12}{:>11}{:>10}",
        "minute", "service MB", "Redis MB", "of it, data", "riders seen", "delivered", "webhooks"
    );
    let (mut ticks, mut delivered, mut webhooks) = (tokio::time::interval(Duration::from_secs(1)), 0, 0);
    for second in 1..=crate::setting("MINUTES", 20) * 60 {
        ticks.tick().await;
        let on_shift = second.saturating_sub(SHIFT_S) * JOINING..second * JOINING;
        let northwards_deg = (second % SHIFT_S) as f64 * 1e-5;
        let fix = |rider: usize| (format!("rider{rider}"), place(rider).lat() + northwards_deg, place(rider).lon());
        api.place(on_shift.map(fix)).await;
        for number in second * ORDERS..(second + 1) * ORDERS {
            place_order(api, number).await;
        }
        delivered += complete_orders(api).await;
        webhooks += std::mem::take(&mut receiver.record.lock().accepted).len();
        if second % 120 == 0 {
            for by in ["rider", "restaurant", "hour"] {
                api.get(&format!("report?by={by}")).await.ok();
            }
            pause_ms(100).await;
            let ([service, redis], data) = (ours.pids.map(resident_mb), ours.redis_bytes() / 1e6);
            let (minute, riders) = (second / 60, second * JOINING);
            println!("{minute:>7}{service:>12.1}{redis:>12.1}{data:>12.1}{riders:>12}{delivered:>11}{webhooks:>10}");
        }
    }
}
