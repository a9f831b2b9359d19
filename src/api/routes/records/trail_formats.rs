//! A trail as JSON, and as map programs read it.

use std::fmt::Write;

use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use crate::fleet::TrailFix;

#[derive(Serialize, ToSchema)]
pub struct Trail {
    /// Oldest first, as the phone sent them.
    pub(super) fixes: Vec<TrailPoint>,
    /// Of the whole trail and not of this page, without jitter while parked and without impossible jumps.
    pub(super) distance_m: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) next_cursor: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct TrailPoint {
    pub(super) lat: f64,
    pub(super) lon: f64,
    /// When it was taken.
    pub(super) at: Timestamp,
}

impl From<&TrailFix> for TrailPoint {
    fn from(fix: &TrailFix) -> Self {
        let position = fix.position();
        Self {
            lat: position.lat(),
            lon: position.lon(),
            at: Timestamp::from_millisecond(fix.at_ms).unwrap_or_default(),
        }
    }
}

/// A `GeoJSON` Feature.
#[derive(Serialize, ToSchema)]
pub struct TrailFeature {
    #[serde(rename = "type")]
    #[schema(example = "Feature")]
    kind: &'static str,
    /// The rider's or the order's.
    id: String,
    /// Null without a fix.
    geometry: Option<TrailGeometry>,
    properties: TrailProperties,
}

/// A line needs two positions, so one fix is a point.
#[derive(Serialize, ToSchema)]
#[serde(tag = "type", content = "coordinates")]
enum TrailGeometry {
    Point([f64; 2]),
    LineString(Vec<[f64; 2]>),
}

#[derive(Serialize, ToSchema)]
struct TrailProperties {
    distance_m: i64,
    /// One for each position.
    times: Vec<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

impl TrailFeature {
    pub(super) fn new(Trail { fixes, distance_m, next_cursor }: Trail, id: &str) -> Self {
        let positions: Vec<_> = fixes.iter().map(|fix| [fix.lon, fix.lat]).collect();
        let geometry = match positions[..] {
            [] => None,
            [position] => Some(TrailGeometry::Point(position)),
            _ => Some(TrailGeometry::LineString(positions)),
        };
        let properties = TrailProperties { distance_m, times: fixes.iter().map(|fix| fix.at).collect(), next_cursor };
        Self { kind: "Feature", id: id.into(), geometry, properties }
    }
}

/// GPX 1.1, with one track.
pub(super) fn to_gpx(trail: &Trail, name: &str) -> String {
    // An id may hold these two, and XML may not.
    let name = quick_xml::escape::escape(name.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}"));
    let mut gpx = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    gpx += "<gpx version=\"1.1\" creator=\"Nearhand\" xmlns=\"http://www.topografix.com/GPX/1/1\">\n";
    _ = writeln!(gpx, "<trk><name>{name}</name>");
    if let Some(cursor) = &trail.next_cursor {
        _ = writeln!(gpx, "<desc>The trail goes on: ask again with cursor={cursor}</desc>");
    }
    gpx += "<trkseg>\n";
    for TrailPoint { lat, lon, at } in &trail.fixes {
        _ = writeln!(gpx, "<trkpt lat=\"{lat}\" lon=\"{lon}\"><time>{at}</time></trkpt>");
    }
    gpx + "</trkseg></trk></gpx>\n"
}
