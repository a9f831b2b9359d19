//! Following the log from an id, as `F/log`, webhooks, stints and customers' links all do. Each keeps its own place.

use super::{LogEvent, OrderLog};
use crate::store::Result;

/// What to do with the bare events of deleted orders, which are kept only for webhooks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BareEvents {
    Skip,
    Include,
}

pub struct NextEvents {
    /// In the order in which they were committed.
    pub events: Vec<LogEvent>,
    /// Where to follow on from. It is past any events that have been deleted, too.
    pub reached_id: i64,
    /// Whether they end with all that was committed before the call.
    pub is_caught_up: bool,
    /// The id of the newest event as the call began, even if that has been deleted.
    pub(super) head: i64,
}

impl OrderLog {
    /// Up to `limit` events after an id, whether or not some have been deleted.
    pub async fn follow(&self, after_id: i64, limit: usize, bare: BareEvents) -> Result<NextEvents> {
        // Read before the events, so that none can lie between those and the head.
        let head = self.marks().await?.head;
        if head <= after_id {
            return Ok(NextEvents { events: Vec::new(), reached_id: after_id, is_caught_up: true, head });
        }
        let select = sqlx::query_as(self.sql.dialect(match bare {
            BareEvents::Skip => select_events!("fleet = $1 AND id > $2 AND erased_ms IS NULL ORDER BY id {limit} $3"),
            BareEvents::Include => select_events!("fleet = $1 AND id > $2 ORDER BY id {limit} $3"),
        }));
        let select = select.bind(self.fleet.as_str()).bind(after_id).bind(limit as i64);
        let events = LogEvent::read_all(select.fetch_all(self.sql.pool()).await?)?;
        let (last_id, is_caught_up) = (events.last().map_or(after_id, |last| last.id), events.len() < limit);
        let reached_id = if is_caught_up { last_id.max(head) } else { last_id };
        Ok(NextEvents { events, reached_id, is_caught_up, head })
    }
}
