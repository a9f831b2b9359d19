//! A search for a vehicle or tags that many riders have, but none nearby, can read every rider in range. Such searches
//! run beside the rounds, a few at a time, so that their orders hold up no others.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use futures_util::FutureExt;
use tokio::sync::Semaphore;
use tokio_util::task::AbortOnDropHandle;

use crate::{
    dispatch::Dispatch,
    fleet::{Fleet, Found, Search},
    ids::OrderId,
};

const AT_ONCE: usize = 2;
/// A search keeps its turn for this many times what it took, which leaves most of Redis to others.
const REST_PER_TIME_TAKEN: u32 = 3;
/// Riders found longer ago than this may have left.
const ANSWER_LIFE: Duration = Duration::from_secs(10);
/// An order that has not been asked about for this long has stopped searching.
const FORGET_AFTER: Duration = Duration::from_secs(30);

struct SlowSearch {
    /// The version of the order that it is for.
    version: u32,
    /// When it finished, and what it found. `None` if it failed.
    task: AbortOnDropHandle<Option<(Instant, Vec<Found>)>>,
    polled_at: Instant,
}

pub struct SlowSearches {
    fleet: Arc<Fleet>,
    turns: Arc<Semaphore>,
    by_order: HashMap<OrderId, SlowSearch>,
}

impl SlowSearches {
    pub fn new(fleet: Arc<Fleet>) -> Self {
        Self { fleet, turns: Arc::new(Semaphore::new(AT_ONCE)), by_order: HashMap::new() }
    }

    pub fn knows(&self, order: &Dispatch) -> bool {
        self.by_order.get(&order.order_id).is_some_and(|search| search.version == order.version)
    }

    /// The answer to the order's last search, if that has just finished. Another is then queued.
    pub fn poll(&mut self, order: &Dispatch, search: Search) -> Option<Vec<Found>> {
        let mut answer = None;
        if let Some(last) = self.by_order.get_mut(&order.order_id).filter(|last| last.version == order.version) {
            last.polled_at = Instant::now();
            if !last.task.is_finished() {
                return None;
            }
            answer = (&mut last.task).now_or_never().and_then(Result::ok).flatten();
        }
        let next = SlowSearch { version: order.version, task: self.start(search), polled_at: Instant::now() };
        self.by_order.insert(order.order_id.clone(), next);
        answer.filter(|(finished_at, _)| finished_at.elapsed() < ANSWER_LIFE).map(|(_, found)| found)
    }

    pub fn forget(&mut self, order: &OrderId) {
        self.by_order.remove(order);
    }

    pub fn forget_unused(&mut self) {
        self.by_order.retain(|_, search| search.polled_at.elapsed() < FORGET_AFTER);
    }

    fn start(&self, search: Search) -> AbortOnDropHandle<Option<(Instant, Vec<Found>)>> {
        let (fleet, turns) = (Arc::clone(&self.fleet), Arc::clone(&self.turns));
        AbortOnDropHandle::new(tokio::spawn(async move {
            let turn = turns.acquire_owned().await.ok()?;
            let started = Instant::now();
            let found = fleet.search.find(&search).await.ok();
            let rest = started.elapsed() * REST_PER_TIME_TAKEN;
            tokio::spawn(tokio::time::sleep(rest).map(|()| drop(turn)));
            Some((Instant::now(), found?))
        }))
    }
}
