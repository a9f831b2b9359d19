//! Proof that a Redis, a database and a secret belong together.
//!
//! Two hosts that shared Redis but not SQL would each assign the same rider, and two that shared SQL but not Redis
//! would each see half the fleet.
//!
//! Instances also count heartbeats in the database, and copy the count to Redis. If Redis has the higher count, the
//! database has been restored, and a new generation begins: whatever Redis holds from an earlier one is thrown away.
//! A Redis that is new cannot tell, so a restore that is noticed in another way sets the count below any that it has.

use std::{
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering::SeqCst},
    },
    time::{Duration, Instant},
};

use anyhow::{bail, ensure};

use super::{Redis, RedisClock, Result, Sql, Transaction, keys, script};

script!(HEARTBEAT, "allow-oom", "heartbeat.lua");

/// More changes than a restore can have undone.
const PAST_ANY_LOST_VERSION: i64 = 1 << 32;

/// Makes the next heartbeat find that the database has gone back, even if Redis is empty.
pub(super) const MARK_AS_RESTORED: &str = "UPDATE counters SET value = -1 WHERE name = 'heartbeats'";

/// The start of 2020. Seconds since then fit a signed 32-bit integer until 2088.
const VERSIONS_COUNT_FROM_S: i64 = 1_577_836_800;

/// How often a running instance shows, in both stores, that it is there.
pub const BEAT_PERIOD: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub struct Deployment {
    redis: Redis,
    sql: Sql,
    id: String,
    fingerprint: String,
    clock: Arc<RedisClock>,
    generation: Arc<AtomicI64>,
}

/// Redis has seen this many heartbeats, and the database fewer.
#[derive(Debug, Clone, Copy)]
pub struct DatabaseWentBack(i64);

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
        let found = "INSERT INTO deployment (only_row, id, secret_fingerprint, last_beat_ms, checks_schema)
            VALUES (1, $1, $2, 0, 1) ON CONFLICT DO NOTHING";
        let new_id = format!("{:032x}", rand::random::<u128>());
        sqlx::query(found).bind(new_id).bind(&fingerprint).execute(&mut *transaction).await?;
        let read = sqlx::query_as("SELECT id, secret_fingerprint FROM deployment");
        let (id, recorded): (String, String) = read.fetch_one(&mut *transaction).await?;
        let deployment =
            Self { redis, sql: sql.clone(), id, fingerprint, clock: Arc::default(), generation: Arc::default() };
        // Checked before the commit, so that a new database does not bind itself to a secret in a refused start.
        let known_to_redis = deployment.is_known_to_redis().await?;
        ensure!(
            recorded == deployment.fingerprint || replaces(&recorded),
            "this database was set up with another secret: set NEARHAND_SECRET to the one that the other instances \
             use, or pass --replace-secret to change it"
        );
        if was_loaded_from_dump(&sql, &mut transaction).await? && !known_to_redis {
            sqlx::query(MARK_AS_RESTORED).execute(&mut *transaction).await?;
        }
        transaction.commit().await?;
        if !known_to_redis {
            deployment.ensure_no_other_redis().await?;
        }
        sql.write(sqlx::query("UPDATE deployment SET secret_fingerprint = $1").bind(&deployment.fingerprint)).await?;
        deployment.mark_redis(0).await?;
        // Of two deployments that start at once on an empty Redis, only the first has marked it.
        deployment.is_known_to_redis().await?;
        Ok(deployment)
    }

    pub fn redis(&self) -> &Redis {
        &self.redis
    }

    pub fn sql(&self) -> &Sql {
        &self.sql
    }

    /// The clock on which all instances agree, whatever their hosts say.
    pub fn clock(&self) -> &Arc<RedisClock> {
        &self.clock
    }

    /// Rises each time that the database is found to have been restored.
    pub fn generation(&self) -> i64 {
        self.generation.load(SeqCst)
    }

    /// No order takes a step with a lower version than this, so that none that a restore has undone is used again.
    ///
    /// It is when the last restore was noticed, in seconds, or else 0. A later restore is past them all, since no order
    /// keeps up an event a second.
    pub fn least_order_version(&self) -> u32 {
        u32::try_from(self.generation() / 1000 - VERSIONS_COUNT_FROM_S).unwrap_or(0)
    }

    /// Shows in both stores that this instance is running, unless the database has gone back in time.
    pub async fn beat(&self) -> Result<Option<DatabaseWentBack>> {
        let seen_by_redis = self.mark_redis(0).await?;
        let mut transaction = self.sql.begin().await?;
        let heartbeats = transaction.next("heartbeats").await?;
        if heartbeats <= seen_by_redis {
            return Ok(Some(DatabaseWentBack(seen_by_redis)));
        }
        let stamp = "UPDATE deployment SET last_beat_ms = $1
            RETURNING (SELECT value FROM counters WHERE name = 'generation')";
        let stamp = sqlx::query_scalar(stamp).bind(self.clock.now().as_millisecond());
        let generation = stamp.fetch_one(&mut *transaction).await?;
        transaction.commit().await?;
        self.generation.fetch_max(generation, SeqCst);
        self.mark_redis(heartbeats).await.map(|_| None)
    }

    /// Makes every fleet rebuild its part of Redis from the database as it is now.
    pub async fn begin_generation(&self, DatabaseWentBack(heartbeats): DatabaseWentBack) -> Result<()> {
        // The database has forgotten the generations since its backup, so only the clock gives a later one.
        let generation = self.clock.now().as_millisecond();
        // Instances that are running follow the other two counters, and are ahead of them.
        let update = "UPDATE counters
            SET value = CASE name WHEN 'heartbeats' THEN $1 + 1 WHEN 'generation' THEN $2 ELSE value + $3 END
            WHERE name IN ('heartbeats', 'generation', 'fleets', 'revocations')";
        self.sql.write(sqlx::query(update).bind(heartbeats).bind(generation).bind(PAST_ANY_LOST_VERSION)).await?;
        self.generation.fetch_max(generation, SeqCst);
        Ok(())
    }

    /// Marks Redis as this deployment's, in case it was emptied. Returns the most heartbeats that it has been told of.
    async fn mark_redis(&self, heartbeats: i64) -> Result<i64> {
        let mut call = HEARTBEAT.call(&[keys::DEPLOYMENT.into(), keys::HEARTBEATS.into()]);
        call.arg(&self.id).arg(&self.fingerprint).arg(heartbeats);
        let sent = Instant::now();
        let (now_us, most_heartbeats) = self.redis.run(&HEARTBEAT, &call).await?;
        self.clock.observe(sent, now_us);
        Ok(most_heartbeats)
    }

    /// Spares the next start from waiting to see whether this instance is still running.
    pub async fn leave(&self) -> Result<()> {
        // One more, so that a backup from this instance's last moments is still behind Redis.
        self.beat().await?;
        self.sql.write(sqlx::query("UPDATE deployment SET last_beat_ms = 0")).await.map(drop)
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
        // An instance that stopped in good order has said so.
        if before == 0 {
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

/// Whether PostgreSQL's tables have been loaded from a dump since an instance last started. One row holds the id of the
/// transaction that wrote it, which no longer matches once `pg_restore` has written it again.
async fn was_loaded_from_dump(sql: &Sql, transaction: &mut Transaction) -> Result<bool> {
    let select = "SELECT value, {row's writer} FROM counters WHERE name = 'last_start' {for update}";
    let row: Option<(i64, i64)> = sqlx::query_as(sql.dialect(select)).fetch_optional(&mut **transaction).await?;
    let stamp = "INSERT INTO counters VALUES ('last_start', {this writer})
        ON CONFLICT (name) DO UPDATE SET value = excluded.value";
    sqlx::query(sql.dialect(stamp)).execute(&mut **transaction).await?;
    Ok(row.is_some_and(|(recorded, writer)| recorded != writer))
}
