//! The order log: every order event, committed with its change. The timeline, `F/log` and webhooks read it.
//!
//! A writer takes ids from its fleet's row, which stays locked until it commits. So ids become visible in order, and a
//! reader that follows them misses none. No id is below its time in microseconds, so none returns after a restore.
//!
//! A deleted order's events may stay a while, bare, for webhooks. No other reader sees them.

/// A statement that gives rows for [`LogEvent::read_all`].
macro_rules! select_events {
    ($conditions:literal) => {
        concat!(
            "SELECT id, previous_id, order_id, type AS name, at_ms, steady_ms, rider_id, pass_reason, lat, lon,
            actor_role, actor_name, given_reason, data, edits FROM order_events WHERE ",
            $conditions
        )
    };
}

mod cursor;
mod event;
mod follow;
mod new_event;
mod news;
mod timeline;

use jiff::Timestamp;
use sqlx::AnyConnection;

use self::new_event::NewEvent;
pub use self::{
    cursor::{LogCursor, LostCursor},
    event::LogEvent,
    follow::{BareEvents, NextEvents},
    news::{News, NewsKind},
    timeline::TimelineStep,
};
use super::rules::Recorded;
use crate::{
    events::Draft,
    ids::{FleetId, OrderId},
    store::{Error, OnConflict, Result, Sql, Transaction, json},
};

pub struct LogPage {
    pub events: Vec<LogEvent>,
    /// Where to read on from.
    pub cursor: LogCursor,
}

struct Marks {
    /// The id of the newest event, even if that has been deleted.
    head: i64,
    /// The highest id that has expired.
    expired: i64,
}

#[derive(Clone)]
pub struct OrderLog {
    sql: Sql,
    fleet: FleetId,
}

impl OrderLog {
    pub fn new(sql: Sql, fleet: FleetId) -> Self {
        Self { sql, fleet }
    }

    /// Writes steps to the log, and returns the same events for the stream.
    pub(crate) async fn append(
        &self,
        transaction: &mut Transaction,
        steps: &[Recorded],
        now: Timestamp,
    ) -> Result<Vec<Draft>> {
        if steps.is_empty() {
            return Ok(Vec::new());
        }
        let (mut previous_id, last_id) = self.take_ids(transaction, steps.len() as i64, now).await?;
        let (mut rows, mut drafts) = (Vec::new(), Vec::new());
        for (recorded, id) in steps.iter().zip(last_id - steps.len() as i64 + 1..) {
            let (row, draft) = NewEvent::with_draft(recorded, id, previous_id);
            rows.push(row);
            drafts.push(draft);
            previous_id = id;
        }
        self.sql.insert(transaction, &self.fleet, &rows, OnConflict::Fail).await?;
        Ok(drafts)
    }

    /// Returns the id that was the newest, and the last of `count` new ones in a row.
    async fn take_ids(&self, transaction: &mut Transaction, count: i64, now: Timestamp) -> Result<(i64, i64)> {
        let take = "UPDATE fleets SET log_head_before = log_head, log_head = CASE WHEN log_head > $2 THEN log_head ELSE $2 END + $3
            WHERE id = $1 AND removal IS NULL RETURNING log_head_before, log_head";
        let take = sqlx::query_as(take).bind(self.fleet.as_str()).bind(now.as_microsecond()).bind(count);
        take.fetch_optional(&mut **transaction).await?.ok_or(Error::FleetDeleted)
    }

    /// The events after a cursor, or from the oldest that is kept.
    pub async fn read(&self, after: Option<LogCursor>, limit: usize) -> Result<Result<LogPage, LostCursor>> {
        let next = self.follow(after.map_or(0, |cursor| cursor.id), limit, BareEvents::Skip).await?;
        // Read after the events, so that none can have expired unnoticed.
        let expired = self.marks().await?.expired;
        let written_before = next.events.first().map_or(next.head, |first| first.previous_id);
        if let Some(Err(lost)) = after.map(|cursor| cursor.check(written_before, expired)) {
            return Ok(Err(lost));
        }
        Ok(Ok(LogPage { events: next.events, cursor: LogCursor::new(next.reached_id, expired) }))
    }

    /// Every event of some orders, by order and then oldest first.
    pub async fn of_orders(&self, connection: &mut AnyConnection, orders: &[String]) -> Result<Vec<LogEvent>> {
        let select = select_events!("fleet = $2 AND order_id {in list} AND erased_ms IS NULL ORDER BY order_id, id");
        let select = sqlx::query_as(self.sql.dialect(select)).bind(json(orders)).bind(self.fleet.as_str());
        LogEvent::read_all(select.fetch_all(connection).await?)
    }

    /// One order's events after an id.
    pub async fn of_order(&self, order: &OrderId, after_id: i64, limit: usize) -> Result<Vec<LogEvent>> {
        let select = sqlx::query_as(select_events!(
            "fleet = $1 AND order_id = $2 AND id > $3 AND erased_ms IS NULL ORDER BY id LIMIT $4"
        ));
        let select = select.bind(self.fleet.as_str()).bind(order.as_str()).bind(after_id).bind(limit as i64);
        LogEvent::read_all(select.fetch_all(self.sql.pool()).await?)
    }

    /// The ids of all of an order's events.
    pub async fn ids_of(&self, order: &OrderId) -> Result<Vec<i64>> {
        let select = sqlx::query_scalar("SELECT id FROM order_events WHERE fleet = $1 AND order_id = $2");
        Ok(select.bind(&self.fleet).bind(order).fetch_all(self.sql.pool()).await?)
    }

    /// Those of some events that are still kept, even if bare, in no order.
    pub async fn with_ids(&self, ids: &[i64]) -> Result<Vec<LogEvent>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let select = self.sql.dialect(select_events!("fleet = $2 AND id {in numbers}"));
        LogEvent::read_all(
            sqlx::query_as(select).bind(json(ids)).bind(self.fleet.as_str()).fetch_all(self.sql.pool()).await?,
        )
    }

    async fn marks(&self) -> Result<Marks> {
        let select = sqlx::query_as("SELECT log_head, log_expired FROM fleets WHERE id = $1").bind(self.fleet.as_str());
        let (head, expired) = select.fetch_one(self.sql.pool()).await?;
        Ok(Marks { head, expired })
    }

    /// Takes all that is personal out of some events, which deleting their orders then leaves in place.
    pub async fn keep_bare(&self, transaction: &mut Transaction, ids: &[i64], now: Timestamp) -> Result<()> {
        if ids.is_empty() {
            return Ok(());
        }
        let select = self.sql.dialect(select_events!("fleet = $2 AND id {in numbers}"));
        let select = sqlx::query_as(select).bind(json(ids)).bind(self.fleet.as_str());
        let events = LogEvent::read_all(select.fetch_all(&mut **transaction).await?)?;
        let update = "UPDATE order_events SET erased_ms = $3, data = $4, rider_id = NULL, lat = NULL, lon = NULL,
            actor_name = NULL, given_reason = NULL, edits = NULL WHERE fleet = $1 AND id = $2";
        for event in events {
            let update = sqlx::query(update).bind(self.fleet.as_str()).bind(event.id).bind(now.as_millisecond());
            update.bind(json(&event.bare_change())).execute(&mut **transaction).await?;
        }
        Ok(())
    }

    /// Deletes the events of orders that are being deleted, but for any that are kept bare.
    pub async fn delete(&self, transaction: &mut Transaction, orders: &[String]) -> Result<()> {
        let delete = "DELETE FROM order_events WHERE fleet = $2 AND order_id {in list} AND erased_ms IS NULL";
        let delete = sqlx::query(self.sql.dialect(delete)).bind(json(orders)).bind(self.fleet.as_str());
        delete.execute(&mut **transaction).await?;
        Ok(())
    }

    /// The same for orders that have been kept long enough, which a reader who has yet to see them is told of.
    pub async fn expire(&self, transaction: &mut Transaction, orders: &[String]) -> Result<()> {
        let select = self.sql.dialect("SELECT id FROM order_events WHERE fleet = $2 AND order_id {in list}");
        let select = sqlx::query_scalar(select).bind(json(orders)).bind(self.fleet.as_str());
        let ids: Vec<i64> = select.fetch_all(&mut **transaction).await?;
        self.delete(transaction, orders).await?;
        if let Some(highest) = ids.into_iter().max() {
            let mark = sqlx::query("UPDATE fleets SET log_expired = $2 WHERE id = $1 AND log_expired < $2");
            mark.bind(self.fleet.as_str()).bind(highest).execute(&mut **transaction).await?;
        }
        Ok(())
    }
}
