//! Web Push, against push services on loopback.

mod phone;

use axum::{
    http::{StatusCode, header::LOCATION},
    response::IntoResponse,
};
use reqwest::Method;
use serde_json::{Value, json};

use self::phone::Phone;
use crate::harness::{Api, Reply, Service, Stack, until};

async fn start(phones: &[&Phone]) -> (Stack, Service) {
    let stack = Stack::new().await;
    let origins: Vec<_> = phones.iter().map(|phone| phone.origin()).collect();
    let api = stack.serve_with(&["--push-host", &origins.join(",")]).await;
    api.configure(json!({"stale_after_s": 600, "offer_ttl_s": 120, "max_orders": 5})).await;
    for rider in ["ann", "bob"] {
        api.ping(rider, 1.0, 1.0).await.ok();
        // So that an order goes only to the rider that it names.
        api.patch(&format!("riders/{rider}"), json!({"status": "unavailable"})).await.ok();
    }
    (stack, api)
}

async fn subscribe(api: &Api, rider: &str, phone: &Phone) {
    api.as_rider(rider).put(&format!("riders/{rider}/push"), phone.subscription()).await.is(204);
}

fn order_for(rider: &str, auto_accept: bool) -> Value {
    json!({"pickup": {"lat": 1, "lon": 1}, "dropoff": {"lat": 1.01, "lon": 1}, "details": {"phone": "555 0100"},
        "rider_id": rider, "auto_accept": auto_accept})
}

async fn give(api: &Api, order: &str, rider: &str) {
    api.put(&format!("dispatches/{order}"), order_for(rider, true)).await.is(201);
}

#[tokio::test]
async fn an_offer_and_what_staff_do_reach_the_phone_once_from_two_instances() {
    let mut phone = Phone::new().await;
    let (stack, api) = start(&[&phone]).await;
    let other = stack.serve_with(&["--push-host", phone.origin()]).await;
    give(&api, "before", "ann").await;
    let ann = api.as_rider("ann");
    let put = ann.request(Method::PUT, "riders/ann/push").header("origin", "https://dispatch.example.com");
    Reply::to(put.json(&phone.subscription())).await.is(204);

    let order = other.put("dispatches/1", order_for("ann", false)).await.is(201);
    let offer = phone.next().await;
    assert_eq!(offer.message, json!({"kind": "offered", "order_id": "1", "expires_at": order["offer_expires_at"]}));
    assert!((60..=120).contains(&offer.ttl_s), "{}", offer.ttl_s);
    assert_eq!([&offer.claims["aud"], &offer.claims["sub"]], [phone.origin(), "https://dispatch.example.com"]);
    for instance in [&api, &other] {
        assert_eq!(instance.get("riders/ann/work").await.ok()["push_key"], offer.key);
    }

    ann.post("dispatches/1/accept", json!({})).await.ok();
    api.patch("dispatches/before", json!({"radius_m": 900})).await.ok();
    api.patch("dispatches/1", json!({"dropoff": {"lat": 1.05, "lon": 1}})).await.ok();
    assert_eq!(phone.hears().await, "changed 1");
    api.post("dispatches/1/ready", json!({})).await.ok();
    assert_eq!(phone.hears().await, "ready 1");
    api.post("dispatches/1/assign", json!({"rider_id": "bob"})).await.ok();
    assert_eq!(phone.hears().await, "reassigned 1");
    api.post("dispatches/before/cancel", json!({})).await.ok();
    assert_eq!(phone.hears().await, "cancelled before");
    assert_eq!(phone.requests(), 5);
}

#[tokio::test]
async fn a_subscription_elsewhere_or_with_unusable_keys_is_refused() {
    let (phone, unnamed) = (Phone::new().await, Phone::new().await);
    let (stack, api) = start(&[&phone]).await;
    assert!(api.put("riders/ann/push", unnamed.subscription()).await.refuses("endpoint").contains("--push-host"));
    for (pointer, field) in [("/endpoint", "endpoint"), ("/keys/p256dh", "keys.p256dh"), ("/keys/auth", "keys.auth")] {
        let mut subscription = phone.subscription();
        *subscription.pointer_mut(pointer).unwrap() = "nonsense".into();
        api.put("riders/ann/push", subscription).await.refuses(field);
    }
    assert_eq!(stack.count("push_subscriptions").await, 0);
}

#[tokio::test]
async fn a_redirect_is_not_followed_a_failure_is_retried_and_a_dead_subscription_is_forgotten() {
    let (mut phone, elsewhere) = (Phone::new().await, Phone::new().await);
    let (_stack, api) = start(&[&phone, &elsewhere]).await;
    subscribe(&api, "ann", &phone).await;
    let target = elsewhere.service.url.clone();
    phone.service.answer(move |_| Some((StatusCode::TEMPORARY_REDIRECT, [(LOCATION, target.clone())]).into_response()));
    give(&api, "1", "ann").await;
    until("it is refused", async || api.metric("nearhand_pushes_total{outcome=\"refused\"}").await == 1.0).await;
    assert_eq!((phone.requests(), elsewhere.requests()), (1, 0));

    let mut statuses = [StatusCode::SERVICE_UNAVAILABLE, StatusCode::CREATED].into_iter();
    phone.service.answer(move |_| Some(statuses.next().unwrap_or(StatusCode::GONE).into_response()));
    give(&api, "2", "ann").await;
    assert_eq!(phone.hears().await, "given 2");
    assert_eq!(api.get("riders/ann/work").await.ok()["subscribed"], true);
    give(&api, "3", "ann").await;
    until("it is forgotten", async || api.get("riders/ann/work").await.ok()["subscribed"] == false).await;
    assert!(!api.log().contains("/hooks"));
}

#[tokio::test]
async fn a_push_service_that_hangs_holds_up_no_order_and_no_other_phone() {
    let (hanging, mut phone) = (Phone::new().await, Phone::new().await);
    let (_stack, api) = start(&[&hanging, &phone]).await;
    hanging.service.answer(|_| None);
    subscribe(&api, "ann", &hanging).await;
    subscribe(&api, "bob", &phone).await;
    give(&api, "1", "ann").await;
    until("it hangs", async || hanging.requests() > 0).await;
    give(&api, "2", "bob").await;
    assert_eq!(phone.hears().await, "given 2");
    assert_eq!(api.metric("nearhand_pushes_total{outcome=\"unavailable\"}").await, 0.0);
}

#[tokio::test]
async fn a_subscription_ends_with_its_riders_sign_in() {
    let mut phone = Phone::new().await;
    let (stack, api) = start(&[&phone]).await;
    for ending in ["riders/ann/push", "riders/ann/tokens", "riders/ann?erase=true"] {
        subscribe(&api, "ann", &phone).await;
        assert_eq!(stack.count("push_subscriptions").await, 1);
        api.delete(ending).await.is(204);
        assert_eq!(stack.count("push_subscriptions").await, 0, "{ending}");
    }

    // A phone that passes to another rider is that rider's alone.
    subscribe(&api, "cy", &phone).await;
    subscribe(&api, "bob", &phone).await;
    assert_eq!(stack.count("push_subscriptions WHERE rider_id = 'cy'").await, 0);
    give(&api, "1", "bob").await;
    assert_eq!(phone.hears().await, "given 1");

    stack.execute("UPDATE push_subscriptions SET expires_ms = 1").await;
    api.post("dispatches/1/cancel", json!({})).await.ok();
    let caught_up = "push_cursors JOIN fleets ON id = fleet WHERE followed_id = log_head";
    until("the log is followed", async || stack.count(caught_up).await == 1).await;
    subscribe(&api, "bob", &phone).await;
    give(&api, "2", "bob").await;
    assert_eq!(phone.hears().await, "given 2");
    api.as_rider("bob").post("dispatches/2/complete", json!({})).await.ok();
    api.delete("/v1/fleets/default").await.is(204);
    assert_eq!(stack.count("push_subscriptions").await + stack.count("push_cursors").await, 0);
}
