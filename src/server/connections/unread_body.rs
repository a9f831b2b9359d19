//! Keeps an answer that comes before its request's body was read from costing the client its next request.
//!
//! The next request lies behind the rest of the body. Left to itself, hyper closes such a connection without saying
//! so. Here a small body is read and discarded, and otherwise the answer says `Connection: close`.

use std::{
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
    time::Duration,
};

use axum::{
    http::{HeaderValue, header},
    response::Response,
};
use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::body::{Body, Frame, Incoming, SizeHint};
use parking_lot::Mutex;
use tokio::time::timeout;

const MAX_DISCARDED_BYTES: u64 = 64 << 10;
/// The answer waits for this, so a body that is slow to come costs its connection instead.
const DISCARD_TIMEOUT: Duration = Duration::from_millis(100);

/// Where a connection's current request leaves a body that it did not finish.
#[derive(Clone, Default)]
pub struct UnreadBody(Arc<Mutex<Option<Incoming>>>);

impl UnreadBody {
    pub fn watch(&self, body: Incoming) -> WatchedBody {
        WatchedBody { body: Some(body), unread: self.clone() }
    }

    /// Call this once the request has been dropped, and before its answer is sent.
    pub async fn settle(&self, response: &mut Response) {
        let Some(body) = self.0.lock().take() else { return };
        // Boxed, so that the usual request does not carry room for it.
        if !Box::pin(discard(body)).await {
            response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
        }
    }
}

/// Returns whether the body was read to its end.
async fn discard(body: Incoming) -> bool {
    let is_small = body.size_hint().upper().is_some_and(|bytes| bytes <= MAX_DISCARDED_BYTES);
    is_small && matches!(timeout(DISCARD_TIMEOUT, body.collect()).await, Ok(Ok(_)))
}

pub struct WatchedBody {
    /// `None` once it has ended.
    body: Option<Incoming>,
    unread: UnreadBody,
}

impl Body for WatchedBody {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        let Some(body) = &mut self.body else { return Poll::Ready(None) };
        let frame = ready!(Pin::new(body).poll_frame(context));
        if frame.is_none() {
            self.body = None;
        }
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.body.as_ref().is_none_or(Body::is_end_stream)
    }

    fn size_hint(&self) -> SizeHint {
        self.body.as_ref().map_or_else(|| SizeHint::with_exact(0), Body::size_hint)
    }
}

impl Drop for WatchedBody {
    fn drop(&mut self) {
        if !self.is_end_stream() {
            *self.unread.0.lock() = self.body.take();
        }
    }
}
