//! Opens the stores, and wires up everything that a request can reach.

use std::{
    fs::{self, File},
    os::unix::fs::DirBuilderExt,
    path::PathBuf,
    sync::Arc,
};

use anyhow::Context;
use futures_util::{StreamExt, stream};
use metrics_exporter_prometheus::PrometheusHandle;
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use crate::{
    auth::{Revocations, Secret, Signer},
    catalog::Catalog,
    dispatch::Dispatchers,
    fleet::{Fleet, Fleets},
    follow::Following,
    places::Places,
    push::Push,
    records::{erasure::Retention, trails},
    spatial::SharedZones,
    store::{
        Redis, SecretUrl, Sql, Topology,
        deployment::Deployment,
        private_redis::PrivateRedis,
        vetting::{Purpose, check_redis},
    },
    telemetry,
    travel::{Sources, Travel},
    webhooks::{WebhookConfig, Webhooks},
};

const FLEETS_WARMED_AT_ONCE: usize = 16;

pub struct Config {
    pub data_dir: PathBuf,
    /// `None` runs a private Redis.
    pub redis: Option<Topology>,
    /// `None` keeps the cache in the same Redis as the riders.
    pub cache_redis: Option<SecretUrl>,
    /// `None` is an SQLite file in the data directory.
    pub database: Option<SecretUrl>,
    pub secret: Secret,
    /// Its tokens are still accepted, and the stores move on from it to `secret`.
    pub previous_secret: Option<Secret>,
    /// Moves the stores to `secret` from any other.
    pub replace_secret: bool,
    /// The name that a token's `aud` must include, if it has one.
    pub audience: String,
    pub max_in_flight: usize,
    pub retention: Retention,
    pub tiles: Option<Tiles>,
    /// Other origins whose pages may call the API.
    pub allowed_origins: Vec<String>,
    pub roads: Sources,
    pub places: Option<Arc<Places>>,
    pub webhooks: Option<WebhookConfig>,
    /// The origins of push services, beside the major browsers'.
    pub push_hosts: Vec<url::Url>,
}

/// Street tiles for the map.
pub struct Tiles {
    pub template: String,
    /// As a content security policy names it.
    pub origin: String,
    pub attribution: Option<String>,
}

pub struct App {
    pub redis: Redis,
    pub sql: Sql,
    pub deployment: Deployment,
    pub signer: Signer,
    pub revocations: Revocations,
    pub zones: SharedZones,
    pub fleets: Fleets,
    pub catalog: Catalog,
    pub following: Following,
    pub travel: Arc<Travel>,
    /// `None` without an extract.
    pub places: Option<Arc<Places>>,
    pub dispatchers: Dispatchers,
    pub webhooks: Webhooks,
    pub push: Push,
    pub retention: Retention,
    pub tiles: Option<Tiles>,
    /// Other origins whose pages may call the API.
    pub allowed_origins: Vec<String>,
    pub metrics: PrometheusHandle,
    pub max_in_flight: usize,
    /// Cancelled when shutdown begins.
    pub draining: CancellationToken,
    private_redis: Option<(AbortOnDropHandle<()>, File)>,
}

impl App {
    /// Returns once the service can answer every request.
    pub async fn open(config: Config) -> anyhow::Result<Arc<Self>> {
        let metrics = telemetry::install_metrics()?;
        let (topology, private_redis) = if let Some(topology) = config.redis.clone() {
            (topology, None)
        } else {
            let lock = config.lock_data_dir()?;
            let redis = PrivateRedis::start().await?;
            (Topology::Single(redis.url()?), Some((AbortOnDropHandle::new(tokio::spawn(redis.supervise())), lock)))
        };
        let redis = connect(topology, Purpose::Riders).await?;
        let cache_redis = match config.cache_redis.clone() {
            Some(url) => connect(Topology::Single(url), Purpose::CacheOnly).await?,
            None => redis.clone(),
        };
        let sql = Sql::open(&config.database()?).await?;
        let previous = config.previous_secret.as_ref().map(Secret::fingerprint);
        let replaces = |old: &str| config.replace_secret || previous.as_deref() == Some(old);
        let deployment = Deployment::join(redis.clone(), sql.clone(), config.secret.fingerprint(), replaces).await?;

        let zones = SharedZones::default();
        let travel = Arc::new(Travel::new(config.roads, sql.clone(), config.max_in_flight.div_ceil(16))?);
        let catalog = Catalog::new(cache_redis, sql.clone(), zones.clone());
        let app = Self {
            signer: Signer::new(&config.secret, config.previous_secret.as_ref())?
                .with_audience(config.audience.clone()),
            revocations: Revocations::new(sql.clone(), Arc::clone(deployment.clock())),
            fleets: Fleets::new(deployment.clone(), zones.clone()),
            following: Following::new(sql.clone(), catalog.cache()),
            catalog,
            dispatchers: Dispatchers::new(&deployment, Arc::clone(&travel)),
            webhooks: Webhooks::new(deployment.clone(), config.webhooks)?,
            push: Push::open(deployment.clone(), config.push_hosts).await?,
            retention: config.retention,
            places: config.places,
            tiles: config.tiles,
            allowed_origins: config.allowed_origins,
            max_in_flight: config.max_in_flight,
            draining: CancellationToken::new(),
            redis,
            sql,
            deployment,
            zones,
            travel,
            metrics,
            private_redis,
        };
        app.warm_up().await?;
        Ok(Arc::new(app))
    }

    async fn warm_up(&self) -> anyhow::Result<()> {
        self.heartbeat().await?;
        self.revocations.refresh().await?;
        self.fleets.refresh().await?;
        self.travel.paces.read_new().await?;
        self.catalog.warm_up().await?;
        let make_ready = async |fleet: Arc<Fleet>| {
            // One shard that is down must not keep the other fleets from being served.
            if let Err(error) = fleet.rebuilder.make_ready().await {
                tracing::warn!(%error, fleet = %fleet.id(), "the fleet is not ready");
            }
        };
        stream::iter(self.fleets.all()).for_each_concurrent(FLEETS_WARMED_AT_ONCE, make_ready).await;
        trails::resume_steady_time(&self.sql, &self.fleets).await?;
        self.webhooks.register(&self.fleets).await?;
        Ok(())
    }

    /// Shows that this instance is running, and has Redis rebuilt if the database has been restored.
    pub async fn heartbeat(&self) -> crate::store::Result<()> {
        if let Some(went_back) = self.deployment.beat().await? {
            tracing::warn!("the database is behind Redis, as after a restore: rebuilding Redis from it");
            self.catalog.forget_cached_after_restore().await?;
            self.deployment.begin_generation(went_back).await?;
        }
        Ok(())
    }

    /// Closes the database, and stops the private Redis if there is one.
    pub async fn close(&self) {
        self.sql.close().await;
        if let Some((supervisor, _)) = &self.private_redis {
            supervisor.abort();
        }
    }
}

async fn connect(topology: Topology, purpose: Purpose) -> anyhow::Result<Redis> {
    let redis = Redis::connect(topology.clone()).await.with_context(|| format!("connecting to {topology}"))?;
    check_redis(&redis, &topology, purpose).await.with_context(|| format!("checking {topology}"))?;
    Ok(redis)
}

impl Config {
    pub const MAX_IN_FLIGHT: usize = 4096;

    /// A service that needs nothing but a directory.
    pub fn new(secret: Secret, data_dir: PathBuf) -> Self {
        Self {
            data_dir,
            redis: None,
            cache_redis: None,
            database: None,
            secret,
            previous_secret: None,
            replace_secret: false,
            audience: Signer::DEFAULT_AUDIENCE.into(),
            max_in_flight: Self::MAX_IN_FLIGHT,
            retention: Retention::default(),
            tiles: None,
            allowed_origins: Vec::new(),
            roads: Sources::default(),
            places: None,
            webhooks: None,
            push_hosts: Vec::new(),
        }
    }

    fn in_data_dir(&self, name: &str) -> anyhow::Result<PathBuf> {
        let created = fs::DirBuilder::new().recursive(true).mode(0o700).create(&self.data_dir);
        let directory = created.and_then(|()| self.data_dir.canonicalize());
        Ok(directory.with_context(|| format!("creating the data directory {}", self.data_dir.display()))?.join(name))
    }

    fn database(&self) -> anyhow::Result<SecretUrl> {
        if let Some(url) = &self.database {
            return Ok(url.clone());
        }
        let file = url::Url::from_file_path(self.in_data_dir(Sql::DEFAULT_FILE)?)
            .ok()
            .context("the data directory has no URL")?;
        Ok(format!("sqlite://{}", file.path()).parse()?)
    }

    /// Two services with a private Redis each would each see half the riders.
    fn lock_data_dir(&self) -> anyhow::Result<File> {
        let lock = File::create(self.in_data_dir("serve.lock")?).context("writing to the data directory")?;
        lock.try_lock().ok().with_context(|| {
            format!("another nearhand is serving {}: stop it, or give both the same --redis", self.data_dir.display())
        })?;
        Ok(lock)
    }
}
