//! The console, the rider's page and the customer's page, whose files are built into the binary.

use std::sync::Arc;

use axum::{
    Router,
    extract::{Path, State, rejection::PathRejection},
    http::header,
    response::{IntoResponse, Response},
    routing::get,
};
use rust_embed::Embed;

use crate::{
    api::http::problem::{Problem, Result},
    app::App,
};

/// The version in `ui/package.json`. The console checks its files against the same hashes from either place.
const LEAFLET_CDN: &str = "https://unpkg.com/leaflet@1.9.4/dist/";
/// These two are empty if `build.rs` could not get them.
const LEAFLET_JS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/leaflet.js"));
const LEAFLET_CSS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/leaflet.css"));

#[derive(Embed)]
#[folder = "ui/src"]
struct Files;

pub fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/", get(get_console))
        .route("/rider", get(async || page("rider.html", &ThirdParties::default())))
        .route("/follow", get(async || page("follow.html", &ThirdParties::default())))
        .route("/ui/leaflet/leaflet.js", get(async || file("text/javascript", LEAFLET_JS.to_vec())))
        .route("/ui/leaflet/leaflet.css", get(async || file("text/css", LEAFLET_CSS.to_vec())))
        .route("/ui/{*file}", get(get_file))
}

/// The other hosts that a page may load from.
#[derive(Default)]
struct ThirdParties<'a> {
    leaflet: Option<&'a str>,
    tiles: Option<&'a str>,
}

async fn get_console(State(app): State<Arc<App>>) -> Result<Response> {
    let leaflet = LEAFLET_JS.is_empty().then_some(LEAFLET_CDN);
    page("index.html", &ThirdParties { leaflet, tiles: app.tiles.as_ref().map(|tiles| tiles.origin.as_str()) })
}

fn page(name: &str, others: &ThirdParties) -> Result<Response> {
    let page = Files::get(name).ok_or_else(|| Problem::not_found("file", name))?;
    let page = String::from_utf8_lossy(&page.data).replace("{{leaflet}}", others.leaflet.unwrap_or("ui/leaflet/"));
    let (cdn, tiles) = (others.leaflet.unwrap_or_default(), others.tiles.unwrap_or_default());
    let policy = format!(
        "default-src 'none'; script-src 'self' {cdn}; style-src 'self' {cdn}; img-src 'self' data: {tiles}; \
         connect-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    );
    Ok(([(header::CONTENT_SECURITY_POLICY, policy)], file("text/html", page.into())).into_response())
}

async fn get_file(name: Result<Path<String>, PathRejection>) -> Result<Response> {
    let Path(name) = name.map_err(Problem::unparsable)?;
    // A page is served only with its policy.
    let found = Files::get(&name)
        .filter(|found| found.metadata.mimetype() != "text/html")
        .ok_or_else(|| Problem::not_found("file", name))?;
    Ok(file(found.metadata.mimetype(), found.data.to_vec()))
}

fn file(media_type: &str, content: Vec<u8>) -> Response {
    let charset = if media_type.starts_with("text/") { "; charset=utf-8" } else { "" };
    let headers = [(header::CACHE_CONTROL, "no-cache"), (header::X_CONTENT_TYPE_OPTIONS, "nosniff")];
    ([(header::CONTENT_TYPE, format!("{media_type}{charset}"))], headers, content).into_response()
}
