//! The catalog's SQL, which is also the cache's origin.

use std::{
    collections::HashMap,
    fmt::Display,
    sync::{Arc, PoisonError, RwLock},
    time::Duration,
};

use compact_str::CompactString;
use futures_util::future::BoxFuture;
use jiff::Timestamp;
use serde_json::value::to_raw_value;

use super::{Kind, Restaurant, ZoneRecord, cache_key};
use crate::{
    cache::{Loaded, Origin},
    ids,
    spatial::{Position, Zone},
    store::{Error, LooseText, Result, Sql, json, off_thread},
};

/// The longest that each kind stays fresh. Zones seldom change, and cost more to load.
const FRESH_FOR: [Duration; 2] = [Duration::from_mins(5), Duration::from_mins(30)];
/// A row that changed lately may well change again: it stays fresh for as long as it has been unchanged, or for this.
const JUST_CHANGED_FRESH_FOR: Duration = Duration::from_secs(15);
/// The length of a database outage that cached reads ride out.
const STALE_FOR: Duration = Duration::from_hours(1);
const MISSING_FOR: Duration = Duration::from_secs(5);

const NOT_TEXT: &str = "is not UTF-8";

/// A row of the log: its version, kind and id.
pub type LogCursor = (i64, String, String);

pub struct Tables {
    sql: Sql,
    /// The version at which each cache key last changed, as far as this instance has followed the log.
    changed_at: RwLock<HashMap<CompactString, i64>>,
}

/// Names a row that another program wrote and Nearhand cannot use.
fn unusable<'a>(kind: Kind, id: &'a str, column: &'a str) -> impl Fn(&dyn Display) -> Error + 'a {
    move |cause| Error::malformed(format!("{} `{id}`: {column} {cause}", kind.singular()))
}

impl Tables {
    pub fn new(sql: Sql) -> Self {
        Self { sql, changed_at: RwLock::default() }
    }

    pub async fn restaurants(&self, ids: &[&str]) -> Result<Vec<Result<Restaurant>>> {
        type Row = (String, LooseText, f64, f64, i32, Option<f64>, LooseText, LooseText);
        let select = "SELECT id, CAST(name AS {loose}), lat, lon, CAST(open AS INTEGER), rating,
            CAST(tags AS {loose}), CAST(zone_ids AS {loose}) FROM restaurants WHERE id {in list}";
        let rows: Vec<Row> =
            sqlx::query_as(self.sql.dialect(select)).bind(json(ids)).fetch_all(self.sql.pool()).await?;
        let read = |(id, name, lat, lon, open, rating, tags, zone_ids): Row| {
            let bad = |column| unusable(Kind::Restaurants, &id, column);
            let text = |column, text: LooseText| text.checked().map_err(|_| bad(column)(&NOT_TEXT));
            Ok(Restaurant {
                position: Position::reported(lat, lon).map_err(|error| bad(error.field())(&error))?,
                tags: ids::split(&text("tags", tags)?).map_err(|error| bad("tags")(&error))?,
                zone_ids: ids::split(&text("zone_ids", zone_ids)?).map_err(|error| bad("zone_ids")(&error))?,
                id: id.parse().map_err(|error| bad("id")(&error))?,
                open: open != 0,
                name: text("name", name)?,
                rating,
            })
        };
        Ok(rows.into_iter().map(read).collect())
    }

    pub async fn zones(&self, ids: &[&str]) -> Result<Vec<Result<Zone>>> {
        type Row = (String, LooseText, LooseText, i32);
        let select = "SELECT id, CAST(name AS {loose}), CAST(geometry AS {loose}), CAST(active AS INTEGER)
            FROM zones WHERE id {in list}";
        let rows: Vec<Row> =
            sqlx::query_as(self.sql.dialect(select)).bind(json(ids)).fetch_all(self.sql.pool()).await?;
        let read = |(id, name, geometry, active): Row| {
            let bad = |column| unusable(Kind::Zones, &id, column);
            let text = |column, text: LooseText| text.checked().map_err(|_| bad(column)(&NOT_TEXT));
            let name = text("name", name)?;
            let area = Arc::new(text("geometry", geometry)?.parse().map_err(|error| bad("geometry")(&error))?);
            Ok(Zone { id: id.parse().map_err(|error| bad("id")(&error))?, name, active: active != 0, area })
        };
        Ok(off_thread(move || rows.into_iter().map(read).collect()).await)
    }

    pub async fn put_restaurants(&self, restaurants: &[Restaurant]) -> Result<()> {
        let rows = last_of_each(restaurants, |restaurant| restaurant.id.as_str()).map(|restaurant| {
            let Restaurant { id, name, position, open, rating, tags, zone_ids } = restaurant;
            (id, name, position.lat(), position.lon(), u8::from(*open), rating, ids::join(tags), ids::join(zone_ids))
        });
        let upsert = "INSERT INTO restaurants (id, name, lat, lon, open, rating, tags, zone_ids)
            SELECT value ->> 0, value ->> 1, CAST(value ->> 2 AS DOUBLE PRECISION), CAST(value ->> 3 AS DOUBLE PRECISION),
                CAST(value ->> 4 AS INTEGER) = 1, CAST(value ->> 5 AS DOUBLE PRECISION), value ->> 6, value ->> 7
            FROM {rows} WHERE true
            ON CONFLICT (id) DO UPDATE SET name = excluded.name, lat = excluded.lat, lon = excluded.lon,
                open = excluded.open, rating = excluded.rating, tags = excluded.tags, zone_ids = excluded.zone_ids";
        self.sql.write(sqlx::query(self.sql.dialect(upsert)).bind(json(&rows.collect::<Vec<_>>()))).await.map(drop)
    }

    pub async fn put_zones(&self, zones: &[Zone]) -> Result<()> {
        let rows = last_of_each(zones, |zone| zone.id.as_str())
            .map(|zone| (&zone.id, &zone.name, json(&zone.area.to_geojson()), u8::from(zone.active)));
        let upsert = "INSERT INTO zones (id, name, geometry, active)
            SELECT value ->> 0, value ->> 1, value ->> 2, CAST(value ->> 3 AS INTEGER) = 1 FROM {rows} WHERE true
            ON CONFLICT (id) DO UPDATE SET name = excluded.name, geometry = excluded.geometry, active = excluded.active";
        self.sql.write(sqlx::query(self.sql.dialect(upsert)).bind(json(&rows.collect::<Vec<_>>()))).await.map(drop)
    }

    pub async fn delete(&self, kind: Kind, id: &str) -> Result<bool> {
        let delete = ["DELETE FROM restaurants WHERE id = $1", "DELETE FROM zones WHERE id = $1"][kind as usize];
        Ok(self.sql.write(sqlx::query(delete).bind(id)).await? > 0)
    }

    /// Records a change, as the triggers do.
    pub async fn touch(&self, kind: Kind, id: &str) -> Result<()> {
        let touch = sqlx::query("INSERT INTO catalog_touched VALUES ($1, $2)").bind(kind.singular()).bind(id);
        self.sql.write(touch).await.map(drop)
    }

    pub async fn log_after(&self, (version, kind, id): &LogCursor, limit: usize) -> Result<Vec<LogCursor>> {
        let select = "SELECT version, kind, CAST(id AS {loose}) AS text FROM catalog_log
            WHERE (version, kind, id) > ($1, $2, $3) ORDER BY version, kind, id LIMIT $4";
        let select = sqlx::query_as(self.sql.dialect(select)).bind(version).bind(kind).bind(id).bind(limit as i64);
        let rows: Vec<(i64, String, LooseText)> = select.fetch_all(self.sql.pool()).await?;
        Ok(rows.into_iter().map(|(version, kind, id)| (version, kind, id.into())).collect())
    }

    /// The cache keys of the rows that changed last.
    pub async fn latest_keys(&self, limit: usize) -> Result<Vec<String>> {
        let select =
            "SELECT CAST(kind || ':' || id AS {loose}) FROM catalog_log WHERE id <> '' ORDER BY version DESC LIMIT $1";
        let keys: Vec<LooseText> =
            sqlx::query_scalar(self.sql.dialect(select)).bind(limit as i64).fetch_all(self.sql.pool()).await?;
        Ok(keys.into_iter().map(String::from).collect())
    }

    pub fn note_change(&self, key: &str, version: i64) {
        self.changed_at.write().unwrap_or_else(PoisonError::into_inner).insert(key.into(), version);
    }

    async fn load_key(&self, key: &str) -> Result<Loaded> {
        let (singular, id) = key.split_once(':').unwrap_or_default();
        let select = "SELECT value, (SELECT changed_at_ms FROM catalog_log WHERE kind = $1 AND id = $2)
            FROM counters WHERE name = 'catalog'";
        let (version, changed_at_ms): (i64, Option<i64>) =
            sqlx::query_as(select).bind(singular).bind(id).fetch_one(self.sql.pool()).await?;
        let (kind, value) = if singular == Kind::Zones.singular() {
            let zone = self.zones(&[id]).await?.pop().transpose()?;
            (Kind::Zones, zone.map(|zone| to_raw_value(&ZoneRecord::of(&zone, true))))
        } else {
            (Kind::Restaurants, self.restaurants(&[id]).await?.pop().transpose()?.map(|found| to_raw_value(&found)))
        };
        let Some(value) = value.transpose().map_err(Error::malformed)? else {
            return Ok(Loaded { value: None, version, fresh_for: MISSING_FOR, stale_for: Duration::ZERO });
        };
        let unchanged_ms = Timestamp::now().as_millisecond() - changed_at_ms.unwrap_or(0);
        let unchanged_for = Duration::from_millis(unchanged_ms.max(0) as u64);
        let fresh_for = unchanged_for.clamp(JUST_CHANGED_FRESH_FOR, FRESH_FOR[kind as usize]);
        Ok(Loaded { value: Some(value), version, fresh_for, stale_for: STALE_FOR })
    }
}

/// PostgreSQL refuses to change one row twice in a statement.
fn last_of_each<T>(items: &[T], id: impl Fn(&T) -> &str) -> impl Iterator<Item = &T> {
    items.iter().map(|item| (id(item), item)).collect::<std::collections::BTreeMap<_, _>>().into_values()
}

impl Origin for Tables {
    fn load<'a>(&'a self, key: &'a str) -> BoxFuture<'a, Result<Loaded>> {
        Box::pin(self.load_key(key))
    }

    fn oldest_valid_version(&self, key: &str) -> i64 {
        let changed_at = self.changed_at.read().unwrap_or_else(PoisonError::into_inner);
        let purge = cache_key(key.split(':').next().unwrap_or_default(), "");
        changed_at.get(key).max(changed_at.get(purge.as_str())).copied().unwrap_or(0)
    }
}
