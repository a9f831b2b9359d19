//! Zones.

use std::sync::Arc;

use axum::{extract::State, http::StatusCode, response::Response};
use serde::{Deserialize, Serialize};
use tokio::task::block_in_place;
use utoipa::{IntoParams, ToSchema};
use validator::Validate;

use super::catalog::{Stored, delete, each_with_id, same_id};
use crate::{
    api::http::{
        access::{Admin, InPath, Staff},
        body::Json,
        cached::Conditional,
        problem::{Problem, Result},
        query::{Cursor, NoQuery, Query, after, default_page, optional_point, paginate, parsed_if_given},
        upload::{LargeJson, MAX_BATCH},
    },
    app::App,
    bounded::at_most,
    catalog::{Kind, ZoneFields, ZoneRecord},
    ids::ZoneId,
    spatial::{BoundingBox, Zone},
    store::{self, json},
};

/// A page with geometry ends early once it has this many vertices, which is a few megabytes.
const PAGE_VERTICES: usize = 100_000;

#[derive(Deserialize, Validate, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ZoneQuery {
    #[param(inline)]
    format: Option<GeometryFormat>,
}

#[derive(PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum GeometryFormat {
    Geojson,
    Wkt,
}

/// Read a zone
#[utoipa::path(
    get, path = "/v1/zones/{id}", tag = "catalog", params(ZoneQuery),
    responses((status = OK, description = "The zone", body = ZoneRecord), (status = NOT_MODIFIED, description = "As `If-None-Match` has it"))
)]
pub async fn get_zone(
    State(app): State<Arc<App>>,
    _: Staff,
    InPath(id): InPath<ZoneId>,
    Query(query): Query<ZoneQuery>,
    conditional: Conditional,
) -> Result<Response> {
    let read = app.catalog.read(Kind::Zones, id.as_str()).await?;
    let body = match &read.entry.value {
        Some(zone) if query.format == Some(GeometryFormat::Wkt) => Some(block_in_place(|| in_wkt(zone.get()))?),
        zone => zone.as_ref().map(|zone| zone.get().to_owned()),
    };
    Ok(conditional.answer_read(&read, body, Kind::Zones, id.as_str()))
}

fn in_wkt(zone: &str) -> store::Result<String> {
    let zone: ZoneRecord = serde_json::from_str(zone).map_err(store::Error::malformed)?;
    Ok(json(&zone.into_wkt().map_err(store::Error::malformed)?))
}

fn read_zone(fields: ZoneFields, id: ZoneId) -> Result<Zone> {
    let subject = format!("zone `{id}`");
    fields.into_zone(id).map_err(|error| Problem::invalid("geometry", format!("{subject} {error}")))
}

/// Create or replace a zone
///
/// A zone across 180° must be split there into two parts.
#[utoipa::path(
    put, path = "/v1/zones/{id}", tag = "catalog", request_body = ZoneFields,
    responses((status = OK, description = "The zone", body = ZoneRecord))
)]
pub async fn put_zone(
    State(app): State<Arc<App>>,
    _: Admin,
    InPath(id): InPath<ZoneId>,
    LargeJson(fields, reservation): LargeJson<ZoneFields>,
) -> Result<Response> {
    same_id(fields.id.as_ref(), &id)?;
    let zone = block_in_place(|| read_zone(fields, id))?;
    app.catalog.put_zones(std::slice::from_ref(&zone)).await?;
    Ok(reservation.answer(&ZoneRecord::of(&zone, true)))
}

#[derive(Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"zones": [
    {"id": "42", "name": "Centre", "geometry": "POLYGON((126.9 37.5, 127.1 37.5, 127.1 37.6, 126.9 37.6, 126.9 37.5))"}
]}))]
pub struct ZoneBatch {
    #[serde(deserialize_with = "at_most::<MAX_BATCH, _, _>")]
    #[schema(max_items = 10_000)]
    zones: Vec<ZoneFields>,
}

/// Create or replace many zones, all or none
#[utoipa::path(
    post, path = "/v1/zones", tag = "catalog", request_body = ZoneBatch,
    responses((status = OK, description = "How many", body = Stored))
)]
pub async fn post_zones(
    State(app): State<Arc<App>>,
    _: Admin,
    LargeJson(batch, _reservation): LargeJson<ZoneBatch>,
) -> Result<Json<Stored>> {
    let zones = block_in_place(|| each_with_id("zones", batch.zones, |fields| fields.id.clone(), read_zone))?;
    app.catalog.put_zones(&zones).await?;
    Ok(Json(Stored { stored: zones.len() }))
}

/// Delete a zone
#[utoipa::path(delete, path = "/v1/zones/{id}", tag = "catalog", responses((status = NO_CONTENT, description = "Deleted")))]
pub async fn delete_zone(
    State(app): State<Arc<App>>,
    _: Admin,
    InPath(id): InPath<ZoneId>,
    _: NoQuery,
) -> Result<StatusCode> {
    delete(&app, Kind::Zones, id.as_str()).await
}

#[derive(Deserialize, Validate, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ZonesQuery {
    /// With `lon`: the active zones that cover this point, edge included.
    #[serde(alias = "latitude")]
    lat: Option<f64>,
    #[serde(alias = "longitude", alias = "lng")]
    lon: Option<f64>,
    /// `west,south,east,north`: the zones that touch this box, active or not.
    #[serde(default, deserialize_with = "parsed_if_given")]
    #[param(value_type = Option<String>)]
    bbox: Option<BoundingBox>,
    /// Whether to include each zone's geometry. A page may then be shorter than `limit`.
    geometry: Option<bool>,
    #[serde(default = "default_page")]
    #[validate(range(min = 1, max = 1000))]
    #[param(minimum = 1, maximum = 1000, default = 100)]
    limit: usize,
    /// The `next_cursor` of the page before.
    #[param(value_type = Option<String>)]
    cursor: Option<Cursor<String>>,
}

#[derive(Serialize, ToSchema)]
struct ZoneList {
    zones: Vec<ZoneRecord>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

/// List zones in the order of their ids: all, those at a point, or those in a box
#[utoipa::path(
    get, path = "/v1/zones", tag = "catalog", params(ZonesQuery),
    responses((status = OK, description = "A page", body = ZoneList), (status = NOT_MODIFIED, description = "As `If-None-Match` has it"))
)]
pub async fn list_zones(
    State(app): State<Arc<App>>,
    _: Staff,
    Query(query): Query<ZonesQuery>,
    conditional: Conditional,
) -> Result<Response> {
    let (after, most) = (after(query.cursor.as_ref()), query.limit + 1);
    let index = app.zones.read();
    let found = match (optional_point(query.lat, query.lon)?, query.bbox) {
        (Some(_), Some(_)) => return Err(Problem::invalid("bbox", "cannot be given with lat and lon")),
        (Some(point), None) => index.covering(point),
        (None, Some(bbox)) => block_in_place(|| index.touching(&bbox, after, most)),
        (None, None) => index.after(after).take(most).collect(),
    };
    let mut zones: Vec<_> = found.into_iter().filter(|zone| zone.id.as_str() > after).take(most).cloned().collect();
    drop(index);
    let with_geometry = query.geometry == Some(true);
    let limit = if with_geometry { query.limit.min(page_with_geometry(&zones)) } else { query.limit };
    let next_cursor = paginate(&mut zones, limit, |zone| zone.id.clone());
    let zones = zones.iter().map(|zone| ZoneRecord::of(zone, with_geometry)).collect();
    Ok(conditional.answer_list(&ZoneList { zones, next_cursor }))
}

/// How many of these zones a page can hold with their geometry. The one that passes [`PAGE_VERTICES`] is the last.
fn page_with_geometry(zones: &[Arc<Zone>]) -> usize {
    let mut vertices = 0;
    for (index, zone) in zones.iter().enumerate() {
        vertices += zone.area.vertices();
        if vertices >= PAGE_VERTICES {
            return index + 1;
        }
    }
    zones.len()
}
