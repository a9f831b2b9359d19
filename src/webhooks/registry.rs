//! A destination's row in `webhook_destinations`: that it is known, still in use, and perhaps paused.

use std::time::Duration;

use jiff::Timestamp;

use super::Destination;
use crate::store::{Error, Result, Sql, Transaction, deployment::Deployment};

const SEEN_EVERY: Duration = Duration::from_mins(10);

/// If the destination is new, puts its cursors at the end of each log.
pub async fn register(deployment: &Deployment, destination: &Destination) -> Result<()> {
    let mut transaction = deployment.sql().begin().await?;
    let insert = sqlx::query("INSERT INTO webhook_destinations (id, scope) VALUES ($1, $2) ON CONFLICT DO NOTHING");
    let inserted = insert.bind(destination.id()).bind(destination.scope()).execute(&mut *transaction).await?;
    if inserted.rows_affected() > 0 {
        let start = "INSERT INTO webhook_cursors (fleet, destination, log_id)
            SELECT id, $1, log_head FROM fleets WHERE removal IS NULL AND $2 IN ('', id) ON CONFLICT DO NOTHING";
        sqlx::query(start).bind(destination.id()).bind(destination.scope()).execute(&mut *transaction).await?;
    }
    transaction.commit().await?;
    mark_seen(deployment, destination).await
}

pub async fn mark_seen(deployment: &Deployment, destination: &Destination) -> Result<()> {
    let now_ms = deployment.clock().now().as_millisecond();
    let update = "UPDATE webhook_destinations SET seen_ms = $3 WHERE id = $1 AND scope = $2 AND seen_ms < $4";
    let update = sqlx::query(update).bind(destination.id()).bind(destination.scope());
    deployment.sql().write(update.bind(now_ms).bind(now_ms - SEEN_EVERY.as_millis() as i64)).await.map(drop)
}

/// Nothing more is sent to it until it is resumed.
pub async fn pause(transaction: &mut Transaction, destination: &Destination, now_ms: i64) -> Result<()> {
    let update = "UPDATE webhook_destinations SET paused_ms = $3 WHERE id = $1 AND scope = $2 AND paused_ms IS NULL";
    let update = sqlx::query(update).bind(destination.id()).bind(destination.scope()).bind(now_ms);
    if update.execute(&mut **transaction).await?.rows_affected() > 0 {
        let destination = destination.id();
        tracing::warn!(destination, "a webhook destination answered 410, and is paused until POST /v1/webhooks/resume");
    }
    Ok(())
}

pub async fn resume_all(sql: &Sql) -> Result<()> {
    sql.write(sqlx::query("UPDATE webhook_destinations SET paused_ms = NULL WHERE paused_ms IS NOT NULL"))
        .await
        .map(drop)
}

pub async fn paused_at(sql: &Sql, destination: &Destination) -> Result<Option<Timestamp>> {
    let select = "SELECT paused_ms FROM webhook_destinations WHERE id = $1 AND scope = $2 AND paused_ms IS NOT NULL";
    let select = sqlx::query_scalar(select).bind(destination.id()).bind(destination.scope());
    let paused_ms: Option<i64> = select.fetch_optional(sql.pool()).await?;
    paused_ms.map(Timestamp::from_millisecond).transpose().map_err(Error::malformed)
}
