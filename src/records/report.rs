//! What each rider did in a period, for payroll: the sums of its stints that ended in it.

use std::sync::Arc;

use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    fleet::Fleet,
    ids::{FleetId, RiderId},
    records::trails::{Trails, Window},
    store::{Result, Sql, deployment::Deployment, from_row},
};

#[derive(Debug, Serialize, ToSchema)]
pub struct RiderWork {
    pub rider_id: String,
    /// Orders that it delivered.
    pub completed: i64,
    /// Offers that it declined.
    pub declined: i64,
    /// Offers that it let run out.
    pub lapsed: i64,
    /// How far it rode while it held an order, whatever became of that. Orders held together count once.
    pub ridden_m: i64,
    /// For how long it held an order, counted in the same way.
    pub busy_s: i64,
    /// Orders that it could not deliver.
    pub failed: i64,
    /// On the orders that it delivered, in minor units.
    pub cash_collected: i64,
}

from_row!(RiderWork { rider_id, completed, declined, lapsed, ridden_m, busy_s, failed, cash_collected });

/// A statement that gives rows of [`RiderWork`] from some stints.
macro_rules! select_sums {
    ($stints:literal) => {
        concat!(
            "SELECT rider_id,
            COUNT(CASE WHEN outcome = 'completed' THEN 1 END) AS completed,
            COUNT(CASE WHEN outcome = 'declined' THEN 1 END) AS declined,
            COUNT(CASE WHEN outcome = 'lapsed' THEN 1 END) AS lapsed,
            CAST(SUM(credited_m) AS BIGINT) AS ridden_m,
            (CAST(SUM(credited_ms) AS BIGINT) + 500) / 1000 AS busy_s,
            COUNT(CASE WHEN outcome = 'failed' THEN 1 END) AS failed,
            CAST(SUM(cash_collected) AS BIGINT) AS cash_collected
            FROM ",
            $stints
        )
    };
}

/// The riders whose ids come after `after_rider`, in the order of their ids.
pub async fn work_by_rider(
    deployment: &Deployment,
    fleet: &Arc<Fleet>,
    period: Window,
    after_rider: &str,
    limit: usize,
) -> Result<Vec<RiderWork>> {
    let trails = Trails::new(deployment, fleet);
    trails.exclusively(trails.catch_up()).await?;
    sum_stints(deployment.sql(), fleet.id(), period, after_rider, limit).await
}

/// `None` if the rider did nothing in the period.
pub async fn work_of_rider(
    deployment: &Deployment,
    fleet: &Arc<Fleet>,
    period: Window,
    rider: &RiderId,
) -> Result<Option<RiderWork>> {
    let trails = Trails::new(deployment, fleet);
    trails.exclusively(trails.catch_up()).await?;
    let select =
        select_sums!("stints WHERE fleet = $1 AND rider_id = $2 AND until_ms BETWEEN $3 AND $4 GROUP BY rider_id");
    let select = sqlx::query_as(select).bind(fleet.id()).bind(rider).bind(period.from_ms).bind(period.until_ms);
    Ok(select.fetch_optional(deployment.sql().pool()).await?)
}

/// As [`work_by_rider`], from the stints as they stand.
pub(crate) async fn sum_stints(
    sql: &Sql,
    fleet: &FleetId,
    period: Window,
    after_rider: &str,
    limit: usize,
) -> Result<Vec<RiderWork>> {
    // The rider is compared as an expression, so that the period's index is used and not the riders'.
    let select = select_sums!(
        "(SELECT rider_id || '' AS rider_id, outcome, credited_m, credited_ms, cash_collected FROM stints
            WHERE fleet = $1 AND until_ms BETWEEN $2 AND $3) AS ended
        WHERE rider_id > $4 GROUP BY rider_id ORDER BY rider_id LIMIT $5"
    );
    let select = sqlx::query_as(select).bind(fleet.as_str()).bind(period.from_ms).bind(period.until_ms);
    Ok(select.bind(after_rider).bind(limit as i64).fetch_all(sql.pool()).await?)
}
