//! Reads and writes the tables of restaurants and zones.

use std::{collections::BTreeMap, fmt::Display, sync::Arc};

use serde::Serialize;

use super::{Kind, Restaurant};
use crate::{
    ids,
    spatial::{Position, Zone},
    store::{Error, Result, Sql, UncheckedText, from_row, json, off_thread},
};

#[derive(Clone)]
pub struct Tables {
    sql: Sql,
}

struct RestaurantRow {
    id: String,
    name: UncheckedText,
    lat: f64,
    lon: f64,
    open: i32,
    rating: Option<f64>,
    tags: UncheckedText,
    zone_ids: UncheckedText,
    prep_s: Option<i32>,
    address: Option<UncheckedText>,
    phone: Option<UncheckedText>,
}

from_row!(RestaurantRow { id, name, lat, lon, open, rating, tags, zone_ids, prep_s, address, phone });

struct ZoneRow {
    id: String,
    name: UncheckedText,
    geometry: UncheckedText,
    active: i32,
}

from_row!(ZoneRow { id, name, geometry, active });

/// Names a row in errors, for when another program has written one that Nearhand cannot use.
struct RowName<'a>(Kind, &'a str);

impl RowName<'_> {
    fn unusable(&self, column: &str, cause: impl Display) -> Error {
        let Self(kind, id) = self;
        Error::malformed(format!("{} `{id}`: {column} {cause}", kind.singular()))
    }

    fn text(&self, column: &str, text: UncheckedText) -> Result<String> {
        text.checked().map_err(|_| self.unusable(column, "is not UTF-8"))
    }
}

impl RestaurantRow {
    fn parse(self) -> Result<Restaurant> {
        let row = RowName(Kind::Restaurants, &self.id);
        let (tags, zone_ids) = (row.text("tags", self.tags)?, row.text("zone_ids", self.zone_ids)?);
        Ok(Restaurant {
            id: self.id.parse().map_err(|error| row.unusable("id", error))?,
            name: row.text("name", self.name)?,
            position: Position::reported(self.lat, self.lon).map_err(|error| row.unusable(error.field(), error))?,
            open: self.open != 0,
            rating: self.rating,
            tags: ids::split(&tags).map_err(|error| row.unusable("tags", error))?,
            zone_ids: ids::split(&zone_ids).map_err(|error| row.unusable("zone_ids", error))?,
            prep_s: self.prep_s.map(u32::try_from).transpose().map_err(|error| row.unusable("prep_s", error))?,
            address: self.address.map(|address| row.text("address", address)).transpose()?,
            phone: self.phone.map(|phone| row.text("phone", phone)).transpose()?,
        })
    }
}

impl ZoneRow {
    fn parse(self) -> Result<Zone> {
        let row = RowName(Kind::Zones, &self.id);
        let geometry = row.text("geometry", self.geometry)?;
        Ok(Zone {
            id: self.id.parse().map_err(|error| row.unusable("id", error))?,
            name: row.text("name", self.name)?,
            active: self.active != 0,
            area: Arc::new(geometry.parse().map_err(|error| row.unusable("geometry", error))?),
        })
    }
}

impl Tables {
    pub fn new(sql: Sql) -> Self {
        Self { sql }
    }

    pub async fn ids(&self, kind: Kind) -> Result<Vec<String>> {
        let select = match kind {
            Kind::Restaurants => "SELECT CAST(id AS {unchecked}) FROM restaurants",
            Kind::Zones => "SELECT CAST(id AS {unchecked}) FROM zones",
        };
        let ids: Vec<UncheckedText> = sqlx::query_scalar(self.sql.dialect(select)).fetch_all(self.sql.pool()).await?;
        Ok(ids.into_iter().map(String::from).collect())
    }

    pub async fn restaurants(&self, ids: &[&str]) -> Result<Vec<Result<Restaurant>>> {
        let select = "SELECT id, CAST(name AS {unchecked}) AS name, lat, lon, CAST(open AS INTEGER) AS open, rating,
                CAST(tags AS {unchecked}) AS tags, CAST(zone_ids AS {unchecked}) AS zone_ids,
                CAST(prep_s AS INTEGER) AS prep_s, CAST(address AS {unchecked}) AS address, CAST(phone AS {unchecked}) AS phone
            FROM restaurants WHERE id {in list}";
        let rows = sqlx::query_as(self.sql.dialect(select)).bind(json(ids)).fetch_all(self.sql.pool()).await?;
        Ok(rows.into_iter().map(RestaurantRow::parse).collect())
    }

    pub async fn zones(&self, ids: &[&str]) -> Result<Vec<Result<Zone>>> {
        let select = "SELECT id, CAST(name AS {unchecked}) AS name, CAST(geometry AS {unchecked}) AS geometry,
                CAST(active AS INTEGER) AS active
            FROM zones WHERE id {in list}";
        let rows = sqlx::query_as(self.sql.dialect(select)).bind(json(ids)).fetch_all(self.sql.pool()).await?;
        Ok(off_thread(move || rows.into_iter().map(ZoneRow::parse).collect()).await)
    }

    pub async fn put_restaurants(&self, restaurants: &[Restaurant]) -> Result<()> {
        let rows = last_of_each(restaurants, |restaurant| restaurant.id.as_str()).map(|restaurant| {
            let Restaurant { id, name, position, open, rating, tags, zone_ids, prep_s, address, phone } = restaurant;
            let (tags, zone_ids) = (ids::join(tags), ids::join(zone_ids));
            (id, name, position.lat(), position.lon(), u8::from(*open), rating, tags, zone_ids, prep_s, address, phone)
        });
        let upsert = "INSERT INTO restaurants (id, name, lat, lon, open, rating, tags, zone_ids, prep_s, address, phone)
            SELECT value ->> 0, value ->> 1, CAST(value ->> 2 AS DOUBLE PRECISION), CAST(value ->> 3 AS DOUBLE PRECISION),
                CAST(value ->> 4 AS INTEGER) = 1, CAST(value ->> 5 AS DOUBLE PRECISION), value ->> 6, value ->> 7,
                CAST(value ->> 8 AS INTEGER), value ->> 9, value ->> 10
            FROM {rows} WHERE true
            ON CONFLICT (id) DO UPDATE SET name = excluded.name, lat = excluded.lat, lon = excluded.lon,
                open = excluded.open, rating = excluded.rating, tags = excluded.tags, zone_ids = excluded.zone_ids,
                prep_s = excluded.prep_s, address = excluded.address, phone = excluded.phone";
        self.write_all(upsert, rows).await
    }

    pub async fn set_open(&self, id: &str, is_open: bool) -> Result<()> {
        let update =
            sqlx::query("UPDATE restaurants SET open = ($2 = 1) WHERE id = $1").bind(id).bind(i64::from(is_open));
        self.sql.write(update).await.map(drop)
    }

    pub async fn put_zones(&self, zones: &[Zone]) -> Result<()> {
        let rows = last_of_each(zones, |zone| zone.id.as_str())
            .map(|zone| (&zone.id, &zone.name, json(&zone.area.to_geojson()), u8::from(zone.active)));
        let upsert = "INSERT INTO zones (id, name, geometry, active)
            SELECT value ->> 0, value ->> 1, value ->> 2, CAST(value ->> 3 AS INTEGER) = 1 FROM {rows} WHERE true
            ON CONFLICT (id) DO UPDATE SET name = excluded.name, geometry = excluded.geometry, active = excluded.active";
        self.write_all(upsert, rows).await
    }

    /// Writes all the rows or none.
    async fn write_all(&self, upsert: &'static str, mut rows: impl Iterator<Item = impl Serialize>) -> Result<()> {
        let mut transaction = self.sql.begin().await?;
        loop {
            let some: Vec<_> = rows.by_ref().take(Sql::ROWS_PER_STATEMENT).collect();
            if some.is_empty() {
                return transaction.commit().await;
            }
            sqlx::query(self.sql.dialect(upsert)).bind(json(&some)).execute(&mut *transaction).await?;
        }
    }

    pub async fn delete(&self, kind: Kind, id: &str) -> Result<bool> {
        let delete = match kind {
            Kind::Restaurants => "DELETE FROM restaurants WHERE id = $1",
            Kind::Zones => "DELETE FROM zones WHERE id = $1",
        };
        Ok(self.sql.write(sqlx::query(delete).bind(id)).await? > 0)
    }
}

/// PostgreSQL refuses to change one row twice in a statement.
fn last_of_each<T>(items: &[T], id: impl Fn(&T) -> &str) -> impl Iterator<Item = &T> {
    items.iter().map(|item| (id(item), item)).collect::<BTreeMap<_, _>>().into_values()
}
