//! The queue against a model of its tables, through any mix of failures, pauses and crashes.

use std::{collections::BTreeSet, time::Duration};

use compact_str::ToCompactString;
use proptest::{prelude::*, sample::Index};

use super::*;

#[derive(Debug, Clone)]
enum Step {
    Load(usize),
    Save,
    Accept(Index),
    Fail(Index, FailureKind),
    Crash,
}

struct World {
    /// Ids count from 1.
    log: Vec<Unsent>,
    saved_id: i64,
    retries: BTreeSet<i64>,
    queue: Queue,
    under_way: Vec<Attempt>,
    accepted: BTreeSet<i64>,
}

impl World {
    fn event(&self, id: i64) -> &Unsent {
        &self.log[id as usize - 1]
    }

    fn load(&mut self, count: usize) {
        let read_id = self.queue.read_id();
        for &event_id in self.retries.range(..=read_id) {
            if !self.queue.holds_retry(event_id) {
                let event = self.event(event_id).clone();
                self.queue.add_retry(event, Retry { event_id, failures: event_id as usize % 2, may_go_early: false });
            }
        }
        let end = self.log.len().min(read_id as usize + count);
        let is_free = |event: &&Unsent| self.retries.iter().all(|id| self.event(*id).order != event.order);
        let events = self.log[read_id as usize..end].iter().filter(is_free).cloned().collect();
        self.queue.add_new_events(events, end as i64);
    }

    fn save(&mut self) {
        let changes = self.queue.take_changes();
        self.saved_id = changes.log_id;
        self.retries.retain(|id| !changes.ended_retries.contains(id));
        for next in &changes.next_retries {
            let first = self.log.iter().find(|event| event.order == next.order && event.id >= next.from_id);
            if let Some(first) = first.filter(|first| first.id <= changes.read_id) {
                assert!(self.retries.insert(first.id), "an event became a retry twice");
            }
        }
        if changes.is_last {
            self.restart();
        }
    }

    fn restart(&mut self) {
        self.under_way.clear();
        self.queue = Queue::new(self.saved_id, 0);
    }

    fn finish(&mut self, which: Index, outcome: Result<(), Failure>) {
        if !self.under_way.is_empty() {
            let attempt = self.under_way.swap_remove(which.index(self.under_way.len()));
            self.accepted.extend(outcome.is_ok().then_some(attempt.event.id));
            self.queue.finish(attempt, outcome, 0);
        }
    }

    fn take(&mut self, step: &Step) {
        match *step {
            Step::Load(count) => self.load(count),
            Step::Save => self.save(),
            Step::Accept(which) => self.finish(which, Ok(())),
            Step::Fail(which, kind) => {
                let retry_after = Some(Duration::ZERO);
                self.finish(which, Err(Failure { description: String::new(), kind, retry_after }));
            }
            Step::Crash => self.restart(),
        }
        while let Some(attempt) = self.queue.start_next(0) {
            let Unsent { id, order, .. } = &attempt.event;
            let mut earlier = self.log.iter().filter(|event| event.order == *order && event.id < *id);
            assert!(earlier.all(|event| self.accepted.contains(&event.id)), "event {id} was sent too soon");
            assert!(self.under_way.iter().all(|other| other.event.order != *order), "two of an order at once");
            self.under_way.push(attempt);
        }
    }
}

fn step() -> impl Strategy<Value = Step> {
    let failure_kind =
        prop_oneof![8 => Just(FailureKind::Refused), 2 => Just(FailureKind::Unavailable), 1 => Just(FailureKind::Gone)];
    prop_oneof![
        4 => (1_usize..6).prop_map(Step::Load),
        3 => Just(Step::Save),
        6 => any::<Index>().prop_map(Step::Accept),
        3 => (any::<Index>(), failure_kind).prop_map(|(which, kind)| Step::Fail(which, kind)),
        1 => Just(Step::Crash),
    ]
}

proptest! {
    #![proptest_config(crate::test_support::seeded())]

    #[test]
    fn every_event_is_accepted_and_none_is_sent_before_its_orders_earlier_ones(
        orders in prop::collection::vec(0..5_u8, 1..40),
        steps in prop::collection::vec(step(), 0..150),
        which in any::<Index>(),
    ) {
        let event = |(order, id): (&u8, i64)| Unsent { id, order: order.to_compact_string(), message: Message::default() };
        let mut world = World {
            log: orders.iter().zip(1..).map(event).collect(),
            saved_id: 0,
            retries: BTreeSet::new(),
            queue: Queue::new(0, 0),
            under_way: Vec::new(),
            accepted: BTreeSet::new(),
        };
        let recovery = [Step::Load(5), Step::Accept(which), Step::Save];
        for step in steps.iter().chain(recovery.iter().cycle().take(300)) {
            world.take(step);
        }
        prop_assert_eq!(world.accepted.len(), orders.len());
        prop_assert_eq!((world.saved_id, world.retries.len()), (orders.len() as i64, 0));
    }
}
