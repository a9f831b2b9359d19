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
        let online = self.reader.readiness.online_among(search.filter.statuses());
        let neighbourhood = is_circle.then(|| Neighbourhood::of(&self.fleet, search, online));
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
        let mut may_be_rare = filter.vehicle.is_some() || !filter.tags.is_empty();
        while count <= max_count {
            let Some((shape, is_whole)) = Shape::within(region, radius_m) else { break };
            let probe = Probe { centre: region.centre(), shape, count, statuses: filter.statuses() };
            let Some(members) = self.prober.probe(probe).await? else { break };
            let Matches { mut found, was_cut } = self.matches_among(&members, search)?;
            if found.len() >= *limit || (is_whole && !was_cut) {
                Found::keep_nearest(&mut found, *limit);
                return Ok(Some(found));
            }
            if found.is_empty() && std::mem::take(&mut may_be_rare) {
                let holders = Box::pin(rare::find(&self.reader, &self.common_traits, search)).await?;
                if holders.is_some() {
                    return Ok(holders);
                }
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

    fn matches_among(&self, Members { lists, cut_at }: &Members, search: &Search) -> Result<Matches> {
        // Beyond the last member of a set that filled its count, there may be others that Redis left out.
        let mut horizon_m = f64::INFINITY;
        let mut found = Vec::with_capacity(search.limit);
        let mut occupied = 0;
        for list in lists {
            let riders = self.reader.riders_in(list);
            let is_cut = Some(riders.len()) == *cut_at;
            occupied += usize::from(riders.len() > 0);
            let mut farthest_m = 0.0_f64;
            for rider in riders {
                let rider = rider?;
                let may_accept = search.may_accept(&rider);
                // Measuring is slow, so it is left to those whose distance matters.
                if !may_accept && !is_cut {
                    continue;
                }
                let candidate = search.measure(rider);
                farthest_m = farthest_m.max(candidate.distance_m);
                if may_accept && search.accepts_place(&candidate) {
                    found.push(candidate);
                }
            }
            if is_cut {
                horizon_m = horizon_m.min(farthest_m);
            }
        }
        if occupied > 1 {
            Found::drop_repeats(&mut found);
        }
        let was_cut = horizon_m.is_finite();
        if was_cut {
            found.retain(|candidate| candidate.distance_m <= horizon_m);
        }
        Ok(Matches { found, was_cut })
    }
}

/// What one probe has settled.
struct Matches {
    /// No nearer rider is missing from these.
    found: Vec<Found>,
    /// Whether the probe's shape holds more members than it returned.
    was_cut: bool,
}
