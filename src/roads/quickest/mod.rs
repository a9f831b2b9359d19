//! Which of some riders reach a point first, and how far away a rider who was not among them could be and still be quicker.

mod outward;
mod shortlist;
mod waiting;

use self::{outward::Outward, shortlist::Shortlist};
use super::{Journey, PerProfile, Profile, Roads, Start};
use crate::spatial::Position;

/// Covers the difference between flat and spherical distances, and the rounding of costs.
const REACH_MARGIN: f64 = 1.01;
const REACH_MARGIN_M: f64 = 2.0;

fn with_margin_m(reach_m: f64) -> f64 {
    reach_m * REACH_MARGIN + REACH_MARGIN_M
}

/// Turns what the map says of one profile into what a fleet's riders take.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Timing {
    /// Multiplies times by road.
    pub road_factor: f64,
    /// The speed as the crow flies, for journeys off the map.
    pub line_mps: f64,
}

pub struct RankQuery {
    pub point: Position,
    /// Each with its straight distance from the point.
    pub riders: Vec<(Start, f64)>,
    pub limit: usize,
    pub timings: PerProfile<Timing>,
    /// The profiles that riders who are not listed could have.
    pub unseen_profiles: Vec<Profile>,
    /// They are at least this far away.
    pub unseen_beyond_m: f64,
    /// They are already known to take longer than this, which is infinite if there are none.
    pub unseen_slower_than_s: f64,
}

pub struct Ranking {
    /// Up to `limit` indexes into the riders, quickest first and then in the order given. Each has its time, and its
    /// journey before any [`Timing`]. A rider with no route is left out.
    pub quickest: Vec<(usize, f64, Journey)>,
    /// The time of the last of them, which is infinite if there are too few.
    pub time_to_beat_s: f64,
    /// No rider who was not listed, and is farther than this, could beat that time.
    pub reach_m: f64,
}

impl Roads {
    /// `None` if the point is off the map for every profile.
    pub fn rank(&self, query: &RankQuery) -> Option<Ranking> {
        let mut shortlist = Shortlist::new(query.limit);
        let mut riders = PerProfile::<Vec<usize>>::default();
        for (index, (start, _)) in query.riders.iter().enumerate() {
            riders[start.profile].push(index);
        }
        // The commonest profile goes first, since its times cut the other searches short.
        let mut profiles = Profile::ALL;
        profiles.sort_by_key(|&profile| std::cmp::Reverse(riders[profile].len()));

        let mut searches = Vec::new();
        for profile in profiles.into_iter().filter(|&profile| !riders[profile].is_empty()) {
            let mut search = Outward::new(self, query, profile);
            search.run(&riders[profile], &mut shortlist);
            searches.push(search);
        }
        let is_on_map = |profile| self.snap(&Start::at_rest(query.point, profile)).is_some();
        if !searches.iter().any(Outward::is_on_map) && !Profile::ALL.into_iter().any(is_on_map) {
            return None;
        }

        let time_to_beat_s = shortlist.time_to_beat_s();
        let is_settled = time_to_beat_s <= query.unseen_slower_than_s;
        let mut reach_m: f64 = 0.0;
        for &profile in query.unseen_profiles.iter().filter(|_| !is_settled) {
            let at_top_speed_m = time_to_beat_s * self.top_mps(profile, query.timings[profile]);
            let settled_m = reach_m.max(query.unseen_beyond_m / REACH_MARGIN - REACH_MARGIN_M);
            let profile_reach_m = if at_top_speed_m <= settled_m || at_top_speed_m.is_infinite() {
                at_top_speed_m
            } else {
                let begun = searches
                    .iter()
                    .position(|search| search.profile == profile)
                    .map(|index| searches.swap_remove(index));
                let mut search = begun.unwrap_or_else(|| Outward::new(self, query, profile));
                search.reach_m(time_to_beat_s).unwrap_or(at_top_speed_m)
            };
            reach_m = reach_m.max(profile_reach_m);
        }
        Some(Ranking { quickest: shortlist.into_ranking(), time_to_beat_s, reach_m: with_margin_m(reach_m) })
    }

    /// No rider of the profile closes on a point faster.
    fn top_mps(&self, profile: Profile, timing: Timing) -> f64 {
        (self.graphs[profile].top_mps / timing.road_factor).max(timing.line_mps)
    }
}
