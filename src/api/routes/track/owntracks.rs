//! `OwnTracks`: JSON objects with a `_type`, of which only a `location` matters.

use super::{
    fields::Fields,
    message::{Messages, Sighting, Unusable},
};
use crate::api::http::phone::RawReadings;

/// A fix that is sent this much later than it was taken is one that the app is repeating.
const REPEAT_S: i64 = 30;

/// What the app sends besides locations, when it is set up rightly.
const OTHER_TYPES: &[&str] = &[
    "beacon",
    "card",
    "cmd",
    "configuration",
    "dump",
    "lwt",
    "request",
    "status",
    "steps",
    "transition",
    "waypoint",
    "waypoints",
];

pub fn decode(kind: &str, fields: &Fields, messages: &mut Messages) {
    let message = match kind {
        "location" => location(fields).map(Some),
        "encrypted" => Err(Unusable::Value(
            "the message is encrypted: expected a plain `location`, so clear the app's encryption key".into(),
        )),
        _ if OTHER_TYPES.contains(&kind) => Ok(None),
        _ => Err(Unusable::Value(format!("the message's _type is `{kind:.40}`: expected `location`"))),
    };
    // The phone is alive even if the fix that it repeats is no use.
    let repeated_at = message.as_ref().ok().and_then(|sighting| sighting.as_ref()?.repeated_at);
    messages.push(message);
    if repeated_at.is_some() {
        messages.push(Ok(Some(Sighting { at: repeated_at, ..Sighting::default() })));
    }
}

fn location(fields: &Fields) -> Result<Sighting, Unusable> {
    let position = fields.position()?.ok_or(Unusable::Shape)?;
    let at = fields.time(&["tst"])?;
    // A phone that has not moved sends its last fix again, and only `created_at` shows that it is alive now.
    let created_at = fields.time(&["created_at"]).unwrap_or_default();
    let repeated_at = created_at.filter(|sent| at.is_some_and(|taken| sent.as_second() - taken.as_second() > REPEAT_S));
    let readings = RawReadings {
        accuracy_m: fields.accuracy_m(&["acc"]),
        speed_mps: fields.reading(&["vel"]).map(|kmh| kmh / 3.6),
        heading_deg: fields.reading(&["cog"]),
        mock: fields.is_mock(),
    };
    Ok(Sighting { position: Some(position), at, repeated_at, readings: readings.checked() })
}
