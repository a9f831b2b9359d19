//! Sentinel, Cluster, TLS and a separate cache. Every other test also runs with the documented ACL.

use std::process::Command;

use serde_json::json;

use crate::harness::{Api, Call, RedisServer, RedisServers, Service, Stack, Traffic, free_port, until};

const STATE: &str = "nearhand:v1:{default}:state";

/// Ann takes an order before the fault.
async fn occupy_ann(api: &Api) {
    api.configure(json!({"stale_after_s": 600})).await;
    api.ping("ann", 1.0, 1.0).await.ok();
    api.put("dispatches/before", json!({"pickup": {"lat": 1, "lon": 1}, "auto_accept": true})).await.is(201);
    api.dispatch_in("before", "assigned").await;
}

async fn ann_is_not_offered_another(api: &Api) {
    api.place([("ann".into(), 1.0, 1.0), ("bob".into(), 1.01, 1.0)]).await;
    api.put("dispatches/after", json!({"pickup": {"lat": 1, "lon": 1}})).await.is(201);
    assert_eq!(api.dispatch_in("after", "offered").await["rider_id"], "bob");
}

fn holder_of(redis: &RedisServers, key: &str) -> usize {
    redis
        .nodes
        .iter()
        .position(|node| node.is_master() && node.try_call::<bool>(&format!("EXISTS {key}")).is_ok())
        .unwrap()
}

#[tokio::test]
async fn a_sentinel_failover_is_followed() {
    let mut stack = Stack::of(RedisServers::sentinel().await, false).await;
    let api = stack.serve().await;
    let traffic = Traffic::start(&api, "default").await;
    occupy_ann(&api).await;
    stack.redis.nodes[0].kill();
    until("the replica is promoted", async || stack.redis.nodes[1].is_master()).await;
    traffic.recovers("Sentinel's promotion").await;
    ann_is_not_offered_another(&api).await;
    assert_eq!(traffic.statuses(Call::ReadRestaurant), [200].into());
}

#[tokio::test]
async fn a_cluster_failover_is_followed_and_spares_other_shards() {
    let mut stack = Stack::of(RedisServers::cluster(true).await, false).await;
    let api = stack.serve().await;
    api.put("/v1/fleets/b", json!({})).await.ok();
    let shard = holder_of(&stack.redis, STATE);
    assert_ne!(shard, holder_of(&stack.redis, "nearhand:v1:{b}:state"));
    let (traffic, bystanders) = (Traffic::start(&api, "default").await, Traffic::start(&api, "b").await);
    occupy_ann(&api).await;

    stack.redis.nodes[shard].kill();
    until("the replica is promoted", async || stack.redis.nodes[shard + 3].is_master()).await;
    traffic.recovers("Cluster's promotion").await;
    bystanders.recovers("it, on another shard").await;
    ann_is_not_offered_another(&api).await;
    assert_eq!((bystanders.statuses(Call::Ping), bystanders.statuses(Call::Nearest)), ([200].into(), [200].into()));
}

#[tokio::test]
async fn a_fleet_moves_to_another_shard_while_it_is_served() {
    let stack = Stack::of(RedisServers::cluster(false).await, false).await;
    let api = stack.serve().await;
    let traffic = Traffic::start(&api, "default").await;
    occupy_ann(&api).await;

    let (nodes, shard) = (&stack.redis.nodes, holder_of(&stack.redis, STATE));
    let (from, to) = (&nodes[shard], &nodes[(shard + 1) % 3]);
    let (slot, id) = (from.call::<u32>(&format!("CLUSTER KEYSLOT {STATE}")), |node: &RedisServer| {
        node.call::<String>("CLUSTER MYID")
    });
    to.call::<()>(&format!("CLUSTER SETSLOT {slot} IMPORTING {}", id(from)));
    from.call::<()>(&format!("CLUSTER SETSLOT {slot} MIGRATING {}", id(to)));
    while let Some(key) = from.call::<Vec<String>>(&format!("CLUSTER GETKEYSINSLOT {slot} 1")).pop() {
        from.call::<()>(&format!("MIGRATE 127.0.0.1 {} {key} 0 5000", to.port));
        crate::harness::pause_ms(20).await;
    }
    for node in [to, from] {
        node.call::<()>(&format!("CLUSTER SETSLOT {slot} NODE {}", id(to)));
    }
    traffic.recovers("the end of resharding").await;
    assert_eq!(api.riders("nearest?lat=1&lon=1&status=busy").await, ["ann"]);
    ann_is_not_offered_another(&api).await;
    assert_eq!(holder_of(&stack.redis, STATE), (shard + 1) % 3);
}

#[tokio::test]
async fn tls_is_spoken_and_an_unknown_certificate_is_refused() {
    let directory = tempfile::tempdir().unwrap();
    let [key, certificate] =
        ["key.pem", "certificate.pem"].map(|name| directory.path().join(name).display().to_string());
    let request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1 \
        -addext basicConstraints=critical,CA:FALSE";
    let made =
        Command::new("openssl").args(request.split_whitespace()).args(["-keyout", &key, "-out", &certificate]).output();
    assert!(made.unwrap().status.success());
    let port = free_port();
    let _redis = RedisServer::start(&format!(
        "tls-port {port}\ntls-cert-file {certificate}\ntls-key-file {key}\ntls-auth-clients no"
    ))
    .await;
    let args = ["serve", "--redis", &format!("rediss://nearhand:PASSWORD@127.0.0.1:{port}/2")];

    let refusal = Service::try_start(|command| command.args(args)).await.unwrap_err();
    assert!(refusal.contains("certificate") && !refusal.contains("PASSWORD"), "{refusal}");
    let api = Service::try_start(|command| command.args(args).env("SSL_CERT_FILE", &certificate)).await.unwrap();
    let mut events = api.events("events", "").await;
    occupy_ann(&api).await;
    assert_eq!(events.take(1).await, ["rider.online ann"]);
    assert_eq!(api.metric("nearhand_job_failures_total").await, 0.0);
}

#[tokio::test]
async fn the_cache_can_have_a_redis_that_evicts() {
    let (stack, cache) = (Stack::new().await, RedisServer::start("maxmemory-policy allkeys-lru").await);
    let api = stack.serve_with(&["--cache-redis", &cache.url()]).await;
    let _traffic = Traffic::start(&api, "default").await;
    assert_eq!(cache.call::<Vec<String>>("KEYS *"), ["nearhand:v1:cache:{restaurant:load}"]);
    assert!(stack.redis.keys("*cache*").is_empty());
    assert!(stack.redis.call_masters::<Vec<redis::Value>>("ACL LOG").concat().is_empty());
}
