//! A rider's Web Push subscription.

use std::sync::Arc;

use axum::{
    extract::State,
    http::{HeaderMap, StatusCode, header::ORIGIN},
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use serde::Deserialize;
use url::Url;
use utoipa::ToSchema;
use validator::Validate;

use crate::{
    api::http::{
        access::RiderOrStaff,
        body::Json,
        problem::{Problem, Result},
        query::NoQuery,
    },
    app::App,
    auth::{Lifetime, Subject},
    push::{BrowserKeys, InvalidKeys, Subscription},
};

const MAX_ENDPOINT_BYTES: usize = 2048;
/// For a subscription that came from no `https:` page.
const UNKNOWN_CONTACT: &str = "mailto:nearhand@example.com";

/// A browser's `PushSubscription`, as `JSON.stringify` writes it.
#[derive(Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"endpoint": "https://push.example.com/f3a1", "keys": {
    "p256dh": "BCVxsr7N_eNgVRqvHtD0zTZsEc6-VV-JvLexhqUzORcxaOzi6-AYWXvTBHm4bjyPjs7Vd8pZGH6SRpkNtoIAiw4",
    "auth": "BTBZMqHH6r4Tts7J_aSIgg"
}}))]
pub struct PushSubscription {
    /// At a major browser's push service, or an origin given to `serve --push-host`.
    #[schema(max_length = 2048)]
    endpoint: String,
    /// Ignored.
    #[serde(rename = "expirationTime")]
    _expiration_time: Option<f64>,
    keys: PushKeys,
}

/// In base64url.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct PushKeys {
    p256dh: String,
    auth: String,
}

impl PushKeys {
    fn read(&self) -> Result<BrowserKeys> {
        // Text that is not base64 gives no bytes, which are refused as any wrong key is.
        let bytes = |text: &str| BASE64_URL_SAFE_NO_PAD.decode(text.trim_end_matches('=')).unwrap_or_default();
        BrowserKeys::new(bytes(&self.p256dh), bytes(&self.auth)).map_err(|error| match error {
            InvalidKeys::PublicKey => Problem::invalid("keys.p256dh", error),
            InvalidKeys::AuthSecret => Problem::invalid("keys.auth", error),
        })
    }
}

fn accepted_endpoint(text: &str, app: &App) -> Result<Url> {
    let endpoint = Url::parse(text).ok().filter(|endpoint| endpoint.as_str().len() <= MAX_ENDPOINT_BYTES);
    let endpoint = endpoint.ok_or_else(|| Problem::invalid("endpoint", "must be a URL of up to 2,048 bytes"))?;
    if !app.push.accepts(&endpoint) {
        let message = "is not at a major browser's push service, nor at an origin given to `serve --push-host`";
        return Err(Problem::invalid("endpoint", message));
    }
    Ok(endpoint)
}

/// The service does not know its own public address, but the page that subscribes does.
fn contact_in(headers: &HeaderMap) -> String {
    let origin = headers.get(ORIGIN).and_then(|origin| origin.to_str().ok());
    origin.filter(|origin| origin.starts_with("https://") && origin.len() <= 255).unwrap_or(UNKNOWN_CONTACT).to_owned()
}

/// Have a rider's offers and changes pushed to a browser
///
/// Subscribe with the `push_key` of the rider's `work`. A rider has one subscription, which this replaces. It ends when
/// the token that made it expires, or the rider's tokens are revoked.
#[utoipa::path(
    put, path = "/v1/fleets/{fleet}/riders/{id}/push", tag = "riders", request_body = PushSubscription,
    responses((status = NO_CONTENT, description = "Subscribed"))
)]
pub async fn put_push_subscription(
    State(app): State<Arc<App>>,
    RiderOrStaff(caller, fleet, rider): RiderOrStaff,
    headers: HeaderMap,
    Json(body): Json<PushSubscription>,
) -> Result<StatusCode> {
    let (endpoint, keys) = (accepted_endpoint(&body.endpoint, &app)?, body.keys.read()?);
    let mut lifetime = caller.lifetime();
    if caller.rider().is_none() {
        // As if staff had issued the rider a token just now.
        let issued_at = app.revocations.issue_time(&Subject::Rider(fleet.id().clone(), rider.clone())).await?;
        lifetime = Lifetime { issued_ms: issued_at.as_millisecond(), ..lifetime };
    }
    let after_id = app.dispatchers.of(&fleet).log.head().await?;
    let (fleet, contact) = (fleet.id().clone(), contact_in(&headers));
    caller.require_still_valid(&app)?;
    app.push.subscriptions.put(&Subscription { fleet, rider, endpoint, keys, contact, lifetime, after_id }).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Stop pushing to a rider's browser
#[utoipa::path(
    delete, path = "/v1/fleets/{fleet}/riders/{id}/push", tag = "riders",
    responses((status = NO_CONTENT, description = "It has no subscription now"))
)]
pub async fn delete_push_subscription(
    State(app): State<Arc<App>>,
    RiderOrStaff(_caller, fleet, rider): RiderOrStaff,
    _: NoQuery,
) -> Result<StatusCode> {
    app.push.subscriptions.delete(fleet.id(), &rider).await?;
    Ok(StatusCode::NO_CONTENT)
}
