//! A layer that gives each request an id, a log line and its metrics, and an answer even if what is below it fails.
//!
//! They name the route's pattern, never the URL, whose query can hold a position or a token.

use std::{
    collections::HashMap,
    convert::Infallible,
    panic::AssertUnwindSafe,
    sync::{
        Arc, LazyLock, PoisonError, RwLock,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    task::{Context, Poll},
    time::Instant,
};

use axum::{
    extract::{MatchedPath, Request},
    http::{HeaderName, HeaderValue, Method, StatusCode},
    response::{IntoResponse, Response},
};
use futures_util::{FutureExt, future::BoxFuture};
use tower::{BoxError, Service, timeout::error::Elapsed};
use tracing::Instrument;

use super::problem::Problem;

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

type Meters = (metrics::Counter, metrics::Histogram);

#[derive(Clone)]
pub struct Observe<S> {
    inner: S,
    /// The layer is applied to each route by itself, so a status is enough to find the meters.
    meters: Arc<RwLock<HashMap<(Method, StatusCode), Meters>>>,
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
        let id = request.headers().get(REQUEST_ID).filter(|id| id.len() <= 128).cloned().unwrap_or_else(new_id);
        let path = request.extensions().get::<MatchedPath>().cloned();
        // A client can invent methods, and labels must stay few.
        let known = [Method::GET, Method::POST, Method::PUT, Method::PATCH, Method::DELETE, Method::HEAD];
        let method = known.into_iter().find(|known| known == request.method()).unwrap_or(Method::OPTIONS);
        let span = tracing::debug_span!("request", ?id);
        let (answer, meters) = (self.inner.call(request), Arc::clone(&self.meters));
        Box::pin(async move {
            let mut response = match AssertUnwindSafe(answer).catch_unwind().instrument(span).await {
                Ok(answer) => answer.unwrap_or_else(|error| explain(&error.into()).into_response()),
                Err(_) => {
                    Problem::new(StatusCode::INTERNAL_SERVER_ERROR, "internal", "a bug in Nearhand").into_response()
                }
            };
            let (route, status, elapsed) =
                (path.as_ref().map_or("other", MatchedPath::as_str), response.status(), started.elapsed());
            tracing::debug!(?id, %method, route, status = status.as_u16(), elapsed_us = elapsed.as_micros() as u64, "answered");

            let key = (method, status);
            let record = |(count, seconds): &Meters| (count.increment(1), seconds.record(elapsed));
            if meters.read().unwrap_or_else(PoisonError::into_inner).get(&key).map(record).is_none() {
                let labels = [
                    ("route", route.to_owned()),
                    ("method", key.0.to_string()),
                    ("status", status.as_str().to_owned()),
                ];
                let new = (
                    metrics::counter!("nearhand_http_requests_total", &labels),
                    metrics::histogram!("nearhand_http_request_seconds", &[labels[0].clone()]),
                );
                record(&new);
                meters.write().unwrap_or_else(PoisonError::into_inner).insert(key, new);
            }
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
