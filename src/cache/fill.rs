//! A true miss: one instance takes the lock and loads, and the others wait for it.

use std::{sync::Arc, time::Duration};

use tokio::time::{Instant, timeout};

use super::{Cache, Entry, Layer, Read, bus};
use crate::store::{Error, Lease, Result, json, keys, script};

// A lock must be freed even when Redis is full.
script!(RELEASE, "allow-oom", "release.lua");

/// Waiters are woken by a message. In case that is lost they also poll, after a random share of a growing pause.
const FIRST_POLL: Duration = Duration::from_millis(50);
const SLOWEST_POLL: Duration = Duration::from_millis(400);

pub struct Fetched {
    pub read: Read,
    /// The value may be from before an invalidation: good for those who asked before it, and for nobody else.
    pub was_fenced: bool,
}

impl Fetched {
    fn new(layer: Layer, entry: Arc<Entry>) -> Self {
        Self { read: Read { entry, layer }, was_fenced: false }
    }
}

fn count_lock(event: &'static str) {
    metrics::counter!("nearhand_cache_lock_events_total", "event" => event).increment(1);
}

impl Cache {
    pub(super) async fn fetch(&self, key: &str) -> Result<Fetched> {
        if !self.is_shared {
            return Ok(Fetched::new(Layer::Origin, self.origin.load(key).await?.0));
        }
        match self.fetch_through_redis(key).await {
            Ok(outcome) => outcome,
            Err(_) => Ok(Fetched::new(Layer::Bypass, self.origin.load(key).await?.0)),
        }
    }

    /// The outer error is Redis's, and leaves the origin to be asked. The inner one is final.
    async fn fetch_through_redis(&self, key: &str) -> Result<Result<Fetched>> {
        if let Some(entry) = self.stored(key).await? {
            return Ok(Ok(Fetched::new(Layer::Redis, entry)));
        }
        // Registered before the lock is tried, so that a release in between is not missed.
        let mut waiter = self.waiters.register(key);
        let (deadline, mut pause) = (Instant::now() + self.limits.max_wait, FIRST_POLL);
        loop {
            if let Some(lock) = self.lock(key).await? {
                return Ok(self.fill(key, lock, None).await);
            }
            if pause == FIRST_POLL {
                count_lock("waited");
            }
            let left = deadline.saturating_duration_since(Instant::now());
            drop(timeout(pause.mul_f64(rand::random()).min(left), waiter.woken()).await);
            pause = SLOWEST_POLL.min(pause * 2);
            if let Some(entry) = self.stored(key).await? {
                return Ok(Ok(Fetched::new(Layer::Collapsed, entry)));
            }
            if Instant::now() >= deadline {
                count_lock("timed_out");
                return Ok(Err(Error::Timeout("the instance that is loading this")));
            }
        }
    }

    /// Redis's entry, unless it is out of date or corrupt.
    pub(super) async fn stored(&self, key: &str) -> Result<Option<Arc<Entry>>> {
        let [name, _] = keys::cache_entry_and_lock(key);
        let decoded = match self.redis.query::<Option<Vec<u8>>>(redis::cmd("GET").arg(&name)).await {
            Ok(None) => return Ok(None),
            Ok(Some(bytes)) => serde_json::from_slice::<Entry>(&bytes).ok(),
            Err(Error::Redis(error)) if error.code() == Some("WRONGTYPE") => None,
            Err(error) => return Err(error),
        };
        if decoded.is_none() {
            metrics::counter!("nearhand_cache_corrupt_entries_total").increment(1);
            self.redis.query::<()>(redis::cmd("UNLINK").arg(name)).await?;
        }
        Ok(decoded.filter(|entry| self.origin.is_valid(key, entry)).map(Arc::new))
    }

    pub(super) async fn lock(&self, key: &str) -> Result<Option<Lease>> {
        let [_, name] = keys::cache_entry_and_lock(key);
        Ok(Lease::acquire(&self.redis, name, self.limits.lock_ttl).await?.inspect(|_| count_lock("won")))
    }

    /// Loads and stores a value, unless the last holder has just stored a newer one. A refresh gives the soft expiry
    /// of the entry that it replaces.
    pub(super) async fn fill(&self, key: &str, lock: Lease, replaces_ms: Option<i64>) -> Result<Fetched> {
        let is_newer = |entry: &Arc<Entry>| replaces_ms.is_none_or(|old_ms| entry.soft_expiry_ms > old_ms);
        if let Some(entry) = self.stored(key).await.ok().flatten().filter(is_newer) {
            self.release(key, &lock, None).await;
            return Ok(Fetched::new(Layer::Collapsed, entry));
        }
        let keep_lock = async {
            lock.keep(|| count_lock("extended")).await;
            // Readers are waiting for the load, whether or not it can still be stored.
            std::future::pending().await
        };
        let loaded = tokio::select! {
            loaded = self.origin.load(key) => loaded,
            never = keep_lock => never,
        };
        match loaded {
            Ok((entry, ttl)) => {
                let was_fenced = !self.release(key, &lock, Some((&entry, ttl))).await;
                Ok(Fetched { was_fenced, ..Fetched::new(Layer::Origin, entry) })
            }
            // A failed refresh leaves its lock to expire, which pauses every instance.
            Err(error) if replaces_ms.is_some() => Err(error),
            Err(error) => {
                self.release(key, &lock, None).await;
                Err(error)
            }
        }
    }

    /// The only way to store an entry, so none lacks a TTL. Returns whether the lock was still held.
    async fn release(&self, key: &str, lock: &Lease, entry: Option<(&Entry, Duration)>) -> bool {
        let [name, lock_name] = keys::cache_entry_and_lock(key);
        let draft = format!("{lock_name}:{}", lock.token());
        if let Some((entry, ttl)) = entry {
            // Written apart, since Lua would copy it several times over, and a zone can be megabytes.
            let mut set = redis::cmd("SET");
            drop(self.redis.query::<()>(set.arg(&draft).arg(json(entry)).arg("PX").arg(ttl.as_millis() as u64)).await);
        }
        let mut call = RELEASE.call(&[name, lock_name, draft]);
        call.arg(lock.token()).arg(keys::CACHE_CHANNEL).arg(bus::released(key));
        let held = self.redis.run(&RELEASE, &call).await.unwrap_or(false);
        if !held {
            count_lock("lost");
        }
        held
    }
}
