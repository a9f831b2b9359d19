//! How fast one fleet is: what it has set, and otherwise what has been learnt.

use std::sync::Arc;

use crate::{
    dispatch::trip::{Leg, RoutedLeg, Way},
    fleet::{Fleet, Settings},
    ids::RiderId,
    travel::{
        PerProfile, Profile, Source, Travel,
        pace::{Fit, Learnt, Lesson, RiderPace},
    },
};

#[derive(Debug, Clone)]
pub struct Speeds {
    sources: PerProfile<Source>,
    /// The fleet's `speed_mps`. With it, rides by road take what the map says, and no rider has a pace of its own.
    set_line_mps: Option<f64>,
    learnt: Arc<Learnt>,
}

impl Speeds {
    pub fn of(fleet: &Fleet, travel: &Travel) -> Self {
        let sources = PerProfile::from_fn(|profile| travel.source(profile));
        Self { sources, set_line_mps: fleet.settings().speed_mps, learnt: travel.paces.of(fleet.id()) }
    }

    /// Of a fleet that has no roads, and has learnt nothing yet.
    pub fn by_line(settings: &Settings) -> Self {
        Self {
            sources: PerProfile::from_fn(|_| Source::Line),
            set_line_mps: settings.speed_mps,
            learnt: Arc::default(),
        }
    }

    /// The same, where every profile has roads.
    #[must_use]
    pub fn with_roads(self) -> Self {
        Self { sources: PerProfile::from_fn(|_| Source::Graph), ..self }
    }

    pub fn learnt(&self) -> &Learnt {
        &self.learnt
    }

    /// For a backtest. The service's lessons go through SQL.
    pub fn learn(&mut self, lesson: &Lesson) {
        Arc::make_mut(&mut self.learnt).learn(lesson);
    }

    pub fn source(&self, profile: Profile) -> Source {
        self.sources[profile]
    }

    pub fn has_roads(&self, profile: Profile) -> bool {
        self.source(profile) != Source::Line
    }

    pub fn has_any_roads(&self) -> bool {
        Profile::ALL.into_iter().any(|profile| self.has_roads(profile))
    }

    pub fn fit(&self, profile: Profile) -> Fit {
        if self.set_line_mps.is_some() { Fit::NONE } else { self.learnt.rides(profile, self.source(profile)).fit }
    }

    /// How many times its estimate nine rides in ten take at most.
    pub fn nine_in_ten(&self, profile: Profile) -> f64 {
        self.learnt.rides(profile, self.source(profile)).nine_in_ten.max(1.0)
    }

    pub fn pace_of(&self, rider: &RiderId) -> RiderPace {
        let learnt = self.learnt.pace_of(rider);
        if self.set_line_mps.is_some() { RiderPace { ride: 1.0, ..learnt } } else { learnt }
    }

    /// As the crow flies, once a rider is under way.
    pub fn line_mps(&self, profile: Profile) -> f64 {
        self.base_line_mps(profile) / self.fit(profile).factor
    }

    /// For a ride of so many metres as the crow flies.
    pub fn straight_s(&self, profile: Profile, metres: f64) -> f64 {
        self.fit(profile).seconds(metres / self.base_line_mps(profile))
    }

    pub fn line_s(&self, profile: Profile, leg: Leg) -> f64 {
        self.straight_s(profile, leg.from.distance_m(leg.to))
    }

    pub fn seconds(&self, profile: Profile, routed: &RoutedLeg) -> f64 {
        self.fit(profile).seconds(self.base_s(profile, routed))
    }

    fn base_line_mps(&self, profile: Profile) -> f64 {
        self.set_line_mps.unwrap_or_else(|| self.source(profile).usual_line_mps(profile))
    }

    /// Before the fit is applied.
    pub(super) fn base_line_s(&self, profile: Profile, leg: Leg) -> f64 {
        leg.from.distance_m(leg.to) / self.base_line_mps(profile)
    }

    /// The same. Where no road goes, a rider who is sent anyway is timed by straight line.
    pub(super) fn base_s(&self, profile: Profile, routed: &RoutedLeg) -> f64 {
        match routed.way {
            Way::ByRoad(map_s) => map_s,
            Way::OffMap | Way::NoRoute => self.base_line_s(profile, routed.leg),
        }
    }
}
