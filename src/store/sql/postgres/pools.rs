//! A pool of connections that can be replaced whole.
//!
//! sqlx pings each connection that comes back to its pool, with no time limit, so one whose host has gone silent keeps
//! its place for good. Nothing can free that place: only a new pool has room.

use std::{
    str::FromStr,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use sqlx::{AnyConnection, AnyPool, Connection, Executor, Row, any::AnyConnectOptions};

use crate::store::{SecretUrl, sql::pool_options};

const CONNECTIONS: u32 = 16;
/// The first timeout frees the locks of an instance that froze in mid-transaction. The second frees a connection that
/// is waiting behind another program's.
///
/// Writers wait for a row's lock and then read what its holder committed, which any stricter level refuses. The level
/// is set for the session, so that it holds for lone statements too, and not in the start-up packet, where `PgBouncer`
/// would refuse it.
const SETUP: &str = "SET idle_in_transaction_session_timeout = '10s'; SET lock_timeout = '3s';
    SET default_transaction_isolation = 'read committed'";
/// A test costs a round trip, and only a connection that has sat idle is likely to have died unseen.
const TEST_AFTER_IDLE: Duration = Duration::from_secs(1);
/// How long a replaced pool stays open for callers who had already chosen it.
const CLOSE_AFTER: Duration = Duration::from_secs(1);

pub struct Pools {
    address: AnyConnectOptions,
    first: Generation,
}

/// Each links to the one that replaced it. They are kept, empty, so that callers can borrow a pool with no lock.
pub struct Generation {
    pub pool: AnyPool,
    has_read_only_connection: Arc<AtomicBool>,
    next: OnceLock<Box<Generation>>,
}

impl Pools {
    pub fn new(url: &SecretUrl) -> sqlx::Result<Self> {
        let address = AnyConnectOptions::from_str(url.expose().as_str())?;
        Ok(Self { first: Generation::new(address.clone()), address })
    }

    pub fn current(&self) -> &Generation {
        let mut generation = &self.first;
        while let Some(next) = generation.next.get() {
            generation = next;
        }
        generation
    }

    pub fn replace(&self) {
        let old = self.current();
        old.next.get_or_init(|| Box::new(Generation::new(self.address.clone())));
        tokio::spawn(close(old.pool.clone()));
    }

    /// A connection that belongs to no pool. One is borrowed to open it, for its retries and its time limit.
    pub async fn connect_apart(&self) -> sqlx::Result<AnyConnection> {
        Ok(pool_options().connect_lazy_with(self.address.clone()).acquire().await?.detach())
    }
}

async fn close(pool: AnyPool) {
    tokio::time::sleep(CLOSE_AFTER).await;
    // `close` would keep the idle connections until every busy one is back, which a silent one never is.
    while let Some(idle) = pool.try_acquire() {
        drop(idle.detach());
    }
    pool.close().await;
}

impl Generation {
    fn new(address: AnyConnectOptions) -> Self {
        let has_read_only_connection = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&has_read_only_connection);
        let pool = pool_options()
            .max_connections(CONNECTIONS)
            .after_connect(move |connection, _| Box::pin(set_up(connection, Arc::clone(&flag))))
            .before_acquire(|connection, metadata| Box::pin(test_if_idle(connection, metadata.idle_for)))
            .connect_lazy_with(address);
        Self { pool, has_read_only_connection, next: OnceLock::new() }
    }

    pub fn has_read_only_connection(&self) -> bool {
        self.has_read_only_connection.load(Relaxed)
    }
}

/// A read-only connection is kept, since reads are better than nothing until a writable one can be had.
async fn set_up(connection: &mut AnyConnection, has_read_only_connection: Arc<AtomicBool>) -> sqlx::Result<()> {
    connection.execute(SETUP).await?;
    if is_read_only(connection).await? {
        has_read_only_connection.store(true, Relaxed);
    }
    Ok(())
}

async fn test_if_idle(connection: &mut AnyConnection, idle_for: Duration) -> sqlx::Result<bool> {
    if idle_for > TEST_AFTER_IDLE {
        connection.ping().await?;
    }
    Ok(true)
}

pub async fn is_read_only(connection: &mut AnyConnection) -> sqlx::Result<bool> {
    connection.fetch_one("SELECT current_setting('transaction_read_only') = 'on'").await?.try_get(0)
}
