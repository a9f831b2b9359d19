//! Redis loses what it had, or is ahead of a restored database, and no answer is wrong meanwhile.

use serde_json::json;

use crate::harness::{Api, RedisServer, RedisServers, Stack, pause_ms, until};

/// The first answer that is not a 503.
async fn statuses(api: &Api) -> Vec<String> {
    loop {
        let reply = api.get("nearest?lat=1&lon=1&status=any").await;
        if reply.status != 503 {
            return reply.each("riders", "status");
        }
    }
}

async fn no_stale_status_is_served_after_a_failover(redis: RedisServers) {
    let mut stack = Stack::of(redis, false).await;
    let api = stack.serve().await;
    api.configure(json!({"stale_after_s": 600})).await;
    api.ping("ann", 1.0, 1.0).await.ok();
    for status in ["unavailable", "available", "unavailable"] {
        stack.redis.call::<()>("SAVE");
        api.patch("riders", json!({"riders": [{"id": "ann", "status": status}]})).await.ok();
        stack.redis.nodes[0].rewind().await;
        assert_eq!(statuses(&api).await, [status]);
    }
}

#[tokio::test]
async fn a_replica_that_lagged_never_shows_its_old_statuses() {
    no_stale_status_is_served_after_a_failover(RedisServers::single().await).await;
}

#[tokio::test]
async fn nor_does_one_that_hides_which_process_it_is() {
    let stack = Stack::of(RedisServers::single().await, false).await;
    let api = stack.serve().await;
    api.configure(json!({"stale_after_s": 600})).await;
    api.ping("ann", 1.0, 1.0).await.ok();
    stack.redis.call::<()>("ACL SETUSER nearhand -info");
    let run = || stack.redis.call::<String>("HGET nearhand:v1:{default}:state run");
    until("it does without", async || statuses(&api).await == ["available"] && run() == "unknown").await;

    // A change that Redis has lost, and the broken connections that are all that shows it.
    stack.execute("INSERT INTO riders (fleet, id, version, status) VALUES ('default', 'ann', 1, 'unavailable')").await;
    stack.redis.call::<()>("CLIENT KILL USER nearhand");
    assert_eq!(statuses(&api).await, ["unavailable"]);
}

#[tokio::test]
async fn searches_return_before_offline_riders_are_copied_and_those_who_ping_meanwhile_are_right() {
    let (stack, api) = Stack::with_service().await;
    api.configure(json!({"stale_after_s": 600})).await;
    api.patch("riders/zoe", json!({"status": "unavailable"})).await.ok();
    stack
        .execute(
            "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 100000)
            INSERT INTO riders (fleet, id, version, traits) SELECT 'default', 'offline' || n, 1, 'bike' FROM numbers",
        )
        .await;
    stack.redis.empty();
    assert!(statuses(&api).await.is_empty());
    api.ping("zoe", 1.0, 1.0).await.ok();
    assert_eq!(statuses(&api).await, ["unavailable"]);
    let copied = || stack.redis.call::<usize>("HLEN nearhand:v1:{default}:riders:records");
    assert!(copied() < 100_000);
    for count in (10_001..=100_001).step_by(10_000) {
        until("more are copied", async || copied() >= count).await;
    }
    assert_eq!(copied(), 100_001);
}

#[tokio::test]
async fn a_restore_is_noticed_and_redis_is_rebuilt_from_it() {
    let stack = Stack::of(RedisServers::single().await, false).await;
    let (database, backup) = (stack.database.trim_start_matches("sqlite://"), tempfile::tempdir().unwrap());
    let backup = backup.path().join("backup.db");
    let mut before = stack.serve().await;
    before.configure(json!({"stale_after_s": 600})).await;
    before.put("/v1/restaurants/1", json!({"name": "Old", "lat": 1, "lon": 1})).await.ok();
    stack.execute(&format!("VACUUM INTO '{}'", backup.display())).await;
    before.ping("ann", 1.0, 1.0).await.ok();
    before.put("dispatches/lost", json!({"pickup": {"lat": 1, "lon": 1}, "auto_accept": true})).await.is(201);
    before.dispatch_in("lost", "assigned").await;
    before.put("/v1/restaurants/1", json!({"name": "Lost", "lat": 1, "lon": 1})).await.ok();
    before.get("/v1/restaurants/1").await.ok();
    before.signal(rustix::process::Signal::INT);
    before.exit_status().await;

    for leftover in ["-wal", "-shm"] {
        drop(std::fs::remove_file(format!("{database}{leftover}")));
    }
    std::fs::rename(backup, database).unwrap();
    let api = stack.serve().await;
    assert!(api.log().contains("as after a restore"));
    assert_eq!(api.ping("ann", 1.0, 1.0).await.ok().get("dispatch"), None);
    assert_eq!(statuses(&api).await, ["available"]);
    // Its change has the id of one that was published before the restore.
    let mut events = api.events("events?types=dispatch", "").await;
    api.put("dispatches/new", json!({"pickup": {"lat": 1, "lon": 1}})).await.is(201);
    assert_eq!(events.take(2).await, ["dispatch.searching new", "dispatch.offered new ann"]);
}

#[tokio::test]
async fn a_vehicle_that_was_once_common_is_indexed_again() {
    let (stack, api) = Stack::with_service().await;
    api.configure(json!({"stale_after_s": 600})).await;
    let give = async |vehicle: &str, from: usize| {
        let riders: Vec<_> = (from..4000).map(|number| json!({"id": number, "vehicle": vehicle})).collect();
        api.patch("riders", json!({"riders": riders})).await.ok();
    };
    api.place((0..4000).map(|number| (number.to_string(), 1.02 - f64::from(number) * 1e-6, 1.0))).await;
    give("sleigh", 0).await;
    give("bike", 1).await;
    until("it is listed", async || {
        assert_eq!(api.riders("nearest?lat=1&lon=1&vehicle=sleigh").await, ["0"]);
        stack.redis.call::<String>("HGET nearhand:v1:{default}:riders:traits sleigh") == "0,"
    })
    .await;
    api.patch("riders/1", json!({"vehicle": "sleigh"})).await.ok();
    assert_eq!(api.riders("nearest?lat=1&lon=1&vehicle=sleigh").await, ["1", "0"]);
}

#[tokio::test]
async fn idle_fleets_cost_redis_next_to_nothing_and_wake_at_once() {
    const FLEETS: usize = 200;
    let stack = Stack::of(RedisServers::single().await, false).await;
    let api = stack.serve().await;
    for number in 0..FLEETS {
        api.put(&format!("/v1/fleets/f{number}"), json!({})).await.ok();
    }
    let commands = |redis: &RedisServer| {
        redis.call::<redis::InfoDict>("INFO stats").get::<usize>("total_commands_processed").unwrap()
    };
    until("under one command a second is sent for each", async || {
        let before = commands(&stack.redis.nodes[0]);
        pause_ms(1000).await;
        commands(&stack.redis.nodes[0]) - before < FLEETS
    })
    .await;

    stack.redis.empty();
    api.post("/v1/fleets/f7/riders/ann/location", json!({"lat": 1, "lon": 1})).await.ok();
    assert_eq!(api.riders("/v1/fleets/f7/nearest?lat=1&lon=1").await, ["ann"]);
}
