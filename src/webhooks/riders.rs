//! Sends rider and zone events from a fleet's stream, a batch at a time. Each rider's events go in order.

use std::{
    collections::{HashMap, VecDeque},
    time::{Duration, Instant},
};

use futures_util::{StreamExt, stream};
use parking_lot::Mutex;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::{
    client::{Client, REQUESTS_PER_SENDER},
    cursor::{Cursor, SQL_TIMEOUT},
    failure::{Failure, backoff},
    message::Message,
};
use crate::{
    events::{Event, KindFilter, Scope},
    fleet::Fleet,
    ids::RiderId,
    store::{Lease, Result, Sql},
};

const LEASE: Duration = Duration::from_secs(5);
const SAVE_PERIOD: Duration = Duration::from_secs(1);
const LONGEST_BACKOFF: Duration = Duration::from_secs(10);
/// After this many rounds, events that the receiver will not take give way to a gap.
const ROUNDS_BEFORE_GAP: usize = 3;

/// The messages still to be delivered, by rider. Gaps have no rider.
type Batch = HashMap<Option<RiderId>, VecDeque<Message>>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum OnFailure {
    Keep,
    Skip,
}

pub async fn start_from_now_if_new(cursor: &Cursor, fleet: &Fleet) -> Result<()> {
    if cursor.stream_id().await?.is_none() {
        let now = fleet.events.listen(Scope::Everything, None).await?.cursor();
        cursor.save_stream_id(now).await?;
    }
    Ok(())
}

pub async fn send(
    cursor: &Cursor,
    client: &Client,
    types: &KindFilter,
    fleet: &Fleet,
    stop: &CancellationToken,
) -> Result<()> {
    if stop.is_cancelled() {
        return Ok(());
    }
    let key = fleet.keys().lease(&format!("webhook:{}", cursor.destination));
    let Some(lease) = Lease::acquire(cursor.deployment.redis(), key, LEASE).await? else { return Ok(()) };
    let outcome = tokio::select! {
        outcome = Box::pin(follow_stream(cursor, client, types, fleet, stop)) => outcome,
        () = fleet.deleted.cancelled() => Ok(()),
        () = lease.keep(|| ()) => return Ok(()),
    };
    outcome.and(lease.release().await)
}

async fn follow_stream(
    cursor: &Cursor,
    client: &Client,
    types: &KindFilter,
    fleet: &Fleet,
    stop: &CancellationToken,
) -> Result<()> {
    let mut saved_id = Sql::within(SQL_TIMEOUT, cursor.stream_id()).await?.unwrap_or_default();
    let mut saved_at = Instant::now();
    let mut listener = fleet.events.listen(Scope::Everything, Some(saved_id)).await?;
    let is_wanted = |event: &Event| !event.is_about_an_order() && types.accepts(event.kind, event.family());
    loop {
        let mut events = Vec::new();
        let read = listener.next(|event| events.extend(is_wanted(event).then(|| event.clone())));
        _ = stop.run_until_cancelled(timeout(SAVE_PERIOD, read)).await;
        let mut batch = Batch::new();
        for event in events {
            let message = Message::from_stream(fleet.id(), &event)?;
            batch.entry(event.rider).or_default().push_back(message);
        }
        deliver(cursor, client, batch).await?;

        let is_stopping = stop.is_cancelled();
        if listener.cursor() != saved_id && (is_stopping || saved_at.elapsed() >= SAVE_PERIOD) {
            (saved_id, saved_at) = (listener.cursor(), Instant::now());
            Sql::within(SQL_TIMEOUT, cursor.save_stream_id(saved_id)).await?;
        }
        if is_stopping {
            return Ok(());
        }
    }
}

/// Returns once the receiver has every message, or has been told of a gap. One that takes no gap either is down, and
/// is waited for.
async fn deliver(cursor: &Cursor, client: &Client, mut batch: Batch) -> Result<()> {
    let (mut rounds, mut on_failure) = (0, OnFailure::Keep);
    while let Some(failure) = send_round(client, &mut batch, on_failure).await {
        rounds += 1;
        let record = async {
            let mut transaction = cursor.begin().await?;
            cursor.record_error(&mut transaction, &failure.description).await?;
            transaction.commit().await
        };
        Sql::within(SQL_TIMEOUT, record).await?;
        if batch.is_empty() {
            break;
        }
        sleep(backoff(rounds, LONGEST_BACKOFF).max(failure.retry_after.unwrap_or_default())).await;
        // One more round first, so that a receiver that has just come back is not told of a gap.
        if rounds >= ROUNDS_BEFORE_GAP && on_failure == OnFailure::Keep {
            let Some(failure) = send_round(client, &mut batch, OnFailure::Keep).await else { break };
            sleep(failure.retry_after.unwrap_or_default()).await;
            match client.send(&Message::gap(&cursor.fleet, cursor.deployment.clock().now())).await {
                Ok(()) => on_failure = OnFailure::Skip,
                Err(failure) => sleep(failure.retry_after.unwrap_or_default()).await,
            }
        }
    }
    Ok(())
}

/// Tries each rider's messages in turn. Returns the failure that asks for the longest wait, if any failed.
async fn send_round(client: &Client, batch: &mut Batch, on_failure: OnFailure) -> Option<Failure> {
    let worst: Mutex<Option<Failure>> = Mutex::default();
    let mut riders = Vec::new();
    for messages in batch.values_mut() {
        riders.push(send_in_order(client, messages, on_failure, &worst));
    }
    stream::iter(riders).buffer_unordered(REQUESTS_PER_SENDER).count().await;
    batch.retain(|_, messages| !messages.is_empty());
    worst.into_inner()
}

async fn send_in_order(
    client: &Client,
    messages: &mut VecDeque<Message>,
    on_failure: OnFailure,
    worst: &Mutex<Option<Failure>>,
) {
    let is_paused = || worst.lock().as_ref().is_some_and(|failure| failure.pause().is_some());
    while !is_paused()
        && let Some(message) = messages.front()
    {
        if let Err(failure) = client.send(message).await {
            let mut worst = worst.lock();
            if worst.as_ref().is_none_or(|worst| worst.retry_after <= failure.retry_after) {
                *worst = Some(failure);
            }
            if on_failure == OnFailure::Keep {
                return;
            }
        }
        messages.pop_front();
    }
}
