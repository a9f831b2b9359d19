//! The `OsmAnd` protocol: one message in a query or a form.

use super::{
    fields::Fields,
    message::{Message, Sighting, Unusable},
};
use crate::api::http::phone::RawReadings;

pub fn decode(fields: &Fields) -> Message {
    let position = fields.position()?;
    // Traccar Client registers for notifications at the same address, whether or not it is tracking.
    if position.is_none() && fields.text(&["notificationToken"]).is_some() {
        return Ok(None);
    }
    if position.is_none() && fields.text(&["id", "deviceid", "timestamp"]).is_none() {
        return Err(Unusable::Shape);
    }
    if fields.text(&["valid"]).is_some_and(|valid| valid == "0" || valid.eq_ignore_ascii_case("false")) {
        return Err(Unusable::Value("the device marked the fix as not valid".into()));
    }
    let mps_per_unit = match fields.text(&["speed_unit"]).unwrap_or("knots") {
        "knots" => 1852.0 / 3600.0,
        "mps" => 1.0,
        "kmh" => 1.0 / 3.6,
        "mph" => 0.44704,
        other => return Err(Unusable::Value(format!("speed_unit must be knots, mps, kmh or mph, not `{other:.40}`"))),
    };
    let readings = RawReadings {
        // The OsmAnd app calls its accuracy in metres `hdop`.
        accuracy_m: fields.accuracy_m(&["accuracy", "hdop"]),
        speed_mps: fields.reading(&["speed"]).map(|speed| speed * mps_per_unit),
        heading_deg: fields.reading(&["bearing", "heading"]),
        mock: fields.is_mock(),
    };
    Ok(Some(Sighting { position, at: fields.time(&["timestamp"])?, repeated_at: None, readings: readings.checked() }))
}
