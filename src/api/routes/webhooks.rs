//! How webhooks are getting on. Destinations are the operator's, so no route changes them.

use std::sync::Arc;

use axum::extract::State;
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
