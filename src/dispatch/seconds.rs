//! Between times and numbers of seconds.

use jiff::{SignedDuration, Timestamp};

/// A time that is some seconds after another, or that other if there is no such time.
pub fn shifted(time: Timestamp, seconds: impl Into<f64>) -> Timestamp {
    let shift = SignedDuration::from_millis((seconds.into() * 1000.0) as i64);
    time.checked_add(shift).unwrap_or(time)
}

/// 0 for a time that has come, or for none.
pub fn seconds_until(time: Option<Timestamp>, now: Timestamp) -> f64 {
    time.map_or(0.0, |time| time.duration_since(now).as_secs_f64().max(0.0))
}
