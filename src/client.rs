//! A client of a running service, for the commands that feed one.

use std::time::Duration;

use anyhow::Context;
use reqwest::{Method, StatusCode};
use serde_json::{Value, json};
use url::Url;

use crate::ids::FleetId;

const ATTEMPTS: u32 = 5;
const BATCH: usize = 2_000;

/// The service understood a request and said no.
#[derive(Debug, thiserror::Error)]
#[error("{detail}")]
pub struct Refused {
    pub status: StatusCode,
    pub detail: String,
}

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    base: Url,
    token: String,
}

pub fn http(base: &Url) -> anyhow::Result<reqwest::Client> {
    anyhow::ensure!(matches!(base.scheme(), "http" | "https"), "--url must start with http:// or https://");
    // Idle connections go before the service closes them, so that no request is sent on one that is closing.
    let mut http =
        reqwest::Client::builder().timeout(Duration::from_mins(1)).pool_idle_timeout(Duration::from_secs(30));
    if base.scheme() == "http" {
        // Plain HTTP then works on a host that has no root certificates.
        http = http.tls_certs_only([]);
    }
    Ok(http.build()?)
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

    /// Sends a request, and again after a 503, since every route is safe to repeat.
    pub async fn send(&self, method: Method, url: Url, body: Option<&Value>) -> anyhow::Result<Value> {
        let mut attempt = 1;
        loop {
            let request = self.http.request(method.clone(), url.clone()).bearer_auth(&self.token);
            let response = body.into_iter().fold(request, reqwest::RequestBuilder::json).send().await;
            let response =
                response.map_err(reqwest::Error::without_url).with_context(|| format!("reaching {}", self.base))?;
            let status = response.status();
            let answer = response.json::<Value>().await;
            if status.is_success() {
                return answer.with_context(|| format!("{} does not answer as Nearhand does", self.base));
            }
            if status != StatusCode::SERVICE_UNAVAILABLE || attempt == ATTEMPTS {
                let detail = answer.ok().and_then(|problem| problem["detail"].as_str().map(String::from));
                return Err(Refused { status, detail: detail.unwrap_or_else(|| status.to_string()) }.into());
            }
            attempt += 1;
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }

    /// Posts positions, and returns the result of each.
    pub async fn post_locations(&self, fleet: &FleetId, locations: &[Value]) -> anyhow::Result<Vec<Value>> {
        let mut results = Vec::new();
        for batch in locations.chunks(BATCH) {
            let url = self.url(&["fleets", fleet.as_str(), "locations"]);
            let mut answer = self.send(Method::POST, url, Some(&json!({ "locations": batch }))).await?;
            results.append(answer["results"].as_array_mut().context("the answer has no results")?);
        }
        Ok(results)
    }
}
