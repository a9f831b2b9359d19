//! Sends prepared requests over 64 connections unless told otherwise, one in flight on each.

use std::{
    cell::{Cell, RefCell},
    time::Duration,
};

use futures_util::{StreamExt, stream::FuturesUnordered};
use sysinfo::{Pid, ProcessesToUpdate, System};
use tokio::time::{Instant, sleep_until};

use crate::wire::{Connection, Target};

/// One reply in this many is checked, so that empty or refused ones are never what is timed.
const CHECK_EVERY: usize = 61;

pub struct Load {
    target: Target,
    requests: Vec<Vec<u8>>,
    /// A text that a good reply holds, and how many times at least.
    expected: (&'static str, usize),
    /// Requests a second, or as fast as they are answered.
    pub pace: Option<f64>,
    pub connections: usize,
    /// Fixes in each request, or 1.
    items: usize,
    /// Another load, of which each connection sends one request after this many of its own.
    mixed_in: Option<(usize, Box<Self>)>,
    /// Goes on from run to run.
    sent: Cell<usize>,
}

#[derive(Clone, Copy)]
pub struct Timing {
    pub per_second: f64,
    pub p50_ms: f64,
    pub p99_ms: f64,
    /// The share answered with 503.
    pub refused: f64,
}

impl Load {
    pub fn new(target: Target, requests: impl IntoIterator<Item = Vec<u8>>, expected: (&'static str, usize)) -> Self {
        Self {
            target,
            requests: requests.into_iter().collect(),
            expected,
            pace: None,
            connections: 64,
            items: 1,
            mixed_in: None,
            sent: Cell::new(0),
        }
    }

    pub fn carrying(self, items: usize) -> Self {
        Self { items, ..self }
    }

    pub fn mixed_with(self, other: Self, after_every: usize) -> Self {
        Self { mixed_in: Some((after_every, Box::new(other))), ..self }
    }

    pub fn paced(self, per_second: f64) -> Self {
        Self { pace: Some(per_second), ..self }
    }

    pub async fn run_for(&self, time: Duration) -> Timing {
        self.run(time, usize::MAX, |_| ()).await
    }

    /// Sends each request once, and tells `sending` its index as it goes out.
    pub async fn run_once(&self, sending: impl Fn(usize)) -> Timing {
        self.run(Duration::from_hours(1), self.requests.len(), sending).await
    }

    async fn run(&self, time: Duration, most: usize, sending: impl Fn(usize)) -> Timing {
        let (started, first, latencies) = (Instant::now(), self.sent.get(), RefCell::new(Vec::with_capacity(1 << 18)));
        let refusals = Cell::new(0);
        let caller = async || {
            let (mut connection, mut turn) = (Connection::to(&self.target), 0_usize);
            while self.sent.get() - first < most && started.elapsed() < time {
                turn += 1;
                let load = match &self.mixed_in {
                    Some((after_every, other)) if turn.is_multiple_of(after_every + 1) => other,
                    _ => self,
                };
                let number = load.sent.replace(load.sent.get() + 1);
                let due = self.pace.map(|pace| started + Duration::from_secs_f64((number - first) as f64 / pace));
                if due.is_some_and(|due| due - started > time) {
                    break;
                }
                if let Some(due) = due.filter(|due| *due > Instant::now()) {
                    sleep_until(due).await;
                }
                let (index, sent) = (number % load.requests.len(), Instant::now());
                sending(index);
                let reply = connection.call(&load.requests[index]).await;
                latencies.borrow_mut().push(sent.elapsed());
                refusals.set(refusals.get() + usize::from(reply.starts_with(b"HTTP/1.1 503")));
                if number.is_multiple_of(CHECK_EVERY) {
                    let reply = String::from_utf8_lossy(reply);
                    assert!(reply.matches(load.expected.0).count() >= load.expected.1, "a bad reply: {reply:.500}");
                }
            }
        };
        // Unconstrained, since all the connections share one task and so one budget.
        tokio::task::unconstrained((0..self.connections).map(|_| caller()).collect::<FuturesUnordered<_>>().count())
            .await;
        let (elapsed, mut latencies) = (started.elapsed(), latencies.take());
        let [p50_ms, p99_ms] = [0.5, 0.99].map(|share| percentile_ms(&mut latencies, share));
        Timing {
            per_second: (latencies.len() * self.items) as f64 / elapsed.as_secs_f64(),
            p50_ms,
            p99_ms,
            refused: refusals.get() as f64 / latencies.len() as f64,
        }
    }
}

pub fn percentile_ms(times: &mut [Duration], share: f64) -> f64 {
    let index = ((times.len() as f64 * share) as usize).min(times.len() - 1);
    times.select_nth_unstable(index).1.as_secs_f64() * 1e3
}

pub fn cpu_seconds(pids: &[u32]) -> f64 {
    let (mut system, pids) = (System::new(), pids.iter().copied().map(Pid::from_u32).collect::<Vec<_>>());
    system.refresh_processes(ProcessesToUpdate::Some(&pids), false);
    pids.iter().map(|pid| system.process(*pid).unwrap().accumulated_cpu_time() as f64 / 1e3).sum()
}
