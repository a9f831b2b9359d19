//! Takes silent riders offline. Reads hide them already, so the sweep only frees memory and tells of it.

use std::time::Duration;

use super::Fleet;
use crate::store::{Result, Sql, json, script};

// Freeing memory must go on when Redis is full.
script!(
    SWEEP,
    "allow-oom",
    "lua/prelude.lua",
    "../events/emit.lua",
    "lua/zones.lua",
    "lua/offline.lua",
    "lua/sweep.lua"
);

/// Riders per script, which keeps each to about a millisecond.
const SLICE: usize = 64;

impl Fleet {
    /// Sweeps until no rider is stale. Any number of instances may do so at once.
    pub async fn sweep(&self) -> Result<()> {
        let mut silent: Vec<(String, f64)> = Vec::new();
        let mut database_answers = true;
        loop {
            let stale_after_ms = self.settings().stale_after_us() / 1000;
            let mut call = SWEEP.call(self.keys.all());
            call.arg(stale_after_ms).arg(SLICE);
            for (id, _) in &silent {
                call.arg(id);
            }
            let (removed, is_more): (u64, bool);
            ((removed, is_more), silent) = self.run_timed(&SWEEP, &call).await?;
            metrics::counter!("nearhand_swept_riders_total").increment(removed);
            if !is_more {
                return Ok(());
            }
            let Some((_, oldest_ms)) = silent.first() else { continue };
            let lag_ms = (self.now().as_millisecond() - stale_after_ms) as f64 - oldest_ms;
            metrics::histogram!("nearhand_sweep_lag_seconds").record(lag_ms / 1000.0);
            database_answers = database_answers && self.remember(&silent).await.is_ok();
        }
    }

    /// Gives riders a row before Redis forgets them, so that one who has only ever pinged still exists while offline.
    async fn remember(&self, silent: &[(String, f64)]) -> Result<u64> {
        let mut rows: Vec<_> = silent.iter().map(|(id, seen_ms)| (id, *seen_ms as i64)).collect();
        // Every writer locks riders in this order.
        rows.sort();
        let upsert = "INSERT INTO riders (fleet, id, last_seen_ms)
                      SELECT $2, value ->> 0, CAST(value ->> 1 AS BIGINT) FROM {rows} WHERE true
                      ON CONFLICT (fleet, id) DO UPDATE SET last_seen_ms = excluded.last_seen_ms";
        let query = sqlx::query(self.sql.dialect(upsert)).bind(json(&rows)).bind(self.id.as_str());
        Sql::within(Duration::from_secs(1), self.sql.write(query)).await
    }
}
