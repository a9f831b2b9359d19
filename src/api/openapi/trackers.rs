//! What tracker apps send, as far as it is used.

#![allow(dead_code, reason = "the decoders take far more shapes than these, which only describe the usual ones")]

use jiff::Timestamp;
use utoipa::{IntoParams, ToSchema};

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub struct OsmandQuery {
    /// A rider's token, for an app that cannot send `Authorization`.
    token: Option<String>,
    #[param(example = 37.5665)]
    lat: Option<f64>,
    #[param(example = 126.978)]
    lon: Option<f64>,
    /// RFC 3339, or seconds or milliseconds since 1970.
    timestamp: Option<String>,
    /// In metres. `hdop` is accepted too.
    accuracy: Option<f64>,
    /// In `speed_unit`.
    speed: Option<f64>,
    /// `knots` unless given, or `mps`, `kmh` or `mph`. The `OsmAnd` app needs `mps`.
    speed_unit: Option<String>,
    /// In degrees. `heading` is accepted too.
    bearing: Option<f64>,
}

/// Other fields are ignored.
#[derive(ToSchema)]
#[schema(example = json!({"_type": "location", "lat": 37.5665, "lon": 126.978, "acc": 8}))]
pub struct OwnTracksMessage {
    /// Only a `location` is used.
    #[serde(rename = "_type")]
    kind: String,
    lat: Option<f64>,
    lon: Option<f64>,
    /// When the fix was taken, in seconds since 1970.
    tst: Option<i64>,
    /// When the message was made, which is later if the phone is repeating its last fix.
    created_at: Option<i64>,
    /// The accuracy, in metres.
    acc: Option<f64>,
    /// The speed, in km/h.
    vel: Option<f64>,
    /// The heading, in degrees.
    cog: Option<f64>,
}

/// The locations may also be the whole body, or be under another key. Other fields are ignored.
#[derive(ToSchema)]
#[schema(example = json!({"location": {"coords": {"latitude": 37.5665, "longitude": 126.978, "accuracy": 8}}}))]
pub struct GeolocationMessage {
    location: GeolocationRecords,
}

#[derive(ToSchema)]
#[serde(untagged)]
enum GeolocationRecords {
    One(GeolocationRecord),
    Backlog(Vec<GeolocationRecord>),
}

#[derive(ToSchema)]
struct GeolocationRecord {
    coords: GeolocationCoords,
    timestamp: Option<Timestamp>,
    mock: Option<bool>,
}

#[derive(ToSchema)]
struct GeolocationCoords {
    latitude: f64,
    longitude: f64,
    /// In metres.
    accuracy: Option<f64>,
    /// In metres a second.
    speed: Option<f64>,
    /// In degrees.
    heading: Option<f64>,
}
