//! Tells a receiver that is down from one that refuses some events.

use std::time::Duration;

use crate::webhooks::failure::{Failure, backoff};

const DOWN_AFTER: usize = 8;
/// Before jitter. It is short, since it is how long a receiver that is back goes unnoticed.
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

pub struct Health {
    /// Events in a row whose first attempt found the receiver unavailable. Later attempts do not count, or one event
    /// that always times out would come to hold up the rest.
    pub unavailable: usize,
}

impl Health {
    pub fn is_down(&self) -> bool {
        self.unavailable >= DOWN_AFTER
    }

    /// Returns how long to send nothing, if the outcome calls for a pause.
    pub fn observe(&mut self, outcome: &Result<(), Failure>, is_first_attempt: bool) -> Option<Duration> {
        let Some(failure) = outcome.as_ref().err().filter(|failure| failure.is_unavailable) else {
            self.unavailable = 0;
            return None;
        };
        self.unavailable += usize::from(is_first_attempt);
        failure.pause().max(self.is_down().then(|| backoff(self.unavailable, LONGEST_PAUSE)))
    }
}
