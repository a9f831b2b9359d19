//! The layers inside the process: memory, and one flight per key.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use tokio::sync::watch;

use super::{Cache, Entry, Layer, Limits, Read, fill::Fetched};
use crate::store::{Error, Result};

type Flight = watch::Receiver<Option<Result<Read>>>;

pub struct Local {
    memory: moka::sync::Cache<String, Arc<Entry>>,
    /// Memory is filled and invalidated only under this lock, and only by the flight that is still listed here.
    flights: Mutex<HashMap<String, Flight>>,
}

impl Local {
    pub fn new(limits: &Limits) -> Self {
        let weigh = |key: &String, entry: &Arc<Entry>| (256 + key.len() + entry.text().map_or(0, str::len)) as u32;
        let memory = moka::sync::Cache::builder().max_capacity(limits.memory_bytes).weigher(weigh);
        Self { memory: memory.time_to_live(limits.memory_ttl).build(), flights: Mutex::default() }
    }

    pub fn get(&self, key: &str) -> Option<Arc<Entry>> {
        self.memory.get(key)
    }

    /// Keys that were read in the last few seconds.
    pub fn keys(&self) -> impl Iterator<Item = Arc<String>> {
        self.memory.iter().map(|(key, _)| key)
    }

    pub fn forget(&self, key: &str) {
        let mut flights = self.flights();
        flights.remove(key);
        self.memory.invalidate(key);
    }

    pub fn forget_all(&self) {
        let mut flights = self.flights();
        flights.clear();
        self.memory.invalidate_all();
    }

    fn flights(&self) -> MutexGuard<'_, HashMap<String, Flight>> {
        self.flights.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn land(&self, key: String, flight: &Flight, fetched: Option<&Fetched>) {
        let mut flights = self.flights();
        if flights.get(&key).is_some_and(|current| current.same_channel(flight)) {
            flights.remove(&key);
            if let Some(fetched) = fetched.filter(|fetched| !fetched.was_fenced) {
                self.memory.insert(key, Arc::clone(&fetched.read.entry));
            }
        }
    }
}

impl Cache {
    /// Shares one fetch among this instance's readers. It is a task of its own, so none of them can cancel it.
    pub(super) async fn join_flight(self: &Arc<Self>, key: &str) -> Result<Read> {
        let mut is_leader = false;
        let mut flight = (self.local.flights().entry(key.to_owned()))
            .and_modify(|flight| {
                // Its task has panicked.
                if flight.has_changed().is_err() {
                    *flight = self.take_off(key);
                }
            })
            .or_insert_with(|| {
                is_leader = true;
                self.take_off(key)
            })
            .clone();
        let landed = flight.wait_for(Option::is_some).await.ok().and_then(|outcome| outcome.clone());
        let read = landed.ok_or_else(|| Error::malformed("a load ended without an answer"))??;
        Ok(if is_leader || read.layer == Layer::Redis { read } else { Read { layer: Layer::Collapsed, ..read } })
    }

    fn take_off(self: &Arc<Self>, key: &str) -> Flight {
        let (outcome, flight) = watch::channel(None);
        let (cache, key) = (Arc::clone(self), key.to_owned());
        tokio::spawn(async move {
            let fetched = cache.fetch(&key).await;
            cache.local.land(key, &outcome.subscribe(), fetched.as_ref().ok());
            outcome.send_replace(Some(fetched.map(|fetched| fetched.read)));
        });
        flight
    }
}
