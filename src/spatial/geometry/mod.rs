//! Reads the points and polygons in a geometry, whichever way it is spelt.

mod geojson;
mod wkb;
mod wkt;

use std::str::FromStr;

use geo::{Coord, LineString};

pub const MAX_VERTICES: usize = 100_000;
/// How deep collections may nest. The parsers recurse into them.
const MAX_DEPTH: usize = 8;
/// The SRID of WGS 84 longitude and latitude.
const WGS_84: u32 = 4326;

/// An outer ring and then its holes, as they were written: they may not even be closed.
pub type Rings = Vec<LineString>;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum InvalidGeometry {
    #[error("is not GeoJSON, WKT or hex WKB")]
    Unknown,
    #[error("is not valid GeoJSON: {0}")]
    GeoJson(String),
    #[error("is not valid WKT: {0}")]
    Wkt(String),
    #[error("is not valid WKB: {0}")]
    Wkb(String),
    #[error("has the SRID {0}, which is projected or unknown: convert it to SRID={WGS_84}")]
    Srid(u32),
    #[error("has more than {MAX_VERTICES} vertices")]
    TooLarge,
    #[error("nests collections too deeply")]
    TooDeep,
}

/// What a geometry holds, with collections opened, and empty members and heights left out.
#[derive(Debug, Default, PartialEq)]
pub struct Geometry {
    pub points: Vec<Coord>,
    pub polygons: Vec<Rings>,
    pub has_lines: bool,
}

impl FromStr for Geometry {
    type Err = InvalidGeometry;

    fn from_str(text: &str) -> Result<Self, InvalidGeometry> {
        let text = text.trim();
        // Each vertex but the last is followed by a comma, and GeoJSON has up to three more inside it.
        if text.bytes().filter(|&byte| byte == b',').count() > 5 * MAX_VERTICES {
            return Err(InvalidGeometry::TooLarge);
        }
        let mut geometry = Self::default();
        match text.chars().next() {
            Some('{') => geojson::read(text, &mut geometry, 0)?,
            Some('0' | '\\') => wkb::read(text, &mut geometry)?,
            _ => wkt::read(text, &mut geometry)?,
        }
        for rings in &mut geometry.polygons {
            let has_outer_ring = rings.first().is_some_and(|outer| !outer.0.is_empty());
            let is_all_empty = rings.iter().all(|ring| ring.0.is_empty());
            // An empty outer ring that has holes stays, to be refused: its first hole must not take its place.
            if has_outer_ring || is_all_empty {
                rings.retain(|ring| !ring.0.is_empty());
            }
        }
        geometry.polygons.retain(|rings| !rings.is_empty());
        Ok(geometry)
    }
}

impl Geometry {
    /// Mends a geometry that was written latitude first.
    pub fn swap_axes(&mut self) {
        let vertices = self.polygons.iter_mut().flatten().flat_map(LineString::coords_mut);
        for vertex in self.points.iter_mut().chain(vertices) {
            std::mem::swap(&mut vertex.x, &mut vertex.y);
        }
    }

    /// Its point, if that is all it holds.
    pub fn only_point(&self) -> Option<Coord> {
        match self.points.as_slice() {
            [point] if self.polygons.is_empty() && !self.has_lines => Some(*point),
            _ => None,
        }
    }

    /// What it is, for a refusal.
    pub fn kind(&self) -> &'static str {
        match (self.has_lines, self.polygons.len(), self.points.len()) {
            (true, ..) => "a line",
            (_, 1.., _) => "a polygon",
            (.., 2..) => "several points",
            (.., 1) => "a point",
            _ => "empty",
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fmt::Write;

    use super::*;

    const TRIANGLE: [[f64; 2]; 4] = [[0.0, 0.0], [4.0, 0.0], [4.0, 3.0], [0.0, 0.0]];

    /// Big-endian WKB: a header, and the triangle with so many ordinates to a vertex.
    fn wkb(header: &str, ordinates: usize) -> String {
        let mut hex = format!("00{header}0000000100000004");
        for [x, y] in TRIANGLE {
            for ordinate in &[x, y, 9.0][..ordinates] {
                write!(hex, "{:016x}", ordinate.to_bits()).unwrap();
            }
        }
        hex
    }

    #[test]
    fn every_spelling_gives_the_same_polygon() {
        let expected = Geometry { polygons: vec![vec![TRIANGLE.into_iter().collect()]], ..Geometry::default() };
        for text in [
            r#"{"type": "Polygon", "coordinates": [[[0,0,9],[4,0,9],[4,3,9],[0,0,9]]], "bbox": [0,0,4,3]}"#,
            r#"{"type": "MultiPolygon", "coordinates": [[], [[]], [[[0,0],[4,0],[4,3],[0,0]]]]}"#,
            r#"{"type": "GeometryCollection", "geometries": [{"type": "Polygon", "coordinates": [[[0,0],[4,0],[4,3],[0,0]]]}]}"#,
            "SRID=4326; polygon ((0 0, 4 0, 4 3, 0 0))",
            "SRID=4326;POLYGON((0 0 9, 4 0 9, 4 3 9, 0 0 9))",
            "POLYGONM((0 0 9, 4 0 9, 4 3 9, 0 0 9))",
            "MULTIPOLYGON ZM (((0 0 1 2, 4 0 1 2, 4 3 1 2, 0 0 1 2)))",
            "MULTIPOLYGON (EMPTY, ((0 0, 4 0, 4 3, 0 0), EMPTY), EMPTY)",
            "GEOMETRYCOLLECTION Z (POINT Z EMPTY, POLYGON Z ((0 0 9, 4 0 9, 4 3 9, 0 0 9)))",
            &wkb("00000003", 2),
            &wkb("000003eb", 3),
            &wkb("a0000003000010E6", 3),
            &format!("\\x{}", wkb("20000003000010e6", 2)),
            &format!("0x000000000600000001{}", wkb("00000003", 2)),
        ] {
            assert_eq!(text.parse::<Geometry>().as_ref(), Ok(&expected), "{text}");
        }
    }

    #[test]
    fn each_refusal_names_its_cause() {
        for (text, cause) in [
            ("SRID=3857;POLYGON((0 0, 4 0, 4 4, 0 0))", "projected"),
            (&wkb("2000000300000f11", 2), "SRID 3857"),
            ("POLYGON((0 0, 4 0, 4 4, 0 0)) POLYGON((5 5, 6 5, 6 6, 5 5))", "text after"),
            (&format!("{}00", wkb("00000003", 2)), "bytes after"),
            ("POLYGON((0 0, 4 0 4 4, 0 4, 0 0))", "same number"),
            ("000000000300000001ffffffff", "ends early"),
            (r#"{"type": "Polygon", "coordinates": [[[0],[1],[2],[0]]]}"#, "needs a longitude"),
            (&"GEOMETRYCOLLECTION(".repeat(100_000), "too deeply"),
            ("Main Street", "not GeoJSON, WKT or hex WKB"),
        ] {
            let complaint = text.parse::<Geometry>().unwrap_err().to_string();
            assert!(complaint.contains(cause), "{cause:?} is not in {complaint:?}");
        }
    }
}
