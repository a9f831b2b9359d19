//! How long a leg takes: by road if that is known, and otherwise by straight line.

use crate::{
    dispatch::trip::{Itinerary, Leg, Ride, RoutedLeg, Way},
    fleet::{Fleet, Settings},
    roads::Timing,
    travel::{Pace, PerProfile, Profile, Source, Travel},
};

/// A route still holds for a rider who is this near to where it began, or within this share of its straight length. So a time
/// is out by a tenth at most, which is when the rider has gone that far the other way.
const SAME_START_M: f64 = 50.0;
const SAME_START_SHARE: f64 = 0.05;

/// How fast one fleet's riders are.
#[derive(Debug, Clone, Copy)]
pub struct Speeds {
    timings: PerProfile<Timing>,
    has_roads: PerProfile<bool>,
    pace: Pace,
}

impl Speeds {
    pub fn of(fleet: &Fleet, travel: &Travel) -> Self {
        let pace = travel.pace_of(fleet);
        let has_roads = PerProfile::from_fn(|profile| travel.source(profile) != Source::Line);
        Self { timings: travel.timings(&pace), has_roads, pace }
    }

    /// Every rider goes straight, at the fleet's `speed_mps`.
    pub fn by_line(settings: &Settings) -> Self {
        let line_mps = settings.speed_mps.unwrap_or(Settings::USUAL_SPEED_MPS);
        let timings = PerProfile::from_fn(|_| Timing { road_factor: 1.0, line_mps });
        Self { timings, has_roads: PerProfile::default(), pace: Pace::Set { line_mps } }
    }

    /// The same speeds, where every profile has roads.
    #[must_use]
    pub fn with_roads(self) -> Self {
        Self { has_roads: PerProfile::from_fn(|_| true), ..self }
    }

    /// Every rider keeps to the speeds of a map that has roads for all of them.
    pub fn by_road(settings: &Settings) -> Self {
        let line_mps = |profile: Profile| settings.speed_mps.unwrap_or(profile.line_mps());
        let timings = PerProfile::from_fn(|profile| Timing { road_factor: 1.0, line_mps: line_mps(profile) });
        Self { timings, ..Self::by_line(settings).with_roads() }
    }

    pub fn has_any_roads(&self) -> bool {
        self.has_roads.values().any(|has_roads| *has_roads)
    }

    /// As the crow flies.
    pub fn line_mps(&self, profile: Profile) -> f64 {
        self.timings[profile].line_mps
    }

    pub fn line_s(&self, profile: Profile, leg: Leg) -> f64 {
        leg.from.distance_m(leg.to) / self.line_mps(profile)
    }

    /// Where no road goes, a rider who is sent anyway is timed by straight line.
    pub fn seconds(&self, profile: Profile, routed: &RoutedLeg) -> f64 {
        match routed.way {
            Way::ByRoad(map_s) => map_s * self.timings[profile].road_factor,
            Way::OffMap | Way::NoRoute => self.line_s(profile, routed.leg),
        }
    }
}

/// The times of one rider's legs.
pub struct RideTimes<'a> {
    speeds: &'a Speeds,
    profile: Profile,
    routed: &'a [RoutedLeg],
}

impl<'a> RideTimes<'a> {
    pub fn new(speeds: &'a Speeds, profile: Profile, routed: &'a [RoutedLeg]) -> Self {
        Self { speeds, profile, routed }
    }

    pub fn along(itinerary: &'a Itinerary, speeds: &'a Speeds) -> Self {
        Self::new(speeds, itinerary.profile, &itinerary.routed)
    }

    /// A route from nearby stands in for the leg's own, with the difference between the two timed by straight line.
    pub fn seconds(&self, leg: Leg) -> f64 {
        let by_line_s = self.speeds.line_s(self.profile, leg);
        let Some(routed) = self.nearest_route(leg) else { return by_line_s };
        let farther_s = by_line_s - self.speeds.line_s(self.profile, routed.leg);
        (self.speeds.seconds(self.profile, routed) + farther_s).max(0.0)
    }

    /// The same, as an estimate that the pace can be learnt from.
    pub fn ride(&self, leg: Leg) -> Ride {
        // A straight line that stands in for a road says nothing of how riders compare with the map.
        let is_by_road = self.own_route(leg).is_some_and(|routed| matches!(routed.way, Way::ByRoad(_)));
        let can_teach = is_by_road || !self.speeds.has_roads[self.profile];
        let pace = self.speeds.pace.factor(self.profile).filter(|_| can_teach);
        Ride { seconds: self.seconds(leg), profile: self.profile, pace }
    }

    /// Those of these legs that the roads could time better.
    pub fn unrouted(&self, legs: impl IntoIterator<Item = Leg>) -> Vec<Leg> {
        if !self.speeds.has_roads[self.profile] {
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
