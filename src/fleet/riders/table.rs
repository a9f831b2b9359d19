//! The SQL for one fleet's riders.

use std::collections::BTreeMap;

use sqlx::{FromRow, Row, any::AnyRow};

use super::{ChosenStatus, Contact, ContactTable, LastPosition, RiderProfile};
use crate::{
    fleet::{Rider, Traits},
    ids::{self, FleetId, RiderId, Tag},
    store::{Result, Sql, Transaction, json},
};

/// A statement that gives [`RiderProfile`]s. It names their columns, so that a later migration can add others while it runs.
macro_rules! with_columns {
    ($before:literal, $after:literal) => {
        concat!(
            $before,
            " id, version, status, suspended, available_until_ms, lapsed_at_ms, traits, dispatch, last_seen_ms,
                last_position, changed_at_ms, deleted_at_ms, capacity, max_size, missed_offers, handing_over ",
            $after
        )
    };
}

impl FromRow<'_, AnyRow> for RiderProfile {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        let last_position: Option<String> = row.try_get("last_position")?;
        Ok(Self {
            id: row.try_get::<&str, _>("id")?.parse().map_err(sqlx::Error::decode)?,
            version: row.try_get("version")?,
            chosen: row.try_get::<&str, _>("status")?.parse().unwrap_or(ChosenStatus::Unavailable),
            suspended: row.try_get::<i32, _>("suspended")? != 0,
            available_until_ms: row.try_get("available_until_ms")?,
            missed_offers: row.try_get::<i32, _>("missed_offers")?.try_into().map_err(sqlx::Error::decode)?,
            lapsed_at_ms: row.try_get("lapsed_at_ms")?,
            last_position: last_position.and_then(|json| serde_json::from_str(&json).ok()),
            traits: Traits::from_stored(row.try_get("traits")?),
            capacity: row.try_get::<Option<i32>, _>("capacity")?.and_then(|capacity| capacity.try_into().ok()),
            max_size: row.try_get::<Option<i32>, _>("max_size")?.and_then(|size| size.try_into().ok()),
            dispatch: row.try_get("dispatch")?,
            handing_over: ids::split(row.try_get("handing_over")?).map_err(sqlx::Error::decode)?,
            last_seen_ms: row.try_get("last_seen_ms")?,
            changed_at_ms: row.try_get("changed_at_ms")?,
            deleted_at_ms: row.try_get("deleted_at_ms")?,
        })
    }
}

#[derive(Clone)]
pub struct ProfileTable {
    sql: Sql,
    fleet: FleetId,
}

impl ProfileTable {
    pub(in crate::fleet) fn new(sql: Sql, fleet: FleetId) -> Self {
        Self { sql, fleet }
    }

    pub(super) fn contacts(&self) -> ContactTable {
        ContactTable::new(self.sql.clone(), self.fleet.clone())
    }

    /// Takes back the row that [`Self::lock`] has just made for a rider who does not exist.
    pub(super) async fn delete(&self, transaction: &mut Transaction, id: &RiderId) -> Result<()> {
        let delete = sqlx::query("DELETE FROM riders WHERE fleet = $1 AND id = $2");
        delete.bind(self.fleet.as_str()).bind(id.as_str()).execute(&mut **transaction).await?;
        Ok(())
    }

    pub(super) async fn begin(&self) -> Result<Transaction> {
        self.sql.begin().await
    }

    pub async fn get(&self, id: &RiderId) -> Result<Option<RiderProfile>> {
        let select = sqlx::query_as(with_columns!("SELECT", "FROM riders WHERE fleet = $1 AND id = $2"));
        Ok(select.bind(self.fleet.as_str()).bind(id.as_str()).fetch_optional(self.sql.pool()).await?)
    }

    /// Of these riders, those who have a row.
    pub(super) async fn among(&self, ids: &[RiderId]) -> Result<Vec<RiderProfile>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let select = with_columns!("SELECT", "FROM riders WHERE fleet = $2 AND id {in list}");
        let select = sqlx::query_as(self.sql.dialect(select)).bind(json(ids)).bind(self.fleet.as_str());
        Ok(select.fetch_all(self.sql.pool()).await?)
    }

    /// Of these riders, those about whom anything has ever been decided.
    pub async fn changed_among(&self, ids: &[RiderId]) -> Result<Vec<RiderProfile>> {
        Ok(self.among(ids).await?.into_iter().filter(|profile| profile.version > 0).collect())
    }

    /// A page of the riders who have a row and have not been deleted, in the order of their ids.
    pub(super) async fn contacts_after(&self, id: &str, limit: usize) -> Result<Vec<(RiderId, Contact)>> {
        let select = "SELECT id, name, phone FROM riders
            LEFT JOIN rider_contacts ON rider_contacts.fleet = $1 AND rider_id = id
            WHERE riders.fleet = $1 AND id > $2 AND (deleted_at_ms IS NULL OR last_seen_ms > deleted_at_ms)
            ORDER BY id LIMIT $3";
        let rows =
            sqlx::query_as(select).bind(&self.fleet).bind(id).bind(limit as i64).fetch_all(self.sql.pool()).await?;
        Ok(rows.into_iter().map(|(id, name, phone)| (id, Contact { name, phone })).collect())
    }

    /// Of these riders, those who have a shift's end, a capacity or a size, or have let an offer lapse.
    pub async fn limited_among(&self, ids: &[&RiderId]) -> Result<Vec<RiderProfile>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let select = with_columns!(
            "SELECT",
            "FROM riders WHERE fleet = $2 AND id {in list}
            AND COALESCE(available_until_ms, lapsed_at_ms, capacity, max_size) IS NOT NULL"
        );
        let select = sqlx::query_as(self.sql.dialect(select)).bind(json(ids)).bind(self.fleet.as_str());
        Ok(select.fetch_all(self.sql.pool()).await?)
    }

    /// Some of the riders who have a shift's end or a size.
    pub async fn with_limits(&self, limit: usize) -> Result<Vec<RiderProfile>> {
        let select = with_columns!(
            "SELECT",
            "FROM riders WHERE fleet = $1 AND COALESCE(available_until_ms, max_size) IS NOT NULL LIMIT $2"
        );
        Ok(sqlx::query_as(select).bind(self.fleet.as_str()).bind(limit as i64).fetch_all(self.sql.pool()).await?)
    }

    /// A page of the riders about whom anything has ever been decided, in the order of their ids.
    pub(in crate::fleet) async fn changed_after(&self, id: &str, limit: usize) -> Result<Vec<RiderProfile>> {
        let select =
            with_columns!("SELECT", "FROM riders WHERE fleet = $1 AND id > $2 AND version > 0 ORDER BY id LIMIT $3");
        let select = sqlx::query_as(select).bind(self.fleet.as_str()).bind(id).bind(limit as i64);
        Ok(select.fetch_all(self.sql.pool()).await?)
    }

    /// The ids of some riders who have a vehicle or a tag.
    pub(in crate::fleet) async fn holders_of(&self, name: &Tag, limit: usize) -> Result<Vec<String>> {
        // `replace` finds text in both databases, with no wildcards to escape.
        let select = "SELECT id FROM riders
            WHERE fleet = $1 AND replace(',' || traits || ',', $2, '') <> ',' || traits || ',' LIMIT $3";
        let select = sqlx::query_scalar(select).bind(self.fleet.as_str()).bind(format!(",{name},")).bind(limit as i64);
        Ok(select.fetch_all(self.sql.pool()).await?)
    }

    /// Locks riders' rows until the transaction ends, creating those that are missing.
    pub async fn lock(
        &self,
        transaction: &mut Transaction,
        mut ids: Vec<&RiderId>,
    ) -> Result<BTreeMap<RiderId, RiderProfile>> {
        if ids.is_empty() {
            return Ok(BTreeMap::new());
        }
        // Every writer locks in this order, so none can deadlock.
        ids.sort();
        ids.dedup();
        let rows: Vec<_> = ids.into_iter().map(|id| [id]).collect();
        let lock = with_columns!(
            "INSERT INTO riders (fleet, id) SELECT $2, value ->> 0 FROM {rows} WHERE true
            ON CONFLICT (fleet, id) DO UPDATE SET version = riders.version RETURNING",
            ""
        );
        let lock = sqlx::query_as(self.sql.dialect(lock)).bind(json(&rows)).bind(self.fleet.as_str());
        let profiles: Vec<RiderProfile> = lock.fetch_all(&mut **transaction).await?;
        Ok(profiles.into_iter().map(|profile| (profile.id.clone(), profile)).collect())
    }

    /// Gives locked profiles their next version, and writes them back. Queue them for the relay too.
    pub async fn save(&self, transaction: &mut Transaction, profiles: &mut [RiderProfile], now_ms: i64) -> Result<()> {
        if profiles.is_empty() {
            return Ok(());
        }
        for profile in profiles.iter_mut() {
            profile.version += 1;
            profile.changed_at_ms = now_ms;
        }
        let upsert =
            "INSERT INTO riders (fleet, id, version, status, suspended, available_until_ms, lapsed_at_ms, traits,
                dispatch, last_seen_ms, last_position, changed_at_ms, deleted_at_ms, capacity, missed_offers, handing_over,
                max_size)
            SELECT $2, value ->> 'id', CAST(value ->> 'version' AS BIGINT), value ->> 'chosen',
                CAST(CAST(value ->> 'suspended' AS BOOLEAN) AS INTEGER), CAST(value ->> 'available_until_ms' AS BIGINT),
                CAST(value ->> 'lapsed_at_ms' AS BIGINT), value ->> 'traits', value ->> 'dispatch',
                CAST(value ->> 'last_seen_ms' AS BIGINT), value ->> 'last_position',
                CAST(value ->> 'changed_at_ms' AS BIGINT), CAST(value ->> 'deleted_at_ms' AS BIGINT),
                CAST(value ->> 'capacity' AS INTEGER), CAST(value ->> 'missed_offers' AS INTEGER),
                value ->> 'handing_over', CAST(value ->> 'max_size' AS INTEGER)
            FROM {rows} WHERE true
            ON CONFLICT (fleet, id) DO UPDATE SET version = excluded.version, status = excluded.status,
                suspended = excluded.suspended, available_until_ms = excluded.available_until_ms,
                lapsed_at_ms = excluded.lapsed_at_ms, traits = excluded.traits, dispatch = excluded.dispatch,
                last_seen_ms = excluded.last_seen_ms, last_position = excluded.last_position,
                changed_at_ms = excluded.changed_at_ms, deleted_at_ms = excluded.deleted_at_ms,
                capacity = excluded.capacity, missed_offers = excluded.missed_offers,
                handing_over = excluded.handing_over, max_size = excluded.max_size";
        let upsert = sqlx::query(self.sql.dialect(upsert)).bind(json(profiles)).bind(self.fleet.as_str());
        upsert.execute(&mut **transaction).await?;
        Ok(())
    }

    /// Gives riders a row before Redis forgets them, so that one who has only ever pinged still exists while offline.
    pub(in crate::fleet) async fn remember_silent(&self, riders: &[Rider]) -> Result<()> {
        let mut rows: Vec<_> = riders
            .iter()
            .filter(|rider| rider.seen_ms > 0)
            .map(|rider| (&rider.id, rider.seen_ms, LastPosition::of(rider)))
            .collect();
        // Every writer locks riders in this order.
        rows.sort_by_key(|(id, ..)| *id);
        // A rider who has been deleted meanwhile leaves no position behind.
        let upsert = "INSERT INTO riders (fleet, id, last_seen_ms, last_position)
            SELECT $2, value ->> 0, CAST(value ->> 1 AS BIGINT), value ->> 2 FROM {rows} WHERE true
            ON CONFLICT (fleet, id) DO UPDATE SET last_seen_ms = excluded.last_seen_ms, last_position = excluded.last_position
            WHERE excluded.last_seen_ms > COALESCE(riders.deleted_at_ms, 0)";
        let upsert = sqlx::query(self.sql.dialect(upsert)).bind(json(&rows)).bind(self.fleet.as_str());
        self.sql.write(upsert).await.map(drop)
    }
}
