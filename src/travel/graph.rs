//! Runs searches of the embedded graph off the async threads, and no more at once than there are cores.

use std::{
    io,
    panic::{self, AssertUnwindSafe},
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use rayon::{ThreadPool, ThreadPoolBuilder};
use tokio::sync::oneshot;

use crate::{
    roads::{Journey, Profile, Roads, Start},
    spatial::Position,
};

/// The profiles that fleets use most come first.
const PREPARATION_ORDER: [Profile; 4] = [Profile::Bicycle, Profile::Car, Profile::Scooter, Profile::Foot];
const WORTH_LOGGING: Duration = Duration::from_secs(2);

pub struct Graph {
    roads: Arc<Roads>,
    /// A thread for each core. Under load they go from one search to the next, and none has to be woken.
    searchers: ThreadPool,
}

impl Graph {
    /// It answers at once, and long journeys get quicker as a thread prepares each profile.
    pub fn new(roads: Arc<Roads>) -> io::Result<Self> {
        let unprepared = Arc::clone(&roads);
        // Not one of the runtime's threads, for which shutdown would wait.
        thread::Builder::new().name("prepare-roads".into()).spawn(move || {
            for profile in PREPARATION_ORDER {
                let started = Instant::now();
                unprepared.prepare(profile);
                if started.elapsed() >= WORTH_LOGGING {
                    tracing::info!(%profile, "prepared the roads for long journeys");
                }
                metrics::gauge!("nearhand_road_profiles_prepared").increment(1);
            }
        })?;
        let searchers = ThreadPoolBuilder::new().thread_name(|_| "search-roads".into()).build();
        Ok(Self { roads, searchers: searchers.map_err(io::Error::other)? })
    }

    pub fn roads(&self) -> &Roads {
        &self.roads
    }

    pub async fn run<T: Send + 'static>(&self, work: impl FnOnce(&Roads) -> T + Send + 'static) -> T {
        let (roads, (sender, receiver)) = (Arc::clone(&self.roads), oneshot::channel());
        self.searchers.spawn(move || {
            let has_caller_gone = sender.is_closed();
            if !has_caller_gone {
                // A panic is the caller's. On this thread it would end the process.
                _ = sender.send(panic::catch_unwind(AssertUnwindSafe(|| work(&roads))));
            }
        });
        let outcome = receiver.await.expect("the pool runs every search that has a caller");
        outcome.unwrap_or_else(|panic| panic::resume_unwind(panic))
    }

    pub async fn journeys(&self, starts: &[Start], ends: &[Position], pairs: Vec<(usize, usize)>) -> Vec<Journey> {
        let (starts, ends) = (starts.to_vec(), ends.to_vec());
        self.run(move |roads| roads.journeys(&starts, &ends, &pairs)).await
    }
}
