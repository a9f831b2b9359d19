//! What an admin can set for a fleet.

mod doorstep;
mod shared;
mod stored;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use validator::Validate;

pub use self::doorstep::{Currency, ProofKind};
pub(super) use self::shared::SharedSettings;
use super::TrailMode;
use crate::{roads::Profile, spatial::BoundingBox};

/// How orders are given to riders.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Policy {
    /// All waiting orders are solved together, for the least delay and empty riding.
    #[default]
    Optimal,
    /// The oldest order takes the closest free rider.
    Nearest,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Validate, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// A rider silent for this long is offline.
    #[validate(range(min = 1, max = 86_400))]
    #[schema(minimum = 1, maximum = 86_400)]
    pub stale_after_s: u32,
    /// Pickups outside this box are refused, and so are the fixes of riders who hold no order.
    pub service_area: Option<BoundingBox>,
    pub matching: Policy,
    /// How long a rider has to accept an offer.
    #[validate(range(min = 1, max = 86_400))]
    #[schema(minimum = 1, maximum = 86_400)]
    pub offer_ttl_s: u32,
    /// How long an order searches, from the later of its creation and its `ready_at`.
    #[validate(range(min = 1, max = 86_400))]
    #[schema(minimum = 1, maximum = 86_400)]
    pub search_timeout_s: u32,
    /// A rider who let an offer lapse may be asked again after this, when nobody else can take the order.
    #[validate(range(max = 86_400))]
    #[schema(maximum = 86_400)]
    pub reoffer_after_s: u32,
    /// How long an order may be without a rider, or late for its pickup, before it asks for attention.
    #[validate(range(max = 86_400))]
    #[schema(maximum = 86_400)]
    pub attention_after_s: u32,
    /// An order that is not yet picked up leaves a rider who has been offline for this long.
    #[validate(range(max = 86_400))]
    #[schema(maximum = 86_400)]
    pub release_after_s: Option<u32>,
    /// How many orders a rider may hold at once.
    #[validate(range(min = 1, max = 5))]
    #[schema(minimum = 1, maximum = 5)]
    pub max_orders: u8,
    /// The most that the matcher lets sharing delay an order, beyond what it would take alone with the same rider.
    #[validate(range(max = 86_400))]
    #[schema(maximum = 86_400)]
    pub max_detour_s: u32,
    /// How a rider travels when its `vehicle` does not say.
    pub profile: Profile,
    /// A fixed speed as the crow flies, for what is not timed by road. Without it, the riders' pace is learnt.
    #[validate(range(min = 0.1, max = 1000.0))]
    #[schema(minimum = 0.1, maximum = 1000)]
    pub speed_mps: Option<f64>,
    /// The time from reaching a stop to handing over, and again from then to leaving. Without it, stops are learnt.
    #[validate(range(max = 3600))]
    #[schema(maximum = 3600)]
    pub handover_s: Option<u32>,
    /// A rider who stops this near to its stop has arrived. A delivery from over twice as far is put up for review.
    #[validate(range(min = 1.0, max = 10_000.0))]
    #[schema(minimum = 1, maximum = 10_000)]
    pub arrival_radius_m: f64,
    /// What a rider must give to complete an order that is placed with no `proof_required` of its own.
    #[validate(length(max = 3))]
    #[schema(max_items = 3)]
    pub proof_required: Vec<ProofKind>,
    /// Of orders' cash, which is in its minor units.
    pub currency: Option<Currency>,
    /// A coarser fix keeps its rider alive without moving it.
    #[validate(range(min = 1.0, max = 1e7))]
    #[schema(minimum = 1, maximum = 10_000_000)]
    pub max_accuracy_m: f64,
    /// Heartbeats and coarse fixes keep a rider alive until its position is this old.
    #[validate(range(min = 1, max = 604_800))]
    #[schema(minimum = 1, maximum = 604_800)]
    pub max_fix_age_s: u32,
    pub trails: TrailMode,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            stale_after_s: 30,
            service_area: None,
            matching: Policy::Optimal,
            offer_ttl_s: 20,
            search_timeout_s: 1800,
            reoffer_after_s: 30,
            attention_after_s: 120,
            release_after_s: None,
            max_orders: 1,
            max_detour_s: 600,
            profile: Profile::Bicycle,
            speed_mps: None,
            handover_s: None,
            arrival_radius_m: 75.0,
            proof_required: Vec::new(),
            currency: None,
            max_accuracy_m: 500.0,
            max_fix_age_s: 900,
            trails: TrailMode::Orders,
        }
    }
}

impl Settings {
    /// As the crow flies, until a pace has been learnt, when there are no roads.
    pub const USUAL_SPEED_MPS: f64 = 5.3;

    /// A rough time for a straight distance, when nothing is known of the rider or the roads.
    pub fn rough_travel_s(&self, distance_m: f64) -> f64 {
        distance_m / self.speed_mps.unwrap_or(Self::USUAL_SPEED_MPS)
    }

    /// How far from a stop a rider may be while it makes it. A phone's last fix lags, and a rider parks and walks.
    pub fn stop_radius_m(&self) -> f64 {
        2.0 * self.arrival_radius_m
    }

    /// How many orders a rider with this `capacity` may hold at once.
    pub fn room(&self, capacity: Option<u8>) -> usize {
        usize::from(capacity.map_or(self.max_orders, |capacity| capacity.min(self.max_orders)))
    }

    /// How a rider with this vehicle travels.
    pub fn profile_of(&self, vehicle: Option<&str>) -> Profile {
        vehicle.and_then(Profile::of_vehicle).unwrap_or(self.profile)
    }

    pub(super) fn stale_after_us(&self) -> i64 {
        i64::from(self.stale_after_s) * 1_000_000
    }
}
