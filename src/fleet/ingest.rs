//! The one path by which positions reach Redis.

use std::{collections::HashMap, sync::LazyLock};

use serde_json::value::RawValue;

use super::{Fleet, Outcome, Report, report::Fix};
use crate::{
    ids::{self, RiderId},
    store::{Result, script},
};

script!(INGEST, "", "lua/prelude.lua", "../events/emit.lua", "lua/zones.lua", "lua/ingest.lua");

/// Fixes per script, which keeps each to about a millisecond.
pub(super) const SLICE: usize = 200;

#[derive(Debug)]
pub struct Receipt {
    pub outcome: Outcome,
    /// The offer or order that the rider holds.
    pub dispatch: Option<Box<RawValue>>,
}

impl Fleet {
    /// Takes one report. Concurrent calls share a round trip.
    pub async fn report(&self, report: &Report) -> Result<Receipt> {
        let arrived_us = self.clock.now_us();
        let verdict = report.verdict(&self.settings(), arrived_us);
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
        let (settings, arrived_us) = (self.settings.load_full(), self.clock.now_us());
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
            let _turn = self.bulk.acquire().await;
            for (index, receipt) in indexes.into_iter().zip(self.store_fixes(&fixes, false).await?) {
                outcomes[index] = verdicts[index].unwrap_or(receipt.outcome);
            }
        }
        self.account(reports.iter().zip(outcomes.iter().copied())).await;
        Ok(outcomes)
    }

    pub(super) async fn store_fixes(&self, fixes: &[Fix], with_dispatches: bool) -> Result<Vec<Receipt>> {
        if fixes.is_empty() {
            return Ok(Vec::new());
        }
        let (letters, dispatches): (Vec<u8>, HashMap<String, Option<String>>) =
            self.run_timed(&INGEST, &self.ingest_call(fixes, with_dispatches)).await?;
        let receipts = fixes.iter().zip(letters).map(|(fix, letter)| Receipt {
            outcome: match letter {
                b'a' => Outcome::Applied,
                b's' => Outcome::Superseded,
                _ => Outcome::Heartbeat,
            },
            dispatch: dispatches
                .get(fix.rider.as_str())
                .cloned()
                .flatten()
                .and_then(|json| RawValue::from_string(json).ok()),
        });
        Ok(receipts.collect())
    }

    fn ingest_call(&self, fixes: &[Fix], with_dispatches: bool) -> redis::Cmd {
        let settings = self.settings();
        // A rider renewed at this age goes offline just as its position becomes `max_fix_age_s` old.
        let renewable_us = i64::from(settings.max_fix_age_s) * 1_000_000 - settings.stale_after_us();
        let mut call = INGEST.call(self.keys.all());
        call.arg(renewable_us).arg(settings.stale_after_us() / 2).arg(with_dispatches);
        for fix in fixes {
            call.arg(fix.rider.as_str());
        }
        let zones = self.zones.read();
        for fix in fixes {
            call.arg(&fix.packed[..]);
            match fix.position {
                Some(position) => {
                    call.arg(position.for_redis()).arg(ids::join(zones.covering(position).iter().map(|zone| &zone.id)))
                }
                None => call.arg(&["", "", ""]),
            };
        }
        call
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
            Box::pin(self.note_refusals(refused)).await;
        }
    }

    /// Counts a message that was too malformed to become a [`Report`], and notes why.
    pub async fn reject(&self, rejected: &[(Option<RiderId>, String)]) {
        if !rejected.is_empty() {
            fix_counter("rejected").increment(rejected.len() as u64);
            let named = rejected.iter().filter_map(|(rider, reason)| Some((rider.as_ref()?, reason.as_str(), None)));
            Box::pin(self.note_refusals(named.collect())).await;
        }
    }
}

fn fix_counter(outcome: &'static str) -> metrics::Counter {
    metrics::counter!("nearhand_fixes_total", "outcome" => outcome)
}
