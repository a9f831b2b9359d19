//! How soon every instance learns what another has written to SQL.

use std::time::Duration;

/// How often each instance asks SQL for fleets' settings, revocations, and the like.
pub const POLL_PERIOD: Duration = Duration::from_millis(200);

/// Returns once every instance that can reach SQL has polled for what was committed before the call.
///
/// That is two periods, since a poll that was under way may have missed it, and half a period for the queries.
pub async fn wait_for_pollers() {
    tokio::time::sleep(POLL_PERIOD * 5 / 2).await;
}
