//! Opening a PostgreSQL database.

mod monitor;
mod pooler;
mod pools;

use std::sync::Arc;

use anyhow::Context;
use sqlx::{AnyPool, Executor};
use tokio_util::task::AbortOnDropHandle;

use self::{monitor::Monitor, pools::Pools};
use crate::store::{SecretUrl, dialect::Dialect, migrations::migrator};

pub struct Postgres {
    pools: Arc<Pools>,
    _monitor: AbortOnDropHandle<()>,
}

impl Postgres {
    pub async fn open(url: &SecretUrl) -> anyhow::Result<Self> {
        let pools = Arc::new(Pools::new(url)?);
        let mut connection = pools.connect_apart().await.map_err(pooler::explain_refusal)?;
        pooler::ensure_own_session(&mut connection, pools.connect_apart().await?).await?;
        // Another instance's migration may take any time, whatever limit the role has by default.
        connection.execute("SET lock_timeout = 0").await?;
        // Under a stricter level, a migration that had waited for a table would not see its latest rows.
        connection.execute("SET default_transaction_isolation = 'read committed'").await?;
        migrator(Dialect::Postgres).run(&mut connection).await.context("migrating it")?;
        let monitor = Monitor::new(connection).await?;
        let monitor = AbortOnDropHandle::new(tokio::spawn(monitor.run(Arc::clone(&pools))));
        Ok(Self { pools, _monitor: monitor })
    }

    pub fn pool(&self) -> &AnyPool {
        &self.pools.current().pool
    }
}
