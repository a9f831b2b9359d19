//! The requests that are under way, and whether there is room for another.
//!
//! A receiver that is slow must not be sent more, but one that hangs on some orders must still be sent the others. So a
//! request gives up its place once it has stalled: it is old, and the receiver is not just working through a queue.

use std::collections::BTreeMap;

use crate::webhooks::client::{MOST_REQUESTS_PER_SENDER, REQUESTS_PER_SENDER};

const STALLED_AFTER_MS: i64 = 1_000;

/// Where an attempt's event came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Log,
    /// The retries, where it waited behind an earlier event of its order.
    Untried,
    /// The retries, where it went when it failed.
    Failed,
}

/// Rises with each request.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct RequestId(u64);

struct Request {
    source: Source,
    started_ms: i64,
}

#[derive(Default)]
pub struct Requests {
    active: BTreeMap<RequestId, Request>,
    stalled: BTreeMap<RequestId, Request>,
    last_started: RequestId,
    newest_answered: RequestId,
    last_answer_ms: i64,
}

impl Requests {
    pub fn is_empty(&self) -> bool {
        self.active.is_empty() && self.stalled.is_empty()
    }

    /// Retries get half of each limit, so that new orders always have the rest.
    pub fn has_room_for(&self, source: Source) -> bool {
        if self.active.len() >= REQUESTS_PER_SENDER
            || self.active.len() + self.stalled.len() >= MOST_REQUESTS_PER_SENDER
        {
            return false;
        }
        let active_retries = || self.active.values().filter(|request| request.source != Source::Log).count();
        let all = self.active.values().chain(self.stalled.values());
        let repeated = || all.filter(|request| request.source == Source::Failed).count();
        match source {
            Source::Log => true,
            Source::Untried => active_retries() < REQUESTS_PER_SENDER / 2,
            Source::Failed => active_retries() < REQUESTS_PER_SENDER / 2 && repeated() < MOST_REQUESTS_PER_SENDER / 2,
        }
    }

    pub fn start(&mut self, source: Source, now_ms: i64) -> RequestId {
        self.last_started.0 += 1;
        self.active.insert(self.last_started, Request { source, started_ms: now_ms });
        self.last_started
    }

    pub fn finish(&mut self, id: RequestId, now_ms: i64) {
        self.stalled.remove(&id);
        self.active.remove(&id);
        self.newest_answered = self.newest_answered.max(id);
        self.last_answer_ms = now_ms;
    }

    pub fn set_aside_stalled(&mut self, now_ms: i64) {
        let is_silent = now_ms - self.last_answer_ms >= STALLED_AFTER_MS;
        while let Some(oldest) = self.active.first_entry()
            && now_ms - oldest.get().started_ms >= STALLED_AFTER_MS
            && (is_silent || *oldest.key() < self.newest_answered)
        {
            let (id, request) = oldest.remove_entry();
            self.stalled.insert(id, request);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use super::*;

    fn fill(requests: &mut Requests, source: Source, now_ms: i64) -> Vec<RequestId> {
        requests.set_aside_stalled(now_ms);
        std::iter::from_fn(|| requests.has_room_for(source).then(|| requests.start(source, now_ms))).collect()
    }

    #[test]
    fn a_receiver_that_works_slowly_through_a_queue_is_sent_no_more_at_once() {
        let (mut requests, mut queued) = (Requests::default(), VecDeque::new());
        for now_ms in (0..60_000).step_by(200) {
            queued.extend(fill(&mut requests, Source::Log, now_ms));
            assert_eq!(queued.len(), REQUESTS_PER_SENDER);
            requests.finish(queued.pop_front().unwrap(), now_ms);
        }
    }

    #[test]
    fn requests_that_hang_make_room_up_to_a_limit_and_retries_take_half_of_it() {
        let mut requests = Requests::default();
        let mut started_in = |source, seconds: std::ops::Range<i64>| -> usize {
            seconds.map(|second| fill(&mut requests, source, second * 1000).len()).sum()
        };
        assert_eq!(started_in(Source::Failed, 0..20), MOST_REQUESTS_PER_SENDER / 2);
        assert_eq!(started_in(Source::Log, 20..21), REQUESTS_PER_SENDER);
        assert_eq!(started_in(Source::Log, 21..40), MOST_REQUESTS_PER_SENDER / 2 - REQUESTS_PER_SENDER);
    }
}
