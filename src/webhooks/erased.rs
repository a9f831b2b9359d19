//! The events of deleted orders that a destination has yet to accept.
//!
//! They stay in their place in the log, bare of all that is personal, so that deleting an order neither waits for a
//! receiver nor hides from it how the order ended.

use std::time::Duration;

use crate::{
    dispatch::OrderLog,
    ids::FleetId,
    store::{Result, Sql, Transaction, deployment::Deployment, json},
};

/// After this, they go even if a receiver has never taken them.
const KEPT_FOR: Duration = Duration::from_hours(7 * 24);
/// Nothing is kept for a destination that has been left out for this long.
const FORGOTTEN_AFTER: Duration = Duration::from_hours(24);
const ROWS_AT_ONCE: i64 = 5_000;

/// The destinations of the fleet `$2` that have been seen since `$3`, each with its cursor.
macro_rules! destinations {
    () => {
        "webhook_destinations AS known
            LEFT JOIN webhook_cursors AS progress ON progress.fleet = $2 AND progress.destination = known.id
            WHERE known.scope IN ('', $2) AND known.seen_ms > $3"
    };
}

/// Whether one of those has yet to accept `event`, which is so if it is past the cursor, or at or behind a retry.
macro_rules! is_awaited {
    () => {
        concat!(
            "EXISTS (SELECT 1 FROM ",
            destinations!(),
            " AND (event.id > COALESCE(progress.log_id, 0) OR EXISTS (
                SELECT 1 FROM order_events AS earlier
                WHERE earlier.fleet = $2 AND earlier.order_id = event.order_id AND +earlier.id <= event.id
                    AND (SELECT 1 FROM webhook_retries AS retry
                        WHERE retry.fleet = $2 AND retry.destination = known.id AND retry.event_id = earlier.id) IS NOT NULL)))"
        )
    };
}

/// Call this before deleting the events of orders, in the same transaction.
pub async fn keep_undelivered(
    deployment: &Deployment,
    transaction: &mut Transaction,
    fleet: &FleetId,
    orders: &[String],
) -> Result<()> {
    let sql = deployment.sql();
    let select = concat!(
        "SELECT id FROM order_events AS event WHERE fleet = $2 AND order_id {in list} AND erased_ms IS NULL AND ",
        is_awaited!()
    );
    let select = sqlx::query_scalar(sql.dialect(select)).bind(json(orders)).bind(fleet.as_str());
    let awaited: Vec<i64> = select.bind(ms_ago(deployment, FORGOTTEN_AFTER)).fetch_all(&mut **transaction).await?;
    OrderLog::new(sql.clone(), fleet.clone()).keep_bare(transaction, &awaited, deployment.clock().now()).await
}

/// Deletes those that every destination now has, and those that are too old.
pub async fn delete_unneeded(deployment: &Deployment) -> Result<()> {
    let sql = deployment.sql();
    let select = "SELECT id FROM fleets
        WHERE (SELECT MIN(id) FROM order_events WHERE fleet = fleets.id AND erased_ms IS NOT NULL) IS NOT NULL";
    let fleets: Vec<String> = sqlx::query_scalar(select).fetch_all(sql.pool()).await?;
    for fleet in &fleets {
        while delete(sql, fleet, &delivered(deployment, fleet).await?).await? == ROWS_AT_ONCE {}
        while delete(sql, fleet, &too_old(deployment, fleet).await?).await? == ROWS_AT_ONCE {}
    }
    Ok(())
}

async fn delivered(deployment: &Deployment, fleet: &str) -> Result<Vec<i64>> {
    // The bound on the id spares a look at each event of a long backlog.
    let select = concat!(
        "SELECT id FROM order_events AS event WHERE fleet = $2 AND erased_ms IS NOT NULL
            AND id <= (SELECT COALESCE(MIN(COALESCE(progress.log_id, 0)), $4) FROM ",
        destinations!(),
        ") AND NOT ",
        is_awaited!(),
        " LIMIT $1"
    );
    let select = sqlx::query_scalar(select).bind(ROWS_AT_ONCE).bind(fleet).bind(ms_ago(deployment, FORGOTTEN_AFTER));
    Ok(select.bind(i64::MAX).fetch_all(deployment.sql().pool()).await?)
}

/// If an order's id has been used again, the new order's events wait behind these, and would be lost without them.
async fn too_old(deployment: &Deployment, fleet: &str) -> Result<Vec<i64>> {
    let select = "SELECT id FROM order_events AS event WHERE fleet || '' = $2 AND erased_ms < $3
        AND NOT EXISTS (SELECT 1 FROM order_events AS later
            WHERE later.fleet = $2 AND later.order_id = event.order_id AND COALESCE(later.erased_ms, $3) >= $3)
        LIMIT $1";
    let select = sqlx::query_scalar(select).bind(ROWS_AT_ONCE).bind(fleet).bind(ms_ago(deployment, KEPT_FOR));
    Ok(select.fetch_all(deployment.sql().pool()).await?)
}

/// Returns how many ids it was given.
async fn delete(sql: &Sql, fleet: &str, ids: &[i64]) -> Result<i64> {
    if !ids.is_empty() {
        let delete = sql.dialect("DELETE FROM order_events WHERE fleet = $2 AND id {in numbers}");
        sql.write(sqlx::query(delete).bind(json(ids)).bind(fleet)).await?;
    }
    Ok(ids.len() as i64)
}

fn ms_ago(deployment: &Deployment, time: Duration) -> i64 {
    deployment.clock().now().as_millisecond() - time.as_millis() as i64
}
