//! The one mapping from errors to HTTP: RFC 9457 problem details.

use std::fmt::Display;

use axum::{
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use serde::Serialize;
use utoipa::ToSchema;
use validator::{ValidationError, ValidationErrors};

use crate::{auth::InvalidToken, spatial::InvalidPosition, store};

/// A parser's complaint may quote its input, which can be as long as the body.
const MAX_MESSAGE_BYTES: usize = 400;

#[derive(Debug, Serialize, ToSchema)]
pub struct Problem {
    /// The name of the HTTP status.
    title: &'static str,
    status: u16,
    /// Stable, for programs to match on.
    code: &'static str,
    /// The cause, for people.
    pub detail: String,
    /// The offending fields, if any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    errors: Vec<FieldError>,
}

#[derive(Debug, Serialize, ToSchema)]
struct FieldError {
    field: String,
    message: String,
}

pub type Result<T, E = Problem> = std::result::Result<T, E>;

fn shortened(text: impl Display) -> String {
    let mut text = text.to_string();
    text.truncate(text.floor_char_boundary(MAX_MESSAGE_BYTES));
    text
}

impl Problem {
    pub fn new(status: StatusCode, code: &'static str, detail: impl Display) -> Self {
        let title = status.canonical_reason().unwrap_or_default();
        Self { title, status: status.as_u16(), code, detail: shortened(detail), errors: Vec::new() }
    }

    pub fn unparsable(detail: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "unparsable", detail)
    }

    pub fn invalid(field: impl Display, message: impl Display) -> Self {
        Self::invalid_fields(vec![FieldError { field: shortened(field), message: shortened(message) }])
    }

    fn invalid_fields(errors: Vec<FieldError>) -> Self {
        let detail: Vec<_> = errors.iter().map(|error| format!("{}: {}", error.field, error.message)).collect();
        Self { errors, detail: detail.join("; "), ..Self::new(StatusCode::UNPROCESSABLE_ENTITY, "invalid", "") }
    }

    /// The same complaint about fields inside `parent`.
    #[must_use]
    pub fn inside(self, parent: impl Display) -> Self {
        let nested = |error: FieldError| FieldError { field: format!("{parent}.{}", error.field), ..error };
        Self::invalid_fields(self.errors.into_iter().map(nested).collect())
    }

    pub fn forbidden(detail: impl Display) -> Self {
        Self::new(StatusCode::FORBIDDEN, "forbidden", detail)
    }

    pub fn not_found(kind: &str, id: impl Display) -> Self {
        Self::new(StatusCode::NOT_FOUND, "not_found", format!("there is no {kind} `{id}`"))
    }

    pub fn conflict(code: &'static str, detail: impl Display) -> Self {
        Self::new(StatusCode::CONFLICT, code, detail)
    }

    pub fn unavailable(code: &'static str, detail: impl Display) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, code, detail)
    }

    #[must_use]
    pub fn coded(self, code: &'static str) -> Self {
        Self { code, ..self }
    }

    /// Names the field at which serde gave up.
    pub fn from_serde(path: &serde_path_to_error::Path, message: &str) -> Self {
        let message = message.rsplit_once(" at line ").map_or(message, |(message, _)| message);
        let path = path.to_string();
        let parent = path.trim_start_matches('.');
        let quoted = ["missing field `", "duplicate field `"].iter().find_map(|start| message.strip_prefix(start));
        match (quoted.map(|field| field.trim_end_matches('`')), parent) {
            (Some(field), "") => Self::invalid(field, message),
            (Some(field), _) => Self::invalid(format!("{parent}.{field}"), message),
            (None, "") => Self::invalid("body", message),
            (None, _) => Self::invalid(parent, message),
        }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let mut response =
            (status, [(header::CONTENT_TYPE, "application/problem+json")], store::json(&self)).into_response();
        let headers = response.headers_mut();
        match status {
            StatusCode::SERVICE_UNAVAILABLE => headers.insert(header::RETRY_AFTER, HeaderValue::from_static("1")),
            StatusCode::UNAUTHORIZED => headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer")),
            _ => None,
        };
        response
    }
}

impl From<store::Error> for Problem {
    fn from(error: store::Error) -> Self {
        use store::Error::{
            Backfilling, CircuitOpen, FleetDeleted, LeaseLost, Malformed, Panicked, Rebuilding, Redis,
            RedisUnreachable, Sql, Timeout,
        };
        // A store's own words are for the operator. An outage is logged once, by the job that notices it.
        tracing::debug!(%error, "request failed");
        match &error {
            Rebuilding => Self::unavailable("rebuilding", error),
            Backfilling => Self::unavailable("upgrading", error),
            FleetDeleted => Self::unavailable("deleting", error),
            Timeout(_) => Self::unavailable("timeout", error),
            Redis(cause) if cause.code() == Some("OOM") => Self::unavailable("redis_full", "Redis is out of memory"),
            Redis(_) | RedisUnreachable | LeaseLost => Self::unavailable("redis_unavailable", "Redis is unavailable"),
            Sql(_) | CircuitOpen => Self::unavailable("database_unavailable", "the database is unavailable"),
            Panicked => Self::new(StatusCode::INTERNAL_SERVER_ERROR, "internal", error),
            Malformed(_) => {
                tracing::error!(%error, "request failed");
                Self::new(StatusCode::INTERNAL_SERVER_ERROR, "malformed_data", error)
            }
        }
    }
}

impl From<InvalidToken> for Problem {
    fn from(error: InvalidToken) -> Self {
        Self::new(StatusCode::UNAUTHORIZED, "unauthorized", error)
    }
}

impl From<InvalidPosition> for Problem {
    fn from(error: InvalidPosition) -> Self {
        Self::invalid(error.field(), error)
    }
}

impl From<ValidationErrors> for Problem {
    fn from(errors: ValidationErrors) -> Self {
        let mut fields = Vec::new();
        for (field, errors) in errors.field_errors() {
            fields.extend(errors.iter().map(|error| FieldError { field: field.to_string(), message: describe(error) }));
        }
        fields.sort_by(|a, b| a.field.cmp(&b.field));
        Self::invalid_fields(fields)
    }
}

/// The API's wording, for a command that checks its input before sending it.
pub fn describe_invalid(errors: ValidationErrors) -> String {
    Problem::from(errors).detail
}

fn describe(error: &ValidationError) -> String {
    let bound = |name| error.params.get(name).and_then(serde_json::Value::as_f64);
    let subject = if error.code == "length" { "its length must be" } else { "must be" };
    match (&error.message, bound("min"), bound("max")) {
        (Some(message), ..) => message.to_string(),
        (_, Some(min), Some(max)) => format!("{subject} from {min} to {max}"),
        (_, None, Some(max)) => format!("{subject} at most {max}"),
        (_, Some(min), None) => format!("{subject} at least {min}"),
        _ => "is invalid".into(),
    }
}
