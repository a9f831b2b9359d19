//! Transistor Software's background-geolocation, which Traccar Client 9 is built on.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::message::{Fields, Message, Sighting, position};
use crate::{api::http::body::LARGE, bounded::at_most};

/// No location is shorter. Without this, a body of empty items would take many times its size in memory.
const SHORTEST_LOCATION: usize = r#"{"coords":{"latitude":1,"longitude":1}}"#.len();

/// The locations are under `location`, or with an empty `httpRootProperty` are the body itself.
pub fn decode(body: &[u8]) -> Vec<Message> {
    #[derive(Deserialize)]
    struct Envelope<'a> {
        #[serde(borrow)]
        location: &'a RawValue,
    }
    if body.trim_ascii().is_empty() {
        return vec![Ok(None)];
    }
    let is_object = body.trim_ascii_start().starts_with(b"{");
    let envelope = is_object.then(|| serde_json::from_slice::<Envelope>(body).ok()).flatten();
    let locations = envelope.map_or(body, |envelope| envelope.location.get().as_bytes());
    match at_most::<{ LARGE / SHORTEST_LOCATION }, _, &RawValue>(&mut serde_json::Deserializer::from_slice(locations)) {
        Ok(backlog) if backlog.len() > 1_000 + body.len() / SHORTEST_LOCATION => {
            vec![Err("the items are not locations".into())]
        }
        Ok(backlog) => backlog.iter().map(|location| one(location.get().as_bytes())).collect(),
        Err(_) => vec![one(locations)],
    }
}

fn one(location: &[u8]) -> Message {
    let location = Fields::of_json(location)?;
    let at = location.time("timestamp")?;
    let Some(coords) = location.text(&["coords"]) else {
        return Ok((location.text(&["event"]) == Some("heartbeat")).then(|| Sighting { at, ..Sighting::default() }));
    };
    let coords = Fields::of_json(coords.as_bytes())?;
    let position = position(coords.text(&["latitude"]), coords.text(&["longitude"]))?;
    Ok(Some(Sighting::new(position, at, ["accuracy", "speed", "heading"].map(|name| coords.reading(&[name])))))
}
