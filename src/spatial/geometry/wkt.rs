//! Well-known text, and `PostGIS`'s extension of it.

use std::str::FromStr;

use geo::Coord;
use wkt::{Wkt, types};

use super::{Geometry, InvalidGeometry, MAX_DEPTH, Rings, WGS_84};

const TYPES: [&str; 7] =
    ["POINT", "MULTIPOINT", "LINESTRING", "MULTILINESTRING", "POLYGON", "MULTIPOLYGON", "GEOMETRYCOLLECTION"];
const PUNCTUATION: [char; 3] = ['(', ')', ','];

pub fn read(text: &str, into: &mut Geometry) -> Result<(), InvalidGeometry> {
    let text = text.to_ascii_uppercase();
    let text = without_srid(&text)?;
    if !TYPES.iter().any(|name| text.starts_with(name)) {
        return Err(InvalidGeometry::Unknown);
    }
    check_brackets(text)?;
    let parsed = Wkt::from_str(&in_two_dimensions(text)?).map_err(|error| InvalidGeometry::Wkt(error.to_string()))?;
    collect(&parsed, into);
    Ok(())
}

fn without_srid(text: &str) -> Result<&str, InvalidGeometry> {
    let Some((srid, rest)) = text.strip_prefix("SRID=").and_then(|text| text.split_once(';')) else { return Ok(text) };
    match srid.trim().parse() {
        Ok(WGS_84) => Ok(rest.trim_start()),
        Ok(other) => Err(InvalidGeometry::Srid(other)),
        Err(_) => Err(InvalidGeometry::Wkt("its SRID is not a number".into())),
    }
}

/// The parser recurses without limit, and would ignore a second geometry after the first.
fn check_brackets(text: &str) -> Result<(), InvalidGeometry> {
    let mut depth = 0_usize;
    for (index, byte) in text.bytes().enumerate() {
        match byte {
            b'(' if depth == MAX_DEPTH => return Err(InvalidGeometry::TooDeep),
            b'(' => depth += 1,
            b')' if depth <= 1 && index + 1 < text.len() => {
                return Err(InvalidGeometry::Wkt("there is text after the closing bracket".into()));
            }
            b')' => depth = depth.saturating_sub(1),
            _ => (),
        }
    }
    Ok(())
}

/// Drops heights and measures, and the `Z` and `M` that announce them. The parser needs those, and EWKT has no `Z`.
fn in_two_dimensions(text: &str) -> Result<String, InvalidGeometry> {
    let mut flat = String::with_capacity(text.len());
    let mut dimensions = None;
    for piece in text.split_inclusive(PUNCTUATION) {
        let content = piece.trim_end_matches(PUNCTUATION);
        let mut words: Vec<_> = content.split_whitespace().collect();
        let is_vertex = words.first().is_some_and(|word| !word.starts_with(char::is_alphabetic));
        if is_vertex {
            // Otherwise a lost comma would silently cost a vertex.
            if words.len() != *dimensions.get_or_insert(words.len()) || words.len() > 4 {
                return Err(InvalidGeometry::Wkt("each vertex needs the same number of coordinates, up to 4".into()));
            }
            words.truncate(2);
        } else {
            words = words.into_iter().map(|word| word.trim_end_matches(['Z', 'M'])).collect();
        }
        flat.push_str(&words.join(" "));
        flat.push_str(&piece[content.len()..]);
    }
    Ok(flat)
}

fn collect(parsed: &Wkt, into: &mut Geometry) {
    match parsed {
        Wkt::Point(point) => into.points.extend(point.coord().map(vertex)),
        Wkt::MultiPoint(points) => {
            into.points.extend(points.points().iter().filter_map(types::Point::coord).map(vertex));
        }
        Wkt::LineString(_) | Wkt::MultiLineString(_) => into.has_lines = true,
        Wkt::Polygon(polygon) => into.polygons.push(rings(polygon)),
        Wkt::MultiPolygon(parts) => into.polygons.extend(parts.polygons().iter().map(rings)),
        Wkt::GeometryCollection(members) => members.geometries().iter().for_each(|member| collect(member, into)),
    }
}

fn vertex(coord: &types::Coord) -> Coord {
    Coord { x: coord.x, y: coord.y }
}

fn rings(polygon: &types::Polygon) -> Rings {
    polygon.rings().iter().map(|ring| ring.coords().iter().map(vertex).collect()).collect()
}
