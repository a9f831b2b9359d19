//! GeoJSON: a collection, a feature or a geometry, or a sequence or an array of those.

use anyhow::{Context, bail};
use serde::Deserialize;
use serde_json::{Map, Value, value::RawValue};

use super::{Feature, Features, feature};
use crate::commands::files::simplified;

/// Starts each text in an RFC 8142 sequence.
const RECORD_SEPARATOR: char = '\x1e';

/// Many programs give each feature its row number as an id, which another export would change. Under this name it is
/// the last choice for an id, after properties such as `zone_id`.
const ROW_NUMBER: &str = "feature_number";

/// Any GeoJSON object. Geometry stays as text, for the one reader of geometries.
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

pub fn is_json(text: &str) -> bool {
    text.trim_start_matches(|letter: char| letter.is_whitespace() || [RECORD_SEPARATOR, '['].contains(&letter))
        .starts_with('{')
}

pub fn read(text: &str) -> anyhow::Result<Features> {
    let text = text.replace(RECORD_SEPARATOR, " ");
    let features = split(&text).context("is not GeoJSON")?;
    let id_property = if are_ids_row_numbers(&features) { ROW_NUMBER } else { "id" };
    Ok(Features { unit: "feature", items: features.into_iter().map(|json| read_feature(json, id_property)).collect() })
}

fn are_ids_row_numbers(features: &[&RawValue]) -> bool {
    let number_of =
        |json: &RawValue| as_text(&serde_json::from_str::<Object>(json.get()).ok()?.id?).parse::<usize>().ok();
    let counts_from = |first: usize| features.iter().zip(first..).all(|(json, row)| number_of(json) == Some(row));
    counts_from(0) || counts_from(1)
}

fn split(text: &str) -> anyhow::Result<Vec<&RawValue>> {
    let wholes: Vec<&RawValue> = if text.trim_start().starts_with('[') {
        serde_json::from_str(text)?
    } else {
        serde_json::Deserializer::from_str(text).into_iter().collect::<Result<_, _>>()?
    };
    let mut features = Vec::new();
    for whole in wholes {
        let object: Object = serde_json::from_str(whole.get())?;
        match (object.kind.eq_ignore_ascii_case("FeatureCollection"), object.features) {
            (true, Some(listed)) => features.extend(listed),
            (true, None) => bail!("it has no `features`"),
            (false, _) => features.push(whole),
        }
    }
    Ok(features)
}

fn read_feature(json: &RawValue, id_property: &str) -> Result<Feature, String> {
    let object: Object = serde_json::from_str(json.get()).map_err(|error| format!("is not a feature: {error}"))?;
    let geometry = if object.kind.eq_ignore_ascii_case("Feature") { object.geometry } else { Some(json) };
    let mut properties = object.properties.unwrap_or_default();
    if let Some(id) = object.id.filter(|_| properties.keys().all(|name| simplified(name) != "id")) {
        properties.insert(id_property.into(), id);
    }
    let properties = properties.into_iter().map(|(name, value)| (name, as_text(&value))).collect();
    feature(properties, geometry.map(|geometry| geometry.get().to_owned()))
}

fn as_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(as_text).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}
