//! Answers that a client can revalidate, and that say which layer of the cache gave them.

use std::convert::Infallible;

use axum::{
    extract::FromRequestParts,
    http::{HeaderName, HeaderValue, StatusCode, request::Parts},
    response::{IntoResponse, Response},
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use headers::{ETag, HeaderMapExt, IfNoneMatch};
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::{body::json_response, problem::Problem};
use crate::{
    cache::{Layer, Read},
    catalog::Kind,
    store::json,
};

const CACHE_STATUS: HeaderName = HeaderName::from_static("cache-status");

/// The request's `If-None-Match`.
pub struct Conditional(Option<IfNoneMatch>);

impl<S: Sync> FromRequestParts<S> for Conditional {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        Ok(Self(parts.headers.typed_get()))
    }
}

impl Conditional {
    /// `body` is the entry's value as the caller wants it, if there is one.
    pub fn answer_read(&self, read: &Read, body: Option<String>, kind: Kind, id: &str) -> Response {
        let mut response =
            body.map_or_else(|| Problem::not_found(kind.singular(), id).into_response(), |body| self.answer(body));
        // RFC 9211. A negative `ttl` is a stale answer.
        let (how, detail) = match read.layer {
            Layer::Memory => ("hit", "; detail=memory"),
            Layer::Redis => ("hit", "; detail=redis"),
            Layer::Collapsed => ("fwd=miss; collapsed", ""),
            Layer::Origin => ("fwd=miss; stored", ""),
            Layer::Bypass => ("fwd=bypass", ""),
        };
        let status = format!("nearhand; {how}; ttl={}{detail}", read.entry.fresh_for_ms().div_euclid(1000));
        response.headers_mut().extend(status.try_into().map(|status| (CACHE_STATUS, status)));
        response
    }

    pub fn answer_list(&self, list: &impl Serialize) -> Response {
        let mut response = self.answer(json(list));
        response.headers_mut().insert(CACHE_STATUS, HeaderValue::from_static("nearhand; hit; detail=index"));
        response
    }

    fn answer(&self, body: String) -> Response {
        let tag = entity_tag(&body);
        let client_has_it = self.0.as_ref().is_some_and(|known| !known.precondition_passes(&tag));
        let mut response = if client_has_it { StatusCode::NOT_MODIFIED.into_response() } else { json_response(body) };
        response.headers_mut().typed_insert(tag);
        response
    }
}

fn entity_tag(body: &str) -> ETag {
    let digest = BASE64_URL_SAFE_NO_PAD.encode(&Sha256::digest(body)[..12]);
    format!("\"{digest}\"").parse().expect("quoted base64 is an entity tag")
}
