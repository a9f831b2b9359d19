//! Reads a zone's outline from GeoJSON or WKT, and refuses one that has no clear inside.

use std::str::FromStr;

use geo::{
    Coord, CoordsIter, Intersects, Line, LineIntersection, LineString, MultiPolygon, Polygon, RemoveRepeatedPoints,
    indexed::IntervalTreeMultiPolygon,
    sweep::{Cross, Intersections},
};
use serde::Deserialize;
use serde_json::value::RawValue;

const MAX_VERTICES: usize = 100_000;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum InvalidArea {
    #[error("is not valid GeoJSON: {0}")]
    GeoJson(String),
    #[error("is not valid WKT: {0}")]
    Wkt(String),
    #[error("must be a Polygon or a MultiPolygon, not {0:?}")]
    Kind(String),
    #[error("is empty")]
    Empty,
    #[error("has more than {MAX_VERTICES} vertices")]
    TooLarge,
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
    #[error("has a hole outside its outer ring, at lon {} lat {}", .0.x, .0.y)]
    StrayHole(Coord),
}

/// GeoJSON if it starts with a brace, otherwise WKT.
pub fn read(text: &str) -> Result<MultiPolygon, InvalidArea> {
    let text = text.trim();
    // Each vertex but the last is followed by a comma, and GeoJSON has up to three more inside it.
    if text.bytes().filter(|&byte| byte == b',').count() > 5 * MAX_VERTICES {
        return Err(InvalidArea::TooLarge);
    }
    let parts = if text.starts_with('{') { read_geojson(text) } else { read_wkt(text) }?;
    if parts.iter().flatten().map(|ring| ring.0.len().saturating_sub(1)).sum::<usize>() > MAX_VERTICES {
        return Err(InvalidArea::TooLarge);
    }
    if parts.is_empty() {
        return Err(InvalidArea::Empty);
    }
    parts.into_iter().map(polygon).collect()
}

type Rings = Vec<LineString>;

fn read_geojson(text: &str) -> Result<Vec<Rings>, InvalidArea> {
    #[derive(Deserialize)]
    struct Geometry<'a> {
        #[serde(rename = "type")]
        kind: String,
        #[serde(borrow)]
        coordinates: Option<&'a RawValue>,
    }
    let invalid = |error: serde_json::Error| InvalidArea::GeoJson(error.to_string());
    let Geometry { kind, coordinates } = serde_json::from_str(text).map_err(invalid)?;
    let coordinates = coordinates.map_or("[]", RawValue::get);
    let parts: Vec<geojson::PolygonType> = match kind.as_str() {
        "Polygon" => vec![serde_json::from_str(coordinates).map_err(invalid)?],
        "MultiPolygon" => serde_json::from_str(coordinates).map_err(invalid)?,
        _ => return Err(InvalidArea::Kind(kind)),
    };
    let vertex = |position: geojson::Position| match *position.as_slice() {
        [x, y, ..] => Ok(Coord { x, y }),
        _ => Err(InvalidArea::GeoJson("a position needs a longitude and a latitude".into())),
    };
    let ring = |positions: Vec<_>| positions.into_iter().map(vertex).collect::<Result<_, _>>().map(LineString);
    parts.into_iter().map(|rings| rings.into_iter().map(ring).collect()).collect()
}

fn read_wkt(text: &str) -> Result<Vec<Rings>, InvalidArea> {
    let text = match text.split_once(';') {
        Some((srid, rest)) if srid.trim().eq_ignore_ascii_case("SRID=4326") => rest.trim_start(),
        Some((srid, _)) if srid.len() < 20 => {
            return Err(InvalidArea::Wkt(format!("{srid} is projected or unknown: convert it to SRID=4326")));
        }
        _ => text,
    };
    // Checked first, because the parser recurses without limit into nested collections.
    let kind: String = text.chars().take_while(char::is_ascii_alphabetic).take(20).collect();
    if !["POLYGON", "MULTIPOLYGON"].iter().any(|known| kind.to_ascii_uppercase().starts_with(known)) {
        return Err(InvalidArea::Kind(kind));
    }
    // The parser stops at the closing bracket, and would ignore a second polygon after it.
    let mut depth = 0;
    let end = text.bytes().position(|byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        byte == b')' && depth == 0
    });
    if end.is_some_and(|end| end + 1 < text.len()) {
        return Err(InvalidArea::Wkt("there is text after the closing bracket".into()));
    }
    let rings = |polygon: &wkt::types::Polygon| -> Rings {
        polygon.rings().iter().map(|ring| ring.coords().iter().map(|vertex| (vertex.x, vertex.y)).collect()).collect()
    };
    match wkt::Wkt::<f64>::from_str(text).map_err(|error| InvalidArea::Wkt(error.to_string()))? {
        wkt::Wkt::Polygon(polygon) => Ok(vec![rings(&polygon)]),
        wkt::Wkt::MultiPolygon(parts) => Ok(parts.polygons().iter().map(rings).collect()),
        _ => Err(InvalidArea::Kind(kind)),
    }
}

fn polygon(mut rings: Rings) -> Result<Polygon, InvalidArea> {
    for ring in &mut rings {
        ring.remove_repeated_points_mut();
        check_ring(ring)?;
    }
    if let Some(place) = crossing(&rings) {
        return Err(InvalidArea::Crossing(place));
    }
    let mut rings = rings.into_iter();
    let outer = rings.next().ok_or(InvalidArea::Empty)?;
    let holes: Rings = rings.collect();
    if !holes.is_empty() {
        let inside = IntervalTreeMultiPolygon::new(&Polygon::new(outer.clone(), Vec::new()).into());
        if let Some(stray) = holes.iter().flat_map(CoordsIter::coords_iter).find(|vertex| !inside.intersects(vertex)) {
            return Err(InvalidArea::StrayHole(stray));
        }
    }
    Ok(Polygon::new(outer, holes))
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
    ring.lines().find(|edge| edge.dx().abs() > 180.0).map_or(Ok(()), |edge| Err(InvalidArea::Antimeridian(edge.start)))
}

#[derive(Clone, Copy)]
struct Edge {
    ring: usize,
    index: usize,
    line: Line,
}

impl Cross for Edge {
    type Scalar = f64;

    fn line(&self) -> Line {
        self.line
    }
}

/// Where a ring meets itself or crosses another. `geo`'s own validation does not say where.
fn crossing(rings: &Rings) -> Option<Coord> {
    let edges = rings
        .iter()
        .enumerate()
        .flat_map(|(ring, vertices)| vertices.lines().enumerate().map(move |(index, line)| Edge { ring, index, line }));
    edges.collect::<Intersections<_>>().find_map(|(a, b, meeting)| {
        let same_ring = a.ring == b.ring;
        let neighbours = [1, rings[a.ring].0.len() - 2].contains(&a.index.abs_diff(b.index));
        match meeting {
            LineIntersection::SinglePoint { intersection, is_proper } => {
                (if same_ring { !neighbours } else { is_proper }).then_some(intersection)
            }
            LineIntersection::Collinear { intersection } => same_ring.then_some(intersection.start),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn complaint(text: &str) -> String {
        read(text).unwrap_err().to_string()
    }

    #[test]
    fn geojson_and_wkt_give_the_same_outline() {
        let geojson = r#"{"type": "Polygon", "coordinates": [[[0,0,9],[4,0,9],[4,4,9],[0,0,9]]], "bbox": [0,0,4,4]}"#;
        assert_eq!(read(geojson), read("SRID=4326; polygon ((0 0, 4 0, 4 0, 4 4, 0 0))"));
        assert_eq!(read(geojson), read("MULTIPOLYGON Z (((0 0 1, 4 0 1, 4 4 1, 0 0 1)))"));
        assert_eq!(read(geojson).unwrap().coords_count(), 4);
    }

    #[test]
    fn each_refusal_names_its_cause() {
        for (text, cause) in [
            ("POLYGON((0 0, 2 2, 2 0, 0 2, 0 0))", "crosses itself at lon 1.000000 lat 1.000000"),
            ("POLYGON((0 0, 1 1, 2 2, 2 0, 1 1, 0 2, 0 0))", "crosses itself at lon 1.000000 lat 1.000000"),
            ("POLYGON((0 0, 1 0, 2 0, 0 0))", "crosses itself"),
            ("POLYGON((0 0, 4 0, 4 4, 0 4, 0 0), (3 1, 5 1, 5 2, 3 1))", "crosses itself at lon 4.0"),
            ("POLYGON((0 0, 4 0, 4 4, 0 0), (7 7, 8 7, 8 8, 7 7))", "hole outside"),
            ("POLYGON((179 0, -179 0, -179 1, 179 1, 179 0))", "split it there"),
            ("POLYGON((179 0, 181 0, 181 1, 179 0))", "split it there"),
            ("POLYGON((950000 1950000, 960000 1950000, 960000 1960000, 950000 1950000))", "projected"),
            ("SRID=3857;POLYGON((0 0, 4 0, 4 4, 0 0))", "projected"),
            ("POLYGON((37 127, 38 127, 38 128, 37 127))", "longitude first"),
            ("POLYGON((0 0, 4 0, 4 4))", "does not end there"),
            ("POLYGON((0 0, 4 0, 0 0))", "fewer than three"),
            ("POLYGON((0 0, 4 0, 4 4, 0 0)) POLYGON((5 5, 6 5, 6 6, 5 5))", "text after"),
            ("POLYGON EMPTY", "is empty"),
            (r#"{"type": "MultiPolygon", "coordinates": []}"#, "is empty"),
            (r#"{"type": "Polygon", "coordinates": [[[0],[1],[2],[0]]]}"#, "needs a longitude"),
            (r#"{"type": "Point", "coordinates": [0, 0]}"#, "not \"Point\""),
            (&"GEOMETRYCOLLECTION(".repeat(100_000), "not \"GEOMETRYCOLLECTION\""),
        ] {
            assert!(complaint(text).contains(cause), "{cause:?} is not in {:?}", complaint(text));
        }
    }
}
