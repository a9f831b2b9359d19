//! The live map: its files, which are built into the binary, and its settings.

use std::sync::Arc;

use axum::{
    Router,
    extract::{Path, State},
    http::header,
    response::{IntoResponse, Response},
    routing::get,
};
use rust_embed::Embed;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    api::http::{
        access::Staff,
        body::Json,
        problem::{Problem, Result},
        query::NoQuery,
    },
    app::App,
};

/// The version in `ui/package.json`. The page checks its files against the same hashes from either place.
const LEAFLET_CDN: &str = "https://unpkg.com/leaflet@1.9.4/dist/";

#[derive(Embed)]
#[folder = "ui/src"]
struct Files;

#[derive(Embed)]
#[folder = "ui/node_modules/leaflet/dist"]
#[allow_missing = true]
#[include = "leaflet.js"]
#[include = "leaflet.css"]
struct Leaflet;

pub fn pages() -> Router<Arc<App>> {
    Router::new().route("/", get(get_page)).route("/ui/{*file}", get(get_file))
}

async fn get_page(State(app): State<Arc<App>>) -> Result<Response> {
    let page = Files::get("index.html").ok_or_else(|| Problem::not_found("file", "index.html"))?;
    let (leaflet, cdn) =
        if Leaflet::get("leaflet.js").is_some() { ("ui/leaflet/", "") } else { (LEAFLET_CDN, LEAFLET_CDN) };
    let tiles = app.tiles.as_ref().map_or("", |tiles| &tiles.origin);
    let policy = format!(
        "default-src 'none'; script-src 'self' {cdn}; style-src 'self' {cdn}; img-src 'self' data: {tiles}; \
         connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    );
    let page = String::from_utf8_lossy(&page.data).replace("{{leaflet}}", leaflet);
    Ok(([(header::CONTENT_SECURITY_POLICY, policy)], file("text/html", page.into())).into_response())
}

async fn get_file(name: Result<Path<String>, axum::extract::rejection::PathRejection>) -> Result<Response> {
    let Path(name) = name.map_err(Problem::unparsable)?;
    let found = name.strip_prefix("leaflet/").map_or_else(|| Files::get(&name), Leaflet::get);
    // The page is served only with its policy.
    let found = found
        .filter(|found| found.metadata.mimetype() != "text/html")
        .ok_or_else(|| Problem::not_found("file", name))?;
    Ok(file(found.metadata.mimetype(), found.data.to_vec()))
}

fn file(kind: &str, content: Vec<u8>) -> Response {
    let headers = [(header::CACHE_CONTROL, "no-cache"), (header::X_CONTENT_TYPE_OPTIONS, "nosniff")];
    ([(header::CONTENT_TYPE, format!("{kind}; charset=utf-8"))], headers, content).into_response()
}

#[derive(Serialize, ToSchema)]
pub struct MapSettings {
    /// The template given as `--tile-url`. It needs a token, since it may hold a key.
    tile_url: Option<String>,
    tile_attribution: Option<String>,
}

/// Read the live map's settings
#[utoipa::path(get, path = "/v1/map", tag = "operations", responses((status = OK, description = "The settings", body = MapSettings)))]
pub async fn get_map_settings(State(app): State<Arc<App>>, _: Staff, _: NoQuery) -> Json<MapSettings> {
    let tiles = app.tiles.as_ref();
    Json(MapSettings {
        tile_url: tiles.map(|tiles| tiles.template.clone()),
        tile_attribution: tiles.and_then(|tiles| tiles.attribution.clone()),
    })
}
