//! `/docs`. Every address in it is relative, so that it works behind a proxy's path prefix.

use std::sync::Arc;

use axum::{
    Router,
    http::header,
    response::{Html, IntoResponse, Redirect, Response},
    routing::get,
};
use bytes::Bytes;
use utoipa::openapi::Server;
use utoipa_swagger_ui::Config;

use crate::{
    api::http::{
        body::json_response,
        problem::{Problem, Result},
    },
    store,
};

/// The page is given tokens, so it may contact no other host. Swagger UI styles its elements inline.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; \
                      connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub fn pages<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let mut document = super::document();
    // Relative to the document's own address.
    document.servers = Some(vec![Server::new(".")]);
    let document = Bytes::from(store::json(&document));

    let page = ([(header::CONTENT_SECURITY_POLICY, POLICY)], Html(include_str!("page.html")));
    let script = ([(header::CONTENT_TYPE, "text/javascript")], include_str!("page.js"));
    Router::new()
        .route("/openapi.json", get(move || std::future::ready(json_response(document.clone()))))
        .route("/docs", get(Redirect::to("docs/")))
        .route("/docs/", get(page))
        .route("/docs/page.js", get(script))
        .route("/docs/swagger-ui.css", get(async || swagger_file("swagger-ui.css")))
        .route("/docs/swagger-ui-bundle.js", get(async || swagger_file("swagger-ui-bundle.js")))
}

fn swagger_file(name: &str) -> Result<Response> {
    let found = utoipa_swagger_ui::serve(name, Arc::new(Config::default())).ok().flatten();
    let file = found.ok_or_else(|| Problem::not_found("file", name))?;
    let encoding = file.gzpipped.then_some([(header::CONTENT_ENCODING, "gzip")]);
    Ok(([(header::CONTENT_TYPE, file.content_type)], encoding, file.bytes.into_owned()).into_response())
}
