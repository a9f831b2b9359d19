//! What SQL holds of a sender's work: its lease, its cursor and its retries.
//!
//! The lease is in the row that it guards, so a sender that has lost it cannot save, and an emptied Redis makes no
//! second sender.

use std::{collections::HashSet, ops::RangeInclusive};

use serde_json::json;

use super::queue::{Changes, NextRetry, Queue, Retry};
use crate::{
    ids::FleetId,
    store::{self, Error, Result, Transaction, deployment::Deployment},
    webhooks::{Destination, cursor::Cursor},
};

/// How long another instance waits for a sender that has died.
const LEASE_MS: i64 = 5_000;

/// The right to save.
pub struct Progress {
    lease_token: i64,
}

/// The fleets that have something to send to a destination now, and no sender.
pub async fn fleets_due(deployment: &Deployment, destination: &Destination) -> Result<Vec<FleetId>> {
    let select = "SELECT id FROM fleets LEFT JOIN webhook_cursors ON fleet = id AND destination = $1
        WHERE removal IS NULL AND $2 IN ('', id) AND COALESCE(free_at_ms, 0) <= $3 AND (log_head > COALESCE(log_id, 0)
            OR EXISTS (SELECT 1 FROM webhook_retries AS retry
                WHERE retry.fleet = fleets.id AND retry.destination = $1 AND retry.due_ms <= $3))
        AND NOT EXISTS (SELECT 1 FROM webhook_destinations AS known
            WHERE known.id = $1 AND known.scope = $2 AND known.paused_ms IS NOT NULL)";
    let select = sqlx::query_scalar(select).bind(destination.id()).bind(destination.scope());
    let now_ms = deployment.clock().now().as_millisecond();
    let fleets: Vec<String> = select.bind(now_ms).fetch_all(deployment.sql().pool()).await?;
    fleets.iter().map(|fleet| fleet.parse().map_err(Error::malformed)).collect()
}

/// Those that the log has been read up to, longest due first.
pub async fn due_retries(
    cursor: &Cursor,
    due_ms: RangeInclusive<i64>,
    read_id: i64,
    limit: usize,
) -> Result<Vec<Retry>> {
    // The `+` keeps SQLite to the index of times.
    let select = "SELECT event_id, failures, early_ms FROM webhook_retries
        WHERE fleet = $1 AND destination = $2 AND due_ms BETWEEN $3 AND $4 AND +event_id <= $5
        ORDER BY due_ms {limit} $6";
    let select = sqlx::query_as(cursor.sql().dialect(select)).bind(cursor.fleet.as_str()).bind(cursor.destination.id());
    let select = select.bind(*due_ms.start()).bind(*due_ms.end()).bind(read_id).bind(limit as i64);
    let rows: Vec<(i64, i64, Option<i64>)> = select.fetch_all(cursor.sql().pool()).await?;
    let retry = |(event_id, failures, early_ms): (i64, i64, Option<i64>)| Retry {
        event_id,
        failures: failures as usize,
        may_go_early: failures == 0 || early_ms.is_some(),
    };
    Ok(rows.into_iter().map(retry).collect())
}

pub async fn orders_with_retries(cursor: &Cursor, orders: &[&str]) -> Result<HashSet<String>> {
    // A subquery that gives a value is looked up for each event, however many retries there are.
    let select = "SELECT order_id FROM order_events WHERE fleet = $2 AND order_id {in list}
        AND (SELECT 1 FROM webhook_retries AS retry
            WHERE retry.fleet = $2 AND retry.destination = $3 AND retry.event_id = order_events.id) IS NOT NULL";
    let select = sqlx::query_scalar(cursor.sql().dialect(select)).bind(store::json(orders));
    let select = select.bind(cursor.fleet.as_str()).bind(cursor.destination.id());
    let orders: Vec<String> = select.fetch_all(cursor.sql().pool()).await?;
    Ok(orders.into_iter().collect())
}

impl Progress {
    /// Takes the lease, unless another sender has it or the receiver has asked to be sent nothing.
    pub async fn claim(cursor: &Cursor) -> Result<Option<(Self, Queue)>> {
        if cursor.is_paused().await? {
            return Ok(None);
        }
        let mut transaction = cursor.begin().await?;
        let (lease_token, now_ms) = (rand::random::<i64>(), cursor.now_ms());
        let claim = "UPDATE webhook_cursors SET lease_token = $3, free_at_ms = $4
            WHERE fleet = $1 AND destination = $2 AND free_at_ms <= $5 RETURNING log_id, unavailable";
        let claim = sqlx::query_as(claim).bind(cursor.fleet.as_str()).bind(cursor.destination.id());
        let claim = claim.bind(lease_token).bind(now_ms + LEASE_MS).bind(now_ms);
        let row: Option<(i64, i64)> = claim.fetch_optional(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(row.map(|(log_id, unavailable)| (Self { lease_token }, Queue::new(log_id, unavailable as usize))))
    }

    /// Also extends the lease, or after the last changes gives it up. Returns false if it was lost.
    ///
    /// The token changes each time, so that a sender also notices when the database has been restored under it.
    pub async fn save(&mut self, cursor: &Cursor, changes: &Changes) -> Result<bool> {
        let mut transaction = cursor.sql().begin().await?;
        let next_token = rand::random::<i64>();
        let lease_end_ms = if changes.is_last { 0 } else { cursor.now_ms() + LEASE_MS };
        let update = "UPDATE webhook_cursors SET lease_token = $4, free_at_ms = $5, log_id = $6, unavailable = $7
            WHERE fleet = $1 AND destination = $2 AND lease_token = $3";
        let update = sqlx::query(update)
            .bind(cursor.fleet.as_str())
            .bind(cursor.destination.id())
            .bind(self.lease_token)
            .bind(next_token)
            .bind(lease_end_ms.max(changes.silent_until_ms))
            .bind(changes.log_id)
            .bind(changes.unavailable as i64);
        if update.execute(&mut *transaction).await?.rows_affected() == 0 {
            return Ok(false);
        }
        if let Some(failure) = &changes.failure {
            cursor.record_failure(&mut transaction, failure).await?;
        }
        if changes.has_delivered {
            bring_retries_forward(cursor, &mut transaction).await?;
        }
        replace_retries(cursor, &mut transaction, changes).await?;
        transaction.commit().await?;
        self.lease_token = next_token;
        Ok(true)
    }
}

/// A receiver that is back should not wait out the back-off of its outage. Each event is brought forward only once, so
/// one that is always refused still backs off.
async fn bring_retries_forward(cursor: &Cursor, transaction: &mut Transaction) -> Result<()> {
    let update = "UPDATE webhook_retries SET due_ms = early_ms, early_ms = NULL
        WHERE fleet = $1 AND destination = $2 AND early_ms > 0";
    sqlx::query(update).bind(cursor.fleet.as_str()).bind(cursor.destination.id()).execute(&mut **transaction).await?;
    Ok(())
}

async fn replace_retries(cursor: &Cursor, transaction: &mut Transaction, changes: &Changes) -> Result<()> {
    if !changes.ended_retries.is_empty() {
        let delete = "DELETE FROM webhook_retries WHERE fleet = $2 AND destination = $3 AND event_id {in numbers}";
        let delete = sqlx::query(cursor.sql().dialect(delete)).bind(store::json(&changes.ended_retries));
        delete.bind(cursor.fleet.as_str()).bind(cursor.destination.id()).execute(&mut **transaction).await?;
    }
    if !changes.next_retries.is_empty() {
        let as_row = |NextRetry { order, from_id, failures, due_ms, early_ms }: &NextRetry| {
            json!([order, from_id, failures, due_ms, early_ms])
        };
        let rows: Vec<_> = changes.next_retries.iter().map(as_row).collect();
        // An order gets no retry if it has no more events that have been read, or has been deleted.
        let insert = "INSERT INTO webhook_retries (fleet, destination, event_id, failures, due_ms, early_ms)
            SELECT $2, $3, event_id, failures, due_ms, early_ms FROM (
                SELECT (SELECT MIN(event.id) FROM order_events AS event WHERE event.fleet = $2
                        AND event.order_id = value ->> 0 AND event.id >= CAST(value ->> 1 AS BIGINT)) AS event_id,
                    CAST(value ->> 2 AS BIGINT) AS failures, CAST(value ->> 3 AS BIGINT) AS due_ms,
                    CAST(value ->> 4 AS BIGINT) AS early_ms
                FROM {rows}
            ) AS next_retries WHERE event_id <= $4";
        let insert = sqlx::query(cursor.sql().dialect(insert)).bind(store::json(&rows));
        let insert = insert.bind(cursor.fleet.as_str()).bind(cursor.destination.id()).bind(changes.read_id);
        insert.execute(&mut **transaction).await?;
    }
    Ok(())
}
