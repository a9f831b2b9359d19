//! The change table: how a committed change reaches Redis at least once, and in order.
//!
//! A writer adds change rows in its own transaction. Whoever drains them applies them, then deletes them. It reads
//! whatever is there rather than following a cursor, because PostgreSQL commits sequence numbers out of order.

use std::{
    sync::atomic::{AtomicU64, Ordering::SeqCst},
    time::Duration,
};

use serde::Serialize;
use tokio::sync::Mutex;

use super::{Result, Sql, Transaction, UncheckedText, from_row, json};

/// Few enough for one short Redis command.
const SLICE: usize = 250;
/// Each read passes over these. Another instance may apply them again, so they must also be far fewer than the changes
/// that the event stream remembers.
const MOST_UNDELETED: usize = 2_000;
/// The changes that are applied within this time are deleted by one write.
const DELETION_DELAY: Duration = Duration::from_millis(20);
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
    passes_begun: AtomicU64,
    /// The number of the last pass through the table that finished. Locked while one runs.
    passed: Mutex<u64>,
    /// The ids of changes that have been applied, and have yet to be deleted. Oldest first.
    applied: parking_lot::Mutex<Vec<i64>>,
    turn_to_delete: Mutex<()>,
    /// Locked while a deletion waits for more changes.
    delaying: Mutex<()>,
}

impl Topic {
    pub fn new(sql: Sql, name: &str) -> Self {
        let (passes_begun, passed, applied, turn_to_delete, delaying) = Default::default();
        Self { sql, name: name.to_owned(), passes_begun, passed, applied, turn_to_delete, delaying }
    }

    /// Adds (kind, payload) rows, to be applied in this order. Each payload is stored as JSON.
    pub async fn record(&self, transaction: &mut Transaction, changes: &[(&str, impl Serialize + Sync)]) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        let insert = "INSERT INTO changes (topic, kind, payload) SELECT $2, value ->> 0, value ->> 1 FROM {rows}";
        sqlx::query(self.sql.dialect(insert)).bind(json(changes)).bind(&self.name).execute(&mut **transaction).await?;
        Ok(())
    }

    /// Returns once every change committed before the call has been applied and deleted.
    pub async fn drain<Applied>(&self, apply: impl Fn(Vec<Change>) -> Applied) -> Result<()>
    where
        Applied: Future<Output = Result<()>>,
    {
        self.apply_pending(apply).await?;
        self.delete_applied().await
    }

    /// The first half of a drain, which writes nothing, and so need not wait behind every other writer. Concurrent
    /// callers share a pass through the table.
    pub async fn apply_pending<Applied>(&self, apply: impl Fn(Vec<Change>) -> Applied) -> Result<()>
    where
        Applied: Future<Output = Result<()>>,
    {
        let begun_before = self.passes_begun.load(SeqCst);
        let mut passed = self.passed.lock().await;
        if *passed > begun_before {
            return Ok(());
        }
        let number = self.passes_begun.fetch_add(1, SeqCst) + 1;
        loop {
            if self.applied.lock().len() >= MOST_UNDELETED {
                self.delete_applied().await?;
            }
            let changes = Sql::within(STATEMENT_TIMEOUT, self.oldest_unapplied()).await?;
            let ids: Vec<i64> = changes.iter().map(|change| change.id).collect();
            if !ids.is_empty() {
                apply(changes).await?;
                self.applied.lock().extend(&ids);
            }
            if ids.len() < SLICE {
                *passed = number;
                return Ok(());
            }
        }
    }

    /// The second half, after a short wait. It returns at once if another call is waiting, and will do its work.
    pub async fn delete_applied_soon(&self) -> Result<()> {
        let Ok(delaying) = self.delaying.try_lock() else { return Ok(()) };
        tokio::time::sleep(DELETION_DELAY).await;
        drop(delaying);
        self.delete_applied().await
    }

    /// If it fails, the changes are applied again.
    async fn delete_applied(&self) -> Result<()> {
        let _turn = self.turn_to_delete.lock().await;
        let ids = self.applied.lock().clone();
        if ids.is_empty() {
            return Ok(());
        }
        let delete = sqlx::query(self.sql.dialect("DELETE FROM changes WHERE id {in numbers}")).bind(json(&ids));
        let deleted = Sql::within(STATEMENT_TIMEOUT, self.sql.write(delete)).await;
        self.applied.lock().drain(..ids.len());
        deleted.map(drop)
    }

    async fn oldest_unapplied(&self) -> Result<Vec<Change>> {
        let select = "SELECT id, kind, CAST(payload AS {unchecked}) AS payload FROM changes
            WHERE topic = $2 AND NOT (id {in numbers}) ORDER BY id {limit} $3";
        let applied = json(&*self.applied.lock());
        let select = sqlx::query_as(self.sql.dialect(select)).bind(applied).bind(&self.name).bind(SLICE as i64);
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
