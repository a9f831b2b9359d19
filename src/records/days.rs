//! Which days' stored sums no longer hold. Whoever changes a stint that has ended, or an outcome, says so here.

use std::collections::BTreeSet;

use crate::{
    ids::FleetId,
    store::{Result, Sql, Transaction, json},
};

pub const DAY_MS: i64 = 86_400_000;

/// Drops the sums of the days that these times are in. Call it with the lock of the fleet's records.
pub async fn mark_changed(sql: &Sql, transaction: &mut Transaction, fleet: &FleetId, times_ms: Vec<i64>) -> Result<()> {
    let days: BTreeSet<_> = times_ms.into_iter().map(|ms| [ms - ms.rem_euclid(DAY_MS)]).collect();
    if days.is_empty() {
        return Ok(());
    }
    let upsert = "INSERT INTO report_days (fleet, day_ms, edition)
        SELECT $2, CAST(value ->> 0 AS BIGINT), 0 FROM {rows} WHERE true ON CONFLICT (fleet, day_ms)
        DO UPDATE SET edition = report_days.edition + 1, riders = NULL, restaurants = NULL, quarters = NULL";
    sqlx::query(sql.dialect(upsert)).bind(json(&days)).bind(fleet).execute(&mut **transaction).await?;
    Ok(())
}
