//! Slowly compares cached values with the origin's, to show whether invalidation is working.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use parking_lot::Mutex;
use rand::seq::IteratorRandom;

use super::Cache;
use crate::store::Result;

/// The share that differ is taken over this many samples.
const WINDOW: usize = 100;
/// Longer than an invalidation takes to arrive.
const GRACE: Duration = Duration::from_secs(1);

pub struct Sampler {
    cache: Arc<Cache>,
    differed: Mutex<VecDeque<bool>>,
}

impl Sampler {
    pub fn new(cache: Arc<Cache>) -> Self {
        metrics::gauge!("nearhand_cache_divergence_ratio").set(0.0);
        Self { cache, differed: Mutex::default() }
    }

    /// Checks one key that was read lately, and invalidates it if it is wrong.
    pub async fn sample(&self) -> Result<()> {
        let Some(key) = self.cache.local.keys().choose(&mut rand::rng()) else { return Ok(()) };
        let Some(cached) = self.cache.stored(&key).await? else { return Ok(()) };
        let (current, _) = self.cache.origin.load(&key).await?;
        let mut differs = current.text() != cached.text();
        if differs {
            tokio::time::sleep(GRACE).await;
            differs = self.cache.stored(&key).await?.is_some_and(|now| now.soft_expiry_ms == cached.soft_expiry_ms);
        }
        self.record(differs);
        if differs { self.cache.invalidate(&[key.to_string()]).await } else { Ok(()) }
    }

    fn record(&self, differs: bool) {
        let mut differed = self.differed.lock();
        differed.push_front(differs);
        differed.truncate(WINDOW);
        let share = differed.iter().filter(|differs| **differs).count() as f64 / differed.len() as f64;
        metrics::gauge!("nearhand_cache_divergence_ratio").set(share);
    }
}
