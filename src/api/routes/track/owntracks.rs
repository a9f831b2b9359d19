//! `OwnTracks`: one JSON object, of which only a `location` matters.

use super::message::{Fields, Message, Sighting, position};

/// A fix that is sent this much later than it was taken is one that the app is repeating.
const REPEAT_S: i64 = 30;

pub fn decode(body: &[u8]) -> Vec<Message> {
    if body.trim_ascii().is_empty() {
        return vec![Ok(None)];
    }
    let fields = match Fields::of_json(body) {
        Ok(fields) if fields.text(&["_type"]) == Some("location") => fields,
        other => return vec![other.map(|_| None)],
    };
    let mut messages = vec![fix(&fields)];
    // A phone that has not moved pings with its last fix, and only `created_at` shows that it is alive now.
    if let (Ok(Some(taken)), Ok(Some(sent))) = (fields.time("tst"), fields.time("created_at"))
        && sent.as_second() - taken.as_second() > REPEAT_S
    {
        messages.push(Ok(Some(Sighting { at: Some(sent), ..Sighting::default() })));
    }
    messages
}

fn fix(fields: &Fields) -> Message {
    let readings = [fields.reading(&["acc"]), fields.reading(&["vel"]).map(|kmh| kmh / 3.6), fields.reading(&["cog"])];
    Ok(Some(Sighting::new(position(fields.text(&["lat"]), fields.text(&["lon"]))?, fields.time("tst")?, readings)))
}
