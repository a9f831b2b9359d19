//! The riders who can reach a point soonest.

use super::{Estimate, Fallback, Pace, Source, Travel, graph::Graph, start_of};
use crate::{
    fleet::{Filter, Fleet, Found, Region, Search},
    roads::{Profile, RankQuery, Start},
    spatial::Position,
    store::Result,
};

/// A search of the graph weighs no more riders than this, which bounds its time.
const MAX_CANDIDATES: usize = 10_000;
/// OSRM cannot say how far its search reached, so it is asked once, about this many or three times the limit.
const OSRM_CANDIDATES: usize = 30;
/// Among riders as far apart as this, asking Redis which vehicles there are costs less than searching for each profile.
const WIDE_M: f64 = 2_000.0;

pub struct Timed {
    pub found: Found,
    pub estimate: Estimate,
}

pub enum Quickest {
    ByRoad {
        /// Quickest first.
        riders: Vec<Timed>,
        /// Whether a rider beyond the most that a search may weigh could have been quicker.
        is_truncated: bool,
    },
    Unavailable(Fallback),
}

/// One fleet's search by road.
struct RoadSearch<'a> {
    fleet: &'a Fleet,
    point: Position,
    radius_m: f64,
    limit: usize,
    filter: &'a Filter,
    pace: &'a Pace,
}

impl Travel {
    /// The riders within a straight `radius_m` of the point who pass the filter, and can reach it soonest.
    pub async fn quickest(
        &self,
        fleet: &Fleet,
        (point, radius_m): (Position, f64),
        limit: usize,
        filter: &Filter,
    ) -> Result<Quickest> {
        let search = RoadSearch { fleet, point, radius_m, limit, filter, pace: &self.pace_of(fleet) };
        let is_all_graph = search.profiles().into_iter().all(|profile| self.source(profile) == Source::Graph);
        match &self.graph {
            Some(graph) if is_all_graph => self.widen(graph, &search).await,
            _ => self.time_nearest(&search).await,
        }
    }

    /// Weighs more riders until the circle that they fill holds every place from which one could be quicker.
    async fn widen(&self, graph: &Graph, search: &RoadSearch<'_>) -> Result<Quickest> {
        let (settings, timings) = (search.fleet.settings(), self.timings(search.pace));
        let (mut radius_m, mut count) = (search.radius_m, 4 * search.limit + 20);
        // No rider beyond `radius_m` takes this long or less.
        let mut covered_s = f64::INFINITY;
        loop {
            let found = search.nearest(radius_m, count).await?;
            let is_whole = found.len() < count;
            let seen_m = found.last().filter(|_| !is_whole).map_or(radius_m, |farthest| farthest.distance_m);
            let is_everyone = is_whole && radius_m >= search.radius_m;
            let riders: Vec<_> =
                found.iter().map(|found| (start_of(&found.rider, &settings), found.distance_m)).collect();
            let query = RankQuery {
                point: search.point,
                limit: search.limit,
                timings,
                unseen_profiles: if is_everyone { Vec::new() } else { search.profiles_beyond(&riders).await? },
                riders,
                unseen_beyond_m: seen_m,
                unseen_slower_than_s: if is_whole { covered_s } else { f64::NEG_INFINITY },
            };
            let Some(ranking) = graph.run(move |roads| roads.rank(&query)).await else {
                return Ok(Quickest::Unavailable(Fallback::OffMap));
            };

            let is_exact = ranking.reach_m < seen_m || is_everyone;
            if is_exact || count >= MAX_CANDIDATES {
                let timed = |&(index, _, journey): &(usize, f64, _)| {
                    let found: &Found = &found[index];
                    let timing = timings[settings.profile_of(found.rider.traits.vehicle())];
                    Timed { estimate: Estimate::of(Ok(journey), || found.distance_m, timing), found: found.clone() }
                };
                let riders = ranking.quickest.iter().map(timed).collect();
                return Ok(Quickest::ByRoad { riders, is_truncated: !is_exact });
            }
            radius_m = ranking.reach_m.min(search.radius_m);
            covered_s = if radius_m < search.radius_m { ranking.time_to_beat_s } else { f64::INFINITY };
            count = MAX_CANDIDATES.min(count * 8);
        }
    }

    /// Times a fixed number of the nearest riders.
    async fn time_nearest(&self, search: &RoadSearch<'_>) -> Result<Quickest> {
        let settings = search.fleet.settings();
        let found = search.nearest(search.radius_m, OSRM_CANDIDATES.max(3 * search.limit)).await?;
        let starts: Vec<_> = found.iter().map(|found| start_of(&found.rider, &settings)).collect();
        let table = self.table(&starts, &[search.point], search.pace).await;
        let mut riders: Vec<_> = found
            .into_iter()
            .enumerate()
            .map(|(index, found)| Timed { found, estimate: table.get(index, 0) })
            .collect();

        let fallbacks: Vec<_> = riders.iter().filter_map(|timed| timed.estimate.fallback).collect();
        if fallbacks.contains(&Fallback::OsrmUnavailable) {
            return Ok(Quickest::Unavailable(Fallback::OsrmUnavailable));
        }
        if fallbacks.len() == riders.len()
            && let Some(&fallback) = fallbacks.first()
        {
            return Ok(Quickest::Unavailable(fallback));
        }
        riders.retain(|timed| timed.estimate.is_possible());
        riders.sort_by(|a, b| a.estimate.seconds.total_cmp(&b.estimate.seconds));
        riders.truncate(search.limit);
        Ok(Quickest::ByRoad { riders, is_truncated: false })
    }
}

impl RoadSearch<'_> {
    /// The profiles that a rider who passes the filter could have.
    fn profiles(&self) -> Vec<Profile> {
        match &self.filter.vehicle {
            Some(vehicle) => vec![self.fleet.settings().profile_of(Some(vehicle.as_str()))],
            None => Profile::ALL.to_vec(),
        }
    }

    /// Those of them that a rider beyond these could have. Were cars not ruled out for a fleet of bicycles, its every
    /// search would have to cover what a car could.
    async fn profiles_beyond(&self, riders: &[(Start, f64)]) -> Result<Vec<Profile>> {
        let mut profiles = self.profiles();
        let has_fastest = riders.iter().any(|(start, _)| start.profile == Profile::Car);
        let is_wide = riders.last().is_some_and(|(_, distance_m)| *distance_m > WIDE_M);
        if profiles.len() > 1
            && (is_wide || !has_fastest)
            && let Some(traits) = self.fleet.positions.traits_in_use().await?
        {
            let unnamed = self.fleet.settings().profile;
            let named: Vec<_> = traits.iter().filter_map(|name| Profile::of_vehicle(name)).collect();
            profiles.retain(|profile| *profile == unnamed || named.contains(profile));
        }
        Ok(profiles)
    }

    async fn nearest(&self, radius_m: f64, limit: usize) -> Result<Vec<Found>> {
        let region = Region::Circle { centre: self.point, radius_m };
        self.fleet.search.find(&Search { region, limit, filter: self.filter.clone() }).await
    }
}
