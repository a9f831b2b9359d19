//! The event stream.

use futures_util::{StreamExt, future::join_all, stream};
use reqwest::Method;
use serde_json::json;

use crate::harness::{Api, Call, Proxy, RedisServers, Reply, Service, Stack, Traffic, until};

#[tokio::test]
async fn a_dispatcher_hears_every_change_in_order_and_a_rider_only_its_own() {
    let stack = Stack::new().await;
    let (a, b) = tokio::join!(stack.serve(), stack.serve());
    a.configure(json!({"stale_after_s": 600})).await;
    let (mut all, mut bobs) = (b.events("events", "").await, b.as_rider("bob").events("events", "").await);
    a.place([("ann".into(), 1.0, 1.0), ("bob".into(), 1.001, 1.0)]).await;
    a.put("dispatches/7", json!({"pickup": {"lat": 1, "lon": 1}})).await.is(201);
    let first = ["rider.online ann", "rider.online bob", "dispatch.searching 7", "dispatch.offered 7 ann"];
    assert_eq!(all.take(4).await, first);

    a.post("dispatches/7/decline", json!({"rider_id": "ann"})).await.ok();
    let offer = bobs.next().await.unwrap();
    assert_eq!(json!([offer["type"], offer["version"], offer["pickup"]["lon"]]), json!(["dispatch.offered", 4, 1.0]));
    a.post("dispatches/7/reassign", json!({"rider_id": "bob"})).await.ok();
    assert_eq!(bobs.next().await.unwrap()["reason"], "reassigned");

    let mut resumed = a.events("events?types=dispatch", &all.last_id).await;
    assert_eq!(resumed.take(3).await, ["dispatch.searching 7", "dispatch.offered 7 bob", "dispatch.searching 7"]);
    a.get("events?types=dispatch.done").await.refuses("types");
}

#[tokio::test]
async fn a_new_client_may_start_with_recent_events() {
    let (_stack, api) = Stack::with_service().await;
    let mut from_the_start = api.events("events?recent=1000", "").await;
    for rider in ["a", "b", "c"] {
        api.ping(rider, 1.0, 1.0).await.ok();
    }
    let all = ["rider.online a", "rider.online b", "rider.online c"];
    assert_eq!(from_the_start.take(3).await, all);

    assert_eq!(api.events("events?recent=1000", "").await.take(3).await, all);
    assert_eq!(api.events("events?recent=2", "").await.take(2).await, all[1..]);
    let mut resumed = api.events("events?recent=2", &from_the_start.last_id).await;
    api.ping("d", 1.0, 1.0).await.ok();
    assert_eq!(resumed.take(1).await, ["rider.online d"]);
    api.get("events?recent=1001").await.refuses("recent");
}

#[tokio::test]
async fn two_sweepers_give_one_offline_event() {
    let stack = Stack::new().await;
    let (a, _b) = tokio::join!(stack.serve(), stack.serve());
    a.configure(json!({"stale_after_s": 1})).await;
    let mut events = a.events("events", "").await;
    for rider in ["ann", "bob"] {
        a.ping(rider, 1.0, 1.0).await.ok();
        assert_eq!(events.take(2).await, [format!("rider.online {rider}"), format!("rider.offline {rider}")]);
    }
}

#[tokio::test]
async fn a_client_is_told_when_the_cap_or_redis_has_lost_its_events() {
    let (stack, api) = Stack::with_service().await;
    let mut live = api.events("events", "").await;
    api.place(["a", "b", "c"].map(|id| (id.into(), 1.0, 1.0))).await;
    live.take(1).await;
    stack.redis.call::<()>("XTRIM nearhand:v1:{default}:events:movements MAXLEN 1");
    let other = stack.serve().await;
    assert_eq!(other.events("events", &live.last_id).await.take(2).await, ["stream.gap", "rider.online c"]);

    live.take(2).await;
    stack.redis.empty();
    api.ping("d", 1.0, 1.0).await.ok();
    assert_eq!(live.take(1).await, ["stream.gap"]);
    Reply::to(api.request(Method::GET, "events").header("Last-Event-ID", "last")).await.refuses("Last-Event-ID");
}

#[tokio::test]
async fn a_change_is_delivered_though_its_instance_dies_after_the_commit() {
    let stack = Stack::of(RedisServers::single().await, false).await;
    let proxy = Proxy::to(&stack.redis.nodes[0].url()).await;
    let doomed = Service::start(&["--redis", &proxy.url, "--database", &stack.database]).await;
    let mut before = doomed.events("events", "").await;
    doomed.ping("ann", 5.0, 5.0).await.ok();
    before.take(1).await;
    proxy.cut();
    doomed.put("dispatches/1", json!({"pickup": {"lat": 1, "lon": 1}})).await.is(503);
    doomed.post("dispatches/1/cancel", json!({})).await.is(503);
    drop(doomed);
    let heir = stack.serve().await;
    assert_eq!(
        heir.events("events", &before.last_id).await.take(2).await,
        ["dispatch.searching 1", "dispatch.cancelled 1"]
    );
}

fn calls_of(stack: &Stack, command: &str) -> usize {
    let statistics = stack.redis.call::<String>("INFO commandstats");
    let calls = statistics.split_once(&format!("cmdstat_{command}:calls=")).map_or("0,", |(_, rest)| rest);
    calls.split_once(',').unwrap().0.parse().unwrap()
}

/// Cancels each order as it is placed, which makes two events.
async fn make_order_events(api: &Api, orders: usize) {
    let place_and_cancel = async |number| {
        api.put(&format!("dispatches/{number}"), json!({"pickup": {"lat": 50, "lon": 50}})).await.is(201);
        api.post(&format!("dispatches/{number}/cancel"), json!({})).await.ok();
    };
    stream::iter(0..orders).for_each_concurrent(100, place_and_cancel).await;
}

#[tokio::test]
async fn riders_who_resume_together_from_far_back_share_their_reads_and_fail_no_ping() {
    let stack = Stack::of(RedisServers::single().await, false).await;
    let api = stack.serve().await;
    api.configure(json!({"stale_after_s": 600, "offer_ttl_s": 600})).await;
    let mut first = api.events("events", "").await;
    api.ping("rider0", 1.0, 1.0).await.ok();
    first.take(1).await;
    let resume_from = first.last_id.clone();
    drop(first);
    make_order_events(&api, 1000).await;
    api.put("dispatches/last", json!({"pickup": {"lat": 1, "lon": 1}})).await.is(201);
    api.dispatch_in("last", "offered").await;

    let traffic = Traffic::start(&api, "default").await;
    let reads_before = calls_of(&stack, "xrevrange");
    let resume = async |number| api.as_rider(&format!("rider{number}")).events("events", &resume_from).await;
    let mut streams = join_all((0..300).map(resume)).await;
    assert_eq!(streams[0].take(1).await, ["dispatch.offered last rider0"]);
    // Each would take five pages by itself.
    assert!(calls_of(&stack, "xrevrange") - reads_before < streams.len());
    assert_eq!(traffic.statuses(Call::Ping), [200].into());
}

#[tokio::test]
async fn riders_events_never_push_out_an_order_event() {
    let (_stack, api) = Stack::with_service().await;
    api.configure(json!({"stale_after_s": 600, "offer_ttl_s": 600})).await;
    let mut first = api.events("events", "").await;
    api.ping("ann", 1.0, 1.0).await.ok();
    first.take(1).await;
    let resume_from = first.last_id.clone();
    drop(first);
    api.put("dispatches/1", json!({"pickup": {"lat": 1, "lon": 1}})).await.is(201);
    api.dispatch_in("1", "offered").await;
    api.place((0..52_000).map(|number| (number.to_string(), 50.0, 50.0))).await;

    assert_eq!(api.as_rider("ann").events("events", &resume_from).await.take(1).await, ["dispatch.offered 1 ann"]);
    assert_eq!(api.events("events?types=dispatch", &resume_from).await.take(1).await, ["dispatch.searching 1"]);
    assert_eq!(api.events("events", &resume_from).await.take(2).await, ["stream.gap", "dispatch.searching 1"]);
}

#[tokio::test]
async fn streams_of_many_fleets_take_no_connection_each() {
    let stack = Stack::of(RedisServers::single().await, false).await;
    let api = stack.serve().await;
    let mut streams = Vec::new();
    for number in 0..20 {
        api.put(&format!("/v1/fleets/f{number}"), json!({})).await.ok();
        streams.push(api.events(&format!("/v1/fleets/f{number}/events"), "").await);
    }
    for (number, stream) in streams.iter_mut().enumerate() {
        api.post(&format!("/v1/fleets/f{number}/riders/ann/location"), json!({"lat": 1, "lon": 1})).await.ok();
        assert_eq!(stream.take(1).await, ["rider.online ann"]);
    }
    // Two for commands, and two for subscriptions.
    assert_eq!(stack.redis.call::<String>("CLIENT LIST").matches("user=nearhand").count(), 4);
}

#[tokio::test]
async fn rows_that_cannot_be_read_are_counted_and_hold_nothing_up() {
    let (stack, api) = Stack::with_service().await;
    let mut events = api.events("events?types=dispatch", "").await;
    stack
        .execute(
            r#"INSERT INTO changes (topic, kind, payload) VALUES ('default', 'trip', '{}'), (':tariffs', 'x', ''),
            ('default', 'event', 'not JSON'),
            ('default', 'event', '{"kind": "dispatch.tipped", "at_ms": 1, "data": "{\"tip\": 2}", "new": 1}');
            UPDATE counters SET value = 2 WHERE name = 'fleets';
            UPDATE fleets SET version = 2, settings = '{"offer_ttl_s": 7, "tips": true}'"#,
        )
        .await;
    assert_eq!(events.next().await.unwrap()["tip"], 2);
    until("the setting is seen", async || api.get("/v1/fleets/default").await.ok()["offer_ttl_s"] == 7).await;
    api.configure(json!({})).await;
    api.put("dispatches/1", json!({"pickup": {"lat": 1, "lon": 1}})).await.is(201);
    assert_eq!(events.take(1).await, ["dispatch.searching 1"]);
    assert!(api.metric("nearhand_unreadable_rows_total").await >= 1.0);
}
