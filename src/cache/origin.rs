//! Where values come from, and what protects it.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use futures_util::future::BoxFuture;
use recloser::{AsyncRecloser, Recloser};
use serde_json::value::RawValue;
use tokio::sync::Semaphore;

use super::Entry;
use crate::store::{Error, Result, Sql};

/// Half of a PostgreSQL pool, so that misses never take it all.
const LOADS_AT_ONCE: usize = 8;

pub trait Origin: Send + Sync {
    fn load<'a>(&'a self, key: &'a str) -> BoxFuture<'a, Result<Loaded>>;

    /// An entry loaded before this version is known to be out of date, even if its deletion never reached Redis.
    fn oldest_valid_version(&self, key: &str) -> i64;
}

pub struct Loaded {
    /// `None` is "not found".
    pub value: Option<Box<RawValue>>,
    /// The origin's version, read before the value.
    pub version: i64,
    pub fresh_for: Duration,
    /// For how much longer it may be served while it is refreshed.
    pub stale_for: Duration,
}

pub struct GuardedOrigin {
    origin: Arc<dyn Origin>,
    /// Also bounds the trial calls of a half-open breaker, which admits every caller.
    bulkhead: Semaphore,
    breaker: AsyncRecloser,
    timeout: Duration,
}

impl GuardedOrigin {
    pub fn new(origin: Arc<dyn Origin>, timeout: Duration) -> Self {
        let breaker = Recloser::custom().closed_len(16).half_open_len(2).open_wait(Duration::from_secs(1)).build();
        Self { origin, bulkhead: Semaphore::new(LOADS_AT_ONCE), breaker: breaker.into(), timeout }
    }

    /// A new entry, and the TTL of its key.
    pub async fn load(&self, key: &str) -> Result<(Arc<Entry>, Duration)> {
        let started = Instant::now();
        let load = Sql::within(self.timeout, async {
            let _turn = self.bulkhead.acquire().await;
            self.origin.load(key).await
        });
        // One bad row says nothing of the origin's health.
        let is_failure = |error: &Error| !matches!(error, Error::Malformed(_));
        let (outcome, loaded) = match self.breaker.call_with(is_failure, load).await {
            Ok(loaded) => ("loaded", Ok(loaded)),
            Err(recloser::Error::Inner(error)) => ("failed", Err(error)),
            Err(recloser::Error::Rejected) => ("rejected", Err(Error::CircuitOpen)),
        };
        metrics::counter!("nearhand_cache_loads_total", "outcome" => outcome).increment(1);
        let (entry, ttl) = Entry::new(loaded?, started.elapsed(), super::now_ms(), &mut rand::rng());
        Ok((Arc::new(entry), ttl))
    }

    pub fn is_valid(&self, key: &str, entry: &Entry) -> bool {
        entry.version >= self.origin.oldest_valid_version(key)
    }
}
