//! How a fleet's riders compare with the map.

use crate::roads::{PerProfile, Profile, Timing};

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
    /// `None` if it is not learnt.
    pub fn factor(&self, profile: Profile) -> Option<f64> {
        match self {
            Self::Set { .. } => None,
            Self::Learnt(factors) => Some(factors[profile]),
        }
    }

    pub(super) fn timing(&self, profile: Profile, usual_line_mps: f64) -> Timing {
        match *self {
            Self::Set { line_mps } => Timing { road_factor: 1.0, line_mps },
            Self::Learnt(factors) => {
                Timing { road_factor: factors[profile], line_mps: usual_line_mps / factors[profile] }
            }
        }
    }
}
