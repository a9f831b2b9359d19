//! The order in which every transaction takes its locks, so that none can deadlock. SQLite has one writer, so this
//! matters on PostgreSQL alone.
//!
//! 1. The counter `fleets`, to change a fleet's settings or delete it.
//! 2. The fleet's row, with [`lock_fleet`](super::Sql::lock_fleet). Whoever writes its dispatches, trips or log holds
//!    this, so those rows need no locks and no order of their own. Several fleets are locked in the order of their ids.
//! 3. Riders' rows, in the order of their ids, all in one statement.
//! 4. The fleet's `trail_progress` row, to write its records: stints, trails, outcomes and the search index.
//! 5. The counter `revocations`.
//!
//! A transaction may skip any of these, and never goes back to an earlier one. Clearing out old rows takes only locks
//! that it need not wait for (`{skip locked}`).

/// Gives the settings of a fleet that has not been deleted.
pub(super) const LOCK_FLEET: &str = "SELECT settings FROM fleets WHERE id = $1 AND removal IS NULL {for update}";
