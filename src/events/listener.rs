//! Fans one Redis reader out to any number of listeners.

use std::{sync::Arc, time::Duration};

use tokio::sync::broadcast;
use tokio_util::task::AbortOnDropHandle;

use super::{Event, EventId, EventStream, Log};
use crate::store::Result;

/// Pages that a listener may fall behind before it is dropped. They are shared, so this bounds memory per fleet.
const BACKLOG_PAGES: usize = 256;
/// Well inside the timeout of a Redis command.
const BLOCK_MS: u64 = 300;

type Page = Arc<[Event]>;

pub(super) struct Reader {
    pages: broadcast::Sender<Page>,
    _task: AbortOnDropHandle<()>,
}

impl Reader {
    async fn start(log: &Log) -> Result<Self> {
        let log = Log { redis: log.redis.dedicated().await?, key: log.key.clone() };
        let mut cursor = log.last_id().await?;
        let pages = broadcast::Sender::<Page>::new(BACKLOG_PAGES);
        let sender = pages.clone();
        let task = tokio::spawn(async move {
            loop {
                match log.after(cursor, Some(BLOCK_MS)).await {
                    Ok(events) => {
                        if let Some(last) = events.last() {
                            cursor = last.id;
                            drop(sender.send(events.into()));
                            // Events that come close together then share a write to each listener.
                            tokio::time::sleep(Duration::from_millis(5)).await;
                        } else if let Some(last) = log.last_id().await.ok().filter(|last| *last < cursor)
                            && last != EventId::default()
                        {
                            // A Redis with a slower clock has begun an epoch that sorts before the last.
                            cursor = last;
                            drop(sender.send(Arc::new([])));
                        }
                    }
                    Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
                }
            }
        });
        Ok(Self { pages, _task: AbortOnDropHandle::new(task) })
    }
}

pub struct Listener {
    log: Log,
    /// The last event handed over.
    cursor: EventId,
    /// Until it has caught up, a listener reads Redis by itself.
    catching_up: bool,
    /// Set when the cursor names an event that the stream does not have.
    lost: bool,
    pages: broadcast::Receiver<Page>,
    _reader: Arc<Reader>,
}

impl EventStream {
    /// Listens from just after an event, or from now.
    pub async fn listen(&self, after: Option<EventId>) -> Result<Listener> {
        let mut shared = self.reader.lock().await;
        let reader = match shared.upgrade() {
            Some(reader) => reader,
            None => Arc::new(Reader::start(&self.log).await?),
        };
        *shared = Arc::downgrade(&reader);
        drop(shared);
        let pages = reader.pages.subscribe();
        let last = self.log.last_id().await?;
        let cursor = after.map_or(last, |after| after.min(last));
        let lost = after.is_some_and(|after| after > last);
        Ok(Listener { log: self.log.clone(), cursor, catching_up: cursor < last, lost, pages, _reader: reader })
    }
}

impl Listener {
    pub fn cursor(&self) -> EventId {
        self.cursor
    }

    /// Hands the next events to `take`, with a gap wherever some are missing. Returns false if this listener has
    /// fallen too far behind and must resume from its cursor. Cancelling it loses nothing.
    pub async fn next(&mut self, mut take: impl FnMut(&Event)) -> bool {
        if std::mem::take(&mut self.lost) {
            take(&Event::gap(self.cursor));
            return true;
        }
        let page: Page = if self.catching_up {
            let Ok(events) = self.log.after(self.cursor, None).await else { return false };
            self.catching_up = events.len() == Log::PAGE;
            events.into()
        } else {
            match self.pages.recv().await {
                Ok(page) if !page.is_empty() => page,
                _ => return false,
            }
        };
        for event in page.iter() {
            if event.id <= self.cursor {
                continue;
            }
            // The first entry of an epoch has none before it, and is itself a gap.
            if let Some(previous) = event.id.previous().filter(|previous| *previous != self.cursor) {
                take(&Event::gap(previous));
            }
            take(event);
            self.cursor = event.id;
        }
        true
    }
}
