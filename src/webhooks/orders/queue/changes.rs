//! What passes between the queue and SQL.

use std::time::Duration;

use compact_str::CompactString;

use crate::webhooks::failure::{FIRST_BACKOFF, Failure, FailureKind, backoff};

const LONGEST_BACKOFF: Duration = Duration::from_mins(5);
/// The `due_ms` of an event that has not been tried, by which those are found apart from any that have failed.
pub const UNTRIED_DUE_MS: i64 = 0;

/// A row of `webhook_retries` that has come due.
#[derive(Debug, Clone, Copy)]
pub struct Retry {
    pub event_id: i64,
    pub failures: usize,
    /// False once the receiver has accepted some other event since this one first failed.
    pub may_go_early: bool,
}

/// Makes a retry of an order's first event at or after `from_id`.
#[derive(Debug)]
pub struct NextRetry {
    pub order: CompactString,
    pub from_id: i64,
    pub failures: usize,
    pub due_ms: i64,
    pub early_ms: Option<i64>,
}

impl NextRetry {
    /// For an event that has not been tried.
    pub(super) fn at_once(order: CompactString, from_id: i64) -> Self {
        Self { order, from_id, failures: 0, due_ms: UNTRIED_DUE_MS, early_ms: None }
    }

    pub(super) fn after_failure(order: CompactString, tried: Retry, failure: &Failure, now_ms: i64) -> Self {
        // That says nothing against the event, which goes as soon as the destination is resumed.
        if failure.kind == FailureKind::Gone {
            return Self::at_once(order, tried.event_id);
        }
        let failures = tried.failures + 1;
        let after = |wait: Duration| now_ms + wait.max(failure.retry_after.unwrap_or_default()).as_millis() as i64;
        let (due_ms, early_ms) = (after(backoff(failures, LONGEST_BACKOFF)), after(FIRST_BACKOFF));
        Self { order, from_id: tried.event_id, failures, due_ms, early_ms: tried.may_go_early.then_some(early_ms) }
    }
}

/// What has happened since the last save.
#[derive(Debug, Default)]
pub struct Changes {
    /// Every event up to this one is delivered, or is or waits behind a retry.
    pub log_id: i64,
    /// Every event up to this one has been queued or passed over.
    pub read_id: i64,
    pub ended_retries: Vec<i64>,
    pub next_retries: Vec<NextRetry>,
    pub has_delivered: bool,
    /// The latest, unless an earlier one was a 410.
    pub failure: Option<Failure>,
    pub unavailable: usize,
    /// Until when the receiver has asked to be sent nothing.
    pub silent_until_ms: i64,
    /// The queue has stopped, and no request is under way.
    pub is_last: bool,
}
