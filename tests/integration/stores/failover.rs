//! PostgreSQL fails over, and tells nobody.

use std::time::{Duration, Instant};

use serde_json::json;
use tokio::task::JoinSet;

use crate::harness::{Api, Call, Proxy, RedisServers, Service, Stack, Traffic, pause_ms, run_sql, until};

/// The manual's promise. It is set by the service's timeouts, not by its speed.
const BACK_WITHIN: Duration = Duration::from_secs(10);

/// More readers than the pool has connections, so that every one is open and busy.
async fn occupy_the_pool(api: &Api) -> JoinSet<()> {
    let mut readers = JoinSet::new();
    for _ in 0..32 {
        let api = api.clone();
        readers.spawn(async move {
            loop {
                api.get("dispatches/load0").await;
                pause_ms(20).await;
            }
        });
    }
    pause_ms(500).await;
    readers
}

async fn serves_again(api: &Api, traffic: &Traffic, from: &str) {
    let since = Instant::now();
    traffic.recovers(from).await;
    assert!(since.elapsed() < BACK_WITHIN, "{:?}", since.elapsed());
    for call in [Call::Ping, Call::Nearest, Call::ReadRestaurant] {
        assert_eq!(traffic.statuses(call), [200].into(), "{call:?}");
    }
    let restaurant = json!({"name": "After", "lat": 1, "lon": 1});
    until("the catalog is written", async || api.put("/v1/restaurants/1", restaurant.clone()).await.status == 200)
        .await;
    api.configure(json!({"stale_after_s": 600})).await;
    api.ping("ann", 1.0, 1.0).await.ok();
    api.put("dispatches/after", json!({"restaurant_id": "1"})).await.is(201);
    api.dispatch_in("after", "offered").await;
}

#[tokio::test]
async fn the_old_host_goes_silent_under_load_and_a_new_one_answers() {
    let stack = Stack::of(RedisServers::single().await, true).await;
    let proxy = Proxy::to(&stack.database).await;
    let api = Service::start(&["--redis", &stack.redis.nodes[0].url(), "--database", &proxy.url]).await;
    let traffic = Traffic::start(&api, "default").await;
    let _readers = occupy_the_pool(&api).await;
    proxy.fail_over();
    serves_again(&api, &traffic, "PostgreSQL's silent failover").await;
}

#[tokio::test]
async fn connections_opened_while_it_was_read_only_are_replaced() {
    let stack = Stack::of(RedisServers::single().await, true).await;
    let api = stack.serve().await;
    let traffic = Traffic::start(&api, "default").await;
    let (server, name) = stack.database.rsplit_once('/').unwrap();
    let set_read_only = async |value| {
        run_sql(server, &format!("ALTER DATABASE {name} SET default_transaction_read_only = {value}")).await.unwrap();
    };
    set_read_only("on").await;
    let disconnect = format!("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{name}'");
    run_sql(server, &disconnect).await.unwrap();
    let _readers = occupy_the_pool(&api).await;
    until("orders can still be read", async || api.get("dispatches/load0").await.status == 200).await;
    api.put("dispatches/refused", json!({"pickup": {"lat": 5, "lon": 5}})).await.is(503);
    set_read_only("off").await;
    serves_again(&api, &traffic, "PostgreSQL's turning writable").await;
}
