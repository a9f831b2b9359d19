//! The feeds that are running on this instance, and the one subscription that wakes them all.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use parking_lot::Mutex;
use tokio_util::task::AbortOnDropHandle;

use super::{feed::Feed, redact::REDACTED, streams::Streams};
use crate::store::{Redis, Result, Subscription, keys::EVENTS_CHANNEL};

/// A feed that stops with its last listener.
pub(super) struct RunningFeed {
    pub feed: Arc<Feed>,
    _task: AbortOnDropHandle<()>,
}

pub struct EventHub {
    redis: Redis,
    /// By the name of their streams.
    feeds: Mutex<HashMap<String, Weak<RunningFeed>>>,
}

impl EventHub {
    pub fn new(redis: Redis) -> Arc<Self> {
        Arc::new(Self { redis, feeds: Mutex::default() })
    }

    pub(super) fn redis(&self) -> &Redis {
        &self.redis
    }

    /// Wakes each feed whose fleet has new events, until the subscription is lost.
    pub async fn listen(&self) -> Result<()> {
        let subscription = Subscription::open(&self.redis, EVENTS_CHANNEL).await?;
        // Announcements made while this instance was not listening are lost.
        for running in self.feeds.lock().values().filter_map(Weak::upgrade) {
            running.feed.forget();
        }
        let wake = |message: &str| match message.strip_suffix(REDACTED) {
            Some(name) => _ = self.running(name).inspect(|running| running.feed.forget()),
            None => _ = self.running(message).inspect(|running| running.feed.wake()),
        };
        Err(subscription.listen(wake).await)
    }

    pub(super) fn running(&self, name: &str) -> Option<Arc<RunningFeed>> {
        self.feeds.lock().get(name)?.upgrade()
    }

    pub(super) async fn start(&self, streams: &Streams) -> Result<Arc<RunningFeed>> {
        let feed = Feed::new(streams.clone()).await?;
        let task = AbortOnDropHandle::new(tokio::spawn(Arc::clone(&feed).run()));
        let running = Arc::new(RunningFeed { feed, _task: task });
        self.feeds.lock().insert(streams.name().to_owned(), Arc::downgrade(&running));
        Ok(running)
    }
}
