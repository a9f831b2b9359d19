//! The one subscription on which an instance hears of released locks and of changes.
//!
//! A message is a word and then keys, a line each.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use futures_util::StreamExt;
use tokio::{sync::watch, time::timeout};

use super::Cache;
use crate::store::{Error, Redis, Result, keys::CACHE_CHANNEL};

const RELEASED: &str = "released";
const CHANGED: &str = "changed";
/// A link that has died in silence looks like one with no news, until it is pinged.
const PING: Duration = Duration::from_secs(1);

pub fn released(key: &str) -> String {
    format!("{RELEASED}\n{key}")
}

#[derive(Default)]
pub struct Waiters(Mutex<HashMap<String, watch::Sender<()>>>);

pub struct Waiter<'a> {
    all: &'a Waiters,
    key: &'a str,
    bell: watch::Receiver<()>,
}

impl Waiters {
    pub fn register<'a>(&'a self, key: &'a str) -> Waiter<'a> {
        Waiter { all: self, key, bell: self.bells().entry(key.to_owned()).or_default().subscribe() }
    }

    fn wake(&self, key: &str) {
        self.bells().get(key).inspect(|bell| bell.send_replace(()));
    }

    fn bells(&self) -> MutexGuard<'_, HashMap<String, watch::Sender<()>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Waiter<'_> {
    pub async fn woken(&mut self) {
        if self.bell.changed().await.is_err() {
            std::future::pending::<()>().await;
        }
    }
}

impl Drop for Waiter<'_> {
    fn drop(&mut self) {
        let mut bells = self.all.bells();
        if bells.get(self.key).is_some_and(|bell| bell.receiver_count() == 1) {
            bells.remove(self.key);
        }
    }
}

impl Cache {
    pub(super) async fn announce_changes(&self, keys: &[String]) -> Result<()> {
        self.redis.query(redis::cmd("PUBLISH").arg(CACHE_CHANNEL).arg(format!("{CHANGED}\n{}", keys.join("\n")))).await
    }

    /// Subscribes. The future that it returns then listens until the subscription is lost.
    pub async fn listen(&self) -> Result<impl Future<Output = Error>> {
        let (mut commands, mut messages) = self.redis.subscriber().await?.split();
        timeout(Redis::TIMEOUT, commands.subscribe(CACHE_CHANNEL)).await.map_err(|_| Error::Timeout("Redis"))??;
        // Whatever was said while this instance was not listening is lost.
        self.forget_all();
        Ok(async move {
            let hear = async {
                while let Some(message) = messages.next().await {
                    self.hear(str::from_utf8(message.get_payload_bytes()).unwrap_or_default());
                }
            };
            let ping = async {
                while let Ok(Ok(_)) = timeout(Redis::TIMEOUT, commands.ping::<redis::Value>()).await {
                    tokio::time::sleep(PING).await;
                }
            };
            tokio::select! { () = hear => (), () = ping => () }
            self.forget_all();
            Error::RedisUnreachable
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
            self.news.notify_one();
        }
    }
}
