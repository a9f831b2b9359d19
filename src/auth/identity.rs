//! Who a token speaks for.
//!
//! Permissions match on [`Identity`] with no wildcard arm, so a new role does not compile until each has an answer.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::ids::{FleetId, RestaurantId, RiderId};

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    ToSchema,
    clap::ValueEnum,
    strum::Display,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    Admin,
    Dispatcher,
    Rider,
    Restaurant,
    Monitor,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Identity {
    Admin { scope: Scope, name: Option<String> },
    Dispatcher { scope: Scope, name: Option<String> },
    Monitor { scope: Scope, name: Option<String> },
    Rider { fleet: FleetId, id: RiderId },
    Restaurant { fleet: FleetId, id: RestaurantId },
}

/// The fleets that a token is for.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Scope {
    Deployment,
    Fleet(FleetId),
}

impl Scope {
    pub fn includes(&self, fleet: &FleetId) -> bool {
        match self {
            Self::Deployment => true,
            Self::Fleet(own) => own == fleet,
        }
    }
}

impl Identity {
    pub fn role(&self) -> Role {
        match self {
            Self::Admin { .. } => Role::Admin,
            Self::Dispatcher { .. } => Role::Dispatcher,
            Self::Monitor { .. } => Role::Monitor,
            Self::Rider { .. } => Role::Rider,
            Self::Restaurant { .. } => Role::Restaurant,
        }
    }

    /// The token's `sub`: a rider's or a restaurant's id, or whatever name any other token was given.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Admin { name, .. } | Self::Dispatcher { name, .. } | Self::Monitor { name, .. } => name.as_deref(),
            Self::Rider { id, .. } => Some(id.as_str()),
            Self::Restaurant { id, .. } => Some(id.as_str()),
        }
    }

    pub fn rider(&self) -> Option<(&FleetId, &RiderId)> {
        match self {
            Self::Rider { fleet, id } => Some((fleet, id)),
            Self::Admin { .. } | Self::Dispatcher { .. } | Self::Monitor { .. } | Self::Restaurant { .. } => None,
        }
    }

    pub fn restaurant(&self) -> Option<(&FleetId, &RestaurantId)> {
        match self {
            Self::Restaurant { fleet, id } => Some((fleet, id)),
            Self::Admin { .. } | Self::Dispatcher { .. } | Self::Monitor { .. } | Self::Rider { .. } => None,
        }
    }
}
