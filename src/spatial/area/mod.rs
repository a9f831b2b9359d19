//! A valid outline, ready to be asked what it covers.

mod layer;
#[cfg(test)]
mod tests;

use std::{fmt, str::FromStr};

use geo::{BoundingRect, Coord, CoordsIter, Intersects, MultiPolygon, Rect};
use rstar::{AABB, RTree};

use self::layer::{Layer, Layers};
use super::{
    BoundingBox, Geometry, InvalidArea, Position,
    outline::{self, MAX_LAYERS_AT_A_POINT},
};

/// The union of one or more polygons, edges included.
pub struct Area {
    shape: MultiPolygon,
    bounds: Rect,
    layers: RTree<Layer>,
}

impl FromStr for Area {
    type Err = InvalidArea;

    /// Reads a stored outline. It may have what [`Area::new`] refuses, as long as its inside is clear.
    fn from_str(text: &str) -> Result<Self, InvalidArea> {
        let shape = outline::polygons(text.parse()?)?;
        let layers = Layers::of(&shape)?;
        Self::assemble(shape, layers)
    }
}

impl Area {
    /// Checks an outline that is about to be stored.
    pub fn new(geometry: Geometry) -> Result<Self, InvalidArea> {
        let shape = outline::polygons(geometry)?;
        let layers = Layers::of(&shape)?;
        if let Some(place) = layers.misplaced_hole {
            return Err(InvalidArea::MisplacedHole(place));
        }
        if layers.most_at_a_point() > MAX_LAYERS_AT_A_POINT {
            return Err(InvalidArea::TooManyLayers);
        }
        Self::assemble(shape, layers)
    }

    fn assemble(shape: MultiPolygon, layers: Layers) -> Result<Self, InvalidArea> {
        let bounds = shape.bounding_rect().ok_or(InvalidArea::Empty)?;
        Ok(Self { shape, bounds, layers: RTree::bulk_load(layers.all) })
    }

    pub fn covers(&self, position: Position) -> bool {
        map_points(position).any(|point| self.covers_point(point))
    }

    pub(super) fn covers_point(&self, point: Coord) -> bool {
        let mut near = self.layers.locate_in_envelope_intersecting(AABB::from_point(point.into()));
        near.any(|layer| layer.covers(point))
    }

    pub(super) fn touches(&self, rect: &Rect) -> bool {
        // A box that meets no edge is all inside or all outside.
        let mut edges = self.shape.iter().flat_map(layer::rings).flat_map(geo::LineString::lines);
        self.covers_point(rect.min())
            || edges.any(|edge| edge.bounding_rect().intersects(rect) && edge.intersects(rect))
    }

    pub(super) fn envelope(&self) -> AABB<[f64; 2]> {
        envelope(self.bounds)
    }

    pub fn vertices(&self) -> usize {
        self.shape.coords_count()
    }

    pub fn bounds(&self) -> BoundingBox {
        let (min, max) = (self.bounds.min(), self.bounds.max());
        BoundingBox { west: min.x, south: min.y, east: max.x, north: max.y }
    }

    /// A Polygon if there is one part, wound as RFC 7946 asks.
    pub fn to_geojson(&self) -> geojson::GeometryValue {
        match self.shape.0.as_slice() {
            [polygon] => polygon.into(),
            _ => (&self.shape).into(),
        }
    }

    pub fn to_wkt(&self) -> String {
        outline::to_wkt(&self.shape)
    }
}

pub(super) fn envelope(rect: Rect) -> AABB<[f64; 2]> {
    AABB::from_corners(rect.min().into(), rect.max().into())
}

/// A position as a point on the flat map, where one on 180° is at both edges.
pub(super) fn map_points(position: Position) -> impl Iterator<Item = Coord> {
    let point = Coord { x: position.lon, y: position.lat };
    let at_other_edge = (point.x.abs() >= 180.0).then_some(Coord { x: -point.x, ..point });
    std::iter::once(point).chain(at_other_edge)
}

impl fmt::Debug for Area {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Area").field("parts", &self.shape.0.len()).finish_non_exhaustive()
    }
}
