//! A valid outline, ready to be asked what it covers.

use std::{fmt, str::FromStr};

use geo::{
    BoundingRect, Coord, CoordsIter, Intersects, MultiPolygon, Orient, Rect, indexed::IntervalTreeMultiPolygon,
    orient::Direction,
};
use wkt::ToWkt;

use super::{BoundingBox, InvalidArea, Position, outline};

/// Below this, walking a part's edges is as quick as an index of them.
const INDEXED_FROM_VERTICES: usize = 64;

/// The union of one or more polygons, edges included.
pub struct Area {
    shape: MultiPolygon,
    parts: Vec<Part>,
}

struct Part {
    bounds: Rect,
    edges: Option<IntervalTreeMultiPolygon<f64>>,
}

impl FromStr for Area {
    type Err = InvalidArea;

    /// Reads GeoJSON or WKT, wound either way.
    fn from_str(text: &str) -> Result<Self, InvalidArea> {
        let shape = outline::read(text)?.orient(Direction::Default);
        let parts = shape.iter().map(|polygon| {
            let indexed = polygon.coords_count() >= INDEXED_FROM_VERTICES;
            let edges = indexed.then(|| IntervalTreeMultiPolygon::new(&polygon.clone().into()));
            Ok(Part { bounds: polygon.bounding_rect().ok_or(InvalidArea::Empty)?, edges })
        });
        Ok(Self { parts: parts.collect::<Result<_, _>>()?, shape })
    }
}

impl Area {
    pub fn covers(&self, position: Position) -> bool {
        (0..self.parts.len()).any(|part| spellings(position).any(|point| self.part_covers(part, point)))
    }

    pub(super) fn part_covers(&self, index: usize, point: Coord) -> bool {
        let Part { bounds, edges } = &self.parts[index];
        bounds.intersects(&point)
            && edges.as_ref().map_or_else(|| self.shape.0[index].intersects(&point), |edges| edges.intersects(&point))
    }

    pub(super) fn part_touches(&self, index: usize, rect: &Rect) -> bool {
        self.shape.0[index].intersects(rect)
    }

    pub(super) fn part_bounds(&self) -> impl Iterator<Item = Rect> {
        self.parts.iter().map(|part| part.bounds)
    }

    pub fn vertices(&self) -> usize {
        self.shape.coords_count()
    }

    pub fn bounds(&self) -> BoundingBox {
        let nothing = BoundingBox { west: 180.0, south: 90.0, east: -180.0, north: -90.0 };
        self.part_bounds().fold(nothing, |all, part| BoundingBox {
            west: all.west.min(part.min().x),
            south: all.south.min(part.min().y),
            east: all.east.max(part.max().x),
            north: all.north.max(part.max().y),
        })
    }

    /// A Polygon if there is one part, wound as RFC 7946 asks.
    pub fn to_geojson(&self) -> geojson::GeometryValue {
        match self.shape.0.as_slice() {
            [polygon] => polygon.into(),
            _ => (&self.shape).into(),
        }
    }

    pub fn to_wkt(&self) -> String {
        match self.shape.0.as_slice() {
            [polygon] => polygon.wkt_string(),
            _ => self.shape.wkt_string(),
        }
    }
}

/// A position as a point on the flat map, where one on 180° is at both edges.
pub(super) fn spellings(position: Position) -> impl Iterator<Item = Coord> {
    let point = Coord { x: position.lon, y: position.lat };
    std::iter::once(point).chain((point.x.abs() >= 180.0).then_some(Coord { x: -point.x, ..point }))
}

impl fmt::Debug for Area {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Area").field("parts", &self.parts.len()).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn covers(area: &str, lat: f64, lon: f64) -> bool {
        area.parse::<Area>().unwrap().covers(Position::new(lat, lon).unwrap())
    }

    #[test]
    fn edges_are_inside_and_holes_are_not() {
        let ring = "POLYGON((0 0, 0 4, 4 4, 4 0, 0 0), (1 1, 1 3, 3 3, 3 1, 1 1))";
        let inside = [(0.5, 0.5), (0.0, 2.0), (4.0, 4.0), (1.0, 2.0), (2.0, 2.0), (5.0, 2.0)];
        assert_eq!(inside.map(|(lat, lon)| covers(ring, lat, lon)), [true, true, true, true, false, false]);
    }

    #[test]
    fn a_zone_split_at_180_covers_both_sides_and_not_the_far_side() {
        let split = "MULTIPOLYGON(((179 0, 180 0, 180 1, 179 1, 179 0)), ((-180 0, -179 0, -179 1, -180 1, -180 0)))";
        assert_eq!([179.5, -179.5, 180.0, 10.0].map(|lon| covers(split, 0.5, lon)), [true, true, true, false]);
    }

    proptest! {
        #![proptest_config(crate::test_support::seeded())]

        #[test]
        fn an_indexed_outline_agrees_with_a_plain_one(
            radii in prop::collection::vec(0.2..1.0_f64, 64..90),
            (lat, lon) in (-1.0..1.0, -1.0..1.0),
        ) {
            let turn = std::f64::consts::TAU / radii.len() as f64;
            let vertex = |(index, radius)| (radius * (turn * index as f64).sin(), radius * (turn * index as f64).cos());
            let star = geo::Polygon::new(radii.iter().enumerate().map(vertex).collect(), Vec::new());
            let area: Area = star.wkt_string().parse().unwrap();
            prop_assert_eq!(area.covers(Position::new(lat, lon).unwrap()), star.intersects(&Coord { x: lon, y: lat }));
            prop_assert!(star.exterior().coords().all(|on| area.covers(Position::new(on.y, on.x).unwrap())));
        }
    }
}
