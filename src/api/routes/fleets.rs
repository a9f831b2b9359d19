//! Fleets and their settings.

use std::sync::Arc;

use axum::{extract::State, http::StatusCode};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use utoipa::ToSchema;
use validator::Validate;

use super::catalog::same_id;

use crate::{
    api::http::{
        access::{FleetStaff, InPath, RestaurantOrStaff, Staff},
        body::{Json, from_json},
        problem::{Problem, Result},
        query::{NoQuery, Page, Query, after, paginate},
    },
    app::App,
    auth::Subject,
    fleet::{Currency, Fleet, ProofKind, Settings},
    ids::FleetId,
    records::erasure,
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

/// Settings, as they are sent. `id` may be among them, so that what was read can be put back.
#[derive(Deserialize, Validate)]
#[serde(transparent)]
pub struct SettingsFields {
    fields: Map<String, Value>,
}

impl SettingsFields {
    /// `base` with these fields in place of its own. A `null` brings back the default.
    fn merged_into(mut self, base: &Settings, id: &FleetId) -> Result<Settings> {
        same_id(self.fields.remove("id").as_ref(), &json!(id))?;
        let mut merged: Map<String, Value> = serde_json::from_value(json!(base)).unwrap_or_default();
        merged.extend(self.fields);
        let defaults = json!(Settings::default());
        merged.retain(|name, value| !value.is_null() || defaults.get(name).is_none());
        from_json(Value::Object(merged).to_string().as_bytes())
    }
}

/// Create a fleet, or replace its settings
///
/// A setting that is left out takes its default.
#[utoipa::path(
    put, path = "/v1/fleets/{fleet}", tag = "fleets",
    request_body(content = Settings, example = json!({"stale_after_s": 30, "matching": "optimal"})),
    responses((status = OK, description = "The fleet", body = FleetView))
)]
pub async fn put_fleet(
    State(app): State<Arc<App>>,
    Staff(caller): Staff,
    InPath(id): InPath<FleetId>,
    Json(fields): Json<SettingsFields>,
) -> Result<Json<FleetView>> {
    caller.require_admin()?;
    caller.require_reach(&id)?;
    let settings = app.fleets.put(&id, |_| fields.merged_into(&Settings::default(), &id)).await??;
    Ok(Json(FleetView { id, settings }))
}

/// Change some of a fleet's settings
///
/// A setting that is left out keeps its value, and `null` brings back its default.
#[utoipa::path(
    patch, path = "/v1/fleets/{fleet}", tag = "fleets",
    request_body(content = Settings, example = json!({"offer_ttl_s": 30})),
    responses((status = OK, description = "The fleet", body = FleetView))
)]
pub async fn patch_fleet(
    State(app): State<Arc<App>>,
    FleetStaff(caller, fleet): FleetStaff,
    Json(fields): Json<SettingsFields>,
) -> Result<Json<FleetView>> {
    caller.require_admin()?;
    let id = fleet.id();
    let merge =
        |present: Option<&Settings>| fields.merged_into(present.ok_or_else(|| Problem::not_found("fleet", id))?, id);
    Ok(Json(FleetView { id: id.clone(), settings: app.fleets.put(id, merge).await?? }))
}

/// Delete a fleet
///
/// Erases its settings, its riders and its finished orders, and revokes its riders' and restaurants' tokens.
/// 409 while it has an open order.
#[utoipa::path(delete, path = "/v1/fleets/{fleet}", tag = "fleets", responses((status = NO_CONTENT, description = "Deleted")))]
pub async fn delete_fleet(
    State(app): State<Arc<App>>,
    FleetStaff(caller, fleet): FleetStaff,
    _: NoQuery,
) -> Result<StatusCode> {
    caller.require_admin()?;
    app.revocations.refresh().await?;
    let Some(mut deletion) = erasure::begin_fleet_deletion(&app.sql, fleet.id()).await? else {
        return Err(Problem::conflict("open_orders", "the fleet has open orders: finish or cancel them first"));
    };
    // This keeps its riders and restaurants out of any later fleet with the same id.
    let holders = Subject::DeletedFleet(fleet.id().clone());
    app.revocations.revoke_in(&mut deletion, &holders).await?;
    deletion.commit().await?;
    app.revocations.take_effect(&holders).await?;
    app.fleets.refresh().await?;
    erasure::finish_fleet_deletions(&app.deployment).await?;
    Ok(StatusCode::NO_CONTENT)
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

/// The settings that whoever places an order must know.
#[derive(Serialize, ToSchema)]
#[schema(as = FleetTerms)]
pub struct Terms {
    /// What `cash_due` is in.
    currency: Option<Currency>,
    /// For an order that gives none of its own.
    proof_required: Vec<ProofKind>,
    /// Whether the service has an extract for `GET /v1/places` to search.
    address_search: bool,
}

/// Read the terms on which a fleet takes orders
///
/// A restaurant's token may, though it cannot read the fleet's other settings.
#[utoipa::path(get, path = "/v1/fleets/{fleet}/terms", tag = "fleets", responses((status = OK, description = "The terms", body = Terms)))]
pub async fn get_terms(
    State(app): State<Arc<App>>,
    RestaurantOrStaff(_, fleet): RestaurantOrStaff,
    _: NoQuery,
) -> Json<Terms> {
    let settings = fleet.settings();
    Json(Terms {
        currency: settings.currency.clone(),
        proof_required: settings.proof_required.clone(),
        address_search: app.places.is_some(),
    })
}
