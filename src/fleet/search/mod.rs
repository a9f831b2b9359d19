//! Exact nearest-first search.
//!
//! `COUNT` does not shorten a `GEOSEARCH`: only a small radius does. So a circle starts from the radius that lately
//! sufficed nearby, and widens until it has enough. One that would hold Redis for long goes by [`tiles`] instead.

mod probe;
mod query;
mod radii;
mod ranges;
mod rare;
mod tiles;

use std::sync::{Arc, LazyLock};

use foldhash::HashSetExt;

pub use self::query::{Filter, Found, Region, Search};
pub(super) use self::tiles::count_in_cells;
use self::{
    probe::{Members, Probe, Prober, Shape},
    radii::Neighbourhood,
};
use super::{Reader, copies::CommonTraits};
use crate::{ids::FleetId, store::Result};

/// Larger circles can cross a pole, where `GEOSEARCH` misses members.
pub const MAX_RADIUS_M: f64 = 200_000.0;
/// The most riders that one command returns from one set.
const MAX_COUNT: usize = 1_500;

static WIDENINGS: LazyLock<metrics::Counter> = LazyLock::new(|| metrics::counter!("nearhand_search_widenings_total"));

pub struct Searcher {
    fleet: FleetId,
    reader: Reader,
    prober: Prober,
    common_traits: Arc<CommonTraits>,
}

/// How much of Redis a search may read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Effort {
    /// No more than a few hundred riders beyond its limit.
    Small,
    Unbounded,
}

impl Searcher {
    pub(super) fn new(fleet: FleetId, reader: Reader, common_traits: Arc<CommonTraits>) -> Self {
        Self { fleet, prober: Prober::new(reader.clone()), reader, common_traits }
    }

    /// The live riders that match, nearest first.
    pub async fn find(&self, search: &Search) -> Result<Vec<Found>> {
        Ok(self.find_with(Effort::Unbounded, search).await?.unwrap_or_default())
    }

    /// The same, or `None` if the search filters by a vehicle or tags and may have to read most riders in range.
    pub async fn find_if_quick(&self, search: &Search) -> Result<Option<Vec<Found>>> {
        self.find_with(if search.filter.looks_at_traits() { Effort::Small } else { Effort::Unbounded }, search).await
    }

    async fn find_with(&self, effort: Effort, search: &Search) -> Result<Option<Vec<Found>>> {
        let is_circle = matches!(search.region, Region::Circle { .. });
        let neighbourhood = is_circle.then(|| Neighbourhood::of(&self.fleet, search));
        let first_radius_m = neighbourhood.as_ref().map_or(0.0, Neighbourhood::first_radius_m);
        let found = match self.widen(effort, search, first_radius_m).await? {
            Some(found) => Some(found),
            // Rare paths are boxed, here and below, or every search would carry room for them and copy it about.
            None => Box::pin(self.find_widely(effort, search)).await?,
        };
        if let (Some(neighbourhood), Some(found)) = (neighbourhood, &found) {
            neighbourhood.learn(search, found);
        }
        Ok(found)
    }

    async fn find_widely(&self, effort: Effort, search: &Search) -> Result<Option<Vec<Found>>> {
        match rare::find(&self.reader, &self.common_traits, search).await? {
            None if effort == Effort::Unbounded => tiles::find(&self.reader, search).await.map(Some),
            found => Ok(found),
        }
    }

    /// `None` if no short `GEOSEARCH` can settle it.
    async fn widen(&self, effort: Effort, search: &Search, mut radius_m: f64) -> Result<Option<Vec<Found>>> {
        let Search { region, limit, filter } = search;
        let unfiltered_count = limit + filter.exclude.len();
        let mut count =
            if filter.looks_at_traits() { unfiltered_count.max(probe::SMALL_COUNT) } else { unfiltered_count };
        let max_count = if effort == Effort::Small { count.min(MAX_COUNT) } else { MAX_COUNT };
        while count <= max_count {
            let Some((shape, is_whole)) = Shape::within(region, radius_m) else { break };
            let probe = Probe { centre: region.centre(), shape, count, statuses: filter.statuses() };
            let Some(Members { lists, cut_at }) = self.prober.probe(probe).await? else { break };

            // Beyond the last member of a set that filled its count, there may be others that Redis left out.
            let mut horizon_m = f64::INFINITY;
            let mut found = Vec::with_capacity(*limit);
            let mut occupied = 0;
            for list in &lists {
                let (mut members, mut farthest_m) = (0, 0.0_f64);
                for rider in self.reader.riders_in(list) {
                    let candidate = search.measure(rider?);
                    (members, farthest_m) = (members + 1, farthest_m.max(candidate.distance_m));
                    found.extend(search.accepts(&candidate).then_some(candidate));
                }
                if Some(members) == cut_at {
                    horizon_m = horizon_m.min(farthest_m);
                }
                occupied += usize::from(members > 0);
            }
            if occupied > 1 {
                // A rider who moves or changes status between two commands can be in both replies.
                let mut listed = foldhash::HashSet::with_capacity(found.len());
                found.retain(|candidate: &Found| listed.insert(candidate.rider.id.clone()));
            }
            found.retain(|candidate| candidate.distance_m <= horizon_m);

            let was_cut = horizon_m.is_finite();
            if found.len() >= *limit || (is_whole && !was_cut) {
                Found::keep_nearest(&mut found, *limit);
                return Ok(Some(found));
            }
            WIDENINGS.increment(1);
            if was_cut {
                count = if count == MAX_COUNT { usize::MAX } else { MAX_COUNT.min(count * 4) };
            } else {
                radius_m *= radii::growth(found.len(), *limit);
            }
        }
        Ok(None)
    }
}
