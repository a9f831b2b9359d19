//! Whose tokens a revocation covers, and how that is stored.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use sha2::{Digest, Sha256};

use super::Identity;
use crate::ids::{FleetId, RiderId};

/// These stand in the `fleet` column, where no fleet's id can start with `@`.
const STAFF: &str = "@staff";
const ERASED_RIDER: &str = "@erased";
const RIDERS_OF_FLEET: &str = "@riders";

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Subject {
    Rider(FleetId, RiderId),
    /// A rider whose id may not be kept, so the digest of its fleet and id stands for it.
    ErasedRider {
        digest: String,
    },
    /// Every rider of a fleet, which has been deleted.
    RidersOf(FleetId),
    /// A name is any text, and SQL cannot index any text, so its digest stands for it.
    Staff {
        name_digest: String,
    },
}

impl Subject {
    pub fn staff(name: &str) -> Self {
        Self::Staff { name_digest: BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(name)) }
    }

    /// `None` for a token with no name, which cannot be revoked.
    pub(super) fn of(identity: &Identity) -> Option<Self> {
        match identity {
            Identity::Rider { fleet, id } => Some(Self::Rider(fleet.clone(), id.clone())),
            Identity::Admin { name, .. } | Identity::Dispatcher { name, .. } | Identity::Monitor { name, .. } => {
                name.as_deref().map(Self::staff)
            }
        }
    }

    /// What stands for a rider once it has been erased.
    pub(super) fn anonymized(&self) -> Option<Self> {
        let Self::Rider(fleet, id) = self else { return None };
        let digest = Sha256::new().chain_update(fleet.as_str()).chain_update(",").chain_update(id.as_str()).finalize();
        Some(Self::ErasedRider { digest: BASE64_URL_SAFE_NO_PAD.encode(digest) })
    }

    /// The larger subject that this one is part of, if there is one.
    pub(super) fn group(&self) -> Option<Self> {
        match self {
            Self::Rider(fleet, _) => Some(Self::RidersOf(fleet.clone())),
            Self::ErasedRider { .. } | Self::RidersOf(_) | Self::Staff { .. } => None,
        }
    }

    /// Its `fleet` and `rider_id` in the table `revocations`.
    pub(super) fn columns(&self) -> (&str, &str) {
        match self {
            Self::Rider(fleet, id) => (fleet.as_str(), id.as_str()),
            Self::ErasedRider { digest } => (ERASED_RIDER, digest),
            Self::RidersOf(fleet) => (RIDERS_OF_FLEET, fleet.as_str()),
            Self::Staff { name_digest } => (STAFF, name_digest),
        }
    }

    /// `None` for a kind that this release does not know.
    pub(super) fn from_columns(group: &str, member: &str) -> Option<Self> {
        match group {
            STAFF => Some(Self::Staff { name_digest: member.to_owned() }),
            ERASED_RIDER => Some(Self::ErasedRider { digest: member.to_owned() }),
            RIDERS_OF_FLEET => Some(Self::RidersOf(member.parse().ok()?)),
            fleet => Some(Self::Rider(fleet.parse().ok()?, member.parse().ok()?)),
        }
    }
}
