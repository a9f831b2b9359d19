//! Forgets orders, trails and the report's figures once they have been kept for long enough.

use std::{collections::BTreeMap, time::Duration};

use crate::{
    dispatch::{ListKey, OrderLog},
    events::expire_order_events,
    ids::FleetId,
    records::Recorder,
    store::{Result, Sql, deployment::Deployment, json, keys::FleetKeys},
    webhooks,
};

const ROWS_AT_ONCE: usize = 250;
const PAGE_TIMEOUT: Duration = Duration::from_secs(5);

/// How long things are kept.
#[derive(Debug, Clone, Copy)]
pub struct Retention {
    /// From when they close.
    pub dispatches: Duration,
    /// `None` keeps a fix as long as its order, and one with no order as long as it would have with one.
    pub trails: Option<Duration>,
    /// What the report adds up. It stays at least as long as its order.
    pub reports: Duration,
}

impl Default for Retention {
    fn default() -> Self {
        Self { dispatches: Duration::from_hours(30 * 24), trails: None, reports: Duration::from_hours(400 * 24) }
    }
}

impl Retention {
    /// The age at which a fix may go.
    pub fn of_fixes(&self) -> Duration {
        self.trails.unwrap_or(self.dispatches)
    }

    pub async fn delete_expired(&self, deployment: &Deployment) -> Result<()> {
        let (sql, now_ms) = (deployment.sql(), deployment.clock().now().as_millisecond());
        let ago = |time: Duration| now_ms.saturating_sub(time.as_millis() as i64);
        while Sql::within(PAGE_TIMEOUT, delete_orders(deployment, ago(self.dispatches))).await? == ROWS_AT_ONCE {}
        let waits_for_orders = self.trails.is_none();
        while Sql::within(PAGE_TIMEOUT, delete_trails(sql, ago(self.of_fixes()), waits_for_orders)).await? > 0 {}
        for figures in FIGURES {
            while Sql::within(PAGE_TIMEOUT, delete_figures(sql, figures, ago(self.reports))).await? > 0 {}
        }
        while Sql::within(PAGE_TIMEOUT, delete_erased_times(sql, ago(self.reports))).await? > 0 {}
        Ok(())
    }
}

/// Returns how many it found. An order waits until its events have reached the stints, or the report would miss it.
async fn delete_orders(deployment: &Deployment, closed_before_ms: i64) -> Result<usize> {
    let select = "SELECT fleet, order_id FROM dispatches AS closed WHERE closed_ms < $1
        AND COALESCE((SELECT MAX(id) FROM order_events WHERE fleet = closed.fleet AND order_id = closed.order_id), 0)
            <= COALESCE((SELECT followed_id FROM trail_progress WHERE fleet = closed.fleet), 0)
        ORDER BY closed_ms LIMIT $2";
    let select = sqlx::query_as(select).bind(closed_before_ms).bind(ROWS_AT_ONCE as i64);
    let expired: Vec<(FleetId, String)> = select.fetch_all(deployment.sql().pool()).await?;
    let mut by_fleet: BTreeMap<&FleetId, Vec<&str>> = BTreeMap::new();
    for (fleet, order) in &expired {
        by_fleet.entry(fleet).or_default().push(order);
    }
    for (fleet, orders) in by_fleet {
        delete_orders_of(deployment, fleet, &orders, closed_before_ms).await?;
    }
    Ok(expired.len())
}

async fn delete_orders_of(
    deployment: &Deployment,
    fleet: &FleetId,
    orders: &[&str],
    closed_before_ms: i64,
) -> Result<()> {
    let sql = deployment.sql();
    let mut transaction = sql.begin().await?;
    sql.lock_fleet(&mut transaction, fleet).await?;
    // Another instance may have been first, and an id have been used again since.
    let delete = "DELETE FROM dispatches WHERE fleet = $2 AND order_id {in list} AND closed_ms < $3
        RETURNING created_ms, order_id";
    let delete = sqlx::query_as(sql.dialect(delete)).bind(json(orders)).bind(fleet).bind(closed_before_ms);
    let keys: Vec<ListKey> = delete.fetch_all(&mut *transaction).await?;
    Recorder::new(sql.clone(), fleet.clone()).forget_orders(&mut transaction, &keys).await?;
    let deleted: Vec<_> = keys.into_iter().map(|(_, order)| order).collect();
    webhooks::keep_undelivered(deployment, &mut transaction, fleet, &deleted).await?;
    OrderLog::new(sql.clone(), fleet.clone()).expire(&mut transaction, &deleted).await?;
    transaction.commit().await?;
    // SQL is cleared even while Redis is away. The fleet's next order to expire makes up for it.
    if let Err(error) = expire_order_events(deployment.redis(), &FleetKeys::new(fleet), closed_before_ms).await {
        tracing::debug!(%error, "expired events are left in the stream");
    }
    Ok(())
}

/// An hour of a trail goes whole, with its newest fix.
async fn delete_trails(sql: &Sql, before_ms: i64, waits_for_orders: bool) -> Result<u64> {
    let delete = "DELETE FROM trail_hours WHERE (fleet, rider_id, hour_ms) IN (
        SELECT fleet, rider_id, hour_ms FROM trail_hours AS aged WHERE last_ms < $1
        AND ($3 = 0 OR NOT EXISTS (SELECT 1 FROM stints WHERE fleet = aged.fleet AND rider_id = aged.rider_id
            AND until_ms >= aged.hour_ms AND from_ms <= aged.last_ms AND order_id IS NOT NULL))
        ORDER BY last_ms LIMIT $2 {skip locked})";
    let delete = sqlx::query(sql.dialect(delete)).bind(before_ms).bind(ROWS_AT_ONCE as i64);
    sql.write(delete.bind(i64::from(waits_for_orders))).await
}

/// Each table of the report's figures, its key, and which of its rows are from before `$1`. A day's sums go as soon as
/// any of its figures do, and the rest of the day is then added up afresh.
const FIGURES: [(&str, &str, &str); 5] = [
    ("report_days", "fleet, day_ms", "fleet IN (SELECT id FROM fleets) AND day_ms < $1"),
    ("stints", "fleet, id", "fleet IN (SELECT id FROM fleets) AND until_ms < $1 AND order_id IS NULL"),
    ("outcomes", "fleet, id", "fleet IN (SELECT id FROM fleets) AND closed_ms < $1"),
    ("report_quarters", "fleet, quarter_ms", "fleet IN (SELECT id FROM fleets) AND quarter_ms < $1"),
    ("sample_counts", "quarter_ms", "quarter_ms < $1"),
];

async fn delete_figures(sql: &Sql, (table, key, is_due): (&str, &str, &str), before_ms: i64) -> Result<u64> {
    let delete = format!(
        "DELETE FROM {table} WHERE ({key}) IN (SELECT {key} FROM {table} WHERE {is_due} LIMIT $2 {{skip locked}})"
    );
    sql.write(sqlx::query(sql.translate(&delete)).bind(before_ms).bind(ROWS_AT_ONCE as i64)).await
}

/// They are kept as long as the stints that could be paid twice without them.
async fn delete_erased_times(sql: &Sql, before_ms: i64) -> Result<u64> {
    let delete = "DELETE FROM erased_times WHERE id IN (SELECT id FROM erased_times
        WHERE fleet IN (SELECT id FROM fleets) AND until_ms < $1 LIMIT $2 {skip locked})";
    sql.write(sqlx::query(sql.dialect(delete)).bind(before_ms).bind(ROWS_AT_ONCE as i64)).await
}
