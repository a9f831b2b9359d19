//! The events that a sender holds in memory: which to try next, and what to save. No I/O.

mod changes;
mod health;
mod requests;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet, VecDeque, hash_map::Entry};

use compact_str::CompactString;

pub use self::changes::{Changes, NextRetry, Retry, UNTRIED_DUE_MS};
use self::{
    health::Health,
    requests::{RequestId, Requests, Source},
};
use crate::webhooks::{
    failure::{Failure, FailureKind},
    message::Message,
};

/// How many events are loaded at once.
const PAGE: usize = 500;
const MOST_NEW_EVENTS: usize = 10 * PAGE;

#[derive(Debug, Clone)]
pub struct Unsent {
    pub id: i64,
    pub order: CompactString,
    pub message: Message,
}

pub struct Attempt {
    pub event: Unsent,
    retry: Option<Retry>,
    request: RequestId,
}

struct ReadyRetry {
    event: Unsent,
    retry: Retry,
}

pub struct Queue {
    read_id: i64,
    /// By order, oldest first, and never empty. An event stays until it is delivered, or saved as a retry.
    new_events: HashMap<CompactString, VecDeque<Unsent>>,
    /// The orders in `new_events` whose first event is waiting for its turn.
    ready_orders: VecDeque<CompactString>,
    /// The orders in `new_events` whose first event has failed.
    failed_orders: Vec<CompactString>,
    /// Retries that only waited behind an earlier event. They go before those that have failed, and may again.
    untried_retries: VecDeque<ReadyRetry>,
    failed_retries: VecDeque<ReadyRetry>,
    /// The retries that have been loaded, and whose outcome has yet to be saved.
    held_retries: HashSet<i64>,
    requests: Requests,
    health: Health,
    silent_until_ms: i64,
    is_stopped: bool,
    changes: Changes,
}

impl Queue {
    pub fn new(log_id: i64, unavailable: usize) -> Self {
        Self {
            read_id: log_id,
            new_events: HashMap::new(),
            ready_orders: VecDeque::new(),
            failed_orders: Vec::new(),
            untried_retries: VecDeque::new(),
            failed_retries: VecDeque::new(),
            held_retries: HashSet::new(),
            requests: Requests::default(),
            health: Health::new(unavailable),
            silent_until_ms: 0,
            is_stopped: false,
            changes: Changes::default(),
        }
    }

    pub fn read_id(&self) -> i64 {
        self.read_id
    }

    pub fn is_empty(&self) -> bool {
        self.new_events.is_empty() && self.held_retries.is_empty()
    }

    pub fn room_for_new_events(&self) -> usize {
        let held: usize = self.new_events.values().map(VecDeque::len).sum();
        self.room(self.ready_orders.len() < PAGE && held < MOST_NEW_EVENTS)
    }

    pub fn room_for_untried_retries(&self) -> usize {
        self.room(self.untried_retries.len() < PAGE)
    }

    /// While the receiver is down, this gives a little room once, and then none for a while.
    pub fn take_room_for_failed_retries(&mut self, now_ms: i64) -> usize {
        let room = self.room(self.failed_retries.len() < PAGE);
        self.health.allow_retries(room, now_ms)
    }

    fn room(&self, is_running_low: bool) -> usize {
        if is_running_low && !self.is_stopped { PAGE } else { 0 }
    }

    pub fn retries_held(&self) -> usize {
        self.held_retries.len()
    }

    pub fn holds_retry(&self, event_id: i64) -> bool {
        self.held_retries.contains(&event_id)
    }

    /// Takes what the log has up to `read_id`, but for the events of orders that have a retry in SQL.
    pub fn add_new_events(&mut self, events: Vec<Unsent>, read_id: i64) {
        self.read_id = read_id;
        for event in events {
            let of_order = self.new_events.entry(event.order.clone()).or_default();
            if of_order.is_empty() {
                self.ready_orders.push_back(event.order.clone());
            }
            of_order.push_back(event);
        }
    }

    pub fn add_retry(&mut self, event: Unsent, retry: Retry) {
        self.held_retries.insert(event.id);
        let ready = if retry.failures == 0 { &mut self.untried_retries } else { &mut self.failed_retries };
        ready.push_back(ReadyRetry { event, retry });
    }

    /// The events that are loaded, and may yet be sent.
    pub fn waiting_events(&mut self) -> impl Iterator<Item = &mut Unsent> {
        let retries = self.untried_retries.iter_mut().chain(&mut self.failed_retries);
        self.new_events.values_mut().flatten().chain(retries.map(|ready| &mut ready.event))
    }

    /// Ends a retry, and has the order's next event take its place.
    pub fn pass_retry(&mut self, event_id: i64, order: CompactString) {
        self.forget_retry(event_id);
        self.changes.next_retries.push(NextRetry::at_once(order, event_id + 1));
    }

    pub fn forget_retry(&mut self, event_id: i64) {
        self.held_retries.insert(event_id);
        self.changes.ended_retries.push(event_id);
    }

    /// Starts no more attempts. Those under way still finish.
    pub fn stop(&mut self) {
        self.is_stopped = true;
    }

    pub fn start_next(&mut self, now_ms: i64) -> Option<Attempt> {
        if self.is_stopped {
            return None;
        }
        self.requests.set_aside_stalled(now_ms);
        for (source, ready) in
            [(Source::Untried, &mut self.untried_retries), (Source::Failed, &mut self.failed_retries)]
        {
            if let Some(ReadyRetry { event, retry }) = ready.pop_front_if(|_| self.requests.has_room_for(source)) {
                return Some(Attempt { event, retry: Some(retry), request: self.requests.start(source, now_ms) });
            }
        }
        let order = self.ready_orders.pop_front_if(|_| self.requests.has_room_for(Source::Log))?;
        let event = self.new_events.get(&order)?.front()?.clone();
        Some(Attempt { event, retry: None, request: self.requests.start(Source::Log, now_ms) })
    }

    pub fn finish(&mut self, Attempt { event, retry, request }: Attempt, outcome: Result<(), Failure>, now_ms: i64) {
        self.requests.finish(request, now_ms);
        let tried = retry.unwrap_or(Retry { event_id: event.id, failures: 0, may_go_early: true });
        self.health.observe(&outcome, tried.failures);
        self.changes.has_delivered |= outcome.is_ok();
        match outcome {
            Ok(()) if retry.is_some() => self.pass_retry(event.id, event.order),
            Ok(()) => self.pass_new_event(event.order),
            Err(failure) => {
                match retry {
                    Some(_) => self.forget_retry(event.id),
                    None => self.failed_orders.push(event.order.clone()),
                }
                self.changes.next_retries.push(NextRetry::after_failure(event.order, tried, &failure, now_ms));
                self.heed(failure, now_ms);
            }
        }
    }

    /// Stops if the receiver has asked for that, for a while or for good.
    fn heed(&mut self, failure: Failure, now_ms: i64) {
        if let Some(silence) = failure.silence() {
            self.silent_until_ms = self.silent_until_ms.max(now_ms + silence.as_millis() as i64);
            self.stop();
        }
        if failure.kind == FailureKind::Gone {
            self.stop();
        }
        if self.changes.failure.as_ref().is_none_or(|earlier| earlier.kind != FailureKind::Gone) {
            self.changes.failure = Some(failure);
        }
    }

    fn pass_new_event(&mut self, order: CompactString) {
        let Entry::Occupied(mut events) = self.new_events.entry(order) else { return };
        events.get_mut().pop_front();
        if events.get().is_empty() {
            events.remove();
        } else {
            // It keeps its turn, so that the cursor stays close behind.
            self.ready_orders.push_front(events.key().clone());
        }
    }

    /// Whether something waits for the next save, other than the cursor.
    pub fn needs_saving(&self) -> bool {
        self.has_ended() || !self.changes.ended_retries.is_empty() || !self.changes.next_retries.is_empty()
    }

    fn has_ended(&self) -> bool {
        self.is_stopped && self.requests.is_empty()
    }

    /// The changes must be saved before anything more is loaded, since the queue forgets what they hand over to SQL.
    pub fn take_changes(&mut self) -> Changes {
        let mut changes = std::mem::take(&mut self.changes);
        for order in self.failed_orders.drain(..) {
            self.new_events.remove(&order);
        }
        for event_id in &changes.ended_retries {
            self.held_retries.remove(event_id);
        }
        if self.has_ended() {
            // Left behind the cursor, these would have the next sender repeat all that was delivered after them.
            let untried = self.new_events.drain().filter_map(|(order, events)| Some((order, events.front()?.id)));
            changes.next_retries.extend(untried.map(|(order, id)| NextRetry::at_once(order, id)));
        }
        let oldest_unsent = self.new_events.values().filter_map(VecDeque::front).map(|event| event.id).min();
        Changes {
            log_id: oldest_unsent.map_or(self.read_id, |id| id - 1),
            read_id: self.read_id,
            unavailable: self.health.unavailable,
            silent_until_ms: self.silent_until_ms,
            is_last: self.has_ended(),
            ..changes
        }
    }
}
