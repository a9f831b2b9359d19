//! A search for a vehicle or a tag that few riders have, which reads those riders and no others.

use super::{Found, Search};
use crate::{
    fleet::Fleet,
    ids::{self, Tag},
    store::{Error, Result},
};

/// In place of a list that grew too long; see `traits.lua`.
const COMMON: &str = "*";

impl Fleet {
    /// `None` unless the search asks for something rare.
    pub(super) async fn search_rare(&self, search: &Search) -> Result<Option<Vec<Found>>> {
        let traits: Vec<&Tag> = search.filter.vehicle.iter().chain(&search.filter.tags).collect();
        let lists =
            self.read_fields::<String>(self.keys.traits(), &traits).await?.into_iter().map(Option::unwrap_or_default);
        let Some(shortest) = lists.filter(|list| list != COMMON).min_by_key(String::len) else { return Ok(None) };
        let _turn = self.bulk.acquire().await;
        let riders = self.lookup(&ids::split(&shortest).map_err(Error::malformed)?).await?.into_iter();
        let of_status = riders.filter(|rider| search.filter.statuses().contains(&rider.status));
        let mut found = of_status.map(|rider| search.measure(rider)).filter(|found| search.accepts(found)).collect();
        Found::keep_nearest(&mut found, search.limit);
        Ok(Some(found))
    }
}
