//! The one path by which positions reach Redis.

mod report;
mod writer;

use std::sync::{Arc, LazyLock};

use serde_json::value::RawValue;

pub use self::report::{Outcome, Report};
use self::{report::Fix, writer::FixWriter};
use super::{
    Refusals, SharedSettings,
    copies::{Copier, Readiness},
    redis::FleetRedis,
};
use crate::{
    ids::RiderId,
    spatial::SharedZones,
    store::{Backend, Batcher, Lane, Result},
};

/// Fixes per script, which keeps each to about a millisecond.
const SLICE: usize = 200;

#[derive(Debug)]
pub struct Receipt {
    pub outcome: Outcome,
    /// The offer or order that the rider holds.
    pub dispatch: Option<Box<RawValue>>,
}

pub struct Ingest {
    writer: Arc<FixWriter>,
    fixes: Batcher<Fix, Receipt>,
    refusals: Refusals,
}

impl Ingest {
    pub(super) fn new(
        redis: Arc<FleetRedis>,
        settings: SharedSettings,
        zones: SharedZones,
        copier: Copier,
        readiness: Arc<Readiness>,
        refusals: Refusals,
    ) -> Self {
        let writer = Arc::new(FixWriter { redis, settings, zones, copier, readiness });
        let shared = Arc::clone(&writer);
        let fixes = Batcher::new(Backend::Redis, SLICE, move |fixes: Vec<Fix>| {
            let writer = Arc::clone(&shared);
            async move { writer.write(Lane::Quick, &fixes).await }
        });
        Self { writer, fixes, refusals }
    }

    /// Takes one report. Concurrent calls share a round trip.
    pub async fn report(&self, report: &Report) -> Result<Receipt> {
        let arrived_us = self.writer.redis.now_us();
        let verdict = report.verdict(&self.writer.settings.get(), arrived_us);
        // A phone learns of its offer from the reply, even to a fix that was no use.
        let fix = report.stamp(verdict, arrived_us, 0).unwrap_or_else(|| Fix {
            rider: report.rider.clone(),
            position: None,
            packed: [0; _],
        });
        let mut receipt = self.fixes.submit(fix).await?;
        receipt.outcome = verdict.unwrap_or(receipt.outcome);
        self.account([(report, receipt.outcome)]).await;
        Ok(receipt)
    }

    /// Takes reports in any order, and returns their outcomes in that order.
    pub async fn report_all(&self, reports: &[Report]) -> Result<Vec<Outcome>> {
        let (settings, arrived_us) = (Arc::clone(&self.writer.settings.get()), self.writer.redis.now_us());
        let mut verdicts: Vec<_> = reports.iter().map(|report| report.verdict(&settings, arrived_us)).collect();

        // Each rider's fixes are applied from oldest to newest, so that its zone crossings come out right.
        let mut order: Vec<usize> = (0..reports.len()).collect();
        order.sort_by_key(|&index| (&reports[index].rider, reports[index].taken_us(arrived_us)));
        let mut slices = vec![(Vec::new(), Vec::new())];
        for own in order.chunk_by(|&a, &b| reports[a].rider == reports[b].rider) {
            for (turn, &index) in own.iter().enumerate() {
                let Some(fix) = reports[index].stamp(verdicts[index], arrived_us, turn) else { continue };
                match slices.last_mut() {
                    Some((indexes, fixes)) if fixes.len() < SLICE => {
                        indexes.push(index);
                        fixes.push(fix);
                    }
                    _ => slices.push((vec![index], vec![fix])),
                }
            }
            // A fix listed after a newer one is told so, as it would be if each had been posted by itself.
            let mut first_newer = usize::MAX;
            for &index in own.iter().rev() {
                if verdicts[index].is_none() {
                    verdicts[index] = (first_newer < index).then_some(Outcome::Superseded);
                    first_newer = first_newer.min(index);
                }
            }
        }

        let mut outcomes: Vec<_> = verdicts.iter().map(|verdict| verdict.unwrap_or(Outcome::Superseded)).collect();
        for (indexes, fixes) in slices {
            for (index, receipt) in indexes.into_iter().zip(self.writer.write(Lane::Bulk, &fixes).await?) {
                outcomes[index] = verdicts[index].unwrap_or(receipt.outcome);
            }
        }
        self.account(reports.iter().zip(outcomes.iter().copied())).await;
        Ok(outcomes)
    }

    /// Counts outcomes, and notes for each rider the last that it may need explained.
    async fn account<'a>(&self, outcomes: impl IntoIterator<Item = (&'a Report, Outcome)>) {
        static APPLIED: LazyLock<metrics::Counter> = LazyLock::new(|| fix_counter(Outcome::Applied.name()));
        let mut refused = Vec::new();
        for (report, outcome) in outcomes {
            match outcome {
                Outcome::Applied => APPLIED.increment(1),
                _ => fix_counter(outcome.name()).increment(1),
            }
            refused.extend(outcome.complaint().map(|reason| (&report.rider, reason, report.position)));
        }
        if !refused.is_empty() {
            Box::pin(self.refusals.note(refused)).await;
        }
    }

    /// Counts a message that was too malformed to become a [`Report`], and notes why.
    pub async fn reject(&self, rejected: &[(Option<RiderId>, String)]) {
        if !rejected.is_empty() {
            fix_counter("rejected").increment(rejected.len() as u64);
            let named = rejected.iter().filter_map(|(rider, reason)| Some((rider.as_ref()?, reason.as_str(), None)));
            Box::pin(self.refusals.note(named.collect())).await;
        }
    }
}

fn fix_counter(outcome: &'static str) -> metrics::Counter {
    metrics::counter!("nearhand_fixes_total", "outcome" => outcome)
}
