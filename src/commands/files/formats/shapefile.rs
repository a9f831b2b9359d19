//! A shapefile in a zip archive: shapes in its `.shp`, and their properties in its `.dbf`.

use std::io::Cursor;

use anyhow::{Context, ensure};
use geo::{Area, BoundingRect, Coord, Geometry, Intersects, LineString, MultiPolygon, Polygon};
use rstar::{
    AABB, RTree,
    primitives::{GeomWithData, Rectangle},
};
use shapefile::{PolygonRing, Shape, ShapeReader};
use wkt::ToWkt;

use super::{Archive, Features, dbf, feature, prj};
use crate::commands::files::Source;

pub fn read(source: &Source, archive: &Archive, name: &str, shp: &[u8]) -> anyhow::Result<Features> {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let sibling = |extension| archive.get(&format!("{stem}.{extension}"));
    if let Some(prj) = sibling("prj") {
        prj::check(&String::from_utf8_lossy(prj))?;
    }
    let shapes = ShapeReader::new(Cursor::new(shp)).and_then(ShapeReader::read);
    let shapes = shapes.with_context(|| format!("`{name}` is not a valid shapefile"))?;

    let table = sibling("dbf").with_context(|| format!("has no `{stem}.dbf`, which holds the names"))?;
    let is_encoding_given = source.encoding != encoding_rs::UTF_8;
    let encoding = sibling("cpg").filter(|_| !is_encoding_given).and_then(dbf::code_page).unwrap_or(source.encoding);
    let records = dbf::read(table, encoding).with_context(|| format!("`{stem}.dbf`"))?;
    ensure!(
        records.len() == shapes.len(),
        "has {} shapes but {} records: export it again",
        shapes.len(),
        records.len()
    );

    let items = records.into_iter().zip(shapes).map(|(properties, shape)| feature(properties, as_wkt(shape)));
    Ok(Features { unit: "shape", items: items.collect() })
}

fn as_wkt(shape: Shape) -> Option<String> {
    let geometry: Geometry = match shape {
        Shape::Polygon(polygon) => assemble(polygon.rings()).into(),
        Shape::PolygonM(polygon) => assemble(polygon.rings()).into(),
        Shape::PolygonZ(polygon) => assemble(polygon.rings()).into(),
        other => other.try_into().ok()?,
    };
    Some(geometry.wkt_string())
}

/// Gives each hole to the smallest outer ring around it. A shape lists its rings in any order, whereas the crate's own
/// conversion gives a hole to the ring before it.
fn assemble<Point: Copy + Into<Coord>>(rings: &[PolygonRing<Point>]) -> MultiPolygon {
    let filled = |ring: &PolygonRing<Point>| Polygon::new(ring.points().iter().copied().collect(), Vec::new());
    let (outers, holes): (Vec<_>, Vec<_>) = rings.iter().partition(|ring| matches!(ring, PolygonRing::Outer(_)));
    let mut outers: Vec<_> = outers.into_iter().map(filled).collect();
    outers.sort_by_cached_key(|outer| outer.unsigned_area().to_bits());
    let boxes = outers.iter().enumerate().filter_map(|(index, outer)| Some(GeomWithData::new(box_of(outer)?, index)));
    let boxes = RTree::bulk_load(boxes.collect());

    let mut parts = outers.clone();
    for hole in holes.into_iter().map(filled) {
        let Some(bounds) = box_of(&hole) else {
            // Kept, so that the zone is refused and not stored without it.
            parts.push(hole);
            continue;
        };
        let near = boxes.locate_in_envelope_intersecting(AABB::from_corners(bounds.lower(), bounds.upper()));
        let around = near.map(|outer| outer.data).filter(|&index| seems_within(hole.exterior(), &outers[index]));
        match around.min() {
            Some(smallest) => parts[smallest].interiors_push(hole.into_inner().0),
            // Some programs wind outer rings as the format winds holes.
            None => parts.push(hole),
        }
    }
    MultiPolygon(parts)
}

/// `None` for a ring that is empty or not made of numbers.
fn box_of(polygon: &Polygon) -> Option<Rectangle<[f64; 2]>> {
    let is_finite = polygon.exterior().coords().all(|vertex| vertex.x.is_finite() && vertex.y.is_finite());
    let bounds = polygon.bounding_rect().filter(|_| is_finite)?;
    Some(Rectangle::from_corners(bounds.min().into(), bounds.max().into()))
}

/// A few vertices tell, since rings do not cross. If they do, the zone is refused later.
fn seems_within(hole: &LineString, outer: &Polygon) -> bool {
    hole.coords().take(3).all(|vertex| outer.intersects(vertex))
}
