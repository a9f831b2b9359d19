//! The only code that knows HTTP. One list of routes gives both the router and the OpenAPI document.

mod http;
mod openapi;
mod routes;

use std::{sync::Arc, time::Duration};

use axum::{
    Router,
    handler::Handler,
    http::{StatusCode, Uri},
};
use tower::{ServiceBuilder, layer::layer_fn, limit::GlobalConcurrencyLimitLayer};
use utoipa_axum::{router::OpenApiRouter, routes};

pub use self::{
    http::{capacity::max_connections, problem::describe_invalid},
    openapi::document,
};
use self::{
    http::{cors, observe::Observe, problem::Problem},
    routes::{
        catalog, coverage,
        dispatches::{self, actions, doorstep, pictures},
        events, fleets, follow, locations, map, operations, pace, pages, places, push, records, restaurants, riders,
        roads, roster, search, tokens, track, webhooks, work, zones,
    },
};
use crate::app::App;

type Routes = OpenApiRouter<Arc<App>>;

/// Routes are grouped by what they wait for, and each group is shed by itself: writes stuck behind a stalled database
/// take no room from pings.
fn route_list(max_in_flight: usize) -> Routes {
    let live = Routes::new()
        .routes(routes!(locations::post_location))
        .routes(routes!(search::nearest::find_nearest))
        .routes(routes!(events::stream_events))
        .routes(routes!(map::get_map_settings));
    let surveys = Routes::new()
        .routes(routes!(search::viewport::find_in_viewport))
        .routes(routes!(coverage::get_density))
        .routes(routes!(map::draw_qr_code))
        .routes(routes!(pace::get_pace))
        .routes(routes!(coverage::list_supply));
    let routing = Routes::new()
        .routes(routes!(roads::find_route))
        .routes(routes!(roads::list_streets))
        .routes(routes!(places::find_places));
    let cached = Routes::new()
        .routes(routes!(restaurants::list_restaurants))
        .routes(routes!(restaurants::get_restaurant))
        .routes(routes!(zones::list_zones))
        .routes(routes!(zones::get_zone));
    let customers = Routes::new().routes(routes!(follow::follow_order));
    let customers_maps = Routes::new().routes(routes!(follow::get_order_map));
    let quotes = Routes::new().routes(routes!(dispatches::quote::quote_order));
    let uploads = Routes::new()
        .routes(routes!(locations::post_locations))
        .routes(routes!(track::post_osmand, track::get_osmand))
        .routes(routes!(track::post_owntracks))
        .routes(routes!(track::post_geolocation));
    let durable_uploads = Routes::new()
        .routes(routes!(fleets::delete_fleet))
        .routes(routes!(records::erasure::delete_rider))
        .routes(routes!(records::erasure::delete_dispatch))
        .routes(routes!(riders::patch_riders))
        .routes(routes!(restaurants::post_restaurants))
        .routes(routes!(zones::put_zone))
        .routes(routes!(zones::post_zones));
    let proofs = Routes::new().routes(routes!(pictures::put_photo)).routes(routes!(pictures::put_signature));
    let histories = Routes::new()
        .routes(routes!(roster::list_riders))
        .routes(routes!(pictures::get_photo))
        .routes(routes!(pictures::get_signature))
        .routes(routes!(records::trails::get_rider_trail))
        .routes(routes!(records::trails::get_order_trail))
        .routes(routes!(records::report::get_report));
    let never_shed = Routes::new()
        .routes(routes!(operations::check_live))
        .routes(routes!(operations::check_ready))
        .routes(routes!(operations::get_metrics));

    // A survey costs as much as dozens of pings, so fewer may queue.
    let (all, few) = (max_in_flight, max_in_flight.div_ceil(16));
    let groups = [
        (live, all, 5),
        (surveys, few, 5),
        (routing, few, 5),
        (uploads, all, 60),
        (cached, all, 8),
        (customers, all, 8),
        (customers_maps, few, 8),
        (quotes, all, 5),
        (durable_routes(), all, 5),
        (durable_uploads, all, 30),
        (proofs, all, 60),
        (histories, few, 30),
    ];
    let guarded = groups.map(|(routes, most, timeout_s)| guard(routes, most, Duration::from_secs(timeout_s)));
    guarded.into_iter().fold(Routes::new(), Routes::merge).merge(never_shed.layer(layer_fn(Observe::new)))
}

/// The small requests that wait for SQL.
fn durable_routes() -> Routes {
    Routes::new()
        .routes(routes!(fleets::list_fleets))
        .routes(routes!(fleets::get_terms))
        .routes(routes!(fleets::put_fleet, fleets::get_fleet, fleets::patch_fleet))
        .routes(routes!(riders::get_rider, riders::patch_rider))
        .routes(routes!(tokens::issue_token, tokens::revoke_tokens))
        .routes(routes!(tokens::issue_restaurant_token, tokens::revoke_restaurant_tokens))
        .routes(routes!(tokens::revoke_staff_tokens))
        .routes(routes!(work::get_work))
        .routes(routes!(push::put_push_subscription, push::delete_push_subscription))
        .routes(routes!(coverage::get_summary))
        .routes(routes!(dispatches::list::list_dispatches))
        .routes(routes!(dispatches::place::put_dispatch, dispatches::get_dispatch, dispatches::edit::patch_dispatch))
        .routes(routes!(dispatches::log::get_timeline))
        .routes(routes!(dispatches::log::read_log))
        .routes(routes!(follow::make_link))
        .routes(routes!(actions::accept_offer))
        .routes(routes!(actions::decline_offer))
        .routes(routes!(actions::mark_ready))
        .routes(routes!(actions::pick_up_order))
        .routes(routes!(doorstep::report_arrival))
        .routes(routes!(doorstep::complete_order))
        .routes(routes!(doorstep::fail_order))
        .routes(routes!(doorstep::return_order))
        .routes(routes!(doorstep::retry_order))
        .routes(routes!(doorstep::reopen_order))
        .routes(routes!(doorstep::review_order))
        .routes(routes!(dispatches::refused_press::report_refused_press))
        .routes(routes!(actions::release_order))
        .routes(routes!(actions::cancel_order))
        .routes(routes!(actions::assign_order))
        .routes(routes!(actions::reassign_order))
        .routes(routes!(restaurants::put_restaurant, restaurants::patch_restaurant, restaurants::delete_restaurant))
        .routes(routes!(zones::delete_zone))
        .routes(routes!(webhooks::list_webhooks))
        .routes(routes!(webhooks::resume_webhooks))
        .routes(routes!(catalog::purge_cache))
}

/// Outermost first. They are applied in one go, since axum boxes and clones a route once more for each application.
fn guard(routes: Routes, max_in_flight: usize, timeout: Duration) -> Routes {
    let limit = GlobalConcurrencyLimitLayer::new(max_in_flight);
    routes.route_layer(ServiceBuilder::new().layer_fn(Observe::new).load_shed().layer(limit).timeout(timeout))
}

pub fn router(app: Arc<App>) -> Router {
    let pages =
        openapi::pages().merge(pages::routes()).fallback(async |uri: Uri| Problem::not_found("route", uri.path()));
    let wrong_method = async || {
        Problem::new(StatusCode::METHOD_NOT_ALLOWED, "method_not_allowed", "this route does not take that method")
    };
    // The layer costs every request something, so it is there only if it is needed.
    let cors = (!app.allowed_origins.is_empty()).then(|| cors::layer(&app.allowed_origins));
    let router = Router::from(route_list(app.max_in_flight))
        .method_not_allowed_fallback(wrong_method.layer(layer_fn(Observe::new)))
        .merge(pages.layer(layer_fn(Observe::new)))
        .with_state(app);
    match cors {
        Some(cors) => router.layer(cors),
        None => router,
    }
}
