//! Riders: where they are, whether they are alive, and what has been decided about them.
//!
//! A [`Fleet`] is a set of parts, each with one job, and each holding only what that job needs.

mod copies;
mod counts;
mod forget;
mod ingest;
mod reader;
mod record;
mod redis;
mod refusals;
mod registry;
mod riders;
mod scripts;
mod search;
mod settings;
mod sweep;

use std::sync::Arc;

use jiff::Timestamp;
use tokio_util::sync::CancellationToken;

use self::{
    copies::{Copier, Readiness},
    redis::FleetRedis,
    settings::SharedSettings,
};
pub use self::{
    copies::{Rebuilder, Relay},
    counts::{Counts, Supply},
    ingest::{Accuracy, FixSource, Ingest, Outcome, Receipt, Report, TrailBuffer, TrailFix, TrailMode},
    reader::Reader,
    record::{Readings, Rider, Status, Traits},
    refusals::{Refusal, Refusals},
    registry::Fleets,
    riders::{
        BeingDeleted, ChosenStatus, Contact, ContactTable, LastPosition, ProfileChange, ProfileTable, RiderProfile,
        Riders,
    },
    search::{Filter, Found, MAX_RADIUS_M, Region, Search, Searcher},
    settings::{Currency, Policy, ProofKind, Settings},
    sweep::Sweeper,
};
use crate::{
    events::{EventHub, EventStream},
    ids::FleetId,
    spatial::SharedZones,
    store::{RedisClock, deployment::Deployment, keys::FleetKeys},
};

/// One city or tenant. It holds handles and hints only: its state is in Redis and SQL.
pub struct Fleet {
    id: FleetId,
    settings: SharedSettings,
    deployment: Deployment,
    redis: Arc<FleetRedis>,
    /// Takes positions.
    pub ingest: Ingest,
    /// Finds riders by place.
    pub search: Searcher,
    /// Finds riders' positions by id.
    pub positions: Reader,
    pub counts: Counts,
    /// Reads, changes and deletes riders.
    pub riders: Riders,
    /// Riders' rows, for transactions that change more than riders.
    pub profiles: ProfileTable,
    /// Carries what has been committed to Redis.
    pub relay: Arc<Relay>,
    /// Notices what Redis has lost, and puts it back.
    pub rebuilder: Rebuilder,
    pub sweeper: Sweeper,
    pub events: Arc<EventStream>,
    /// Cancelled once this instance has heard that the fleet is deleted.
    pub deleted: CancellationToken,
}

impl Fleet {
    fn new(id: FleetId, settings: Settings, deployment: &Deployment, zones: SharedZones, hub: Arc<EventHub>) -> Self {
        let settings = SharedSettings::new(settings);
        let redis = Arc::new(FleetRedis::new(&id, deployment));
        let profiles = ProfileTable::new(deployment.sql().clone(), id.clone());
        let events = Arc::new(EventStream::new(hub, redis.keys().clone()));
        let refusals = Refusals::new(Arc::clone(&redis));

        let readiness = Arc::new(Readiness::new(Arc::clone(&redis), deployment.clone()));
        let copier = Copier::new(Arc::clone(&redis), profiles.clone());
        let relay = Arc::new(Relay::new(deployment.sql().clone(), &id, copier.clone(), Arc::clone(&events)));
        let reader =
            Reader { redis: Arc::clone(&redis), readiness: Arc::clone(&readiness), settings: settings.clone() };
        let rebuilder = Rebuilder::new(Arc::clone(&redis), Arc::clone(&readiness), copier.clone(), profiles.clone());
        Self {
            ingest: Ingest::new(Arc::clone(&redis), settings.clone(), zones, copier, readiness, refusals.clone()),
            search: Searcher::new(id.clone(), reader.clone(), rebuilder.common_traits()),
            counts: Counts { reader: reader.clone() },
            riders: Riders::new(profiles.clone(), Arc::clone(&relay), reader.clone(), refusals),
            sweeper: Sweeper::new(Arc::clone(&redis), settings.clone(), profiles.clone()),
            positions: reader,
            deleted: CancellationToken::new(),
            deployment: deployment.clone(),
            id,
            settings,
            redis,
            profiles,
            relay,
            rebuilder,
            events,
        }
    }

    pub fn id(&self) -> &FleetId {
        &self.id
    }

    pub fn settings(&self) -> Arc<Settings> {
        Arc::clone(&self.settings.get())
    }

    pub fn deployment(&self) -> &Deployment {
        &self.deployment
    }

    pub fn keys(&self) -> &FleetKeys {
        self.redis.keys()
    }

    /// The time on the clock of this fleet's Redis, on which all instances agree.
    pub fn now(&self) -> Timestamp {
        self.redis.now()
    }

    pub fn clock(&self) -> &RedisClock {
        self.redis.clock()
    }

    /// How many riders of a status were online when Redis was last checked.
    pub fn online(&self, status: Status) -> usize {
        self.positions.readiness.online(status)
    }
}
