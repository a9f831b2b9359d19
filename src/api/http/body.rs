//! Request bodies: bounded, parsed, and validated.

use axum::{
    body::{Body, HttpBody},
    extract::{FromRequest, Request},
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use http_body_util::BodyExt;
use serde::{Deserialize, Deserializer, Serialize, de};
use tokio::sync::{Semaphore, SemaphorePermit};
use validator::Validate;

use super::{
    problem::{Problem, Result},
    query::{self, NoParameters},
};

pub const SMALL: usize = 64 << 10;
pub const LARGE: usize = 16 << 20;
pub const MAX_BATCH: usize = 10_000;

/// The bytes past [`SMALL`] that all bodies may hold together. They are taken as they arrive, so an upload that stalls
/// keeps out no other.
static ROOM: Semaphore = Semaphore::const_new(8 * LARGE);

/// A body of up to `LIMIT` bytes.
pub struct Payload<const LIMIT: usize = SMALL> {
    pub bytes: Vec<u8>,
    _room: Option<SemaphorePermit<'static>>,
}

impl<const LIMIT: usize> Payload<LIMIT> {
    pub async fn read(mut body: Body) -> Result<Self> {
        let too_large = || {
            let limit = if LIMIT == LARGE { "16 MiB" } else { "64 KiB" };
            Problem::new(
                StatusCode::PAYLOAD_TOO_LARGE,
                "too_large",
                format!("the body is over this route's limit of {limit}"),
            )
        };
        let declared = body.size_hint().lower();
        if declared > LIMIT as u64 {
            return Err(too_large());
        }
        let (mut bytes, mut room) = (Vec::with_capacity(SMALL.min(declared as usize)), None::<SemaphorePermit>);
        while let Some(frame) = body.frame().await {
            let frame = frame.map_err(|_| Problem::unparsable("the body was cut short"))?;
            let data = frame.into_data().unwrap_or_default();
            if bytes.len() + data.len() > LIMIT {
                return Err(too_large());
            }
            if bytes.len() + data.len() > SMALL {
                let full = |_| Problem::unavailable("overloaded", "too many large uploads are under way already");
                let more = ROOM.try_acquire_many(data.len() as u32).map_err(full)?;
                match &mut room {
                    Some(room) => room.merge(more),
                    None => room = Some(more),
                }
            }
            bytes.extend_from_slice(&data);
        }
        Ok(Self { bytes, _room: room })
    }

    /// Runs `parse` on the body, off the async threads if it is large.
    pub fn parse<'a, T>(&'a self, parse: impl FnOnce(&'a [u8]) -> T) -> T {
        if self.bytes.len() > SMALL { tokio::task::block_in_place(|| parse(&self.bytes)) } else { parse(&self.bytes) }
    }
}

impl<S: Sync, const LIMIT: usize> FromRequest<S> for Payload<LIMIT> {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        query::parse::<NoParameters>(request.uri())?;
        Self::read(request.into_body()).await
    }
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
pub struct Json<T, const LIMIT: usize = SMALL>(pub T);

impl<S: Sync, T: de::DeserializeOwned + Validate, const LIMIT: usize> FromRequest<S> for Json<T, LIMIT> {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        Payload::<LIMIT>::from_request(request, state).await?.parse(from_json).map(Self)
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
