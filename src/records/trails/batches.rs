//! The SQL for the last few minutes' fixes. A row holds those of many riders, so a second of a large fleet is a few
//! hundred rows; and each rider is always in the same bucket, so a read goes through a small share of them.

use std::collections::BTreeSet;

use futures_util::TryStreamExt;

use super::Window;
use crate::{
    fleet::TrailFix,
    ids::FleetId,
    store::{Result, Sql, Transaction, as_one_value, json},
};

/// Stored rows depend on this, and on the hash.
const BUCKETS: usize = 256;
const ROWS_AT_ONCE: i64 = 1_000;

/// By the rider's 32-bit FNV-1a hash.
pub fn bucket_of(rider: &str) -> usize {
    let hash = rider.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    hash as usize % BUCKETS
}

/// Packed fixes, by bucket.
pub struct Batches(Vec<Vec<u8>>);

impl Batches {
    pub fn new() -> Self {
        Self(vec![Vec::new(); BUCKETS])
    }

    pub fn add(&mut self, rider: &str, fix: TrailFix) {
        fix.pack(rider, &mut self.0[bucket_of(rider)]);
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(Vec::is_empty)
    }
}

pub struct BatchTable {
    pub sql: Sql,
    pub fleet: FleetId,
}

impl BatchTable {
    pub async fn insert(&self, transaction: &mut Transaction, batches: &Batches, now_ms: i64) -> Result<()> {
        let (parts, bytes) = as_one_value(&batches.0);
        let parts = parts.into_iter().enumerate().map(|(bucket, (start, length))| (bucket, start, length));
        let rows: Vec<_> = parts.filter(|(.., length)| *length > 0).collect();
        let insert = "INSERT INTO trail_batches (fleet, bucket, written_ms, fixes)
            SELECT $2, CAST(value ->> 0 AS BIGINT), $3,
                substr($4, CAST(value ->> 1 AS INTEGER), CAST(value ->> 2 AS INTEGER))
            FROM {rows}";
        let insert = sqlx::query(self.sql.dialect(insert)).bind(json(&rows)).bind(self.fleet.as_str());
        insert.bind(now_ms).bind(bytes).execute(&mut **transaction).await?;
        Ok(())
    }

    /// In the order in which they came.
    pub async fn of_rider(&self, rider: &str) -> Result<Vec<TrailFix>> {
        let select = sqlx::query_scalar("SELECT fixes FROM trail_batches WHERE fleet = $1 AND bucket = $2 ORDER BY id");
        let select = select.bind(self.fleet.as_str()).bind(bucket_of(rider) as i64);
        let rows: Vec<Vec<u8>> = select.fetch_all(self.sql.pool()).await?;
        Ok(rows.iter().flat_map(|packed| TrailFix::unpack_of(rider, packed)).collect())
    }

    /// Each rider's fixes in its window, in the order in which they came.
    pub async fn in_windows(&self, windows: &[(&str, Window)]) -> Result<Vec<Vec<TrailFix>>> {
        let mut places_by_rider: foldhash::HashMap<&str, Vec<usize>> = foldhash::HashMap::default();
        for (place, (rider, _)) in windows.iter().enumerate() {
            places_by_rider.entry(rider).or_default().push(place);
        }
        let buckets: BTreeSet<_> = windows.iter().map(|(rider, _)| bucket_of(rider)).collect();
        let select = "SELECT fixes FROM trail_batches WHERE fleet = $2 AND bucket {in numbers} ORDER BY bucket, id";
        let select =
            sqlx::query_scalar::<_, Vec<u8>>(self.sql.dialect(select)).bind(json(&buckets)).bind(self.fleet.as_str());
        let (mut rows, mut fixes) = (select.fetch(self.sql.pool()), vec![Vec::new(); windows.len()]);
        while let Some(packed) = rows.try_next().await? {
            for (rider, fix) in TrailFix::unpack_all(&packed) {
                let places = places_by_rider.get(rider).into_iter().flatten();
                places.filter(|&&place| windows[place].1.contains(fix.at_ms)).for_each(|&place| fixes[place].push(fix));
            }
        }
        Ok(fixes)
    }

    /// The bucket with the oldest row, if that was written before a time.
    pub async fn oldest_bucket(&self, before_ms: i64) -> Result<Option<usize>> {
        let select =
            "SELECT bucket FROM trail_batches WHERE fleet = $1 AND written_ms < $2 ORDER BY written_ms LIMIT 1";
        let select = sqlx::query_scalar::<_, i64>(select).bind(self.fleet.as_str()).bind(before_ms);
        Ok(select.fetch_optional(self.sql.pool()).await?.map(|bucket| bucket as usize))
    }

    /// Deletes a bucket's oldest rows, and returns their packed fixes.
    pub async fn take(&self, transaction: &mut Transaction, bucket: usize) -> Result<Vec<u8>> {
        let delete = "DELETE FROM trail_batches WHERE id IN
            (SELECT id FROM trail_batches WHERE fleet = $1 AND bucket = $2 ORDER BY id LIMIT $3) RETURNING id, fixes";
        let delete = sqlx::query_as(delete).bind(self.fleet.as_str()).bind(bucket as i64).bind(ROWS_AT_ONCE);
        let mut rows: Vec<(i64, Vec<u8>)> = delete.fetch_all(&mut **transaction).await?;
        rows.sort_by_key(|(id, _)| *id);
        Ok(rows.into_iter().map(|(_, packed)| packed).collect::<Vec<_>>().concat())
    }
}
