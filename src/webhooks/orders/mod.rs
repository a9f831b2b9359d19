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
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use tokio::{sync::Notify, task::JoinSet, time::sleep};
use tokio_util::sync::CancellationToken;

pub use self::progress::fleets_due;
use self::{
    progress::Progress,
    queue::{Queue, Unsent},
};
use super::{
    client::Client,
    cursor::{Cursor, SQL_TIMEOUT},
    message::Message,
};
use crate::{
    dispatch::{LogEvent, OrderLog},
    events::KindFilter,
    store::{Error, Result, Sql},
};

const POLL: Duration = Duration::from_millis(20);
/// About how much is sent twice after a crash.
const SAVE_PERIOD: Duration = Duration::from_millis(500);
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
            while let Some(attempt) = self.queue.lock().start_next() {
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
                is_due.then(|| queue.take_changes(self.cursor.now_ms()))
            };
            if let Some(changes) = changes {
                saved_at = Instant::now();
                let is_still_sender = Sql::within(SQL_TIMEOUT, progress.save(&self.cursor, &changes)).await?;
                if changes.is_last || !is_still_sender {
                    return Ok(());
                }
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
        // Read before the events, so that none can lie between those and the head.
        let head = if room > 0 { self.log.head().await? } else { read_id };
        if head <= read_id {
            return Ok(());
        }
        let page = self.log.after(read_id, room).await?;
        let last_id = page.last().map_or(read_id, |last| last.id);
        let read_id = if page.len() == room { last_id } else { last_id.max(head) };

        let wanted: Vec<_> = page.iter().filter(|event| self.wants(event)).collect();
        let orders: Vec<_> = wanted.iter().map(|event| order_of(event)).collect();
        let held_up = progress::orders_with_retries(&self.cursor, &orders).await?;
        let free = wanted.into_iter().filter(|event| !held_up.contains(order_of(event)));
        let events = free.map(|event| self.unsent(event)).collect();
        self.queue.lock().add_new_events(events, read_id);
        Ok(())
    }

    async fn load_retries(&self) -> Result<()> {
        let (read_id, room, known) = {
            let queue = self.queue.lock();
            (queue.read_id(), queue.room_for_retries(), queue.retries_held())
        };
        if room == 0 {
            return Ok(());
        }
        let mut retries = progress::due_retries(&self.cursor, read_id, room + known).await?;
        retries.retain(|retry| !self.queue.lock().holds_retry(retry.event_id));
        let ids: Vec<_> = retries.iter().map(|retry| retry.event_id).collect();
        let events: HashMap<_, _> = self.log.with_ids(&ids).await?.into_iter().map(|event| (event.id, event)).collect();

        let mut queue = self.queue.lock();
        for retry in retries {
            match events.get(&retry.event_id) {
                Some(event) if self.wants(event) => queue.add_retry(self.unsent(event), retry),
                Some(event) => queue.pass_retry(retry.event_id, order_of(event).into(), self.cursor.now_ms()),
                None => queue.forget_retry(retry.event_id),
            }
        }
        Ok(())
    }

    fn wants(&self, event: &LogEvent) -> bool {
        self.types.accepts(event.name.parse().ok(), event.name.split('.').next().unwrap_or_default())
    }

    fn unsent(&self, event: &LogEvent) -> Unsent {
        Unsent { id: event.id, order: order_of(event).into(), message: Message::from_log(&self.cursor.fleet, event) }
    }
}

fn order_of(event: &LogEvent) -> &str {
    event.text("order_id").unwrap_or_default()
}
