//! From rows to restaurants.

use std::{fmt::Display, str::FromStr};

use serde_json::{Value, json};
use validator::Validate;

use super::{
    Contents,
    naming::{Identity, Naming},
    parse,
};
use crate::{
    api::describe_invalid,
    catalog::RestaurantFields,
    files::{self, Column, GEOMETRY, LATITUDE, LONGITUDE, Row, Table, is_blank},
    spatial::InvalidPosition,
};

pub const COLUMNS: [Column; 9] = [
    Column::optional(
        "id",
        &["id", "restaurantid", "placeid", "storeid", "merchantid", "businessid", "venueid", "code", "featurenumber"],
    ),
    Column::optional("name", &["name", "restaurantname", "restaurant", "storename", "businessname", "title"]),
    LATITUDE,
    LONGITUDE,
    GEOMETRY,
    Column::optional("open", &["open", "isopen", "active", "isactive"]),
    Column::optional("rating", &["rating", "stars", "avgrating", "averagerating", "aggregaterating"]),
    Column::optional("tags", &["tags", "cuisines", "cuisine", "categories", "category"]),
    Column::optional("zone_ids", &["zoneids", "zones", "zoneid", "zone"]),
];

pub fn read(table: &Table, naming: &Naming, into: &mut Contents) {
    for (place, row) in table.rows() {
        let item = row.and_then(|row| {
            let identity = naming.identify(place, &row)?;
            let item =
                restaurant(&row, &identity).map_err(|reason| format!("restaurant `{}`: {reason}", identity.name))?;
            Ok((identity.id, item))
        });
        match item {
            Ok((id, item)) => into.add(place, id, item),
            Err(reason) => into.refuse(place, reason),
        }
    }
}

fn restaurant(row: &Row, Identity { id, name }: &Identity) -> Result<Value, String> {
    let position = row.position()?;
    let fields = RestaurantFields {
        id: None,
        name: name.clone(),
        lat: position.lat(),
        lon: position.lon(),
        open: row.flag("open")?,
        rating: row.number("rating")?,
        tags: list(row, "tags")?,
        zone_ids: list(row, "zone_ids")?,
    };
    fields.validate().map_err(describe_invalid)?;
    Ok(json!(fields.into_restaurant(parse("id", id)?).map_err(InvalidPosition::sentence)?))
}

/// Takes a list as a data frame prints it too, as in `['a', 'b']`.
fn list<T: FromStr<Err: Display>>(row: &Row, field: &str) -> Result<Vec<T>, String> {
    let items = row.get(field).unwrap_or_default().split([',', ';', '|', '\n']);
    let bare = items.map(|item| item.trim_matches(|letter: char| letter.is_whitespace() || "[]\"'".contains(letter)));
    bare.filter(|item| !is_blank(item)).map(|item| parse(field, files::id(field, item)?)).collect()
}
