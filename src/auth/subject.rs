//! Whose tokens a revocation covers, and how that is stored.

use std::borrow::Cow;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use sha2::{Digest, Sha256};

use super::Identity;
use crate::ids::{FleetId, RestaurantId, RiderId};

/// These stand in the `fleet` column, where no fleet's id can start with `@`.
const STAFF: &str = "@staff";
const ERASED_RIDER: &str = "@erased";
const WHOLE_FLEET: &str = "@riders";
const RESTAURANT: &str = "@restaurant";
const DELETED_RESTAURANT: &str = "@deleted-restaurant";

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Subject {
    Rider(FleetId, RiderId),
    /// A rider whose id may not be kept, so the digest of its fleet and id stands for it.
    ErasedRider {
        digest: String,
    },
    Restaurant(FleetId, RestaurantId),
    /// A restaurant in every fleet.
    DeletedRestaurant(RestaurantId),
    /// Every rider and restaurant of a fleet.
    DeletedFleet(FleetId),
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
            Identity::Restaurant { fleet, id } => Some(Self::Restaurant(fleet.clone(), id.clone())),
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

    /// The larger subjects that this one is part of.
    pub(super) fn groups(&self) -> impl Iterator<Item = Self> {
        let groups = match self {
            Self::Rider(fleet, _) => [Some(Self::DeletedFleet(fleet.clone())), None],
            Self::Restaurant(fleet, id) => {
                [Some(Self::DeletedFleet(fleet.clone())), Some(Self::DeletedRestaurant(id.clone()))]
            }
            Self::ErasedRider { .. } | Self::DeletedRestaurant(_) | Self::DeletedFleet(_) | Self::Staff { .. } => {
                [None, None]
            }
        };
        groups.into_iter().flatten()
    }

    /// Its `fleet` and `rider_id` in the table `revocations`.
    pub(super) fn columns(&self) -> (&str, Cow<'_, str>) {
        match self {
            Self::Rider(fleet, id) => (fleet.as_str(), id.as_str().into()),
            Self::ErasedRider { digest } => (ERASED_RIDER, digest.into()),
            Self::Restaurant(fleet, id) => (RESTAURANT, format!("{fleet},{id}").into()),
            Self::DeletedRestaurant(id) => (DELETED_RESTAURANT, id.as_str().into()),
            Self::DeletedFleet(fleet) => (WHOLE_FLEET, fleet.as_str().into()),
            Self::Staff { name_digest } => (STAFF, name_digest.into()),
        }
    }

    /// `None` for a kind that this release does not know.
    pub(super) fn from_columns(group: &str, member: &str) -> Option<Self> {
        match group {
            STAFF => Some(Self::Staff { name_digest: member.to_owned() }),
            ERASED_RIDER => Some(Self::ErasedRider { digest: member.to_owned() }),
            RESTAURANT => {
                let (fleet, id) = member.split_once(',')?;
                Some(Self::Restaurant(fleet.parse().ok()?, id.parse().ok()?))
            }
            DELETED_RESTAURANT => Some(Self::DeletedRestaurant(member.parse().ok()?)),
            WHOLE_FLEET => Some(Self::DeletedFleet(member.parse().ok()?)),
            fleet => Some(Self::Rider(fleet.parse().ok()?, member.parse().ok()?)),
        }
    }
}
