//! From a row to a restaurant or a zone, checked as the service will check it.

use std::{fmt::Display, str::FromStr};

use serde_json::{Value, json, value::to_raw_value};
use validator::Validate;

use crate::{
    api::describe_invalid,
    catalog::{Kind, RestaurantFields, ZoneFields},
    files::{self, Column, LATITUDE, LONGITUDE, Row, is_blank},
    spatial::InvalidPosition,
};

const fn optional(field: &'static str, names: &'static [&'static str]) -> Column {
    Column { field, names, required: false }
}

const RESTAURANT: [Column; 8] = [
    optional("id", &["id", "restaurantid", "placeid", "storeid", "merchantid", "businessid", "venueid", "code"]),
    optional("name", &["name", "restaurantname", "restaurant", "storename", "businessname", "title"]),
    LATITUDE,
    LONGITUDE,
    optional("open", &["open", "isopen", "active", "isactive"]),
    optional("rating", &["rating", "stars", "avgrating", "averagerating", "aggregaterating"]),
    optional("tags", &["tags", "cuisines", "cuisine", "categories", "category"]),
    optional("zone_ids", &["zoneids", "zones", "zoneid", "zone"]),
];

const ZONE: [Column; 4] = [
    optional("id", &["id", "zoneid", "code", "geoid"]),
    optional("name", &["name", "zonename", "zone", "title", "label"]),
    Column {
        field: "geometry",
        names: &["geometry", "wkt", "geom", "thegeom", "geojson", "polygon", "shape"],
        required: true,
    },
    optional("active", &["active", "isactive", "enabled"]),
];

pub fn columns(kind: Kind) -> &'static [Column] {
    if kind == Kind::Zones { &ZONE } else { &RESTAURANT }
}

pub struct Item {
    pub id: String,
    pub body: Value,
}

impl Item {
    pub fn read(kind: Kind, row: &Row) -> Result<Self, String> {
        // A name stands in for an id only if the file has no ids at all, so that a repeat finds the same rows.
        let id = match row.has("id") {
            true => row.required_id("id")?.to_owned(),
            false => row.required("name")?.split(',').map(str::trim).collect::<Vec<_>>().join(" "),
        };
        let name = row.get("name").unwrap_or(&id).to_owned();
        let subject = format!("{} `{name}`", kind.singular());
        let body = if kind == Kind::Zones { zone(row, &id, name) } else { restaurant(row, &id, name) };
        body.map(|body| Self { id, body }).map_err(|reason| format!("{subject}: {reason}"))
    }
}

fn restaurant(row: &Row, id: &str, name: String) -> Result<Value, String> {
    let fields = RestaurantFields {
        id: None,
        name,
        lat: row.required_number("lat")?,
        lon: row.required_number("lon")?,
        open: flag(row, "open")?,
        rating: row.number("rating")?,
        tags: list(row, "tags")?,
        zone_ids: list(row, "zone_ids")?,
    };
    fields.validate().map_err(describe_invalid)?;
    Ok(json!(fields.into_restaurant(parse("id", id)?).map_err(InvalidPosition::sentence)?))
}

fn zone(row: &Row, id: &str, name: String) -> Result<Value, String> {
    let geometry = to_raw_value(row.required("geometry")?).map_err(|error| error.to_string())?;
    let fields = ZoneFields {
        id: None,
        name,
        geometry: Some(geometry),
        centre: None,
        radius_m: None,
        active: flag(row, "active")?,
        bbox: None,
    };
    fields.validate().map_err(describe_invalid)?;
    let zone = fields.into_zone(parse("id", id)?).map_err(|error| format!("geometry {error}"))?;
    Ok(json!({ "id": zone.id, "name": zone.name, "active": zone.active, "geometry": zone.area.to_wkt() }))
}

fn parse<T: FromStr<Err: Display>>(field: &str, text: &str) -> Result<T, String> {
    text.parse().map_err(|error| format!("{field} {error}"))
}

fn list<T: FromStr<Err: Display>>(row: &Row, field: &str) -> Result<Vec<T>, String> {
    let items = row.get(field).unwrap_or_default().split([',', ';', '|', '\n']);
    let bare = items.map(|item| item.trim_matches(|c: char| c.is_whitespace() || "[]\"'".contains(c)));
    bare.filter(|item| !is_blank(item)).map(|item| parse(field, files::id(field, item)?)).collect()
}

fn flag(row: &Row, field: &str) -> Result<Option<bool>, String> {
    let Some(cell) = row.get(field).filter(|cell| !is_blank(cell)) else { return Ok(None) };
    match cell.to_lowercase().as_str() {
        "true" | "t" | "yes" | "y" | "1" | "1.0" | "on" | "open" | "active" => Ok(Some(true)),
        "false" | "f" | "no" | "n" | "0" | "0.0" | "off" | "closed" | "inactive" => Ok(Some(false)),
        _ => Err(format!("{field} must be true or false, not `{cell}`")),
    }
}
