//! The one interface to travel times, for search, matching, ETAs and routes.
//!
//! Each profile has one source: an OSRM server if it was given one, else the embedded graph, else straight lines. A
//! journey that its source cannot time is timed by straight line, so no caller fails for want of roads.

mod estimate;
mod graph;
mod nearest;
mod osrm;
pub mod pace;

use std::sync::Arc;

use futures_util::future::join_all;
use tokio::sync::{Semaphore, SemaphorePermit};

pub use self::{
    estimate::{Estimate, Fallback, Table},
    nearest::{Quickest, Timed},
    pace::{Pace, Paces},
};
use self::{graph::Graph, osrm::Osrm};
pub use crate::roads::{PerProfile, Profile, Route, Start};
use crate::{
    fleet::{Fleet, Readings, Rider, Settings},
    roads::{Journey, Motion, Roads, Timing},
    spatial::Position,
    store::{SecretUrl, Sql},
};

/// Below this speed, a phone's heading is noise.
const MOVING_MPS: f32 = 1.0;

/// What the operator has configured.
#[derive(Default)]
pub struct Sources {
    pub roads: Option<Arc<Roads>>,
    pub osrm: Vec<(Profile, SecretUrl)>,
}

/// Where a profile's times come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = TravelSource)]
pub enum Source {
    Line,
    Graph,
    Osrm,
}

impl Source {
    /// As the crow flies, before anything is learnt. With no roads at all, nothing says that profiles differ.
    pub fn usual_line_mps(self, profile: Profile) -> f64 {
        if self == Self::Line { Settings::USUAL_SPEED_MPS } else { profile.line_mps() }
    }
}

pub struct Travel {
    graph: Option<Graph>,
    osrm: PerProfile<Option<Osrm>>,
    searches: Semaphore,
    pub paces: Paces,
}

impl Travel {
    /// `max_searches` is how many searches by road may be under way.
    pub fn new(sources: Sources, sql: Sql, max_searches: usize) -> anyhow::Result<Self> {
        let mut osrm = PerProfile::<Option<Osrm>>::default();
        for (profile, url) in sources.osrm {
            let earlier = osrm[profile].replace(Osrm::new(profile, url)?);
            anyhow::ensure!(earlier.is_none(), "--osrm names the profile {profile} twice");
        }
        Ok(Self {
            graph: sources.roads.map(Graph::new).transpose()?,
            osrm,
            searches: Semaphore::new(max_searches),
            paces: Paces::new(sql),
        })
    }

    pub fn source(&self, profile: Profile) -> Source {
        match (&self.osrm[profile], &self.graph) {
            (Some(_), _) => Source::Osrm,
            (None, Some(_)) => Source::Graph,
            (None, None) => Source::Line,
        }
    }

    pub fn has_roads(&self) -> bool {
        Profile::ALL.into_iter().any(|profile| self.source(profile) != Source::Line)
    }

    /// The fleet's `speed_mps` if it has set one, and otherwise what its legs have shown.
    pub fn pace_of(&self, fleet: &Fleet) -> Pace {
        if let Some(line_mps) = fleet.settings().speed_mps {
            return Pace::Set { line_mps };
        }
        let learnt = self.paces.of(fleet.id());
        Pace::Learnt(PerProfile::from_fn(|profile| learnt.rides(profile, self.source(profile)).overall_factor))
    }

    /// The embedded graph.
    pub fn roads(&self) -> Option<&Roads> {
        self.graph.as_ref().map(Graph::roads)
    }

    /// Runs work on the embedded graph, off the async threads. `None` if there is none.
    pub async fn with_roads<T: Send + 'static>(&self, work: impl FnOnce(&Roads) -> T + Send + 'static) -> Option<T> {
        Some(self.graph.as_ref()?.run(work).await)
    }

    /// A place for one search by road, unless too many are under way.
    pub fn admit_search(&self) -> Option<SemaphorePermit<'_>> {
        self.searches.try_acquire().ok()
    }

    /// The time from every start to every end. For a trip, give its stops as both.
    pub async fn table(&self, starts: &[Start], ends: &[Position], pace: &Pace) -> Table {
        let pairs: Vec<_> = (0..starts.len()).flat_map(|start| (0..ends.len()).map(move |end| (start, end))).collect();
        Table::new(self.pairs(starts, ends, &pairs, pace).await, ends.len())
    }

    /// The time of each leg.
    pub async fn legs(&self, legs: &[(Start, Position)], pace: &Pace) -> Vec<Estimate> {
        let (starts, ends): (Vec<_>, Vec<_>) = legs.iter().copied().unzip();
        self.pairs(&starts, &ends, &(0..legs.len()).map(|leg| (leg, leg)).collect::<Vec<_>>(), pace).await
    }

    /// The time for each pair of an index into `starts` and an index into `ends`: a table with only the cells wanted.
    pub async fn pairs(
        &self,
        starts: &[Start],
        ends: &[Position],
        pairs: &[(usize, usize)],
        pace: &Pace,
    ) -> Vec<Estimate> {
        let profile_of = |&(start, _): &(usize, usize)| starts[start].profile;
        let of_profile = async |profile| {
            let own: Vec<_> = pairs.iter().copied().filter(|pair| profile_of(pair) == profile).collect();
            self.journeys(profile, starts, ends, own).await.map(Vec::into_iter)
        };
        let mut journeys = join_all(Profile::ALL.map(of_profile)).await;
        let timings = self.timings(pace);
        let estimate = |pair: &(usize, usize)| {
            let profile = profile_of(pair);
            let journey = match &mut journeys[profile as usize] {
                Ok(journeys) => Ok(journeys.next().unwrap_or(Journey::NoRoute)),
                Err(fallback) => Err(*fallback),
            };
            Estimate::of(journey, || starts[pair.0].position.distance_m(ends[pair.1]), timings[profile])
        };
        pairs.iter().map(estimate).collect()
    }

    async fn journeys(
        &self,
        profile: Profile,
        starts: &[Start],
        ends: &[Position],
        pairs: Vec<(usize, usize)>,
    ) -> Result<Vec<Journey>, Fallback> {
        match (&self.osrm[profile], &self.graph) {
            _ if pairs.is_empty() => Ok(Vec::new()),
            (Some(osrm), _) => osrm.journeys(starts, ends, &pairs).await,
            (None, Some(graph)) => Ok(graph.journeys(starts, ends, pairs).await),
            (None, None) => Err(Fallback::NoRoads),
        }
    }

    /// The quickest route, at the map's own speeds. With the reason for it, a straight line if there is none.
    pub async fn route(&self, start: Start, end: Position) -> (Route, Option<Fallback>) {
        let route = match (&self.osrm[start.profile], &self.graph) {
            (Some(osrm), _) => osrm.route(start.position, end).await,
            (None, Some(graph)) => graph.run(move |roads| roads.route(&start, end)).await.map_err(Fallback::of),
            (None, None) => Err(Fallback::NoRoads),
        };
        route.map_or_else(
            |fallback| {
                let metres = start.position.distance_m(end);
                let seconds = metres / self.timings(&Pace::default())[start.profile].line_mps;
                (Route { seconds, metres, points: vec![start.position, end] }, Some(fallback))
            },
            |route| (route, None),
        )
    }

    pub fn timings(&self, pace: &Pace) -> PerProfile<Timing> {
        PerProfile::from_fn(|profile| pace.timing(profile, self.source(profile).usual_line_mps(profile)))
    }
}

/// A rider as it was last seen.
pub fn start_of(rider: &Rider, settings: &Settings) -> Start {
    moving_start(rider.position, rider.readings, settings.profile_of(rider.traits.vehicle()))
}

/// A start that is moving, if the phone's speed says so, or if it gives a heading and no speed.
pub fn moving_start(position: Position, readings: Readings, profile: Profile) -> Start {
    let is_moving = readings.speed_mps.map_or(readings.heading_deg.is_some(), |speed_mps| speed_mps >= MOVING_MPS);
    let motion = if is_moving { Motion::Moving { heading_deg: readings.heading_deg } } else { Motion::Still };
    Start { position, motion, profile }
}
