//! A layer that gives each request an id, a log line and its metrics, and an answer even if what is below it fails.
//!
//! They name the route's pattern, never the URL, whose query can hold a position or a token.

use std::{
    collections::HashMap,
    convert::Infallible,
    panic::AssertUnwindSafe,
    sync::{
        Arc, LazyLock,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    task::{Context, Poll},
    time::{Duration, Instant},
};

use axum::{
    extract::{MatchedPath, Request},
    http::{HeaderName, HeaderValue, Method, StatusCode},
    response::{IntoResponse, Response},
};
use futures_util::{FutureExt, future::BoxFuture};
use parking_lot::RwLock;
use tower::{BoxError, Service, timeout::error::Elapsed};
use tracing::Instrument;

use super::problem::Problem;

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const MAX_ID_BYTES: usize = 128;
/// A client can invent methods, and labels must stay few, so any other counts as `OPTIONS`.
const KNOWN_METHODS: [Method; 6] =
    [Method::GET, Method::POST, Method::PUT, Method::PATCH, Method::DELETE, Method::HEAD];

/// One route's meters, kept because finding them by their labels is slow.
#[derive(Default)]
struct RouteMeters(RwLock<HashMap<(Method, StatusCode), Meters>>);

struct Meters {
    requests: metrics::Counter,
    seconds: metrics::Histogram,
}

impl RouteMeters {
    fn record(&self, route: &str, method: Method, status: StatusCode, elapsed: Duration) {
        let key = (method, status);
        if let Some(meters) = self.0.read().get(&key) {
            return meters.record(elapsed);
        }
        let route = ("route", route.to_owned());
        let labels = [route.clone(), ("method", key.0.to_string()), ("status", status.as_str().to_owned())];
        let meters = Meters {
            requests: metrics::counter!("nearhand_http_requests_total", &labels),
            seconds: metrics::histogram!("nearhand_http_request_seconds", &[route]),
        };
        meters.record(elapsed);
        self.0.write().insert(key, meters);
    }
}

impl Meters {
    fn record(&self, elapsed: Duration) {
        self.requests.increment(1);
        self.seconds.record(elapsed);
    }
}

#[derive(Clone)]
pub struct Observe<S> {
    inner: S,
    /// The layer is applied to each route by itself.
    meters: Arc<RouteMeters>,
}

impl<S> Observe<S> {
    pub fn new(inner: S) -> Self {
        Self { inner, meters: Arc::default() }
    }
}

impl<S: Service<Request, Response = Response, Error: Into<BoxError>, Future: Send + 'static>> Service<Request>
    for Observe<S>
{
    type Response = Response;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Response, Infallible>>;

    fn poll_ready(&mut self, context: &mut Context) -> Poll<Result<(), Infallible>> {
        // No route is ever unready: an overloaded one refuses the call instead.
        self.inner.poll_ready(context).map(|_| Ok(()))
    }

    fn call(&mut self, request: Request) -> Self::Future {
        let started = Instant::now();
        let id =
            request.headers().get(REQUEST_ID).filter(|id| id.len() <= MAX_ID_BYTES).cloned().unwrap_or_else(new_id);
        let path = request.extensions().get::<MatchedPath>().cloned();
        let method = KNOWN_METHODS.into_iter().find(|known| known == request.method()).unwrap_or(Method::OPTIONS);
        let span = tracing::debug_span!("request", ?id);
        let (answer, meters) = (self.inner.call(request), Arc::clone(&self.meters));
        Box::pin(async move {
            let mut response = match AssertUnwindSafe(answer).catch_unwind().instrument(span).await {
                Ok(answer) => answer.unwrap_or_else(|error| explain(&error.into()).into_response()),
                Err(_) => {
                    Problem::new(StatusCode::INTERNAL_SERVER_ERROR, "internal", "a bug in Nearhand").into_response()
                }
            };
            let route = path.as_ref().map_or("other", MatchedPath::as_str);
            let (status, elapsed) = (response.status(), started.elapsed());
            tracing::debug!(?id, %method, route, status = status.as_u16(), elapsed_us = elapsed.as_micros() as u64, "answered");
            meters.record(route, method, status, elapsed);
            response.headers_mut().insert(REQUEST_ID, id);
            Ok(response)
        })
    }
}

fn explain(error: &BoxError) -> Problem {
    match error.is::<Elapsed>() {
        true => Problem::unavailable("timeout", "the request took too long"),
        false => Problem::unavailable("overloaded", "too many such requests are under way already"),
    }
}

/// Counts from a random start, so that instances do not repeat each other.
fn new_id() -> HeaderValue {
    static NEXT: LazyLock<AtomicU64> = LazyLock::new(|| AtomicU64::new(rand::random()));
    NEXT.fetch_add(1, Relaxed).into()
}
