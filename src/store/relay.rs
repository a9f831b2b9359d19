//! The change table: how a committed change reaches Redis at least once, and in order.
//!
//! A writer adds change rows in its own transaction. Whoever drains them applies them, then deletes them. It reads
//! whatever is there rather than following a cursor, because PostgreSQL commits sequence numbers out of order.

use std::{
    sync::atomic::{AtomicU64, Ordering::SeqCst},
    time::Duration,
};

use tokio::sync::Mutex;

use super::{Result, Sql, Transaction, UncheckedText, from_row, json};

/// Few enough for one short Redis command.
const SLICE: usize = 250;
const STATEMENT_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Debug, Clone)]
pub struct Change {
    pub id: i64,
    pub kind: String,
    pub payload: String,
}

from_row!(Change { id, kind, payload as UncheckedText });

/// The changes of one fleet, or of the catalog. Each is drained apart, so a shard that is down delays no other.
pub struct Topic {
    sql: Sql,
    name: String,
    drains_begun: AtomicU64,
    /// The number of the last drain that finished. Locked while one runs.
    drained: Mutex<u64>,
}

impl Topic {
    pub fn new(sql: Sql, name: &str) -> Self {
        Self { sql, name: name.to_owned(), drains_begun: AtomicU64::new(0), drained: Mutex::new(0) }
    }

    /// Adds (kind, payload) rows, to be applied in this order.
    pub async fn record(&self, transaction: &mut Transaction, changes: &[(&str, String)]) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        let insert = "INSERT INTO changes (topic, kind, payload) SELECT $2, value ->> 0, value ->> 1 FROM {rows}";
        sqlx::query(self.sql.dialect(insert)).bind(json(changes)).bind(&self.name).execute(&mut **transaction).await?;
        Ok(())
    }

    /// Returns once every change committed before the call has been applied. Concurrent callers share a drain.
    pub async fn drain<Applied>(&self, apply: impl Fn(Vec<Change>) -> Applied) -> Result<()>
    where
        Applied: Future<Output = Result<()>>,
    {
        let begun_before = self.drains_begun.load(SeqCst);
        let mut drained = self.drained.lock().await;
        if *drained > begun_before {
            return Ok(());
        }
        let number = self.drains_begun.fetch_add(1, SeqCst) + 1;
        loop {
            let changes = Sql::within(STATEMENT_TIMEOUT, self.oldest()).await?;
            let ids: Vec<i64> = changes.iter().map(|change| change.id).collect();
            if !ids.is_empty() {
                apply(changes).await?;
                let delete = "DELETE FROM changes WHERE id {in numbers}";
                Sql::within(STATEMENT_TIMEOUT, self.sql.write(sqlx::query(self.sql.dialect(delete)).bind(json(&ids))))
                    .await?;
            }
            if ids.len() < SLICE {
                *drained = number;
                return Ok(());
            }
        }
    }

    async fn oldest(&self) -> Result<Vec<Change>> {
        let select = "SELECT id, kind, CAST(payload AS {unchecked}) AS payload FROM changes
            WHERE topic = $1 ORDER BY id LIMIT $2";
        let select = sqlx::query_as(self.sql.dialect(select)).bind(&self.name).bind(SLICE as i64);
        Ok(select.fetch_all(self.sql.pool()).await?)
    }
}

/// The topics with changes that a crash, an outage or another program has left to apply.
pub async fn pending_topics(sql: &Sql) -> Result<Vec<String>> {
    let select = sqlx::query_as("SELECT topic, COUNT(*) FROM changes GROUP BY topic");
    let pending: Vec<(String, i64)> = select.fetch_all(sql.pool()).await?;
    metrics::gauge!("nearhand_changes_pending").set(pending.iter().map(|(_, count)| count).sum::<i64>() as f64);
    Ok(pending.into_iter().map(|(topic, _)| topic).collect())
}
