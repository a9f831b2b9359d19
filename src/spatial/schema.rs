//! Geometry as the API's specification describes it. The `geojson` and `wkt` crates read and write it.

use utoipa::ToSchema;

/// Longitude, then latitude.
#[derive(ToSchema)]
#[serde(tag = "type")]
pub enum GeoJsonPoint {
    Point { coordinates: Vec<f64> },
}

/// A polygon is its outer ring and then its holes. Each position is longitude, then latitude.
#[derive(ToSchema)]
#[serde(tag = "type")]
pub enum GeoJsonArea {
    #[schema(title = "Polygon")]
    Polygon { coordinates: Vec<Vec<Vec<f64>>> },
    #[schema(title = "MultiPolygon")]
    MultiPolygon { coordinates: Vec<Vec<Vec<Vec<f64>>>> },
}

/// GeoJSON, or text such as WKT.
#[derive(ToSchema)]
#[serde(untagged)]
pub enum ZoneGeometry {
    GeoJson(GeoJsonArea),
    Text(String),
}
