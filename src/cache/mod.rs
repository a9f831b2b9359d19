//! A read-through cache that no stampede gets past. It knows nothing of what it holds.
//!
//! A read goes down these layers until one answers:
//!
//! | Layer | File |
//! | --- | --- |
//! | process memory, and one shared fetch per key | `local.rs` |
//! | an entry in Redis, refreshed early (PER) or while it is served stale (SWR) | `entry.rs`, `refresh.rs` |
//! | a lock, so that one instance loads while the others wait | `fill.rs`, `bus.rs` |
//! | a bulkhead, a timeout and a circuit breaker before the origin | `origin.rs` |

mod bus;
mod entry;
mod fill;
mod local;
mod origin;
mod refresh;
mod sampler;

use std::{
    sync::{Arc, LazyLock},
    time::Duration,
};

use futures_util::future::try_join_all;
use jiff::Timestamp;
use strum::VariantNames;
use tokio::sync::Notify;

pub use self::{
    entry::Entry,
    origin::{Loaded, Origin},
    sampler::Sampler,
};
use crate::store::{Redis, Result, keys};

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub memory_bytes: u64,
    pub memory_ttl: Duration,
    /// How long a dead holder keeps others waiting.
    pub lock_ttl: Duration,
    /// How long a live holder may load, and so may go on extending its lock.
    pub max_hold: Duration,
    /// How long a reader waits for another's load before it is refused.
    pub max_wait: Duration,
    /// After a failed refresh.
    pub retry_pause: Duration,
    /// Above 1 favours earlier refreshes.
    pub beta: f64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            memory_bytes: 32 << 20,
            memory_ttl: Duration::from_secs(3),
            lock_ttl: Duration::from_secs(1),
            max_hold: Duration::from_secs(3),
            max_wait: Duration::from_secs(4),
            retry_pause: Duration::from_secs(1),
            beta: 1.0,
        }
    }
}

/// Where an answer came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Layer {
    Memory,
    Redis,
    /// Another reader's load, on this instance or another.
    Collapsed,
    Origin,
    /// The origin, with Redis away.
    Bypass,
}

#[derive(Debug, Clone)]
pub struct Read {
    pub entry: Arc<Entry>,
    pub layer: Layer,
}

/// One instance's cache. Its [`Self::listen`] must be running.
pub struct Cache {
    redis: Redis,
    /// Whether instances share entries through Redis.
    is_shared: bool,
    limits: Limits,
    origin: origin::GuardedOrigin,
    local: local::Local,
    waiters: bus::Waiters,
    refreshing: refresh::Refreshing,
    invalidated: Notify,
}

impl Cache {
    pub fn new(redis: Redis, origin: Arc<dyn Origin>, limits: Limits) -> Arc<Self> {
        Arc::new(Self::shared(redis, origin, limits))
    }

    fn shared(redis: Redis, origin: Arc<dyn Origin>, limits: Limits) -> Self {
        Self {
            is_shared: true,
            origin: origin::GuardedOrigin::new(origin, limits.max_hold),
            local: local::Local::new(&limits),
            waiters: bus::Waiters::default(),
            refreshing: refresh::Refreshing::default(),
            invalidated: Notify::new(),
            redis,
            limits,
        }
    }

    /// Another cache, whose entries stay in this instance's memory for `memory_ttl`. It need not [`Self::listen`].
    pub fn unshared_with_origin(&self, origin: Arc<dyn Origin>, limits: Limits) -> Arc<Self> {
        Arc::new(Self { is_shared: false, ..Self::shared(self.redis.clone(), origin, limits) })
    }

    pub async fn get(self: &Arc<Self>, key: &str) -> Result<Read> {
        static READS: LazyLock<Vec<metrics::Counter>> = LazyLock::new(|| {
            let counter = |&layer: &&'static str| metrics::counter!("nearhand_cache_reads_total", "layer" => layer);
            Layer::VARIANTS.iter().map(counter).collect()
        });
        let read = match self.local.get(key) {
            Some(entry) => Read { entry, layer: Layer::Memory },
            None => self.shared_fetch(key).await?,
        };
        READS[read.layer as usize].increment(1);
        if self.is_shared && matches!(read.layer, Layer::Memory | Layer::Redis) {
            self.refresh_if_due(key, &read.entry);
        }
        Ok(read)
    }

    /// Deletes entries and tells every instance. Deleting the lock too fences any load that is under way.
    pub async fn invalidate(&self, keys: &[String]) -> Result<()> {
        let deletions: Vec<_> =
            keys.iter().map(|key| redis::cmd("UNLINK").arg(&keys::cache_entry_and_lock(key)).take()).collect();
        let deleted = try_join_all(deletions.iter().map(|deletion| self.redis.query::<()>(deletion))).await;
        // Only now, or a read in between could bring the old entry back from Redis.
        for key in keys {
            self.forget(key);
        }
        let outcome = async {
            deleted.map(drop)?;
            self.announce_changes(keys).await
        }
        .await;
        outcome.inspect_err(|_| metrics::counter!("nearhand_cache_invalidation_failures_total").increment(1))
    }

    /// Drops what this instance holds for a key, and keeps any fetch under way from storing it.
    pub fn forget(&self, key: &str) {
        self.local.forget(key);
    }

    pub fn forget_all(&self) {
        self.local.forget_all();
    }

    /// Resolves when some instance has invalidated something.
    pub async fn invalidated(&self) {
        self.invalidated.notified().await;
    }
}

fn now_ms() -> i64 {
    Timestamp::now().as_millisecond()
}
