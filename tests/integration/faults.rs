//! Faults under mixed load. With `--nocapture`, each prints how long callers took to recover.

use std::time::Instant;

use rustix::process::Signal;
use serde_json::json;

use crate::harness::{Api, Call, Proxy, RedisServers, Service, Stack, Traffic, eventually, pause_ms, until};

async fn loaded() -> (Stack, Service, Traffic) {
    let stack = Stack::of(RedisServers::single().await, false).await;
    let service = stack.serve().await;
    let traffic = Traffic::start(&service, "default").await;
    (stack, service, traffic)
}

async fn rider_routes_fail_and_the_catalog_does_not(api: &Api, traffic: &Traffic) {
    tokio::join!(traffic.until(Call::Ping, 500), traffic.until(Call::Nearest, 500));
    until("it is not ready", async || api.get("/health/ready").await.status == 503).await;
    api.get("/health/live").await.ok();
    api.put("/v1/restaurants/new", json!({"name": "New", "lat": 1, "lon": 1})).await.ok();
    api.get("/v1/restaurants/new").await.ok();
    pause_ms(3000).await;
    traffic.until(Call::ReadRestaurant, 200).await;
    assert_eq!(traffic.statuses(Call::ReadRestaurant), [200].into());
}

#[tokio::test]
async fn redis_killed() {
    let (mut stack, api, traffic) = loaded().await;
    stack.redis.nodes[0].kill();
    rider_routes_fail_and_the_catalog_does_not(&api, &traffic).await;
    stack.redis.nodes[0].revive().await;
    traffic.recovers("Redis's restart").await;
}

#[tokio::test]
async fn redis_frozen() {
    let (stack, api, traffic) = loaded().await;
    stack.redis.nodes[0].signal(Signal::STOP);
    rider_routes_fail_and_the_catalog_does_not(&api, &traffic).await;
    stack.redis.nodes[0].signal(Signal::CONT);
    traffic.recovers("Redis's thaw").await;
}

#[tokio::test]
async fn an_instance_that_is_paused_does_not_take_redis_for_frozen() {
    let stack = Stack::of(RedisServers::single().await, false).await;
    let proxy = Proxy::to(&stack.redis.nodes[0].url()).await;
    let api = Service::start(&["--redis", &proxy.url, "--database", &stack.database]).await;
    api.place([("ann".into(), 1.0, 1.0)]).await;
    // The proxy makes sure that the request is waiting for Redis when the pause begins, and when it ends.
    proxy.stall();
    let pause = async {
        pause_ms(100).await;
        api.signal(Signal::STOP);
        pause_ms(1500).await;
        api.signal(Signal::CONT);
        pause_ms(20).await;
        proxy.restore();
    };
    let (single, (), ()) = tokio::join!(api.ping("bob", 1.0, 1.0), api.place([("cy".into(), 1.0, 1.0)]), pause);
    single.ok();
}

#[tokio::test]
async fn redis_emptied_or_its_scripts_flushed() {
    let (stack, api, traffic) = loaded().await;
    let order = json!({"pickup": {"lat": 1, "lon": 1}, "auto_accept": true});
    api.patch("riders/resting", json!({"status": "unavailable"})).await.ok();
    api.ping("working", 1.0, 1.0).await.ok();
    api.put("dispatches/first", order.clone()).await.is(201);
    api.dispatch_in("first", "assigned").await;

    stack.redis.call::<()>("SCRIPT FLUSH");
    traffic.recovers("SCRIPT FLUSH").await;
    assert_eq!((traffic.statuses(Call::Ping), traffic.statuses(Call::Nearest)), ([200].into(), [200].into()));

    stack.redis.empty();
    api.place([("resting".into(), 1.0, 1.0), ("working".into(), 1.0, 1.0), ("free".into(), 1.01, 1.0)]).await;
    api.put("dispatches/second", order).await.is(201);
    traffic.recovers("FLUSHALL").await;
    assert_eq!(api.dispatch_in("second", "assigned").await["rider_id"], "free");
    assert_eq!(
        api.get("nearest?lat=1&lon=1&status=any&limit=2").await.each("riders", "status"),
        ["unavailable", "busy"]
    );
}

#[tokio::test]
async fn redis_full() {
    let (stack, api, traffic) = loaded().await;
    stack.redis.call::<()>("CONFIG SET maxmemory 1");
    assert_eq!(api.ping("ann", 1.0, 1.0).await.is(503)["code"], "redis_full");
    assert_eq!(api.riders("viewport?bbox=9,9,11,11&limit=1").await.len(), 1);
    api.get("/v1/restaurants/unread").await.is(404);
    api.configure(json!({"stale_after_s": 1})).await;
    until("the sweep has freed the riders", async || stack.redis.keys("*riders:seen").is_empty()).await;
    stack.redis.call::<()>("CONFIG SET maxmemory 0");
    traffic.recovers("room in Redis").await;
    assert_eq!((traffic.statuses(Call::Nearest), traffic.statuses(Call::ReadRestaurant)), ([200].into(), [200].into()));
}

async fn postgres_away(name: &str, fault: fn(&Proxy)) {
    let stack = Stack::of(RedisServers::single().await, true).await;
    let proxy = Proxy::to(&stack.database).await;
    let api = Service::start(&["--redis", &stack.redis.nodes[0].url(), "--database", &proxy.url]).await;
    let traffic = Traffic::start(&api, "default").await;
    fault(&proxy);
    tokio::join!(traffic.until(Call::PlaceOrder, 500), pause_ms(4000));
    api.get("/health/ready").await.ok();
    assert_eq!(api.riders("viewport?bbox=9,9,11,11").await.len(), 20);
    assert_eq!(api.get("/v1/restaurants?lat=10&lon=10").await.each("restaurants", "id"), ["load"]);
    proxy.restore();
    traffic.recovers(name).await;
    for call in [Call::Ping, Call::Nearest, Call::ReadRestaurant] {
        assert_eq!(traffic.statuses(call), [200].into(), "{call:?}");
    }
    for order in traffic.orders() {
        eventually("the order can be read", async || {
            (api.get(&format!("dispatches/{order}")).await.status == 200).then_some(())
        })
        .await;
    }
    api.ping("ann", 1.0, 1.0).await.ok();
    until("an order is taken", async || {
        api.put("dispatches/after", json!({"pickup": {"lat": 1, "lon": 1}})).await.status < 300
    })
    .await;
    api.dispatch_in("after", "offered").await;
}

#[tokio::test]
async fn postgres_down() {
    postgres_away("PostgreSQL's return", Proxy::cut).await;
}

#[tokio::test]
async fn postgres_stalled() {
    postgres_away("PostgreSQL's thaw", Proxy::stall).await;
}

#[tokio::test]
async fn sigterm_drops_readiness_then_finishes_requests_and_closes_streams() {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    let (_stack, mut service, traffic) = loaded().await;
    let mut events = service.events("events?types=zone", "").await;
    let mut slow = tokio::net::TcpStream::connect(service.address()).await.unwrap();
    let head =
        format!("POST /v1/fleets/default/riders/slow/location HTTP/1.1\r\nAuthorization: Bearer {}\r\n", service.token);
    slow.write_all(format!("{head}Content-Length: 17\r\n\r\n{{\"lat\":1,").as_bytes()).await.unwrap();

    let signalled = Instant::now();
    service.signal(Signal::TERM);
    until("it is not ready", async || service.get("/health/ready").await.status == 503).await;
    traffic.until(Call::Ping, 200).await;
    assert_eq!(events.next().await, None);
    traffic.until(Call::Ping, 0).await;
    slow.write_all(b"\"lon\":1}").await.unwrap();
    let mut answer = String::new();
    slow.read_to_string(&mut answer).await.unwrap();
    assert!(answer.contains("applied"), "{answer}");
    assert!(service.exit_status().await.success());
    println!("from SIGTERM: exit {} ms", signalled.elapsed().as_millis());
}
