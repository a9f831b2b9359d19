//! Request bodies: bounded, parsed, and validated.

use axum::{
    body::{Body, HttpBody},
    extract::{FromRequest, Request},
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use http_body_util::BodyExt;
use serde::{Deserialize, Deserializer, Serialize, de};
use validator::Validate;

use super::{
    problem::{Problem, Result},
    query::{self, NoParameters},
};

pub const SMALL: usize = 64 << 10;

/// A body of up to [`SMALL`] bytes.
pub struct Payload(pub Vec<u8>);

impl<S: Sync> FromRequest<S> for Payload {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        query::parse::<NoParameters>(request.uri())?;
        let mut body = request.into_body();
        let declared = body.size_hint().lower();
        if declared > SMALL as u64 {
            return Err(too_large("64 KiB"));
        }
        let mut bytes = Vec::with_capacity(declared as usize);
        while let Some(data) = next_data(&mut body).await? {
            if bytes.len() + data.len() > SMALL {
                return Err(too_large("64 KiB"));
            }
            bytes.extend_from_slice(&data);
        }
        Ok(Self(bytes))
    }
}

pub(super) async fn next_data(body: &mut Body) -> Result<Option<Bytes>> {
    let frame = body.frame().await.transpose().map_err(|_| Problem::unparsable("the body was cut short"))?;
    Ok(frame.map(|frame| frame.into_data().unwrap_or_default()))
}

pub(super) fn too_large(limit: &str) -> Problem {
    Problem::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", format!("the body is over this route's limit of {limit}"))
}

/// Parses and validates JSON. An empty body is an empty object.
pub fn from_json<'a, T: Deserialize<'a> + Validate>(bytes: &'a [u8]) -> Result<T> {
    let bytes = if bytes.is_empty() { b"{}" } else { bytes };
    // Serde would also fill a struct from an array, and `[lon, lat]` would be read the wrong way round.
    if !bytes.trim_ascii_start().starts_with(b"{") {
        serde_json::from_slice::<de::IgnoredAny>(bytes).map_err(not_json)?;
        return Err(Problem::invalid("body", "must be a JSON object"));
    }
    let value: T = serde_json::from_slice(bytes).map_err(|error| {
        // Following the path is slow, so it is done only to explain a failure.
        match serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_slice(bytes)) {
            Err(located) if error.is_data() => Problem::from_serde(located.path(), &error.to_string()),
            _ => not_json(error),
        }
    })?;
    value.validate()?;
    Ok(value)
}

#[expect(clippy::needless_pass_by_value, reason = "it is passed to map_err")]
fn not_json(error: serde_json::Error) -> Problem {
    Problem::unparsable(format!("the body is not JSON: {error}"))
}

/// A JSON request or answer. A request is read whatever its `Content-Type`, so that a plain `curl -d` works.
pub struct Json<T>(pub T);

impl<S: Sync, T: de::DeserializeOwned + Validate> FromRequest<S> for Json<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        let Payload(bytes) = Payload::from_request(request, state).await?;
        from_json(&bytes).map(Self)
    }
}

impl<T: Serialize> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        let mut bytes = Vec::with_capacity(2048);
        match serde_json::to_writer(&mut bytes, &self.0) {
            Ok(()) => json_response(bytes),
            Err(error) => Problem::new(StatusCode::INTERNAL_SERVER_ERROR, "internal", error).into_response(),
        }
    }
}

pub fn json_response(body: impl Into<Body>) -> Response {
    let mut response = Response::new(body.into());
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
    response
}

/// Tells a field that is `null`, `Some(None)`, from one that is absent.
pub fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(from: D) -> Result<Option<T>, D::Error> {
    T::deserialize(from).map(Some)
}
