//! Every Redis key and channel. `v1` is the version of their format.

use std::fmt::Write;

use strum::{Display, EnumIter, IntoEnumIterator};

use crate::ids::{FleetId, RiderId};

/// Which deployment this Redis serves.
pub const DEPLOYMENT: &str = "nearhand:v1:deployment";

/// How many heartbeats the database is known to have counted. Its hash tag puts it beside [`DEPLOYMENT`].
pub const HEARTBEATS: &str = "nearhand:v1:heartbeats:{nearhand:v1:deployment}";

/// The channel on which instances hear of cache fills and invalidations.
pub const CACHE_CHANNEL: &str = "nearhand:v1:cache";

/// The channel on which instances hear that a fleet has new events. A message is its [`FleetKey::OrderEvents`].
pub const EVENTS_CHANNEL: &str = "nearhand:v1:events";

/// The keys that every script of a fleet is given. Scripts know each by its name in capitals.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumIter)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum FleetKey {
    AvailableRiders,
    UnavailableRiders,
    BusyRiders,
    Records,
    State,
    Seen,
    Dispatches,
    Zones,
    Supply,
    Traits,
    OrderEvents,
    OrderEventData,
    RiderEvents,
    PublishedChanges,
    EventsCopy,
    Trail,
    TrailBytes,
}

impl FleetKey {
    fn suffix(self) -> &'static str {
        match self {
            Self::AvailableRiders => "riders:available",
            Self::UnavailableRiders => "riders:unavailable",
            Self::BusyRiders => "riders:busy",
            Self::Records => "riders:records",
            Self::State => "state",
            Self::Seen => "riders:seen",
            Self::Dispatches => "riders:dispatches",
            Self::Zones => "riders:zones",
            Self::Supply => "zones:supply",
            Self::Traits => "riders:traits",
            Self::OrderEvents => "events",
            Self::OrderEventData => "events:data",
            Self::RiderEvents => "events:movements",
            Self::PublishedChanges => "events:published",
            Self::EventsCopy => "events:copy",
            Self::Trail => "trail",
            Self::TrailBytes => "trail:bytes",
        }
    }

    /// Lua that names each of [`FleetKeys::all`].
    pub fn lua_constants() -> String {
        Self::iter().zip(1..).fold(String::new(), |mut lua, (key, place)| {
            _ = writeln!(lua, "local {key} = KEYS[{place}]");
            lua
        })
    }
}

/// One fleet's keys. They share a hash tag, so one script can reach them all on Cluster.
#[derive(Debug, Clone)]
pub struct FleetKeys {
    prefix: String,
    all: Vec<String>,
}

impl FleetKeys {
    pub fn new(fleet: &FleetId) -> Self {
        let prefix = format!("nearhand:v1:{{{fleet}}}");
        Self { all: FleetKey::iter().map(|key| format!("{prefix}:{}", key.suffix())).collect(), prefix }
    }

    pub fn all(&self) -> &[String] {
        &self.all
    }

    pub fn get(&self, key: FleetKey) -> &str {
        &self.all[key as usize]
    }

    pub fn refusal(&self, rider: &RiderId) -> String {
        format!("{}:refused:{rider}", self.prefix)
    }

    /// The lease of the instance that is doing one of the fleet's jobs.
    pub fn lease(&self, job: &str) -> String {
        format!("{}:{job}", self.prefix)
    }
}

/// A cache entry and its lock, which share a hash tag.
pub fn cache_entry_and_lock(key: &str) -> [String; 2] {
    [format!("nearhand:v1:cache:{{{key}}}"), format!("nearhand:v1:cache-lock:{{{key}}}")]
}
