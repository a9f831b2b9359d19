//! The only code that knows HTTP. One list of routes gives both the router and the OpenAPI document.

mod access;
mod body;
mod coverage;
mod events;
mod fleets;
mod flood;
mod locations;
mod observe;
mod openapi;
mod operations;
mod problem;
mod query;
mod riders;
mod search;
mod tokens;

use std::{sync::Arc, time::Duration};

use axum::{
    BoxError, Router,
    error_handling::HandleErrorLayer,
    http::{StatusCode, Uri},
    response::IntoResponse,
};
use tower::{ServiceBuilder, layer::layer_fn, limit::GlobalConcurrencyLimitLayer, timeout::error::Elapsed};
use tower_http::catch_panic::CatchPanicLayer;
use utoipa_axum::{router::OpenApiRouter, routes};

pub use self::openapi::document;
use self::{observe::Observe, problem::Problem};
use crate::app::App;

type Routes = OpenApiRouter<Arc<App>>;

/// Routes are grouped by what they wait for, and each group is shed by itself: writes stuck behind a stalled database
/// take no room from pings.
fn routes(max_in_flight: usize) -> Routes {
    let live = Routes::new()
        .routes(routes!(locations::post_location))
        .routes(routes!(search::find_nearest))
        .routes(routes!(search::find_in_viewport))
        .routes(routes!(coverage::get_density))
        .routes(routes!(coverage::list_supply))
        .routes(routes!(events::stream_events));
    let uploads = Routes::new().routes(routes!(locations::post_locations));
    let durable = Routes::new()
        .routes(routes!(fleets::list_fleets))
        .routes(routes!(fleets::put_fleet, fleets::get_fleet))
        .routes(routes!(riders::get_rider, riders::patch_rider, riders::delete_rider))
        .routes(routes!(tokens::issue_token, tokens::revoke_tokens));
    let durable_uploads = Routes::new().routes(routes!(riders::patch_riders));
    let never_shed = Routes::new()
        .routes(routes!(operations::check_live))
        .routes(routes!(operations::check_ready))
        .routes(routes!(operations::get_metrics));

    let groups = [(live, 5), (uploads, 60), (durable, 5), (durable_uploads, 30)];
    let guarded = groups.map(|(routes, timeout_s)| guard(routes, max_in_flight, Duration::from_secs(timeout_s)));
    guarded.into_iter().fold(Routes::new(), Routes::merge).merge(never_shed)
}

fn guard(routes: Routes, max_in_flight: usize, timeout: Duration) -> Routes {
    let explain = move |error: BoxError| async move {
        match error.is::<Elapsed>() {
            true => Problem::unavailable("timeout", format!("the request took more than {timeout:?}")),
            false => Problem::unavailable("overloaded", format!("{max_in_flight} such requests are under way already")),
        }
    };
    let limit = GlobalConcurrencyLimitLayer::new(max_in_flight);
    routes.route_layer(
        ServiceBuilder::new().layer(HandleErrorLayer::new(explain)).load_shed().layer(limit).timeout(timeout),
    )
}

pub fn router(app: Arc<App>) -> Router {
    let panicked = |_| Problem::new(StatusCode::INTERNAL_SERVER_ERROR, "internal", "a bug in Nearhand").into_response();
    let outermost = ServiceBuilder::new()
        .layer(layer_fn(Observe::new))
        .map_response(IntoResponse::into_response)
        .layer(CatchPanicLayer::custom(panicked));
    Router::from(routes(app.max_in_flight))
        .merge(openapi::pages())
        .fallback(async |uri: Uri| Problem::not_found("route", uri.path()))
        .method_not_allowed_fallback(async || {
            Problem::new(StatusCode::METHOD_NOT_ALLOWED, "method_not_allowed", "this route does not take that method")
        })
        .layer(outermost)
        .with_state(app)
}
