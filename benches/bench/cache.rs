//! The cache beside plain cache-aside, and the catalog over HTTP.

use std::{
    cell::RefCell,
    sync::Arc,
    time::{Duration, Instant},
};

use futures_util::future::join_all;
use nearhand::{
    cache::{Limits, Origin},
    store::Redis,
};
use serde_json::json;

use crate::{
    harness::{Api, CacheInstance, RedisServers, Stack, TestOrigin, pause_ms, value_of},
    load::percentile_ms,
    report::{compare, contender, heading},
    subject::Subject,
    world::{World, at},
};

const READERS: usize = 2000;
const EXPIRIES: usize = 20;
const FRESH_FOR: Duration = Duration::from_secs(2);
const HOT_LOAD: Duration = Duration::from_millis(200);

enum Reader {
    Ours(CacheInstance),
    /// Get; and on a miss, load and set.
    Aside(Redis, Arc<TestOrigin>),
}

impl Reader {
    async fn three(is_ours: bool, redis: &RedisServers, origin: &Arc<TestOrigin>) -> Vec<Self> {
        let new = async || match is_ours {
            true => Self::Ours(CacheInstance::new(redis.topology(), origin, Limits::default()).await),
            false => Self::Aside(Redis::connect(redis.topology()).await.unwrap(), Arc::clone(origin)),
        };
        join_all([new(), new(), new()]).await
    }

    async fn read(&self) -> Option<usize> {
        match self {
            Self::Ours(instance) => value_of(&instance.cache.get("k").await.ok()?),
            Self::Aside(redis, origin) => {
                if let Some(value) = redis.query(redis::cmd("GET").arg("k")).await.ok()? {
                    return Some(value);
                }
                let value = origin.load("k").await.ok()?.value?.get().parse().ok()?;
                redis
                    .query::<()>(redis::cmd("SET").arg("k").arg(value).arg("EX").arg(FRESH_FOR.as_secs()))
                    .await
                    .ok()?;
                Some(value)
            }
        }
    }
}

pub async fn run() {
    println!("\n2,000 readers of one cold key on 3 instances; the origin takes 1 s");
    for (name, is_ours) in [("Nearhand", true), ("cache-aside", false)] {
        println!("  {name:<12} {}", cold_key(is_ours).await);
    }
    println!("a hot key replaced {EXPIRIES} times, with 60 readers on 3 instances; the origin takes 200 ms");
    let (ours, aside) = tokio::join!(hot_key(true), hot_key(false));
    println!("  {:<12} {ours}\n  {:<12} {aside}", "Nearhand", "cache-aside");
    visibility().await;
    over_http().await;
}

async fn cold_key(is_ours: bool) -> String {
    let (redis, origin) = (RedisServers::single().await, TestOrigin::holding(1));
    let readers = Reader::three(is_ours, &redis, &origin).await;
    let commands = || redis.call::<redis::InfoDict>("INFO stats").get::<f64>("total_commands_processed").unwrap();
    let (before, gate) = (commands(), origin.gate.write().await);
    let reads =
        join_all(readers.iter().cycle().take(READERS).map(async |reader| (reader.read().await, Instant::now())));
    let origin_answers = async {
        pause_ms(1000).await;
        drop(gate);
        Instant::now()
    };
    let (reads, answered) = tokio::join!(reads, origin_answers);
    let errors = reads.iter().filter(|(value, _)| *value != Some(1)).count();
    let woken_ms = percentile_ms(&mut reads.iter().map(|(_, done)| *done - answered).collect::<Vec<_>>(), 0.5);
    let (loads, each) = (origin.loads(), (commands() - before) / READERS as f64);
    format!(
        "{loads} loads, {errors} errors, {each:.3} Redis commands a reader, answered {woken_ms:.1} ms (median) after the origin"
    )
}

async fn hot_key(is_ours: bool) -> String {
    let (redis, origin) = (RedisServers::single().await, TestOrigin::holding(0));
    origin.change(|shelf| (shelf.delay, shelf.fresh_for) = (HOT_LOAD, FRESH_FOR));
    let readers = Reader::three(is_ours, &redis, &origin).await;
    readers[0].read().await;
    // The origin is always one ahead of what readers have seen, so each new value marks a replacement.
    let (newest, times) = (std::cell::Cell::new(0), RefCell::new(Vec::new()));
    let read_on = async |reader: &Reader| {
        while newest.get() < EXPIRIES {
            origin.change(|shelf| shelf.value = Some(newest.get() + 1));
            let started = Instant::now();
            let value = reader.read().await.unwrap();
            times.borrow_mut().push(started.elapsed());
            newest.set(newest.get().max(value));
            pause_ms(10).await;
        }
    };
    join_all(readers.iter().cycle().take(60).map(read_on)).await;
    let mut times = times.take();
    let (waited, slowest_ms) = (times.iter().filter(|time| **time >= HOT_LOAD).count(), percentile_ms(&mut times, 1.0));
    let each = (origin.loads() - 1) as f64 / EXPIRIES as f64;
    format!(
        "{each:.2} loads each time; {waited} of {} reads waited for the origin, and the slowest took {slowest_ms:.0} ms",
        times.len()
    )
}

/// How long from `since` until an instance shows a name, by id and in its list.
async fn shown(api: &Api, name: &str, since: Instant) -> Duration {
    while api.get("/v1/restaurants/1").await.body["name"] != name
        || api.get("/v1/restaurants").await.body["restaurants"][0]["name"] != name
    {
        pause_ms(1).await;
    }
    since.elapsed()
}

async fn visibility() {
    let stack = Stack::new().await;
    let (writer, other) = tokio::join!(stack.serve(), stack.serve());
    let (mut elsewhere, mut typed, sql) = (Vec::new(), Vec::new(), stack.connect().await);
    for number in 0..300 {
        let name = number.to_string();
        writer.put("/v1/restaurants/1", json!({"name": name, "lat": 1, "lon": 1})).await.ok();
        let (own, wait) = tokio::join!(writer.get("/v1/restaurants/1"), shown(&other, &name, Instant::now()));
        assert_eq!(own.ok()["name"], name);
        elsewhere.push(wait);
    }
    for number in 0..30 {
        let name = format!("typed {number}");
        pause_ms(number * 7).await;
        sql.write(sqlx::query("UPDATE restaurants SET name = $1").bind(&name)).await.unwrap();
        typed.push(shown(&other, &name, Instant::now()).await);
    }
    let (elsewhere_ms, typed_ms) = (percentile_ms(&mut elsewhere, 0.99), percentile_ms(&mut typed, 1.0));
    println!(
        "a write is visible\n  at once on its instance, in {elsewhere_ms:.1} ms (p99) on another, and in {typed_ms:.0} ms at worst if typed in SQL"
    );
}

async fn over_http() {
    let (world, ours) = (World::reference(), Subject::start(&[]).await);
    ours.store("zones", &world.zones(20_000)).await;
    ours.store("restaurants", &[json!({"id": 1, "name": "Hot", "lat": 1, "lon": 1, "rating": 4.5, "tags": ["pizza"]})])
        .await;
    let health = ours.gets(std::iter::once("/health/live".into()), ("ok", 1));
    let restaurant = ours.gets(std::iter::once("/v1/restaurants/1".into()), ("pizza", 1));
    let inner = world.places.iter().filter(|place| place.distance_m(world.city.at(0.0, 0.0)) < 14_000.0);
    let zones = ours.gets(inner.map(|&place| format!("/v1/zones?{}", at(place))), ("Zone", 1));
    heading("the catalog over HTTP");
    for (name, load) in [("a hot restaurant", &restaurant), ("zones covering a point, of 20,000", &zones)] {
        compare(name, &[contender("Nearhand", load, &ours.pids), contender("/health/live", &health, &ours.pids)]).await;
    }
}
