//! How webhooks are getting on. Destinations are the operator's, so no route adds or removes one.

use std::sync::Arc;

use axum::{extract::State, http::StatusCode};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    api::http::{access::Admin, body::Json, problem::Result, query::NoQuery},
    app::App,
    webhooks::DestinationStatus,
};

#[derive(Serialize, ToSchema)]
pub struct WebhookList {
    webhooks: Vec<DestinationStatus>,
}

/// List webhook destinations
///
/// Each `--webhook` of the instance that answers, with its backlog, its oldest waiting event and its last error.
#[utoipa::path(
    get, path = "/v1/webhooks", tag = "operations",
    responses((status = OK, description = "The destinations", body = WebhookList))
)]
pub async fn list_webhooks(State(app): State<Arc<App>>, _: Admin, _: NoQuery) -> Result<Json<WebhookList>> {
    Ok(Json(WebhookList { webhooks: app.webhooks.statuses().await? }))
}

/// Resume paused webhook destinations
///
/// A destination that answers 410 is paused, and keeps its backlog. This sends each its backlog, and all that follows.
#[utoipa::path(
    post, path = "/v1/webhooks/resume", tag = "operations",
    responses((status = NO_CONTENT, description = "None is paused"))
)]
pub async fn resume_webhooks(State(app): State<Arc<App>>, _: Admin, _: NoQuery) -> Result<StatusCode> {
    app.webhooks.resume().await?;
    Ok(StatusCode::NO_CONTENT)
}
