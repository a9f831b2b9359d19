//! Why an attempt failed, and how long to wait before the next. No I/O.

use std::{
    error::Error,
    iter,
    time::{Duration, SystemTime},
};

use backon::{BackoffBuilder, ExponentialBuilder};
use headers::{Date, Header};
use reqwest::{
    StatusCode,
    header::{HeaderMap, RETRY_AFTER},
};

pub const FIRST_BACKOFF: Duration = Duration::from_millis(500);
/// So that one wrong answer cannot stop a destination for good.
const LONGEST_RETRY_AFTER: Duration = Duration::from_hours(1);
/// By when the back-off has stopped growing.
const MOST_DOUBLINGS: usize = 16;

#[derive(Debug, Clone)]
pub struct Failure {
    /// Holds nothing of the URL, or of the answer's body.
    pub description: String,
    pub kind: FailureKind,
    pub retry_after: Option<Duration>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FailureKind {
    /// The receiver will not take this event.
    Refused,
    /// It may be unable to take any just now.
    Unavailable,
    /// It wants no more.
    Gone,
}

impl Failure {
    pub fn of_answer(status: StatusCode, headers: &HeaderMap) -> Self {
        Self {
            description: format!("answered {}", status.as_u16()),
            kind: match status.as_u16() {
                408 | 429 | 502..=504 => FailureKind::Unavailable,
                410 => FailureKind::Gone,
                _ => FailureKind::Refused,
            },
            retry_after: retry_after(headers, SystemTime::now()),
        }
    }

    pub fn of_request(error: reqwest::Error) -> Self {
        let error = error.without_url();
        let first: &dyn Error = &error;
        let cause = iter::successors(Some(first), |&error| error.source()).last().unwrap_or(first);
        let description = if error.is_timeout() { "timed out".into() } else { format!("no answer: {cause}") };
        Self { description, kind: FailureKind::Unavailable, retry_after: None }
    }

    /// How long the receiver has asked to be sent nothing at all.
    pub fn silence(&self) -> Option<Duration> {
        self.retry_after.filter(|_| self.kind == FailureKind::Unavailable)
    }
}

/// The wait after some failures in a row. It doubles up to `longest`, and jitter adds up to as much again.
pub fn backoff(failures: usize, longest: Duration) -> Duration {
    let waits = ExponentialBuilder::new().with_min_delay(FIRST_BACKOFF).with_max_delay(longest);
    let doublings = failures.saturating_sub(1).min(MOST_DOUBLINGS);
    waits.with_jitter().without_max_times().build().nth(doublings).unwrap_or(longest)
}

/// `headers::RetryAfter` can be parsed but not read, so its two forms are read here.
fn retry_after(headers: &HeaderMap, now: SystemTime) -> Option<Duration> {
    let value = headers.get(RETRY_AFTER)?;
    let wait = if let Ok(seconds) = value.to_str().ok()?.parse() {
        Duration::from_secs(seconds)
    } else {
        SystemTime::from(Date::decode(&mut iter::once(value)).ok()?).duration_since(now).ok()?
    };
    Some(wait.min(LONGEST_RETRY_AFTER))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date_and_at_most_an_hour() {
        let seconds = |text: &str| {
            let headers = HeaderMap::from_iter([(RETRY_AFTER, text.parse().unwrap())]);
            retry_after(&headers, SystemTime::UNIX_EPOCH).map(|wait| wait.as_secs())
        };
        let texts = ["7", "Thu, 01 Jan 1970 00:01:30 GMT", "99999999999", "-1", "soon"];
        assert_eq!(texts.map(seconds), [Some(7), Some(90), Some(3600), None, None]);
    }

    #[test]
    fn the_backoff_doubles_up_to_its_limit() {
        for (failures, least_s) in [(1, 0.5), (2, 1.0), (3, 2.0), (11, 300.0), (usize::MAX, 300.0)] {
            let wait_s = backoff(failures, Duration::from_mins(5)).as_secs_f64();
            assert!((least_s..=2.0 * least_s).contains(&wait_s), "{wait_s} s after {failures}");
        }
    }
}
