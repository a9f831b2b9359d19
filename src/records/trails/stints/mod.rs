//! Stints: each rider's time with each order. They are derived from the order log, and outlast it.

mod erased;
mod follow;
mod measure;

use std::collections::HashMap;

use serde::Serialize;
use strum::IntoEnumIterator;

use super::Window;
use crate::{
    events::State,
    fleet::TrailFix,
    ids::{FleetId, OrderId},
    records::days,
    store::{Result, Sql, Transaction, from_row, json},
};

/// The `until_ms` of a stint that has not ended.
const NOT_ENDED: i64 = i64::MAX;

/// A statement that gives [`Stint`]s, from a table that is named `found`.
macro_rules! select_stints {
    ($rest:literal) => {
        concat!(
            "SELECT found.id, order_id, rider_id, from_ms, until_ms, outcome, ridden_m, credited_m, credited_ms,
                unmeasured, erased_m, erased_shared_m, cash_collected, on_time FROM ",
            $rest
        )
    };
}
use select_stints;

/// A row, as `migrations/9_trails.sql` describes it.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub(in crate::records) struct Stint {
    pub id: i64,
    pub order_id: Option<String>,
    pub rider_id: Option<String>,
    pub from_ms: i64,
    pub until_ms: i64,
    outcome: Option<String>,
    pub ridden_m: Option<i64>,
    credited_m: i64,
    credited_ms: i64,
    unmeasured: i64,
    erased_m: i64,
    erased_shared_m: i64,
    cash_collected: i64,
    on_time: Option<i32>,
}

from_row!(Stint {
    id,
    order_id,
    rider_id,
    from_ms,
    until_ms,
    outcome,
    ridden_m,
    credited_m,
    credited_ms,
    unmeasured,
    erased_m,
    erased_shared_m,
    cash_collected,
    on_time
});

impl Stint {
    pub fn window(&self) -> Window {
        Window { from_ms: self.from_ms, until_ms: self.until_ms }
    }

    /// Empty once the rider has been erased.
    fn rider(&self) -> &str {
        self.rider_id.as_deref().unwrap_or_default()
    }

    pub fn has_ended(&self) -> bool {
        self.until_ms != NOT_ENDED
    }

    fn closed_its_order(&self) -> bool {
        State::iter().any(|state| self.outcome.as_deref() == Some(state.name()))
    }

    pub fn is_measured(&self) -> bool {
        self.has_ended() && self.unmeasured == 0
    }

    /// Whether a fix of its rider's is part of the trail of an order that is still kept.
    pub fn covers(&self, fix: &TrailFix) -> bool {
        self.order_id.is_some() && self.window().contains(fix.at_ms)
    }
}

pub struct StintTable {
    sql: Sql,
    fleet: FleetId,
}

impl StintTable {
    pub fn new(sql: Sql, fleet: FleetId) -> Self {
        Self { sql, fleet }
    }

    /// Keeps others from writing the fleet's records until the commit. Returns the last event followed.
    pub(in crate::records) async fn lock(&self, transaction: &mut Transaction) -> Result<i64> {
        let lock = "INSERT INTO trail_progress (fleet) VALUES ($1)
            ON CONFLICT (fleet) DO UPDATE SET followed_id = trail_progress.followed_id RETURNING followed_id";
        Ok(sqlx::query_scalar(lock).bind(self.fleet.as_str()).fetch_one(&mut **transaction).await?)
    }

    /// Begins a transaction that holds the [lock](Self::lock).
    pub(in crate::records) async fn begin(&self) -> Result<Transaction> {
        let mut transaction = self.sql.begin().await?;
        self.lock(&mut transaction).await?;
        Ok(transaction)
    }

    /// Oldest first.
    pub(super) async fn of_orders(&self, orders: &[&str]) -> Result<Vec<Stint>> {
        let select = select_stints!("stints AS found WHERE fleet = $2 AND order_id {in list}");
        let select = sqlx::query_as(self.sql.dialect(select)).bind(json(orders)).bind(self.fleet.as_str());
        let mut stints: Vec<Stint> = select.fetch_all(self.sql.pool()).await?;
        stints.sort_by_key(|stint| stint.id);
        Ok(stints)
    }

    /// Each rider's stints that reach into its window.
    pub(super) async fn of_riders(&self, windows: &[(&str, Window)]) -> Result<Vec<Stint>> {
        let rows: Vec<_> = windows.iter().map(|(rider, window)| (rider, window.from_ms, window.until_ms)).collect();
        let select = select_stints!(
            "{rows} CROSS JOIN {look up} stints AS found WHERE fleet = $2 AND rider_id = value ->> 0
                AND until_ms >= CAST(value ->> 1 AS BIGINT) AND from_ms <= CAST(value ->> 2 AS BIGINT) {for each row}"
        );
        let select = sqlx::query_as(self.sql.dialect(select)).bind(json(&rows)).bind(self.fleet.as_str());
        Ok(select.fetch_all(self.sql.pool()).await?)
    }

    pub(super) async fn ended_since(&self, since_ms: i64) -> Result<Vec<Stint>> {
        let select =
            sqlx::query_as(select_stints!("stints AS found WHERE fleet = $1 AND until_ms >= $2 AND until_ms < $3"));
        Ok(select.bind(self.fleet.as_str()).bind(since_ms).bind(NOT_ENDED).fetch_all(self.sql.pool()).await?)
    }

    /// The distance of each of these orders that has one, as far as its stints have been measured.
    pub async fn measured_m(&self, orders: &[&OrderId]) -> Result<HashMap<String, i64>> {
        let stints = self.of_orders(&orders.iter().map(|order| order.as_str()).collect::<Vec<_>>()).await?;
        let mut distances = HashMap::new();
        for (order, ridden_m) in stints.into_iter().filter_map(|stint| stint.order_id.zip(stint.ridden_m)) {
            *distances.entry(order).or_default() += ridden_m;
        }
        Ok(distances)
    }

    pub(super) async fn mark_unmeasured(&self, transaction: &mut Transaction, ids: &[i64]) -> Result<()> {
        let mark = self.sql.dialect("UPDATE stints SET unmeasured = 1 WHERE fleet = $2 AND id {in numbers}");
        sqlx::query(mark).bind(json(ids)).bind(self.fleet.as_str()).execute(&mut **transaction).await?;
        Ok(())
    }

    /// Takes the ids of orders that are being deleted out of their stints, which stay for the report.
    pub(in crate::records) async fn forget_orders(
        &self,
        transaction: &mut Transaction,
        orders: &[String],
    ) -> Result<()> {
        self.lock(transaction).await?;
        let forget = self.sql.dialect("UPDATE stints SET order_id = NULL WHERE fleet = $2 AND order_id {in list}");
        sqlx::query(forget).bind(json(orders)).bind(self.fleet.as_str()).execute(&mut **transaction).await?;
        Ok(())
    }

    /// Takes a rider's id out of its stints, which stay for their orders' distances.
    pub(super) async fn forget_rider(&self, transaction: &mut Transaction, rider: &str) -> Result<()> {
        let forget =
            "UPDATE stints SET rider_id = NULL, unmeasured = 0 WHERE fleet = $1 AND rider_id = $2 RETURNING until_ms";
        let forget = sqlx::query_scalar(forget).bind(self.fleet.as_str()).bind(rider);
        let mut ended_ms: Vec<i64> = forget.fetch_all(&mut **transaction).await?;
        ended_ms.retain(|until_ms| *until_ms != NOT_ENDED);
        days::mark_changed(&self.sql, transaction, &self.fleet, ended_ms).await
    }

    async fn mark_days_changed(&self, transaction: &mut Transaction, stints: &[Stint]) -> Result<()> {
        let ended_ms = stints.iter().filter(|stint| stint.has_ended()).map(|stint| stint.until_ms).collect();
        days::mark_changed(&self.sql, transaction, &self.fleet, ended_ms).await
    }
}
