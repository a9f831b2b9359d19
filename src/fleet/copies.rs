//! Keeps Redis's copies of profiles equal to SQL: after each change, after Redis loses them, and slowly all the time.

use std::{sync::atomic::Ordering::Relaxed, time::Duration};

use super::{Fleet, Profile, record};
use crate::store::{Error, Result, Sql, relay::Change, script};

// Both must run when Redis is full, or a rider who has gone on a break would stay on offer.
script!(
    COPY,
    "allow-oom",
    "lua/prelude.lua",
    "../events/emit.lua",
    "lua/zones.lua",
    "lua/offline.lua",
    "lua/traits.lua",
    "lua/copy.lua"
);
script!(PULSE, "allow-oom", "lua/prelude.lua", "../events/emit.lua", "lua/pulse.lua");

/// The kinds of a fleet's change rows.
pub(super) const PROFILE: &str = "profile";
pub(super) const EVENT: &str = "event";

const PAGE: usize = 250;
/// Longer than any copy can be on its way.
const FORGET_BLANK_AFTER_MS: i64 = 60_000;

impl Fleet {
    /// Returns once Redis has every change committed so far.
    pub async fn relay(&self) -> Result<()> {
        self.changes.drain(|changes| self.apply(changes)).await
    }

    async fn apply(&self, changes: Vec<Change>) -> Result<()> {
        let (mut profiles, mut events) = (Vec::new(), Vec::new());
        for Change { id, kind, payload } in changes {
            match kind.as_str() {
                PROFILE => profiles.push(serde_json::from_str(&payload).map_err(Error::malformed)?),
                _ => events.push((id, serde_json::from_str(&payload).map_err(Error::malformed)?)),
            }
        }
        // Copies first, so that whoever hears an event finds it true.
        self.copy(&profiles).await?;
        self.events.publish(&events).await
    }

    /// Returns how many copies were out of date.
    async fn copy(&self, profiles: &[Profile]) -> Result<u64> {
        let mut call = COPY.call(self.keys.all());
        let mut any = false;
        for profile in profiles.iter().filter(|profile| profile.version > 0) {
            let is_settled = self.now().as_millisecond() - profile.changed_at_ms > FORGET_BLANK_AFTER_MS;
            call.arg(profile.id.as_str()).arg(record::pack_profile(profile.status(), profile.version, &profile.traits));
            call.arg(profile.dispatch.as_deref().unwrap_or_default());
            call.arg(profile.deleted_at_ms.is_some()).arg(is_settled && profile.is_blank());
            any = true;
        }
        if any { self.redis.run(&COPY, &call).await } else { Ok(0) }
    }

    /// Checks on Redis, and copies every profile again if it has been emptied, restarted or replaced.
    pub async fn mend(&self) -> Result<()> {
        let mut needed = self.pulse("").await?;
        while let Some(token) = needed {
            self.reconcile(Duration::ZERO).await?;
            needed = self.pulse(&token).await?;
        }
        Ok(())
    }

    /// Resolves when a request has found the copies missing.
    pub async fn found_wanting(&self) {
        self.needs_mending.notified().await;
    }

    async fn pulse(&self, finished: &str) -> Result<Option<String>> {
        let (needed, sizes): (_, [usize; 3]) =
            self.run_timed(&PULSE, PULSE.call(self.keys.all()).arg(finished)).await?;
        for (known, size) in self.sizes.iter().zip(sizes) {
            known.store(size, Relaxed);
        }
        Ok(needed)
    }

    /// Copies every profile, resting for `pause` after each page.
    pub async fn reconcile(&self, pause: Duration) -> Result<()> {
        let mut after = String::new();
        loop {
            let select = "SELECT * FROM riders WHERE fleet = $1 AND id > $2 AND version > 0 ORDER BY id LIMIT $3";
            let select = sqlx::query_as(select).bind(self.id.as_str()).bind(&after).bind(PAGE as i64);
            let page: Vec<Profile> =
                Sql::within(Duration::from_secs(5), async { Ok(select.fetch_all(self.sql.pool()).await?) }).await?;
            metrics::counter!("nearhand_copies_mended_total").increment(self.copy(&page).await?);
            match page.get(PAGE - 1) {
                Some(last) => after = last.id.to_string(),
                None => return Ok(()),
            }
            if !pause.is_zero() {
                tokio::time::sleep(pause).await;
            }
        }
    }
}
