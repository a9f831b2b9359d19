//! Requests to OSRM, behind a timeout and a circuit breaker.

use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Duration,
};

use recloser::{AsyncRecloser, Recloser};
use serde::{Deserialize, de::DeserializeOwned};
use tokio::{sync::Semaphore, time::timeout};

use crate::{outbound, roads::Profile, spatial::Position, store::SecretUrl};

/// It includes the wait for a turn. One request to Nearhand may make two, and must still answer in its 5 s.
const TIMEOUT: Duration = Duration::from_millis(1500);
/// Also bounds the trial calls of a half-open breaker, which admits every caller.
const REQUESTS_AT_ONCE: usize = 32;
/// OSRM closes a connection that has been idle for 5 s.
const KEEP_IDLE: Duration = Duration::from_secs(3);
const REST_WHEN_DOWN: Duration = Duration::from_secs(5);

/// None of these holds the request's URL, which is full of positions.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("there is no route")]
    NoRoute,
    #[error("it found no road near a point, at any distance")]
    NoRoads,
    #[error("the table is too big")]
    TooBig,
    #[error("it answered {0}")]
    Status(reqwest::StatusCode),
    #[error("{0}")]
    Transport(reqwest::Error),
    #[error("it took over {TIMEOUT:?}")]
    Timeout,
    #[error("it has been failing")]
    CircuitOpen,
}

impl Failure {
    fn is_outage(&self) -> bool {
        !matches!(self, Self::NoRoute | Self::TooBig)
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        Self::Transport(error.without_url())
    }
}

#[derive(Deserialize)]
struct Refusal {
    code: String,
}

pub struct Client {
    http: reqwest::Client,
    /// It opens a connection for each request.
    unpooled: reqwest::Client,
    url: SecretUrl,
    profile: Profile,
    bulkhead: Semaphore,
    breaker: AsyncRecloser,
    /// So that an outage is logged once.
    is_down: AtomicBool,
}

impl Client {
    pub fn new(profile: Profile, url: SecretUrl) -> anyhow::Result<Self> {
        anyhow::ensure!(matches!(url.expose().scheme(), "http" | "https"), "--osrm takes an http:// or https:// URL");
        let breaker = Recloser::custom().closed_len(4).half_open_len(1).open_wait(REST_WHEN_DOWN).build();
        let builder = || outbound::http_client(url.expose()).redirect(reqwest::redirect::Policy::none());
        Ok(Self {
            http: builder().pool_idle_timeout(KEEP_IDLE).build()?,
            unpooled: builder().pool_max_idle_per_host(0).build()?,
            url,
            profile,
            bulkhead: Semaphore::new(REQUESTS_AT_ONCE),
            breaker: breaker.into(),
            is_down: AtomicBool::new(false),
        })
    }

    pub async fn get<T: DeserializeOwned>(
        &self,
        service: &str,
        points: &[Position],
        options: &str,
    ) -> Result<T, Failure> {
        let request = async {
            let answer = timeout(TIMEOUT, self.send(self.url_of(service, points, options))).await;
            answer.unwrap_or(Err(Failure::Timeout))
        };
        let answer = self.breaker.call_with(Failure::is_outage, request).await.map_err(|error| match error {
            recloser::Error::Inner(failure) => failure,
            recloser::Error::Rejected => Failure::CircuitOpen,
        });
        self.report(answer.as_ref().err().filter(|failure| failure.is_outage()));
        answer
    }

    fn url_of(&self, service: &str, points: &[Position], options: &str) -> url::Url {
        let points: Vec<_> = points.iter().map(|point| format!("{:.6},{:.6}", point.lon(), point.lat())).collect();
        let base = self.url.expose();
        let mut url = base.clone();
        url.set_path(&format!(
            "{}/{service}/v1/{}/{}",
            base.path().trim_end_matches('/'),
            self.profile,
            points.join(";")
        ));
        // Under `--default-radius`, one point that is off the roads would fail the whole request.
        let radiuses = format!("radiuses={}", vec!["unlimited"; points.len()].join(";"));
        // The operator's own query may hold a key.
        let query: Vec<_> = base.query().into_iter().chain([options, &radiuses, "generate_hints=false"]).collect();
        url.set_query(Some(&query.join("&")));
        url
    }

    async fn send<T: DeserializeOwned>(&self, url: url::Url) -> Result<T, Failure> {
        let _turn = self.bulkhead.acquire().await;
        let response = match self.http.get(url.clone()).send().await {
            // OSRM says `keep-alive` on a connection's 512th answer and then closes it, under the next request.
            Err(error) if !error.is_connect() => self.unpooled.get(url).send().await?,
            sent => sent?,
        };
        let status = response.status();
        if status.is_success() {
            return Ok(response.json().await?);
        }
        let refusal = response.json::<Refusal>().await.ok();
        Err(match refusal.as_ref().map(|refusal| refusal.code.as_str()) {
            Some("NoRoute") => Failure::NoRoute,
            Some("NoSegment") => Failure::NoRoads,
            Some("TooBig") => Failure::TooBig,
            _ => Failure::Status(status),
        })
    }

    fn report(&self, outage: Option<&Failure>) {
        let outcome = match outage {
            None => "answered",
            Some(Failure::CircuitOpen) => "rejected",
            Some(_) => "failed",
        };
        metrics::counter!("nearhand_osrm_requests_total", "outcome" => outcome).increment(1);
        match (self.is_down.swap(outage.is_some(), Relaxed), outage) {
            (false, Some(error)) => tracing::warn!(%error, url = %self.url, "OSRM failed: timing by straight lines"),
            (true, None) => tracing::info!(url = %self.url, "OSRM answers again"),
            _ => {}
        }
    }
}
