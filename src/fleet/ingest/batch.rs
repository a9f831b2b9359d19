//! Which of a request's many reports go to Redis, in what order, and what became of each. No I/O.

use super::{
    Outcome, Report,
    report::{Effect, Fix},
};
use crate::{
    fleet::{Settings, TrailFix},
    ids::RiderId,
};

/// Only a rider's newest fixes are sent. That bounds the zone crossings that one request can announce for it, and the
/// time that its backlog takes from Redis.
const MAX_FIXES_PER_RIDER: usize = 128;

pub struct Batch<'a> {
    reports: &'a [Report],
    effects: Vec<Effect>,
    /// Indexes of the reports: rider by rider, and oldest first, so that zone crossings come out right.
    order: Vec<usize>,
    /// For the script, in this order.
    pub fixes: Vec<Fix>,
    /// The index of each fix's report.
    sent: Vec<usize>,
    /// The fixes for trails that `fixes` does not carry.
    pub backlog: Vec<(&'a RiderId, TrailFix)>,
}

/// The report that best explains why a rider is not where its phone says.
pub struct Complaint<'a> {
    pub report: &'a Report,
    pub outcome: Outcome,
    /// Whether the same request had a newer fix that was applied.
    pub overtaken: bool,
}

impl<'a> Batch<'a> {
    pub fn new(reports: &'a [Report], settings: &Settings, arrived_us: i64) -> Self {
        let effects = reports.iter().map(|report| report.effect(settings, arrived_us)).collect();
        let mut order: Vec<usize> = (0..reports.len()).collect();
        order.sort_by_cached_key(|&index| (&reports[index].rider, reports[index].taken_us(arrived_us)));
        let mut batch = Self { reports, effects, order, fixes: Vec::new(), sent: Vec::new(), backlog: Vec::new() };

        let (mut fixes, mut sent, mut backlog) = (Vec::new(), Vec::new(), Vec::new());
        for own in batch.by_rider() {
            let newest = batch.newest(own);
            // The usual lone fix takes its trail along, which saves a round trip.
            let came_alone = own.len() == 1 && newest.len() == 1;
            let trail_fix = |index: usize| reports[index].trail_fix(settings, arrived_us, came_alone);
            for (turn, index) in newest.into_iter().enumerate() {
                let trail = if came_alone { trail_fix(index) } else { None };
                fixes.push(Fix { trail, ..reports[index].stamp(batch.effects[index], settings, arrived_us, turn) });
                sent.push(index);
            }
            if !came_alone {
                backlog.extend(own.iter().filter_map(|&index| Some((&reports[index].rider, trail_fix(index)?))));
            }
        }
        (batch.fixes, batch.sent, batch.backlog) = (fixes, sent, backlog);
        batch
    }

    fn by_rider(&self) -> impl Iterator<Item = &[usize]> {
        self.order.chunk_by(|&a, &b| self.reports[a].rider == self.reports[b].rider)
    }

    /// Each effect has its own allowance, so that reports which may do nothing push out none that will.
    fn newest(&self, own: &[usize]) -> Vec<usize> {
        let (mut moves, mut moves_if_busy, mut heartbeats) = (MAX_FIXES_PER_RIDER, MAX_FIXES_PER_RIDER, 1);
        let mut newest = Vec::new();
        for &index in own.iter().rev() {
            let allowance = match self.effects[index] {
                Effect::Move => &mut moves,
                Effect::MoveIfBusy { .. } => &mut moves_if_busy,
                Effect::KeepAlive { .. } => &mut heartbeats,
                Effect::Refuse(_) => continue,
            };
            if *allowance > 0 {
                *allowance -= 1;
                newest.push(index);
            }
        }
        newest.reverse();
        newest
    }

    /// From what the script said of each fix, an outcome for each report.
    pub fn outcomes(&self, stored: &[Outcome]) -> Vec<Outcome> {
        let mut outcomes: Vec<_> = self.effects.iter().map(|effect| effect.outcome(None)).collect();
        for (&index, &outcome) in self.sent.iter().zip(stored) {
            outcomes[index] = self.effects[index].outcome(Some(outcome));
        }
        // A fix listed after a newer one is told so, as it would be if each had been posted by itself.
        for own in self.by_rider() {
            let mut first_newer = usize::MAX;
            for &index in own.iter().rev() {
                if outcomes[index] == Outcome::Applied && first_newer < index {
                    outcomes[index] = Outcome::Superseded;
                } else if outcomes[index] == Outcome::Applied {
                    first_newer = index;
                }
            }
        }
        outcomes
    }

    /// At most one for each rider: its newest.
    pub fn complaints(&self, outcomes: &[Outcome]) -> Vec<Complaint<'a>> {
        let complaint = |own: &[usize]| {
            let refused = (0..own.len()).filter(|&turn| !outcomes[own[turn]].needs_no_explaining());
            // Why a fix failed says more than that a heartbeat found the rider offline.
            let turn = refused.max_by_key(|&turn| (outcomes[own[turn]] != Outcome::HeartbeatWhileOffline, turn))?;
            let overtaken = own[turn..].iter().any(|&index| outcomes[index] == Outcome::Applied);
            Some(Complaint { report: &self.reports[own[turn]], outcome: outcomes[own[turn]], overtaken })
        };
        self.by_rider().filter_map(complaint).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::fleet::ingest::report::tests::{NOW_US, fix_aged};

    #[test]
    fn heartbeats_push_out_no_fix() {
        let mut reports = vec![Report { position: None, ..fix_aged(1) }; 1000];
        reports.push(fix_aged(2));
        assert_eq!(Batch::new(&reports, &Settings::default(), NOW_US).sent, [1000, 999]);
    }

    #[test]
    fn an_old_fix_is_overtaken_by_a_newer_one_beside_it() {
        let reports = [fix_aged(1), fix_aged(500), fix_aged(100)];
        let batch = Batch::new(&reports, &Settings::default(), NOW_US);
        let [complaint] = &batch.complaints(&batch.outcomes(&[Outcome::Applied]))[..] else { panic!("not one") };
        assert_eq!((complaint.report.recorded_at, complaint.overtaken), (reports[2].recorded_at, true));
    }

    proptest! {
        #![proptest_config(crate::test_support::seeded())]

        #[test]
        fn a_short_batch_has_the_outcomes_of_posting_each_fix_in_turn(
            fixes in prop::collection::vec((0_usize..3, 0_i64..90), 0..100),
        ) {
            let reports: Vec<_> =
                fixes.iter().map(|&(rider, age_s)| Report { rider: rider.to_string().parse().unwrap(), ..fix_aged(age_s) }).collect();
            let mut youngest_s = [i64::MAX; 3];
            let in_turn = fixes.iter().map(|&(rider, age_s)| match age_s {
                61.. => Outcome::TooOld,
                _ if age_s > youngest_s[rider] => Outcome::Superseded,
                _ => {
                    youngest_s[rider] = age_s;
                    Outcome::Applied
                }
            });
            let batch = Batch::new(&reports, &Settings::default(), NOW_US);
            prop_assert_eq!(batch.outcomes(&vec![Outcome::Applied; batch.fixes.len()]), in_turn.collect::<Vec<_>>());
        }
    }
}
