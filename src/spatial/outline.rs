//! What makes a geometry a zone's outline, and the checks that look at one ring at a time.

use std::ops::RangeInclusive;

use geo::{Coord, LineString, MultiPolygon, Orient, Polygon, RemoveRepeatedPoints, orient::Direction};
use wkt::ToWkt;

use super::geometry::{Geometry, InvalidGeometry, MAX_VERTICES, Rings};

/// A point is tested against each layer whose box holds it, so this bounds what a zone can cost a ping.
pub const MAX_LAYERS_AT_A_POINT: usize = 500;
/// Of a zone that is a circle.
pub const RADII_M: RangeInclusive<f64> = 10.0..=200_000.0;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum InvalidArea {
    #[error(transparent)]
    Unreadable(#[from] InvalidGeometry),
    #[error("must be a Polygon or a MultiPolygon, not {0}")]
    Kind(&'static str),
    #[error("is empty")]
    Empty,
    #[error("has a ring with fewer than three distinct points")]
    Sliver,
    #[error("has a ring that starts at lon {} lat {} and does not end there", .0.x, .0.y)]
    Open(Coord),
    #[error("has projected coordinates ({}, {}): convert it to WGS 84 longitude and latitude (EPSG:4326)", .0.x, .0.y)]
    Projected(Coord),
    #[error("has the latitude {}, which is beyond 90: coordinates are longitude first", .0.y)]
    Latitude(Coord),
    #[error("crosses 180° at lat {}: split it there into a MultiPolygon, one part ending at 180 and one at -180", .0.y)]
    Antimeridian(Coord),
    #[error("crosses itself at lon {:.6} lat {:.6}", .0.x, .0.y)]
    Crossing(Coord),
    #[error("has a hole outside its outer ring or over another hole, at lon {} lat {}", .0.x, .0.y)]
    MisplacedHole(Coord),
    #[error("has over {MAX_LAYERS_AT_A_POINT} parts that cross each other in one place: merge them first")]
    TooManyLayers,
    #[error("needs either a geometry, or a centre and a radius_m")]
    Unspecified,
    #[error("needs a radius of {} to {} m", RADII_M.start(), RADII_M.end())]
    Radius,
    #[error("is a circle that comes within 5° of a pole")]
    Polar,
}

/// The geometry's polygons, wound as RFC 7946 asks. Points beside them are a map's labels, and are left out.
pub fn polygons(geometry: Geometry) -> Result<MultiPolygon, InvalidArea> {
    if geometry == Geometry::default() {
        return Err(InvalidArea::Empty);
    }
    if geometry.has_lines || geometry.polygons.is_empty() {
        return Err(InvalidArea::Kind(geometry.kind()));
    }
    let vertices: usize = geometry.polygons.iter().flatten().map(|ring| ring.0.len().saturating_sub(1)).sum();
    if vertices > MAX_VERTICES {
        return Err(InvalidGeometry::TooLarge.into());
    }
    geometry.polygons.into_iter().map(polygon).collect()
}

/// A Polygon if there is one part.
pub fn to_wkt(shape: &MultiPolygon) -> String {
    match shape.0.as_slice() {
        [polygon] => polygon.wkt_string(),
        _ => shape.wkt_string(),
    }
}

/// Respells an outline that is known to be valid, without the cost of indexing it.
pub fn outline_as_wkt(text: &str) -> Result<String, InvalidArea> {
    Ok(to_wkt(&polygons(text.parse()?)?))
}

fn polygon(mut rings: Rings) -> Result<Polygon, InvalidArea> {
    for ring in &mut rings {
        ring.remove_repeated_points_mut();
        check_ring(ring)?;
    }
    let mut rings = rings.into_iter();
    let outer = rings.next().ok_or(InvalidArea::Empty)?;
    Ok(Polygon::new(outer, rings.collect()).orient(Direction::Default))
}

fn check_ring(ring: &LineString) -> Result<(), InvalidArea> {
    for &vertex in &ring.0 {
        match (vertex.x.abs(), vertex.y.abs()) {
            (..=180.0, ..=90.0) => (),
            (..=360.0, ..=90.0) => return Err(InvalidArea::Antimeridian(vertex)),
            (..=180.0, ..=180.0) => return Err(InvalidArea::Latitude(vertex)),
            _ => return Err(InvalidArea::Projected(vertex)),
        }
    }
    if !ring.is_closed() {
        return Err(InvalidArea::Open(ring.0[0]));
    }
    if ring.0.len() < 4 {
        return Err(InvalidArea::Sliver);
    }
    // Drawn flat, such an edge would go the long way round the Earth.
    match ring.lines().find(|edge| edge.dx().abs() > 180.0) {
        Some(edge) => Err(InvalidArea::Antimeridian(edge.start)),
        None => Ok(()),
    }
}
