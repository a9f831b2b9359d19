//! Keeps a rider's pay the same when fixes are erased from stints that have yet to be measured.

use super::{Stint, StintTable};
use crate::{
    fleet::TrailFix,
    records::trails::{Trails, Window, series},
    store::{Result, Transaction},
};

/// What erasing some fixes takes from one stint.
#[derive(Debug, PartialEq)]
pub struct Loss {
    stint_id: i64,
    ridden_m: i64,
    /// The part of that which another stint is credited with.
    shared_m: i64,
}

impl Trails {
    /// A stint that has been measured loses nothing, since its distance never falls.
    pub(in crate::records::trails) async fn losses_from_erasing(
        &self,
        rider: &str,
        is_erased: impl Fn(&TrailFix) -> bool,
    ) -> Result<Vec<Loss>> {
        // One that has ended since the last round of measuring is unmeasured too.
        let select = "SELECT MIN(from_ms) FROM stints
            WHERE fleet = $1 AND rider_id = $2 AND (until_ms = $3 OR unmeasured = 1)";
        let select = sqlx::query_scalar(select).bind(self.fleet.id().as_str()).bind(rider).bind(super::NOT_ENDED);
        let Some(from_ms) = select.fetch_one(self.sql.pool()).await? else { return Ok(Vec::new()) };
        let window = Window { from_ms, until_ms: self.now_ms() };
        let stints = self.stints.of_riders(&[(rider, window)]).await?;
        let fixes = self.read(rider, window, Vec::new()).await?.all().await?;
        Ok(losses(stints, fixes, is_erased, window.until_ms))
    }
}

/// Measures the stints as if those that last had ended now, with the fixes and without them.
fn losses(
    mut stints: Vec<Stint>,
    mut fixes: Vec<TrailFix>,
    is_erased: impl Fn(&TrailFix) -> bool,
    now_ms: i64,
) -> Vec<Loss> {
    let mut kept: Vec<_> = fixes.iter().filter(|fix| !is_erased(fix)).copied().collect();
    // The rider's next fix will be joined to the last that is kept, and that step covers some of what is lost.
    let next_fix = fixes.last().map(|last| TrailFix { at_ms: now_ms, ..*last });
    fixes.extend(next_fix);
    kept.extend(next_fix);
    for stint in stints.iter_mut().filter(|stint| !stint.has_ended()) {
        (stint.until_ms, stint.unmeasured) = (now_ms, 1);
    }
    let loss_of = |stint: &Stint| {
        let [before, after] =
            [&fixes, &kept].map(|fixes| stint.clone().measured(series::within(fixes, stint.window()), &stints));
        let ridden_m = before.ridden_m.unwrap_or(0) - after.ridden_m.unwrap_or(0);
        Loss { stint_id: stint.id, ridden_m, shared_m: ridden_m - (before.credited_m - after.credited_m) }
    };
    stints.iter().filter(|stint| !stint.is_measured()).map(loss_of).collect()
}

impl StintTable {
    /// Call it in the transaction that erases the fixes.
    pub(in crate::records::trails) async fn record_losses(
        &self,
        transaction: &mut Transaction,
        losses: &[Loss],
    ) -> Result<()> {
        for loss in losses {
            let update = "UPDATE stints SET erased_m = erased_m + $3, erased_shared_m = erased_shared_m + $4
                WHERE fleet = $1 AND id = $2";
            let update = sqlx::query(update).bind(self.fleet.as_str()).bind(loss.stint_id);
            update.bind(loss.ridden_m).bind(loss.shared_m).execute(&mut **transaction).await?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{records::trails::stints::NOT_ENDED, spatial::Position};

    const NOW_S: i64 = 605;

    /// Of a rider who zigzags north, with a fix each 10 s.
    fn ride() -> Vec<TrailFix> {
        let fix = |step: i32| {
            let position = Position::new(1.0, 1.0).unwrap().travel(0.0, f64::from(step) * 60.0);
            TrailFix::exact(i64::from(step) * 10_000, position.travel(90.0, f64::from(step % 2) * 45.0).to_e7())
        };
        (0..=100).map(fix).collect()
    }

    fn measure(stint: &Stint, all: &[Stint], fixes: &[TrailFix]) -> Stint {
        stint.clone().measured(series::within(fixes, stint.window()), all)
    }

    proptest! {
        #![proptest_config(crate::test_support::seeded())]

        #[test]
        fn pay_is_the_same_whichever_of_the_orders_still_held_ends_first(
            spans in prop::collection::vec((0_i64..60, 1_i64..100), 1..5),
            (erased_from, erased_count) in (0_i64..45, 1_i64..15),
        ) {
            let stint = |(&(from, length), id)| Stint { id, from_ms: from * 10_000, until_ms: (from + length) * 10_000, ..Stint::default() };
            let (ended, fixes): (Vec<Stint>, _) = (spans.iter().zip(1..).map(stint).collect(), ride());
            let is_erased = |fix: &TrailFix| (erased_from..erased_from + erased_count).contains(&(fix.at_ms / 10_000));
            let as_of_now = |stint: &Stint| match stint.until_ms < NOW_S * 1000 {
                true => measure(stint, &ended, &fixes),
                false => Stint { until_ms: NOT_ENDED, ..stint.clone() },
            };
            let mut stints: Vec<_> = ended.iter().map(as_of_now).collect();
            let so_far = series::within(&fixes, Window { from_ms: 0, until_ms: NOW_S * 1000 }).to_vec();
            for loss in losses(stints.clone(), so_far, is_erased, NOW_S * 1000) {
                let index = loss.stint_id as usize - 1;
                stints[index] = Stint { erased_m: loss.ridden_m, erased_shared_m: loss.shared_m, ..ended[index].clone() };
            }

            let kept: Vec<_> = fixes.iter().filter(|fix| !is_erased(fix)).copied().collect();
            let paid_m: i64 = stints.iter().map(|stint| measure(stint, &ended, &kept).credited_m).sum();
            let due_m: i64 = ended.iter().map(|stint| measure(stint, &ended, &fixes).credited_m).sum();
            // Each figure is rounded to a metre.
            prop_assert!((paid_m - due_m).abs() <= 5, "{paid_m} m for {due_m}");
        }
    }
}
