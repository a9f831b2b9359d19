//! Moves fixes along: from Redis to batches, and from batches to hours. Its callers hold the lease.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::{STEP_TIMEOUT, Trails, Window, batches::Batches, hours::Hours, stints::Stint};
use crate::{
    fleet::TrailFix,
    store::{Result, Sql},
};

/// How long fixes gather in batches. Each move rewrites an hour's row, and each read goes through its bucket.
pub const BATCHED_FOR_MS: i64 = 5 * 60_000;
/// The stints that have ended within this time are read without asking for them by rider.
const LATELY_MS: i64 = 30_000;

impl Trails {
    /// Returns once SQL has every fix that was buffered before the call.
    pub(super) async fn empty_buffer(&self) -> Result<()> {
        Sql::within(STEP_TIMEOUT, self.save_steady_time()).await?;
        let buffer = self.fleet.ingest.trail_buffer();
        loop {
            let buffered = buffer.oldest().await?;
            if !buffered.packed.is_empty() {
                // After the read, so that the stints show every order that a rider held when one of these arrived.
                self.recorder.follow_log().await?;
                Sql::within(STEP_TIMEOUT, self.store(&buffered.packed)).await?;
            }
            buffer.remove(&buffered).await?;
            if buffered.is_all {
                return Ok(());
            }
        }
    }

    async fn store(&self, packed: &[u8]) -> Result<()> {
        let now_ms = self.now_ms();
        let stints = self.stints_near(packed, now_ms).await?;
        let erased_times =
            self.erased_times.since(TrailFix::unpack_all(packed).map(|(_, fix)| fix.at_ms).min()).await?;
        let mut by_rider: HashMap<&str, Vec<&Stint>> = HashMap::default();
        for stint in &stints {
            by_rider.entry(stint.rider_id.as_deref().unwrap_or_default()).or_default().push(stint);
        }

        let (mut batches, mut hours, mut to_measure_again) = (Batches::new(), Hours::default(), BTreeSet::new());
        for (rider, fix) in TrailFix::unpack_all(packed) {
            let own_stints = by_rider.get(rider).into_iter().flatten();
            let lacks_order = fix.needs_order && !own_stints.clone().any(|stint| stint.covers(&fix));
            if lacks_order || erased_times.contain(rider, &fix) {
                continue;
            }
            // Even one whose order has gone, since it is credited with what it shares with the others.
            let ended = own_stints.filter(|stint| stint.has_ended() && stint.window().contains(fix.at_ms));
            to_measure_again.extend(ended.map(|stint| stint.id));
            if fix.at_ms < now_ms - BATCHED_FOR_MS {
                hours.add(rider, fix);
            } else {
                batches.add(rider, fix);
            }
        }
        if batches.is_empty() && hours.is_empty() {
            return Ok(());
        }
        let mut transaction = self.stints.begin().await?;
        self.batches.insert(&mut transaction, &batches, now_ms).await?;
        self.hours.merge(&mut transaction, hours).await?;
        self.stints.mark_unmeasured(&mut transaction, &Vec::from_iter(to_measure_again)).await?;
        transaction.commit().await
    }

    /// The stints that decide whether one of these fixes is kept, or have ended and may cover one. Some come twice.
    async fn stints_near(&self, packed: &[u8], now_ms: i64) -> Result<Vec<Stint>> {
        let lately_ms = now_ms - LATELY_MS;
        let mut windows: HashMap<&str, Window> = HashMap::default();
        for (rider, fix) in TrailFix::unpack_all(packed).filter(|(_, fix)| fix.needs_order || fix.at_ms < lately_ms) {
            let window = windows.entry(rider).or_insert(Window { from_ms: fix.at_ms, until_ms: fix.at_ms });
            *window = Window { from_ms: window.from_ms.min(fix.at_ms), until_ms: window.until_ms.max(fix.at_ms) };
        }
        let mut stints = self.stints.of_riders(&Vec::from_iter(windows)).await?;
        stints.extend(self.stints.ended_since(lately_ms).await?);
        Ok(stints)
    }

    /// Moves a bucket's oldest batches into their riders' hours. Returns whether there were any.
    pub(super) async fn compact(&self, bucket: usize) -> Result<bool> {
        Sql::within(STEP_TIMEOUT, async {
            let mut transaction = self.stints.begin().await?;
            let packed = self.batches.take(&mut transaction, bucket).await?;
            let mut hours = Hours::default();
            for (rider, fix) in TrailFix::unpack_all(&packed) {
                hours.add(rider, fix);
            }
            self.hours.merge(&mut transaction, hours).await?;
            transaction.commit().await?;
            Ok(!packed.is_empty())
        })
        .await
    }
}
