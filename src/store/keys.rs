//! Every Redis key and channel. `v1` is the version of their format.

use crate::ids::{FleetId, RiderId};

/// Which deployment this Redis serves.
pub const DEPLOYMENT: &str = "nearhand:v1:deployment";

/// The channel on which instances hear of cache fills and invalidations.
pub const CACHE_CHANNEL: &str = "nearhand:v1:cache";

/// One fleet's keys. They share a hash tag, so one script can reach them all on Cluster.
#[derive(Debug, Clone)]
pub struct FleetKeys {
    prefix: String,
    all: [String; 11],
}

impl FleetKeys {
    pub fn new(fleet: &FleetId) -> Self {
        let prefix = format!("nearhand:v1:{{{fleet}}}");
        // In the order in which `fleet/lua/prelude.lua` names them.
        let all = [
            "riders:available",
            "riders:unavailable",
            "riders:busy",
            "riders:records",
            "state",
            "riders:seen",
            "riders:dispatches",
            "riders:zones",
            "zones:supply",
            "events",
            "riders:traits",
        ];
        Self { all: all.map(|name| format!("{prefix}:{name}")), prefix }
    }

    /// The GEO set of each status.
    pub fn positions(&self) -> &[String] {
        &self.all[..3]
    }

    pub fn records(&self) -> &str {
        &self.all[3]
    }

    pub fn state(&self) -> &str {
        &self.all[4]
    }

    pub fn all(&self) -> &[String] {
        &self.all
    }

    pub fn supply(&self) -> &str {
        &self.all[8]
    }

    pub fn events(&self) -> &str {
        &self.all[9]
    }

    pub fn traits(&self) -> &str {
        &self.all[10]
    }

    pub fn published_changes(&self) -> String {
        format!("{}:events:published", self.prefix)
    }

    pub fn refusal(&self, rider: &RiderId) -> String {
        format!("{}:refused:{rider}", self.prefix)
    }

    pub fn matcher_lease(&self) -> String {
        format!("{}:matcher", self.prefix)
    }
}

/// A cache entry and its lock, which share a hash tag.
pub fn cache_entry_and_lock(key: &str) -> [String; 2] {
    [format!("nearhand:v1:cache:{{{key}}}"), format!("nearhand:v1:cache-lock:{{{key}}}")]
}
