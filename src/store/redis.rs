//! One handle for every topology: it fails fast while Redis is away, and reconnects by itself.

use std::{
    sync::{Arc, Weak},
    time::{Duration, Instant},
};

use arc_swap::ArcSwapOption;
use redis::{
    Cmd, ErrorKind, FromRedisValue, Pipeline, RedisError, RedisResult, ServerErrorKind, Value,
    aio::PubSub,
    cluster_routing::{MultipleNodeRoutingInfo, RoutingInfo},
};
use tokio::time::{sleep, timeout};

use super::{Error, Result, Script, Topology, topology::Connection};

const WATCH_PERIOD: Duration = Duration::from_millis(200);

#[derive(Clone)]
pub struct Redis(Arc<Link>);

struct Link {
    topology: Topology,
    connection: ArcSwapOption<Connection>,
    latency: metrics::Histogram,
}

impl Redis {
    /// The longest that any command waits, so that callers learn of a frozen Redis within a second.
    pub const TIMEOUT: Duration = Duration::from_millis(900);

    pub async fn connect(topology: Topology) -> Result<Self> {
        Self::open(topology, metrics::histogram!("nearhand_redis_seconds")).await
    }

    /// Another connection to the same Redis, for blocking reads that would hold up everything behind them.
    pub async fn dedicated(&self) -> Result<Self> {
        Self::open(self.0.topology.clone(), metrics::Histogram::noop()).await
    }

    async fn open(topology: Topology, latency: metrics::Histogram) -> Result<Self> {
        let connection = ArcSwapOption::from_pointee(topology.connect(Self::TIMEOUT).await?);
        let link = Arc::new(Link { topology, connection, latency });
        tokio::spawn(watch(Arc::downgrade(&link)));
        Ok(Self(link))
    }

    /// Always true on Cluster, where one shard can be away while the others serve.
    pub fn is_connected(&self) -> bool {
        self.0.connection.load().is_some()
    }

    pub async fn subscriber(&self) -> Result<PubSub> {
        Ok(timeout(Self::TIMEOUT, self.0.topology.subscriber()).await.map_err(|_| Error::Timeout("Redis"))??)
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

    fn connection(&self) -> Result<Arc<Connection>> {
        self.0.connection.load_full().ok_or(Error::RedisUnreachable)
    }

    async fn send<Reply>(&self, request: impl FnOnce(Connection) -> Reply) -> Result<Value>
    where
        Reply: Future<Output = RedisResult<Value>>,
    {
        let connection = self.connection().inspect_err(|_| count_error("unreachable"))?;
        let started = Instant::now();
        let reply = timeout(Self::TIMEOUT, request(Connection::clone(&connection))).await;
        self.0.latency.record(started.elapsed());
        let (error, kind, broken) = match reply {
            Ok(Ok(value)) => return Ok(value),
            Ok(Err(error)) if is_missing_script(&error) => return Err(error.into()),
            Ok(Err(error)) if error.is_io_error() || error.is_unrecoverable_error() => (error.into(), "io", true),
            // A master that has become a replica answers, but is the wrong node.
            Ok(Err(error)) if error.code() == Some("READONLY") => (error.into(), "refused", true),
            Ok(Err(error)) => (error.into(), "refused", false),
            Err(_) => (Error::Timeout("Redis"), "timeout", true),
        };
        count_error(kind);
        // The Cluster client mends its own links, and one bad shard must not cut off the others.
        if broken && matches!(*connection, Connection::Node(..)) {
            let before = self.0.connection.compare_and_swap(&connection, None);
            if before.as_ref().is_some_and(|before| Arc::ptr_eq(before, &connection)) {
                tracing::warn!(%error, "lost {}", self.0.topology);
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
        let wanted = match (link.connection.load_full().as_deref(), &link.topology) {
            (None, _) => true,
            (Some(Connection::Node(_, address)), Topology::Sentinel { .. }) => {
                link.topology.master().await.is_ok_and(|master| master.addr() != address)
            }
            _ => false,
        };
        if wanted && let Some(connection) = reconnect(&link.topology).await {
            link.connection.store(Some(Arc::new(connection)));
            tracing::info!("reconnected to {}", link.topology);
        }
    }
}

async fn reconnect(topology: &Topology) -> Option<Connection> {
    let connection = topology.connect(Redis::TIMEOUT).await.ok()?;
    // The kernel accepts connections on behalf of a frozen Redis, so only an answer proves that it is back.
    timeout(Redis::TIMEOUT, connection.clone().send(&redis::cmd("PING"))).await.ok()?.ok()?;
    Some(connection)
}
