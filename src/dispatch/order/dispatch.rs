//! Where an order's dispatch stands.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{DeliveryRoute, Doorstep, Order, Quoted, State, StopAction, Terms};
use crate::{
    dispatch::seconds::shifted,
    fleet::Settings,
    ids::{OrderId, RestaurantId, RiderId},
    spatial::Position,
};

#[derive(Debug, Clone, PartialEq)]
pub struct Dispatch {
    pub order_id: OrderId,
    pub order: Order,
    /// The [`Order::fingerprint`] of the request that placed it.
    pub placed_as: String,
    pub state: State,
    /// Rises by one with each event.
    pub version: u32,
    /// The version at which its state last changed, or a person last edited it. `if_version` is judged by this.
    pub changed_version: u32,
    /// Digests of the latest requests with an `if_version` that succeeded, whose repeats must succeed too.
    pub answered: Vec<String>,
    pub created_at: Timestamp,
    /// When it entered this state.
    pub updated_at: Timestamp,
    pub search_expires_at: Timestamp,
    /// The kitchen has said that the food is ready, and `ready_at` is when.
    pub is_food_ready: bool,
    pub route: Option<DeliveryRoute>,
    /// How long it should take from being collected to being handed over, with no other stop.
    pub carrying_s: u32,
    pub quoted: Option<Quoted>,
    pub picked_up_at: Option<Timestamp>,
    /// Who holds it, or held it when it closed.
    pub assignment: Option<Assignment>,
    pub handover: Option<Handover>,
    /// What an earlier rider picked up has been given up on.
    pub is_remade: bool,
    /// Oldest first, and each rider once.
    pub passed: Vec<Pass>,
    /// Set while it searches.
    pub waiting: Option<Waiting>,
    /// The matcher has looked at it since it began to search or was edited.
    pub is_in_backlog: bool,
    pub shortage: Option<Shortage>,
    /// Since when it has needed a rider, and none has accepted.
    pub no_rider_since: Option<Timestamp>,
    pub attention: Vec<Attention>,
    pub cancel_reason: Option<String>,
    pub doorstep: Doorstep,
}

/// An order's time with one rider, from the offer on.
#[derive(Debug, Clone, PartialEq)]
pub struct Assignment {
    pub rider_id: RiderId,
    /// How far the rider was from where it collects the order, when it was chosen.
    pub distance_m: Option<f64>,
    pub offer_expires_at: Option<Timestamp>,
    pub assigned_at: Option<Timestamp>,
    /// The `reason` that staff chose this rider with.
    pub given_reason: Option<String>,
    /// As estimated when it was assigned, whether or not the order is ready by then. Its trip's plan fills this in.
    pub expected_pickup_at: Option<Timestamp>,
    /// As estimated at pickup, for an order that has no `deliver_by`. The plan fills this in too.
    pub expected_dropoff_at: Option<Timestamp>,
    /// Whether the plan has it delivered after its `deliver_by`. `None` until that has been worked out.
    pub is_behind: Option<bool>,
    pub offline_since: Option<Timestamp>,
    /// While it is offered. Orders that are offered together share it.
    pub offer_id: Option<String>,
    /// Set from when the rider first holds another order too.
    pub sharing: Option<Sharing>,
}

/// What an order records of a shared trip.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Sharing {
    /// When its rider would have delivered it with no other order. `max_detour_s` counts from this.
    pub alone_at: Timestamp,
    /// It was worked out before the roads had been asked.
    #[serde(default)]
    pub is_rough: bool,
}

impl Assignment {
    pub(super) fn forget_dropoff_estimates(&mut self) {
        (self.expected_dropoff_at, self.is_behind) = (None, None);
    }

    pub(super) fn end_offer(&mut self) {
        self.offer_expires_at = None;
        self.offer_id = None;
    }
}

/// The order is with a rider who cannot deliver it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Handover {
    pub position: Position,
    pub from_rider_id: Option<RiderId>,
}

/// A rider who has had the order, or its offer, and no longer does.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Pass {
    pub rider_id: RiderId,
    pub reason: PassReason,
    /// The `reason` in the request, if it had one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub given_reason: Option<String>,
    pub at: Timestamp,
    /// The version at which the dispatch went back to searching.
    pub version: u32,
    /// What the rider knew, kept once the order is edited. It is stored, and never shown.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(ignore)]
    pub known_terms: Option<Terms>,
}

/// `lapsed`: the offer ran out. `offline`: `release_after_s` ran out. `withdrawn`: the offer no longer suited.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum PassReason {
    Declined,
    Lapsed,
    Released,
    Offline,
    Withdrawn,
    Reassigned,
}

impl PassReason {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// Why an order is still searching.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Waiting {
    pub reason: WaitingReason,
    /// When the order is ready, or when the rider should be free.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<Timestamp>,
    /// The rider that it waits for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rider_id: Option<RiderId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum WaitingReason {
    NotReady,
    RiderFinishing,
    NoRider,
}

impl Waiting {
    pub const NO_RIDER: Self = Self { reason: WaitingReason::NoRider, until: None, rider_id: None };

    pub fn not_ready(until: Option<Timestamp>) -> Self {
        Self { reason: WaitingReason::NotReady, until, rider_id: None }
    }
}

/// What needs a person.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Attention {
    RiderOffline,
    NoRider,
    Late,
    LateDropoff,
    OutsideDeliveryZones,
    CodeLocked,
    PressRefused,
}

/// The riders within `radius_m`, up to the nearest 1,000, each counted under the first reason that applies.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Shortage {
    pub at: Timestamp,
    pub near: u32,
    /// Those in `passed` who may not be asked now.
    pub declined: u32,
    pub busy: u32,
    /// Those whose shift ends too soon included.
    pub unavailable: u32,
    /// Without the vehicle or the tags.
    pub filtered: u32,
    /// Those whose `max_size` is less than the order's `size`. Left out if there are none.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub too_small: u32,
    /// Those who are free, and whom no road joins to the pickup. Left out if there are none.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub no_route: u32,
}

#[expect(clippy::trivially_copy_pass_by_ref, reason = "serde passes a reference")]
fn is_zero(count: &u32) -> bool {
    *count == 0
}

/// Whether the matcher may offer an order to a rider, going by what the rider did with it before.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Eligibility {
    Open,
    /// Only when nobody else can take it. Those with a lower turn are asked first.
    LastResort {
        turn: usize,
    },
    Barred,
}

impl Dispatch {
    pub fn rider_id(&self) -> Option<&RiderId> {
        self.assignment.as_ref().map(|assignment| &assignment.rider_id)
    }

    /// The rider whom it makes busy.
    pub fn holder(&self) -> Option<&RiderId> {
        self.rider_id().filter(|_| self.state.is_open())
    }

    /// Whether a rider has still to collect it, from the pickup or from another rider.
    pub fn is_yet_to_be_collected(&self) -> bool {
        matches!(self.state, State::Searching | State::Offered | State::Assigned)
    }

    /// The rider who has its food, and must wait for the next to come for it.
    pub fn rider_handing_over(&self) -> Option<&RiderId> {
        self.handover.as_ref()?.from_rider_id.as_ref().filter(|_| self.is_yet_to_be_collected())
    }

    pub fn is_held_by(&self, rider: &RiderId) -> bool {
        self.holder() == Some(rider)
    }

    pub fn sharing(&self) -> Option<Sharing> {
        self.assignment.as_ref()?.sharing
    }

    pub fn offer_id(&self) -> Option<&String> {
        self.assignment.as_ref()?.offer_id.as_ref()
    }

    /// Whether it may be on a trip with other orders.
    pub fn can_share(&self) -> bool {
        !self.order.solo && self.order.dropoff.is_some()
    }

    /// When its offer or its search runs out.
    pub fn expires_at(&self) -> Option<Timestamp> {
        match self.state {
            State::Searching => Some(self.search_expires_at),
            _ => self.assignment.as_ref()?.offer_expires_at,
        }
    }

    pub fn is_overdue(&self, now: Timestamp) -> bool {
        self.expires_at().is_some_and(|expires_at| expires_at <= now)
    }

    pub fn closed_at(&self) -> Option<Timestamp> {
        Some(self.updated_at).filter(|_| !self.state.is_open())
    }

    /// Where its next rider collects it.
    pub fn collect_from(&self) -> Position {
        self.handover.as_ref().map_or(self.order.pickup, |handover| handover.position)
    }

    /// The restaurant there, unless it is collected from another rider.
    pub fn collected_at_restaurant(&self) -> Option<&RestaurantId> {
        self.order.restaurant_id.as_ref().filter(|_| self.handover.is_none())
    }

    /// Where its food is to be left: at its drop-off, or back at its pickup if it could not be delivered.
    pub fn destination(&self) -> Option<Position> {
        self.place_of(self.last_stop())
    }

    pub fn last_stop(&self) -> StopAction {
        if self.doorstep.failure.is_some() { StopAction::Return } else { StopAction::Dropoff }
    }

    /// Where a rider who has agreed to take it is to go next.
    pub fn next_stop(&self) -> Option<StopAction> {
        let stop = if self.state.is_carried() { self.last_stop() } else { StopAction::Pickup };
        self.state.is_under_way().then_some(stop)
    }

    pub fn place_of(&self, stop: StopAction) -> Option<Position> {
        match stop {
            StopAction::Pickup => Some(self.collect_from()),
            StopAction::Dropoff => self.order.dropoff,
            StopAction::Return => Some(self.order.pickup),
        }
    }

    /// Before when it cannot be collected, or would reach its door too soon. One that has left the kitchen is ready.
    pub fn ready_at(&self) -> Option<Timestamp> {
        self.order.ready_at.filter(|_| self.picked_up_at.is_none()).max(self.held_until())
    }

    /// When to collect it, so as to be at its door early in its window.
    pub fn held_until(&self) -> Option<Timestamp> {
        let aim = self.order.window.aim().filter(|_| self.picked_up_at.is_none())?;
        Some(shifted(aim, -f64::from(self.carrying_s)))
    }

    /// Whether [`Self::ready_at`] is a kitchen's word for something that has yet to happen.
    pub fn is_ready_at_a_guess(&self) -> bool {
        !self.is_food_ready && self.held_until() < self.order.ready_at
    }

    /// From its pickup to its door: by road if that is known, and otherwise as the crow flies.
    pub fn delivery_m(&self) -> Option<f64> {
        let by_line_m = self.order.pickup.distance_m(self.order.dropoff?);
        Some(self.route.map_or(by_line_m, |route| route.metres).round())
    }

    /// `time`, or when the order is ready if that is later.
    pub fn when_ready_from(&self, time: Timestamp) -> Timestamp {
        self.ready_at().map_or(time, |ready_at| ready_at.max(time))
    }

    pub fn pass_by(&self, rider: &RiderId) -> Option<&Pass> {
        self.passed.iter().find(|pass| pass.rider_id == *rider)
    }

    pub fn eligibility(&self, rider: &RiderId, now: Timestamp, settings: &Settings) -> Eligibility {
        let Some((turn, pass)) = self.passed.iter().enumerate().find(|(_, pass)| pass.rider_id == *rider) else {
            return Eligibility::Open;
        };
        match pass.reason {
            PassReason::Withdrawn => Eligibility::Open,
            PassReason::Lapsed | PassReason::Offline if shifted(pass.at, settings.reoffer_after_s) <= now => {
                Eligibility::LastResort { turn }
            }
            _ => Eligibility::Barred,
        }
    }
}
