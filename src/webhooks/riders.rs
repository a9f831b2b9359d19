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
    failure::{Failure, FailureKind, backoff},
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
const ROUNDS_BEFORE_GAP: usize = 4;

/// The messages still to be delivered, by rider. Gaps have no rider.
type Batch = HashMap<Option<RiderId>, VecDeque<Message>>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum OnFailure {
    Keep,
    Skip,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Delivery {
    /// The receiver has every message, or has been told of a gap.
    Done,
    /// The receiver is down or paused. The batch is read again later, and so loses any rider who is erased meanwhile.
    PutOff,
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
    let key = fleet.keys().lease(&format!("webhook:{}", cursor.destination.id()));
    let Some(lease) = Lease::acquire(cursor.deployment.redis(), key, LEASE).await? else { return Ok(()) };
    let follow = Box::pin(follow_stream(cursor, client, types, fleet, stop));
    lease.hold_during(async { fleet.deleted.run_until_cancelled(follow).await.unwrap_or(Ok(())) }).await
}

async fn follow_stream(
    cursor: &Cursor,
    client: &Client,
    types: &KindFilter,
    fleet: &Fleet,
    stop: &CancellationToken,
) -> Result<()> {
    let is_paused = || Sql::within(SQL_TIMEOUT, cursor.is_paused());
    if is_paused().await? {
        return Ok(());
    }
    let mut saved_id = Sql::within(SQL_TIMEOUT, cursor.stream_id()).await?.unwrap_or_default();
    let mut saved_at = Instant::now();
    let mut listener = fleet.events.listen(Scope::Everything, Some(saved_id)).await?;
    let is_wanted = |event: &Event| !event.is_about_an_order() && types.accepts(event.kind, event.family());
    loop {
        let (delivered_id, mut events) = (listener.cursor(), Vec::new());
        let read = listener.next(|event| events.extend(is_wanted(event).then(|| event.clone())));
        _ = stop.run_until_cancelled(timeout(SAVE_PERIOD, read)).await;
        let mut batch = Batch::new();
        for event in events {
            let message = Message::from_stream(fleet.id(), &event)?;
            batch.entry(event.rider).or_default().push_back(message);
        }
        if !batch.is_empty() && (is_paused().await? || deliver(cursor, client, batch).await? == Delivery::PutOff) {
            return Sql::within(SQL_TIMEOUT, cursor.save_stream_id(delivered_id)).await;
        }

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

async fn deliver(cursor: &Cursor, client: &Client, mut batch: Batch) -> Result<Delivery> {
    for round in 1..=ROUNDS_BEFORE_GAP {
        let Some(failure) = send_round(client, &mut batch, OnFailure::Keep).await else { return Ok(Delivery::Done) };
        record(cursor, &failure).await?;
        if Sql::within(SQL_TIMEOUT, cursor.is_paused()).await? {
            return Ok(Delivery::PutOff);
        }
        // The gap follows the last round at once, so that a receiver that has just come back is not told of one.
        let least_wait = if round < ROUNDS_BEFORE_GAP { backoff(round, LONGEST_BACKOFF) } else { Duration::ZERO };
        sleep(least_wait.max(failure.retry_after.unwrap_or_default())).await;
    }
    // A receiver that takes no gap either is down.
    if let Err(failure) = client.send(&Message::gap(&cursor.fleet, cursor.deployment.clock().now())).await {
        record(cursor, &failure).await?;
        sleep(backoff(ROUNDS_BEFORE_GAP, LONGEST_BACKOFF).max(failure.retry_after.unwrap_or_default())).await;
        return Ok(Delivery::PutOff);
    }
    while let Some(failure) = send_round(client, &mut batch, OnFailure::Skip).await {
        record(cursor, &failure).await?;
        if failure.kind == FailureKind::Gone {
            return Ok(Delivery::PutOff);
        }
        sleep(failure.silence().unwrap_or_default()).await;
    }
    Ok(Delivery::Done)
}

async fn record(cursor: &Cursor, failure: &Failure) -> Result<()> {
    let record = async {
        let mut transaction = cursor.begin().await?;
        cursor.record_failure(&mut transaction, failure).await?;
        transaction.commit().await
    };
    Sql::within(SQL_TIMEOUT, record).await
}

/// Tries each rider's messages in turn. If any failed, returns a 410, or else the one that asks for the longest wait.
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
    let stops_all = |failure: &Failure| failure.silence().is_some() || failure.kind == FailureKind::Gone;
    while !worst.lock().as_ref().is_some_and(stops_all)
        && let Some(message) = messages.front()
    {
        if let Err(failure) = client.send(message).await {
            let gravity = |failure: &Failure| (failure.kind == FailureKind::Gone, failure.retry_after);
            let mut worst = worst.lock();
            if worst.as_ref().is_none_or(|worst| gravity(worst) <= gravity(&failure)) {
                *worst = Some(failure);
            }
            if on_failure == OnFailure::Keep {
                return;
            }
        }
        messages.pop_front();
    }
}
