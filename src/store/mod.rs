//! Redis and SQL: connections, key names, and the relay that carries SQL changes to their copies.

mod batcher;
pub mod child;
mod clock;
pub mod deployment;
mod dialect;
pub mod keys;
mod lease;
mod migrations;
pub mod polling;
pub mod private_redis;
mod redis;
pub mod relay;
mod script;
mod sql;
mod subscription;
mod time_limit;
mod topology;
mod unchecked_text;
mod unreadable;
mod url;
pub mod vetting;

use std::sync::Arc;

pub use self::{
    batcher::{Backend, Batcher},
    clock::RedisClock,
    lease::Lease,
    migrations::SCHEMA_VERSION,
    redis::{Lane, Redis},
    script::Script,
    sql::{Column, OnConflict, Sql, TableRow, Transaction, as_one_value, backup, json},
    subscription::Subscription,
    topology::Topology,
    unchecked_text::UncheckedText,
    unreadable::{parse_or_report, report_unreadable},
    url::SecretUrl,
};
pub(crate) use self::{
    script::script,
    sql::{from_row, table_row},
};

/// A store failed. Cheap to clone, since one failure is often the answer to many callers.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    #[error("Redis failed: {0}")]
    Redis(#[from] ::redis::RedisError),
    #[error("Redis is unreachable")]
    RedisUnreachable,
    #[error("the work lost its lease in Redis, and was stopped")]
    LeaseLost,
    #[error("Redis has lost this fleet's rider statuses, which are being rebuilt from the database")]
    Rebuilding,
    #[error("orders from before the upgrade are still being added to search and the report")]
    Backfilling,
    #[error("the database failed: {0}")]
    Sql(Arc<sqlx::Error>),
    #[error("the database has been failing, and is being given a moment to recover")]
    CircuitOpen,
    #[error("{0} did not answer in time")]
    Timeout(&'static str),
    #[error("stored data is malformed: {0}")]
    Malformed(String),
    #[error("the fleet is being deleted")]
    FleetDeleted,
    #[error("a bug in Nearhand stopped the work")]
    Panicked,
}

impl Error {
    pub fn malformed(cause: impl std::fmt::Display) -> Self {
        Self::Malformed(cause.to_string())
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        Self::Sql(Arc::new(error))
    }
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Runs long work on stored data without holding up the async threads.
pub async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await.map_err(tokio::task::JoinError::try_into_panic) {
        Ok(done) => done,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, and is about to drop the caller too.
        Err(Err(_)) => std::future::pending().await,
    }
}
