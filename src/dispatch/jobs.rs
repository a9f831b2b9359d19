//! The background jobs of dispatch: which fleets have each to do, and doing it on one instance at a time.

use std::time::Duration;

use strum::IntoStaticStr;

use super::{Dispatcher, Dispatchers, matcher::Matcher};
use crate::{
    fleet::Fleets,
    ids::FleetId,
    store::{Lease, Result, polling::wait_for_pollers},
};

const LEASE: Duration = Duration::from_secs(2);
const RIDER_CHECK_PERIOD: Duration = Duration::from_secs(1);

/// Each is also the name of its lease.
#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Job {
    Matcher,
    Deadlines,
    RiderChecks,
    Rescheduling,
}

impl Dispatchers {
    /// The fleets in which a job has work to do.
    pub async fn due(&self, job: Job, fleets: &Fleets) -> Result<Vec<FleetId>> {
        // Each shard has a clock of its own. A job that is started early by another's finds nothing to do.
        let now_ms = || fleets.all().iter().map(|fleet| fleet.now()).max().unwrap_or_default().as_millisecond();
        let select = match job {
            Job::Matcher => {
                sqlx::query_as("SELECT fleet, COUNT(*) FROM dispatches WHERE match_ms <= $1 GROUP BY fleet")
                    .bind(now_ms())
            }
            Job::Deadlines => {
                sqlx::query_as("SELECT fleet, COUNT(*) FROM dispatches WHERE wake_ms <= $1 GROUP BY fleet")
                    .bind(now_ms())
            }
            Job::RiderChecks => sqlx::query_as(
                "SELECT id, version FROM fleets WHERE EXISTS (SELECT 1 FROM dispatches WHERE fleet = fleets.id AND holder IS NOT NULL)",
            ),
            Job::Rescheduling => sqlx::query_as("SELECT id, version FROM fleets WHERE scheduled_version < version"),
        };
        let rows: Vec<(String, i64)> = select.fetch_all(self.sql.pool()).await?;
        if job == Job::Matcher {
            metrics::gauge!("nearhand_dispatches_waiting").set(rows.iter().map(|(_, count)| count).sum::<i64>() as f64);
        }
        Ok(rows.iter().filter_map(|(fleet, _)| fleet.parse().ok()).collect())
    }
}

impl Dispatcher {
    /// Returns at once if another instance is doing the job.
    pub async fn run(&self, job: Job, fleets: &Fleets) -> Result<()> {
        let Some(lease) = Lease::acquire(&self.redis, self.fleet.keys().lease(job.into()), LEASE).await? else {
            return Ok(());
        };
        let work = async {
            match job {
                Job::Matcher => Matcher::new(self).run().await,
                Job::Deadlines => self.pass_deadlines().await,
                // The lease is kept through the pause, so that more instances make no more checks.
                Job::RiderChecks => tokio::join!(self.check_on_riders(), tokio::time::sleep(RIDER_CHECK_PERIOD)).0,
                Job::Rescheduling => self.reschedule_for_new_settings(fleets).await,
            }
        };
        lease.hold_during(Box::pin(work)).await
    }

    /// SQL records which settings the orders were last scheduled by, so this outlasts a crash or a lost answer.
    async fn reschedule_for_new_settings(&self, fleets: &Fleets) -> Result<()> {
        let (sql, fleet) = (&self.table.sql, self.fleet.id().as_str());
        let version: i64 =
            sqlx::query_scalar("SELECT version FROM fleets WHERE id = $1").bind(fleet).fetch_one(sql.pool()).await?;
        // Until then, another instance may still be scheduling by the old ones.
        wait_for_pollers().await;
        fleets.refresh().await?;
        self.reschedule().await?;
        let record = sqlx::query("UPDATE fleets SET scheduled_version = $2 WHERE id = $1").bind(fleet).bind(version);
        sql.write(record).await.map(drop)
    }
}
