//! The layers inside the process: memory, and one fetch per key.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use tokio::sync::watch;

use super::{Cache, Entry, Layer, Limits, Read, fill::Fetched};
use crate::store::{Error, Result};

/// Roughly what an entry takes in memory beside its key and its text.
const ENTRY_OVERHEAD_BYTES: usize = 256;

/// The outcome of a fetch under way, for every reader who waits for it.
type SharedFetch = watch::Receiver<Option<Result<Read>>>;

pub struct Local {
    memory: moka::sync::Cache<String, Arc<Entry>>,
    /// Memory is filled and invalidated only under this lock, and only by the fetch that is still listed here.
    fetches: Mutex<HashMap<String, SharedFetch>>,
}

impl Local {
    pub fn new(limits: &Limits) -> Self {
        let weigh = |key: &String, entry: &Arc<Entry>| {
            (ENTRY_OVERHEAD_BYTES + key.len() + entry.text().map_or(0, str::len)) as u32
        };
        let memory = moka::sync::Cache::builder().max_capacity(limits.memory_bytes).weigher(weigh);
        Self { memory: memory.time_to_live(limits.memory_ttl).build(), fetches: Mutex::default() }
    }

    pub fn get(&self, key: &str) -> Option<Arc<Entry>> {
        self.memory.get(key)
    }

    /// Keys that were read in the last few seconds.
    pub fn keys(&self) -> impl Iterator<Item = Arc<String>> {
        self.memory.iter().map(|(key, _)| key)
    }

    pub fn forget(&self, key: &str) {
        let mut fetches = self.fetches.lock();
        fetches.remove(key);
        self.memory.invalidate(key);
    }

    pub fn forget_all(&self) {
        let mut fetches = self.fetches.lock();
        fetches.clear();
        self.memory.invalidate_all();
    }

    /// Keeps what a fetch found, unless its key was invalidated while it ran.
    fn finish_fetch(&self, key: String, fetch: &SharedFetch, fetched: Option<&Fetched>) {
        let mut fetches = self.fetches.lock();
        if fetches.get(&key).is_some_and(|current| current.same_channel(fetch)) {
            fetches.remove(&key);
            if let Some(fetched) = fetched.filter(|fetched| !fetched.was_fenced) {
                self.memory.insert(key, Arc::clone(&fetched.read.entry));
            }
        }
    }
}

impl Cache {
    /// Shares one fetch among this instance's readers. It is a task of its own, so none of them can cancel it.
    pub(super) async fn shared_fetch(self: &Arc<Self>, key: &str) -> Result<Read> {
        let (mut fetch, is_leader) = self.running_or_new_fetch(key);
        let outcome = fetch.wait_for(Option::is_some).await.ok().and_then(|outcome| outcome.clone());
        let read = outcome.ok_or_else(|| Error::malformed("a load ended without an answer"))??;
        Ok(if is_leader || read.layer == Layer::Redis { read } else { Read { layer: Layer::Collapsed, ..read } })
    }

    /// Also returns whether it is new.
    fn running_or_new_fetch(self: &Arc<Self>, key: &str) -> (SharedFetch, bool) {
        let mut fetches = self.local.fetches.lock();
        // A fetch whose channel has closed is one whose task has panicked.
        if let Some(running) = fetches.get(key).filter(|fetch| fetch.has_changed().is_ok()) {
            return (running.clone(), false);
        }
        let fetch = self.spawn_fetch(key);
        fetches.insert(key.to_owned(), fetch.clone());
        (fetch, true)
    }

    fn spawn_fetch(self: &Arc<Self>, key: &str) -> SharedFetch {
        let (outcome, fetch) = watch::channel(None);
        let (cache, key) = (Arc::clone(self), key.to_owned());
        tokio::spawn(async move {
            let fetched = cache.fetch(&key).await;
            cache.local.finish_fetch(key, &outcome.subscribe(), fetched.as_ref().ok());
            outcome.send_replace(Some(fetched.map(|fetched| fetched.read)));
        });
        fetch
    }
}
