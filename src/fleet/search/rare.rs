//! A search for a vehicle or a tag that few riders have, which reads those riders and no others.

use super::{Found, Search};
use crate::{
    fleet::{Reader, copies::CommonTraits},
    ids::{self, Tag},
    store::{Error, Result, keys::FleetKey},
};

/// `None` unless the search asks for something rare.
pub async fn find(reader: &Reader, common: &CommonTraits, search: &Search) -> Result<Option<Vec<Found>>> {
    let traits: Vec<&Tag> = search.filter.vehicle.iter().chain(&search.filter.tags).collect();
    let entries = reader.fields::<String>(FleetKey::Traits, &traits).await?.into_iter().map(Option::unwrap_or_default);
    let lists = traits.iter().zip(entries).filter(|(name, entry)| !common.is_common(name, entry));
    let Some(shortest) = lists.map(|(_, list)| list).min_by_key(String::len) else { return Ok(None) };

    let riders = reader.online(&ids::split(&shortest).map_err(Error::malformed)?).await?.into_iter();
    let of_status = riders.filter(|rider| search.filter.statuses().contains(&rider.status));
    let mut found = of_status.map(|rider| search.measure(rider)).filter(|found| search.accepts(found)).collect();
    Found::keep_nearest(&mut found, search.limit);
    Ok(Some(found))
}
