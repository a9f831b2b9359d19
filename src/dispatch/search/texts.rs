//! The SQL for the text that each order is found by. Its callers hold the lock of the fleet's records.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use super::SegmentTable;
use crate::{
    dispatch::{Dispatch, ListKey, State},
    ids::{FleetId, OrderId, RestaurantId},
    search_text::Haystack,
    store::{OnConflict, Result, Sql, Transaction, json, table_row},
};

table_row! {
    pub struct OrderText<'a> in "order_texts" {
        pub created_ms: i64,
        pub order_id: &'a OrderId,
        version: i64,
        segment: i64,
        outcome: Option<&'static str>,
        restaurant_id: Option<&'a RestaurantId>,
        haystack: String,
    }
}

impl<'a> OrderText<'a> {
    pub fn of(dispatch: &'a Dispatch) -> Self {
        let mut haystack = Haystack::default();
        haystack.add(dispatch.order_id.as_str());
        if let Some(details) = &dispatch.order.details {
            add_values(&mut haystack, &Value::Object(details.fields()));
        }
        Self {
            created_ms: dispatch.created_at.as_millisecond(),
            order_id: &dispatch.order_id,
            version: dispatch.version.into(),
            segment: 0,
            outcome: Some(dispatch.state).filter(|state| !state.is_open()).map(State::name),
            restaurant_id: dispatch.order.restaurant_id.as_ref(),
            haystack: haystack.into_text(),
        }
    }

    /// Keeps it out of segments, since it is going to be written again.
    #[must_use]
    pub fn still_open(self) -> Self {
        Self { outcome: None, ..self }
    }
}

/// The names of fields are left out, or `phone` would find every order.
fn add_values(haystack: &mut Haystack, value: &Value) {
    match value {
        Value::String(text) => haystack.add(text),
        Value::Number(number) => haystack.add(&number.to_string()),
        Value::Array(items) => items.iter().for_each(|item| add_values(haystack, item)),
        Value::Object(fields) => fields.values().for_each(|field| add_values(haystack, field)),
        Value::Null | Value::Bool(_) => (),
    }
}

/// What is held of an order's text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Unwritten,
    Unindexed,
    InSegment(i64),
}

impl Standing {
    fn of(segment: Option<i64>) -> Self {
        match segment {
            None => Self::Unwritten,
            Some(0) => Self::Unindexed,
            Some(id) => Self::InSegment(id),
        }
    }
}

pub struct TextTable {
    sql: Sql,
    fleet: FleetId,
}

impl TextTable {
    pub fn new(sql: Sql, fleet: FleetId) -> Self {
        Self { sql, fleet }
    }

    /// Of those of these orders that still exist.
    pub async fn standing_of(
        &self,
        transaction: &mut Transaction,
        orders: &[&OrderId],
    ) -> Result<HashMap<OrderId, Standing>> {
        let select = "SELECT order_id, (SELECT segment FROM order_texts WHERE fleet = $2
                AND created_ms = found.created_ms AND order_id = found.order_id)
            FROM {rows} CROSS JOIN {look up} dispatches AS found WHERE fleet = $2 AND order_id = value ->> 0 {for each row}";
        let keys: Vec<_> = orders.iter().map(|order| [order]).collect();
        let select = sqlx::query_as(self.sql.dialect(select)).bind(json(&keys)).bind(&self.fleet);
        let rows = select.fetch_all(&mut **transaction).await?;
        Ok(rows.into_iter().map(|(order, segment)| (order, Standing::of(segment))).collect())
    }

    /// `before` is the standing of the texts that these replace.
    pub async fn save(
        &self,
        transaction: &mut Transaction,
        texts: &[OrderText<'_>],
        before: Vec<Standing>,
    ) -> Result<()> {
        self.delete_segments(transaction, before).await?;
        self.sql.insert(transaction, &self.fleet, texts, OnConflict::Replace { key: "created_ms, order_id" }).await
    }

    /// Leaves nothing of these orders, here or in any segment.
    pub async fn delete(&self, transaction: &mut Transaction, orders: &[ListKey]) -> Result<()> {
        let delete =
            "DELETE FROM order_texts WHERE (fleet, created_ms, order_id) IN (SELECT fleet, created_ms, order_id
            FROM {rows} CROSS JOIN {look up} order_texts AS found
            WHERE fleet = $2 AND created_ms = CAST(value ->> 0 AS BIGINT) AND order_id = value ->> 1 {for each row})
            RETURNING segment";
        let delete = sqlx::query_scalar(self.sql.dialect(delete)).bind(json(orders)).bind(&self.fleet);
        let segments: Vec<Option<i64>> = delete.fetch_all(&mut **transaction).await?;
        self.delete_segments(transaction, segments.into_iter().map(Standing::of).collect()).await
    }

    async fn delete_segments(&self, transaction: &mut Transaction, standings: Vec<Standing>) -> Result<()> {
        let segment_of = |standing| if let Standing::InSegment(id) = standing { Some(id) } else { None };
        let segments: BTreeSet<_> = standings.into_iter().filter_map(segment_of).collect();
        for segment in segments {
            SegmentTable::new(self.sql.clone(), self.fleet.clone()).delete(transaction, segment).await?;
        }
        Ok(())
    }
}
