//! One task that reads a fleet's streams for all the listeners on this instance. However many there are, and wherever
//! they resume from, Redis is asked for each event once.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::SeqCst},
    },
    time::{Duration, Instant},
};

use parking_lot::{Mutex, RwLock};
use tokio::{
    sync::{Notify, watch},
    time::{sleep, timeout},
};

use super::{
    EventId,
    buffer::Buffer,
    streams::{Stream, Streams},
};
use crate::store::{Error, Result};

/// Events that come close together then share a write to each listener.
const PAUSE_BETWEEN_READS: Duration = Duration::from_millis(5);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_millis(100);
/// In case an announcement is lost, or Redis is emptied.
const POLL_PERIOD: Duration = Duration::from_secs(15);
const CATCH_UP_TIMEOUT: Duration = Duration::from_secs(4);

/// Events of each stream that stay in memory.
const USUALLY_KEPT: usize = 2_000;
/// While listeners are resuming from further back: a little more than Redis keeps.
const MOST_KEPT: usize = 55_000;
const OLDER_KEPT_FOR: Duration = Duration::from_secs(10);

pub struct Feed {
    streams: Streams,
    pub buffer: RwLock<Buffer>,
    /// Tells listeners that the buffer has changed.
    pub changed: watch::Sender<()>,
    /// By [`Stream`]: the oldest cursor that a listener is waiting to read from.
    wanted_from: Mutex<[Option<EventId>; 2]>,
    work_available: Notify,
    must_forget: AtomicBool,
    reads_begun: AtomicU64,
    /// The number of the last read that reached the end of the streams.
    caught_up: watch::Sender<u64>,
}

impl Feed {
    pub async fn new(streams: Streams) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            buffer: RwLock::new(Buffer::starting_at(streams.last_id().await?)),
            changed: watch::Sender::default(),
            wanted_from: Mutex::default(),
            work_available: Notify::new(),
            must_forget: AtomicBool::new(false),
            reads_begun: AtomicU64::new(0),
            caught_up: watch::Sender::default(),
            streams,
        }))
    }

    pub fn wake(&self) {
        self.work_available.notify_one();
    }

    /// Drops the events in memory, some of which may have been erased. Whoever needs them reads them again.
    pub fn forget(&self) {
        self.must_forget.store(true, SeqCst);
        self.wake();
    }

    /// Returns once the buffer has every event from before the call.
    pub async fn catch_up(&self) -> Result<()> {
        let begun_before = self.reads_begun.load(SeqCst);
        self.wake();
        let mut caught_up = self.caught_up.subscribe();
        let waited = timeout(CATCH_UP_TIMEOUT, caught_up.wait_for(|read| *read > begun_before)).await;
        waited.map(drop).map_err(|_| Error::Timeout("Redis"))
    }

    pub fn ask_for_older(&self, stream: Stream, cursor: EventId) {
        let wanted = &mut self.wanted_from.lock()[stream as usize];
        *wanted = Some(wanted.map_or(cursor, |wanted| wanted.min(cursor)));
        self.wake();
    }

    /// Keeps the buffer up to date, for ever. Nothing else writes to it.
    pub async fn run(self: Arc<Self>) {
        let mut read_older_at: Option<Instant> = None;
        loop {
            drop(timeout(POLL_PERIOD, self.work_available.notified()).await);
            if self.wanted_from.lock().iter().any(Option::is_some) {
                read_older_at = Some(Instant::now());
            }
            if self.must_forget.swap(false, SeqCst) {
                self.buffer.write().keep_newest(0);
            }
            let keeps_older = read_older_at.is_some_and(|at| at.elapsed() < OLDER_KEPT_FOR);
            self.buffer.write().keep_newest(if keeps_older { MOST_KEPT } else { USUALLY_KEPT });

            if self.read_newer().await.is_ok() && self.read_older().await.is_ok() {
                sleep(PAUSE_BETWEEN_READS).await;
            } else {
                sleep(PAUSE_AFTER_FAILURE).await;
                self.wake();
            }
        }
    }

    async fn read_newer(&self) -> Result<()> {
        let number = self.reads_begun.fetch_add(1, SeqCst) + 1;
        let head = self.buffer.read().head();
        let new = self.streams.after(head).await?;
        if new.events.iter().any(|events| !events.is_empty()) {
            self.buffer.write().append(new.events);
            self.changed.send_replace(());
        } else if let last = self.streams.last_id().await?
            && last < head
        {
            // Redis has lost events. Each listener finds its cursor past the head, and is told of the gap.
            *self.buffer.write() = Buffer::starting_at(last);
            self.changed.send_replace(());
        }
        if new.is_all {
            self.caught_up.send_replace(number);
        } else {
            self.wake();
        }
        Ok(())
    }

    /// Reads one page further back in each stream where a listener needs that.
    async fn read_older(&self) -> Result<()> {
        for stream in Stream::ALL {
            let starts_after = self.buffer.read().starts_after(stream);
            {
                let wanted = &mut self.wanted_from.lock()[stream as usize];
                let Some(cursor) = *wanted else { continue };
                if cursor >= starts_after {
                    *wanted = None;
                    self.changed.send_replace(());
                    continue;
                }
            }
            let older = self.streams.up_to(stream, starts_after).await?;
            self.buffer.write().prepend(stream, older);
            self.wake();
        }
        Ok(())
    }
}
