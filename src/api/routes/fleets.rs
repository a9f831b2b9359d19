//! Fleets and their settings.

use std::sync::Arc;

use axum::extract::State;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    api::http::{
        access::{FleetStaff, InPath, Staff},
        body::Json,
        problem::Result,
        query::{NoQuery, Page, Query, after, paginate},
    },
    app::App,
    fleet::{Fleet, Settings},
    ids::FleetId,
};

#[derive(Serialize, ToSchema)]
#[schema(as = Fleet)]
pub struct FleetView {
    id: FleetId,
    #[serde(flatten)]
    settings: Settings,
}

impl FleetView {
    fn of(fleet: &Fleet) -> Self {
        Self { id: fleet.id().clone(), settings: Settings::clone(&fleet.settings()) }
    }
}

/// Create a fleet, or replace its settings
///
/// A setting that is left out takes its default.
#[utoipa::path(
    put, path = "/v1/fleets/{fleet}", tag = "fleets", request_body = Settings,
    responses((status = OK, description = "The fleet", body = FleetView))
)]
pub async fn put_fleet(
    State(app): State<Arc<App>>,
    Staff(caller): Staff,
    InPath(id): InPath<FleetId>,
    Json(settings): Json<Settings>,
) -> Result<Json<FleetView>> {
    caller.require_admin()?;
    caller.require_reach(&id)?;
    let timing = |settings: &Settings| (settings.matching, settings.speed_mps, settings.handover_s);
    let existing = app.fleets.get(&id).await?.filter(|fleet| timing(&fleet.settings()) != timing(&settings));
    app.fleets.put(&id, &settings).await?;
    if let Some(fleet) = existing {
        app.dispatchers.of(&fleet).rouse().await?;
    }
    Ok(Json(FleetView { id, settings }))
}

/// Read a fleet
#[utoipa::path(get, path = "/v1/fleets/{fleet}", tag = "fleets", responses((status = OK, description = "The fleet", body = FleetView)))]
pub async fn get_fleet(FleetStaff(_, fleet): FleetStaff, _: NoQuery) -> Json<FleetView> {
    Json(FleetView::of(&fleet))
}

#[derive(Serialize, ToSchema)]
pub struct FleetList {
    fleets: Vec<FleetView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

/// List the fleets that the token reaches
#[utoipa::path(get, path = "/v1/fleets", tag = "fleets", params(Page), responses((status = OK, description = "A page", body = FleetList)))]
pub async fn list_fleets(
    State(app): State<Arc<App>>,
    Staff(caller): Staff,
    Query(page): Query<Page>,
) -> Json<FleetList> {
    let after = after(page.cursor.as_ref());
    let all = app.fleets.all();
    let listed = all.iter().filter(|fleet| caller.reaches(fleet.id()) && fleet.id().as_str() > after);
    let mut fleets = listed.take(page.limit + 1).map(|fleet| FleetView::of(fleet)).collect();
    let next_cursor = paginate(&mut fleets, page.limit, |fleet| fleet.id.clone());
    Json(FleetList { fleets, next_cursor })
}
