//! GPX: the points of its tracks, or if it has none, its waypoints.

use anyhow::Context;
use gpx::{Track, Waypoint};
use wkt::ToWkt;

use super::{Feature, Features, feature};
use crate::commands::files::id_from_name;

pub fn read(text: &str, file_stem: &str) -> anyhow::Result<Features> {
    let gpx = gpx::read(text.as_bytes()).context("is not valid GPX")?;
    if gpx.tracks.is_empty() {
        let named = |waypoint: &Waypoint| read_point(waypoint, "name", waypoint.name.clone());
        // With no names, they can only be the fixes of one rider.
        let fix = |waypoint: &Waypoint| read_point(waypoint, "rider", Some(id_from_name(file_stem)));
        let has_names = gpx.waypoints.iter().any(|waypoint| waypoint.name.is_some());
        let read = |waypoint| if has_names { named(waypoint) } else { fix(waypoint) };
        return Ok(Features { unit: "waypoint", items: gpx.waypoints.iter().map(read).collect() });
    }
    let mut items = Vec::new();
    for (number, Track { name, segments, .. }) in (1..).zip(&gpx.tracks) {
        let rider = match name.as_ref().filter(|name| !name.trim().is_empty()) {
            _ if gpx.tracks.len() == 1 => id_from_name(file_stem),
            Some(name) => id_from_name(name),
            None => id_from_name(&format!("{file_stem}-{number}")),
        };
        let points = segments.iter().flat_map(|segment| &segment.points);
        items.extend(points.map(|point| read_point(point, "rider", Some(rider.clone()))));
    }
    Ok(Features { unit: "track point", items })
}

fn read_point(point: &Waypoint, label_name: &str, label: Option<String>) -> Result<Feature, String> {
    let time = point.time.and_then(|time| time.format().ok());
    let properties = [(label_name, label), ("time", time), ("speed_mps", point.speed.map(|speed| speed.to_string()))];
    let properties = properties.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?)));
    feature(properties.collect(), Some(point.point().wkt_string()))
}
