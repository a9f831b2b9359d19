//! Lays GeoJSON features out as the rows of a table, so that both kinds of file are read alike.

use std::collections::BTreeSet;

use anyhow::{Context, bail};
use serde::Deserialize;
use serde_json::{Map, Value, value::RawValue};

use crate::{
    catalog::Kind,
    files::{Source, plain},
};

/// Any GeoJSON object. Geometry stays as text, for the one reader of outlines.
#[derive(Deserialize)]
struct Object<'a> {
    #[serde(rename = "type")]
    kind: String,
    #[serde(borrow)]
    features: Option<Vec<&'a RawValue>>,
    #[serde(borrow)]
    geometry: Option<&'a RawValue>,
    id: Option<Value>,
    properties: Option<Map<String, Value>>,
}

type Cells = Result<Vec<String>, String>;

/// The header, and each feature's cells or why it has none.
pub fn flatten(text: &str, kind: Kind, source: &Source) -> anyhow::Result<(Vec<String>, Vec<Cells>)> {
    let features = split(text).with_context(|| format!("{} is not GeoJSON", source.file.display()))?;
    let mut features: Vec<_> = features.into_iter().map(|feature| fields(feature, kind)).collect();
    let mut header: BTreeSet<_> = features.iter().flatten().flat_map(Map::keys).cloned().collect();
    header.extend(geometry_fields(kind).iter().map(ToString::to_string));

    // A drawing tool saves bare shapes, which are named after their file.
    let names: Vec<_> = header.iter().map(String::as_str).collect();
    if !source.find(&names, super::rows::columns(kind))?.iter().any(|(field, _)| ["id", "name"].contains(field)) {
        let (stem, is_alone) = (source.file.file_stem().unwrap_or_default().to_string_lossy(), features.len() == 1);
        for (feature, number) in
            features.iter_mut().zip(1..).filter_map(|(feature, number)| Some((feature.as_mut().ok()?, number)))
        {
            feature.insert("name".into(), if is_alone { stem.to_string() } else { format!("{stem}-{number}") }.into());
        }
        header.insert("name".into());
    }
    let cells = |fields: Map<_, _>| header.iter().map(|name| fields.get(name).map(cell).unwrap_or_default()).collect();
    let rows = features.into_iter().map(|feature| feature.map(cells)).collect();
    Ok((header.into_iter().collect(), rows))
}

/// A file holds a collection, a feature or a geometry, or one of those on each line.
fn split(text: &str) -> anyhow::Result<Vec<&RawValue>> {
    let mut features = Vec::new();
    for whole in serde_json::Deserializer::from_str(text).into_iter::<&RawValue>() {
        let whole = whole?;
        match serde_json::from_str::<Object>(whole.get())? {
            Object { kind, features: Some(listed), .. } if kind.eq_ignore_ascii_case("FeatureCollection") => {
                features.extend(listed);
            }
            Object { kind, .. } if kind.eq_ignore_ascii_case("FeatureCollection") => bail!("it has no `features`"),
            _ => features.push(whole),
        }
    }
    Ok(features)
}

fn geometry_fields(kind: Kind) -> &'static [&'static str] {
    if kind == Kind::Zones { &["geometry"] } else { &["lon", "lat"] }
}

fn fields(feature: &RawValue, kind: Kind) -> Result<Map<String, Value>, String> {
    let object: Object = serde_json::from_str(feature.get()).map_err(|error| format!("is not a feature: {error}"))?;
    let geometry = if object.kind.eq_ignore_ascii_case("Feature") { object.geometry } else { Some(feature) };
    let geometry = geometry.ok_or("has no geometry")?.get();
    let values: Vec<Value> = match kind {
        Kind::Zones => vec![geometry.into()],
        Kind::Restaurants => match serde_json::from_str::<geojson::Geometry>(geometry).map(|geometry| geometry.value) {
            Ok(geojson::GeometryValue::Point { coordinates }) => {
                coordinates.as_slice().iter().map(|&part| part.into()).collect()
            }
            Ok(other) => return Err(format!("must be a Point, not a {}", other.type_name())),
            Err(error) => return Err(format!("has no valid geometry: {error}")),
        },
    };
    let mut fields = object.properties.unwrap_or_default();
    fields.retain(|name, _| !geometry_fields(kind).contains(&plain(name).as_str()));
    // A feature's own id is often just its row number, so a property comes first.
    if let Some(id) = object.id.filter(|_| fields.keys().all(|name| plain(name) != "id")) {
        fields.insert("id".into(), id);
    }
    fields.extend(geometry_fields(kind).iter().map(ToString::to_string).zip(values));
    Ok(fields)
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}
