//! What is kept of each quarter of an hour: the orders placed, and samples of the riders online and the orders waiting.
//! Every time zone's hours are made of whole quarters.

use std::collections::{BTreeMap, HashMap};

use sqlx::{FromRow, Row, any::AnyRow};

use super::trails::Window;
use crate::{
    fleet::{Fleets, Status},
    ids::FleetId,
    store::{Result, Sql, Transaction, deployment::Deployment, from_row, json},
};

pub const QUARTER_MS: i64 = 900_000;

pub fn quarter_of(at_ms: i64) -> i64 {
    at_ms - at_ms.rem_euclid(QUARTER_MS)
}

#[derive(Default)]
pub struct Activity {
    pub placed: i64,
    pub samples: i64,
    /// These three are sums over the samples.
    pub riders_online: i64,
    pub riders_busy: i64,
    pub orders_waiting: i64,
    pub most_riders_online: i64,
    pub most_orders_waiting: i64,
}

impl Activity {
    pub fn add(&mut self, other: &Self) {
        self.placed += other.placed;
        self.samples += other.samples;
        self.riders_online += other.riders_online;
        self.riders_busy += other.riders_busy;
        self.orders_waiting += other.orders_waiting;
        self.most_riders_online = self.most_riders_online.max(other.most_riders_online);
        self.most_orders_waiting = self.most_orders_waiting.max(other.most_orders_waiting);
    }
}

from_row!(Activity {
    placed,
    samples,
    riders_online,
    riders_busy,
    orders_waiting,
    most_riders_online,
    most_orders_waiting
});

/// Of the quarters that reach into a period. One may come twice, and its parts then add up.
pub async fn activity_in(sql: &Sql, fleet: &FleetId, period: Window) -> Result<Vec<(i64, Activity)>> {
    let select = "SELECT quarter_ms, placed, CAST(0 AS BIGINT) AS samples, riders_online, riders_busy, orders_waiting,
            most_riders_online, most_orders_waiting FROM report_quarters WHERE fleet = $1 AND quarter_ms BETWEEN $2 AND $3
        UNION ALL SELECT quarter_ms, 0, samples, 0, 0, 0, 0, 0 FROM sample_counts WHERE quarter_ms BETWEEN $2 AND $3";
    let select = sqlx::query(select).bind(fleet).bind(quarter_of(period.from_ms)).bind(period.until_ms);
    let read = |row: AnyRow| Ok((row.try_get("quarter_ms")?, Activity::from_row(&row)?));
    Ok(select.try_map(read).fetch_all(sql.pool()).await?)
}

pub async fn first_active_ms(sql: &Sql, fleet: &FleetId) -> Result<Option<i64>> {
    let select = sqlx::query_scalar("SELECT MIN(quarter_ms) FROM report_quarters WHERE fleet = $1");
    Ok(select.bind(fleet).fetch_one(sql.pool()).await?)
}

/// Call it once for each order, with the lock of the fleet's records.
pub async fn count_placed(sql: &Sql, transaction: &mut Transaction, fleet: &FleetId, created_ms: &[i64]) -> Result<()> {
    if created_ms.is_empty() {
        return Ok(());
    }
    let mut by_quarter = BTreeMap::<i64, i64>::new();
    for &at_ms in created_ms {
        *by_quarter.entry(quarter_of(at_ms)).or_default() += 1;
    }
    let upsert = "INSERT INTO report_quarters (fleet, quarter_ms, placed)
        SELECT $2, CAST(value ->> 0 AS BIGINT), CAST(value ->> 1 AS BIGINT) FROM {rows} WHERE true
        ON CONFLICT (fleet, quarter_ms) DO UPDATE SET placed = report_quarters.placed + excluded.placed";
    let upsert = sqlx::query(sql.dialect(upsert)).bind(json(&Vec::from_iter(by_quarter))).bind(fleet);
    upsert.execute(&mut **transaction).await?;
    Ok(())
}

/// Samples every fleet. Each instance takes its own samples, since their mean is the same however many there are.
pub async fn take_sample(deployment: &Deployment, fleets: &Fleets) -> Result<()> {
    let (sql, now_ms) = (deployment.sql(), deployment.clock().now().as_millisecond());
    let waiting = orders_waiting(sql, now_ms).await?;
    let mut rows = Vec::new();
    for fleet in fleets.all() {
        let (busy, waiting) = (fleet.online(Status::Busy) as i64, waiting.get(fleet.id()).copied().unwrap_or(0));
        let online = fleet.online(Status::Available) as i64 + busy;
        rows.extend((online + waiting > 0).then(|| (fleet.id().clone(), online, busy, waiting)));
    }

    let mut transaction = sql.begin().await?;
    // This row is locked first, so instances take turns at the others.
    let count = "INSERT INTO sample_counts VALUES ($1, 1)
        ON CONFLICT (quarter_ms) DO UPDATE SET samples = sample_counts.samples + 1";
    sqlx::query(count).bind(quarter_of(now_ms)).execute(&mut *transaction).await?;
    let upsert = "INSERT INTO report_quarters AS own
            (fleet, quarter_ms, riders_online, riders_busy, orders_waiting, most_riders_online, most_orders_waiting)
        SELECT value ->> 0, $2, CAST(value ->> 1 AS BIGINT), CAST(value ->> 2 AS BIGINT), CAST(value ->> 3 AS BIGINT),
            CAST(value ->> 1 AS BIGINT), CAST(value ->> 3 AS BIGINT)
        FROM {rows} WHERE true ON CONFLICT (fleet, quarter_ms) DO UPDATE SET
            riders_online = own.riders_online + excluded.riders_online,
            riders_busy = own.riders_busy + excluded.riders_busy,
            orders_waiting = own.orders_waiting + excluded.orders_waiting,
            most_riders_online = {greatest}(own.most_riders_online, excluded.riders_online),
            most_orders_waiting = {greatest}(own.most_orders_waiting, excluded.orders_waiting)";
    sqlx::query(sql.dialect(upsert)).bind(json(&rows)).bind(quarter_of(now_ms)).execute(&mut *transaction).await?;
    transaction.commit().await
}

/// By fleet, the orders that need a rider by now and have none who has accepted.
async fn orders_waiting(sql: &Sql, now_ms: i64) -> Result<HashMap<FleetId, i64>> {
    let select = r#"SELECT id,
        (SELECT COUNT(*) FROM dispatches WHERE fleet = fleets.id AND match_ms <= $1
            AND body NOT LIKE '%"reason":"not_ready"%')
        + (SELECT COUNT(*) FROM dispatches WHERE fleet = fleets.id AND state = 'offered')
        FROM fleets WHERE removal IS NULL"#;
    Ok(sqlx::query_as(select).bind(now_ms).fetch_all(sql.pool()).await?.into_iter().collect())
}
