//! Follows the order log, and writes what is derived from it: stints, outcomes, and the texts that orders are found by.
//! It runs behind the log, so that no order waits for it.

use std::{
    collections::{BTreeMap, HashMap},
    time::{Duration, Instant},
};

use super::{
    outcomes::{Closing, Outcome, OutcomeTable},
    samples,
    trails::StintTable,
};
use crate::{
    dispatch::{
        BareEvents, DispatchTable, ListKey, LogEvent, NextEvents, OrderLog, State,
        search::{OrderText, SegmentTable, Standing, TextTable},
    },
    events::EventKind,
    ids::{FleetId, OrderId},
    store::{Error, Result, Sql, Transaction},
};

const EVENTS_AT_ONCE: usize = 1_000;
const ORDERS_AT_ONCE: usize = 500;
const STEP_TIMEOUT: Duration = Duration::from_secs(10);
/// For how long a request helps with a backfill before it is refused.
const BACKFILL_PATIENCE: Duration = Duration::from_secs(2);

/// The fleets that have orders from before an upgrade still to record.
pub async fn fleets_to_backfill(sql: &Sql) -> Result<Vec<FleetId>> {
    let select = sqlx::query_scalar("SELECT fleet FROM trail_progress WHERE backfilled_to IS NOT NULL");
    Ok(select.fetch_all(sql.pool()).await?)
}

/// Where an order stands after some of its events.
#[derive(Clone, Copy)]
enum Progress {
    Open,
    Closed(Closing),
}

/// The orders whose text or outcome these events may have changed.
fn progress_after(events: &[LogEvent]) -> BTreeMap<&OrderId, Progress> {
    let mut orders = BTreeMap::new();
    for event in events {
        let progress = match event.kind {
            Some(EventKind::OrderState(state)) if !state.is_open() => {
                Progress::Closed(Closing { event_id: event.id, at_ms: event.steady_ms })
            }
            Some(EventKind::OrderState(State::Searching) | EventKind::OrderUpdated | EventKind::OrderReopened) => {
                Progress::Open
            }
            _ => continue,
        };
        orders.insert(&event.order_id, progress);
    }
    orders
}

/// How far one transaction followed the log.
struct Step {
    events: usize,
    is_at_end: bool,
}

/// One fleet's. It holds handles only.
pub struct Recorder {
    sql: Sql,
    fleet: FleetId,
    dispatches: DispatchTable,
    stints: StintTable,
    outcomes: OutcomeTable,
    texts: TextTable,
}

impl Recorder {
    pub fn new(sql: Sql, fleet: FleetId) -> Self {
        Self {
            dispatches: DispatchTable::new(sql.clone(), fleet.clone()),
            stints: StintTable::new(sql.clone(), fleet.clone()),
            outcomes: OutcomeTable { sql: sql.clone(), fleet: fleet.clone() },
            texts: TextTable::new(sql.clone(), fleet.clone()),
            sql,
            fleet,
        }
    }

    /// Returns once the records reflect every event that was committed before the call, with how many it followed.
    pub async fn follow_log(&self) -> Result<usize> {
        let mut followed = 0;
        loop {
            let step = Sql::within(STEP_TIMEOUT, Box::pin(self.follow_some())).await?;
            followed += step.events;
            if step.is_at_end {
                return Ok(followed);
            }
        }
    }

    /// The same, and also every order from before an upgrade. It fails soon if many of those are left.
    pub async fn record_every_order(&self) -> Result<()> {
        let started = Instant::now();
        while !self.backfill_some().await? {
            if started.elapsed() > BACKFILL_PATIENCE {
                return Err(Error::Backfilling);
            }
        }
        self.follow_log().await.map(drop)
    }

    async fn follow_some(&self) -> Result<Step> {
        let select = sqlx::query_scalar("SELECT followed_id FROM trail_progress WHERE fleet = $1").bind(&self.fleet);
        let followed_id: i64 = select.fetch_optional(self.sql.pool()).await?.unwrap_or(0);
        let log = OrderLog::new(self.sql.clone(), self.fleet.clone());
        let NextEvents { events, reached_id, is_caught_up, .. } =
            log.follow(followed_id, EVENTS_AT_ONCE, BareEvents::Skip).await?;
        if events.is_empty() {
            return Ok(Step { events: 0, is_at_end: true });
        }
        // An order may be ahead of these events. The ones that it is ahead by will then write it again.
        let progress = progress_after(&events);
        let ids: Vec<_> = progress.keys().copied().collect();
        let orders = self.dispatches.get_many(&ids).await?;
        let (mut texts, mut closed) = (Vec::new(), Vec::new());
        for order in &orders {
            match progress.get(&order.order_id) {
                Some(Progress::Closed(closing)) => {
                    texts.push(OrderText::of(order));
                    closed.push((order, *closing));
                }
                Some(Progress::Open) | None => texts.push(OrderText::of(order).still_open()),
            }
        }
        let outcomes = self.outcomes.work_out(&closed).await?;
        let on_time: HashMap<_, _> = outcomes.iter().map(|(_, outcome)| (outcome.id, outcome.on_time)).collect();
        let stints = self.stints.changed_by(&events, &on_time).await?;
        let was_reopened = |event: &&LogEvent| event.kind == Some(EventKind::OrderReopened);
        let reopened: Vec<_> = events.iter().filter(was_reopened).map(|event| &event.order_id).collect();

        let mut transaction = self.sql.begin().await?;
        let followed_meanwhile = self.stints.lock(&mut transaction).await?;
        if followed_meanwhile != followed_id {
            return Ok(Step { events: 0, is_at_end: followed_meanwhile >= reached_id && is_caught_up });
        }
        self.stints.save(&mut transaction, &stints).await?;
        self.outcomes.take_back(&mut transaction, &reopened).await?;
        let standings = self.texts.standing_of(&mut transaction, &ids).await?;
        self.save(&mut transaction, texts, outcomes, standings).await?;
        let advance = sqlx::query("UPDATE trail_progress SET followed_id = $2 WHERE fleet = $1");
        advance.bind(&self.fleet).bind(reached_id).execute(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(Step { events: events.len(), is_at_end: is_caught_up })
    }

    /// Records some of the orders from before an upgrade. Returns whether none was left.
    pub async fn backfill_some(&self) -> Result<bool> {
        let select = sqlx::query_scalar("SELECT backfilled_to FROM trail_progress WHERE fleet = $1").bind(&self.fleet);
        let backfilled_to: Option<Option<String>> = select.fetch_optional(self.sql.pool()).await?;
        let Some(after) = backfilled_to.flatten() else { return Ok(true) };
        Sql::within(STEP_TIMEOUT, Box::pin(self.backfill_after(&after))).await?;
        Ok(false)
    }

    async fn backfill_after(&self, after: &str) -> Result<()> {
        let page = self.outcomes.closings_after(after, ORDERS_AT_ONCE).await?;
        let ids: Vec<_> = page.keys().collect();
        let orders = self.dispatches.get_many(&ids).await?;
        let texts = orders.iter().map(OrderText::of).collect();
        let closed: Vec<_> = orders.iter().filter_map(|order| Some((order, (*page.get(&order.order_id)?)?))).collect();
        let outcomes = self.outcomes.work_out(&closed).await?;

        let mut transaction = self.stints.begin().await?;
        let advance = sqlx::query(
            "UPDATE trail_progress SET backfilled_to = NULLIF($3, '') WHERE fleet = $1 AND backfilled_to = $2",
        );
        let advance = advance.bind(&self.fleet).bind(after).bind(ids.last().map_or("", |id| id.as_str()));
        if advance.execute(&mut *transaction).await?.rows_affected() == 0 {
            return Ok(());
        }
        // What the log has written is newer than what was read here.
        let mut standings = self.texts.standing_of(&mut transaction, &ids).await?;
        standings.retain(|_, standing| *standing == Standing::Unwritten);
        self.save(&mut transaction, texts, outcomes, standings).await?;
        transaction.commit().await
    }

    /// Leaves out the orders that have no standing, since they have been erased.
    async fn save(
        &self,
        transaction: &mut Transaction,
        mut texts: Vec<OrderText<'_>>,
        mut outcomes: Vec<(&OrderId, Outcome<'_>)>,
        standings: HashMap<OrderId, Standing>,
    ) -> Result<()> {
        texts.retain(|text| standings.contains_key(text.order_id));
        outcomes.retain(|(order, _)| standings.contains_key(*order));
        let outcomes: Vec<_> = outcomes.into_iter().map(|(_, outcome)| outcome).collect();
        let new = texts.iter().filter(|text| standings[text.order_id] == Standing::Unwritten);
        let placed_ms: Vec<_> = new.map(|text| text.created_ms).collect();
        samples::count_placed(&self.sql, transaction, &self.fleet, &placed_ms).await?;
        self.outcomes.save(transaction, &outcomes).await?;
        self.texts.save(transaction, &texts, standings.into_values().collect()).await
    }

    /// Puts some closed orders into a segment of the search index.
    pub async fn index_some(&self) -> Result<()> {
        let segments = SegmentTable::new(self.sql.clone(), self.fleet.clone());
        let Some(draft) = segments.draft().await? else { return Ok(()) };
        segments.save(self.stints.begin().await?, draft).await
    }

    /// Takes out all that names some orders, which the transaction has deleted. Their figures stay for the report.
    pub async fn forget_orders(&self, transaction: &mut Transaction, orders: &[ListKey]) -> Result<()> {
        let ids: Vec<_> = orders.iter().map(|(_, id)| id.clone()).collect();
        self.stints.forget_orders(transaction, &ids).await?;
        self.texts.delete(transaction, orders).await
    }
}
