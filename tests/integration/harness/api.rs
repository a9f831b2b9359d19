//! A client whose calls read as a transcript. A path with no leading slash is below the default fleet.

use nearhand::auth::Role;
use reqwest::{Method, RequestBuilder, header::HeaderMap};
use serde_json::{Value, json};

use super::{PATIENCE, token};

#[derive(Clone)]
pub struct Api {
    http: reqwest::Client,
    pub url: String,
    pub token: String,
}

#[derive(Debug)]
pub struct Reply {
    /// 0 if the service could not be reached.
    pub status: u16,
    pub headers: HeaderMap,
    /// Text that is not JSON is a JSON string.
    pub body: Value,
}

impl Api {
    pub fn new(url: String, token: String) -> Self {
        Self { http: reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap(), url, token }
    }

    pub fn address(&self) -> &str {
        self.url.trim_start_matches("http://")
    }

    pub fn with_token(&self, token: impl Into<String>) -> Self {
        Self { token: token.into(), ..self.clone() }
    }

    pub fn as_rider(&self, id: &str) -> Self {
        self.with_token(token(Role::Rider, Some("default"), Some(id)))
    }

    pub fn as_restaurant(&self, id: &str) -> Self {
        self.with_token(token(Role::Restaurant, Some("default"), Some(id)))
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let base = if path.starts_with('/') { "" } else { "/v1/fleets/default/" };
        let request = self.http.request(method, format!("{}{base}{path}", self.url));
        if self.token.is_empty() { request } else { request.bearer_auth(&self.token) }
    }

    pub async fn get(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::GET, path)).await
    }

    pub async fn delete(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::DELETE, path)).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Reply {
        Reply::to(self.request(Method::POST, path).json(&body)).await
    }

    pub async fn put(&self, path: &str, body: Value) -> Reply {
        Reply::to(self.request(Method::PUT, path).json(&body)).await
    }

    pub async fn put_bytes(&self, path: &str, body: Vec<u8>) -> Reply {
        Reply::to(self.request(Method::PUT, path).body(body)).await
    }

    pub async fn get_bytes(&self, path: &str) -> Vec<u8> {
        self.request(Method::GET, path).send().await.unwrap().error_for_status().unwrap().bytes().await.unwrap().into()
    }

    pub async fn patch(&self, path: &str, body: Value) -> Reply {
        Reply::to(self.request(Method::PATCH, path).json(&body)).await
    }

    /// Replaces the default fleet's settings.
    pub async fn configure(&self, settings: Value) {
        self.put("/v1/fleets/default", settings).await.ok();
    }

    pub async fn ping(&self, rider: &str, lat: f64, lon: f64) -> Reply {
        self.post(&format!("riders/{rider}/location"), json!({"lat": lat, "lon": lon})).await
    }

    /// Posts positions in bulk, all of which must be applied.
    pub async fn place(&self, riders: impl IntoIterator<Item = (String, f64, f64)>) {
        let locations: Vec<_> =
            riders.into_iter().map(|(id, lat, lon)| json!({"rider_id": id, "lat": lat, "lon": lon})).collect();
        for batch in locations.chunks(10_000) {
            let outcomes = self.post("locations", json!({"locations": batch})).await.each("results", "outcome");
            assert_eq!(outcomes, vec!["applied"; batch.len()]);
        }
    }

    /// The ids that a search lists.
    pub async fn riders(&self, path: &str) -> Vec<String> {
        self.get(path).await.each("riders", "id")
    }

    /// Waits until a dispatch is in a state, and Redis has heard.
    pub async fn dispatch_in(&self, order: &str, state: &str) -> Value {
        let read = async || {
            Some(self.get(&format!("dispatches/{order}")).await.body).filter(|dispatch| dispatch["state"] == state)
        };
        let dispatch = super::eventually(&format!("order {order} is {state}"), read).await;
        // Any write returns only once every earlier change has reached Redis.
        self.patch("riders", json!({"riders": []})).await.ok();
        dispatch
    }

    /// Returns once a round of matching has both begun and ended. Some order must be waiting for a rider.
    pub async fn matching_round(&self) {
        let rounds = async || self.metric("nearhand_matching_round_seconds_count").await;
        let before = rounds().await;
        super::until("a whole round has run", async || rounds().await >= before + 2.0).await;
    }

    /// The sum of the series whose name and labels start so.
    pub async fn metric(&self, start: &str) -> f64 {
        let text = self.get("/metrics").await.ok();
        let series = text.as_str().unwrap().lines().filter(|line| line.starts_with(start));
        series.map(|line| line.rsplit_once(' ').unwrap().1.parse::<f64>().unwrap()).sum()
    }

    pub async fn events(&self, path: &str, last_event_id: &str) -> EventStream {
        let response = self.request(Method::GET, path).header("Last-Event-ID", last_event_id).send().await.unwrap();
        assert_eq!(response.status(), 200);
        EventStream { response, buffer: Vec::new(), last_id: last_event_id.into() }
    }
}

impl Reply {
    pub async fn to(request: RequestBuilder) -> Self {
        let answer = async {
            let response = request.timeout(PATIENCE).send().await?;
            let (status, headers, text) =
                (response.status().as_u16(), response.headers().clone(), response.text().await?);
            Ok::<_, reqwest::Error>(Self { status, headers, body: serde_json::from_str(&text).unwrap_or(text.into()) })
        };
        answer.await.unwrap_or_else(|error| Self {
            status: 0,
            headers: HeaderMap::new(),
            body: format!("{error:?}").into(),
        })
    }

    #[track_caller]
    pub fn is(self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.body);
        self.body
    }

    #[track_caller]
    pub fn ok(self) -> Value {
        self.is(200)
    }

    /// One text field of each item in a list.
    #[track_caller]
    pub fn each(self, list: &str, field: &str) -> Vec<String> {
        self.ok()[list].as_array().unwrap().iter().map(|item| item[field].as_str().unwrap().into()).collect()
    }

    /// Asserts a 422 that names `field`, and returns its message.
    #[track_caller]
    pub fn refuses(self, field: &str) -> String {
        assert_eq!(self.header("content-type"), "application/problem+json", "{}", self.body);
        let problem = self.is(422);
        assert_eq!(problem["errors"][0]["field"], field, "{problem}");
        problem["errors"][0]["message"].as_str().unwrap().into()
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }
}

pub struct EventStream {
    response: reqwest::Response,
    buffer: Vec<u8>,
    pub last_id: String,
}

impl EventStream {
    /// The next event's data, or `None` once the stream has ended.
    pub async fn next(&mut self) -> Option<Value> {
        tokio::time::timeout(PATIENCE, self.read()).await.expect("no event came")
    }

    async fn read(&mut self) -> Option<Value> {
        loop {
            while let Some(end) = self.buffer.windows(2).position(|pair| pair == b"\n\n") {
                let frame = String::from_utf8(self.buffer.drain(..end + 2).collect()).unwrap();
                let field = |name| frame.lines().find_map(|line| line.strip_prefix(name));
                self.last_id = field("id: ").unwrap().into();
                let data: Value = serde_json::from_str(field("data: ").unwrap()).unwrap();
                assert_eq!(data["type"], field("event: ").unwrap());
                if data["type"] != "stream.position" {
                    return Some(data);
                }
            }
            self.buffer.extend(self.response.chunk().await.ok()??);
        }
    }

    /// The next `count` events, each as its type and whichever of its order, rider and zone it names.
    pub async fn take(&mut self, count: usize) -> Vec<String> {
        let mut events = Vec::new();
        for _ in 0..count {
            let event = self.next().await.unwrap();
            let words =
                ["type", "order_id", "rider_id", "zone_id"].into_iter().filter_map(|field| event[field].as_str());
            events.push(words.collect::<Vec<_>>().join(" "));
        }
        events
    }
}
