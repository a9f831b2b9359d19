//! The cache core: a test for each race, with several instances on one Redis.

use std::{sync::Arc, time::Duration};

use futures_util::future::join_all;
use nearhand::{
    cache::{Layer, Limits, Sampler},
    store::Error,
};

use crate::harness::{CacheInstance, PATIENCE, RedisServers, TestOrigin, pause_ms, until, value_of};

const ENTRY: &str = "nearhand:v1:cache:{k}";
const LOCK: &str = "nearhand:v1:cache-lock:{k}";

/// Nothing times out unless a test asks it to.
fn patient() -> Limits {
    Limits { memory_ttl: PATIENCE * 2, lock_ttl: PATIENCE, max_hold: PATIENCE, max_wait: PATIENCE, ..Limits::default() }
}

async fn instances(limits: Limits) -> (RedisServers, Arc<TestOrigin>, [CacheInstance; 3]) {
    let (redis, origin) = (RedisServers::from_env().await, TestOrigin::holding(1));
    let new = || CacheInstance::new(redis.topology(), &origin, limits);
    let instances = tokio::join!(new(), new(), new()).into();
    (redis, origin, instances)
}

#[tokio::test]
async fn a_stampede_on_a_cold_key_loads_it_once() {
    let (redis, origin, all) = instances(patient()).await;
    origin.change(|behaviour| behaviour.delay = Duration::from_millis(300));
    let reads = join_all((0..2000).map(|number| all[number % 3].start_read("k"))).await;
    assert!(reads.into_iter().all(|read| value_of(&read.unwrap().unwrap()) == Some(1)));
    assert_eq!((origin.loads(), redis.keys("*cache*")), (1, vec![ENTRY.into()]));

    let entry: serde_json::Value = serde_json::from_str(&redis.call::<String>(&format!("GET {ENTRY}"))).unwrap();
    assert!(entry["value"] == 1 && entry["delta_ms"].as_f64().unwrap() >= 300.0, "{entry}");
    assert!((60..=126).contains(&redis.call::<i64>(&format!("TTL {ENTRY}"))));
}

#[tokio::test]
async fn a_waiter_takes_over_from_a_dead_holder() {
    let (redis, origin, [a, b, _]) = instances(patient()).await;
    redis.call::<()>(&format!("SET {LOCK} dead PX 500"));
    assert_eq!(tokio::join!(a.value("k"), b.value("k")), (Some(1), Some(1)));
    assert_eq!(origin.loads(), 1);
}

#[tokio::test]
async fn a_load_slower_than_the_locks_ttl_keeps_its_lock() {
    let (_redis, origin, [a, b, _]) = instances(Limits { lock_ttl: Duration::from_secs(3), ..patient() }).await;
    origin.change(|behaviour| behaviour.delay = Duration::from_secs(7));
    assert_eq!(tokio::join!(a.value("k"), b.value("k")), (Some(1), Some(1)));
    assert_eq!(origin.loads(), 1);
}

#[tokio::test]
async fn a_waiter_whose_wake_up_is_lost_finds_the_value_by_polling() {
    let (redis, origin, [a, b, _]) = instances(patient()).await;
    b.listening.abort();
    let gate = origin.gate.write().await;
    let holder = a.start_read("k");
    until("the load has begun", async || origin.loads() == 1).await;
    redis.call_masters::<()>("CONFIG RESETSTAT");
    let waiter = b.start_read("k");
    until("the waiter has looked twice", async || {
        let all_stats = redis.call_masters::<redis::InfoDict>("INFO stats");
        all_stats.iter().any(|stats| stats.get::<u32>("keyspace_misses").unwrap() >= 2)
    })
    .await;
    drop(gate);
    assert_eq!(
        (holder.await.unwrap().unwrap().layer, value_of(&waiter.await.unwrap().unwrap())),
        (Layer::Origin, Some(1))
    );
    assert_eq!(origin.loads(), 1);
}

#[tokio::test]
async fn a_waiter_is_refused_at_its_deadline_and_never_goes_to_the_origin() {
    let (redis, origin, [a, ..]) = instances(Limits { max_wait: Duration::from_millis(200), ..patient() }).await;
    redis.call::<()>(&format!("SET {LOCK} stuck PX 60000"));
    assert!(matches!(a.cache.get("k").await, Err(Error::Timeout(_))));
    assert_eq!(origin.loads(), 0);
}

#[tokio::test]
async fn a_fill_that_began_before_an_invalidation_is_stored_nowhere() {
    let (redis, origin, [a, b, _]) = instances(patient()).await;
    // Deaf, so that only the fence in Redis can stop it.
    a.listening.abort();
    let gate = origin.gate.write().await;
    let late = a.start_read("k");
    until("the old value has been read", async || origin.loads() == 1).await;
    origin.change(|behaviour| behaviour.value = Some(2));
    b.cache.invalidate(&["k".into()]).await.unwrap();
    drop(gate);
    assert_eq!(value_of(&late.await.unwrap().unwrap()), Some(1));
    assert_eq!(redis.keys("*cache*"), [""; 0]);
    assert_eq!((a.value("k").await, b.value("k").await), (Some(2), Some(2)));
}

#[tokio::test]
async fn a_reader_who_comes_after_an_invalidation_does_not_join_the_flight_from_before_it() {
    let (_redis, origin, [a, ..]) = instances(patient()).await;
    let gate = origin.gate.write().await;
    let before = a.start_read("k");
    until("the old value has been read", async || origin.loads() == 1).await;
    origin.change(|behaviour| behaviour.value = Some(2));
    a.cache.invalidate(&["k".into()]).await.unwrap();
    let after = a.start_read("k");
    drop(gate);
    assert_eq!([before.await, after.await].map(|read| value_of(&read.unwrap().unwrap())), [Some(1), Some(2)]);
    assert_eq!(a.value("k").await, Some(2));
}

#[tokio::test]
async fn a_leader_who_hangs_up_cancels_nobody() {
    let (_redis, origin, [a, ..]) = instances(patient()).await;
    let gate = origin.gate.write().await;
    let leader = a.start_read("k");
    until("the load has begun", async || origin.loads() == 1).await;
    let follower = a.start_read("k");
    leader.abort();
    drop((leader.await, gate));
    assert_eq!((value_of(&follower.await.unwrap().unwrap()), origin.loads()), (Some(1), 1));
}

#[tokio::test]
async fn a_failure_is_shared_and_not_cached() {
    let (redis, origin, [a, ..]) = instances(patient()).await;
    origin.change(|behaviour| behaviour.is_broken = true);
    assert!(join_all((0..50).map(|_| a.cache.get("k"))).await.iter().all(Result::is_err));
    assert_eq!((origin.loads(), redis.keys("*cache*").len()), (1, 0));
    origin.change(|behaviour| behaviour.is_broken = false);
    assert_eq!(a.value("k").await, Some(1));
}

#[tokio::test]
async fn an_origin_that_keeps_failing_is_left_alone_and_then_tried_again() {
    let (_redis, origin, [a, ..]) = instances(patient()).await;
    origin.change(|behaviour| behaviour.is_broken = true);
    until("the circuit opens", async || matches!(a.cache.get("k").await, Err(Error::CircuitOpen))).await;
    assert!(origin.loads() <= 17);
    origin.change(|behaviour| behaviour.is_broken = false);
    until("it closes", async || a.cache.get("k").await.is_ok()).await;
}

#[tokio::test]
async fn the_bulkhead_bounds_loads_of_different_keys() {
    let (redis, origin, [a, ..]) = instances(patient()).await;
    let gate = origin.gate.write().await;
    let reads: Vec<_> = (0..30).map(|number| a.start_read(&number.to_string())).collect();
    until("it is full", async || origin.loads() >= 8).await;
    until("every read has its lock, and so is ready to load", async || redis.keys("*cache-lock*").len() == 30).await;
    pause_ms(200).await;
    assert_eq!(origin.loads(), 8);
    drop(gate);
    assert!(join_all(reads).await.into_iter().all(|read| read.unwrap().is_ok()));
}

#[tokio::test]
async fn a_stale_value_is_served_at_once_while_one_instance_refreshes_it() {
    let (_redis, origin, all) = instances(patient()).await;
    origin.change(|behaviour| behaviour.fresh_for = Duration::from_secs(1));
    all[0].value("k").await;
    origin.change(|behaviour| (behaviour.value, behaviour.fresh_for) = (Some(2), Duration::from_mins(1)));
    pause_ms(1200).await;
    let gate = origin.gate.write().await;
    for instance in all.iter().cycle().take(60) {
        let read = instance.cache.get("k").await.unwrap();
        assert!(value_of(&read) == Some(1) && read.entry.fresh_for_ms() < 0);
        pause_ms(5).await;
    }
    drop(gate);
    for instance in &all {
        until("it has the new value", async || instance.value("k").await == Some(2)).await;
    }
    assert_eq!(origin.loads(), 2);
}

#[tokio::test]
async fn a_slow_load_is_refreshed_before_it_expires() {
    let (_redis, origin, [a, ..]) = instances(Limits { beta: 300.0, ..patient() }).await;
    origin.change(|behaviour| behaviour.delay = Duration::from_millis(100));
    a.value("k").await;
    origin.change(|behaviour| behaviour.value = Some(2));
    until("it is refreshed", async || {
        let read = a.cache.get("k").await.unwrap();
        assert!(read.entry.fresh_for_ms() > 0 && matches!(read.layer, Layer::Memory | Layer::Redis));
        value_of(&read) == Some(2)
    })
    .await;
}

#[tokio::test]
async fn a_failed_refresh_leaves_the_old_value_and_is_not_retried_at_once() {
    let (_redis, origin, all) = instances(Limits { retry_pause: PATIENCE, ..patient() }).await;
    origin.change(|behaviour| behaviour.fresh_for = Duration::from_secs(1));
    all[0].value("k").await;
    origin.change(|behaviour| behaviour.is_broken = true);
    until("a refresh has failed", async || all[0].value("k").await == Some(1) && origin.loads() > 1).await;
    for instance in all.iter().cycle().take(90) {
        assert_eq!(instance.value("k").await, Some(1));
        pause_ms(5).await;
    }
    assert_eq!(origin.loads(), 2);
}

#[tokio::test]
async fn a_corrupt_entry_is_a_miss_and_is_replaced() {
    let (redis, _origin, [a, ..]) = instances(patient()).await;
    for spoil in ["SET @ garbage", r#"SET @ {"version":0,"delta_ms":1,"soft_expiry_ms":9999999999999}"#, "LPUSH @ x"] {
        a.cache.invalidate(&["k".into()]).await.unwrap();
        redis.call::<()>(&spoil.replace('@', ENTRY));
        assert_eq!(a.value("k").await, Some(1));
        assert!(redis.call::<String>(&format!("GET {ENTRY}")).starts_with(r#"{"value":1,"#));
    }
}

#[tokio::test]
async fn with_redis_down_memory_is_emptied_and_reads_still_collapse() {
    let (mut redis, origin, [mut a, ..]) = instances(patient()).await;
    a.value("k").await;
    origin.change(|behaviour| behaviour.value = Some(2));
    redis.nodes.iter_mut().for_each(crate::harness::RedisServer::kill);
    (&mut a.listening).await.unwrap();
    assert_eq!(join_all((0..100).map(|_| a.value("k"))).await, [Some(2); 100]);
    assert_eq!((a.cache.get("k").await.unwrap().layer, origin.loads()), (Layer::Memory, 2));
}

#[tokio::test]
async fn not_found_is_cached_until_every_instance_hears_of_a_change() {
    let (_redis, origin, [a, b, _]) = instances(patient()).await;
    origin.change(|behaviour| behaviour.value = None);
    assert_eq!((a.value("k").await, b.value("k").await, origin.loads()), (None, None, 1));
    origin.change(|behaviour| behaviour.value = Some(2));
    a.cache.invalidate(&["k".into()]).await.unwrap();
    b.cache.invalidated().await;
    assert_eq!(b.value("k").await, Some(2));
}

#[tokio::test]
async fn the_sampler_finds_and_mends_a_value_that_changed_unannounced() {
    let (_redis, origin, [a, ..]) = instances(patient()).await;
    a.value("k").await;
    origin.change(|behaviour| behaviour.value = Some(2));
    assert_eq!(a.value("k").await, Some(1));
    Sampler::new(Arc::clone(&a.cache)).sample().await.unwrap();
    assert_eq!(a.value("k").await, Some(2));
}
