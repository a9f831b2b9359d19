//! Keeps erased fixes out of a trail when a phone sends them again. It knows them by their times, and keeps no place.

use foldhash::HashMap;

use super::Window;
use crate::{
    fleet::TrailFix,
    ids::FleetId,
    store::{OnConflict, Result, Sql, Transaction, from_row, table_row},
};

/// A time that `sent_at` corrects comes out later by however long each request took.
const MARGIN_MS: i64 = 30_000;

table_row! {
    struct Row in "erased_times" {
        rider_id: String,
        from_ms: i64,
        until_ms: i64,
    }
}

from_row!(Row { rider_id, from_ms, until_ms });

/// By rider.
#[derive(Default)]
pub struct ErasedTimes(HashMap<String, Vec<Window>>);

impl ErasedTimes {
    pub fn contain(&self, rider: &str, fix: &TrailFix) -> bool {
        self.0.get(rider).is_some_and(|windows| windows.iter().any(|window| window.contains(fix.at_ms)))
    }
}

pub struct ErasedTimeTable {
    pub sql: Sql,
    pub fleet: FleetId,
}

impl ErasedTimeTable {
    /// Call it in the transaction that erases the fixes, which are in order.
    pub async fn add(&self, transaction: &mut Transaction, rider: &str, fixes: &[TrailFix], now_ms: i64) -> Result<()> {
        let row_of = |Window { from_ms, until_ms }| Row { rider_id: rider.into(), from_ms, until_ms };
        let rows: Vec<_> = windows_around(fixes, now_ms).map(row_of).collect();
        self.sql.insert(transaction, &self.fleet, &rows, OnConflict::Fail).await
    }

    /// All that may hold one of some fixes, given the time of the oldest if there are any.
    pub async fn since(&self, oldest_ms: Option<i64>) -> Result<ErasedTimes> {
        let mut times = ErasedTimes::default();
        let Some(oldest_ms) = oldest_ms else { return Ok(times) };
        let select = "SELECT rider_id, from_ms, until_ms FROM erased_times WHERE fleet = $1 AND until_ms >= $2";
        let rows: Vec<Row> =
            sqlx::query_as(select).bind(&self.fleet).bind(oldest_ms).fetch_all(self.sql.pool()).await?;
        for Row { rider_id, from_ms, until_ms } in rows {
            times.0.entry(rider_id).or_default().push(Window { from_ms, until_ms });
        }
        Ok(times)
    }

    pub async fn delete_all(&self, transaction: &mut Transaction, rider: &str) -> Result<()> {
        let delete = sqlx::query("DELETE FROM erased_times WHERE fleet = $1 AND rider_id = $2");
        delete.bind(&self.fleet).bind(rider).execute(&mut **transaction).await?;
        Ok(())
    }
}

/// None reaches into the future, since a rider who is still there goes on being recorded.
fn windows_around(fixes: &[TrailFix], now_ms: i64) -> impl Iterator<Item = Window> {
    fixes.chunk_by(|fix, next| next.at_ms - fix.at_ms <= 2 * MARGIN_MS).map(move |run| Window {
        from_ms: run[0].at_ms - MARGIN_MS,
        until_ms: now_ms.min(run[run.len() - 1].at_ms + MARGIN_MS),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_between_two_visits_stays_open_to_late_fixes_and_so_does_the_future() {
        let fixes = [100, 110, 170, 500, 990].map(|second| TrailFix::exact(second * 1000, [0, 0]));
        let in_seconds = |window: Window| [window.from_ms / 1000, window.until_ms / 1000];
        let windows: Vec<_> = windows_around(&fixes, 1_000_000).map(in_seconds).collect();
        assert_eq!(windows, [[70, 200], [470, 530], [960, 1000]]);
    }
}
