//! Refreshes in the background, so that no reader of a cached key waits for the origin.

use std::{collections::HashSet, sync::Arc, time::Duration};

use parking_lot::Mutex;

use super::{Cache, Entry};
use crate::store::Result;

/// Keys being refreshed or pausing after an attempt. Beyond these, a later read tries again.
const REFRESHES_AT_ONCE: usize = 32;
/// Before looking again at a key that another instance is refreshing.
const RECHECK_PAUSE: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Refreshing(Mutex<HashSet<String>>);

impl Refreshing {
    /// Returns whether the caller is the one to refresh this key.
    fn begin(&self, key: &str) -> bool {
        let mut keys = self.0.lock();
        keys.len() < REFRESHES_AT_ONCE && !keys.contains(key) && keys.insert(key.to_owned())
    }

    fn end(&self, key: &str) {
        self.0.lock().remove(key);
    }
}

impl Cache {
    pub(super) fn refresh_if_due(self: &Arc<Self>, key: &str, entry: &Entry) {
        let (now_ms, seen_ms) = (super::now_ms(), entry.soft_expiry_ms);
        let is_stale = now_ms >= seen_ms;
        if is_stale {
            metrics::counter!("nearhand_cache_stale_answers_total").increment(1);
        }
        if !entry.is_due(now_ms, self.limits.beta, 1.0 - rand::random::<f64>()) || !self.refreshing.begin(key) {
            return;
        }
        let (cache, key) = (Arc::clone(self), key.to_owned());
        tokio::spawn(async move {
            match cache.refresh(&key, seen_ms, if is_stale { "stale" } else { "early" }).await {
                // The next read takes the new entry from Redis, through the one path that fills memory.
                Ok(true) => cache.forget(&key),
                Ok(false) => tokio::time::sleep(RECHECK_PAUSE).await,
                Err(_) => {
                    metrics::counter!("nearhand_cache_refresh_failures_total").increment(1);
                    tokio::time::sleep(cache.limits.retry_pause).await;
                }
            }
            cache.refreshing.end(&key);
        });
    }

    /// Returns whether Redis has moved on from the entry that was seen.
    async fn refresh(&self, key: &str, seen_ms: i64, cause: &'static str) -> Result<bool> {
        if self.stored(key).await?.is_some_and(|entry| entry.soft_expiry_ms != seen_ms) {
            return Ok(true);
        }
        let Some(lock) = self.lock(key).await? else { return Ok(false) };
        metrics::counter!("nearhand_cache_refreshes_total", "cause" => cause).increment(1);
        self.fill(key, lock, Some(seen_ms)).await.map(|_| true)
    }
}
