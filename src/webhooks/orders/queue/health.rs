//! Spares a receiver that seems to be down from most retries.
//!
//! First attempts always go. Only they can tell a receiver that is down from one that fails on some orders, and there
//! are fewer of them than it is sent when all is well.

use std::time::Duration;

use crate::webhooks::failure::{Failure, FailureKind, backoff};

const DOWN_AFTER: usize = 8;
/// How many failed events are tried again at a time while it is down, to find out whether it is back.
const PROBE: usize = 8;
/// Before jitter. It is short, since it is how long a receiver that is back may go unnoticed.
const BETWEEN_PROBES: Duration = Duration::from_secs(1);

pub struct Health {
    /// Events in a row whose first attempt found the receiver unavailable. Later attempts do not count, or one event
    /// that always times out would come to hold up the other retries.
    pub unavailable: usize,
    next_probe_ms: i64,
}

impl Health {
    pub fn new(unavailable: usize) -> Self {
        Self { unavailable, next_probe_ms: 0 }
    }

    pub fn observe(&mut self, outcome: &Result<(), Failure>, earlier_failures: usize) {
        match outcome {
            Err(failure) if failure.kind == FailureKind::Unavailable => {
                self.unavailable += usize::from(earlier_failures == 0);
            }
            _ => self.unavailable = 0,
        }
    }

    /// How many failed events may be tried again now, of as many as there is room for.
    pub fn allow_retries(&mut self, room: usize, now_ms: i64) -> usize {
        if self.unavailable < DOWN_AFTER {
            return room;
        }
        if now_ms < self.next_probe_ms {
            return 0;
        }
        self.next_probe_ms = now_ms + backoff(self.unavailable, BETWEEN_PROBES).as_millis() as i64;
        room.min(PROBE)
    }
}
