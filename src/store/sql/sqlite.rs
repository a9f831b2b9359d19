//! Opening and closing an SQLite database.

use std::{
    fs::File,
    path::{Path, PathBuf},
    str::FromStr,
    sync::Arc,
    time::Duration,
};

use anyhow::Context;
use futures_util::future::join;
use sqlx::{AnyPool, ConnectOptions, Connection, Executor, SqliteConnection, sqlite::SqliteConnectOptions};
use tokio::{
    sync::{Mutex, OwnedMutexGuard},
    time::timeout,
};
use url::Url;

use crate::store::{SecretUrl, dialect::Dialect, migrations::migrate};

const READERS: u32 = 4;
const SETUP: &str = "PRAGMA busy_timeout = 4000; PRAGMA journal_mode = WAL";
/// A cache of 8 MB. A statement that changes many rows keeps its undo log in memory, and not in a temporary file.
/// The write-ahead log is copied back at 16 MB and not 4, since an order rewrites the same pages at each of its steps.
/// What is deleted is overwritten, so that an erased address does not stay in the file's free space.
const WRITER_SETUP: &str = "PRAGMA busy_timeout = 4000; PRAGMA cache_size = -8000; PRAGMA temp_store = MEMORY;
    PRAGMA wal_autocheckpoint = 4000; PRAGMA secure_delete = ON";
/// How long closing waits for queries under way, and then for other programs' transactions.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

pub struct Sqlite {
    path: PathBuf,
    pool: AnyPool,
    /// One connection makes every write, since a commit empties the cache of each of the others.
    writer: AnyPool,
    /// Queues this process's writers, with no limit on their wait but their own.
    turn_to_write: Arc<Mutex<()>>,
}

impl Sqlite {
    pub async fn open(url: &SecretUrl) -> anyhow::Result<Self> {
        let path = path_of(url)?;
        let _schema_lock = lock_schema(&path).await?;
        let mut address = url.expose().clone();
        address.query_pairs_mut().append_pair("mode", "rwc");
        let pool = open_pool(&address, READERS, SETUP).await?;
        migrate(Dialect::Sqlite, &mut *pool.acquire().await?).await?;
        let writer = open_pool(&address, 1, WRITER_SETUP).await?;
        Ok(Self { path, pool, writer, turn_to_write: Arc::default() })
    }

    pub fn pool(&self) -> &AnyPool {
        &self.pool
    }

    /// Waits for the connection that writes. Keep the guard for as long as it is in use.
    pub async fn writer(&self) -> (&AnyPool, OwnedMutexGuard<()>) {
        (&self.writer, Arc::clone(&self.turn_to_write).lock_owned().await)
    }

    /// SQLite removes its write-ahead log when the last connection closes, but of two that close at once neither may
    /// see itself as the last. So one more is opened and closed after the pool's.
    pub async fn close(&self) -> sqlx::Result<()> {
        drop(timeout(CLOSE_TIMEOUT, join(self.pool.close(), self.writer.close())).await);
        let mut last = connect(&self.path, CLOSE_TIMEOUT).await?;
        // The log stays while another program has the database open, but is then at least empty.
        last.execute("PRAGMA wal_checkpoint(TRUNCATE)").await?;
        last.close().await
    }
}

async fn open_pool(address: &Url, connections: u32, setup: &'static str) -> sqlx::Result<AnyPool> {
    super::pool_options()
        .max_connections(connections)
        // An open connection is how a restore knows that the database is in use.
        .max_lifetime(None)
        .idle_timeout(None)
        .after_connect(move |connection, _| Box::pin(async move { connection.execute(setup).await.map(drop) }))
        .connect(address.as_str())
        .await
}

pub fn path_of(url: &SecretUrl) -> sqlx::Result<PathBuf> {
    Ok(SqliteConnectOptions::from_str(url.expose().as_str())?.get_filename().to_owned())
}

/// A lone connection to a file that exists.
pub async fn connect(path: &Path, busy_timeout: Duration) -> sqlx::Result<SqliteConnection> {
    SqliteConnectOptions::new().filename(path).busy_timeout(busy_timeout).disable_statement_logging().connect().await
}

/// Keeps other processes from migrating or restoring the database, until the file is dropped. The lock that sqlx
/// takes for migrations does nothing on SQLite.
pub async fn lock_schema(database: &Path) -> anyhow::Result<File> {
    let path = database.with_extension("migration-lock");
    let file = File::create(&path).with_context(|| format!("creating {}", path.display()))?;
    Ok(tokio::task::spawn_blocking(move || file.lock().map(|()| file)).await??)
}
