//! Counts: riders on a grid and by zone, and a fleet's totals.

use std::{collections::BTreeMap, sync::Arc};

use axum::extract::State;
use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;
use tokio::task::block_in_place;
use utoipa::{IntoParams, ToSchema};
use validator::Validate;

use crate::{
    api::http::{
        access::FleetStaff,
        body::Json,
        problem::Result,
        query::{NoQuery, Page, Query, after, paginate, parsed},
    },
    app::App,
    dispatch,
    fleet::Supply,
    ids::ZoneId,
    spatial::BoundingBox,
};

#[derive(Deserialize, Validate, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct DensityQuery {
    /// `west,south,east,north`.
    #[serde(deserialize_with = "parsed")]
    #[param(value_type = String, example = "126.8,37.4,127.2,37.7")]
    bbox: BoundingBox,
}

#[derive(Serialize, ToSchema)]
pub struct Density {
    cells: Vec<DensityCell>,
}

#[derive(Serialize, ToSchema)]
struct DensityCell {
    bbox: BoundingBox,
    /// Riders of any status.
    count: usize,
    available: usize,
    busy: usize,
}

/// Count riders on a grid, for a zoomed-out map
///
/// Lists the occupied cells that overlap the box, each counted whole. The grid is up to 49 cells across.
#[utoipa::path(
    get, path = "/v1/fleets/{fleet}/density", tag = "search", params(DensityQuery),
    responses((status = OK, description = "The cells", body = Density))
)]
pub async fn get_density(FleetStaff(_, fleet): FleetStaff, Query(query): Query<DensityQuery>) -> Result<Json<Density>> {
    let cells = fleet.counts.density(&query.bbox).await?.into_iter().map(|(bbox, [available, unavailable, busy])| {
        DensityCell { bbox, count: available + unavailable + busy, available, busy }
    });
    Ok(Json(Density { cells: cells.collect() }))
}

#[derive(Serialize, ToSchema)]
pub struct SupplyList {
    zones: Vec<ZoneSupply>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct ZoneSupply {
    zone_id: ZoneId,
    available: u64,
    busy: u64,
}

/// Count available and busy riders in each active zone
///
/// A rider counts in the zones that covered its last fix when it arrived. Zones beyond the fleet's `service_area`
/// are left out.
#[utoipa::path(
    get, path = "/v1/fleets/{fleet}/supply", tag = "search", params(Page),
    responses((status = OK, description = "A page", body = SupplyList))
)]
pub async fn list_supply(
    State(app): State<Arc<App>>,
    FleetStaff(_, fleet): FleetStaff,
    Query(page): Query<Page>,
) -> Result<Json<SupplyList>> {
    let mut ids: Vec<_> = {
        let zones = app.zones.read();
        let after = after(page.cursor.as_ref());
        let in_reach: Box<dyn Iterator<Item = _>> = match fleet.settings().service_area {
            Some(area) => Box::new(block_in_place(|| zones.touching(&area, after, usize::MAX)).into_iter()),
            None => Box::new(zones.after(after)),
        };
        let active = in_reach.filter(|zone| zone.active);
        active.take(page.limit + 1).map(|zone| zone.id.clone()).collect()
    };
    let next_cursor = paginate(&mut ids, page.limit, ZoneId::clone);
    let counts = fleet.counts.supply(&ids).await?;
    let zones = ids.into_iter().zip(counts).map(|(zone_id, Supply { available, busy })| ZoneSupply {
        zone_id,
        available,
        busy,
    });
    Ok(Json(SupplyList { zones: zones.collect(), next_cursor }))
}

#[derive(Serialize, ToSchema)]
pub struct Summary {
    /// Riders online, by status.
    riders: BTreeMap<&'static str, usize>,
    /// Open dispatches, by state.
    dispatches: BTreeMap<&'static str, i64>,
}

/// Count a fleet's riders and open dispatches
#[utoipa::path(
    get, path = "/v1/fleets/{fleet}/summary", tag = "fleets",
    responses((status = OK, description = "The totals", body = Summary))
)]
pub async fn get_summary(
    State(app): State<Arc<App>>,
    FleetStaff(_, fleet): FleetStaff,
    _: NoQuery,
) -> Result<Json<Summary>> {
    let (dispatcher, mut dispatches) = (app.dispatchers.of(&fleet), BTreeMap::new());
    for state in dispatch::State::iter().filter(|state| state.is_open()) {
        dispatches.insert(state.name(), dispatcher.table.count(state).await?);
    }
    let riders = fleet.counts.online().await?.into_iter().map(|(status, count)| (status.name(), count)).collect();
    Ok(Json(Summary { riders, dispatches }))
}
