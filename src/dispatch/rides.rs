//! What a transaction knows of travel times. Routing is done before it begins, so that no lock waits for it. No I/O.

use super::model::Ride;
use crate::{
    fleet::Settings,
    spatial::Position,
    travel::{Estimate, Profile},
};

/// One rider's.
#[derive(Debug, Clone, Default)]
pub struct RideTimes {
    pub profile: Profile,
    /// For any leg that was not routed. `None` leaves it to the fleet's settings.
    pub line_mps: Option<f64>,
    /// The learnt pace that all these times include.
    pub pace: Option<f64>,
    /// `None` if the profile has no roads.
    pub routed: Option<Vec<RoutedLeg>>,
}

#[derive(Debug, Clone)]
pub struct RoutedLeg {
    pub ends: [Position; 2],
    pub estimate: Estimate,
}

impl RideTimes {
    pub fn ride(&self, from: Position, to: Position, settings: &Settings) -> Ride {
        let routed = self.routed.iter().flatten().find(|leg| leg.ends == [from, to]).map(|leg| leg.estimate);
        let distance_m = from.distance_m(to);
        let by_line_s = self.line_mps.map_or_else(|| settings.rough_travel_s(distance_m), |mps| distance_m / mps);
        // A straight line that stands in for a road says nothing of how riders compare with the map.
        let can_teach = self.routed.is_none() || routed.is_some_and(|estimate| estimate.fallback.is_none());
        Ride {
            seconds: routed.map_or(by_line_s, |estimate| estimate.seconds),
            profile: self.profile,
            pace: self.pace.filter(|_| can_teach),
        }
    }
}
