//! A message's fields, each as text, since an app may send a number either way.

use std::{borrow::Cow, fmt};

use jiff::{Timestamp, civil::DateTime, tz::Offset};
use serde::{
    Deserializer,
    de::{self, MapAccess},
};
use serde_json::value::RawValue;

use super::message::Unusable;
use crate::{
    api::http::phone::{self, MOCK_FLAGS},
    spatial::Position,
};

/// Any more are ignored, so that a body of tiny fields takes no more memory than its size.
const MAX_FIELDS: usize = 256;
const LATITUDE: &[&str] = &["lat", "latitude"];
const LONGITUDE: &[&str] = &["lon", "longitude", "lng"];

/// A form's fields, or a JSON object's. An object or an array inside stays JSON.
pub struct Fields<'a>(Vec<(Cow<'a, str>, Cow<'a, str>)>);

impl<'a> Fields<'a> {
    pub fn of_forms<const N: usize>(forms: [&'a [u8]; N]) -> Self {
        Self(forms.into_iter().flat_map(url::form_urlencoded::parse).take(MAX_FIELDS).collect())
    }

    pub fn of_json(json: &'a str) -> Result<Self, Unusable> {
        if !json.starts_with('{') {
            return Err(Unusable::Shape);
        }
        serde_json::Deserializer::from_str(json).deserialize_map(JsonObject).map_err(Unusable::not_json)
    }

    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(_, value)| &**value)
    }

    /// The first of these fields that has a value.
    pub fn text(&self, names: &[&str]) -> Option<&str> {
        let named = |name: &&str| self.0.iter().find(|(key, value)| key == name && !matches!(&**value, "" | "null"));
        names.iter().find_map(named).map(|(_, value)| value.trim())
    }

    /// A reading that is not a number is unknown, and spoils nothing else.
    pub fn reading(&self, names: &[&str]) -> Option<f64> {
        phone::number(self.text(names)?)
    }

    /// Trackers send 0 for an accuracy that they do not know.
    pub fn accuracy_m(&self, names: &[&str]) -> Option<f64> {
        self.reading(names).filter(|metres| *metres > 0.0)
    }

    pub fn is_mock(&self) -> bool {
        self.text(MOCK_FLAGS).is_some_and(phone::is_true)
    }

    /// As [`phone::time`], or a date and time in UTC.
    pub fn time(&self, names: &[&str]) -> Result<Option<Timestamp>, Unusable> {
        let Some((name, text)) = names.iter().find_map(|name| Some((name, self.text(&[name])?))) else {
            return Ok(None);
        };
        let in_utc = || Offset::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok();
        // A `+` that was not escaped in a query arrives as a space.
        let with_plus = || text.rsplit_once(' ').and_then(|(time, offset)| format!("{time}+{offset}").parse().ok());
        let time = phone::time(text).or_else(in_utc).or_else(with_plus);
        time.map(Some).ok_or_else(|| Unusable::Value(format!("{name} is not a time: `{text:.40}`")))
    }

    pub fn has_position(&self) -> bool {
        self.coordinates() != (None, None)
    }

    /// `None` if neither coordinate is given.
    pub fn position(&self) -> Result<Option<Position>, Unusable> {
        let (lat, lon) = match self.coordinates() {
            (None, None) => return Ok(None),
            (lat, lon) => (degrees("lat", lat)?, degrees("lon", lon)?),
        };
        Position::reported(lat, lon).map(Some).map_err(|error| Unusable::Value(error.sentence()))
    }

    fn coordinates(&self) -> (Option<&str>, Option<&str>) {
        match self.text(&["location"]).and_then(split_pair) {
            Some((lat, lon)) => (Some(lat), Some(lon)),
            None => (self.text(LATITUDE), self.text(LONGITUDE)),
        }
    }
}

/// Splits `48.1,11.5`, or `48,1,11,5` with decimal commas.
fn split_pair(pair: &str) -> Option<(&str, &str)> {
    if pair.starts_with(['{', '[']) {
        return None;
    }
    let commas: Vec<_> = pair.match_indices(',').map(|(index, _)| index).take(4).collect();
    match commas[..] {
        [middle] | [_, middle, _] => Some((&pair[..middle], &pair[middle + 1..])),
        _ => None,
    }
}

fn degrees(name: &str, text: Option<&str>) -> Result<f64, Unusable> {
    let text = text.ok_or_else(|| Unusable::Value(format!("{name} is missing")))?;
    phone::number(text).ok_or_else(|| Unusable::Value(format!("{name} is not a number: `{text:.40}`")))
}

struct JsonObject;

impl<'de> de::Visitor<'de> for JsonObject {
    type Value = Fields<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Fields<'de>, A::Error> {
        let mut fields = Vec::new();
        while let Some((name, value)) = object.next_entry::<Cow<str>, &RawValue>()? {
            if fields.len() < MAX_FIELDS {
                fields.push((name, unquoted(value)));
            }
        }
        Ok(Fields(fields))
    }
}

fn unquoted(value: &RawValue) -> Cow<'_, str> {
    match value.get() {
        quoted if quoted.starts_with('"') => serde_json::from_str(quoted).unwrap_or_default(),
        other => Cow::Borrowed(other),
    }
}
