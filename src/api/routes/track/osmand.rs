//! The `OsmAnd` protocol: one message in a query or a form.

use super::message::{Fields, Message, Sighting, position};

pub fn decode(fields: &Fields) -> Message {
    let position = match fields.text(&["location"]).and_then(|pair| pair.split_once(',')) {
        Some((lat, lon)) => position(Some(lat), Some(lon)),
        None => position(fields.text(&["lat", "latitude"]), fields.text(&["lon", "longitude", "lng"])),
    }?;
    // Traccar Client registers for notifications at the same address, whether or not it is tracking.
    if position.is_none() && fields.text(&["notificationToken"]).is_some() {
        return Ok(None);
    }
    if position.is_none() && fields.text(&["id", "deviceid", "timestamp"]).is_none() {
        return Err("the message has no lat and lon, and is not a heartbeat".into());
    }
    if fields.text(&["valid"]).is_some_and(|valid| valid == "0" || valid.eq_ignore_ascii_case("false")) {
        return Err("the device marked the fix as not valid".into());
    }
    let mps_per_unit = match fields.text(&["speed_unit"]).unwrap_or("knots") {
        "knots" => 1852.0 / 3600.0,
        "mps" => 1.0,
        "kmh" => 1.0 / 3.6,
        "mph" => 0.44704,
        other => return Err(format!("speed_unit must be knots, mps, kmh or mph, not `{other:.40}`")),
    };
    let speed_mps = fields.reading(&["speed"]).map(|speed| speed * mps_per_unit);
    // The OsmAnd app calls its accuracy in metres `hdop`.
    let readings = [fields.reading(&["accuracy", "hdop"]), speed_mps, fields.reading(&["bearing", "heading"])];
    Ok(Some(Sighting::new(position, fields.time("timestamp")?, readings)))
}
