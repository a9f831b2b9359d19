//! The trails of riders and of orders.

use std::sync::Arc;

use axum::{
    extract::State,
    http::{Uri, header::CONTENT_TYPE},
    response::Response,
};
use jiff::Timestamp;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use validator::Validate;

use super::{
    linked, period,
    trail_formats::{Trail, TrailFeature, TrailPoint, to_gpx},
};
use crate::{
    api::{
        http::{
            access::RiderOrStaff,
            body::Json,
            problem::{Problem, Result},
            query::{Cursor, Query},
        },
        routes::dispatches::StaffInOrder,
    },
    app::App,
    records::trails::{PageKey, TrailPage, Trails},
};

/// A day at one fix in two seconds fits.
const MAX_FIXES: usize = 50_000;

#[derive(Deserialize, Validate, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct TrailQuery {
    /// Only fixes taken at or after this time.
    since: Option<Timestamp>,
    /// Only fixes taken before this time.
    until: Option<Timestamp>,
    /// `json` unless given.
    #[param(inline)]
    format: Option<TrailFormat>,
    #[validate(range(min = 1, max = 50_000))]
    #[param(minimum = 1, maximum = 50_000, default = 50_000)]
    limit: Option<usize>,
    /// The `next_cursor` of the page before.
    #[param(value_type = Option<String>)]
    cursor: Option<Cursor<PageKey>>,
}

impl TrailQuery {
    fn start(&self) -> Option<PageKey> {
        self.cursor.as_ref().map(|cursor| cursor.0)
    }

    fn limit(&self) -> usize {
        self.limit.unwrap_or(MAX_FIXES)
    }
}

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum TrailFormat {
    Json,
    Geojson,
    Gpx,
}

/// Read where a rider has been
#[utoipa::path(
    get, path = "/v1/fleets/{fleet}/riders/{id}/trail", tag = "record", params(TrailQuery),
    responses((status = OK, description = "A page of the trail", content(
        (Trail = "application/json"), (TrailFeature = "application/geo+json"), (String = "application/gpx+xml")
    )))
)]
pub async fn get_rider_trail(
    State(app): State<Arc<App>>,
    RiderOrStaff(_caller, fleet, id): RiderOrStaff,
    Query(query): Query<TrailQuery>,
    uri: Uri,
) -> Result<Response> {
    let window = period(query.since, query.until)?;
    let page = Trails::new(&app.deployment, &fleet).of_rider(&id, window, query.start(), query.limit()).await?;
    if page.fixes.is_empty() && fleet.profiles.get(&id).await?.is_none() && fleet.riders.describe(&id).await?.is_none()
    {
        return Err(Problem::not_found("rider", id));
    }
    Ok(answer(&page, id.as_str(), query.format, &uri))
}

/// Read where an order's riders were while they held it
#[utoipa::path(
    get, path = "/v1/fleets/{fleet}/dispatches/{order_id}/trail", tag = "record", params(TrailQuery),
    responses((status = OK, description = "A page of the trail", content(
        (Trail = "application/json"), (TrailFeature = "application/geo+json"), (String = "application/gpx+xml")
    )))
)]
pub async fn get_order_trail(
    State(app): State<Arc<App>>,
    StaffInOrder(order): StaffInOrder,
    Query(query): Query<TrailQuery>,
    uri: Uri,
) -> Result<Response> {
    let window = period(query.since, query.until)?;
    order.get().await?;
    let page =
        Trails::new(&app.deployment, &order.fleet).of_order(&order.id, window, query.start(), query.limit()).await?;
    Ok(answer(&page, order.id.as_str(), query.format, &uri))
}

fn answer(page: &TrailPage, name: &str, format: Option<TrailFormat>, uri: &Uri) -> Response {
    let next_cursor = page.next.map(|key| Cursor(key).encode());
    let fixes = page.fixes.iter().map(TrailPoint::from).collect();
    let trail = Trail { fixes, distance_m: page.distance_m, next_cursor: next_cursor.clone() };
    let next_cursor = next_cursor.as_deref();
    match format.unwrap_or(TrailFormat::Json) {
        TrailFormat::Json => linked(Json(trail), uri, next_cursor),
        TrailFormat::Geojson => {
            linked(([(CONTENT_TYPE, "application/geo+json")], Json(TrailFeature::new(trail, name))), uri, next_cursor)
        }
        TrailFormat::Gpx => linked(([(CONTENT_TYPE, "application/gpx+xml")], to_gpx(&trail, name)), uri, next_cursor),
    }
}
