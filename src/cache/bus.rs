//! The one subscription on which an instance hears of released locks and of changes.
//!
//! A message is a word and then keys, a line each.

use std::collections::HashMap;

use parking_lot::Mutex;
use tokio::sync::watch;

use super::Cache;
use crate::store::{Error, Result, Subscription, keys::CACHE_CHANNEL};

const RELEASED: &str = "released";
const CHANGED: &str = "changed";

pub fn released(key: &str) -> String {
    format!("{RELEASED}\n{key}")
}

#[derive(Default)]
pub struct Waiters(Mutex<HashMap<String, watch::Sender<()>>>);

pub struct Waiter<'a> {
    all: &'a Waiters,
    key: &'a str,
    signal: watch::Receiver<()>,
}

impl Waiters {
    pub fn register<'a>(&'a self, key: &'a str) -> Waiter<'a> {
        Waiter { all: self, key, signal: self.0.lock().entry(key.to_owned()).or_default().subscribe() }
    }

    fn wake(&self, key: &str) {
        self.0.lock().get(key).inspect(|signal| signal.send_replace(()));
    }
}

impl Waiter<'_> {
    pub async fn woken(&mut self) {
        if self.signal.changed().await.is_err() {
            std::future::pending::<()>().await;
        }
    }
}

impl Drop for Waiter<'_> {
    fn drop(&mut self) {
        let mut signals = self.all.0.lock();
        if signals.get(self.key).is_some_and(|signal| signal.receiver_count() == 1) {
            signals.remove(self.key);
        }
    }
}

impl Cache {
    pub(super) async fn announce_changes(&self, keys: &[String]) -> Result<()> {
        self.redis.query(redis::cmd("PUBLISH").arg(CACHE_CHANNEL).arg(format!("{CHANGED}\n{}", keys.join("\n")))).await
    }

    /// Subscribes. The future that it returns then listens until the subscription is lost.
    pub async fn listen(&self) -> Result<impl Future<Output = Error>> {
        let subscription = Subscription::open(&self.redis, CACHE_CHANNEL).await?;
        // Whatever was said while this instance was not listening is lost.
        self.forget_all();
        Ok(async move {
            let lost = subscription.listen(|message| self.hear(message)).await;
            self.forget_all();
            lost
        })
    }

    fn hear(&self, message: &str) {
        let mut lines = message.split('\n');
        let changed = lines.next() == Some(CHANGED);
        for key in lines {
            if changed {
                self.forget(key);
            }
            // A change deletes the lock too.
            self.waiters.wake(key);
        }
        if changed {
            self.invalidated.notify_one();
        }
    }
}
