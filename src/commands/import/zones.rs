//! From rows to zones. In a file with no ids, the rows that share a name are the parts of one zone.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};
use validator::Validate;

use super::{
    Contents,
    naming::{Identity, Naming, evenly_spaced},
    parse,
};
use crate::{
    api::describe_invalid,
    catalog::ZoneFields,
    commands::files::{Column, GEOMETRY, LATITUDE, LONGITUDE, Need, Place, Row, Table},
    ids::ZoneId,
    spatial::{Area, Geometry, InvalidArea, circle},
};

pub const COLUMNS: [Column; 8] = [
    Column::optional("id", &["id", "zoneid", "code", "geoid", "featurenumber"]),
    Column::optional("name", &["name", "zonename", "zone", "title", "label"]),
    Column { need: Need::Unless(&["radius_m", "radius_km"]), ..GEOMETRY },
    Column::optional("active", &["active", "isactive", "enabled"]),
    Column { need: Need::Optional, ..LATITUDE },
    Column { need: Need::Optional, ..LONGITUDE },
    // A plain `radius` could be in any unit.
    Column::optional("radius_m", &["radiusm", "radiusmetres", "radiusmeters"]),
    Column::optional("radius_km", &["radiuskm"]),
];

/// A zone, as far as its rows have been read.
struct Draft {
    place: Place,
    identity: Identity,
    active: Option<bool>,
    geometry: Geometry,
    /// The first of its rows that was refused.
    refused_part: Option<Place>,
}

pub fn read(table: &Table, naming: &Naming, into: &mut Contents) {
    let mut drafts: Vec<Draft> = Vec::new();
    let (mut index_by_name, mut rows_seen) = (HashMap::new(), HashSet::new());
    for (place, row) in table.rows() {
        let (identity, row) = match row.and_then(|row| Ok((naming.identify(place, &row)?, row))) {
            Ok(identified) => identified,
            Err(reason) => {
                into.refuse(place, reason);
                continue;
            }
        };
        let name = identity.name.clone();
        let geometry = outline(&row);
        // A pin or a route on the same map is no part of the zone whose name it has.
        if let Some(other) = geometry.as_ref().ok().filter(|geometry| geometry.polygons.is_empty()) {
            into.refuse(place, format!("zone `{name}`: {}", not_an_outline(other)));
            continue;
        }
        let active = row.flag("active");
        let index = match naming {
            Naming::ByName if !rows_seen.insert(row) => continue,
            Naming::ByName => *index_by_name.entry(evenly_spaced(&name)).or_insert(drafts.len()),
            Naming::ById | Naming::AfterFile(_) | Naming::Numbered(_) => drafts.len(),
        };
        if index == drafts.len() {
            drafts.push(Draft { place, identity, active: None, geometry: Geometry::default(), refused_part: None });
        }
        if let Err(reason) = geometry.and_then(|geometry| drafts[index].add_part(geometry, active?)) {
            drafts[index].refused_part.get_or_insert(place);
            into.refuse(place, format!("zone `{name}`: {reason}"));
        }
    }
    for draft in drafts {
        draft.finish(into);
    }
}

impl Draft {
    fn add_part(&mut self, part: Geometry, active: Option<bool>) -> Result<(), String> {
        if active.is_some_and(|active| active != *self.active.get_or_insert(active)) {
            return Err(format!("active differs from that of its other parts, which start at {}", self.place));
        }
        self.geometry.has_lines |= part.has_lines;
        self.geometry.polygons.extend(part.polygons);
        Ok(())
    }

    fn finish(self, into: &mut Contents) {
        let Self { place, identity: Identity { id, name }, active, geometry, refused_part } = self;
        let item = match refused_part {
            Some(_) if geometry.polygons.is_empty() => return,
            // What is left of it must not replace the whole zone.
            Some(part) => Err(format!("is left out, since its part at {part} was refused")),
            None => zone(&id, &name, active, geometry),
        };
        match item {
            Ok(item) => into.add(place, id, item),
            Err(reason) => into.refuse(place, format!("zone `{name}`: {reason}")),
        }
    }
}

/// The row's polygons, or else the circle around its point.
fn outline(row: &Row) -> Result<Geometry, String> {
    let geometry = row.geometry()?;
    if geometry.as_ref().is_none_or(|geometry| geometry.polygons.is_empty())
        && let Some(radius_m) = radius_m(row)?
    {
        return circle(row.position()?, radius_m).map_err(|error| error.to_string());
    }
    geometry.ok_or_else(|| "has no geometry and no radius".into())
}

fn radius_m(row: &Row) -> Result<Option<f64>, String> {
    let Some(cell) = row.known("radius_m") else { return Ok(row.number("radius_km")?.map(|km| km * 1000.0)) };
    match cell.split_once([',', '.']) {
        Some((whole, rest)) if whole.len() <= 3 && rest.len() == 3 => Err(format!(
            "radius_m is `{cell}`, which could be thousands or decimals: write it in whole metres, with no separator"
        )),
        _ => row.number("radius_m"),
    }
}

fn not_an_outline(geometry: &Geometry) -> String {
    match geometry.kind() {
        _ if *geometry == Geometry::default() => format!("geometry {}", InvalidArea::Empty),
        _ if geometry.only_point().is_some() => "is a point, with no radius_m or radius_km to make it a circle".into(),
        kind => format!("geometry {}", InvalidArea::Kind(kind)),
    }
}

fn zone(id: &str, name: &str, active: Option<bool>, geometry: Geometry) -> Result<Value, String> {
    let fields =
        ZoneFields { id: None, name: name.into(), geometry: None, centre: None, radius_m: None, active, bbox: None };
    fields.validate().map_err(describe_invalid)?;
    let id: ZoneId = parse("id", id)?;
    let area = Area::new(geometry).map_err(|error| match error {
        InvalidArea::Latitude(_) => format!("geometry {error}, or see --swap-axes"),
        _ => format!("geometry {error}"),
    })?;
    Ok(json!({ "id": id, "name": name, "active": active.unwrap_or(true), "geometry": area.to_wkt() }))
}
