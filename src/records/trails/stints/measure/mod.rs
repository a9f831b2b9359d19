//! Works out the distance and the time of stints that have ended.

use super::{Stint, select_stints};
use crate::{
    fleet::TrailFix,
    records::trails::{STEP_TIMEOUT, Trails, Window, distance::distance_m, series},
    store::{Result, Sql, json, off_thread},
};

const STINTS_AT_ONCE: usize = 250;

impl Stint {
    /// The distance from its rider's fixes. It never falls: those that it was first measured from may have expired.
    pub(in crate::records::trails) fn ridden_m_from(&self, fixes: &[TrailFix]) -> Option<i64> {
        self.ridden_m
            .max((!fixes.is_empty() || self.erased_m > 0).then(|| distance_m(fixes).round() as i64 + self.erased_m))
    }

    fn ended_before(&self, other: &Self) -> bool {
        (self.until_ms, self.id) < (other.until_ms, other.id)
    }

    /// Whether one rider held both at some moment.
    fn overlaps(&self, other: &Self) -> bool {
        self.rider_id == other.rider_id && self.from_ms.max(other.from_ms) < self.until_ms.min(other.until_ms)
    }

    /// What it shares with `others` of its rider's is credited to the one that ended first, so that it counts once.
    pub(super) fn measured(self, fixes: &[TrailFix], others: &[Self]) -> Self {
        let earlier = others.iter().filter(|other| other.overlaps(&self) && other.ended_before(&self));
        let earlier: Vec<_> = earlier.map(Self::window).collect();
        // Neither the whole nor the shared part ever falls, but the credit does when late fixes show more to be shared.
        let shared_before_m = self.ridden_m.unwrap_or(0) - self.credited_m;
        let shared_m = shared_before_m.max(self.shared_m(fixes, &earlier) + self.erased_shared_m);
        let ridden_m = self.ridden_m_from(fixes);
        // The step that bridges erased fixes may have been paid already, and is then taken back here even if another
        // stint comes to be credited with it.
        let least_credit_m = (self.erased_m - self.erased_shared_m).min(0);
        Self {
            ridden_m,
            credited_m: (ridden_m.unwrap_or(0) - shared_m).max(least_credit_m),
            credited_ms: self.window().without(earlier).into_iter().map(Window::length_ms).sum(),
            ..self
        }
    }

    /// The distance that other stints have too. Each has the steps from its first fix to its last, and no step that
    /// leads into it or out of it.
    fn shared_m(&self, fixes: &[TrailFix], others: &[Window]) -> i64 {
        let first_to_last_fix = |&other: &Window| {
            let fixes = series::within(fixes, other);
            Some(Window { from_ms: fixes.first()?.at_ms, until_ms: fixes.last()?.at_ms })
        };
        let own_parts = self.window().without(others.iter().filter_map(first_to_last_fix).collect());
        let shared_parts = self.window().without(own_parts);
        shared_parts.into_iter().map(|part| distance_m(series::within(fixes, part)).round() as i64).sum()
    }
}

fn windows_of(stints: &[Stint]) -> Vec<(&str, Window)> {
    stints.iter().map(|stint| (stint.rider(), stint.window())).collect()
}

/// Adds the stints whose credit depends on these. One may have been measured already, since two ends that are close
/// together can reach the log in either order.
fn with_those_that_ended_later(mut stints: Vec<Stint>, neighbours: &[Stint]) -> Vec<Stint> {
    let depends_on_one = |other: &&Stint| {
        other.has_ended() && stints.iter().any(|stint| stint.ended_before(other) && stint.overlaps(other))
    };
    let later: Vec<_> = neighbours.iter().filter(depends_on_one).cloned().collect();
    stints.extend(later);
    stints.sort_by_key(|stint| stint.id);
    stints.dedup_by_key(|stint| stint.id);
    stints
}

impl Trails {
    /// Measures some stints from what SQL holds, under the lease. Returns whether there may be more.
    pub(in crate::records::trails) async fn measure_some(&self) -> Result<bool> {
        Sql::within(STEP_TIMEOUT, async {
            let select =
                select_stints!("stints AS found WHERE fleet = $1 AND unmeasured = 1 ORDER BY until_ms LIMIT $2");
            let select = sqlx::query_as(select).bind(self.fleet.id().as_str()).bind(STINTS_AT_ONCE as i64);
            let due: Vec<Stint> = select.fetch_all(self.sql.pool()).await?;
            let may_be_more = due.len() == STINTS_AT_ONCE;
            if due.is_empty() {
                return Ok(false);
            }
            let mut neighbours = self.neighbours_of(&due).await?;
            let (due_count, stints) = (due.len(), with_those_that_ended_later(due, &neighbours));
            if stints.len() > due_count {
                neighbours = self.neighbours_of(&stints).await?;
            }
            let fixes = self.read_stored(&windows_of(&stints)).await?;
            let measure = move || -> Vec<_> {
                stints.into_iter().zip(fixes).map(|(stint, fixes)| stint.measured(&fixes, &neighbours)).collect()
            };
            let measured = off_thread(measure).await;
            self.save_measures(&measured).await?;
            Ok(may_be_more)
        })
        .await
    }

    async fn neighbours_of(&self, stints: &[Stint]) -> Result<Vec<Stint>> {
        self.stints.of_riders(&windows_of(stints)).await
    }

    async fn save_measures(&self, stints: &[Stint]) -> Result<()> {
        // An upsert finds each row by its key in both databases, whatever their planners make of a join.
        let update = "INSERT INTO stints (fleet, id, from_ms, until_ms, ridden_m, credited_m, credited_ms)
            SELECT $2, CAST(value ->> 'id' AS BIGINT), 0, 0, CAST(value ->> 'ridden_m' AS BIGINT),
                CAST(value ->> 'credited_m' AS BIGINT), CAST(value ->> 'credited_ms' AS BIGINT)
            FROM {rows} WHERE true ON CONFLICT (fleet, id) DO UPDATE SET ridden_m = excluded.ridden_m,
                credited_m = excluded.credited_m, credited_ms = excluded.credited_ms, unmeasured = 0";
        let mut transaction = self.stints.begin().await?;
        let update = sqlx::query(self.sql.dialect(update)).bind(json(stints)).bind(self.fleet.id().as_str());
        update.execute(&mut *transaction).await?;
        self.stints.mark_days_changed(&mut transaction, stints).await?;
        transaction.commit().await
    }
}

#[cfg(test)]
mod tests;
