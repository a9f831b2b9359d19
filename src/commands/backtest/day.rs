//! The orders to play. Times are in seconds since 1970, which is also when a day of Grubhub's begins.

use jiff::tz::Offset;

use super::{ground::Ground, ids::at};
use crate::{dispatch::Priority, ids::RestaurantId, spatial::Position};

pub struct Day {
    /// In the order in which they were placed.
    pub orders: Vec<Meal>,
    pub ground: Ground,
    /// If the day's own rules fix them.
    pub stops: Option<StopTimes>,
    /// How far from its pickup an order looks for a rider.
    pub radius_m: f64,
    /// Of the clock by which times are shown.
    pub offset: Offset,
}

/// The whole of each stop, at the middle of which the order changes hands.
#[derive(Clone, Copy)]
pub struct StopTimes {
    pub pickup_s: i64,
    pub dropoff_s: i64,
}

pub struct Meal {
    pub name: String,
    pub restaurant: Option<RestaurantId>,
    pub pickup: Position,
    pub dropoff: Position,
    pub placed_s: i64,
    /// As its kitchen said.
    pub ready_s: Option<i64>,
    pub wishes: Wishes,
}

/// What else an order asks for.
#[derive(Clone, Copy, Default)]
pub struct Wishes {
    pub deliver_after_s: Option<i64>,
    pub deliver_by_s: Option<i64>,
    pub priority: Priority,
    pub size: Option<u32>,
}

impl Meal {
    /// When it should be possible to collect it.
    pub fn due_s(&self) -> i64 {
        self.ready_s.map_or(self.placed_s, |ready_s| ready_s.max(self.placed_s))
    }

    /// When riders are needed for it, or a little after.
    pub fn needs_rider_s(&self) -> i64 {
        self.wishes.deliver_after_s.map_or(self.due_s(), |after_s| after_s.max(self.due_s()))
    }
}

impl Day {
    /// A time on the day's own clock, in strftime's terms.
    pub fn show(&self, time_s: i64, format: &str) -> String {
        self.offset.to_datetime(at(time_s)).strftime(format).to_string()
    }
}
