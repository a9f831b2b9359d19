//! SQLite or PostgreSQL, behind one set of queries.

pub mod backup;
mod from_row;
mod ids;
mod locks;
mod postgres;
mod sqlite;
mod table_row;

use std::{
    ops::{Deref, DerefMut},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, bail};
use serde::Serialize;
use sqlx::{Any, AnyConnection, AnyPool, AssertSqlSafe, SqlSafeStr, SqlStr, any::AnyPoolOptions};
use tokio::sync::OwnedMutexGuard;

pub use self::table_row::{Column, OnConflict, TableRow};
pub(crate) use self::{from_row::from_row, table_row::table_row};
use self::{postgres::Postgres, sqlite::Sqlite};
use super::{Error, Result, SecretUrl, dialect::Dialect};
use crate::ids::FleetId;

const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub struct Sql(Arc<Database>);

enum Database {
    Sqlite(Sqlite),
    Postgres(Postgres),
}

fn dialect_of(url: &SecretUrl) -> anyhow::Result<Dialect> {
    match url.expose().scheme() {
        "sqlite" => Ok(Dialect::Sqlite),
        "postgres" | "postgresql" => Ok(Dialect::Postgres),
        other => bail!("a database URL starts with postgres: or sqlite:, not {other}:"),
    }
}

/// What the pools of both databases share.
fn pool_options() -> AnyPoolOptions {
    sqlx::any::install_default_drivers();
    AnyPoolOptions::new().acquire_timeout(ACQUIRE_TIMEOUT).test_before_acquire(false)
}

impl Sql {
    /// For a large write. On its way into the database, a statement's JSON is copied several times over.
    pub const ROWS_PER_STATEMENT: usize = 500;

    /// The name of the SQLite file in the data directory.
    pub const DEFAULT_FILE: &str = "nearhand.db";

    /// Connects, creating an SQLite file if need be, and brings the schema up to date.
    pub async fn open(url: &SecretUrl) -> anyhow::Result<Self> {
        let opened = match dialect_of(url)? {
            Dialect::Sqlite => Sqlite::open(url).await.map(Database::Sqlite),
            Dialect::Postgres => Postgres::open(url).await.map(Database::Postgres),
        };
        Ok(Self(Arc::new(opened.with_context(|| format!("opening the database at {url}"))?)))
    }

    /// Ends every clone's use of the database, and leaves an SQLite one whole in its one file.
    pub async fn close(&self) {
        if let Database::Sqlite(sqlite) = &*self.0
            && let Err(error) = sqlite.close().await
        {
            tracing::warn!(%error, "the database was not closed cleanly: keep its -wal file with it");
        }
    }

    /// Ask again for each query: a failover replaces the pool.
    pub fn pool(&self) -> &AnyPool {
        match &*self.0 {
            Database::Sqlite(sqlite) => sqlite.pool(),
            Database::Postgres(postgres) => postgres.pool(),
        }
    }

    /// A statement with its placeholders put into this database's words. Values always travel as parameters.
    pub fn dialect(&self, statement: &'static str) -> SqlStr {
        self.translate(statement)
    }

    /// The same for one that is put together at run time. No caller's text may be in it.
    pub fn translate(&self, statement: &str) -> SqlStr {
        let dialect = match &*self.0 {
            Database::Sqlite(_) => Dialect::Sqlite,
            Database::Postgres(_) => Dialect::Postgres,
        };
        AssertSqlSafe(dialect.translate(statement)).into_sql_str()
    }

    /// Every write goes through one of these.
    pub async fn begin(&self) -> Result<Transaction> {
        let (pool, turn) = self.writer().await;
        let inner = match &*self.0 {
            Database::Sqlite(_) => pool.begin_with("BEGIN IMMEDIATE").await?,
            Database::Postgres(_) => pool.begin().await?,
        };
        Ok(Transaction { inner, _turn: turn })
    }

    /// For several reads that must all see the same moment. Dropping it ends it.
    pub async fn snapshot(&self) -> Result<sqlx::Transaction<'static, Any>> {
        let begin = match &*self.0 {
            Database::Sqlite(_) => "BEGIN",
            // To compile a query that is estimated to be large takes far longer than these reads do.
            Database::Postgres(_) => "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL jit = off",
        };
        Ok(self.pool().begin_with(begin).await?)
    }

    /// Takes the lock that guards a fleet's orders. Returns its settings as JSON, or `None` if it has been deleted.
    pub async fn lock_fleet(&self, transaction: &mut Transaction, fleet: &FleetId) -> Result<Option<String>> {
        Ok(sqlx::query_scalar(self.dialect(locks::LOCK_FLEET)).bind(fleet).fetch_optional(&mut **transaction).await?)
    }

    /// Writes some of a fleet's rows, in their order.
    pub async fn insert<Row: TableRow + Sync>(
        &self,
        transaction: &mut Transaction,
        fleet: &FleetId,
        rows: &[Row],
        on_conflict: OnConflict,
    ) -> Result<()> {
        for some in rows.chunks(Self::ROWS_PER_STATEMENT) {
            let insert = self.translate(&table_row::insert_statement::<Row>(on_conflict));
            sqlx::query(insert).bind(json(some)).bind(fleet).execute(&mut **transaction).await?;
        }
        Ok(())
    }

    /// Runs one writing statement by itself, and returns how many rows it changed.
    pub async fn write(&self, query: sqlx::query::Query<'_, Any, sqlx::any::AnyArguments>) -> Result<u64> {
        let (pool, _turn) = self.writer().await;
        Ok(query.execute(pool).await?.rows_affected())
    }

    /// Where to write, and on SQLite the turn to do so.
    async fn writer(&self) -> (&AnyPool, Option<OwnedMutexGuard<()>>) {
        match &*self.0 {
            Database::Sqlite(sqlite) => {
                let (pool, turn) = sqlite.writer().await;
                (pool, Some(turn))
            }
            Database::Postgres(postgres) => (postgres.pool(), None),
        }
    }

    /// Gives up on `work` if the database has stalled.
    pub async fn within<T>(limit: Duration, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::time::timeout(limit, work).await.map_err(|_| Error::Timeout("the database"))?
    }

    /// Gives up on `work` if the pool is replaced meanwhile. For work whose time limit is too long to wait out.
    pub async fn until_failover<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.pool().close_event().do_until(work).await?
    }
}

pub struct Transaction {
    inner: sqlx::Transaction<'static, Any>,
    _turn: Option<OwnedMutexGuard<()>>,
}

impl Transaction {
    pub async fn commit(self) -> Result<()> {
        Ok(self.inner.commit().await?)
    }

    /// The next value of a counter. Its row stays locked until the commit, so values become visible in order, and
    /// a reader that follows them with a cursor skips none.
    pub async fn next(&mut self, counter: &str) -> Result<i64> {
        let bump = sqlx::query_scalar("UPDATE counters SET value = value + 1 WHERE name = $1 RETURNING value");
        Ok(bump.bind(counter).fetch_one(&mut **self).await?)
    }
}

impl Deref for Transaction {
    type Target = AnyConnection;

    fn deref(&self) -> &AnyConnection {
        &self.inner
    }
}

impl DerefMut for Transaction {
    fn deref_mut(&mut self) -> &mut AnyConnection {
        &mut self.inner
    }
}

/// A value as JSON text, for a column, a list parameter or Redis.
pub fn json(value: &(impl Serialize + ?Sized)) -> String {
    serde_json::to_string(value).expect("stored types have string keys and cannot fail to serialize")
}

/// JSON holds no bytes, so those of many rows travel as one value. Gives each part's arguments to `substr`, and that value.
pub fn as_one_value(parts: &[Vec<u8>]) -> (Vec<(usize, usize)>, Vec<u8>) {
    let mut next_start = 1;
    let span = |part: &Vec<u8>| {
        next_start += part.len();
        (next_start - part.len(), part.len())
    };
    (parts.iter().map(span).collect(), parts.concat())
}
