//! An order, and where its dispatch stands.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    events::State,
    ids::{OrderId, RestaurantId, RiderId, Tag},
    spatial::Position,
};

/// What was asked for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Order {
    /// The restaurant's position, if one was named.
    pub pickup: Position,
    pub restaurant_id: Option<RestaurantId>,
    pub dropoff: Option<Position>,
    pub ready_at: Option<Timestamp>,
    pub radius_m: f64,
    pub vehicle: Option<Tag>,
    pub tags: Vec<Tag>,
    pub auto_accept: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Dispatch {
    pub order_id: OrderId,
    pub state: State,
    /// Rises by one with each change of state.
    pub version: u32,
    /// Who holds it, or held it when it closed.
    pub rider_id: Option<RiderId>,
    pub offer_expires_at: Option<Timestamp>,
    /// How far the rider was from the pickup when it was chosen.
    pub distance_m: Option<f64>,
    #[serde(flatten)]
    pub order: Order,
    pub created_at: Timestamp,
    /// When it entered this state.
    pub updated_at: Timestamp,
    pub search_expires_at: Timestamp,
    pub picked_up_at: Option<Timestamp>,
    /// Riders who will not be offered it again. A rider's token is not shown them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub passed: Vec<Pass>,
    /// Why it has found nobody, if it has not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shortage: Option<Shortage>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Pass {
    pub rider_id: RiderId,
    pub reason: PassReason,
    pub at: Timestamp,
    /// The version at which the dispatch went back to searching.
    pub version: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum PassReason {
    Declined,
    /// The offer ran out unanswered.
    Lapsed,
    Reassigned,
}

/// The riders within `radius_m`, up to the nearest 1,000, each counted under the first reason that applies.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Shortage {
    pub at: Timestamp,
    pub near: u32,
    /// Those in `passed`.
    pub declined: u32,
    pub busy: u32,
    pub unavailable: u32,
    /// Without the vehicle or the tags.
    pub filtered: u32,
}

impl Dispatch {
    /// The rider whom it makes busy.
    pub fn holder(&self) -> Option<&RiderId> {
        self.rider_id.as_ref().filter(|_| self.state.is_open())
    }

    pub fn pass_by(&self, rider: &RiderId) -> Option<&Pass> {
        self.passed.iter().find(|pass| pass.rider_id == *rider)
    }

    /// What a rider may know of it: nothing of other riders, and nothing from after it passed.
    pub fn as_seen_by(&self, rider: &RiderId) -> Option<Self> {
        let plain = Self { passed: Vec::new(), shortage: None, ..self.clone() };
        if self.rider_id.as_ref() == Some(rider) {
            return Some(plain);
        }
        let &Pass { version, at, .. } = self.pass_by(rider)?;
        Some(Self { state: State::Searching, version, updated_at: at, ..plain.without_rider() })
    }

    pub(super) fn without_rider(self) -> Self {
        Self { rider_id: None, offer_expires_at: None, distance_m: None, picked_up_at: None, ..self }
    }
}
