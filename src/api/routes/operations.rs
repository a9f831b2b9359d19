//! Health checks and metrics.

use std::sync::Arc;

use axum::{
    extract::State,
    http::header,
    response::{IntoResponse, Response},
};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    api::http::{
        access::Caller,
        body::Json,
        problem::{Problem, Result},
    },
    app::App,
    fleet::Status,
    store,
};

#[derive(Serialize, ToSchema)]
pub struct Health {
    /// Always `ok`.
    status: &'static str,
}

/// Whether the process is running
#[utoipa::path(get, path = "/health/live", tag = "operations", security(()), responses((status = OK, description = "It is", body = Health)))]
pub async fn check_live() -> Json<Health> {
    Json(Health { status: "ok" })
}

/// Whether to send this instance traffic
///
/// 503 while it is shutting down or has no Redis. The database is left out, since pings and searches need none.
#[utoipa::path(get, path = "/health/ready", tag = "operations", security(()), responses((status = OK, description = "Do", body = Health)))]
pub async fn check_ready(State(app): State<Arc<App>>) -> Result<Json<Health>> {
    if app.draining.is_cancelled() {
        return Err(Problem::unavailable("shutting_down", "this instance is shutting down"));
    }
    if !app.redis.is_connected() {
        return Err(store::Error::RedisUnreachable.into());
    }
    Ok(check_live().await)
}

/// Prometheus metrics
#[utoipa::path(
    get, path = "/metrics", tag = "operations",
    responses((status = OK, description = "The text format", body = String, content_type = "text/plain"))
)]
pub async fn get_metrics(State(app): State<Arc<App>>, caller: Caller) -> Result<Response> {
    caller.require_monitor()?;
    caller.require_unconfined()?;
    let fleets = app.fleets.all();
    for status in Status::ALL {
        let online: usize = fleets.iter().map(|fleet| fleet.online(status)).sum();
        metrics::gauge!("nearhand_riders_online", "status" => status.name()).set(online as f64);
    }
    Ok(([(header::CONTENT_TYPE, "text/plain; version=0.0.4")], app.metrics.render()).into_response())
}
