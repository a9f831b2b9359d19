//! Riders in a rectangle.

use std::sync::Arc;

use axum::{
    extract::State,
    http::{HeaderValue, header},
    response::{IntoResponse, Response},
};
use serde::Deserialize;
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
        json_object::JsonObject,
        problem::Result,
        query::{Query, comma_separated, parsed},
    },
    app::App,
    fleet::{Filter, Region, Search},
    ids::{FleetId, RiderId, Tag, ZoneId},
    spatial::BoundingBox,
    store::off_thread,
};

/// More than this are written off the async threads, so that pings do not wait for it.
const MANY_RIDERS: usize = 1_000;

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

#[derive(ToSchema)]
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
    let answer = move |results: Results| {
        let (riders, truncated) = results.nearest(limit);
        let viewport = Viewport { riders, truncated };
        match query.format {
            None | Some(ViewportFormat::Json) => viewport.to_json(),
            Some(ViewportFormat::Geojson) => viewport.to_geojson(),
        }
    };
    Ok(if results.count() > MANY_RIDERS { off_thread(move || answer(results)).await } else { answer(results) })
}

impl Viewport<'_> {
    fn to_json(&self) -> Response {
        let mut answer = JsonObject::with_capacity((self.riders.len() + 1) * FoundRider::JSON_BYTES);
        answer.list("riders", &self.riders, FoundRider::write);
        answer.field("truncated", &self.truncated);
        answer.into_response()
    }

    fn to_geojson(&self) -> Response {
        let mut answer = JsonObject::with_capacity((self.riders.len() + 1) * 2 * FoundRider::JSON_BYTES);
        answer.field("type", "FeatureCollection");
        answer.list("features", &self.riders, write_feature);
        answer.field("truncated", &self.truncated);
        let mut response = answer.into_response();
        response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static("application/geo+json"));
        response
    }
}

fn write_feature(rider: &FoundRider, to: &mut JsonObject) {
    to.field("type", "Feature");
    to.field("id", rider.id);
    to.object("geometry", |point| {
        point.field("type", "Point");
        point.field("coordinates", &rider.lon_and_lat());
    });
    to.object("properties", |properties| rider.write(properties));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::openapi::conformance::{Fields, assert_fits};

    #[tokio::test]
    async fn what_is_written_is_what_the_schema_says() {
        for fields in [Fields::All, Fields::Required] {
            let viewport = Viewport { riders: vec![FoundRider::example(fields)], truncated: false };
            assert_fits(viewport.to_json(), "Viewport", fields).await;
            assert_fits(viewport.to_geojson(), "ViewportGeoJson", fields).await;
        }
    }
}
