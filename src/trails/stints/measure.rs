//! Works out the distance and the time of stints that have ended.

use super::{Stint, select_stints};
use crate::{
    fleet::TrailFix,
    store::{Result, Sql, json},
    trails::{STEP_TIMEOUT, Trails, Window, distance::distance_m, series},
};

const STINTS_AT_ONCE: usize = 50;

impl Stint {
    /// The distance from its rider's fixes. It never falls: those that it was first measured from may have expired.
    pub(in crate::trails) fn ridden_m_from(&self, fixes: &[TrailFix]) -> Option<i64> {
        self.ridden_m.max((!fixes.is_empty()).then(|| distance_m(fixes).round() as i64))
    }

    /// What it shares with `others` of its rider's is credited to the one that ended first, so that it counts once.
    fn measured(self, fixes: &[TrailFix], others: &[Self]) -> Self {
        let ended_before = others.iter().filter(|other| (other.until_ms, other.id) < (self.until_ms, self.id));
        let own_parts = self.window().without(ended_before.map(Self::window).collect());
        // Taken from the whole, so that a step into or out of a shared part is not lost between the two.
        let shared_parts = self.window().without(own_parts.clone());
        let shared_m: f64 = shared_parts.iter().map(|&part| distance_m(series::within(fixes, part))).sum();
        let own_m = (distance_m(fixes) - shared_m).max(0.0);
        Self {
            ridden_m: self.ridden_m_from(fixes),
            credited_m: self.credited_m.max(own_m.round() as i64),
            credited_ms: own_parts.into_iter().map(Window::length_ms).sum(),
            ..self
        }
    }
}

impl Trails {
    /// Measures some stints from what SQL holds, under the lease. Returns whether there may be more.
    pub(in crate::trails) async fn measure_some(&self) -> Result<bool> {
        Sql::within(STEP_TIMEOUT, async {
            let select = select_stints!("stints WHERE fleet = $1 AND unmeasured = 1 ORDER BY until_ms LIMIT $2");
            let select = sqlx::query_as(select).bind(self.fleet.id().as_str()).bind(STINTS_AT_ONCE as i64);
            let stints: Vec<Stint> = select.fetch_all(self.sql.pool()).await?;
            let windows: Vec<_> = stints.iter().map(|stint| (stint.rider(), stint.window())).collect();
            let overlapping = self.stints.of_riders(&windows).await?;
            let mut measured = Vec::new();
            for stint in stints {
                let fixes = self.read(stint.rider(), stint.window(), Vec::new()).await?.all().await?;
                let others: Vec<_> =
                    overlapping.iter().filter(|other| other.rider() == stint.rider()).cloned().collect();
                measured.push(stint.measured(&fixes, &others));
            }
            self.save_measures(&measured).await?;
            Ok(measured.len() == STINTS_AT_ONCE)
        })
        .await
    }

    async fn save_measures(&self, stints: &[Stint]) -> Result<()> {
        if stints.is_empty() {
            return Ok(());
        }
        // An upsert finds each row by its key in both databases, whatever their planners make of a join.
        let update = "INSERT INTO stints (fleet, id, from_ms, until_ms, ridden_m, credited_m, credited_ms)
            SELECT $2, CAST(value ->> 'id' AS BIGINT), 0, 0, CAST(value ->> 'ridden_m' AS BIGINT),
                CAST(value ->> 'credited_m' AS BIGINT), CAST(value ->> 'credited_ms' AS BIGINT)
            FROM {rows} WHERE true ON CONFLICT (fleet, id) DO UPDATE SET ridden_m = excluded.ridden_m,
                credited_m = excluded.credited_m, credited_ms = excluded.credited_ms, unmeasured = 0";
        let mut transaction = self.stints.begin().await?;
        let update = sqlx::query(self.sql.dialect(update)).bind(json(stints)).bind(self.fleet.id().as_str());
        update.execute(&mut *transaction).await?;
        transaction.commit().await
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spatial::Position;

    #[test]
    fn orders_that_are_carried_together_each_have_the_whole_ride_and_the_rider_has_it_once() {
        let start = Position::new(1.0, 1.0).unwrap();
        let fix = |second: i64| TrailFix {
            at_ms: second * 1000,
            e7: start.travel(0.0, second as f64 * 5.0).to_e7(),
            needs_order: true,
        };
        let fixes: Vec<_> = (0..=100).map(|step| fix(step * 10)).collect();
        let stints = [(1, 0, 1000), (2, 200, 500), (3, 400, 1000)].map(|(id, from_s, until_s)| Stint {
            id,
            from_ms: from_s * 1000,
            until_ms: until_s * 1000,
            ..Stint::default()
        });
        let figures = stints.clone().map(|stint| {
            let own_fixes = series::within(&fixes, stint.window());
            let measured = stint.measured(own_fixes, &stints);
            (measured.ridden_m, measured.credited_m, measured.credited_ms / 1000)
        });
        assert_eq!(figures, [(Some(5000), 3500, 700), (Some(1500), 1500, 300), (Some(3000), 0, 0)]);
    }

    #[test]
    fn no_step_is_lost_where_a_shared_part_begins_between_two_fixes() {
        let start = Position::new(1.0, 1.0).unwrap();
        let fix = |step: i32| TrailFix {
            at_ms: i64::from(step) * 10_000,
            e7: start.travel(0.0, f64::from(step) * 50.0).to_e7(),
            needs_order: true,
        };
        let fixes: Vec<_> = (0..=20).map(fix).collect();
        let stints = [(1, 0, 200_000), (2, 45_000, 115_000)].map(|(id, from_ms, until_ms)| Stint {
            id,
            from_ms,
            until_ms,
            ..Stint::default()
        });
        let credited_m = stints.clone().map(|stint| {
            let own_fixes = series::within(&fixes, stint.window());
            stint.measured(own_fixes, &stints).credited_m
        });
        assert_eq!(credited_m, [700, 300]);
    }
}
