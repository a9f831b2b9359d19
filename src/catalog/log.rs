//! The log in which triggers record the last change to each row, and what this instance has read of it.

use std::collections::HashMap;

use compact_str::CompactString;
use parking_lot::RwLock;
use strum::VariantArray;

use super::{Kind, cache_key};
use crate::store::{Result, Sql, UncheckedText, from_row};

/// The id under which a purge of a whole kind is logged. No row can have it.
const PURGE_ID: &str = "";
const RECORD_CHANGE: &str = "INSERT INTO catalog_touched VALUES ($1, $2)";

/// The log is read in the order of these fields, so an entry is also a place in it.
#[derive(Clone, Default)]
pub struct LogEntry {
    pub version: i64,
    pub kind: String,
    pub id: String,
}

from_row!(LogEntry { version, kind, id as UncheckedText });

impl LogEntry {
    pub fn is_purge(&self) -> bool {
        self.id == PURGE_ID
    }

    pub fn cache_key(&self) -> String {
        cache_key(&self.kind, &self.id)
    }
}

pub struct Log {
    sql: Sql,
    /// The version at which each cache key last changed, as far as this instance has followed the log.
    changed_at: RwLock<HashMap<CompactString, i64>>,
}

impl Log {
    pub fn new(sql: Sql) -> Self {
        Self { sql, changed_at: RwLock::default() }
    }

    pub async fn after(&self, place: &LogEntry, limit: usize) -> Result<Vec<LogEntry>> {
        let select = "SELECT version, kind, CAST(id AS {unchecked}) AS id FROM catalog_log
            WHERE (version, kind, id) > ($1, $2, $3) ORDER BY version, kind, catalog_log.id {limit} $4";
        let select = sqlx::query_as(self.sql.dialect(select)).bind(place.version).bind(&place.kind).bind(&place.id);
        Ok(select.bind(limit as i64).fetch_all(self.sql.pool()).await?)
    }

    /// The cache keys of the rows that changed last.
    pub async fn latest_keys(&self, limit: usize) -> Result<Vec<String>> {
        let select = "SELECT CAST(kind || ':' || id AS {unchecked}) FROM catalog_log WHERE id <> '' ORDER BY version DESC LIMIT $1";
        let keys: Vec<UncheckedText> =
            sqlx::query_scalar(self.sql.dialect(select)).bind(limit as i64).fetch_all(self.sql.pool()).await?;
        Ok(keys.into_iter().map(String::from).collect())
    }

    /// The whole catalog's version, and when one row last changed, if a trigger saw that.
    pub async fn version_and_change_time(&self, kind: Kind, id: &str) -> Result<(i64, Option<i64>)> {
        let select = "SELECT value, (SELECT changed_at_ms FROM catalog_log WHERE kind = $1 AND id = $2)
            FROM counters WHERE name = 'catalog'";
        Ok(sqlx::query_as(select).bind(kind.singular()).bind(id).fetch_one(self.sql.pool()).await?)
    }

    pub async fn record_purge(&self, kind: Kind) -> Result<()> {
        self.sql.write(sqlx::query(RECORD_CHANGE).bind(kind.singular()).bind(PURGE_ID)).await.map(drop)
    }

    /// Purges every kind, at a version above any that was given out before the database went back in time.
    ///
    /// Nothing remembers the highest of those. But versions rise by less than a million a second, so none has ever
    /// passed the database's clock in microseconds, and the counter jumps to that.
    pub async fn record_restore(&self) -> Result<()> {
        let mut transaction = self.sql.begin().await?;
        // This first purge is only to lock the counter and to read the clock.
        let (any_kind, clock) =
            (Kind::Zones.singular(), "SELECT changed_at_ms FROM catalog_log WHERE kind = $1 AND id = $2");
        sqlx::query(RECORD_CHANGE).bind(any_kind).bind(PURGE_ID).execute(&mut *transaction).await?;
        let now_ms: i64 = sqlx::query_scalar(clock).bind(any_kind).bind(PURGE_ID).fetch_one(&mut *transaction).await?;
        let jump = "UPDATE counters SET value = $1 WHERE name = 'catalog' AND value < $1";
        sqlx::query(jump).bind(now_ms * 1000).execute(&mut *transaction).await?;
        for kind in Kind::VARIANTS {
            sqlx::query(RECORD_CHANGE).bind(kind.singular()).bind(PURGE_ID).execute(&mut *transaction).await?;
        }
        transaction.commit().await
    }

    pub fn note_change(&self, entry: &LogEntry) {
        self.changed_at.write().insert(entry.cache_key().into(), entry.version);
    }

    /// The version of the last change to a row, or of the last purge of its kind, that this instance has noted.
    pub fn last_change(&self, kind: Kind, id: &str) -> i64 {
        let changed_at = self.changed_at.read();
        let version_of = |id| changed_at.get(cache_key(kind.singular(), id).as_str()).copied().unwrap_or(0);
        version_of(id).max(version_of(PURGE_ID))
    }
}
