//! One reader's place in a fleet's events.

use std::sync::Arc;

use tokio::sync::watch;

use super::{Event, EventId, buffer::Read, hub::RunningFeed, streams::Stream};

/// Which of a fleet's events a listener is handed. It is told of gaps in those alone.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Orders,
    Everything,
}

pub struct Listener {
    running: Arc<RunningFeed>,
    changed: watch::Receiver<()>,
    streams: &'static [Stream],
    /// Every event up to this one has been handed over.
    cursor: EventId,
}

impl Listener {
    pub(super) fn new(running: Arc<RunningFeed>, scope: Scope, after: Option<EventId>) -> Self {
        let streams: &[Stream] = match scope {
            Scope::Orders => &[Stream::Orders],
            Scope::Everything => &Stream::ALL,
        };
        let cursor = after.unwrap_or_else(|| running.feed.buffer.read().head());
        Self { changed: running.feed.changed.subscribe(), running, streams, cursor }
    }

    pub fn cursor(&self) -> EventId {
        self.cursor
    }

    /// Goes back over this many of the fleet's events, whichever streams they are in.
    pub fn rewind(&mut self, events: u64) {
        self.cursor = self.cursor.back(events);
    }

    /// Waits until the cursor can move, and hands `take` the events that it passes, with a gap wherever some are
    /// missing. Cancelling it loses nothing.
    pub async fn next(&mut self, mut take: impl FnMut(&Event)) {
        let feed = &self.running.feed;
        tokio::task::coop::consume_budget().await;
        loop {
            self.changed.mark_unchanged();
            let read = feed.buffer.read().read(self.streams, self.cursor, &mut take);
            match read {
                Read::MovedTo(cursor) => {
                    self.cursor = cursor;
                    return;
                }
                Read::NeedsOlder(stream) => feed.ask_for_older(stream, self.cursor),
                Read::NothingNew => (),
            }
            // The feed lives as long as its listeners, so this cannot fail.
            _ = self.changed.changed().await;
        }
    }
}
