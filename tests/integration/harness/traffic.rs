//! Mixed load that runs beside a fault, and records what callers see.

use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use serde_json::json;
use tokio::task::JoinSet;

use super::{Api, Reply, eventually, pause_ms};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Call {
    Ping,
    Nearest,
    ReadRestaurant,
    PlaceOrder,
}

struct Sample {
    call: Call,
    started: Instant,
    took: Duration,
    status: u16,
}

pub struct Traffic {
    samples: Arc<Mutex<Vec<Sample>>>,
    callers: JoinSet<()>,
}

async fn send(api: &Api, fleet: &str, call: Call, number: u32) -> Reply {
    let (fleet, here) = (format!("/v1/fleets/{fleet}"), json!({"lat": 10, "lon": 10}));
    match call {
        Call::Ping => api.post(&format!("{fleet}/riders/load{}/location", number % 20), here).await,
        Call::Nearest => api.get(&format!("{fleet}/nearest?lat=10&lon=10")).await,
        Call::ReadRestaurant => api.get("/v1/restaurants/load").await,
        Call::PlaceOrder => api.put(&format!("{fleet}/dispatches/load{number}"), json!({"pickup": here})).await,
    }
}

impl Traffic {
    pub const CALLS: [Call; 4] = [Call::Ping, Call::Nearest, Call::ReadRestaurant, Call::PlaceOrder];

    /// Returns once every kind of call has succeeded.
    pub async fn start(api: &Api, fleet: &'static str) -> Self {
        api.put("/v1/restaurants/load", json!({"name": "Load", "lat": 10, "lon": 10})).await.ok();
        let mut traffic = Self { samples: Arc::default(), callers: JoinSet::new() };
        for call in Self::CALLS {
            let (api, samples) = (api.clone(), Arc::clone(&traffic.samples));
            traffic.callers.spawn(async move {
                for number in 0.. {
                    let started = Instant::now();
                    let reply = send(&api, fleet, call, number).await;
                    // A 503 that does not say when to come back is recorded as the bug that it is.
                    let status =
                        if reply.status == 503 && reply.header("retry-after").is_empty() { 500 } else { reply.status };
                    samples.lock().unwrap().push(Sample { call, started, took: started.elapsed(), status });
                    pause_ms(if call == Call::PlaceOrder { 100 } else { 10 }).await;
                }
            });
        }
        traffic.recovers("the start").await;
        traffic
    }

    /// How long it is from now until such a call is answered with a status of this hundred.
    pub async fn until(&self, call: Call, hundred: u16) -> Duration {
        self.after(Instant::now(), call, hundred).await
    }

    async fn after(&self, since: Instant, call: Call, hundred: u16) -> Duration {
        eventually(&format!("{call:?} gives {hundred}"), async || {
            let samples = self.samples.lock().unwrap();
            let mut fitting =
                samples.iter().filter(|sample| sample.call == call && sample.status / 100 * 100 == hundred);
            fitting.find(|sample| sample.started >= since).map(|sample| sample.started + sample.took - since)
        })
        .await
    }

    /// Waits until every kind of call succeeds, and prints how long each took to, and the slowest answer so far.
    pub async fn recovers(&self, from: &str) {
        let (since, mut report) = (Instant::now(), Vec::new());
        for call in Self::CALLS {
            let back = self.after(since, call, 200).await;
            let slowest = self
                .samples
                .lock()
                .unwrap()
                .iter()
                .filter(|sample| sample.call == call)
                .map(|sample| sample.took)
                .max();
            report.push(format!("{call:?} {} ms (slowest {})", back.as_millis(), slowest.unwrap().as_millis()));
        }
        println!("from {from}: {}", report.join(", "));
        for call in Self::CALLS {
            assert!(self.statuses(call).is_subset(&[200, 201, 503].into()), "{call:?}: {:?}", self.statuses(call));
        }
    }

    pub fn statuses(&self, call: Call) -> BTreeSet<u16> {
        self.samples.lock().unwrap().iter().filter(|sample| sample.call == call).map(|sample| sample.status).collect()
    }

    /// The ids of the orders that were acknowledged.
    pub fn orders(&self) -> Vec<String> {
        let samples = self.samples.lock().unwrap();
        let orders = samples.iter().filter(|sample| sample.call == Call::PlaceOrder).enumerate();
        orders.filter(|(_, sample)| sample.status == 201).map(|(number, _)| format!("load{number}")).collect()
    }
}
