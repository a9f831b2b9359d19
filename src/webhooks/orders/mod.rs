//! Sends order events from a fleet's log: at least once, many orders at a time, and in order within each.
//!
//! ```text
//! log ─ past the cursor ─▶ queue ─▶ receiver
//!  │                       ▲   │ failed
//!  └─ by id ─ retries ─ due┘   ▼
//!                ▲─────────── save
//! ```
//!
//! An event that fails becomes its order's retry, and the cursor moves on. The order's later events are passed over
//! until then, and become the retry one after another. One task both saves and loads, in turn, so it never loads by a
//! state that it has yet to save. It needs nothing from Redis.

mod progress;
mod queue;

use std::{
    collections::{HashMap, HashSet},
    ops::RangeInclusive,
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use tokio::{sync::Notify, task::JoinSet, time::sleep};
use tokio_util::sync::CancellationToken;

pub use self::progress::fleets_due;
use self::{
    progress::Progress,
    queue::{Queue, UNTRIED_DUE_MS, Unsent},
};
use super::{
    client::Client,
    cursor::{Cursor, SQL_TIMEOUT},
    message::Message,
};
use crate::{
    dispatch::{BareEvents, LogEvent, OrderLog},
    events::KindFilter,
    store::{Error, Result, Sql},
};

const POLL: Duration = Duration::from_millis(20);
/// About how much is sent twice after a crash.
const SAVE_PERIOD: Duration = Duration::from_millis(500);
/// How often a sender asks whether its destination is paused, and whether what it holds has been erased.
const RECHECK_PERIOD: Duration = Duration::from_millis(500);
/// How long a sender with nothing to do waits for more.
const LINGER: Duration = Duration::from_secs(2);

struct Sender<'a> {
    cursor: Cursor,
    client: &'a Arc<Client>,
    types: &'a KindFilter,
    log: OrderLog,
    queue: Mutex<Queue>,
    loaded: Notify,
}

pub async fn send(cursor: Cursor, client: &Arc<Client>, types: &KindFilter, stop: &CancellationToken) -> Result<()> {
    if stop.is_cancelled() {
        return Ok(());
    }
    let Some((progress, queue)) = Sql::within(SQL_TIMEOUT, Progress::claim(&cursor)).await? else { return Ok(()) };
    let log = OrderLog::new(cursor.sql().clone(), cursor.fleet.clone());
    let sender = Sender { cursor, client, types, log, queue: Mutex::new(queue), loaded: Notify::new() };
    tokio::select! {
        outcome = Box::pin(sender.save_and_load(progress, stop)) => outcome,
        outcome = sender.deliver() => outcome,
    }
}

impl Sender<'_> {
    /// Returns only if a request panics.
    async fn deliver(&self) -> Result<()> {
        let mut requests = JoinSet::new();
        loop {
            while let Some(attempt) = self.queue.lock().start_next(self.cursor.now_ms()) {
                let client = Arc::clone(self.client);
                requests.spawn(async move { (client.send(&attempt.event.message).await, attempt) });
            }
            tokio::select! {
                Some(finished) = requests.join_next() => {
                    let (outcome, attempt) = finished.map_err(|_| Error::Panicked)?;
                    self.queue.lock().finish(attempt, outcome, self.cursor.now_ms());
                }
                () = self.loaded.notified() => (),
            }
        }
    }

    async fn save_and_load(&self, mut progress: Progress, stop: &CancellationToken) -> Result<()> {
        let (mut saved_at, mut busy_at) = (Instant::now(), Instant::now());
        let (mut checked_at, mut held_at_check) = (Instant::now(), HashSet::new());
        loop {
            let changes = {
                let mut queue = self.queue.lock();
                if !queue.is_empty() {
                    busy_at = Instant::now();
                }
                if stop.is_cancelled() || busy_at.elapsed() >= LINGER {
                    queue.stop();
                }
                let is_due = queue.needs_saving() || saved_at.elapsed() >= SAVE_PERIOD;
                is_due.then(|| queue.take_changes())
            };
            if let Some(changes) = changes {
                saved_at = Instant::now();
                let is_still_sender = Sql::within(SQL_TIMEOUT, progress.save(&self.cursor, &changes)).await?;
                if changes.is_last || !is_still_sender {
                    return Ok(());
                }
            }
            if checked_at.elapsed() >= RECHECK_PERIOD {
                checked_at = Instant::now();
                if Sql::within(SQL_TIMEOUT, self.cursor.is_paused()).await? {
                    self.queue.lock().stop();
                }
                held_at_check = Sql::within(SQL_TIMEOUT, self.reload_waiting(&held_at_check)).await?;
            }
            Sql::within(SQL_TIMEOUT, self.load_retries()).await?;
            Sql::within(SQL_TIMEOUT, self.load_new_events()).await?;
            self.loaded.notify_one();
            sleep(POLL).await;
        }
    }

    async fn load_new_events(&self) -> Result<()> {
        let (read_id, room) = {
            let queue = self.queue.lock();
            (queue.read_id(), queue.room_for_new_events())
        };
        if room == 0 {
            return Ok(());
        }
        let next = self.log.follow(read_id, room, BareEvents::Include).await?;
        if next.reached_id == read_id {
            return Ok(());
        }
        let wanted: Vec<_> = next.events.iter().filter(|event| self.wants(event)).collect();
        let orders: Vec<_> = wanted.iter().map(|event| event.order_id.as_str()).collect();
        let held_up = progress::orders_with_retries(&self.cursor, &orders).await?;
        let free = wanted.into_iter().filter(|event| !held_up.contains(event.order_id.as_str()));
        let events = free.map(|event| self.unsent(event)).collect();
        self.queue.lock().add_new_events(events, next.reached_id);
        Ok(())
    }

    async fn load_retries(&self) -> Result<()> {
        let now_ms = self.cursor.now_ms();
        let room = self.queue.lock().room_for_untried_retries();
        self.load_retries_due(UNTRIED_DUE_MS..=UNTRIED_DUE_MS, room).await?;
        let room = self.queue.lock().take_room_for_failed_retries(now_ms);
        self.load_retries_due(UNTRIED_DUE_MS + 1..=now_ms, room).await
    }

    async fn load_retries_due(&self, due_ms: RangeInclusive<i64>, room: usize) -> Result<()> {
        let (read_id, known) = {
            let queue = self.queue.lock();
            (queue.read_id(), queue.retries_held())
        };
        if room == 0 {
            return Ok(());
        }
        let mut retries = progress::due_retries(&self.cursor, due_ms, read_id, room + known).await?;
        retries.retain(|retry| !self.queue.lock().holds_retry(retry.event_id));
        retries.truncate(room);
        let ids: Vec<_> = retries.iter().map(|retry| retry.event_id).collect();
        let events = self.events_by_id(&ids).await?;

        let mut queue = self.queue.lock();
        for retry in retries {
            match events.get(&retry.event_id) {
                Some(event) if self.wants(event) => queue.add_retry(self.unsent(event), retry),
                Some(event) => queue.pass_retry(retry.event_id, event.order_id.as_str().into()),
                None => queue.forget_retry(retry.event_id),
            }
        }
        Ok(())
    }

    /// Reads again those that were already waiting last time, since their order or rider may have been erased since.
    /// Returns the ids of all that are waiting.
    async fn reload_waiting(&self, waited_before: &HashSet<i64>) -> Result<HashSet<i64>> {
        let waiting: HashSet<_> = self.queue.lock().waiting_events().map(|event| event.id).collect();
        let ids: Vec<_> = waiting.intersection(waited_before).copied().collect();
        let events = self.events_by_id(&ids).await?;
        for unsent in self.queue.lock().waiting_events() {
            if let Some(event) = events.get(&unsent.id) {
                *unsent = self.unsent(event);
            }
        }
        Ok(waiting)
    }

    async fn events_by_id(&self, ids: &[i64]) -> Result<HashMap<i64, LogEvent>> {
        Ok(self.log.with_ids(ids).await?.into_iter().map(|event| (event.id, event)).collect())
    }

    fn wants(&self, event: &LogEvent) -> bool {
        self.types.accepts(event.kind, event.name.split('.').next().unwrap_or_default())
    }

    fn unsent(&self, event: &LogEvent) -> Unsent {
        Unsent {
            id: event.id,
            order: event.order_id.as_str().into(),
            message: Message::from_log(&self.cursor.fleet, event),
        }
    }
}
