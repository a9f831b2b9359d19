//! A viewport's riders as GeoJSON.

#![allow(dead_code, reason = "utoipa cannot derive these from the types that are sent, which tag structs")]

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
