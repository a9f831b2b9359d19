//! A customer's link to one order.

use std::sync::Arc;

use axum::{
    extract::State,
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response},
};
use headers::{CacheControl, HeaderMapExt};
use serde::Serialize;
use utoipa::ToSchema;

use super::dispatches::{
    RestaurantOrStaffInOrder,
    bodies::{ActionBody, LinkRequest},
};
use crate::{
    api::http::{
        body::{Json, json_response},
        caller::{bearer_token, missing_token},
        gzip::Coding,
        problem::{Problem, Result},
        query::NoQuery,
    },
    app::App,
    auth::Link,
    dispatch::{Action, DoorCode},
    fleet::Fleet,
    follow::{OrderMap, Progress},
    store::{json, off_thread},
};

#[derive(Serialize, ToSchema)]
pub struct CustomerLink {
    /// The customer's page. Put the service's public address before it.
    path: String,
    /// For `GET /v1/follow`, if you show the order in a page of your own.
    token: String,
}

/// Make the link with which a customer follows an order
///
/// An order has the same link until you `replace` it. The link ends 15 minutes after the order closes.
#[utoipa::path(
    post, path = "/v1/fleets/{fleet}/dispatches/{order_id}/link", tag = "dispatch", request_body = Option<LinkRequest>,
    responses((status = OK, description = "The link", body = CustomerLink))
)]
pub async fn make_link(
    State(app): State<Arc<App>>,
    RestaurantOrStaffInOrder(order): RestaurantOrStaffInOrder,
    ActionBody(body, circumstances): ActionBody<LinkRequest>,
) -> Result<Json<CustomerLink>> {
    let dispatch = if body.replace == Some(true) {
        let code = DoorCode::random(&mut rand::rng());
        order.apply(Action::ReplaceLink(code), circumstances).await?.dispatch
    } else {
        order.get().await?
    };
    let (created_ms, version) = (dispatch.created_at.as_millisecond(), dispatch.doorstep.link_version);
    let token =
        app.signer.sign_link(&Link { fleet: order.fleet.id().clone(), order_id: order.id, created_ms, version });
    // A browser sends a fragment to no server, so the token stays out of proxies' logs.
    Ok(Json(CustomerLink { path: format!("/follow#token={token}"), token }))
}

/// Read an order as its customer
///
/// Takes only a link's token. The state is at most a quarter of a second old, and the ETA about 30 seconds.
#[utoipa::path(
    get, path = "/v1/follow", tag = "dispatch",
    responses((status = OK, description = "The order's progress", body = Progress))
)]
pub async fn follow_order(State(app): State<Arc<App>>, headers: HeaderMap, _: NoQuery) -> Result<Response> {
    let Followed { progress, .. } = follow_link(&headers, &app).await?;
    Ok(never_stored(Json(progress).into_response()))
}

/// Read the streets around a customer's order, and its route
///
/// Takes only a link's token. It depends on the pickup and the drop-off alone, so ask again only if those move.
#[utoipa::path(
    get, path = "/v1/follow/map", tag = "dispatch",
    responses((status = OK, description = "What to draw", body = OrderMap))
)]
pub async fn get_order_map(
    State(app): State<Arc<App>>,
    headers: HeaderMap,
    coding: Coding,
    _: NoQuery,
) -> Result<Response> {
    let Followed { fleet, progress } = follow_link(&headers, &app).await?;
    let profile = fleet.settings().profile;
    let map = OrderMap::around(&progress, profile, &app.travel).await;
    let body = off_thread(move || coding.encode(json(&map).as_bytes())).await;
    Ok(never_stored(coding.label(json_response(body))))
}

struct Followed {
    fleet: Arc<Fleet>,
    progress: Progress,
}

async fn follow_link(headers: &HeaderMap, app: &App) -> Result<Followed> {
    let link = link_in(headers, app)?;
    let fleet = app.fleets.get(&link.fleet).await?.ok_or_else(link_ended)?;
    let progress = app.following.read(&link, &fleet, app.dispatchers.of(&fleet)).await?.ok_or_else(link_ended)?;
    Ok(Followed { fleet, progress })
}

fn never_stored(mut response: Response) -> Response {
    response.headers_mut().typed_insert(CacheControl::new().with_no_store());
    response
}

fn link_in(headers: &HeaderMap, app: &App) -> Result<Link> {
    let bearer = bearer_token(headers).ok_or_else(missing_token)?;
    app.signer.verify_link(bearer.token()).ok_or_else(|| match app.signer.verify(bearer.token()) {
        Ok(_) => Problem::forbidden("this takes only the token of an order's link"),
        Err(_) => {
            Problem::new(StatusCode::UNAUTHORIZED, "unauthorized", "the link is incomplete, or not this service's")
        }
    })
}

fn link_ended() -> Problem {
    Problem::new(
        StatusCode::UNAUTHORIZED,
        "link_ended",
        "the link has been replaced, or its order closed over 15 minutes ago",
    )
}
