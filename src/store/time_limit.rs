//! A time limit that a pause of this process does not use up.

use std::{pin::Pin, time::Duration};

use tokio::time::timeout;

const PARTS: u32 = 3;

/// `None` if `work` takes longer than `limit`.
///
/// A process that wakes from a pause, as on a crowded host, finds its timers due before it has read the replies that are
/// waiting for it. So the limit is waited out in parts, each timed from the end of the last, and a pause costs only one.
pub async fn within_running_time<T>(limit: Duration, mut work: Pin<&mut impl Future<Output = T>>) -> Option<T> {
    for _ in 0..PARTS {
        if let Ok(done) = timeout(limit / PARTS, work.as_mut()).await {
            return Some(done);
        }
    }
    None
}
