//! A viewport's riders as GeoJSON.

#![allow(dead_code, reason = "they describe an answer that is written field by field")]

use utoipa::{ToSchema, openapi::Ref};

use crate::{ids::RiderId, spatial::schema::GeoJsonPoint};

#[derive(ToSchema)]
#[serde(tag = "type")]
pub enum ViewportGeoJson {
    FeatureCollection {
        features: Vec<RiderFeature>,
        /// Whether the box holds more than `limit`.
        truncated: bool,
    },
}

#[derive(ToSchema)]
#[serde(tag = "type")]
pub enum RiderFeature {
    Feature {
        id: RiderId,
        geometry: GeoJsonPoint,
        #[schema(schema_with = found_rider, required = true)]
        properties: (),
    },
}

fn found_rider() -> Ref {
    Ref::from_schema_name("FoundRider")
}
