//! The SQL that writes one fleet's dispatches, and finds those that need work. `list.rs` has what staff ask for.

use std::collections::{BTreeMap, HashSet};

use jiff::Timestamp;

use super::{Dispatch, ListKey, State, stored};
use crate::{
    fleet::Settings,
    ids::{FleetId, OrderId, RiderId},
    store::{Error, Result, Sql, Transaction, json},
};

/// The `match_ms` of an order in the backlog.
const BACKLOG: i64 = 0;

macro_rules! insert_rows {
    ($on_conflict:literal) => {
        concat!(
            "INSERT INTO dispatches (fleet, order_id, state, holder, rider_id, needs_attention, created_ms, match_ms,
                wake_ms, free_ms, offline_ms, closed_ms, body, slot, joins_offer)
            SELECT $2, value ->> 0, value ->> 1, value ->> 2, value ->> 3, CAST(value ->> 4 AS INTEGER),
                CAST(value ->> 5 AS BIGINT), CAST(value ->> 6 AS BIGINT), CAST(value ->> 7 AS BIGINT),
                CAST(value ->> 8 AS BIGINT), CAST(value ->> 9 AS BIGINT), CAST(value ->> 10 AS BIGINT), value ->> 11,
                CAST(value ->> 12 AS INTEGER), CAST(value ->> 13 AS INTEGER)
            FROM {rows} WHERE true ON CONFLICT (fleet, order_id) ",
            $on_conflict
        )
    };
}

/// An order that has a rider, as far as its columns tell.
pub struct Held {
    pub order_id: OrderId,
    pub rider_id: RiderId,
    pub slot: i32,
    pub is_assigned: bool,
    pub offline_since: Option<Timestamp>,
}

#[derive(Clone)]
pub struct DispatchTable {
    pub(super) sql: Sql,
    pub(super) fleet: FleetId,
}

impl DispatchTable {
    pub async fn get(&self, id: &OrderId) -> Result<Option<Dispatch>> {
        let select = sqlx::query_scalar("SELECT body FROM dispatches WHERE fleet = $1 AND order_id = $2");
        let body: Option<String> =
            select.bind(self.fleet.as_str()).bind(id.as_str()).fetch_optional(self.sql.pool()).await?;
        body.as_deref().map(stored::decode).transpose()
    }

    /// Returns the ids of those that were not there already.
    pub(super) async fn insert(
        &self,
        transaction: &mut Transaction,
        new: &[&Dispatch],
        settings: &Settings,
    ) -> Result<HashSet<String>> {
        let rows: Vec<_> = new.iter().map(|dispatch| row(dispatch, stored::encode(dispatch), settings)).collect();
        let insert = sqlx::query_scalar(self.sql.dialect(insert_rows!("DO NOTHING RETURNING order_id")));
        let inserted = insert.bind(json(&rows)).bind(self.fleet.as_str()).fetch_all(&mut **transaction).await?;
        Ok(inserted.into_iter().collect())
    }

    /// Locks rows in the order of their ids, so that no two writers can deadlock. Returns their bodies.
    pub(super) async fn lock(
        &self,
        transaction: &mut Transaction,
        ids: &[&OrderId],
    ) -> Result<BTreeMap<OrderId, String>> {
        if ids.is_empty() {
            return Ok(BTreeMap::new());
        }
        let select = "SELECT order_id, body FROM dispatches WHERE fleet = $2 AND order_id {in list}
            ORDER BY order_id {for update}";
        let select = sqlx::query_as(self.sql.dialect(select)).bind(json(ids)).bind(self.fleet.as_str());
        let rows: Vec<(String, String)> = select.fetch_all(&mut **transaction).await?;
        rows.into_iter().map(|(id, body)| Ok((id.parse().map_err(Error::malformed)?, body))).collect()
    }

    /// Writes back locked dispatches, each with its new body.
    pub(super) async fn update(
        &self,
        transaction: &mut Transaction,
        changed: Vec<(&Dispatch, String)>,
        settings: &Settings,
    ) -> Result<()> {
        if changed.is_empty() {
            return Ok(());
        }
        let update = insert_rows!(
            "DO UPDATE SET state = excluded.state, holder = excluded.holder, rider_id = excluded.rider_id,
                needs_attention = excluded.needs_attention, match_ms = excluded.match_ms, wake_ms = excluded.wake_ms,
                free_ms = excluded.free_ms, offline_ms = excluded.offline_ms, closed_ms = excluded.closed_ms,
                body = excluded.body, slot = excluded.slot, joins_offer = excluded.joins_offer"
        );
        let rows: Vec<_> = changed.into_iter().map(|(dispatch, body)| row(dispatch, body, settings)).collect();
        sqlx::query(self.sql.dialect(update))
            .bind(json(&rows))
            .bind(self.fleet.as_str())
            .execute(&mut **transaction)
            .await?;
        Ok(())
    }

    pub(super) async fn clear_holders(&self, transaction: &mut Transaction, ids: &[&OrderId]) -> Result<()> {
        if !ids.is_empty() {
            let clear = self.sql.dialect("UPDATE dispatches SET holder = NULL WHERE fleet = $2 AND order_id {in list}");
            sqlx::query(clear).bind(json(ids)).bind(self.fleet.as_str()).execute(&mut **transaction).await?;
        }
        Ok(())
    }

    /// Those of them that exist and can be read, with no lock.
    pub(super) async fn get_many(&self, ids: &[&OrderId]) -> Result<Vec<Dispatch>> {
        self.bodies_for("SELECT body FROM dispatches WHERE fleet = $2 AND order_id {in list}", ids).await
    }

    pub(super) async fn holders_of(&self, ids: &[&OrderId]) -> Result<Vec<RiderId>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let select = self.sql.dialect("SELECT holder FROM dispatches WHERE fleet = $2 AND order_id {in list}");
        let holders: Vec<Option<String>> =
            sqlx::query_scalar(select).bind(json(ids)).bind(self.fleet.as_str()).fetch_all(self.sql.pool()).await?;
        Ok(holders.iter().flatten().filter_map(|id| id.parse().ok()).collect())
    }

    /// The offers and orders that these riders hold, with no lock.
    pub(super) async fn held_by(&self, riders: &[&RiderId]) -> Result<Vec<Dispatch>> {
        self.bodies_for("SELECT body FROM dispatches WHERE fleet = $2 AND holder {in list}", riders).await
    }

    async fn bodies_for(&self, select: &'static str, ids: &[impl serde::Serialize + Sync]) -> Result<Vec<Dispatch>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let select = sqlx::query_scalar(self.sql.dialect(select)).bind(json(ids)).bind(self.fleet.as_str());
        Ok(stored::decode_readable(&select.fetch_all(self.sql.pool()).await?))
    }

    /// The open offers that these riders hold.
    pub(super) async fn offers_to(&self, riders: &[&RiderId]) -> Result<Vec<(OrderId, RiderId)>> {
        if riders.is_empty() {
            return Ok(Vec::new());
        }
        let select = "SELECT order_id, holder FROM dispatches WHERE fleet = $2 AND holder {in list} AND state = $3";
        let select = sqlx::query_as(self.sql.dialect(select)).bind(json(riders)).bind(self.fleet.as_str());
        let rows: Vec<(String, String)> = select.bind(State::Offered.name()).fetch_all(self.sql.pool()).await?;
        Ok(rows.iter().filter_map(|(order, rider)| Some((order.parse().ok()?, rider.parse().ok()?))).collect())
    }

    /// Those whose time to be matched has come, and that are not in the backlog.
    pub(super) async fn new_to_matcher(&self, now: Timestamp, limit: usize) -> Result<Vec<Dispatch>> {
        let select = "SELECT body FROM dispatches WHERE fleet = $1 AND match_ms > $2 AND match_ms <= $3
            ORDER BY match_ms, created_ms, order_id LIMIT $4";
        let select = sqlx::query_scalar(select).bind(self.fleet.as_str()).bind(BACKLOG).bind(now.as_millisecond());
        Ok(stored::decode_readable(&select.bind(limit as i64).fetch_all(self.sql.pool()).await?))
    }

    /// A page, oldest first, and where the next begins if there may be one.
    pub(super) async fn backlog(
        &self,
        (created_ms, id): &ListKey,
        limit: usize,
    ) -> Result<(Vec<Dispatch>, Option<ListKey>)> {
        let select = "SELECT body FROM dispatches WHERE fleet = $1 AND match_ms = $2
            AND (created_ms, order_id) > ($3, $4) ORDER BY created_ms, order_id LIMIT $5";
        let select = sqlx::query_scalar(select).bind(self.fleet.as_str()).bind(BACKLOG).bind(created_ms).bind(id);
        let bodies: Vec<String> = select.bind(limit as i64).fetch_all(self.sql.pool()).await?;
        let page = stored::decode_readable(&bodies);
        let next = page.last().filter(|_| bodies.len() == limit).map(Dispatch::list_key);
        Ok((page, next))
    }

    /// Those that have passed a deadline, longest ago first.
    pub(super) async fn past_deadline(&self, now: Timestamp, limit: usize) -> Result<Vec<OrderId>> {
        let select = "SELECT order_id FROM dispatches WHERE wake_ms <= $2 AND fleet = $1 ORDER BY wake_ms LIMIT $3";
        let select = sqlx::query_scalar(select).bind(self.fleet.as_str()).bind(now.as_millisecond()).bind(limit as i64);
        let ids: Vec<String> = select.fetch_all(self.sql.pool()).await?;
        Ok(ids.iter().filter_map(|id| id.parse().ok()).collect())
    }

    /// Those whose rider is expected to be free, and available, between two times. Soonest first.
    pub(super) async fn finishing(&self, [from, to]: [Timestamp; 2], limit: usize) -> Result<Vec<Dispatch>> {
        let select = "SELECT body FROM dispatches
            CROSS JOIN riders WHERE riders.fleet = $1 AND riders.id = holder AND status = 'available' AND suspended = 0
            AND handing_over = '' AND dispatches.fleet = $1 AND free_ms BETWEEN $2 AND $3 ORDER BY free_ms LIMIT $4";
        let select =
            sqlx::query_scalar(select).bind(self.fleet.as_str()).bind(from.as_millisecond()).bind(to.as_millisecond());
        Ok(stored::decode_readable(&select.bind(limit as i64).fetch_all(self.sql.pool()).await?))
    }

    /// A page of the orders that have a rider, in the order of those riders' ids and then of slots.
    pub(super) async fn held(&self, (rider, slot): &(String, i32), limit: usize) -> Result<Vec<Held>> {
        let select = "SELECT order_id, holder, slot, state, offline_ms FROM dispatches
            WHERE fleet = $1 AND holder IS NOT NULL AND (holder, slot) > ($2, $3) ORDER BY holder, slot LIMIT $4";
        let select = sqlx::query_as(select).bind(self.fleet.as_str()).bind(rider).bind(slot).bind(limit as i64);
        let rows: Vec<(String, String, i32, String, Option<i64>)> = select.fetch_all(self.sql.pool()).await?;
        let read = |(order_id, holder, slot, state, offline_ms): (String, String, i32, String, Option<i64>)| {
            Ok(Held {
                order_id: order_id.parse().map_err(Error::malformed)?,
                rider_id: holder.parse().map_err(Error::malformed)?,
                slot,
                is_assigned: state == State::Assigned.name(),
                offline_since: offline_ms.and_then(|at_ms| Timestamp::from_millisecond(at_ms).ok()),
            })
        };
        rows.into_iter().map(read).collect()
    }
}

/// The values for `insert_rows`. All but the body are derived from it, to be searched and constrained.
fn row<'a>(dispatch: &'a Dispatch, body: String, settings: &Settings) -> impl serde::Serialize + use<'a> {
    let in_ms = |time: Option<Timestamp>| time.map(Timestamp::as_millisecond);
    let match_ms = match dispatch.state {
        State::Searching if dispatch.is_in_backlog => Some(BACKLOG),
        State::Searching => Some(dispatch.first_look_at(settings).as_millisecond()),
        _ => None,
    };
    let assignment = dispatch.assignment.as_ref();
    let offline_since = assignment.and_then(|assignment| assignment.offline_since);
    (
        &dispatch.order_id,
        dispatch.state,
        dispatch.holder(),
        dispatch.rider_id(),
        u8::from(!dispatch.attention.is_empty()),
        dispatch.created_at.as_millisecond(),
        match_ms,
        in_ms(dispatch.next_deadline(settings)),
        in_ms(dispatch.rider_free_at(settings)),
        in_ms(offline_since),
        in_ms(dispatch.closed_at()),
        body,
        assignment.map_or(0, |assignment| assignment.slot),
        u8::from(assignment.is_some_and(|assignment| assignment.joins_offer)),
    )
}
