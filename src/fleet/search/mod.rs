//! Exact nearest-first search.
//!
//! `COUNT` does not shorten a `GEOSEARCH`: only a small radius does. So a circle starts from the radius that lately
//! sufficed nearby, and widens until it has enough. One that would hold Redis for long goes by [`tiles`] instead.

mod probe;
mod query;
mod radii;
mod rare;
mod tiles;

use std::sync::LazyLock;

pub(super) use self::probe::{PROBES_PER_CALL, Probe};
pub use self::query::{Filter, Found, Region, Search};
use self::{probe::Shape, radii::Neighbourhood};
use super::Fleet;
use crate::store::Result;

/// Larger circles can cross a pole, where `GEOSEARCH` misses members.
pub const MAX_RADIUS_M: f64 = 200_000.0;
/// The most riders that one command returns from one set.
const MAX_COUNT: usize = 1_500;

static WIDENINGS: LazyLock<metrics::Counter> = LazyLock::new(|| metrics::counter!("nearhand_search_widenings_total"));

impl Fleet {
    /// The live riders that match, nearest first.
    pub async fn search(&self, search: &Search) -> Result<Vec<Found>> {
        let neighbourhood = matches!(search.region, Region::Circle { .. }).then(|| Neighbourhood::of(&self.id, search));
        let found = match self.widen(search, neighbourhood.as_ref().map_or(0.0, Neighbourhood::first_radius_m)).await? {
            Some(found) => found,
            // Rare paths are boxed, here and below, or every search would carry room for them and copy it about.
            None => Box::pin(self.search_widely(search)).await?,
        };
        neighbourhood.inspect(|neighbourhood| neighbourhood.learn(search, &found));
        Ok(found)
    }

    async fn search_widely(&self, search: &Search) -> Result<Vec<Found>> {
        match self.search_rare(search).await? {
            Some(found) => Ok(found),
            None => self.search_tiles(search).await,
        }
    }

    /// `None` if no short `GEOSEARCH` can settle it.
    async fn widen(&self, search: &Search, mut radius_m: f64) -> Result<Option<Vec<Found>>> {
        let Search { region, limit, filter } = search;
        let mut count = if filter.looks_at_traits() { MAX_COUNT } else { limit + filter.exclude.len() };
        while count <= MAX_COUNT {
            let Some((shape, is_whole)) = Shape::within(region, radius_m) else { break };
            let probe = Probe { centre: region.centre(), shape, count, statuses: filter.statuses() };
            let Some(sets) = self.probe(probe).await? else { break };

            // Beyond the last member of a set that filled its count, there may be others that Redis left out.
            let mut horizon_m = f64::INFINITY;
            let mut found = Vec::with_capacity(*limit);
            let mut occupied = 0;
            for set in &sets {
                let (mut members, mut farthest_m) = (0, 0.0_f64);
                for rider in self.riders_in(set) {
                    let candidate = search.measure(rider?);
                    (members, farthest_m) = (members + 1, farthest_m.max(candidate.distance_m));
                    found.extend(search.accepts(&candidate).then_some(candidate));
                }
                if members == count {
                    horizon_m = horizon_m.min(farthest_m);
                }
                occupied += usize::from(members > 0);
            }
            if occupied > 1 {
                // A rider whose status changes between two commands is in both replies.
                let mut listed = foldhash::HashSet::default();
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
