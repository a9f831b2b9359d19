//! How long a leg takes: by road if that is known, and otherwise by straight line.

use super::Speeds;
use crate::{
    dispatch::trip::{Itinerary, Leg, RoutedLeg, Way},
    travel::Profile,
};

/// A route still holds for a rider who is this near to where it began, or within this share of its straight length. So a time
/// is out by a tenth at most, which is when the rider has gone that far the other way.
const SAME_START_M: f64 = 50.0;
const SAME_START_SHARE: f64 = 0.05;

/// The times of one rider's legs.
pub struct RideTimes<'a> {
    speeds: &'a Speeds,
    profile: Profile,
    rider_factor: f64,
    routed: &'a [RoutedLeg],
}

impl<'a> RideTimes<'a> {
    /// For a rider who is neither quick nor slow.
    pub fn new(speeds: &'a Speeds, profile: Profile, routed: &'a [RoutedLeg]) -> Self {
        Self { speeds, profile, rider_factor: 1.0, routed }
    }

    pub fn along(itinerary: &'a Itinerary, speeds: &'a Speeds) -> Self {
        Self { rider_factor: itinerary.pace.ride, ..Self::new(speeds, itinerary.profile, &itinerary.routed) }
    }

    pub fn seconds(&self, leg: Leg) -> f64 {
        self.speeds.fit(self.profile).seconds(self.base_s(leg)) * self.rider_factor
    }

    /// A route from nearby stands in for the leg's own, with the difference between the two timed by straight line.
    fn base_s(&self, leg: Leg) -> f64 {
        let by_line_s = self.speeds.base_line_s(self.profile, leg);
        let Some(routed) = self.nearest_route(leg) else { return by_line_s };
        let farther_s = by_line_s - self.speeds.base_line_s(self.profile, routed.leg);
        (self.speeds.base_s(self.profile, routed) + farther_s).max(0.0)
    }

    /// The source's own time for a leg, which is what rides are learnt against. `None` where a straight line stands in
    /// for a road, since that says nothing of how riders compare with the map.
    pub fn source_s(&self, leg: Leg) -> Option<f64> {
        if !self.speeds.has_roads(self.profile) {
            return Some(leg.from.distance_m(leg.to) / self.speeds.source(self.profile).usual_line_mps(self.profile));
        }
        match self.own_route(leg)?.way {
            Way::ByRoad(map_s) => Some(map_s),
            Way::OffMap | Way::NoRoute => None,
        }
    }

    /// Those of these legs that the roads could time better.
    pub fn unrouted(&self, legs: impl IntoIterator<Item = Leg>) -> Vec<Leg> {
        if !self.speeds.has_roads(self.profile) {
            return Vec::new();
        }
        legs.into_iter().filter(|leg| leg.from != leg.to && self.own_route(*leg).is_none()).collect()
    }

    /// The route to the leg's end that begins nearest to its start, unless the end itself is nearer.
    fn nearest_route(&self, leg: Leg) -> Option<&RoutedLeg> {
        let gap_m = |routed: &RoutedLeg| routed.leg.from.distance_m(leg.from);
        let to_its_end = self.routed.iter().filter(|routed| routed.leg.to == leg.to);
        let nearest = to_its_end.min_by(|a, b| gap_m(a).total_cmp(&gap_m(b)))?;
        (gap_m(nearest) < leg.from.distance_m(leg.to)).then_some(nearest)
    }

    fn own_route(&self, leg: Leg) -> Option<&RoutedLeg> {
        let routed = self.nearest_route(leg)?;
        let length_m = routed.leg.from.distance_m(routed.leg.to);
        let has_same_start = routed.leg.from.distance_m(leg.from) <= SAME_START_M.max(SAME_START_SHARE * length_m);
        has_same_start.then_some(routed)
    }
}
