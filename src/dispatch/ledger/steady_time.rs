//! Gives events the time by which stints are measured, while that is not the clock's.

use jiff::Timestamp;

use crate::{
    fleet::Fleet,
    store::{Result, Transaction},
};

/// For the events that this transaction has just appended to the log. It writes nothing unless the clock has lately
/// stepped back.
pub(super) async fn stamp_appended(transaction: &mut Transaction, fleet: &Fleet, now: Timestamp) -> Result<()> {
    if fleet.clock().lead_ms() == 0 {
        return Ok(());
    }
    // A step that was pressed with no signal is dated before `now`.
    let stamp = "UPDATE order_events SET steady_ms = $2 - CASE WHEN at_ms < $3 THEN $3 - at_ms ELSE 0 END
        WHERE fleet = $1 AND id > (SELECT log_head_before FROM fleets WHERE id = $1)";
    sqlx::query(stamp)
        .bind(fleet.id().as_str())
        .bind(fleet.clock().steady_now_ms())
        .bind(now.as_millisecond())
        .execute(&mut **transaction)
        .await?;
    Ok(())
}
