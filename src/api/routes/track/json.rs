//! JSON messages: background-geolocation's, which Traccar Client 9 sends too, and whatever else is plainly a location.

use std::fmt;

use serde::{
    Deserialize, Deserializer,
    de::{self, SeqAccess},
};
use serde_json::value::RawValue;

use super::{
    fields::Fields,
    message::{Message, Messages, Sighting, Unusable},
    owntracks,
};
use crate::api::http::phone::RawReadings;

const TIME: &[&str] = &["timestamp", "recorded_at", "time", "tst"];

/// The body is a location or an array of them, or has one of those under some key: `httpRootProperty` chooses which.
pub fn decode(body: &str, messages: &mut Messages) {
    if body.starts_with('[') {
        return decode_locations(body, messages);
    }
    let root = match Fields::of_json(body) {
        Ok(root) => root,
        Err(reason) => return messages.push(Err(reason)),
    };
    match wrapped_locations(&root) {
        Some(locations) => decode_locations(locations, messages),
        None => decode_object(&root, messages),
    }
}

fn wrapped_locations<'a>(root: &'a Fields) -> Option<&'a str> {
    if let Some(locations) = root.text(&["location"]).filter(|json| json.starts_with(['{', '['])) {
        return Some(locations);
    }
    if is_message(root) {
        return None;
    }
    // With two to choose from, it is not plain which is the rider's.
    let mut candidates = root.values().filter(|json| starts_with_message(json));
    candidates.next().filter(|_| candidates.next().is_none())
}

fn is_message(fields: &Fields) -> bool {
    fields.has_position() || fields.text(&["coords", "_type"]).is_some()
}

fn starts_with_message(json: &str) -> bool {
    let first = match json.strip_prefix('[') {
        Some(items) => {
            <&RawValue>::deserialize(&mut serde_json::Deserializer::from_str(items)).map_or("", RawValue::get)
        }
        None => json,
    };
    Fields::of_json(first).is_ok_and(|fields| is_message(&fields))
}

fn decode_locations(json: &str, messages: &mut Messages) {
    if !json.starts_with('[') {
        return decode_item(json, messages);
    }
    if let Err(error) = serde_json::Deserializer::from_str(json).deserialize_seq(EachItem(messages)) {
        messages.push(Err(Unusable::not_json(error)));
    }
}

fn decode_item(json: &str, messages: &mut Messages) {
    match Fields::of_json(json) {
        Ok(fields) => decode_object(&fields, messages),
        Err(reason) => messages.push(Err(reason)),
    }
}

fn decode_object(fields: &Fields, messages: &mut Messages) {
    match fields.text(&["_type"]) {
        Some(kind) => owntracks::decode(kind, fields, messages),
        None => messages.push(location(fields)),
    }
}

fn location(fields: &Fields) -> Message {
    let nested = fields.text(&["coords"]).map(Fields::of_json).transpose()?;
    let coords = nested.as_ref().unwrap_or(fields);
    let position = coords.position()?;
    if position.is_none() && fields.text(&["event"]) != Some("heartbeat") {
        return Err(Unusable::Shape);
    }
    let readings = RawReadings {
        accuracy_m: coords.accuracy_m(&["accuracy", "accuracy_m"]),
        speed_mps: coords.reading(&["speed", "speed_mps"]),
        heading_deg: coords.reading(&["heading", "bearing", "heading_deg"]),
        mock: fields.is_mock() || coords.is_mock(),
    };
    Ok(Some(Sighting { position, at: fields.time(TIME)?, repeated_at: None, readings: readings.checked() }))
}

/// Decodes an array's items as it reads them, and keeps no list of them.
struct EachItem<'a>(&'a mut Messages);

impl<'de> de::Visitor<'de> for EachItem<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<(), A::Error> {
        while let Some(item) = array.next_element::<&RawValue>()? {
            decode_item(item.get(), self.0);
        }
        Ok(())
    }
}
