//! Nearest riders, and riders in a viewport.

mod filters;
mod found_rider;
pub mod nearest;
pub mod viewport;

use std::{collections::BTreeSet, sync::Arc};

use futures_util::future::try_join_all;

use self::found_rider::FoundRider;
pub use self::found_rider::{FixView, shown_m};
use crate::{
    api::http::{access::FleetStaff, problem::Result},
    app::App,
    fleet::{Fleet, Found, Search},
    ids::FleetId,
};

/// The fleet in the path and those in `also`, once each.
async fn fleets_of(app: &App, FleetStaff(caller, fleet): FleetStaff, also: &[FleetId]) -> Result<Vec<Arc<Fleet>>> {
    if also.is_empty() {
        return Ok(vec![fleet]);
    }
    let ids: BTreeSet<_> = also.iter().chain([fleet.id()]).collect();
    Box::pin(try_join_all(ids.into_iter().map(|id| caller.fleet(app, id)))).await
}

/// Searches of one or more fleets.
#[derive(Default)]
struct Results(Vec<(Arc<Fleet>, Vec<Found>)>);

impl Results {
    async fn of(fleets: Vec<Arc<Fleet>>, search: &Search) -> Result<Self> {
        let found = match fleets.as_slice() {
            [only] => vec![only.search.find(search).await?],
            several => Box::pin(try_join_all(several.iter().map(|fleet| fleet.search.find(search)))).await?,
        };
        Ok(Self(fleets.into_iter().zip(found).collect()))
    }

    fn count(&self) -> usize {
        self.0.iter().map(|(_, found)| found.len()).sum()
    }

    /// The nearest `limit` of them all, and whether there were more.
    fn nearest(&self, limit: usize) -> (Vec<FoundRider<'_>>, bool) {
        let mut all: Vec<_> =
            self.0.iter().flat_map(|(fleet, found)| found.iter().map(|found| (fleet.id(), found))).collect();
        if self.0.len() > 1 {
            all.sort_by(|(_, a), (_, b)| a.nearest_first(b));
        }
        let views = all.iter().take(limit).map(|(fleet, found)| FoundRider::of(fleet, found));
        (views.collect(), all.len() > limit)
    }
}
