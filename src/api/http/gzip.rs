//! Compresses the few large answers that phones wait for.

use std::{convert::Infallible, io::Read};

use axum::{
    extract::FromRequestParts,
    http::{
        HeaderValue,
        header::{ACCEPT_ENCODING, CONTENT_ENCODING, VARY},
        request::Parts,
    },
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use flate2::{Compression, read::GzEncoder};

/// The coding that the request's `Accept-Encoding` allows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Coding {
    Gzip,
    Plain,
}

impl<S: Sync> FromRequestParts<S> for Coding {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        let accepted = parts.headers.get(ACCEPT_ENCODING).and_then(|value| value.to_str().ok()).unwrap_or_default();
        // One with a weight may be a refusal, and no browser sends one.
        Ok(if accepted.split(',').any(|coding| coding.trim() == "gzip") { Self::Gzip } else { Self::Plain })
    }
}

impl Coding {
    pub fn encode(self, content: &[u8]) -> Bytes {
        match self {
            Self::Plain => Bytes::copy_from_slice(content),
            Self::Gzip => {
                let mut compressed = Vec::new();
                let read = GzEncoder::new(content, Compression::default()).read_to_end(&mut compressed);
                read.expect("reading from memory cannot fail");
                compressed.into()
            }
        }
    }

    /// For a response whose body came from [`Self::encode`].
    pub fn label(self, response: impl IntoResponse) -> Response {
        let mut response = response.into_response();
        response.headers_mut().append(VARY, HeaderValue::from_static("accept-encoding"));
        if self == Self::Gzip {
            response.headers_mut().insert(CONTENT_ENCODING, HeaderValue::from_static("gzip"));
        }
        response
    }
}
