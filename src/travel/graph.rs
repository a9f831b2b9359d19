//! Runs searches of the embedded graph off the async threads, and no more at once than there are cores.

use std::{
    num::NonZero,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use tokio::sync::Semaphore;

use crate::{
    roads::{Journey, Profile, Roads, Start},
    spatial::Position,
    store::off_thread,
};

/// The profiles that fleets use most come first.
const PREPARATION_ORDER: [Profile; 4] = [Profile::Bicycle, Profile::Car, Profile::Scooter, Profile::Foot];
const WORTH_LOGGING: Duration = Duration::from_secs(2);

pub struct Graph {
    roads: Arc<Roads>,
    cores: Arc<Semaphore>,
}

impl Graph {
    /// It answers at once, and long journeys get quicker as a thread prepares each profile.
    pub fn new(roads: Arc<Roads>) -> std::io::Result<Self> {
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
        Ok(Self { roads, cores: Arc::new(Semaphore::new(thread::available_parallelism().map_or(1, NonZero::get))) })
    }

    pub fn roads(&self) -> &Roads {
        &self.roads
    }

    pub async fn run<T: Send + 'static>(&self, work: impl FnOnce(&Roads) -> T + Send + 'static) -> T {
        let (roads, core) = (Arc::clone(&self.roads), Arc::clone(&self.cores).acquire_owned().await);
        off_thread(move || {
            // It is held until the work ends, even if the caller has gone.
            let _core = core;
            work(&roads)
        })
        .await
    }

    pub async fn journeys(&self, starts: &[Start], ends: &[Position], pairs: Vec<(usize, usize)>) -> Vec<Journey> {
        let (starts, ends) = (starts.to_vec(), ends.to_vec());
        self.run(move |roads| roads.journeys(&starts, &ends, &pairs)).await
    }
}
