//! The one path by which positions reach Redis.

mod batch;
mod outcome;
mod report;
mod trail;
mod writer;

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock},
};

use serde_json::value::RawValue;

use self::{
    batch::{Batch, Complaint},
    report::Fix,
    writer::FixWriter,
};
pub use self::{
    outcome::Outcome,
    report::Report,
    trail::{Accuracy, FixSource, TrailBuffer, TrailFix, TrailMode},
};
use super::{
    Refusals, SharedSettings,
    copies::{Copier, Readiness},
    redis::FleetRedis,
    refusals::Refused,
};
use crate::{
    ids::RiderId,
    spatial::SharedZones,
    store::{Backend, Batcher, Lane, Result},
};

/// Fixes per script, which keeps each to about a millisecond.
const SLICE: usize = 200;
/// More reports than this are sorted off the async threads.
const MANY_REPORTS: usize = 10_000;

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
        let trail = TrailBuffer::new(Arc::clone(&redis));
        let writer = Arc::new(FixWriter { redis, settings, zones, copier, readiness, trail });
        let shared = Arc::clone(&writer);
        let fixes = Batcher::new(Backend::Redis, SLICE, move |fixes: Vec<Fix>| {
            let writer = Arc::clone(&shared);
            async move { writer.write(Lane::Quick, &fixes).await }
        });
        Self { writer, fixes, refusals }
    }

    pub fn trail_buffer(&self) -> &TrailBuffer {
        &self.writer.trail
    }

    /// Takes one report. Concurrent calls share a round trip.
    pub async fn report(&self, report: &Report) -> Result<Receipt> {
        let arrived_us = self.writer.redis.now_us();
        let (effect, fix) = {
            let settings = self.writer.settings.get();
            let effect = report.effect(&settings, arrived_us);
            let trail = report.trail_fix(&settings, arrived_us, true);
            (effect, Fix { trail, ..report.stamp(effect, &settings, arrived_us, 0) })
        };
        // Even a fix that is no use is sent, since a phone learns of its offer from the reply.
        let Receipt { outcome: stored, dispatch } = self.fixes.submit(fix).await?;
        let outcome = effect.outcome(Some(stored));
        count(outcome, 1);
        if !outcome.needs_no_explaining() {
            Box::pin(self.explain(&[Complaint { report, outcome, overtaken: false }], arrived_us)).await;
        }
        Ok(Receipt { outcome, dispatch })
    }

    /// Takes reports in any order, and returns their outcomes in that order.
    pub async fn report_all(&self, reports: &[Report]) -> Result<Vec<Outcome>> {
        let arrived_us = self.writer.redis.now_us();
        let plan = || Batch::new(reports, &self.writer.settings.get(), arrived_us);
        let batch = if reports.len() > MANY_REPORTS { tokio::task::block_in_place(plan) } else { plan() };

        let mut stored = Vec::with_capacity(batch.fixes.len());
        for slice in batch.fixes.chunks(SLICE) {
            let receipts = self.writer.write(Lane::Bulk, slice).await?;
            stored.extend(receipts.iter().map(|receipt| receipt.outcome));
        }
        self.writer.trail.append(&batch.backlog).await?;
        let outcomes = batch.outcomes(&stored);
        count_all(&outcomes);
        self.explain(&batch.complaints(&outcomes), arrived_us).await;
        Ok(outcomes)
    }

    async fn explain(&self, complaints: &[Complaint<'_>], arrived_us: i64) {
        let settings = Arc::clone(&self.writer.settings.get());
        let refused = complaints.iter().filter_map(|&Complaint { report, outcome, overtaken }| {
            let reason = outcome.explain(report, &settings, arrived_us)?;
            Some(Refused { rider: report.rider.clone(), reason, position: report.position, overtaken })
        });
        self.refusals.note(refused.collect()).await;
    }

    /// Counts messages that never became a [`Report`], and notes why for the riders that are known.
    pub async fn reject(&self, messages: usize, reasons: Vec<(RiderId, String)>) {
        if messages == 0 {
            return;
        }
        fix_counter("rejected").increment(messages as u64);
        let last_reasons: HashMap<_, _> = reasons.into_iter().collect();
        let refused =
            last_reasons.into_iter().map(|(rider, reason)| Refused { rider, reason, position: None, overtaken: false });
        Box::pin(self.refusals.note(refused.collect())).await;
    }
}

/// Finding a counter by its name is slow, so that is done once for each kind of outcome.
fn count_all(outcomes: &[Outcome]) {
    let mut totals = foldhash::HashMap::<Outcome, u64>::default();
    for &outcome in outcomes {
        *totals.entry(outcome).or_default() += 1;
    }
    for (outcome, total) in totals {
        count(outcome, total);
    }
}

fn count(outcome: Outcome, fixes: u64) {
    static APPLIED: LazyLock<metrics::Counter> = LazyLock::new(|| fix_counter(Outcome::Applied.name()));
    match outcome {
        Outcome::Applied => APPLIED.increment(fixes),
        _ => fix_counter(outcome.name()).increment(fixes),
    }
}

fn fix_counter(outcome: &'static str) -> metrics::Counter {
    metrics::counter!("nearhand_fixes_total", "outcome" => outcome)
}
