//! What happens at an order's stops: arrival, proof, cash and failure.

pub(super) mod actions;
mod code;
pub(super) mod refused_press;
pub(super) mod reopening;
pub(super) mod repeats;
#[cfg(test)]
mod tests;

use bytes::Bytes;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;
use utoipa::ToSchema;

pub use self::code::DoorCode;
use super::State;
use crate::ids::RiderId;

/// After this many wrong codes, only staff can complete the order.
const CODE_TRIES: usize = 5;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Doorstep {
    /// Of its present rider.
    pub arrivals: Arrivals,
    /// Those that its present rider has sent.
    pub pictures: Vec<PictureOnRecord>,
    /// Each once, so that a request that is repeated costs no second try.
    pub wrong_codes: Vec<DoorCode>,
    /// How many times its link has been replaced.
    pub link_version: u32,
    /// Why it is going back, or went back.
    pub failure: Option<Failure>,
    pub proof: Option<Proof>,
    pub cash_collected: Option<i64>,
    pub review: Vec<ReviewReason>,
    /// The state that it was in just before it closed.
    pub closed_from: Option<State>,
    /// When staff last undid a delivery or a failure. A button that was pressed before then changes nothing.
    pub undone_at: Option<Timestamp>,
    /// When one of its stops last moved. An arrival from before then was at the old place.
    pub stop_moved_at: Option<Timestamp>,
    /// The actions that can be told from their repeats by nothing else: the latest of each name, oldest first.
    pub past_actions: Vec<PastAction>,
    /// Digests of the refused presses that its riders have told of, so that a repeat adds none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub refused_presses: Vec<String>,
    /// Whether one of those has come since staff last sent `review`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_unreviewed_press: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum StopAction {
    Pickup,
    Dropoff,
    /// Taking an order that could not be delivered back to its pickup.
    Return,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Arrivals {
    pub pickup: Option<Timestamp>,
    pub dropoff: Option<Timestamp>,
    pub back_at_pickup: Option<Timestamp>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum PictureKind {
    Photo,
    Signature,
}

/// A JPEG or a PNG that has been checked to be one.
#[derive(Clone)]
pub struct Picture {
    pub kind: PictureKind,
    pub media_type: &'static str,
    pub bytes: Bytes,
    /// Tells a repeat of its upload from another picture.
    pub digest: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PictureOnRecord {
    pub kind: PictureKind,
    digest: String,
}

/// What becomes of the food of a delivery that fails.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum OnFailure {
    #[default]
    Return,
    Discard,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FailureCause {
    NobodyThere,
    Refused,
    WrongAddress,
    Damaged,
    Cancelled,
    Other,
}

/// Why an order could not be delivered.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Failure {
    pub cause: FailureCause,
    pub at: Timestamp,
    /// The `reason` in the request. For staff.
    pub reason: Option<String>,
    /// How far the rider was from the drop-off then.
    pub distance_m: Option<f64>,
}

/// What shows how an order ended at its door.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Proof {
    /// How far the rider was from the drop-off. Null if either place is not known.
    pub distance_m: Option<f64>,
    /// Whether the right code was given.
    pub code: bool,
    /// For staff.
    pub note: Option<String>,
    pub photo: bool,
    pub signature: bool,
}

/// Why a closed order still needs a person.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ReviewReason {
    FarFromDoor,
    CashDiffers,
    Failed,
    Expired,
    PressRefused,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PastAction {
    name: String,
    /// A digest, so that erasing whoever wrote the reason need not look here.
    reason: Option<String>,
}

/// A report that an order has been delivered.
#[derive(Debug, Clone)]
pub struct Completion {
    pub by: Reporter,
    pub code: Option<DoorCode>,
    pub note: Option<String>,
    pub cash_collected: Option<i64>,
}

/// Who says that an order has been delivered.
#[derive(Debug, Clone)]
pub enum Reporter {
    Rider(RiderId),
    /// For this rider, or for whichever has the order.
    Staff(Option<RiderId>),
}

impl Completion {
    /// With no code, note or cash.
    pub fn by(by: Reporter) -> Self {
        Self { by, code: None, note: None, cash_collected: None }
    }

    pub fn rider(&self) -> Option<&RiderId> {
        match &self.by {
            Reporter::Rider(rider) => Some(rider),
            Reporter::Staff(rider) => rider.as_ref(),
        }
    }
}

impl Doorstep {
    pub fn code_tries_left(&self) -> usize {
        CODE_TRIES.saturating_sub(self.wrong_codes.len())
    }

    pub fn has_picture(&self, kind: PictureKind) -> bool {
        self.pictures.iter().any(|picture| picture.kind == kind)
    }

    /// Where a rider was, and what it saw there, says nothing of the next rider.
    pub(super) fn forget_rider(&mut self) {
        self.arrivals = Arrivals::default();
        self.pictures.clear();
    }
}

impl StopAction {
    /// Whether the rider takes the order on board there, and does not leave it.
    pub fn collects(self) -> bool {
        match self {
            Self::Pickup => true,
            Self::Dropoff | Self::Return => false,
        }
    }
}

impl Arrivals {
    pub fn at(mut self, stop: StopAction) -> Option<Timestamp> {
        *self.at_mut(stop)
    }

    fn at_mut(&mut self, stop: StopAction) -> &mut Option<Timestamp> {
        match stop {
            StopAction::Pickup => &mut self.pickup,
            StopAction::Dropoff => &mut self.dropoff,
            StopAction::Return => &mut self.back_at_pickup,
        }
    }
}

/// Shows nothing of the picture, so that no log line can.
impl std::fmt::Debug for Picture {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Picture").field("kind", &self.kind).finish_non_exhaustive()
    }
}
