//! Whether a fleet's copies in Redis can be trusted.
//!
//! A Redis that has been emptied shows it in every read. One that has failed over to a replica that lagged does not, so
//! a read also needs a recent check that Redis is the same process as before. A failover takes longer than a check
//! lasts, or else breaks the connection.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use jiff::Timestamp;
use parking_lot::Mutex;
use redis::Cmd;
use strum::IntoStaticStr;
use tokio::{
    sync::{Notify, watch},
    time::timeout,
};

use crate::{
    fleet::{Status, redis::FleetRedis, scripts::fleet_script},
    store::{Lane, Redis, Result, SCHEMA_VERSION, deployment::Deployment, keys::FleetKey},
};

fleet_script!(CHECK, "allow-oom", "check.lua");

/// A read that finds the last check older than this makes another.
const RECENT: Duration = Duration::from_millis(500);
/// Well inside the timeout of a request to Redis.
const BRIEF_WAIT: Duration = Duration::from_millis(500);

/// The steps of a rebuild, in order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Step {
    /// Reads are refused until this is done.
    CopyOnlineRiders,
    /// Until this is done, ingest copies the profile of each rider who comes online.
    CopyAll,
}

/// What is left to do of a rebuild. Its token tells it from one that begins later.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rebuild {
    pub step: Step,
    token: String,
}

#[derive(Clone, Copy)]
struct Check {
    sent_at: Instant,
    reconnections: u64,
}

#[derive(Default)]
struct History {
    /// `None` if the last check failed.
    last_check: Option<Check>,
    steady_since: Timestamp,
}

pub struct Readiness {
    redis: Arc<FleetRedis>,
    deployment: Deployment,
    history: Mutex<History>,
    /// Held by the one read that checks on behalf of those that arrive with it.
    checking: tokio::sync::Mutex<()>,
    rebuild: watch::Sender<Option<Rebuild>>,
    online: [AtomicUsize; 3],
    used: Notify,
    found_unready: Notify,
}

impl Readiness {
    pub fn new(redis: Arc<FleetRedis>, deployment: Deployment) -> Self {
        Self {
            redis,
            deployment,
            history: Mutex::default(),
            checking: tokio::sync::Mutex::default(),
            rebuild: watch::Sender::default(),
            online: Default::default(),
            used: Notify::new(),
            found_unready: Notify::new(),
        }
    }

    /// How many riders of a status were online at the last check.
    pub fn online(&self, status: Status) -> usize {
        self.online[status.index()].load(Relaxed)
    }

    pub fn online_among(&self, statuses: &[Status]) -> usize {
        statuses.iter().map(|&status| self.online(status)).sum()
    }

    /// Since when pings have been reaching this Redis, and it has lost none, as far as this instance can tell.
    pub fn steady_since(&self) -> Timestamp {
        self.history.lock().steady_since
    }

    /// A command whose reply is 1 if reads can be served.
    pub fn ask_if_ready(&self) -> Cmd {
        redis::cmd("HEXISTS").arg(self.redis.key(FleetKey::State)).arg("ready").take()
    }

    /// Whether a reply that has just come is from the process that was last checked.
    pub fn is_same_redis(&self) -> bool {
        self.was_checked_within(RECENT + Redis::TIMEOUT)
    }

    fn was_checked_within(&self, time: Duration) -> bool {
        let reconnections = self.deployment.redis().reconnections();
        let last_check = self.history.lock().last_check;
        last_check.is_some_and(|check| check.reconnections == reconnections && check.sent_at.elapsed() < time)
    }

    pub async fn check_unless_recent(&self) -> Result<()> {
        self.note_use();
        if self.was_checked_within(RECENT) {
            return Ok(());
        }
        Box::pin(async {
            let _turn = self.checking.lock().await;
            if self.was_checked_within(RECENT) { Ok(()) } else { self.check(None).await.map(drop) }
        })
        .await
    }

    /// Records a step as done, if one is given, and returns the next that is needed.
    pub async fn check(&self, done: Option<&Rebuild>) -> Result<Option<Rebuild>> {
        let check = Check { sent_at: Instant::now(), reconnections: self.deployment.redis().reconnections() };
        let was_interrupted = !self.was_checked_within(Duration::MAX);
        let mut call = self.redis.call(&CHECK);
        call.arg(self.deployment.generation()).arg(SCHEMA_VERSION).arg(was_interrupted);
        call.arg(done.map(|Rebuild { step, token }| (<&str>::from(step), token)));
        let reply = self.redis.run(Lane::Quick, &CHECK, &call).await;
        let (token, is_ready, rebuilt_at_ms, online): (Option<String>, bool, i64, [usize; 3]) =
            reply.inspect_err(|_| self.history.lock().last_check = None)?;

        for (known, count) in self.online.iter().zip(online) {
            known.store(count, Relaxed);
        }
        let rebuilt_at = Timestamp::from_millisecond(rebuilt_at_ms).unwrap_or_default();
        let mut history = self.history.lock();
        history.steady_since = if was_interrupted { self.redis.now() } else { history.steady_since.max(rebuilt_at) };
        history.last_check = Some(check);
        drop(history);

        let step = if is_ready { Step::CopyAll } else { Step::CopyOnlineRiders };
        let rebuild = token.map(|token| Rebuild { step, token });
        self.rebuild.send_replace(rebuild.clone());
        Ok(rebuild)
    }

    /// Calls for a rebuild, and gives it a moment.
    pub async fn wait_briefly(&self) {
        let mut rebuild = self.rebuild.subscribe();
        self.note_unready();
        let is_ready = |rebuild: &Option<Rebuild>| rebuild.as_ref().is_none_or(|rebuild| rebuild.step == Step::CopyAll);
        let wait = async {
            // What was known before the read failed is no use.
            _ = rebuild.changed().await;
            _ = rebuild.wait_for(is_ready).await;
        };
        drop(timeout(BRIEF_WAIT, wait).await);
    }

    /// Resolves once a rebuild needs this step.
    pub async fn needs(&self, step: Step) -> Option<Rebuild> {
        let mut rebuild = self.rebuild.subscribe();
        rebuild.wait_for(|rebuild| rebuild.as_ref().is_some_and(|rebuild| rebuild.step == step)).await.ok()?.clone()
    }

    pub fn note_use(&self) {
        self.used.notify_one();
    }

    pub fn note_unready(&self) {
        self.found_unready.notify_one();
        self.note_use();
    }

    /// Resolves when the next check is due: soon while the fleet is in use, and seldom while it is not.
    pub async fn check_is_due(&self) {
        const IN_USE: Duration = Duration::from_millis(250);
        const IDLE: Duration = Duration::from_secs(20);
        drop(timeout(IN_USE, self.found_unready.notified()).await);
        drop(timeout(IDLE, self.used.notified()).await);
    }
}
