//! A row that cannot be read is passed over where it would hold up others, and is never passed over in silence.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::Error;

/// A job may meet the same row many times a second.
const LOG_PERIOD: Duration = Duration::from_secs(10);

/// `error` must not quote the row.
pub fn report_unreadable(table: &'static str, id: &str, error: &Error) {
    static LOGGED_AT: Mutex<Option<Instant>> = Mutex::new(None);
    metrics::counter!("nearhand_unreadable_rows_total").increment(1);
    let mut logged_at = LOGGED_AT.lock();
    if logged_at.is_none_or(|at| at.elapsed() >= LOG_PERIOD) {
        *logged_at = Some(Instant::now());
        tracing::error!(table, id, %error, "a row cannot be read, and was passed over");
    }
}

/// For an id or a name in a column, where one broken row must not fail the others.
pub fn parse_or_report<T: std::str::FromStr>(table: &'static str, text: &str) -> Option<T> {
    text.parse().inspect_err(|_| report_unreadable(table, text, &Error::malformed("an id or a name"))).ok()
}
