//! A client of a running service, for the commands that feed one.

use std::time::Duration;

use anyhow::{Context, ensure};
use backon::{ConstantBuilder, Retryable};
use reqwest::{Method, StatusCode};
use serde_json::{Value, json};
use url::Url;

use crate::{ids::FleetId, outbound};

/// How many requests a command keeps in flight.
pub const CALLS_AT_ONCE: usize = 32;
const RETRIES: ConstantBuilder = ConstantBuilder::new().with_delay(Duration::from_secs(1)).with_max_times(4);
const BATCH_ITEMS: usize = 2_000;

/// The service understood a request and said no.
#[derive(Debug, thiserror::Error)]
#[error("{detail}")]
struct Refused {
    status: StatusCode,
    detail: String,
}

pub fn is_refusal(error: &anyhow::Error, status: StatusCode) -> bool {
    error.downcast_ref::<Refused>().is_some_and(|refused| refused.status == status)
}

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    base: Url,
    token: String,
}

pub fn http(base: &Url) -> anyhow::Result<reqwest::Client> {
    ensure!(matches!(base.scheme(), "http" | "https"), "--url must start with http:// or https://");
    // Idle connections go before the service closes them, so that no request is sent on one that is closing.
    Ok(outbound::http_client(base)
        .timeout(Duration::from_mins(1))
        .pool_idle_timeout(Duration::from_secs(30))
        .build()?)
}

impl Client {
    pub fn new(base: Url, token: String) -> anyhow::Result<Self> {
        Ok(Self { http: http(&base)?, base, token })
    }

    /// The address of a route below `/v1`. Each segment is escaped.
    pub fn url(&self, segments: &[&str]) -> Url {
        let mut url = self.base.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().push("v1").extend(segments);
        }
        url
    }

    /// The address of a route below a fleet's.
    pub fn fleet_url(&self, fleet: &FleetId, segments: &[&str]) -> Url {
        self.url(&[&["fleets", fleet.as_str()], segments].concat())
    }

    /// Sends a request, and again after a 503, since every route is safe to repeat.
    pub async fn send(&self, method: Method, url: Url, body: Option<&Value>) -> anyhow::Result<Value> {
        let attempt = || self.send_once(method.clone(), url.clone(), body);
        attempt.retry(RETRIES).when(|error| is_refusal(error, StatusCode::SERVICE_UNAVAILABLE)).await
    }

    async fn send_once(&self, method: Method, url: Url, body: Option<&Value>) -> anyhow::Result<Value> {
        let mut request = self.http.request(method, url).bearer_auth(&self.token);
        if let Some(body) = body {
            request = request.json(body);
        }
        let response = request.send().await.map_err(reqwest::Error::without_url);
        let response = response.with_context(|| format!("reaching {}", self.base))?;
        let status = response.status();
        let answer = response.json::<Value>().await;
        if status.is_success() {
            return answer.with_context(|| format!("{} does not answer as Nearhand does", self.base));
        }
        let detail = answer.ok().and_then(|problem| problem["detail"].as_str().map(String::from));
        Err(Refused { status, detail: detail.unwrap_or_else(|| status.to_string()) }.into())
    }

    /// Reads something that may not exist.
    pub async fn find(&self, url: Url) -> anyhow::Result<Option<Value>> {
        match self.send(Method::GET, url, None).await {
            Err(error) if is_refusal(&error, StatusCode::NOT_FOUND) => Ok(None),
            answer => answer.map(Some),
        }
    }

    pub async fn patch_riders(&self, fleet: &FleetId, changes: &[Value]) -> anyhow::Result<()> {
        for batch in changes.chunks(BATCH_ITEMS) {
            self.send(Method::PATCH, self.fleet_url(fleet, &["riders"]), Some(&json!({ "riders": batch }))).await?;
        }
        Ok(())
    }

    /// Posts positions, and returns the result of each.
    pub async fn post_locations(&self, fleet: &FleetId, locations: &[Value]) -> anyhow::Result<Vec<Value>> {
        let mut results = Vec::new();
        for batch in locations.chunks(BATCH_ITEMS) {
            let url = self.fleet_url(fleet, &["locations"]);
            let mut answer = self.send(Method::POST, url, Some(&json!({ "locations": batch }))).await?;
            results.append(answer["results"].as_array_mut().context("the answer has no results")?);
        }
        Ok(results)
    }
}
