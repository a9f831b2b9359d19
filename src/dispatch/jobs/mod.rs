//! The background jobs of dispatch: which fleets have each to do, and doing it on one instance at a time.

mod arrivals;
mod live_riders;
mod rider_checks;
mod rounds;
mod routing;
mod slow_searches;
mod upkeep;

use std::time::Duration;

use strum::IntoStaticStr;
use tokio::sync::Notify;

use self::rounds::Rounds;
pub use self::routing::{missing_legs, route_changed_trips};
use super::ledger::{BACKLOG, Ledger};
use crate::{
    fleet::Fleets,
    ids::FleetId,
    store::{Lease, Redis, Result, Sql},
    travel::Travel,
};

const LEASE: Duration = Duration::from_secs(2);
/// How often busy riders are checked on, for their fixes and for their routes.
const CHECK_PERIOD: Duration = Duration::from_secs(1);

/// Each is also the name of its lease.
#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Job {
    Matcher,
    Deadlines,
    RiderChecks,
    Routing,
    Rescheduling,
}

/// What a job works with.
#[derive(Clone, Copy)]
pub struct Worker<'a> {
    pub ledger: &'a Ledger,
    /// Tells a matcher on this instance that there may be an order or a rider to match.
    pub work_available: &'a Notify,
}

/// A fleet in which a job has work to do.
pub struct Due {
    pub fleet: FleetId,
    /// Its matcher has yet to see them: another instance took them, or their time has just come.
    pub has_new_orders: bool,
}

pub async fn due(job: Job, sql: &Sql, travel: &Travel, fleets: &Fleets) -> Result<Vec<Due>> {
    // Each shard has a clock of its own. A job that is started early by another's finds nothing to do.
    let now_ms = || fleets.all().iter().map(|fleet| fleet.now()).max().unwrap_or_default().as_millisecond();
    let select = match job {
        Job::Matcher => return with_searching_orders(sql, now_ms()).await,
        Job::Deadlines => {
            sqlx::query_as("SELECT fleet, COUNT(*) FROM dispatches WHERE wake_ms <= $1 GROUP BY fleet").bind(now_ms())
        }
        Job::Routing if !travel.has_roads() => return Ok(Vec::new()),
        Job::Routing => sqlx::query_as(
            "SELECT id, version FROM fleets WHERE EXISTS (SELECT 1 FROM trips WHERE fleet = fleets.id)
            OR EXISTS (SELECT 1 FROM dispatches WHERE fleet = fleets.id AND unmeasured = 1)",
        ),
        Job::RiderChecks => {
            sqlx::query_as("SELECT id, version FROM fleets WHERE EXISTS (SELECT 1 FROM trips WHERE fleet = fleets.id)")
        }
        Job::Rescheduling => sqlx::query_as("SELECT id, version FROM fleets WHERE scheduled_version < version"),
    };
    let rows: Vec<(FleetId, i64)> = select.fetch_all(sql.pool()).await?;
    Ok(rows.into_iter().map(|(fleet, _)| Due { fleet, has_new_orders: false }).collect())
}

async fn with_searching_orders(sql: &Sql, now_ms: i64) -> Result<Vec<Due>> {
    let select = "SELECT fleet, COUNT(*), MAX(match_ms) FROM dispatches WHERE match_ms <= $1 GROUP BY fleet";
    let rows: Vec<(FleetId, i64, i64)> = sqlx::query_as(select).bind(now_ms).fetch_all(sql.pool()).await?;
    metrics::gauge!("nearhand_dispatches_waiting").set(rows.iter().map(|(_, count, _)| count).sum::<i64>() as f64);
    Ok(rows.into_iter().map(|(fleet, _, latest_ms)| Due { fleet, has_new_orders: latest_ms > BACKLOG }).collect())
}

pub async fn run(job: Job, worker: Worker<'_>, redis: &Redis, fleets: &Fleets) -> Result<()> {
    let Some(lease) = Lease::acquire(redis, worker.ledger.fleet.keys().lease(job.into()), LEASE).await? else {
        return Ok(());
    };
    let work = async {
        match job {
            Job::Matcher => Rounds::new(worker).run().await,
            Job::Deadlines => upkeep::pass_deadlines(worker).await,
            Job::RiderChecks => rider_checks::run(worker).await,
            Job::Routing => for_a_whole_period(Box::pin(routing::route_all(worker.ledger))).await,
            Job::Rescheduling => upkeep::reschedule_for_new_settings(worker, fleets).await,
        }
    };
    lease.hold_during(Box::pin(work)).await
}

/// The lease is kept through the pause, so that more instances make no more checks.
async fn for_a_whole_period<T>(check: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::join!(check, tokio::time::sleep(CHECK_PERIOD)).0
}
