//! Riders in a rectangle.

use std::sync::Arc;

use axum::{
    extract::State,
    http::{HeaderValue, header},
    response::{IntoResponse, Response},
};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use validator::Validate;

use super::{
    FoundRider, Results,
    filters::{StatusFilter, area_of, with_filters},
    fleets_of,
};
use crate::{
    api::http::{
        access::FleetStaff,
        body::Json,
        problem::Result,
        query::{Query, comma_separated, parsed},
    },
    app::App,
    fleet::{Filter, Region, Search},
    ids::{FleetId, RiderId, Tag, ZoneId},
    spatial::BoundingBox,
};

with_filters!(ViewportQuery {
    /// `west,south,east,north`. It crosses 180° when west is above east.
    #[serde(deserialize_with = "parsed")]
    #[param(value_type = String, example = "126.9,37.5,127.1,37.6")]
    bbox: BoundingBox,
    #[validate(range(min = 1, max = 10_000))]
    #[param(minimum = 1, maximum = 10_000, default = 500)]
    limit: Option<usize>,
    /// `any` unless given.
    #[param(inline)]
    status: Option<StatusFilter>,
    #[param(inline)]
    format: Option<ViewportFormat>,
});

#[derive(Clone, Copy, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum ViewportFormat {
    Json,
    Geojson,
}

#[derive(Serialize, ToSchema)]
struct Viewport<'a> {
    /// Nearest to the centre first.
    riders: Vec<FoundRider<'a>>,
    /// Whether the box holds more than `limit`.
    truncated: bool,
}

/// Find the riders in a rectangle of longitude and latitude
#[utoipa::path(
    get, path = "/v1/fleets/{fleet}/viewport", tag = "search", params(ViewportQuery),
    responses((
        status = OK, description = "The riders; with `format=geojson`, a FeatureCollection of them",
        content((Viewport = "application/json"), (crate::api::openapi::viewport::ViewportGeoJson = "application/geo+json"))
    ))
)]
pub async fn find_in_viewport(
    State(app): State<Arc<App>>,
    staff: FleetStaff,
    Query(mut query): Query<ViewportQuery>,
) -> Result<Response> {
    let limit = query.limit.unwrap_or(500);
    let region = Region::Rectangle(query.bbox);
    let results = match query.filter(&app, StatusFilter::Any)? {
        // One more than is listed shows whether there were more.
        Some(filter) => {
            Results::of(fleets_of(&app, staff, &query.also).await?, &Search { region, limit: limit + 1, filter })
                .await?
        }
        None => Results::default(),
    };
    let (riders, truncated) = results.nearest(limit);
    if query.format != Some(ViewportFormat::Geojson) {
        return Ok(Json(Viewport { riders, truncated }).into_response());
    }
    let features = riders.into_iter().map(|rider| Feature {
        id: rider.id,
        geometry: geojson::GeometryValue::new_point([rider.fix.lon, rider.fix.lat]),
        properties: rider,
    });
    let mut response = Json(FeatureCollection { features: features.collect(), truncated }).into_response();
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static("application/geo+json"));
    Ok(response)
}

#[derive(Serialize)]
#[serde(tag = "type")]
struct FeatureCollection<'a> {
    features: Vec<Feature<'a>>,
    truncated: bool,
}

#[derive(Serialize)]
#[serde(tag = "type")]
struct Feature<'a> {
    id: &'a RiderId,
    geometry: geojson::GeometryValue,
    properties: FoundRider<'a>,
}
