//! What the decoders share: loosely typed fields, and the message that they make of them.

use std::{borrow::Cow, collections::BTreeMap};

use jiff::{Timestamp, civil::DateTime, tz::Offset};
use serde_json::value::RawValue;

use crate::{
    api::http::body::SMALL,
    fleet::{Readings, Report},
    ids::RiderId,
    spatial::{InvalidPosition, Position},
};

const MAX_FIELDS: usize = 256;

/// A fix or a heartbeat; `None` for a message of another kind; or why it is unusable.
pub type Message = Result<Option<Sighting>, String>;

#[derive(Debug, Default, PartialEq)]
pub struct Sighting {
    pub position: Option<Position>,
    pub at: Option<Timestamp>,
    pub readings: Readings,
}

impl Sighting {
    /// Apps mark an unknown reading with a negative number, and an unknown accuracy also with 0.
    pub fn new(
        position: Option<Position>,
        at: Option<Timestamp>,
        [accuracy_m, speed_mps, heading_deg]: [Option<f64>; 3],
    ) -> Self {
        let within = |reading: Option<f64>, most: f64| {
            reading.filter(|value| (0.0..=most).contains(value)).map(|value| value as f32)
        };
        let readings = Readings {
            accuracy_m: within(accuracy_m.filter(|metres| *metres > 0.0).map(|metres| metres.min(1e8)), 1e8),
            speed_mps: within(speed_mps, 1e4),
            heading_deg: within(heading_deg, 360.0),
            mock: false,
        };
        Self { position, at, readings }
    }

    pub fn report(self, rider: RiderId) -> Report {
        Report { rider, position: self.position, recorded_at: self.at, sent_at: None, readings: self.readings }
    }
}

/// A form's fields, or a JSON object's, each as text. An app may send a number either way.
pub struct Fields<'a>(Vec<(Cow<'a, str>, Cow<'a, str>)>);

impl<'a> Fields<'a> {
    pub fn of_forms<const N: usize>(forms: [&'a [u8]; N]) -> Self {
        Self(forms.into_iter().flat_map(url::form_urlencoded::parse).take(MAX_FIELDS).collect())
    }

    pub fn of_json(json: &'a [u8]) -> Result<Self, String> {
        if json.len() > SMALL {
            return Err("the message is over 64 KiB".into());
        }
        let object: BTreeMap<Cow<str>, &RawValue> =
            serde_json::from_slice(json).map_err(|error| format!("the message is not a JSON object: {error}"))?;
        let as_text = |value: &'a RawValue| match value.get() {
            quoted if quoted.starts_with('"') => serde_json::from_str(quoted).unwrap_or_default(),
            other => Cow::Borrowed(other),
        };
        Ok(Self(object.into_iter().map(|(name, value)| (name, as_text(value))).collect()))
    }

    /// The first of these fields that has a value.
    pub fn text(&self, names: &[&str]) -> Option<&str> {
        let named = |name: &&str| self.0.iter().find(|(key, value)| key == name && !matches!(&**value, "" | "null"));
        names.iter().find_map(named).map(|(_, value)| value.trim())
    }

    /// A reading that is not a number is unknown, and spoils nothing else.
    pub fn reading(&self, names: &[&str]) -> Option<f64> {
        self.text(names)?.parse().ok()
    }

    /// Seconds or milliseconds since 1970, RFC 3339, or a date and time in UTC.
    pub fn time(&self, name: &str) -> Result<Option<Timestamp>, String> {
        let Some(text) = self.text(&[name]) else { return Ok(None) };
        let time = match text.parse::<f64>() {
            Ok(count) if count.is_finite() => {
                Timestamp::from_millisecond(if count < 1e11 { count * 1e3 } else { count } as i64).ok()
            }
            _ => (text.parse().ok())
                .or_else(|| Offset::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok())
                // A `+` that was not escaped in a query arrives as a space.
                .or_else(|| text.rsplit_once(' ').and_then(|(time, offset)| format!("{time}+{offset}").parse().ok())),
        };
        time.map(Some).ok_or_else(|| format!("{name} is not a time: `{text:.40}`"))
    }
}

/// `None` if neither is given.
pub fn position(lat: Option<&str>, lon: Option<&str>) -> Result<Option<Position>, String> {
    let degrees = |name, text: Option<&str>| {
        let text = text.ok_or_else(|| format!("{name} is missing"))?;
        text.trim().parse().map_err(|_| format!("{name} is not a number: `{text:.40}`"))
    };
    if lat.or(lon).is_none() {
        return Ok(None);
    }
    Position::reported(degrees("lat", lat)?, degrees("lon", lon)?).map(Some).map_err(InvalidPosition::sentence)
}
