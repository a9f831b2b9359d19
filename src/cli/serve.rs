//! `nearhand serve`

use std::{ffi::OsStr, net::SocketAddr, path::PathBuf, time::Duration};

use anyhow::Context;
use clap::builder::TypedValueParser;
use tokio::{
    net::{TcpListener, TcpSocket},
    signal::unix::{SignalKind, signal},
};

use crate::{
    app::{App, Config},
    auth::{Secret, Signer},
    records::erasure::Retention,
    server,
    store::{SecretUrl, Topology},
};

pub const DEFAULT_DATA_DIR: &str = "nearhand-data";
/// How long a load balancer has to see readiness drop after SIGTERM.
const NOTICE: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
#[command(
    after_help = "The signing secret is NEARHAND_SECRET, 32 bytes or more, or else is generated into the data directory."
)]
pub struct Args {
    #[arg(long, env = "NEARHAND_LISTEN", default_value = "127.0.0.1:8080")]
    listen: SocketAddr,
    /// Holds the generated secret and the SQLite file
    #[arg(long, env = "NEARHAND_DATA_DIR", default_value = DEFAULT_DATA_DIR)]
    data_dir: PathBuf,
    /// redis:// or rediss:// [default: run a private Redis]
    #[arg(long, env = "NEARHAND_REDIS", hide_env_values = true, value_name = "URL", value_parser = Url, group = "topology")]
    redis: Option<SecretUrl>,
    /// Some nodes of a Redis Cluster
    #[arg(long, env = "NEARHAND_REDIS_CLUSTER", hide_env_values = true, value_name = "URL,URL", value_parser = Url)]
    #[arg(value_delimiter = ',', group = "topology")]
    redis_cluster: Vec<SecretUrl>,
    /// The sentinels that watch --redis-master
    #[arg(long, env = "NEARHAND_REDIS_SENTINEL", hide_env_values = true, value_name = "URL,URL", value_parser = Url)]
    #[arg(value_delimiter = ',', group = "topology", requires = "redis_master")]
    redis_sentinel: Vec<SecretUrl>,
    /// The master's name in Sentinel
    #[arg(long, env = "NEARHAND_REDIS_MASTER", value_name = "NAME", requires = "redis_sentinel")]
    redis_master: Option<String>,
    /// The master's credentials, if they are not the sentinels'
    #[arg(long, env = "NEARHAND_REDIS_MASTER_LOGIN", hide_env_values = true, value_name = "[USER:]PASSWORD")]
    #[arg(requires = "redis_sentinel")]
    redis_master_login: Option<String>,
    /// A Redis of its own for the cache, which may evict [default: the same Redis]
    #[arg(long, env = "NEARHAND_CACHE_REDIS", hide_env_values = true, value_name = "URL", value_parser = Url)]
    cache_redis: Option<SecretUrl>,
    /// postgres:// or sqlite:// [default: nearhand.db in the data directory]
    #[arg(long, env = "NEARHAND_DATABASE", hide_env_values = true, value_name = "URL", value_parser = Url)]
    database: Option<SecretUrl>,
    /// Adopt this secret although the database was set up with another, whose tokens stop working
    #[arg(long, env = "NEARHAND_REPLACE_SECRET")]
    replace_secret: bool,
    /// The name that a token's `aud` claim must include, if it has one
    #[arg(long, env = "NEARHAND_AUDIENCE", default_value = Signer::DEFAULT_AUDIENCE, value_name = "NAME")]
    audience: String,
    /// Requests of one kind under way at once; more get 503
    #[arg(long, env = "NEARHAND_MAX_IN_FLIGHT", default_value_t = Config::MAX_IN_FLIGHT)]
    #[arg(value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..=1_000_000))]
    max_in_flight: usize,
    /// How long a finished dispatch is kept, and so how long its order's id is safe to repeat
    #[arg(long, env = "NEARHAND_KEEP_DISPATCHES", default_value = "30d", value_name = "TIME", value_parser = super::duration)]
    keep_dispatches: jiff::SignedDuration,
    /// How long riders' recorded positions are kept [default: as long as their orders]
    #[arg(long, env = "NEARHAND_KEEP_TRAILS", value_name = "TIME", value_parser = super::duration)]
    keep_trails: Option<jiff::SignedDuration>,
    /// How far back the report reaches, though the orders have gone
    #[arg(long, env = "NEARHAND_KEEP_REPORTS", default_value = "400d", value_name = "TIME", value_parser = super::duration)]
    keep_reports: jiff::SignedDuration,
    #[command(flatten)]
    tiles: super::tiles::Args,
    #[command(flatten)]
    origins: super::origins::Args,
    #[command(flatten)]
    roads: super::roads::Args,
    #[command(flatten)]
    webhooks: super::webhooks::Args,
}

/// Parses a URL without quoting it in the error, as clap otherwise would, password and all.
#[derive(Clone)]
struct Url;

impl TypedValueParser for Url {
    type Value = SecretUrl;

    fn parse_ref(&self, _: &clap::Command, arg: Option<&clap::Arg>, text: &OsStr) -> Result<SecretUrl, clap::Error> {
        text.to_string_lossy().parse().map_err(|error| {
            let flag = arg.and_then(clap::Arg::get_long).unwrap_or_default();
            let message = format!("--{flag} is not a URL ({error}); percent-encode any #, / or ? in a password\n");
            clap::Error::raw(clap::error::ErrorKind::InvalidValue, message)
        })
    }
}

impl Args {
    pub async fn run(self) -> anyhow::Result<()> {
        let listener = listen(self.listen)?;
        let app = App::open(self.config()?).await?;
        let stop = stop_signal(NOTICE)?;
        tracing::info!("listening on http://{}", listener.local_addr()?);
        server::run(listener, app, stop).await;
        Ok(())
    }

    fn config(self) -> anyhow::Result<Config> {
        let login = self.redis_master_login.map(|login| match login.split_once(':') {
            Some((user, password)) => (user.to_owned(), password.to_owned()),
            None => ("default".to_owned(), login),
        });
        let redis = match self.redis_master {
            Some(master) => Some(Topology::Sentinel { sentinels: self.redis_sentinel, master, login }),
            None if !self.redis_cluster.is_empty() => Some(Topology::Cluster(self.redis_cluster)),
            None => self.redis.map(Topology::Single),
        };
        let (tiles, webhooks) = (self.tiles.tiles()?, self.webhooks.config()?);
        // Last, since it is slow, and a mistake in another option should not wait for it.
        let (roads, places) = self.roads.load()?;
        Ok(Config {
            redis,
            cache_redis: self.cache_redis,
            database: self.database,
            retention: Retention {
                dispatches: self.keep_dispatches.unsigned_abs(),
                trails: self.keep_trails.map(jiff::SignedDuration::unsigned_abs),
                reports: self.keep_reports.unsigned_abs(),
            },
            tiles,
            allowed_origins: self.origins.allow_origin,
            push_hosts: self.origins.push_host,
            webhooks,
            roads,
            places,
            previous_secret: Secret::from_env("NEARHAND_PREVIOUS_SECRET")?,
            replace_secret: self.replace_secret,
            audience: self.audience,
            max_in_flight: self.max_in_flight,
            ..Config::new(Secret::load_or_create(&self.data_dir)?, self.data_dir)
        })
    }
}

pub fn listen(address: SocketAddr) -> anyhow::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address).with_context(|| format!("listening on {address} (--listen chooses another address)"))?;
    // The usual backlog overflows when a whole fleet reconnects at once.
    Ok(socket.listen(4096)?)
}

/// Resolves to `notice` on SIGTERM, and to no notice on Ctrl-C.
pub fn stop_signal(notice: Duration) -> anyhow::Result<impl Future<Output = Duration>> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => notice,
            _ = interrupt.recv() => Duration::ZERO,
        }
    })
}
