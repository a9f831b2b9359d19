//! Hands a fleet's steady time on to instances that start after its clock has stepped back. Those that were running
//! saw the step for themselves.

use super::Trails;
use crate::{
    fleet::Fleets,
    store::{Result, Sql},
};

impl Trails {
    pub(super) async fn save_steady_time(&self) -> Result<()> {
        let Some(caught_up_at_ms) = self.fleet.clock().caught_up_at_ms() else { return Ok(()) };
        // The estimate of the clock moves a little all the time, which is not worth a write.
        let upsert = "INSERT INTO trail_progress (fleet, caught_up_at_ms) VALUES ($1, $2) ON CONFLICT (fleet)
            DO UPDATE SET caught_up_at_ms = $2 WHERE ABS(trail_progress.caught_up_at_ms - $2) > 10000";
        self.sql.write(sqlx::query(upsert).bind(self.fleet.id().as_str()).bind(caught_up_at_ms)).await.map(drop)
    }
}

/// Call it once the fleets have heard from Redis, and before they take a request. The newest event shows a step that
/// no instance saw, such as one while the host restarted.
pub async fn resume_steady_time(sql: &Sql, fleets: &Fleets) -> Result<()> {
    let select = "SELECT COALESCE((SELECT caught_up_at_ms FROM trail_progress WHERE fleet = $1), 0),
        COALESCE((SELECT COALESCE(steady_ms, at_ms) FROM order_events WHERE fleet = $1 ORDER BY id DESC LIMIT 1), 0)";
    for fleet in fleets.all() {
        let (caught_up_at_ms, recorded_ms) =
            sqlx::query_as(select).bind(fleet.id().as_str()).fetch_one(sql.pool()).await?;
        fleet.clock().resume(caught_up_at_ms, recorded_ms);
    }
    Ok(())
}
