//! Writes profiles to Redis.

use std::{sync::Arc, time::Duration};

use crate::{
    fleet::{ProfileTable, RiderProfile, record, redis::FleetRedis, scripts::fleet_script},
    ids::RiderId,
    store::{Error, Lane, Result, Sql, keys::FleetKey},
};

// It must run when Redis is full, or a rider who has gone on a break would stay on offer.
fleet_script!(COPY, "allow-oom", "../lua/offline.lua", "traits.lua", "copy.lua");

/// Profiles in one script, which keeps each to about a millisecond.
const PAGE: usize = 250;
const QUERY_TIMEOUT: Duration = Duration::from_secs(5);
/// Longer than any copy can be on its way.
const FORGET_BLANK_AFTER_MS: i64 = 60_000;

#[derive(Clone)]
pub struct Copier {
    redis: Arc<FleetRedis>,
    profiles: ProfileTable,
}

impl Copier {
    pub fn new(redis: Arc<FleetRedis>, profiles: ProfileTable) -> Self {
        Self { redis, profiles }
    }

    /// Returns how many copies were out of date.
    pub async fn copy(&self, lane: Lane, profiles: &[RiderProfile]) -> Result<u64> {
        if profiles.is_empty() {
            return Ok(0);
        }
        let now_ms = self.redis.now().as_millisecond();
        let mut call = self.redis.call(&COPY);
        for profile in profiles {
            let may_be_forgotten = profile.is_blank() && now_ms - profile.changed_at_ms > FORGET_BLANK_AFTER_MS;
            call.arg(profile.id.as_str()).arg(record::pack_profile(profile.status(), profile.version, &profile.traits));
            call.arg(profile.dispatch.as_deref().unwrap_or_default());
            call.arg(profile.deleted_at_ms.is_some()).arg(may_be_forgotten);
        }
        self.redis.run(lane, &COPY, &call).await
    }

    /// Reads these riders' profiles from SQL, and copies them.
    pub async fn copy_riders(&self, ids: &[RiderId]) -> Result<()> {
        for page in ids.chunks(PAGE) {
            self.repair(&Sql::within(QUERY_TIMEOUT, self.profiles.changed_among(page)).await?).await?;
        }
        Ok(())
    }

    /// Copies the profile of every rider who stays online meanwhile.
    pub async fn copy_online_riders(&self) -> Result<()> {
        let mut cursor = 0_u64;
        loop {
            let mut scan = redis::cmd("ZSCAN");
            scan.arg(self.redis.key(FleetKey::Seen)).arg(cursor).arg("COUNT").arg(4 * PAGE);
            let (next, page): (u64, Vec<(String, f64)>) = self.redis.query(Lane::Bulk, &scan).await?;
            let ids: Result<Vec<RiderId>, _> = page.iter().map(|(id, _)| id.parse()).collect();
            let ids = ids.map_err(Error::malformed)?;
            futures_util::future::try_join_all(ids.chunks(PAGE).map(|page| self.copy_riders(page))).await?;
            if next == 0 {
                return Ok(());
            }
            cursor = next;
        }
    }

    /// Copies every profile, resting for `pause` after each page.
    pub async fn copy_all(&self, pause: Duration) -> Result<()> {
        let mut after = String::new();
        loop {
            let page = Sql::within(QUERY_TIMEOUT, self.profiles.changed_after(&after, PAGE)).await?;
            self.repair(&page).await?;
            match page.get(PAGE - 1) {
                Some(last) => after = last.id.to_string(),
                None => return Ok(()),
            }
            if !pause.is_zero() {
                tokio::time::sleep(pause).await;
            }
        }
    }

    async fn repair(&self, profiles: &[RiderProfile]) -> Result<()> {
        let repaired = self.copy(Lane::Bulk, profiles).await?;
        metrics::counter!("nearhand_copies_mended_total").increment(repaired);
        Ok(())
    }
}
