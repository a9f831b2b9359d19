//! Gives events the time by which stints are measured, while that is not the clock's.

use crate::{
    fleet::Fleet,
    store::{Result, Transaction},
};

/// For the events that this transaction has just appended to the log. It writes nothing unless the clock has lately
/// stepped back.
pub(super) async fn stamp_appended(transaction: &mut Transaction, fleet: &Fleet) -> Result<()> {
    if fleet.clock().lead_ms() == 0 {
        return Ok(());
    }
    let stamp = "UPDATE order_events SET steady_ms = $2
        WHERE fleet = $1 AND id > (SELECT log_head_before FROM fleets WHERE id = $1)";
    sqlx::query(stamp)
        .bind(fleet.id().as_str())
        .bind(fleet.clock().steady_now_ms())
        .execute(&mut **transaction)
        .await?;
    Ok(())
}
