//! When an order is wanted at its door, and how far it has to go.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Order;
use crate::{dispatch::seconds::shifted, spatial::Position, travel::pace::Supply};

/// `deliver_after` and `deliver_by`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Window {
    pub after: Option<Timestamp>,
    pub by: Option<Timestamp>,
}

/// A window that no delivery could meet.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct BadWindow {
    /// The field of the request that made it so.
    pub field: &'static str,
    pub message: &'static str,
}

impl Window {
    /// When to aim for: far enough in that a quick ride is not early, with most of the window left for a slow one.
    pub fn aim(self) -> Option<Timestamp> {
        const MOST_INSIDE_S: f64 = 300.0;
        let after = self.after?;
        let length_s = self.by.map_or(f64::INFINITY, |by| by.duration_since(after).as_secs_f64());
        Some(shifted(after, (length_s / 3.0).clamp(0.0, MOST_INSIDE_S)))
    }

    /// `before` is the window that it replaces, which shows what the request has changed.
    pub fn check(self, ready_at: Option<Timestamp>, before: Self) -> Result<(), BadWindow> {
        let Some(by) = self.by else { return Ok(()) };
        let is_new_end = self.by != before.by;
        let (field, message) = match (self.after > Some(by), ready_at > Some(by)) {
            (true, _) if is_new_end => ("deliver_by", "is before deliver_after"),
            (true, _) => ("deliver_after", "is after deliver_by"),
            (false, true) if is_new_end => ("deliver_by", "is before ready_at"),
            (false, true) => ("ready_at", "is after deliver_by: move that too"),
            (false, false) => return Ok(()),
        };
        Err(BadWindow { field, message })
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Priority {
    #[default]
    Normal,
    High,
}

/// What the roads say of the way from an order's pickup to its door.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct DeliveryRoute {
    /// As the crow flies, if no road goes there.
    pub metres: f64,
    /// At the map's own speeds. `None` if no road goes there.
    pub map_s: Option<f64>,
}

/// A route with its ends, since the order may have been edited while it was being found.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Measurement {
    pub pickup: Position,
    pub dropoff: Position,
    pub route: DeliveryRoute,
}

impl Measurement {
    pub fn is_of(&self, order: &Order) -> bool {
        (self.pickup, Some(self.dropoff)) == (order.pickup, order.dropoff)
    }
}

/// What a quote worked out when the order was placed, before its margins. It is kept to be compared with the delivery.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Quoted {
    pub dropoff_at: Timestamp,
    pub spread_s: f64,
    pub supply: Supply,
}
