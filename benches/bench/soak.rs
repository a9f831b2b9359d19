//! Riders come and go and orders are delivered, while memory is watched.

use std::time::Duration;

use serde_json::json;

use crate::{
    harness::{pause_ms, resident_mb},
    subject::Subject,
    world::{World, at},
};

/// New riders each second. Each pings for `SHIFT_S` and is never heard from again.
const JOINING: usize = 100;
const SHIFT_S: usize = 20;
const ORDERS: usize = 20;

pub async fn run() {
    let (world, ours) = (World::reference(), Subject::start(&["--keep-dispatches", "60s"]).await);
    let (api, place) = (&ours.service, |number: usize| world.places[number % world.places.len()]);
    api.configure(json!({"stale_after_s": 5, "offer_ttl_s": 2})).await;
    ours.store("zones", &world.zones(100)).await;
    println!(
        "\n{:>7}{:>12}{:>12}{:>12}{:>12}{:>11}",
        "minute", "service MB", "Redis MB", "of it, data", "riders seen", "delivered"
    );
    let (mut ticks, mut delivered) = (tokio::time::interval(Duration::from_secs(1)), 0);
    for second in 1..=crate::setting("MINUTES", 20) * 60 {
        ticks.tick().await;
        let on_shift = second.saturating_sub(SHIFT_S) * JOINING..second * JOINING;
        api.place(
            on_shift
                .map(|rider| (format!("rider{rider}"), place(rider).lat() + second as f64 * 1e-6, place(rider).lon())),
        )
        .await;
        for number in second * ORDERS..(second + 1) * ORDERS {
            let restaurant = json!({"name": "Kitchen", "lat": place(number).lat(), "lon": place(number).lon()});
            api.put(&format!("/v1/restaurants/{}", number % 500), restaurant).await.ok();
            api.get(&format!("/v1/restaurants/{}", number % 500)).await.ok();
            api.put(&format!("dispatches/{number}"), json!({"restaurant_id": number % 500, "auto_accept": true}))
                .await
                .is(201);
            api.get(&format!("nearest?{}", at(place(number)))).await.ok();
        }
        let mut events = api.events("events", "").await;
        for order in api.get("dispatches?state=assigned").await.each("dispatches", "order_id") {
            api.post(&format!("dispatches/{order}/complete"), json!({})).await.ok();
            delivered += usize::from(events.next().await.is_some());
        }
        if second % 120 == 0 {
            pause_ms(100).await;
            let ([service, redis], data) = (ours.pids.map(resident_mb), ours.redis_bytes() / 1e6);
            println!(
                "{:>7}{service:>12.1}{redis:>12.1}{data:>12.1}{:>12}{delivered:>11}",
                second / 60,
                second * JOINING
            );
        }
    }
}
