//! What has been decided about a rider. No I/O.

use serde::{Deserialize, Serialize};
use strum::EnumString;
use utoipa::ToSchema;

use crate::{
    fleet::{Status, Traits},
    ids::{RiderId, Tag},
};

/// The status that a rider or a dispatcher can set.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema, EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ChosenStatus {
    #[default]
    Available,
    Unavailable,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Profile {
    pub id: RiderId,
    pub(in crate::fleet) version: i64,
    pub chosen: ChosenStatus,
    pub traits: Traits,
    /// The offer or order that the rider holds, as JSON.
    pub dispatch: Option<String>,
    /// When it last went silent, or 0.
    pub last_seen_ms: i64,
    pub(in crate::fleet) changed_at_ms: i64,
    pub deleted_at_ms: Option<i64>,
}

/// The fields to change. `Some(None)` takes the vehicle away.
#[derive(Debug, Default)]
pub struct ProfileChange {
    pub status: Option<ChosenStatus>,
    pub vehicle: Option<Option<Tag>>,
    pub tags: Option<Vec<Tag>>,
}

impl Profile {
    /// A rider about whom nothing has been decided.
    pub fn blank(id: RiderId) -> Self {
        let (chosen, traits) = Default::default();
        Self { id, version: 0, chosen, traits, dispatch: None, last_seen_ms: 0, changed_at_ms: 0, deleted_at_ms: None }
    }

    pub(in crate::fleet) fn is_blank(&self) -> bool {
        self.status() == Status::Available && self.traits == Traits::default()
    }

    pub fn status(&self) -> Status {
        match self.chosen {
            _ if self.dispatch.is_some() => Status::Busy,
            ChosenStatus::Available => Status::Available,
            ChosenStatus::Unavailable => Status::Unavailable,
        }
    }

    /// Whether the rider exists, given a time at which it is known to have been online. A fix undoes a deletion.
    pub fn exists(&self, seen_ms: i64) -> bool {
        self.deleted_at_ms.is_none_or(|deleted_at_ms| seen_ms.max(self.last_seen_ms) > deleted_at_ms)
    }

    pub(super) fn apply(&mut self, change: &ProfileChange) {
        self.chosen = change.status.unwrap_or(self.chosen);
        self.deleted_at_ms = None;
        let vehicle = change.vehicle.as_ref().map_or(self.traits.vehicle(), |new| new.as_ref().map(Tag::as_str));
        self.traits = match &change.tags {
            Some(tags) => Traits::new(vehicle, tags.iter().map(Tag::as_str)),
            None => Traits::new(vehicle, self.traits.tags()),
        };
    }
}
