//! A route's row in `webhook_cursors`: how far its senders have got, and the last error that they met.

use std::time::Duration;

use super::Destination;
use crate::{
    events::EventId,
    ids::FleetId,
    store::{Result, Sql, Transaction, deployment::Deployment},
};

/// How long a sender waits for the database before it gives up its turn.
pub const SQL_TIMEOUT: Duration = Duration::from_secs(4);

pub struct Cursor {
    pub deployment: Deployment,
    pub fleet: FleetId,
    /// The destination's id.
    pub destination: String,
}

/// If the destination is new, puts its cursors at the end of each log.
pub async fn register(sql: &Sql, destination: &Destination) -> Result<()> {
    let mut transaction = sql.begin().await?;
    let insert = sqlx::query("INSERT INTO webhook_destinations (id, scope) VALUES ($1, $2) ON CONFLICT DO NOTHING");
    let inserted = insert.bind(destination.id()).bind(destination.scope()).execute(&mut *transaction).await?;
    if inserted.rows_affected() > 0 {
        let start = "INSERT INTO webhook_cursors (fleet, destination, log_id)
            SELECT id, $1, log_head FROM fleets WHERE removal IS NULL AND $2 IN ('', id) ON CONFLICT DO NOTHING";
        sqlx::query(start).bind(destination.id()).bind(destination.scope()).execute(&mut *transaction).await?;
    }
    transaction.commit().await
}

impl Cursor {
    pub fn sql(&self) -> &Sql {
        self.deployment.sql()
    }

    pub fn now_ms(&self) -> i64 {
        self.deployment.clock().now().as_millisecond()
    }

    /// Begins a transaction in which the row exists, unless the fleet is deleted.
    pub async fn begin(&self) -> Result<Transaction> {
        let mut transaction = self.sql().begin().await?;
        let insert = "INSERT INTO webhook_cursors (fleet, destination)
            SELECT id, $2 FROM fleets WHERE id = $1 AND removal IS NULL ON CONFLICT DO NOTHING";
        sqlx::query(insert).bind(self.fleet.as_str()).bind(&self.destination).execute(&mut *transaction).await?;
        Ok(transaction)
    }

    pub async fn record_error(&self, transaction: &mut Transaction, description: &str) -> Result<()> {
        let update =
            "UPDATE webhook_cursors SET last_error = $3, last_error_ms = $4 WHERE fleet = $1 AND destination = $2";
        let update = sqlx::query(update).bind(self.fleet.as_str()).bind(&self.destination);
        update.bind(description).bind(self.now_ms()).execute(&mut **transaction).await?;
        Ok(())
    }

    /// `None` until a place in the stream has been saved.
    pub async fn stream_id(&self) -> Result<Option<EventId>> {
        let select = sqlx::query_scalar("SELECT stream_id FROM webhook_cursors WHERE fleet = $1 AND destination = $2");
        let select = select.bind(self.fleet.as_str()).bind(&self.destination);
        let saved: Option<Option<String>> = select.fetch_optional(self.sql().pool()).await?;
        Ok(saved.flatten().and_then(|id| id.parse().ok()))
    }

    pub async fn save_stream_id(&self, id: EventId) -> Result<()> {
        let mut transaction = self.begin().await?;
        let update = sqlx::query("UPDATE webhook_cursors SET stream_id = $3 WHERE fleet = $1 AND destination = $2");
        update
            .bind(self.fleet.as_str())
            .bind(&self.destination)
            .bind(id.to_string())
            .execute(&mut *transaction)
            .await?;
        transaction.commit().await
    }
}
