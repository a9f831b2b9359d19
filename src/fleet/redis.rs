//! One fleet's part of Redis: its keys, and the clock of the shard that holds them.

use std::time::Instant;

use jiff::Timestamp;
use redis::{Cmd, FromRedisValue, Pipeline, Value};
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::{
    ids::FleetId,
    store::{
        Lane, Redis, RedisClock, Result, Script,
        deployment::Deployment,
        keys::{FleetKey, FleetKeys},
    },
};

/// Redis runs one command at a time, so this bounds what a ping waits behind.
const BULK_CALLS_AT_ONCE: usize = 4;

pub struct FleetRedis {
    quick: Redis,
    bulk: Redis,
    bulk_turns: Semaphore,
    keys: FleetKeys,
    clock: RedisClock,
}

impl FleetRedis {
    pub fn new(fleet: &FleetId, deployment: &Deployment) -> Self {
        Self {
            quick: deployment.redis().in_lane(Lane::Quick),
            bulk: deployment.redis().in_lane(Lane::Bulk),
            bulk_turns: Semaphore::new(BULK_CALLS_AT_ONCE),
            keys: FleetKeys::new(fleet),
            clock: RedisClock::starting_from(deployment.clock()),
        }
    }

    pub fn keys(&self) -> &FleetKeys {
        &self.keys
    }

    pub fn key(&self, key: FleetKey) -> &str {
        self.keys.get(key)
    }

    pub fn clock(&self) -> &RedisClock {
        &self.clock
    }

    pub fn now(&self) -> Timestamp {
        self.clock.now()
    }

    pub fn now_us(&self) -> i64 {
        self.clock.now_us()
    }

    /// Starts a call of a fleet script.
    pub fn call(&self, script: &Script) -> Cmd {
        script.call(self.keys.all())
    }

    pub async fn query<T: FromRedisValue>(&self, lane: Lane, command: &Cmd) -> Result<T> {
        let (redis, _turn) = self.enter(lane).await;
        redis.query(command).await
    }

    pub async fn query_all(&self, lane: Lane, commands: &Pipeline) -> Result<Vec<Value>> {
        let (redis, _turn) = self.enter(lane).await;
        redis.query_all(commands).await
    }

    /// Runs a fleet script. Each replies with Redis's time, which sets the clock, and then its own result.
    pub async fn run<T: FromRedisValue>(&self, lane: Lane, script: &Script, call: &Cmd) -> Result<T> {
        let (redis, _turn) = self.enter(lane).await;
        let sent = Instant::now();
        let (now_us, result) = redis.run(script, call).await?;
        self.clock.observe(sent, now_us);
        Ok(result)
    }

    async fn enter(&self, lane: Lane) -> (&Redis, Option<SemaphorePermit<'_>>) {
        match lane {
            Lane::Quick => (&self.quick, None),
            Lane::Bulk => (&self.bulk, self.bulk_turns.acquire().await.ok()),
        }
    }
}
