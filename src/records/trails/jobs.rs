//! The background work on trails. Any instance may do a fleet's next round.

use std::{
    collections::BTreeSet,
    sync::Arc,
    time::{Duration, Instant},
};

use futures_util::{StreamExt, stream};
use tokio::time::sleep;

use super::{STEP_TIMEOUT, Trails, writer::BATCHED_FOR_MS};
use crate::{
    fleet::{Fleet, Fleets},
    ids::FleetId,
    store::{Result, Sql, deployment::Deployment, parse_or_report},
};

/// After this long, measuring and compacting each leave the rest for the next round, so that the buffer never waits.
const TURN: Duration = Duration::from_millis(400);
const FLEETS_AT_ONCE: usize = 8;
const EVENTS_OF_BUSY_ROUND: usize = 300;
const PAUSE_WHEN_BUSY: Duration = Duration::from_millis(200);

/// Only hours expire, so fixes must not stay in batches for longer than they are kept.
fn compact_before_ms(now_ms: i64, kept_for: Duration) -> i64 {
    now_ms - kept_for.as_millis().min(BATCHED_FOR_MS as u128) as i64
}

/// Each subquery reads one end of an index. For an `EXISTS`, a planner that expects an early match reads the table in
/// turn, and so reads all of it whenever there is nothing to do.
const FLEETS_DUE: &str = "SELECT id FROM fleets WHERE removal IS NULL AND (
    (SELECT MAX(id) FROM order_events WHERE fleet = fleets.id)
        > COALESCE((SELECT followed_id FROM trail_progress WHERE fleet = fleets.id), 0)
    OR (SELECT MIN(until_ms) FROM stints WHERE fleet = fleets.id AND unmeasured = 1) IS NOT NULL
    OR (SELECT MIN(written_ms) FROM trail_batches WHERE fleet = fleets.id) < $1)";

/// The fleets that have work for [`Trails::work`].
pub async fn fleets_due(deployment: &Deployment, fleets: &Fleets, kept_for: Duration) -> Result<Vec<FleetId>> {
    let before_ms = compact_before_ms(deployment.clock().now().as_millisecond(), kept_for);
    let select = sqlx::query_scalar(FLEETS_DUE).bind(before_ms);
    let in_sql: Vec<String> = select.fetch_all(deployment.sql().pool()).await?;
    let mut due: BTreeSet<FleetId> = in_sql.iter().filter_map(|id| parse_or_report("fleets", id)).collect();
    let buffering = fleets.all().into_iter().filter(|fleet| fleet.ingest.trail_buffer().is_due());
    due.extend(buffering.map(|fleet| fleet.id().clone()));
    Ok(due.into_iter().collect())
}

/// Moves every fleet's buffered fixes to SQL. For an instance that is stopping, since Redis may stop with it.
pub async fn empty_buffers(deployment: &Deployment, fleets: &Fleets) {
    let empty = |fleet: Arc<Fleet>| async move {
        let trails = Trails::new(deployment, &fleet);
        if let Err(error) = trails.exclusively(trails.empty_buffer()).await {
            tracing::warn!(%error, fleet = %fleet.id(), "the latest fixes of trails are left in Redis");
        }
    };
    stream::iter(fleets.all()).for_each_concurrent(FLEETS_AT_ONCE, empty).await;
}

impl Trails {
    /// One round, or many in quick succession while the log grows fast, so that a report has little to catch up on.
    pub async fn work(&self, kept_for: Duration) -> Result<()> {
        loop {
            let events = self.recorder.follow_log().await?;
            self.move_fixes_along(kept_for).await?;
            if events < EVENTS_OF_BUSY_ROUND {
                return Ok(());
            }
            sleep(PAUSE_WHEN_BUSY).await;
        }
    }

    /// It does nothing if another instance is at it.
    async fn move_fixes_along(&self, kept_for: Duration) -> Result<()> {
        let Some(lease) = self.try_lease().await? else { return Ok(()) };
        lease
            .hold_during(async {
                self.empty_buffer().await?;
                let started = Instant::now();
                while self.measure_some().await? && started.elapsed() < TURN {}
                let (started, before_ms) = (Instant::now(), compact_before_ms(self.now_ms(), kept_for));
                while started.elapsed() < TURN
                    && let Some(bucket) = Sql::within(STEP_TIMEOUT, self.batches.oldest_bucket(before_ms)).await?
                {
                    self.compact(bucket).await?;
                }
                Ok(())
            })
            .await
    }

    /// Returns once the stints reflect every event and fix from before the call. Call it [`Self::exclusively`].
    pub async fn catch_up(&self) -> Result<()> {
        self.recorder.follow_log().await?;
        self.empty_buffer().await?;
        while self.measure_some().await? {}
        Ok(())
    }
}
