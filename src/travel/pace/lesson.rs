//! One thing that was timed. Lessons are stored as JSON, so any new field needs a default.

use serde::{Deserialize, Serialize};

use crate::{
    ids::{RestaurantId, RiderId},
    spatial::Position,
    travel::{Profile, Source},
};

#[derive(Debug, Clone, PartialEq)]
pub struct Lesson {
    pub rider: Option<RiderId>,
    pub timed: Timed,
    pub seconds: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Timed {
    /// From leaving one stop to reaching the next. `base_s` is the source's own time for it.
    Ride { profile: Profile, source: Source, base_s: f64 },
    /// From reaching a kitchen that should have been ready, to having the order.
    Wait(Kitchen),
    /// From `ready_at` to having the order, for a rider who was there before then.
    Lateness(Kitchen),
    /// From reaching a door to handing over.
    Door,
    /// From the time that a quote worked out, to the delivery. It is negative if that was earlier.
    QuoteError { supply: Supply, spread_s: f64 },
}

/// Whether a quoted order was expected to wait for a rider. Quotes go wrong in different ways then.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Supply {
    Ample,
    Scarce,
}

/// Where orders are collected.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kitchen {
    Restaurant(RestaurantId),
    /// A hash of its position, since a pickup may be somebody's home.
    Place(u32),
}

impl Kitchen {
    pub fn of(restaurant: Option<&RestaurantId>, position: Position) -> Self {
        /// About 30 m, in ten-millionths of a degree.
        const CELL: i32 = 3_000;
        const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
        if let Some(id) = restaurant {
            return Self::Restaurant(id.clone());
        }
        let [row, column] = position.to_e7().map(|e7| u64::from(e7.div_euclid(CELL) as u32));
        Self::Place((((row << 32) | column).wrapping_mul(MULTIPLIER) >> 32) as u32)
    }
}

impl Lesson {
    /// False for what was not reported as it happened, as when two buttons are pressed together.
    pub fn is_believable(&self) -> bool {
        /// A shorter ride is mostly parking and stairs.
        const SHORTEST_RIDE_S: f64 = 10.0;
        const SHORTEST_STOP_S: f64 = 3.0;
        const LONGEST_STOP_S: f64 = 2.0 * 3600.0;
        /// How long a short ride may be held up, however many times its estimate that is.
        const HELD_UP_S: f64 = 1800.0;
        match self.timed {
            Timed::Ride { base_s, .. } => {
                let possible_s = (base_s / 10.0).max(SHORTEST_STOP_S)..=(base_s * 10.0).max(HELD_UP_S);
                base_s >= SHORTEST_RIDE_S && possible_s.contains(&self.seconds)
            }
            Timed::Wait(_) | Timed::Door => (SHORTEST_STOP_S..=LONGEST_STOP_S).contains(&self.seconds),
            Timed::Lateness(_) => self.seconds.abs() <= LONGEST_STOP_S,
            Timed::QuoteError { spread_s, .. } => spread_s > 0.0 && self.seconds.is_finite(),
        }
    }
}
