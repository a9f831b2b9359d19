//! Takes silent riders offline. Reads hide them already, so the sweep only frees memory and tells of it.

use std::{sync::Arc, time::Duration};

use tokio::time::timeout;

use super::{ProfileTable, Rider, SharedSettings, record, redis::FleetRedis, scripts::fleet_script};
use crate::store::{Error, Lane, Result, Sql};

// Freeing memory must go on when Redis is full.
fleet_script!(FIND_SILENT, "allow-oom", "silent.lua", "find.lua");
fleet_script!(SWEEP, "allow-oom", "../lua/offline.lua", "silent.lua", "sweep.lua");

/// Riders per script, which keeps each to about a millisecond.
const SLICE: usize = 128;
/// Riders found at once, and so remembered by one SQL transaction.
const PAGE: usize = 8 * SLICE;
const SHORTEST_PAUSE: Duration = Duration::from_millis(500);
/// A failover may bring back riders who are due sooner than was known.
const LONGEST_PAUSE: Duration = Duration::from_mins(1);
const DATABASE_TIMEOUT: Duration = Duration::from_secs(1);

pub struct Sweeper {
    redis: Arc<FleetRedis>,
    settings: SharedSettings,
    profiles: ProfileTable,
}

impl Sweeper {
    pub(super) fn new(redis: Arc<FleetRedis>, settings: SharedSettings, profiles: ProfileTable) -> Self {
        Self { redis, settings, profiles }
    }

    /// Sweeps, then waits until another rider can have gone stale. Any number of instances may do so at once.
    pub async fn sweep_and_wait(&self) -> Result<()> {
        let until_next = self.sweep().await?;
        drop(timeout(until_next.clamp(SHORTEST_PAUSE, LONGEST_PAUSE), self.settings.changed()).await);
        Ok(())
    }

    /// Returns how long it will be at least until a rider is stale.
    async fn sweep(&self) -> Result<Duration> {
        let mut database_answers = true;
        loop {
            let stale_after_ms = self.settings.get().stale_after_us() / 1000;
            let (oldest_seen_ms, silent) = self.find_silent(stale_after_ms).await?;
            let now_ms = self.redis.now().as_millisecond();
            let until_stale_ms = oldest_seen_ms + stale_after_ms - now_ms;
            if let Some(oldest) = silent.first() {
                let lag_ms = now_ms - stale_after_ms - oldest.seen_ms;
                metrics::histogram!("nearhand_sweep_lag_seconds").record(lag_ms as f64 / 1000.0);
                let remember = Sql::within(DATABASE_TIMEOUT, self.profiles.remember_silent(&silent));
                database_answers = database_answers && remember.await.is_ok();
                self.take_offline(&silent).await?;
            } else if until_stale_ms >= 0 {
                return Ok(Duration::from_millis(until_stale_ms as u64));
            }
        }
    }

    /// A time before which no rider was last seen, and a page of those who are silent.
    async fn find_silent(&self, stale_after_ms: i64) -> Result<(i64, Vec<Rider>)> {
        let mut call = self.redis.call(&FIND_SILENT);
        call.arg(stale_after_ms).arg(PAGE);
        let (oldest_seen_ms, members): (i64, Vec<Vec<u8>>) = self.redis.run(Lane::Bulk, &FIND_SILENT, &call).await?;
        let now_us = self.redis.now_us();
        let silent: Option<_> = members.iter().map(|member| record::unpack(member, now_us, 0)).collect();
        Ok((oldest_seen_ms, silent.ok_or_else(|| Error::malformed("a rider's record"))?))
    }

    async fn take_offline(&self, silent: &[Rider]) -> Result<()> {
        for slice in silent.chunks(SLICE) {
            let mut call = self.redis.call(&SWEEP);
            call.arg(self.settings.get().stale_after_us() / 1000);
            for rider in slice {
                call.arg(rider.id.as_str());
            }
            let removed: u64 = self.redis.run(Lane::Bulk, &SWEEP, &call).await?;
            metrics::counter!("nearhand_swept_riders_total").increment(removed);
        }
        Ok(())
    }
}
