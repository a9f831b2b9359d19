//! Riders: where they are, whether they are alive, and what has been decided about them.

mod copies;
mod ingest;
mod profile;
mod record;
mod refusals;
mod registry;
mod report;
mod search;
mod settings;
mod supply;
mod sweep;

use std::{
    sync::{
        Arc, Weak,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Instant,
};

use arc_swap::{ArcSwap, Guard};
use redis::{Cmd, FromRedisValue, Pipeline, Value};
use tokio::sync::{Notify, Semaphore};

pub use self::{
    ingest::Receipt,
    profile::{ChosenStatus, Deletion, Profile, ProfileChange},
    record::{Readings, Rider, Status, Traits},
    refusals::Refusal,
    registry::Fleets,
    report::{Outcome, Report},
    search::{Filter, Found, MAX_RADIUS_M, Region, Search},
    settings::{Policy, Settings},
    supply::Supply,
};
use crate::{
    events::EventStream,
    ids::FleetId,
    spatial::SharedZones,
    store::{Backend, Batcher, Error, Redis, RedisClock, Result, Script, Sql, keys::FleetKeys, relay::Topic},
};

const BULK_CALLS_AT_ONCE: usize = 4;

/// One city or tenant. It holds handles and hints only: its state is in Redis and SQL.
pub struct Fleet {
    id: FleetId,
    settings: ArcSwap<Settings>,
    keys: FleetKeys,
    redis: Redis,
    sql: Sql,
    zones: SharedZones,
    clock: RedisClock,
    changes: Topic,
    events: EventStream,
    fixes: Batcher<report::Fix, Receipt>,
    probes: Batcher<search::Probe, Vec<Value>>,
    /// Large reads and batches take turns. All commands share a connection, so this bounds what a ping waits behind.
    bulk: Semaphore,
    /// The size of each status's GEO set at the last pulse.
    sizes: [AtomicUsize; 3],
    /// Rung when Redis is found to need its copies mended.
    needs_mending: Notify,
}

impl Fleet {
    fn new(id: FleetId, settings: Settings, redis: Redis, sql: Sql, zones: SharedZones) -> Arc<Self> {
        let keys = FleetKeys::new(&id);
        Arc::new_cyclic(|fleet: &Weak<Self>| Self {
            settings: ArcSwap::from_pointee(settings),
            changes: Topic::new(sql.clone(), id.as_str()),
            events: EventStream::new(redis.clone(), &keys),
            fixes: fold(fleet, ingest::SLICE, |fleet, fixes| async move { fleet.store_fixes(&fixes, true).await }),
            probes: fold(
                fleet,
                search::PROBES_PER_CALL,
                |fleet, probes| async move { fleet.send_probes(&probes).await },
            ),
            bulk: Semaphore::new(BULK_CALLS_AT_ONCE),
            clock: RedisClock::default(),
            sizes: Default::default(),
            needs_mending: Notify::new(),
            id,
            keys,
            redis,
            sql,
            zones,
        })
    }

    pub fn id(&self) -> &FleetId {
        &self.id
    }

    pub fn settings(&self) -> Guard<Arc<Settings>> {
        self.settings.load()
    }

    pub fn keys(&self) -> &FleetKeys {
        &self.keys
    }

    pub fn events(&self) -> &EventStream {
        &self.events
    }

    /// The time on the clock of this fleet's Redis, on which all instances agree.
    pub fn now(&self) -> jiff::Timestamp {
        jiff::Timestamp::from_millisecond(self.clock.now_us() / 1000).unwrap_or_default()
    }

    /// How many riders of a status were online at the last pulse.
    pub fn online(&self, status: Status) -> usize {
        self.sizes[status.index()].load(Relaxed)
    }

    /// Sends the commands that `add` queues, and returns their replies. Reads need no script, which saves Redis a
    /// fifth of its time.
    async fn read_all(&self, add: impl FnOnce(&mut Pipeline)) -> Result<Vec<Value>> {
        // Until the copies are back, riders on a break or with an order would look available.
        let ask_if_ready = |commands: &mut Pipeline| _ = commands.cmd("HEXISTS").arg(self.keys.state()).arg("ready");
        let mut commands = Pipeline::new();
        ask_if_ready(&mut commands);
        add(&mut commands);
        ask_if_ready(&mut commands);
        let mut replies = self.redis.query_all(&commands).await?;
        if replies.pop() == Some(Value::Int(1)) && replies.remove(0) == Value::Int(1) {
            return Ok(replies);
        }
        self.needs_mending.notify_one();
        Err(Error::Rebuilding)
    }

    /// One value for each field of a hash.
    async fn read_fields<T: FromRedisValue>(&self, key: &str, fields: &[impl AsRef<str>]) -> Result<Vec<Option<T>>> {
        let mut values = Vec::new();
        for slice in fields.chunks(1_000).map(|slice| slice.iter().map(AsRef::as_ref).collect::<Vec<_>>()) {
            for reply in self.read_all(|commands| _ = commands.cmd("HMGET").arg(key).arg(slice)).await? {
                values.append(&mut redis::from_redis_value(reply).map_err(Error::malformed)?);
            }
        }
        Ok(values)
    }

    /// Runs a script whose reply is Redis's time and two more values, and sets the clock by it.
    async fn run_timed<A: FromRedisValue, B: FromRedisValue>(&self, script: &Script, call: &Cmd) -> Result<(A, B)> {
        let sent = Instant::now();
        let (now_us, first, second) = self.redis.run(script, call).await?;
        self.clock.observe(sent, now_us);
        Ok((first, second))
    }
}

/// A folder that calls back into its fleet without keeping it alive.
fn fold<Job: Send + 'static, Answer: Send + 'static, Call>(
    fleet: &Weak<Fleet>,
    most: usize,
    call: fn(Arc<Fleet>, Vec<Job>) -> Call,
) -> Batcher<Job, Answer>
where
    Call: Future<Output = Result<Vec<Answer>>> + Send + 'static,
{
    let fleet = fleet.clone();
    Batcher::new(Backend::Redis, most, move |jobs| {
        let call = fleet.upgrade().map(|fleet| call(fleet, jobs));
        async move { call.ok_or(Error::RedisUnreachable)?.await }
    })
}
