//! The SQL for trails as they are kept: a row for each rider and hour.

use std::collections::BTreeMap;

use futures_util::TryStreamExt;

use super::{Window, series};
use crate::{
    fleet::TrailFix,
    ids::FleetId,
    store::{Result, Sql, Transaction, json},
};

pub const HOURS_PER_READ: usize = 24;
/// Bounds the memory of a write, and its time between two awaits.
const HOURS_PER_WRITE: usize = 100;

/// Fixes by rider and hour.
#[derive(Default)]
pub struct Hours<'a>(BTreeMap<(&'a str, i64), Vec<TrailFix>>);

impl<'a> Hours<'a> {
    pub fn add(&mut self, rider: &'a str, fix: TrailFix) {
        self.0.entry((rider, series::hour_of(fix.at_ms))).or_default().push(fix);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

pub struct Hour {
    pub start_ms: i64,
    pub fixes: Vec<TrailFix>,
}

pub struct HourTable {
    pub sql: Sql,
    pub fleet: FleetId,
}

impl HourTable {
    /// A rider's first [`HOURS_PER_READ`] hours that reach into a window, whole.
    pub async fn read(&self, rider: &str, window: Window) -> Result<Vec<Hour>> {
        let select = "SELECT hour_ms, fixes FROM trail_hours
            WHERE fleet = $1 AND rider_id = $2 AND hour_ms BETWEEN $3 AND $4 ORDER BY hour_ms {limit} $5";
        let select = sqlx::query_as(self.sql.dialect(select)).bind(self.fleet.as_str()).bind(rider);
        let select = select.bind(series::hour_of(window.from_ms)).bind(window.until_ms).bind(HOURS_PER_READ as i64);
        let rows: Vec<(i64, Vec<u8>)> = select.fetch_all(self.sql.pool()).await?;
        rows.into_iter()
            .map(|(start_ms, stored)| Ok(Hour { start_ms, fixes: series::decode(start_ms, &stored)? }))
            .collect()
    }

    /// Each rider's fixes in its window.
    pub async fn in_windows(&self, windows: &[(&str, Window)]) -> Result<Vec<Vec<TrailFix>>> {
        let as_row = |(&(rider, window), place): (&(_, Window), usize)| {
            (place, rider, series::hour_of(window.from_ms), window.until_ms)
        };
        let rows: Vec<_> = windows.iter().zip(0..).map(as_row).collect();
        let select =
            "SELECT CAST(value ->> 0 AS BIGINT), hour_ms, fixes FROM {rows} CROSS JOIN {look up} trail_hours AS found
            WHERE fleet = $2 AND rider_id = value ->> 1
                AND hour_ms BETWEEN CAST(value ->> 2 AS BIGINT) AND CAST(value ->> 3 AS BIGINT) {for each row}";
        let select = sqlx::query_as::<_, (i64, i64, Vec<u8>)>(self.sql.dialect(select));
        let mut hours = select.bind(json(&rows)).bind(self.fleet.as_str()).fetch(self.sql.pool());
        let mut fixes = vec![Vec::new(); windows.len()];
        while let Some((place, start_ms, stored)) = hours.try_next().await? {
            let (_, window) = windows[place as usize];
            fixes[place as usize].extend_from_slice(series::within(&series::decode(start_ms, &stored)?, window));
        }
        Ok(fixes)
    }

    /// Adds fixes to what their hours hold.
    pub async fn merge(&self, transaction: &mut Transaction, new: Hours<'_>) -> Result<()> {
        let new: Vec<_> = new.0.into_iter().collect();
        for some in new.chunks(HOURS_PER_WRITE) {
            let keys: Vec<_> = some.iter().map(|(key, _)| *key).collect();
            let stored = self.stored(transaction, &keys).await?;
            let mut merged = Vec::new();
            for &((rider, start_ms), ref new_fixes) in some {
                let old = stored.get(&(rider.to_owned(), start_ms));
                // An hour that cannot be read must not hold up the fleet's other fixes.
                let mut fixes = old.and_then(|old| series::decode(start_ms, old).ok()).unwrap_or_default();
                fixes.extend(new_fixes);
                series::put_in_order(&mut fixes);
                series::thin_if_crowded(&mut fixes);
                merged.push((rider, Hour { start_ms, fixes }));
            }
            self.write(transaction, &merged).await?;
        }
        Ok(())
    }

    /// Replaces what an hour holds.
    pub async fn replace(&self, transaction: &mut Transaction, rider: &str, hour: Hour) -> Result<()> {
        if !hour.fixes.is_empty() {
            return self.write(transaction, &[(rider, hour)]).await;
        }
        let delete = sqlx::query("DELETE FROM trail_hours WHERE fleet = $1 AND rider_id = $2 AND hour_ms = $3");
        delete.bind(self.fleet.as_str()).bind(rider).bind(hour.start_ms).execute(&mut **transaction).await?;
        Ok(())
    }

    /// Returns whether the rider had any.
    pub async fn delete_all(&self, transaction: &mut Transaction, rider: &str) -> Result<bool> {
        let delete = sqlx::query("DELETE FROM trail_hours WHERE fleet = $1 AND rider_id = $2");
        Ok(delete.bind(self.fleet.as_str()).bind(rider).execute(&mut **transaction).await?.rows_affected() > 0)
    }

    async fn stored(
        &self,
        transaction: &mut Transaction,
        keys: &[(&str, i64)],
    ) -> Result<BTreeMap<(String, i64), Vec<u8>>> {
        let select = "SELECT rider_id, hour_ms, fixes FROM {rows} CROSS JOIN {look up} trail_hours AS found
            WHERE fleet = $2 AND rider_id = value ->> 0 AND hour_ms = CAST(value ->> 1 AS BIGINT) {for each row}";
        let select = sqlx::query_as(self.sql.dialect(select)).bind(json(keys)).bind(self.fleet.as_str());
        let rows: Vec<(String, i64, Vec<u8>)> = select.fetch_all(&mut **transaction).await?;
        Ok(rows.into_iter().map(|(rider, start_ms, stored)| ((rider, start_ms), stored)).collect())
    }

    async fn write(&self, transaction: &mut Transaction, hours: &[(&str, Hour)]) -> Result<()> {
        // JSON holds no bytes, so they travel as one value, and each row says which part is its own.
        let (mut rows, mut bytes) = (Vec::new(), Vec::new());
        for (rider, Hour { start_ms, fixes }) in hours {
            let encoded = series::encode(*start_ms, fixes);
            rows.push((rider, start_ms, fixes.last().map(|last| last.at_ms), bytes.len() + 1, encoded.len()));
            bytes.extend(encoded);
        }
        let upsert = "INSERT INTO trail_hours (fleet, rider_id, hour_ms, last_ms, fixes)
            SELECT $2, value ->> 0, CAST(value ->> 1 AS BIGINT), CAST(value ->> 2 AS BIGINT),
                substr($3, CAST(value ->> 3 AS INTEGER), CAST(value ->> 4 AS INTEGER))
            FROM {rows} WHERE true
            ON CONFLICT (fleet, rider_id, hour_ms) DO UPDATE SET last_ms = excluded.last_ms, fixes = excluded.fixes";
        let upsert = sqlx::query(self.sql.dialect(upsert)).bind(json(&rows)).bind(self.fleet.as_str());
        upsert.bind(bytes).execute(&mut **transaction).await?;
        Ok(())
    }
}
