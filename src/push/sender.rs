//! Sends pushes to one push service, each in a task of its own.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use reqwest::{
    Client, StatusCode,
    header::{AUTHORIZATION, CONTENT_ENCODING, CONTENT_TYPE},
    redirect::Policy,
};
use tokio::{sync::Semaphore, time::sleep};
use url::Url;

use super::{
    Subscription, Subscriptions,
    message::Message,
    vapid::{Parties, Vapid},
};
use crate::{
    outbound,
    store::{RedisClock, json},
};

const TIMEOUT: Duration = Duration::from_secs(8);
const REQUESTS_AT_ONCE: usize = 128;
/// Any more are dropped, so that a push service that hangs costs a bounded amount of memory.
const MOST_WAITING: usize = 10_000;
const PAUSES_BEFORE_RETRIES: [Duration; 3] = [Duration::from_secs(1), Duration::from_secs(4), Duration::from_secs(20)];

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
enum Outcome {
    Delivered,
    /// The browser has given up its subscription.
    Gone,
    Refused,
    Unavailable,
    /// It expired, or found no room, before it could be sent.
    Dropped,
}

pub struct Sender {
    vapid: Arc<Vapid>,
    subscriptions: Subscriptions,
    clock: Arc<RedisClock>,
    /// Made on first use, so that a host with no root certificates can serve all but pushes.
    http: OnceLock<Option<Client>>,
    waiting: Arc<Semaphore>,
    requests: Semaphore,
}

impl Sender {
    pub fn new(vapid: Arc<Vapid>, subscriptions: Subscriptions, clock: Arc<RedisClock>) -> Self {
        let (waiting, requests) = (Arc::new(Semaphore::new(MOST_WAITING)), Semaphore::new(REQUESTS_AT_ONCE));
        Self { vapid, subscriptions, clock, http: OnceLock::new(), waiting, requests }
    }

    pub fn start(self: &Arc<Self>, subscription: Subscription, message: Message) {
        let Ok(place) = Arc::clone(&self.waiting).try_acquire_owned() else { return count(Outcome::Dropped) };
        let sender = Arc::clone(self);
        tokio::spawn(async move {
            count(sender.deliver(&subscription, &message).await);
            drop(place);
        });
    }

    async fn deliver(&self, subscription: &Subscription, message: &Message) -> Outcome {
        let mut outcome = self.attempt(subscription, message).await;
        for pause in PAUSES_BEFORE_RETRIES {
            if outcome != Outcome::Unavailable {
                break;
            }
            sleep(pause).await;
            // Its rider may have been signed out meanwhile.
            if self.subscriptions.is_current(subscription).await.unwrap_or(false) {
                outcome = self.attempt(subscription, message).await;
            }
        }
        if outcome == Outcome::Gone
            && let Err(error) = self.subscriptions.delete_endpoint(&subscription.endpoint).await
        {
            tracing::warn!(%error, "a dead push subscription is kept until its next push");
        }
        outcome
    }

    async fn attempt(&self, Subscription { endpoint, keys, contact, .. }: &Subscription, message: &Message) -> Outcome {
        let _turn = self.requests.acquire().await;
        let time_left = message.expires_at.duration_since(self.clock.now());
        if !time_left.is_positive() {
            return Outcome::Dropped;
        }
        let parties = Parties { audience: endpoint.origin().ascii_serialization(), contact: contact.clone() };
        let (Some(http), Ok(authorization), Ok(body)) =
            (self.http(endpoint), self.vapid.authorization(&parties), keys.encrypt(json(message).as_bytes()))
        else {
            return Outcome::Refused;
        };
        let request = http
            .post(endpoint.clone())
            .header(AUTHORIZATION, &*authorization)
            .header(CONTENT_ENCODING, "aes128gcm")
            .header(CONTENT_TYPE, "application/octet-stream")
            .header("ttl", time_left.as_secs())
            // A phone that is dozing is woken for no less.
            .header("urgency", "high")
            .body(body);
        request.send().await.map_or(Outcome::Unavailable, |response| outcome_of(response.status()))
    }

    fn http(&self, endpoint: &Url) -> Option<&Client> {
        let build = || {
            let client = outbound::http_client(endpoint).redirect(Policy::none()).timeout(TIMEOUT).build();
            client.inspect_err(|error| tracing::error!(%error, "no push can be sent, since HTTP cannot be set up")).ok()
        };
        self.http.get_or_init(build).as_ref()
    }
}

fn outcome_of(status: StatusCode) -> Outcome {
    match status {
        StatusCode::NOT_FOUND | StatusCode::GONE => Outcome::Gone,
        _ if status.is_success() => Outcome::Delivered,
        _ if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS => Outcome::Unavailable,
        _ => Outcome::Refused,
    }
}

fn count(outcome: Outcome) {
    metrics::counter!("nearhand_pushes_total", "outcome" => <&str>::from(outcome)).increment(1);
}
