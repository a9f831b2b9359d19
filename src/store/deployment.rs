//! Proof that a Redis, a database and a secret belong together.
//!
//! Two hosts that shared Redis but not SQL would each assign the same rider, and two that shared SQL but not Redis
//! would each see half the fleet.

use std::time::Duration;

use anyhow::{bail, ensure};
use jiff::Timestamp;

use super::{Redis, Result, Sql, keys};

/// How often a running instance shows, in both stores, that it is there.
pub const BEAT_PERIOD: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub struct Deployment {
    redis: Redis,
    sql: Sql,
    id: String,
    fingerprint: String,
}

impl Deployment {
    /// Joins the deployment that the database belongs to, founding it if the database is new.
    /// `replaces` tells whether this instance's secret may take over from the one with a given fingerprint.
    pub async fn join(
        redis: Redis,
        sql: Sql,
        fingerprint: String,
        replaces: impl Fn(&str) -> bool,
    ) -> anyhow::Result<Self> {
        let mut transaction = sql.begin().await?;
        let found = "INSERT INTO deployment VALUES (1, $1, $2, 0) ON CONFLICT DO NOTHING";
        let new_id = format!("{:032x}", rand::random::<u128>());
        sqlx::query(found).bind(new_id).bind(&fingerprint).execute(&mut *transaction).await?;
        let read = sqlx::query_as("SELECT id, secret_fingerprint FROM deployment");
        let (id, recorded): (String, String) = read.fetch_one(&mut *transaction).await?;
        let deployment = Self { redis, sql: sql.clone(), id, fingerprint };
        // Checked before the commit, so that a new database does not bind itself to a secret in a refused start.
        let known_to_redis = deployment.is_known_to_redis().await?;
        ensure!(
            recorded == deployment.fingerprint || replaces(&recorded),
            "this database was set up with another secret: set NEARHAND_SECRET to the one that the other instances \
             use, or pass --replace-secret to change it"
        );
        transaction.commit().await?;
        if !known_to_redis {
            deployment.ensure_no_other_redis().await?;
        }
        sql.write(sqlx::query("UPDATE deployment SET secret_fingerprint = $1").bind(&deployment.fingerprint)).await?;
        deployment.beat().await?;
        // Of two deployments that start at once on an empty Redis, only the first has marked it.
        deployment.is_known_to_redis().await?;
        Ok(deployment)
    }

    /// Marks Redis as this deployment's, in case it was emptied, and then tells the database so.
    pub async fn beat(&self) -> Result<()> {
        let mark = self.redis.query::<Option<String>>(redis::cmd("GET").arg(keys::DEPLOYMENT)).await?;
        let ours = format!("{} {}", self.id, self.fingerprint);
        let mut set = redis::cmd("SET");
        set.arg(keys::DEPLOYMENT).arg(&ours);
        match mark {
            None => self.redis.query(set.arg("NX")).await?,
            Some(mark) if mark != ours && mark.starts_with(&self.id) => self.redis.query(&set).await?,
            Some(_) => (),
        }
        self.set_last_beat(Timestamp::now().as_millisecond()).await
    }

    /// Spares the next start from waiting to see whether this instance is still running.
    pub async fn leave(&self) -> Result<()> {
        self.set_last_beat(0).await
    }

    async fn set_last_beat(&self, at_ms: i64) -> Result<()> {
        self.sql.write(sqlx::query("UPDATE deployment SET last_beat_ms = $1").bind(at_ms)).await.map(drop)
    }

    async fn is_known_to_redis(&self) -> anyhow::Result<bool> {
        match self.redis.query::<Option<String>>(redis::cmd("GET").arg(keys::DEPLOYMENT)).await? {
            Some(mark) if !mark.starts_with(&self.id) => bail!(
                "this Redis serves another Nearhand database: give every instance the same --database, or give this \
                 one its own Redis. If that database is gone for good, delete the nearhand:* keys"
            ),
            mark => Ok(mark.is_some()),
        }
    }

    /// An empty Redis is right only if no instance is running with another.
    async fn ensure_no_other_redis(&self) -> anyhow::Result<()> {
        let last_beat = async || -> Result<i64> {
            Ok(sqlx::query_scalar("SELECT last_beat_ms FROM deployment").fetch_one(self.sql.pool()).await?)
        };
        let before = last_beat().await?;
        if Timestamp::now().as_millisecond() - before > 60_000 {
            return Ok(());
        }
        tokio::time::sleep(BEAT_PERIOD * 3).await;
        ensure!(
            [before, 0].contains(&last_beat().await?) || self.is_known_to_redis().await?,
            "another instance is using this database with a different Redis: give every instance the same --redis"
        );
        Ok(())
    }
}
