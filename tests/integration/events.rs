//! The event stream.

use reqwest::Method;
use serde_json::json;

use crate::harness::{Proxy, RedisServers, Reply, Service, Stack, until};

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
    stack.redis.call::<()>("XTRIM nearhand:v1:{default}:events MAXLEN 1");
    assert_eq!(api.events("events", &live.last_id).await.take(2).await, ["stream.gap", "rider.online c"]);

    live.take(2).await;
    stack.redis.empty();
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

#[tokio::test]
async fn any_number_of_clients_share_one_reader_which_stops_with_the_last() {
    let stack = Stack::of(RedisServers::single().await, false).await;
    let api = stack.serve().await;
    let readers =
        || stack.redis.call::<String>("CLIENT LIST").lines().filter(|client| client.contains("cmd=xre")).count();
    let mut clients = futures_util::future::join_all((0..50).map(|_| api.events("events", ""))).await;
    api.ping("ann", 1.0, 1.0).await.ok();
    for client in &mut clients {
        assert_eq!(client.take(1).await, ["rider.online ann"]);
    }
    until("there is one reader", async || readers() == 1).await;
    drop(clients);
    until("there is none", async || readers() == 0).await;
}

#[tokio::test]
async fn a_listener_that_stops_reading_is_dropped() {
    use nearhand::{
        events::{Draft, EventStream},
        store::{Redis, keys::FleetKeys},
    };
    let servers = RedisServers::from_env().await;
    let stream =
        EventStream::new(Redis::connect(servers.topology()).await.unwrap(), &FleetKeys::new(&"f".parse().unwrap()));
    let (mut slow, mut quick) = (stream.listen(None).await.unwrap(), stream.listen(None).await.unwrap());
    for number in 0..300 {
        stream.publish(&[(number, Draft { kind: "rider.online".into(), at_ms: 1, data: "{}".into() })]).await.unwrap();
        assert!(quick.next(|_| ()).await);
    }
    assert!(!slow.next(|_| ()).await);
}
