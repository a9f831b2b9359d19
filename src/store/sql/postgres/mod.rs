//! Opening a PostgreSQL database.

mod monitor;
mod pooler;
mod pools;

use std::sync::Arc;

use sqlx::{AnyPool, Executor};
use tokio_util::task::AbortOnDropHandle;

use self::{monitor::Monitor, pools::Pools};
use crate::store::{SecretUrl, dialect::Dialect, migrations::migrate};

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
        migrate(Dialect::Postgres, &mut connection).await?;
        let monitor = Monitor { connection };
        let monitor = AbortOnDropHandle::new(tokio::spawn(monitor.run(Arc::clone(&pools))));
        Ok(Self { pools, _monitor: monitor })
    }

    pub fn pool(&self) -> &AnyPool {
        &self.pools.current().pool
    }
}
