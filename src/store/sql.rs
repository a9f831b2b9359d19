//! SQLite or PostgreSQL, behind one set of queries.

use std::{
    fs::File,
    ops::{Deref, DerefMut},
    str::FromStr,
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, bail};
use serde::Serialize;
use sqlx::{
    Any, AnyConnection, AnyPool, AssertSqlSafe, Executor, SqlSafeStr, SqlStr, any::AnyPoolOptions,
    sqlite::SqliteConnectOptions,
};
use tokio::sync::{Mutex, OwnedMutexGuard};

use super::{Error, Result, SecretUrl, dialect::Dialect, migrations::migrator};

#[derive(Clone)]
pub struct Sql {
    pool: AnyPool,
    kind: Dialect,
    /// Queues this process's SQLite writers, which would otherwise sleep and retry.
    writer: Arc<Mutex<()>>,
}

impl Sql {
    /// Connects, creating an SQLite file if need be, and brings the schema up to date.
    pub async fn open(url: &SecretUrl) -> anyhow::Result<Self> {
        sqlx::any::install_default_drivers();
        let mut address = url.expose().clone();
        let (kind, connections, setup) = match address.scheme() {
            "sqlite" => (Dialect::Sqlite, 4, "PRAGMA busy_timeout = 4000; PRAGMA journal_mode = WAL"),
            // The first timeout frees the locks of an instance that froze in mid-transaction. The second frees a
            // connection that is waiting behind another program's.
            "postgres" | "postgresql" => {
                (Dialect::Postgres, 16, "SET idle_in_transaction_session_timeout = '10s'; SET lock_timeout = '3s'")
            }
            other => bail!("a database URL starts with postgres: or sqlite:, not {other}:"),
        };
        // PostgreSQL's migrations take a lock by themselves.
        let mut migration_lock = None;
        if kind == Dialect::Sqlite {
            let path =
                SqliteConnectOptions::from_str(address.as_str())?.get_filename().with_extension("migration-lock");
            let file = File::create(&path).with_context(|| format!("creating {}", path.display()))?;
            migration_lock = Some(tokio::task::spawn_blocking(move || file.lock().map(|()| file)).await??);
            address.query_pairs_mut().append_pair("mode", "rwc");
        }
        let pool = AnyPoolOptions::new()
            .max_connections(connections)
            .acquire_timeout(Duration::from_secs(3))
            .after_connect(move |connection, _| Box::pin(async move { connection.execute(setup).await.map(drop) }))
            .test_before_acquire(false)
            // The test costs a round trip, and only a connection that has sat idle is likely to have died unseen.
            .before_acquire(|connection, idle| {
                Box::pin(async move {
                    if idle.idle_for > Duration::from_secs(1) {
                        sqlx::Connection::ping(connection).await?;
                    }
                    Ok(true)
                })
            })
            .connect(address.as_str())
            .await
            .with_context(|| format!("connecting to the database at {url}"))?;
        let sql = Self { pool, kind, writer: Arc::default() };
        let mut connection = sql.pool.acquire().await?.detach();
        if kind == Dialect::Postgres {
            // Another instance's migration may take any time.
            connection.execute("SET lock_timeout = 0").await?;
        }
        migrator(kind).run(&mut connection).await.context("migrating the database")?;
        drop(migration_lock);
        Ok(sql)
    }

    pub fn pool(&self) -> &AnyPool {
        &self.pool
    }

    /// A statement with its placeholders put into this database's words. Values always travel as parameters.
    pub fn dialect(&self, statement: &'static str) -> SqlStr {
        AssertSqlSafe(self.kind.translate(statement)).into_sql_str()
    }

    /// Every write goes through one of these.
    pub async fn begin(&self) -> Result<Transaction> {
        Ok(match self.kind {
            Dialect::Sqlite => {
                let turn = Arc::clone(&self.writer).lock_owned().await;
                Transaction { inner: self.pool.begin_with("BEGIN IMMEDIATE").await?, _turn: Some(turn) }
            }
            Dialect::Postgres => Transaction { inner: self.pool.begin().await?, _turn: None },
        })
    }

    /// Runs one writing statement by itself, and returns how many rows it changed.
    pub async fn write(&self, query: sqlx::query::Query<'_, Any, sqlx::any::AnyArguments>) -> Result<u64> {
        let _turn = if self.kind == Dialect::Sqlite { Some(self.writer.lock().await) } else { None };
        Ok(query.execute(&self.pool).await?.rows_affected())
    }

    /// Gives up on `work` if the database has stalled.
    pub async fn within<T>(limit: Duration, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::time::timeout(limit, work).await.map_err(|_| Error::Timeout("the database"))?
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
