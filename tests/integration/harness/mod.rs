//! Real servers and the real binary, started by each test on loopback and gone when it ends.
//!
//! | Variable | Chooses |
//! | --- | --- |
//! | `TEST_TOPOLOGY` | `single` (the default), `cluster` or `sentinel` |
//! | `TEST_DATABASE` | `sqlite` (the default) or `postgres` |
//! | `TEST_REDIS_SERVER` | the server program, by default `redis-server` or `valkey-server` from PATH |
//! | `TEST_OSRM_HOME` | the folder with OSRM's `bin` and `share`, by default where `.ci/install osrm` puts them |

mod api;
mod extract;
mod origin;
mod osrm;
mod pictures;
mod postgres;
mod proxy;
mod redis_servers;
mod service;
mod stack;
mod town;
mod traffic;

use std::{
    net::TcpListener,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
    time::{Duration, Instant},
};

pub use self::{
    api::{Api, EventStream, Reply},
    extract::{Extract, ExtractFile, lz4_header},
    origin::{CacheInstance, TestOrigin, value_of},
    osrm::Osrm,
    pictures::{jpeg, png},
    postgres::{PgBouncer, PostgresServer, restored_copy, run_sql},
    proxy::Proxy,
    redis_servers::{RedisServer, RedisServers, SlowCommand},
    service::{SECRET, Service, dry_run, nearhand, resident_mb, token},
    stack::Stack,
    town::{in_town, river_town},
    traffic::{Call, Traffic},
};

/// Far longer than anything should take: tests show that things happen, and benchmarks how fast.
pub const PATIENCE: Duration = Duration::from_secs(40);

/// Waits for `check` to give a value.
pub async fn eventually<T>(what: &str, mut check: impl AsyncFnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(value) = check().await {
            return value;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting until {what}");
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

pub async fn until(what: &str, mut check: impl AsyncFnMut() -> bool) {
    eventually(what, async || check().await.then_some(())).await;
}

/// For what is promised within a second. That is counted in pauses between checks, so a machine that stalls fails nothing.
pub async fn within_a_second(what: &str, mut check: impl AsyncFnMut() -> bool) {
    for _ in 0..50 {
        if check().await {
            return;
        }
        pause_ms(20).await;
    }
    panic!("it took over a second until {what}");
}

pub async fn pause_ms(ms: u64) {
    tokio::time::sleep(Duration::from_millis(ms)).await;
}

/// A square as WKT.
pub fn square(west: f64, south: f64, side: f64) -> String {
    let (east, north) = (west + side, south + side);
    format!("POLYGON(({west} {south},{east} {south},{east} {north},{west} {north},{west} {south}))")
}

/// A port below the range that the kernel hands out, so that no connection takes it before its server does.
pub fn free_port() -> u16 {
    static TAKEN: AtomicU32 = AtomicU32::new(0);
    let ports = std::iter::repeat_with(|| 10_000 + (std::process::id() * 997 + TAKEN.fetch_add(1, Relaxed)) % 20_000);
    ports.map(|port| port as u16).find(|&port| TcpListener::bind(("127.0.0.1", port)).is_ok()).unwrap()
}
