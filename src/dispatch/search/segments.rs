//! The SQL for segments: making, reading and deleting them.

use std::collections::HashMap;

use sqlx::AnyConnection;

use super::{postings, terms};
use crate::{
    ids::FleetId,
    store::{Result, Sql, Transaction, as_one_value, from_row, json, off_thread},
};

const ORDERS_PER_SEGMENT: i64 = 4_096;
/// A segment takes the newest of twice as many as it holds. So the oldest, which retention is deleting a few at a time,
/// are not indexed again after each deletion.
const LEAST_TO_INDEX: i64 = 2 * ORDERS_PER_SEGMENT;

/// Those that have enough closed orders outside segments, and no older ones still to come.
pub async fn fleets_to_index(sql: &Sql) -> Result<Vec<FleetId>> {
    let select = "SELECT fleet FROM trail_progress WHERE backfilled_to IS NULL AND (SELECT created_ms FROM order_texts
        WHERE fleet = trail_progress.fleet AND segment = 0 AND outcome IS NOT NULL
        ORDER BY created_ms LIMIT 1 OFFSET $1) IS NOT NULL";
    Ok(sqlx::query_scalar(select).bind(LEAST_TO_INDEX - 1).fetch_all(sql.pool()).await?)
}

pub(super) struct Segment {
    pub id: i64,
    /// When its first and its last order were created.
    pub first_ms: i64,
    pub last_ms: i64,
}

from_row!(Segment { id, first_ms, last_ms });

struct ClosedText {
    created_ms: i64,
    order_id: String,
    version: i64,
    outcome: String,
    restaurant_id: Option<String>,
    haystack: String,
}

from_row!(ClosedText { created_ms, order_id, version, outcome, restaurant_id, haystack });

/// A segment that has yet to be saved.
pub struct Draft {
    first_ms: i64,
    last_ms: i64,
    times: Vec<u8>,
    /// The key and the version of each text, as JSON.
    members: String,
    buckets: Vec<Vec<u8>>,
}

impl Draft {
    /// `texts` are oldest first.
    fn of(texts: &[ClosedText]) -> Option<Self> {
        let (first_ms, last_ms) = (texts.first()?.created_ms, texts.last()?.created_ms);
        let members: Vec<_> = texts.iter().map(|text| (text.created_ms, &text.order_id, text.version)).collect();
        let terms =
            texts.iter().map(|text| terms::of_order(&text.haystack, &text.outcome, text.restaurant_id.as_deref()));
        Some(Self {
            first_ms,
            last_ms,
            times: postings::encode_rising(texts.iter().map(|text| text.created_ms.abs_diff(first_ms))),
            members: json(&members),
            buckets: postings::encode_buckets(terms),
        })
    }
}

pub struct SegmentTable {
    sql: Sql,
    fleet: FleetId,
}

impl SegmentTable {
    pub fn new(sql: Sql, fleet: FleetId) -> Self {
        Self { sql, fleet }
    }

    /// Of the newest closed orders that are in none. It takes no lock.
    pub async fn draft(&self) -> Result<Option<Draft>> {
        let select = "SELECT created_ms, order_id, version, outcome, restaurant_id, haystack
            FROM order_texts {by index} order_texts_unindexed {and no other}
            WHERE fleet = $1 AND segment = 0 AND outcome IS NOT NULL ORDER BY created_ms DESC, order_id DESC LIMIT $2";
        let select = sqlx::query_as(self.sql.dialect(select)).bind(&self.fleet).bind(ORDERS_PER_SEGMENT);
        let mut texts: Vec<ClosedText> = select.fetch_all(self.sql.pool()).await?;
        texts.reverse();
        Ok(off_thread(move || Draft::of(&texts)).await)
    }

    /// Commits, unless one of its texts has changed. `transaction` holds the lock of the fleet's records.
    pub async fn save(&self, mut transaction: Transaction, draft: Draft) -> Result<()> {
        let insert = "INSERT INTO search_segments (fleet, id, first_ms, last_ms, times)
            SELECT $1, COALESCE(MAX(id), 0) + 1, $2, $3, $4 FROM search_segments WHERE fleet = $1 RETURNING id";
        let insert = sqlx::query_scalar(insert).bind(&self.fleet).bind(draft.first_ms).bind(draft.last_ms);
        let id: i64 = insert.bind(draft.times).fetch_one(&mut *transaction).await?;

        // An upsert finds each row by its key in both databases, whatever their planners make of a join.
        let join = "INSERT INTO order_texts (fleet, created_ms, order_id, version, segment, haystack)
            SELECT $2, created_ms, order_id, version, $3, '' FROM {rows} CROSS JOIN {look up} order_texts AS found
            WHERE fleet = $2 AND created_ms = CAST(value ->> 0 AS BIGINT) AND order_id = value ->> 1
                AND version = CAST(value ->> 2 AS BIGINT) AND segment < 1 {for each row}
            ON CONFLICT (fleet, created_ms, order_id) DO UPDATE SET segment = excluded.segment";
        let join = sqlx::query(self.sql.dialect(join)).bind(draft.members).bind(&self.fleet).bind(id);
        if join.execute(&mut *transaction).await?.rows_affected() != ORDERS_PER_SEGMENT as u64 {
            return Ok(());
        }

        let (parts, bytes) = as_one_value(&draft.buckets);
        let rows: Vec<_> =
            parts.into_iter().enumerate().map(|(bucket, (start, length))| (bucket, start, length)).collect();
        let insert = "INSERT INTO search_postings (fleet, segment, bucket, postings)
            SELECT $2, $3, CAST(value ->> 0 AS BIGINT),
                substr($4, CAST(value ->> 1 AS INTEGER), CAST(value ->> 2 AS INTEGER))
            FROM {rows}";
        let insert = sqlx::query(self.sql.dialect(insert)).bind(json(&rows)).bind(&self.fleet).bind(id);
        insert.bind(bytes).execute(&mut *transaction).await?;
        transaction.commit().await
    }

    /// Its orders stay searchable, and join another in time.
    pub(super) async fn delete(&self, transaction: &mut Transaction, id: i64) -> Result<()> {
        let statements = [
            "UPDATE order_texts SET segment = 0 WHERE fleet = $1 AND segment = $2
                AND created_ms >= (SELECT first_ms FROM search_segments WHERE fleet = $1 AND id = $2)
                AND created_ms <= (SELECT last_ms FROM search_segments WHERE fleet = $1 AND id = $2)",
            "DELETE FROM search_postings WHERE fleet = $1 AND segment = $2",
            "DELETE FROM search_segments WHERE fleet = $1 AND id = $2",
        ];
        for statement in statements {
            sqlx::query(statement).bind(&self.fleet).bind(id).execute(&mut **transaction).await?;
        }
        Ok(())
    }

    pub(super) async fn all(&self, connection: &mut AnyConnection) -> Result<Vec<Segment>> {
        let select = sqlx::query_as("SELECT id, first_ms, last_ms FROM search_segments WHERE fleet = $1");
        Ok(select.bind(&self.fleet).fetch_all(connection).await?)
    }

    /// The rows with these segments and buckets.
    pub(super) async fn buckets(
        &self,
        connection: &mut AnyConnection,
        keys: &[(i64, i64)],
    ) -> Result<HashMap<(i64, i64), Vec<u8>>> {
        let select = "SELECT segment, bucket, postings FROM {rows} CROSS JOIN {look up} search_postings AS found
            WHERE fleet = $2 AND segment = CAST(value ->> 0 AS BIGINT) AND bucket = CAST(value ->> 1 AS BIGINT)
            {for each row}";
        let rows =
            sqlx::query_as(self.sql.dialect(select)).bind(json(keys)).bind(&self.fleet).fetch_all(connection).await?;
        Ok(rows.into_iter().map(|(segment, bucket, postings)| ((segment, bucket), postings)).collect())
    }

    /// When the orders at some places of each segment were created, in no order.
    pub(super) async fn times_at(
        &self,
        connection: &mut AnyConnection,
        places: &HashMap<i64, Vec<u64>>,
    ) -> Result<Vec<i64>> {
        if places.is_empty() {
            return Ok(Vec::new());
        }
        let select = "SELECT id, first_ms, times FROM search_segments WHERE fleet = $2 AND id {in numbers}";
        let select = sqlx::query_as(self.sql.dialect(select)).bind(json(&places.keys().collect::<Vec<_>>()));
        let rows: Vec<(i64, i64, Vec<u8>)> = select.bind(&self.fleet).fetch_all(connection).await?;
        let mut created_ms = Vec::new();
        for (id, first_ms, times) in rows {
            let since_first_ms = postings::decode_rising(&times)?;
            let wanted = places[&id].iter().filter_map(|&place| since_first_ms.get(place as usize));
            created_ms.extend(wanted.map(|&ms| first_ms.saturating_add_unsigned(ms)));
        }
        Ok(created_ms)
    }
}
