//! Issuing and revoking tokens.

use std::sync::Arc;

use axum::{extract::State, http::StatusCode};
use jiff::SignedDuration;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use validator::Validate;

use crate::{
    api::http::{
        access::{Admin, FleetStaff, InPath},
        body::Json,
        problem::{Problem, Result},
        query::NoQuery,
    },
    app::App,
    auth::{Claims, Role, Subject},
    ids::{RestaurantId, RiderId},
};

#[derive(Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"ttl_s": 86_400}))]
pub struct TokenRequest {
    /// 30 days unless given.
    #[validate(range(min = 1, max = 315_360_000))]
    #[schema(minimum = 1, maximum = 315_360_000)]
    ttl_s: Option<i64>,
}

impl TokenRequest {
    fn ttl(&self) -> SignedDuration {
        self.ttl_s.map_or(SignedDuration::from_hours(30 * 24), SignedDuration::from_secs)
    }
}

#[derive(Serialize, ToSchema)]
pub struct Token {
    token: String,
}

/// Issue a token for a rider's phone
#[utoipa::path(
    post, path = "/v1/fleets/{fleet}/riders/{id}/tokens", tag = "riders", request_body = Option<TokenRequest>,
    responses((status = OK, description = "The token", body = Token))
)]
pub async fn issue_token(
    State(app): State<Arc<App>>,
    FleetStaff(_caller, fleet): FleetStaff,
    InPath(id): InPath<RiderId, 1>,
    Json(request): Json<TokenRequest>,
) -> Result<Json<Token>> {
    let at = app.revocations.issue_time(&Subject::Rider(fleet.id().clone(), id.clone())).await?;
    let claims = Claims::new(Role::Rider, Some(fleet.id().clone()), Some(id), at, request.ttl());
    Ok(Json(Token { token: app.signer.sign(&claims) }))
}

/// Revoke every token issued to a rider so far
///
/// Holds on every instance within a second, and ends the rider's event streams and pushes. The answer takes about a
/// second, and a token issued after it works.
#[utoipa::path(
    delete, path = "/v1/fleets/{fleet}/riders/{id}/tokens", tag = "riders",
    responses((status = NO_CONTENT, description = "Revoked"))
)]
pub async fn revoke_tokens(
    State(app): State<Arc<App>>,
    FleetStaff(_caller, fleet): FleetStaff,
    InPath(id): InPath<RiderId, 1>,
    _: NoQuery,
) -> Result<StatusCode> {
    app.revocations.revoke(&Subject::Rider(fleet.id().clone(), id.clone())).await?;
    app.push.subscriptions.delete(fleet.id(), &id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Issue a token for a restaurant's tablet
///
/// The token can close the restaurant, which all fleets share, so staff who are confined to a fleet cannot issue it.
#[utoipa::path(
    post, path = "/v1/fleets/{fleet}/restaurants/{id}/tokens", tag = "catalog", request_body = Option<TokenRequest>,
    responses((status = OK, description = "The token", body = Token))
)]
pub async fn issue_restaurant_token(
    State(app): State<Arc<App>>,
    FleetStaff(caller, fleet): FleetStaff,
    InPath(id): InPath<RestaurantId, 1>,
    Json(request): Json<TokenRequest>,
) -> Result<Json<Token>> {
    caller.require_unconfined()?;
    app.catalog.current_restaurant(&id).await?.ok_or_else(|| Problem::not_found("restaurant", &id))?;
    let subject = Subject::Restaurant(fleet.id().clone(), id.clone());
    // A namesake may have been deleted just now. A token dated after that would also escape its fleet's deletion.
    app.revocations.take_effect(&subject).await?;
    let at = app.revocations.issue_time(&subject).await?;
    let claims = Claims::new(Role::Restaurant, Some(fleet.id().clone()), None, at, request.ttl()).named(id.as_str());
    Ok(Json(Token { token: app.signer.sign(&claims) }))
}

/// Revoke every token issued to a restaurant for this fleet so far
///
/// It takes effect as a rider's revocation does. The restaurant's orders go on.
#[utoipa::path(
    delete, path = "/v1/fleets/{fleet}/restaurants/{id}/tokens", tag = "catalog",
    responses((status = NO_CONTENT, description = "Revoked"))
)]
pub async fn revoke_restaurant_tokens(
    State(app): State<Arc<App>>,
    FleetStaff(_caller, fleet): FleetStaff,
    InPath(id): InPath<RestaurantId, 1>,
    _: NoQuery,
) -> Result<StatusCode> {
    app.revocations.revoke(&Subject::Restaurant(fleet.id().clone(), id)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Revoke every token issued to one of the staff so far
///
/// The name is the tokens' `sub`, which `nearhand token --name` sets. It covers admins, dispatchers and monitors in
/// every fleet, and takes effect as a rider's revocation does.
#[utoipa::path(
    delete, path = "/v1/staff/{name}/tokens", tag = "operations",
    responses((status = NO_CONTENT, description = "Revoked"))
)]
pub async fn revoke_staff_tokens(
    State(app): State<Arc<App>>,
    _: Admin,
    InPath(name): InPath<String>,
    _: NoQuery,
) -> Result<StatusCode> {
    app.revocations.revoke(&Subject::staff(&name)).await?;
    Ok(StatusCode::NO_CONTENT)
}
