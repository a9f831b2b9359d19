//! Notices when the pool's connections are of no more use, and replaces the pool once a writable server answers.
//!
//! It watches through a connection of its own, so a pool that is merely busy is left alone. That connection is older
//! than any in the pool, so no failover can cut those off and spare it.

use std::{sync::Arc, time::Duration};

use backon::{ConstantBuilder, Retryable};
use sqlx::AnyConnection;
use tokio::time::{sleep, timeout};

use super::pools::{Pools, is_read_only};

const PERIOD: Duration = Duration::from_millis(500);
/// A server that has not answered for this long may be gone.
const SILENCE: Duration = Duration::from_secs(2);

pub struct Monitor {
    pub connection: AnyConnection,
}

impl Monitor {
    pub async fn run(mut self, pools: Arc<Pools>) {
        loop {
            sleep(PERIOD).await;
            let Err(cause) = unless_silent(self.check(&pools)).await else {
                continue;
            };
            tracing::warn!(%cause, "reconnecting to the database");
            let until_it_works = ConstantBuilder::new().with_delay(PERIOD).without_max_times();
            if let Ok(monitor) = (|| Self::on_writable_server(&pools)).retry(until_it_works).await {
                self = monitor;
                pools.replace();
                tracing::info!("reconnected to the database");
            }
        }
    }

    async fn check(&mut self, pools: &Pools) -> Result<(), Cause> {
        if pools.current().has_read_only_connection() || is_read_only(&mut self.connection).await? {
            return Err(Cause::ReadOnly);
        }
        Ok(())
    }

    async fn on_writable_server(pools: &Pools) -> Result<Self, Cause> {
        let mut connection = pools.connect_apart().await?;
        unless_silent(async {
            if is_read_only(&mut connection).await? {
                return Err(Cause::ReadOnly);
            }
            Ok(Self { connection })
        })
        .await
    }
}

/// Why connections are of no use.
#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error("it has gone silent")]
    Silent,
    #[error("it is read-only")]
    ReadOnly,
    #[error(transparent)]
    Failed(#[from] sqlx::Error),
}

async fn unless_silent<T>(work: impl Future<Output = Result<T, Cause>>) -> Result<T, Cause> {
    timeout(SILENCE, work).await.unwrap_or(Err(Cause::Silent))
}
