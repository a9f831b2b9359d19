//! The events that a sender holds in memory: which to try next, and what to save. No I/O.

mod changes;
mod health;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet, VecDeque, hash_map::Entry};

use compact_str::CompactString;

pub use self::changes::{Changes, NextRetry, Retry};
use self::health::Health;
use crate::webhooks::{client::REQUESTS_PER_SENDER, failure::Failure, message::Message};

/// How many events are loaded at once.
const PAGE: usize = 500;
/// The same while the receiver is down, to find out whether it is back.
const PROBE: usize = 8;
const MOST_NEW_EVENTS: usize = 10 * PAGE;
/// So that retries that time out leave room for other orders.
const RETRIES_AT_ONCE: usize = REQUESTS_PER_SENDER / 2;

#[derive(Debug, Clone)]
pub struct Unsent {
    pub id: i64,
    pub order: CompactString,
    pub message: Message,
}

pub struct Attempt {
    pub event: Unsent,
    retry: Option<Retry>,
}

pub struct Queue {
    read_id: i64,
    /// By order, oldest first, and never empty. An event stays until it is delivered, or saved as a retry.
    new_events: HashMap<CompactString, VecDeque<Unsent>>,
    /// The orders in `new_events` whose first event is waiting for its turn.
    ready_orders: VecDeque<CompactString>,
    /// The orders in `new_events` whose first event has failed.
    failed_orders: Vec<CompactString>,
    ready_retries: VecDeque<Attempt>,
    /// The retries that have been loaded, and whose outcome has yet to be saved.
    held_retries: HashSet<i64>,
    requests: usize,
    retry_requests: usize,
    health: Health,
    paused_until_ms: i64,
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
            ready_retries: VecDeque::new(),
            held_retries: HashSet::new(),
            requests: 0,
            retry_requests: 0,
            health: Health { unavailable },
            paused_until_ms: 0,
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
        self.room(held, self.ready_orders.len() < PAGE && held < MOST_NEW_EVENTS)
    }

    pub fn room_for_retries(&self) -> usize {
        self.room(self.held_retries.len(), self.ready_retries.len() < PAGE)
    }

    fn room(&self, held: usize, is_running_low: bool) -> usize {
        match self.health.is_down() {
            _ if self.is_stopped => 0,
            true if held == 0 => PROBE,
            false if is_running_low => PAGE,
            _ => 0,
        }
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
        self.ready_retries.push_back(Attempt { event, retry: Some(retry) });
    }

    /// Ends a retry, and has the order's next event take its place.
    pub fn pass_retry(&mut self, event_id: i64, order: CompactString, now_ms: i64) {
        self.forget_retry(event_id);
        self.changes.next_retries.push(NextRetry::at_once(order, event_id + 1, now_ms));
    }

    pub fn forget_retry(&mut self, event_id: i64) {
        self.held_retries.insert(event_id);
        self.changes.ended_retries.push(event_id);
    }

    /// Starts no more attempts. Those under way still finish.
    pub fn stop(&mut self) {
        self.is_stopped = true;
    }

    pub fn start_next(&mut self) -> Option<Attempt> {
        if self.is_stopped || self.requests >= REQUESTS_PER_SENDER {
            return None;
        }
        let attempt = if self.retry_requests < RETRIES_AT_ONCE
            && let Some(retry) = self.ready_retries.pop_front()
        {
            self.retry_requests += 1;
            retry
        } else {
            let order = self.ready_orders.pop_front()?;
            Attempt { event: self.new_events.get(&order)?.front()?.clone(), retry: None }
        };
        self.requests += 1;
        Some(attempt)
    }

    pub fn finish(&mut self, Attempt { event, retry }: Attempt, outcome: Result<(), Failure>, now_ms: i64) {
        self.requests -= 1;
        self.retry_requests -= usize::from(retry.is_some());
        let tried = retry.unwrap_or(Retry { event_id: event.id, failures: 0, may_go_early: true });
        if let Some(pause) = self.health.observe(&outcome, tried.failures == 0) {
            self.paused_until_ms = self.paused_until_ms.max(now_ms + pause.as_millis() as i64);
            self.stop();
        }
        self.changes.has_delivered |= outcome.is_ok();
        match outcome {
            Ok(()) if retry.is_some() => self.pass_retry(event.id, event.order, now_ms),
            Ok(()) => self.pass_new_event(event.order),
            Err(failure) => {
                match retry {
                    Some(_) => self.forget_retry(event.id),
                    None => self.failed_orders.push(event.order.clone()),
                }
                self.changes.next_retries.push(NextRetry::after_failure(event.order, tried, &failure, now_ms));
                self.changes.last_error = Some(failure.description);
            }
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
        self.is_stopped && self.requests == 0
    }

    /// The changes must be saved before anything more is loaded, since the queue forgets what they hand over to SQL.
    pub fn take_changes(&mut self, now_ms: i64) -> Changes {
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
            changes.next_retries.extend(untried.map(|(order, id)| NextRetry::at_once(order, id, now_ms)));
        }
        let oldest_unsent = self.new_events.values().filter_map(VecDeque::front).map(|event| event.id).min();
        Changes {
            log_id: oldest_unsent.map_or(self.read_id, |id| id - 1),
            read_id: self.read_id,
            unavailable: self.health.unavailable,
            paused_until_ms: self.paused_until_ms,
            is_last: self.has_ended(),
            ..changes
        }
    }
}
