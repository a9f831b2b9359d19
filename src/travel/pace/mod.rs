//! What a fleet's deliveries show of how long things take.
//!
//! | File | Job |
//! | --- | --- |
//! | `lesson` | one thing that was timed |
//! | `samples` | the latest of some values, and their middle |
//! | `rides`, `stops`, `quotes` | what lessons of each kind add up to |
//! | `learnt` | all of that, for one fleet. Up to here there is no I/O. |
//! | `table` | the lessons in SQL, through which instances share them |

mod learnt;
mod lesson;
mod quotes;
mod rides;
mod samples;
mod stops;
mod table;
#[cfg(test)]
mod tests;

pub use self::{
    learnt::{Learnt, RiderPace},
    lesson::{Kitchen, Lesson, Supply, Timed},
    quotes::QuoteMargins,
    rides::Fit,
    stops::Typical,
    table::{OrderLesson, Paces},
};
use crate::roads::{PerProfile, Profile, Timing};

/// How riders compare with the map on the whole, which is all that a search for the quickest needs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Pace {
    /// The fleet's own speed as the crow flies. Times by road are then the map's.
    Set { line_mps: f64 },
    /// For each profile, how many times as long as their estimates its legs take.
    Learnt(PerProfile<f64>),
}

impl Default for Pace {
    fn default() -> Self {
        Self::Learnt(PerProfile::from_fn(|_| 1.0))
    }
}

impl Pace {
    pub(super) fn timing(&self, profile: Profile, usual_line_mps: f64) -> Timing {
        match *self {
            Self::Set { line_mps } => Timing { road_factor: 1.0, line_mps },
            Self::Learnt(factors) => {
                Timing { road_factor: factors[profile], line_mps: usual_line_mps / factors[profile] }
            }
        }
    }
}
