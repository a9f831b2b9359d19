//! Makes one attempt to deliver a message.

use std::time::{Duration, Instant};

use anyhow::Context;
use jiff::Timestamp;
use parking_lot::Mutex;
use reqwest::{Response, header::CONTENT_TYPE, redirect::Policy};
use tokio::{sync::Semaphore, time::timeout};

use super::{
    Destination, WebhookSecret,
    failure::{Failure, FailureKind},
    message::Message,
};
use crate::outbound;

/// For each fleet's order events, and again for its rider events.
pub const REQUESTS_PER_SENDER: usize = 64;
/// The same, counting the requests for order events that have stalled.
pub const MOST_REQUESTS_PER_SENDER: usize = 512;
/// For all fleets together, so that a slow receiver cannot use up the process's files.
const REQUESTS_PER_DESTINATION: usize = 1024;
const TIMEOUT: Duration = Duration::from_secs(15);
/// An answer's body is read only so that its connection can be used again.
const BODY_TIMEOUT: Duration = Duration::from_millis(250);
const MAX_BODY_BYTES: usize = 64 * 1024;
/// Below the 5 s after which many servers close a connection, so that no request is sent on one that is closing.
const IDLE_TIMEOUT: Duration = Duration::from_secs(4);
const WARNING_PERIOD: Duration = Duration::from_mins(1);

pub struct Client {
    pub destination: Destination,
    secret: WebhookSecret,
    http: reqwest::Client,
    requests: Semaphore,
    warned_at: Mutex<Option<Instant>>,
}

impl Client {
    pub fn new(destination: Destination, secret: WebhookSecret) -> anyhow::Result<Self> {
        let mut http = reqwest::Client::builder()
            .redirect(Policy::none())
            .timeout(TIMEOUT)
            .pool_idle_timeout(IDLE_TIMEOUT)
            .user_agent(concat!("nearhand/", env!("CARGO_PKG_VERSION")));
        if destination.expose().scheme() == "http" {
            // With no redirects there is no TLS, so this works on a host that has no root certificates.
            http = http.tls_certs_only([]);
        }
        if outbound::is_this_host(destination.expose()) {
            http = http.no_proxy();
        }
        let http = http.build().context("setting up HTTP for webhooks")?;
        let requests = Semaphore::new(REQUESTS_PER_DESTINATION);
        Ok(Self { destination, secret, http, requests, warned_at: Mutex::default() })
    }

    pub async fn send(&self, message: &Message) -> Result<(), Failure> {
        let _turn = self.requests.acquire().await;
        let outcome = self.post(message).await;
        let label = match &outcome {
            Ok(()) => "delivered",
            Err(failure) if failure.kind == FailureKind::Unavailable => "unavailable",
            Err(_) => "refused",
        };
        metrics::counter!("nearhand_webhook_attempts_total", "outcome" => label).increment(1);
        outcome.inspect_err(|failure| self.warn_now_and_then(failure))
    }

    async fn post(&self, Message { id, body }: &Message) -> Result<(), Failure> {
        // The host's clock, as the receiver compares this with its own.
        let timestamp = Timestamp::now().as_second();
        let request = self
            .http
            .post(self.destination.expose().clone())
            .header(CONTENT_TYPE, "application/json")
            .header("webhook-id", &**id)
            .header("webhook-timestamp", timestamp)
            .header("webhook-signature", self.secret.sign(id, timestamp, body))
            .body(body.clone());
        let mut response = request.send().await.map_err(Failure::of_request)?;
        _ = timeout(BODY_TIMEOUT, discard_body(&mut response)).await;
        match response.status() {
            status if status.is_success() => Ok(()),
            status => Err(Failure::of_answer(status, response.headers())),
        }
    }

    /// Names the host alone, since some services put a key in the path.
    fn warn_now_and_then(&self, failure: &Failure) {
        let mut warned_at = self.warned_at.lock();
        if warned_at.is_none_or(|at| at.elapsed() >= WARNING_PERIOD) {
            *warned_at = Some(Instant::now());
            let (destination, host) = (self.destination.id(), self.destination.expose().host_str());
            tracing::warn!(destination, host, error = %failure.description, "a webhook was not delivered");
        }
    }
}

async fn discard_body(response: &mut Response) {
    let mut bytes = 0;
    while bytes <= MAX_BODY_BYTES
        && let Ok(Some(chunk)) = response.chunk().await
    {
        bytes += chunk.len();
    }
}
