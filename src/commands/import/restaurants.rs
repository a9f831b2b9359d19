//! From rows to restaurants.

use std::{
    collections::{HashMap, HashSet},
    fmt::Display,
    str::FromStr,
};

use serde_json::{Value, json};
use validator::Validate;

use super::{
    Contents,
    naming::{Identity, Naming, evenly_spaced},
    parse,
};
use crate::{
    api::describe_invalid,
    catalog::RestaurantFields,
    commands::files::{self, Column, GEOMETRY, LATITUDE, LONGITUDE, Row, Table, is_blank},
    spatial::InvalidPosition,
};

pub const COLUMNS: [Column; 12] = [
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
    // A name that does not give its unit, such as `prep time`, is as likely to be in minutes.
    Column::optional("prep_s", &["preps", "prepseconds"]),
    Column::optional("address", &["address", "streetaddress", "fulladdress"]),
    Column::optional("phone", &["phone", "phonenumber", "telephone", "tel"]),
];

pub fn read(table: &Table, naming: &Naming, into: &mut Contents) {
    let chains = chains(table, naming);
    if let Some(example) = chains.iter().min() {
        into.remarks.notes.push(format!(
            "restaurants that share a name, such as `{example}`, have their positions in their ids; add an id column \
             to keep a branch's id when it moves"
        ));
    }
    for (place, row) in table.rows() {
        let item = row.and_then(|row| {
            let mut identity = naming.identify(place, &row)?;
            let chain = evenly_spaced(&identity.id);
            if chains.contains(&chain)
                && let Some(branch) = branch(&row)
            {
                identity.id = format!("{chain} {branch}");
            }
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

/// The ids, made from names, that restaurants in different places would share. A row counts even if it is refused,
/// so that mending it changes no other's id.
fn chains(table: &Table, naming: &Naming) -> HashSet<String> {
    let (mut first_branches, mut chains) = (HashMap::new(), HashSet::new());
    if !matches!(naming, Naming::ByName) {
        return chains;
    }
    for (place, row) in table.rows() {
        let Ok(row) = row else { continue };
        let Ok(Identity { id, .. }) = naming.identify(place, &row) else { continue };
        let (id, branch) = (evenly_spaced(&id), branch(&row));
        if *first_branches.entry(id.clone()).or_insert_with(|| branch.clone()) != branch {
            chains.insert(id);
        }
    }
    chains
}

/// Its position to about a metre, which stays the same however the file is sorted or added to.
fn branch(row: &Row) -> Option<String> {
    row.position().ok().map(|position| format!("{:.5} {:.5}", position.lat(), position.lon()))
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
        prep_s: row.whole_number("prep_s")?,
        address: row.known("address").map(String::from),
        phone: row.known("phone").map(String::from),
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
