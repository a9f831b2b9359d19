//! Caches in this process, over an origin that can be slow or broken.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    time::Duration,
};

use futures_util::future::BoxFuture;
use nearhand::{
    cache::{Cache, Limits, Loaded, Origin, Read},
    store::{self, Redis, Topology},
};
use parking_lot::Mutex;
use tokio::sync::{RwLock, oneshot};
use tokio_util::task::AbortOnDropHandle;

#[derive(Default)]
pub struct Behaviour {
    pub value: Option<usize>,
    pub delay: Duration,
    pub fresh_for: Duration,
    pub is_broken: bool,
}

#[derive(Default)]
pub struct TestOrigin {
    behaviour: Mutex<Behaviour>,
    loads: AtomicUsize,
    /// While a test holds this, loads that have read their value cannot finish.
    pub gate: RwLock<()>,
}

impl TestOrigin {
    pub fn holding(value: usize) -> Arc<Self> {
        let origin = Arc::new(Self::default());
        origin.change(|behaviour| {
            *behaviour = Behaviour { value: Some(value), fresh_for: Duration::from_mins(1), ..Behaviour::default() }
        });
        origin
    }

    pub fn change(&self, change: impl FnOnce(&mut Behaviour)) {
        change(&mut self.behaviour.lock());
    }

    pub fn loads(&self) -> usize {
        self.loads.load(SeqCst)
    }
}

impl Origin for TestOrigin {
    fn load<'a>(&'a self, _: &'a str) -> BoxFuture<'a, store::Result<Loaded>> {
        Box::pin(async move {
            let Behaviour { value, delay, fresh_for, is_broken } = *self.behaviour.lock();
            self.loads.fetch_add(1, SeqCst);
            tokio::time::sleep(delay).await;
            drop(self.gate.read().await);
            let value = value.map(|value| serde_json::value::to_raw_value(&value).unwrap());
            let loaded = Loaded { value, version: 0, fresh_for, stale_for: Duration::from_mins(1) };
            if is_broken { Err(store::Error::Timeout("the origin")) } else { Ok(loaded) }
        })
    }

    fn oldest_valid_version(&self, _: &str) -> i64 {
        0
    }
}

/// One instance's cache, with connections of its own.
pub struct CacheInstance {
    pub cache: Arc<Cache>,
    pub listening: AbortOnDropHandle<()>,
}

impl CacheInstance {
    pub async fn new(topology: Topology, origin: &Arc<TestOrigin>, limits: Limits) -> Self {
        let cache = Cache::new(Redis::connect(topology).await.unwrap(), Arc::clone(origin) as _, limits);
        let (listener, (subscribed, is_subscribed)) = (Arc::clone(&cache), oneshot::channel());
        let listening = AbortOnDropHandle::new(tokio::spawn(async move {
            let listening = listener.listen().await.unwrap();
            subscribed.send(()).unwrap();
            listening.await;
        }));
        is_subscribed.await.unwrap();
        Self { cache, listening }
    }

    /// A read that is under way.
    pub fn start_read(&self, key: &str) -> tokio::task::JoinHandle<store::Result<Read>> {
        let (cache, key) = (Arc::clone(&self.cache), key.to_owned());
        tokio::spawn(async move { cache.get(&key).await })
    }

    pub async fn value(&self, key: &str) -> Option<usize> {
        value_of(&self.cache.get(key).await.unwrap())
    }
}

pub fn value_of(read: &Read) -> Option<usize> {
    read.entry.value.as_ref().map(|json| json.get().parse().unwrap())
}
