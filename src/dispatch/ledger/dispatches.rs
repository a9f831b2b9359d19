//! The SQL that writes one fleet's dispatches, and finds those that need work. `list.rs` has what staff ask for.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::{Any, Executor};

use super::{ListKey, list_key, stored};
use crate::{
    dispatch::{
        estimates::{Conditions, delivery},
        matching::pressing_ms,
        order::{Dispatch, State, StopAction, asking, deadlines},
    },
    ids::{FleetId, OrderId, RestaurantId, RiderId},
    spatial::Position,
    store::{Error, OnConflict, Result, Sql, Transaction, from_row, json, report_unreadable, table_row},
};

/// The `match_ms` of an order in the backlog.
pub const BACKLOG: i64 = 0;

table_row! {
    /// All but the body are derived from it, to be searched and constrained.
    struct DispatchRow<'a> in "dispatches" {
        order_id: &'a OrderId,
        state: &'static str,
        holder: Option<&'a RiderId>,
        rider_id: Option<&'a RiderId>,
        restaurant_id: Option<&'a RestaurantId>,
        offer_id: Option<&'a String>,
        needs_attention: i32,
        needs_review: i32,
        awaited_stop: Option<String>,
        created_ms: i64,
        match_ms: Option<i64>,
        wake_ms: Option<i64>,
        offline_ms: Option<i64>,
        closed_ms: Option<i64>,
        deliver_by_ms: Option<i64>,
        is_behind: i32,
        pressing_ms: Option<i64>,
        unmeasured: Option<i32>,
        body: String,
    }
}

impl<'a> DispatchRow<'a> {
    fn of(dispatch: &'a Dispatch, Conditions { settings, speeds, .. }: &Conditions) -> Self {
        let in_ms = |time: Option<Timestamp>| time.map(Timestamp::as_millisecond);
        let match_ms = match dispatch.state {
            State::Searching if dispatch.is_in_backlog => Some(BACKLOG),
            State::Searching => Some(asking::first_look_at(dispatch, settings).as_millisecond()),
            _ => None,
        };
        Self {
            order_id: &dispatch.order_id,
            state: dispatch.state.name(),
            holder: dispatch.holder(),
            rider_id: dispatch.rider_id(),
            restaurant_id: dispatch.order.restaurant_id.as_ref(),
            offer_id: dispatch.offer_id(),
            needs_attention: i32::from(!dispatch.attention.is_empty()),
            needs_review: i32::from(!dispatch.doorstep.review.is_empty()),
            awaited_stop: AwaitedStop::of(dispatch).as_ref().map(json),
            created_ms: dispatch.created_at.as_millisecond(),
            match_ms,
            wake_ms: in_ms(deadlines::next_deadline(dispatch, settings)),
            offline_ms: in_ms(dispatch.assignment.as_ref().and_then(|assignment| assignment.offline_since)),
            closed_ms: in_ms(dispatch.closed_at()),
            deliver_by_ms: in_ms(dispatch.order.window.by),
            is_behind: i32::from(
                dispatch.assignment.as_ref().is_some_and(|assignment| assignment.is_behind == Some(true)),
            ),
            pressing_ms: pressing_ms(dispatch),
            unmeasured: (dispatch.route.is_none() && delivery::can_be_measured(&dispatch.order, settings, speeds))
                .then_some(1),
            body: stored::encode(dispatch),
        }
    }
}

/// A dispatch that has yet to be decoded.
pub struct BodyRow {
    pub order_id: OrderId,
    body: String,
}

from_row!(BodyRow { order_id, body });

impl BodyRow {
    /// One that cannot be read is reported, and must not hold up the rest.
    pub fn read(&self) -> Option<Dispatch> {
        stored::decode(&self.body)
            .inspect_err(|error| report_unreadable("dispatches", self.order_id.as_str(), error))
            .ok()
    }
}

pub(super) fn readable(rows: &[BodyRow]) -> Vec<Dispatch> {
    rows.iter().filter_map(BodyRow::read).collect()
}

/// An order's next stop, while its rider has yet to arrive there.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct AwaitedStop {
    pub stop: StopAction,
    pub position: Position,
}

impl AwaitedStop {
    fn of(order: &Dispatch) -> Option<Self> {
        let stop = order.next_stop().filter(|stop| order.doorstep.arrivals.at(*stop).is_none())?;
        Some(Self { stop, position: order.place_of(stop)? })
    }
}

/// An order that has a rider, as far as its columns tell.
pub struct Held {
    pub order_id: OrderId,
    pub holder: RiderId,
    state: String,
    offline_ms: Option<i64>,
    awaited_stop: Option<String>,
    deliver_by_ms: Option<i64>,
    is_behind: i32,
}

from_row!(Held { order_id, holder, state, offline_ms, awaited_stop, deliver_by_ms, is_behind });

impl Held {
    pub fn is_assigned(&self) -> bool {
        self.state == State::Assigned.name()
    }

    pub fn awaited_stop(&self) -> Option<AwaitedStop> {
        let read = serde_json::from_str(self.awaited_stop.as_ref()?);
        read.inspect_err(|_| {
            report_unreadable("dispatches", self.order_id.as_str(), &Error::malformed("its next stop"));
        })
        .ok()
    }

    pub fn deliver_by(&self) -> Option<Timestamp> {
        Timestamp::from_millisecond(self.deliver_by_ms?).ok()
    }

    /// Whether its trip's plan has it delivered after that.
    pub fn is_behind(&self) -> bool {
        self.is_behind != 0
    }

    pub fn offline_since(&self) -> Option<Timestamp> {
        Timestamp::from_millisecond(self.offline_ms?).ok()
    }
}

/// A page of the backlog, oldest first.
pub struct BacklogPage {
    pub orders: Vec<Dispatch>,
    /// Where the next begins, if there may be one.
    pub next: Option<ListKey>,
}

#[derive(Clone)]
pub struct DispatchTable {
    pub(super) sql: Sql,
    pub(super) fleet: FleetId,
}

impl DispatchTable {
    pub fn new(sql: Sql, fleet: FleetId) -> Self {
        Self { sql, fleet }
    }

    pub async fn get(&self, id: &OrderId) -> Result<Option<Dispatch>> {
        let select = sqlx::query_scalar("SELECT body FROM dispatches WHERE fleet = $1 AND order_id = $2");
        let body: Option<String> = select.bind(&self.fleet).bind(id).fetch_optional(self.sql.pool()).await?;
        body.as_deref().map(stored::decode).transpose()
    }

    /// Those of them that exist and can be read.
    pub async fn get_many(&self, ids: &[&OrderId]) -> Result<Vec<Dispatch>> {
        Ok(readable(&self.rows(self.sql.pool(), ids).await?))
    }

    /// A rider's offers and open orders.
    pub async fn held_by(&self, rider: &RiderId) -> Result<Vec<Dispatch>> {
        let select = sqlx::query_as("SELECT order_id, body FROM dispatches WHERE fleet = $1 AND holder = $2");
        let mut orders = readable(&select.bind(&self.fleet).bind(rider).fetch_all(self.sql.pool()).await?);
        orders.sort_by_key(list_key);
        Ok(orders)
    }

    pub async fn list(&self, query: &super::ListQuery) -> Result<Vec<Dispatch>> {
        Ok(readable(&query.run(&self.sql, &self.fleet).await?))
    }

    pub async fn count(&self, state: State) -> Result<i64> {
        let select = sqlx::query_scalar("SELECT COUNT(*) FROM dispatches WHERE fleet = $1 AND state = $2");
        Ok(select.bind(&self.fleet).bind(state.name()).fetch_one(self.sql.pool()).await?)
    }

    pub(super) async fn rows(&self, from: impl Executor<'_, Database = Any>, ids: &[&OrderId]) -> Result<Vec<BodyRow>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let select = self.sql.dialect("SELECT order_id, body FROM dispatches WHERE fleet = $2 AND order_id {in list}");
        Ok(sqlx::query_as(select).bind(json(ids)).bind(&self.fleet).fetch_all(from).await?)
    }

    pub(super) async fn save(
        &self,
        transaction: &mut Transaction,
        orders: &[&Dispatch],
        conditions: &Conditions<'_>,
    ) -> Result<()> {
        let rows: Vec<_> = orders.iter().map(|order| DispatchRow::of(order, conditions)).collect();
        self.sql.insert(transaction, &self.fleet, &rows, OnConflict::Replace { key: "order_id" }).await
    }

    pub(super) async fn holders_of(&self, ids: &[&OrderId]) -> Result<Vec<RiderId>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let select = self.sql.dialect("SELECT holder FROM dispatches WHERE fleet = $2 AND order_id {in list}");
        let select = sqlx::query_scalar(select).bind(json(ids)).bind(&self.fleet);
        let holders: Vec<Option<RiderId>> = select.fetch_all(self.sql.pool()).await?;
        Ok(holders.into_iter().flatten().collect())
    }

    /// Those whose time to be matched has come, and that are not in the backlog.
    pub(in crate::dispatch) async fn new_to_matcher(&self, now: Timestamp, limit: usize) -> Result<Vec<Dispatch>> {
        let select = "SELECT order_id, body FROM dispatches WHERE fleet = $1 AND match_ms > $2 AND match_ms <= $3
            ORDER BY match_ms, created_ms, order_id {limit} $4";
        let select =
            sqlx::query_as(self.sql.dialect(select)).bind(&self.fleet).bind(BACKLOG).bind(now.as_millisecond());
        Ok(readable(&select.bind(limit as i64).fetch_all(self.sql.pool()).await?))
    }

    pub(in crate::dispatch) async fn backlog(&self, (created_ms, id): &ListKey, limit: usize) -> Result<BacklogPage> {
        let select = "SELECT order_id, body FROM dispatches WHERE fleet = $1 AND match_ms = $2
            AND (created_ms, order_id) > ($3, $4) ORDER BY created_ms, order_id {limit} $5";
        let select = sqlx::query_as(self.sql.dialect(select)).bind(&self.fleet).bind(BACKLOG).bind(created_ms).bind(id);
        let rows = select.bind(limit as i64).fetch_all(self.sql.pool()).await?;
        let orders = readable(&rows);
        let next = orders.last().filter(|_| rows.len() == limit).map(list_key);
        Ok(BacklogPage { orders, next })
    }

    /// See [`crate::dispatch::matching::OrderSource::pressing`].
    pub(in crate::dispatch) async fn most_pressing(&self, now: Timestamp, limit: usize) -> Result<Vec<Dispatch>> {
        let select = "SELECT * FROM (SELECT order_id, body FROM dispatches WHERE fleet = $1 AND pressing_ms = 0
                ORDER BY pressing_ms, created_ms {limit} $3) AS by_priority
            UNION ALL SELECT * FROM (SELECT order_id, body FROM dispatches WHERE fleet = $1 AND pressing_ms > $2
                ORDER BY pressing_ms, created_ms {limit} $3) AS by_deadline";
        let select =
            sqlx::query_as(self.sql.dialect(select)).bind(&self.fleet).bind(now.as_millisecond()).bind(limit as i64);
        Ok(readable(&select.fetch_all(self.sql.pool()).await?))
    }

    /// Those that the matcher is looking at, in the backlog or not.
    pub(in crate::dispatch) async fn searching(&self, now: Timestamp, limit: usize) -> Result<Vec<Dispatch>> {
        let select = "SELECT order_id, body FROM dispatches WHERE fleet = $1 AND match_ms <= $2 LIMIT $3";
        let select = sqlx::query_as(select).bind(&self.fleet).bind(now.as_millisecond()).bind(limit as i64);
        Ok(readable(&select.fetch_all(self.sql.pool()).await?))
    }

    /// Some whose way to the door the roads have yet to be asked about.
    pub(in crate::dispatch) async fn unmeasured(&self, limit: usize) -> Result<Vec<Dispatch>> {
        let select = "SELECT order_id, body FROM dispatches WHERE fleet = $1 AND unmeasured = 1 LIMIT $2";
        Ok(readable(&sqlx::query_as(select).bind(&self.fleet).bind(limit as i64).fetch_all(self.sql.pool()).await?))
    }

    /// Those that have passed a deadline, longest ago first.
    pub(in crate::dispatch) async fn past_deadline(&self, now: Timestamp, limit: usize) -> Result<Vec<OrderId>> {
        let select = "SELECT order_id FROM dispatches WHERE wake_ms <= $2 AND fleet = $1 ORDER BY wake_ms {limit} $3";
        let select = sqlx::query_scalar(self.sql.dialect(select))
            .bind(&self.fleet)
            .bind(now.as_millisecond())
            .bind(limit as i64);
        Ok(select.fetch_all(self.sql.pool()).await?)
    }

    /// A page of the orders that have a rider, in the order of those riders' ids and then of their own.
    pub(in crate::dispatch) async fn held(&self, after: Option<&Held>, limit: usize) -> Result<Vec<Held>> {
        let select = "SELECT order_id, holder, state, offline_ms, awaited_stop, deliver_by_ms, is_behind FROM dispatches
            WHERE fleet = $1 AND holder IS NOT NULL AND (holder, order_id) > ($2, $3) ORDER BY holder, order_id {limit} $4";
        let (rider, order) = after.map_or(("", ""), |last| (last.holder.as_str(), last.order_id.as_str()));
        let select =
            sqlx::query_as(self.sql.dialect(select)).bind(&self.fleet).bind(rider).bind(order).bind(limit as i64);
        Ok(select.fetch_all(self.sql.pool()).await?)
    }
}
