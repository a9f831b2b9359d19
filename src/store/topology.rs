//! How Redis is deployed, and how to connect to each kind.

use std::{fmt, time::Duration};

use futures_util::{FutureExt, future::select_ok};
use redis::{
    AsyncConnectionConfig, Client, Cmd, ConnectionAddr, ConnectionInfo, ErrorKind, IntoConnectionInfo, Pipeline,
    RedisResult, Value,
    aio::{ConnectionLike, MultiplexedConnection, PubSub},
    cluster::ClusterClient,
    cluster_async::ClusterConnection,
    io::tcp::TcpSettings,
};

use super::SecretUrl;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Debug, Clone)]
pub enum Topology {
    Single(SecretUrl),
    /// Some of the cluster's nodes.
    Cluster(Vec<SecretUrl>),
    /// The master is reached with the scheme and database of the sentinels' URLs, and with their credentials unless
    /// `login` gives others.
    Sentinel {
        sentinels: Vec<SecretUrl>,
        master: String,
        login: Option<(String, String)>,
    },
}

#[derive(Clone)]
pub(super) enum Connection {
    Node(MultiplexedConnection, ConnectionAddr),
    Cluster(ClusterConnection),
}

impl Connection {
    pub(super) async fn send(mut self, command: &Cmd) -> RedisResult<Value> {
        match &mut self {
            Self::Node(connection, _) => connection.send_packed_command(command).await,
            Self::Cluster(connection) => connection.req_packed_command(command).await,
        }?
        .extract_error()
    }

    /// The replies, as an array.
    pub(super) async fn send_all(mut self, commands: &Pipeline) -> RedisResult<Value> {
        let replies = match &mut self {
            Self::Node(connection, _) => connection.send_packed_commands(commands, 0, commands.len()).await,
            Self::Cluster(connection) => connection.req_packed_commands(commands, 0, commands.len()).await,
        }?;
        // `extract_error` would rebuild every array on its way down, and errors are only ever at the top.
        match replies.iter().find(|reply| matches!(reply, Value::ServerError(_))) {
            Some(error) => error.clone().extract_error(),
            None => Ok(Value::Array(replies)),
        }
    }
}

impl Topology {
    pub(super) async fn connect(&self, response_timeout: Duration) -> RedisResult<Connection> {
        let node = match self {
            Self::Single(url) => node(url)?,
            Self::Sentinel { .. } => self.master().await?,
            Self::Cluster(seeds) => {
                let cluster = ClusterClient::builder(seeds.iter().map(node).collect::<RedisResult<Vec<_>>>()?)
                    .tcp_settings(tcp_settings())
                    .connection_timeout(CONNECT_TIMEOUT / 2)
                    .response_timeout(response_timeout)
                    .min_retry_wait(10)
                    .max_retry_wait(100)
                    .build()?;
                return cluster.get_async_connection().await.map(Connection::Cluster);
            }
        };
        let address = node.addr().clone();
        Ok(Connection::Node(connect_to(node).await?, address))
    }

    /// A connection for subscriptions. On Cluster any node will do, since each hears what any other publishes.
    pub(super) async fn subscriber(&self) -> RedisResult<PubSub> {
        let open = async |node| Client::open(node)?.get_async_pubsub().await;
        match self {
            Self::Single(url) => open(node(url)?).await,
            Self::Sentinel { .. } => open(self.master().await?).await,
            Self::Cluster(seeds) => {
                let attempts = seeds.iter().map(|url| async move { open(node(url)?).await }.boxed());
                select_ok(attempts).await.map(|(subscriber, _)| subscriber)
            }
        }
    }

    /// The master, according to the sentinel that knows of the latest failover.
    pub(super) async fn master(&self) -> RedisResult<ConnectionInfo> {
        let Self::Sentinel { sentinels, master, login } = self else {
            return Err((ErrorKind::Client, "only Sentinel names a master").into());
        };
        let asked = sentinels.iter().map(|url| tokio::time::timeout(CONNECT_TIMEOUT / 2, ask_sentinel(url, master)));
        let answers = futures_util::future::join_all(asked).await.into_iter().flatten();
        let latest = answers.max_by_key(|answer| answer.as_ref().ok().map(|(epoch, _)| *epoch));
        let (_, node) = latest.unwrap_or_else(|| Err((ErrorKind::Io, "no sentinel answered").into()))?;
        let Some((username, password)) = login else { return Ok(node) };
        let settings = node.redis_settings().clone().set_username(username).set_password(password);
        Ok(node.set_redis_settings(settings))
    }
}

/// One sentinel's view: the configuration epoch, and the master.
async fn ask_sentinel(url: &SecretUrl, name: &str) -> RedisResult<(u64, ConnectionInfo)> {
    let node = node(url)?;
    // A sentinel has no databases to select.
    let sentinel = node.clone().set_redis_settings(node.redis_settings().clone().set_db(0));
    let mut ask = redis::pipe();
    ask.cmd("SENTINEL").arg("MASTER").arg(name).cmd("SENTINEL").arg("GET-MASTER-ADDR-BY-NAME").arg(name);
    let (facts, (host, port)): (std::collections::HashMap<String, String>, (String, u16)) =
        ask.query_async(&mut connect_to(sentinel).await?).await?;
    let address = match node.addr().clone() {
        ConnectionAddr::TcpTls { insecure, tls_params, .. } => {
            ConnectionAddr::TcpTls { host, port, insecure, tls_params }
        }
        _ => ConnectionAddr::Tcp(host, port),
    };
    let epoch = facts.get("config-epoch").and_then(|epoch| epoch.parse().ok()).unwrap_or(0);
    Ok((epoch, node.set_addr(address)))
}

fn tcp_settings() -> TcpSettings {
    TcpSettings::default().set_nodelay(true)
}

fn node(url: &SecretUrl) -> RedisResult<ConnectionInfo> {
    let node = url.expose().as_str().into_connection_info()?;
    // Spares a round trip, and a command that the ACL would have to allow.
    let settings = node.redis_settings().clone().set_skip_set_lib_name();
    Ok(node.set_redis_settings(settings).set_tcp_settings(tcp_settings()))
}

async fn connect_to(node: ConnectionInfo) -> RedisResult<MultiplexedConnection> {
    let config = AsyncConnectionConfig::new()
        .set_connection_timeout(Some(CONNECT_TIMEOUT))
        .set_response_timeout(None)
        .set_pipeline_buffer_size(1024);
    Client::open(node)?.get_multiplexed_async_connection_with_config(&config).await
}

impl fmt::Display for Topology {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Single(url) => write!(formatter, "Redis at {url}"),
            Self::Cluster(seeds) => write!(formatter, "the Redis Cluster at {seeds:?}"),
            Self::Sentinel { sentinels, master, .. } => write!(formatter, "Redis `{master}` through {sentinels:?}"),
        }
    }
}
