//! A route's row in `webhook_cursors`: how far its senders have got, and the last error that they met.

use std::time::Duration;

use super::{
    Destination,
    failure::{Failure, FailureKind},
    registry,
};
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
    pub destination: Destination,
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
        sqlx::query(insert).bind(self.fleet.as_str()).bind(self.destination.id()).execute(&mut *transaction).await?;
        Ok(transaction)
    }

    pub async fn is_paused(&self) -> Result<bool> {
        Ok(registry::paused_at(self.sql(), &self.destination).await?.is_some())
    }

    /// Shows it as the last error, and pauses the destination if it is gone.
    pub async fn record_failure(&self, transaction: &mut Transaction, failure: &Failure) -> Result<()> {
        let update =
            "UPDATE webhook_cursors SET last_error = $3, last_error_ms = $4 WHERE fleet = $1 AND destination = $2";
        let update = sqlx::query(update).bind(self.fleet.as_str()).bind(self.destination.id());
        update.bind(&failure.description).bind(self.now_ms()).execute(&mut **transaction).await?;
        if failure.kind == FailureKind::Gone {
            registry::pause(transaction, &self.destination, self.now_ms()).await?;
        }
        Ok(())
    }

    /// `None` until a place in the stream has been saved.
    pub async fn stream_id(&self) -> Result<Option<EventId>> {
        let select = sqlx::query_scalar("SELECT stream_id FROM webhook_cursors WHERE fleet = $1 AND destination = $2");
        let select = select.bind(self.fleet.as_str()).bind(self.destination.id());
        let saved: Option<Option<String>> = select.fetch_optional(self.sql().pool()).await?;
        Ok(saved.flatten().and_then(|id| id.parse().ok()))
    }

    pub async fn save_stream_id(&self, id: EventId) -> Result<()> {
        let mut transaction = self.begin().await?;
        let update = sqlx::query("UPDATE webhook_cursors SET stream_id = $3 WHERE fleet = $1 AND destination = $2");
        update
            .bind(self.fleet.as_str())
            .bind(self.destination.id())
            .bind(id.to_string())
            .execute(&mut *transaction)
            .await?;
        transaction.commit().await
    }
}
