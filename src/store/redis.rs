//! One handle for every topology: it fails fast while Redis is away, and reconnects by itself.

use std::{
    pin::pin,
    sync::{
        Arc, Weak,
        atomic::{AtomicU64, Ordering::SeqCst},
    },
    time::{Duration, Instant},
};

use arc_swap::ArcSwapOption;
use redis::{
    Cmd, ErrorKind, FromRedisValue, Pipeline, RedisError, RedisResult, ServerErrorKind, Value,
    aio::PubSub,
    cluster_routing::{MultipleNodeRoutingInfo, RoutingInfo},
};
use tokio::time::{sleep, timeout};

use super::{Error, Result, Script, Topology, time_limit::within_running_time, topology::Connection};

const WATCH_PERIOD: Duration = Duration::from_millis(200);

/// Which of an instance's two connections a command takes. Replies come in order, and a timeout drops a connection,
/// so whatever may be large keeps off the one that pings use.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lane {
    Quick,
    Bulk,
}

#[derive(Clone)]
pub struct Redis {
    link: Arc<Link>,
    lane: Lane,
}

struct Link {
    topology: Topology,
    /// One for each [`Lane`].
    connections: [ArcSwapOption<Connection>; 2],
    reconnections: AtomicU64,
    latency: metrics::Histogram,
}

impl Redis {
    /// The longest that any command waits, so that callers learn of a frozen Redis within a second.
    pub const TIMEOUT: Duration = Duration::from_millis(900);

    pub async fn connect(topology: Topology) -> Result<Self> {
        let quick = topology.connect(Self::TIMEOUT).await?;
        let bulk = topology.connect(Self::TIMEOUT).await?;
        let link = Arc::new(Link {
            topology,
            connections: [quick, bulk].map(ArcSwapOption::from_pointee),
            reconnections: AtomicU64::new(0),
            latency: metrics::histogram!("nearhand_redis_seconds"),
        });
        tokio::spawn(watch(Arc::downgrade(&link)));
        Ok(Self { link, lane: Lane::Quick })
    }

    #[must_use]
    pub fn in_lane(&self, lane: Lane) -> Self {
        Self { link: Arc::clone(&self.link), lane }
    }

    /// Always true on Cluster, where one shard can be away while the others serve.
    pub fn is_connected(&self) -> bool {
        self.slot().load().is_some()
    }

    /// Rises whenever commands may have begun to reach another Redis process. Cluster fails over without it.
    pub fn reconnections(&self) -> u64 {
        self.link.reconnections.load(SeqCst)
    }

    pub async fn subscriber(&self) -> Result<PubSub> {
        Ok(timeout(Self::TIMEOUT, self.link.topology.subscriber()).await.map_err(|_| Error::Timeout("Redis"))??)
    }

    pub async fn query<T: FromRedisValue>(&self, command: &Cmd) -> Result<T> {
        T::from_redis_value(self.send(|connection| connection.send(command)).await?).map_err(Error::malformed)
    }

    /// Sends commands in one round trip. Their keys must share a hash tag.
    pub async fn query_all(&self, commands: &Pipeline) -> Result<Vec<Value>> {
        Ok(self.send(|connection| connection.send_all(commands)).await?.into_sequence().unwrap_or_default())
    }

    /// Runs a call made by [`Script::call`].
    pub async fn run<T: FromRedisValue>(&self, script: &Script, call: &Cmd) -> Result<T> {
        match self.query(call).await {
            Err(Error::Redis(error)) if is_missing_script(&error) => self.query(&script.with_source(call)).await,
            reply => reply,
        }
    }

    /// The reply of each master to `command`.
    pub(super) async fn query_masters<T: FromRedisValue>(&self, command: &Cmd) -> Result<Vec<T>> {
        let Connection::Cluster(cluster) = &*self.connection()? else { return Ok(vec![self.query(command).await?]) };
        let masters = RoutingInfo::MultiNode((MultipleNodeRoutingInfo::AllMasters, None));
        let replies = cluster.clone().route_command(command.clone(), masters).await?;
        let replies = replies.into_map_iter().map_err(|_| Error::malformed("not one reply per master"))?;
        replies.map(|(_, reply)| T::from_redis_value(reply).map_err(Error::malformed)).collect()
    }

    fn slot(&self) -> &ArcSwapOption<Connection> {
        &self.link.connections[self.lane as usize]
    }

    fn connection(&self) -> Result<Arc<Connection>> {
        self.slot().load_full().ok_or(Error::RedisUnreachable)
    }

    async fn send<Reply>(&self, request: impl FnOnce(Connection) -> Reply) -> Result<Value>
    where
        Reply: Future<Output = RedisResult<Value>>,
    {
        let connection = self.connection().inspect_err(|_| count_error("unreachable"))?;
        let started = Instant::now();
        let reply = within_running_time(Self::TIMEOUT, pin!(request(Connection::clone(&connection)))).await;
        self.link.latency.record(started.elapsed());
        let (error, kind, broken) = match reply {
            Some(Ok(value)) => return Ok(value),
            Some(Err(error)) if is_missing_script(&error) => return Err(error.into()),
            Some(Err(error)) if error.is_io_error() || error.is_unrecoverable_error() => (error.into(), "io", true),
            // A master that has become a replica answers, but is the wrong node.
            Some(Err(error)) if error.code() == Some("READONLY") => (error.into(), "refused", true),
            Some(Err(error)) => (error.into(), "refused", false),
            None => (Error::Timeout("Redis"), "timeout", true),
        };
        count_error(kind);
        // The Cluster client mends its own links, and one bad shard must not cut off the others.
        if broken && matches!(*connection, Connection::Node(..)) {
            let before = self.slot().compare_and_swap(&connection, None);
            if before.as_ref().is_some_and(|before| Arc::ptr_eq(before, &connection)) {
                tracing::warn!(%error, lane = ?self.lane, "lost {}", self.link.topology);
            }
        }
        Err(error)
    }
}

fn is_missing_script(error: &RedisError) -> bool {
    error.kind() == ErrorKind::Server(ServerErrorKind::NoScript)
}

fn count_error(kind: &'static str) {
    metrics::counter!("nearhand_redis_errors_total", "kind" => kind).increment(1);
}

/// Reconnects after a failure or a Sentinel failover, for as long as the handle lives.
async fn watch(link: Weak<Link>) {
    loop {
        sleep(WATCH_PERIOD).await;
        let Some(link) = link.upgrade() else { return };
        link.drop_connections_to_old_master().await;
        link.reconnect().await;
    }
}

impl Link {
    async fn drop_connections_to_old_master(&self) {
        if !matches!(self.topology, Topology::Sentinel { .. }) {
            return;
        }
        let Ok(master) = self.topology.master().await else { return };
        for slot in &self.connections {
            if matches!(slot.load().as_deref(), Some(Connection::Node(_, address)) if address != master.addr()) {
                slot.store(None);
            }
        }
    }

    /// The quick lane comes last, so that an instance is ready only once it has both.
    async fn reconnect(&self) {
        for slot in self.connections.iter().rev().filter(|slot| slot.load().is_none()) {
            let Some(connection) = answering_connection(&self.topology).await else { return };
            self.reconnections.fetch_add(1, SeqCst);
            slot.store(Some(Arc::new(connection)));
            tracing::info!("reconnected to {}", self.topology);
        }
    }
}

async fn answering_connection(topology: &Topology) -> Option<Connection> {
    let connection = topology.connect(Redis::TIMEOUT).await.ok()?;
    // The kernel accepts connections on behalf of a frozen Redis, so only an answer proves that it is back.
    timeout(Redis::TIMEOUT, connection.clone().send(&redis::cmd("PING"))).await.ok()?.ok()?;
    Some(connection)
}
