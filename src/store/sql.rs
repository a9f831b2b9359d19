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
    Any, AnyConnection, AnyPool, AssertSqlSafe, Executor, SqlSafeStr, SqlStr,
    any::AnyPoolOptions,
    migrate::{Migration, MigrationType, Migrator},
    sqlite::SqliteConnectOptions,
};
use tokio::sync::{Mutex, OwnedMutexGuard};

use super::{Error, Result, SecretUrl};

/// Each migration's name and its parts: for both databases, then for SQLite alone, then for PostgreSQL alone.
/// A released migration never changes.
const MIGRATIONS: &[(&str, &str, [&str; 2])] = &[
    ("fleets", include_str!("../../migrations/1_fleets.sql"), ["", ""]),
    (
        "catalog",
        include_str!("../../migrations/2_catalog.sql"),
        [
            include_str!("../../migrations/2_catalog.sqlite.sql"),
            include_str!("../../migrations/2_catalog.postgres.sql"),
        ],
    ),
    ("dispatches", include_str!("../../migrations/3_dispatches.sql"), ["", ""]),
];

/// Where the two databases differ: the placeholder, SQLite's words, PostgreSQL's words.
///
/// A list of any length travels as JSON in `$1`, so that each statement is prepared once. `{rows}` is a table with
/// one `value` per item, whose fields are `value ->> 0` and so on.
const DIALECT: &[(&str, [&str; 2])] = &[
    (
        "{in list}",
        ["IN (SELECT value FROM json_each($1))", "= ANY (ARRAY(SELECT jsonb_array_elements_text($1::jsonb)))"],
    ),
    (
        "{in numbers}",
        ["IN (SELECT value FROM json_each($1))", "= ANY (ARRAY(SELECT jsonb_array_elements($1::jsonb)::bigint))"],
    ),
    ("{rows}", ["json_each($1)", "jsonb_array_elements($1::jsonb)"]),
    // SQLite's transactions lock the whole database from their start.
    ("{for update}", ["", "FOR UPDATE"]),
    ("{serial key}", ["INTEGER PRIMARY KEY AUTOINCREMENT", "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY"]),
    // What to cast a column to, to read it as `LooseText`.
    ("{loose}", ["BLOB", "TEXT"]),
    // Ids sort by their bytes in both, as they do in Rust.
    ("{id}", ["TEXT", "TEXT COLLATE \"C\""]),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    Sqlite,
    Postgres,
}

#[derive(Clone)]
pub struct Sql {
    pool: AnyPool,
    kind: Kind,
    /// Queues this process's SQLite writers, which would otherwise sleep and retry.
    writer: Arc<Mutex<()>>,
}

impl Sql {
    /// Connects, creating an SQLite file if need be, and brings the schema up to date.
    pub async fn open(url: &SecretUrl) -> anyhow::Result<Self> {
        sqlx::any::install_default_drivers();
        let mut address = url.expose().clone();
        let (kind, connections, setup) = match address.scheme() {
            "sqlite" => (Kind::Sqlite, 4, "PRAGMA busy_timeout = 4000; PRAGMA journal_mode = WAL"),
            // The first timeout frees the locks of an instance that froze in mid-transaction. The second frees a
            // connection that is waiting behind another program's.
            "postgres" | "postgresql" => {
                (Kind::Postgres, 16, "SET idle_in_transaction_session_timeout = '10s'; SET lock_timeout = '3s'")
            }
            other => bail!("a database URL starts with postgres: or sqlite:, not {other}:"),
        };
        // PostgreSQL's migrations take a lock by themselves.
        let mut migration_lock = None;
        if kind == Kind::Sqlite {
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
        if kind == Kind::Postgres {
            // Another instance's migration may take any time.
            connection.execute("SET lock_timeout = 0").await?;
        }
        sql.migrator().run(&mut connection).await.context("migrating the database")?;
        drop(migration_lock);
        Ok(sql)
    }

    fn migrator(&self) -> Migrator {
        let migrations = MIGRATIONS.iter().zip(1..).map(|((name, shared, own), version)| {
            let text = AssertSqlSafe(self.translate(shared) + own[self.kind as usize]).into_sql_str();
            Migration::new(version, (*name).into(), MigrationType::Simple, text, false)
        });
        Migrator::with_migrations(migrations.collect())
    }

    pub fn pool(&self) -> &AnyPool {
        &self.pool
    }

    /// A statement with its placeholders put into this database's words. Values always travel as parameters.
    pub fn dialect(&self, statement: &'static str) -> SqlStr {
        AssertSqlSafe(self.translate(statement)).into_sql_str()
    }

    fn translate(&self, text: &str) -> String {
        DIALECT.iter().fold(text.to_owned(), |text, (mark, words)| text.replace(mark, words[self.kind as usize]))
    }

    /// Every write goes through one of these.
    pub async fn begin(&self) -> Result<Transaction> {
        Ok(match self.kind {
            Kind::Sqlite => {
                let turn = Arc::clone(&self.writer).lock_owned().await;
                Transaction { inner: self.pool.begin_with("BEGIN IMMEDIATE").await?, _turn: Some(turn) }
            }
            Kind::Postgres => Transaction { inner: self.pool.begin().await?, _turn: None },
        })
    }

    /// Runs one writing statement by itself, and returns how many rows it changed.
    pub async fn write(&self, query: sqlx::query::Query<'_, Any, sqlx::any::AnyArguments>) -> Result<u64> {
        let _turn = if self.kind == Kind::Sqlite { Some(self.writer.lock().await) } else { None };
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
