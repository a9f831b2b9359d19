//! The console and the pages for riders, restaurants and customers, whose files are built into the binary.

mod one_file;
mod phone_page;
mod words;

use std::sync::Arc;

use axum::{
    Router,
    extract::{Path, State, rejection::PathRejection},
    http::header,
    response::{IntoResponse, Response},
    routing::get,
};
use bytes::Bytes;
use rust_embed::Embed;

use self::phone_page::PhonePage;
use crate::{
    api::http::{
        gzip::Coding,
        problem::{Problem, Result},
    },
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

static RIDER: PhonePage = PhonePage::new("rider.html");
static RESTAURANT: PhonePage = PhonePage::new("restaurant.html");
static FOLLOW: PhonePage = PhonePage::new("follow.html");

pub fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/", get(get_console))
        .route("/rider", get(async |coding: Coding| RIDER.answer(coding)))
        // A service worker reaches only the pages in its own folder, or below.
        .route("/rider-worker.js", get(async || get_file(Ok(Path("rider/worker.js".into()))).await))
        .route("/restaurant", get(async |coding: Coding| RESTAURANT.answer(coding)))
        .route("/follow", get(async |coding: Coding| FOLLOW.answer(coding)))
        .route("/ui/leaflet/leaflet.js", get(async || file("text/javascript", LEAFLET_JS.to_vec())))
        .route("/ui/leaflet/leaflet.css", get(async || file("text/css", LEAFLET_CSS.to_vec())))
        .route("/ui/{*file}", get(get_file))
}

/// What a page may load, beside the service's own files.
struct OtherSources<'a> {
    scripts: &'a str,
    styles: &'a str,
    images: &'a str,
}

impl OtherSources<'_> {
    /// Its content security policy.
    fn policy(&self) -> String {
        let Self { scripts, styles, images } = self;
        format!(
            "default-src 'none'; script-src 'self' {scripts}; style-src 'self' {styles}; img-src 'self' data: {images}; \
             connect-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
        )
    }
}

async fn get_console(State(app): State<Arc<App>>) -> Result<Response> {
    let leaflet = LEAFLET_JS.is_empty().then_some(LEAFLET_CDN);
    let page = Files::get("index.html").ok_or_else(|| Problem::not_found("file", "index.html"))?;
    let page = String::from_utf8_lossy(&page.data).replace("{{leaflet}}", leaflet.unwrap_or("ui/leaflet/"));
    let (cdn, tiles) = (leaflet.unwrap_or_default(), app.tiles.as_ref().map_or("", |tiles| &tiles.origin));
    let policy = OtherSources { scripts: cdn, styles: cdn, images: tiles }.policy();
    Ok(([(header::CONTENT_SECURITY_POLICY, policy)], file("text/html", page)).into_response())
}

async fn get_file(name: Result<Path<String>, PathRejection>) -> Result<Response> {
    let Path(name) = name.map_err(Problem::unparsable)?;
    // A page is served only with its policy.
    let found = Files::get(&name)
        .filter(|found| found.metadata.mimetype() != "text/html")
        .ok_or_else(|| Problem::not_found("file", name))?;
    Ok(file(found.metadata.mimetype(), found.data.to_vec()))
}

fn file(media_type: &str, content: impl Into<Bytes>) -> Response {
    let charset = if media_type.starts_with("text/") { "; charset=utf-8" } else { "" };
    let headers = [(header::CACHE_CONTROL, "no-cache"), (header::X_CONTENT_TYPE_OPTIONS, "nosniff")];
    ([(header::CONTENT_TYPE, format!("{media_type}{charset}"))], headers, content.into()).into_response()
}
