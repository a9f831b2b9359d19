//! A receiver of webhooks on loopback, which answers as it is told to and keeps what it was sent.

use std::{sync::Arc, time::Duration};

use axum::{
    Router,
    body::Bytes,
    http::{HeaderMap, StatusCode, Uri},
    response::{IntoResponse, Response},
};
use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::{
    net::TcpListener,
    sync::{OwnedRwLockWriteGuard, RwLock},
};
use tokio_util::task::AbortOnDropHandle;

pub const WEBHOOK_SECRET: &str = "whsec_YSBrZXkgdGhhdCBvbmx5IHRoZXNlIHRlc3RzIHVzZSE=";

#[derive(Clone)]
pub struct Delivery {
    pub uri: Uri,
    pub headers: HeaderMap,
    pub body: Bytes,
    pub at: Timestamp,
}

impl Delivery {
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }
}

/// `None` never answers.
type Answer = Box<dyn FnMut(&Delivery) -> Option<Response> + Send>;

pub struct Record {
    answer: Answer,
    pub accepted: Vec<Delivery>,
    pub failed: Vec<Delivery>,
}

pub struct Receiver {
    pub url: String,
    pub record: Arc<Mutex<Record>>,
    gate: Arc<RwLock<()>>,
    _server: AbortOnDropHandle<()>,
}

impl Receiver {
    /// It accepts everything until it is told otherwise.
    pub async fn start() -> Self {
        Self::on_port(0).await
    }

    pub async fn on_port(port: u16) -> Self {
        let listener = TcpListener::bind(("127.0.0.1", port)).await.unwrap();
        let url = format!("http://{}/hooks", listener.local_addr().unwrap());
        let answer = Box::new(|_: &Delivery| Some(StatusCode::NO_CONTENT.into_response()));
        let record = Arc::new(Mutex::new(Record { answer, accepted: Vec::new(), failed: Vec::new() }));
        let gate = Arc::new(RwLock::new(()));
        let (shared, shared_gate) = (Arc::clone(&record), Arc::clone(&gate));
        let router = Router::new().fallback(move |uri: Uri, headers: HeaderMap, body: Bytes| {
            // A copy, or it would keep the connection's whole buffer.
            let delivery = Delivery { uri, headers, body: Bytes::copy_from_slice(&body), at: Timestamp::now() };
            let answer = shared.lock().take(delivery);
            let gate = Arc::clone(&shared_gate);
            async move {
                drop(gate.read().await);
                if answer.is_none() {
                    tokio::time::sleep(Duration::from_hours(1)).await;
                }
                answer.unwrap_or_default()
            }
        });
        let server = tokio::spawn(async move { axum::serve(listener, router).await.unwrap() });
        Self { url, record, gate, _server: AbortOnDropHandle::new(server) }
    }

    pub fn answer(&self, answer: impl FnMut(&Delivery) -> Option<Response> + Send + 'static) {
        self.record.lock().answer = Box::new(answer);
    }

    /// Takes requests as before, but answers none until the guard is dropped.
    pub async fn hold_answers(&self) -> OwnedRwLockWriteGuard<()> {
        Arc::clone(&self.gate).write_owned().await
    }

    pub fn answer_all(&self, status: StatusCode) {
        self.answer(move |_| Some(status.into_response()));
    }
}

impl Record {
    fn take(&mut self, delivery: Delivery) -> Option<Response> {
        let answer = (self.answer)(&delivery);
        let is_accepted = answer.as_ref().is_some_and(|answer| answer.status().is_success());
        let list = if is_accepted { &mut self.accepted } else { &mut self.failed };
        list.push(delivery);
        answer
    }
}
