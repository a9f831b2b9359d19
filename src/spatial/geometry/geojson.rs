//! A GeoJSON geometry.

use geo::{Coord, LineString};
use geojson::{PolygonType, Position};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::value::RawValue;

use super::{Geometry, InvalidGeometry, MAX_DEPTH, Rings};

#[derive(Deserialize)]
struct Object<'a> {
    #[serde(rename = "type")]
    kind: String,
    #[serde(borrow)]
    coordinates: Option<&'a RawValue>,
    #[serde(borrow, default)]
    geometries: Vec<&'a RawValue>,
}

pub fn read(text: &str, into: &mut Geometry, depth: usize) -> Result<(), InvalidGeometry> {
    let object: Object = serde_json::from_str(text).map_err(|error| InvalidGeometry::GeoJson(error.to_string()))?;
    match object.kind.as_str() {
        "Point" => into.points.push(vertex(&object.coordinates()?)?),
        "MultiPoint" => into.points.extend(vertices(&object.coordinates::<Vec<_>>()?)?),
        "LineString" | "MultiLineString" => into.has_lines = true,
        "Polygon" => into.polygons.push(rings(&object.coordinates()?)?),
        "MultiPolygon" => {
            for polygon in object.coordinates::<Vec<_>>()? {
                into.polygons.push(rings(&polygon)?);
            }
        }
        "GeometryCollection" if depth == MAX_DEPTH => return Err(InvalidGeometry::TooDeep),
        "GeometryCollection" => {
            for member in object.geometries {
                read(member.get(), into, depth + 1)?;
            }
        }
        other => return Err(InvalidGeometry::GeoJson(format!("{other:?} is not a type of geometry"))),
    }
    Ok(())
}

impl Object<'_> {
    fn coordinates<T: DeserializeOwned>(&self) -> Result<T, InvalidGeometry> {
        let json = self.coordinates.map_or("[]", RawValue::get);
        serde_json::from_str(json).map_err(|error| InvalidGeometry::GeoJson(error.to_string()))
    }
}

fn vertex(position: &Position) -> Result<Coord, InvalidGeometry> {
    match *position.as_slice() {
        [x, y, ..] => Ok(Coord { x, y }),
        _ => Err(InvalidGeometry::GeoJson("a position needs a longitude and a latitude".into())),
    }
}

fn vertices(positions: &[Position]) -> Result<Vec<Coord>, InvalidGeometry> {
    positions.iter().map(vertex).collect()
}

fn rings(polygon: &PolygonType) -> Result<Rings, InvalidGeometry> {
    polygon.iter().map(|ring| vertices(ring).map(LineString)).collect()
}
