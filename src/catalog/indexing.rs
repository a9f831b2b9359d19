//! Reads rows from SQL into the indexes that lists come from.

use std::{collections::HashSet, time::Duration};

use super::{Catalog, Kind};
use crate::store::{Result, Sql};

/// A page of the largest zones takes a while to read.
const READ_TIMEOUT: Duration = Duration::from_mins(1);

impl Catalog {
    /// Every id that is in a kind's table or in its index. Reindexing them all makes the two equal.
    pub(super) async fn all_ids(&self, kind: Kind) -> Result<Vec<String>> {
        let mut ids = self.read_rows(self.tables.ids(kind)).await?;
        match kind {
            Kind::Restaurants => ids.extend(self.restaurants.read().ids().map(ToString::to_string)),
            Kind::Zones => ids.extend(self.zones.read().after("").map(|zone| zone.id.to_string())),
        }
        ids.sort_unstable();
        ids.dedup();
        Ok(ids)
    }

    /// Reads these rows into their index, and takes out those that are gone.
    pub(super) async fn reindex(&self, kind: Kind, ids: &[&str]) -> Result<()> {
        let mut gone: HashSet<&str> = ids.iter().copied().collect();
        match kind {
            Kind::Restaurants => {
                let restaurants = self.read_rows(self.tables.restaurants(ids)).await?;
                let mut index = self.restaurants.write();
                for restaurant in usable(restaurants) {
                    gone.remove(restaurant.id.as_str());
                    index.insert(restaurant);
                }
                for id in gone {
                    index.remove(id);
                }
            }
            Kind::Zones => {
                let zones = self.read_rows(self.tables.zones(ids)).await?;
                let mut index = self.zones.write();
                for zone in usable(zones) {
                    gone.remove(zone.id.as_str());
                    index.insert(zone);
                }
                for id in gone {
                    index.remove(id);
                }
            }
        }
        Ok(())
    }

    async fn read_rows<T>(&self, read: impl Future<Output = Result<T>>) -> Result<T> {
        self.sql.until_failover(Sql::within(READ_TIMEOUT, read)).await
    }
}

/// One bad row, written by another program, must not hold up the rest.
fn usable<T>(rows: Vec<Result<T>>) -> impl Iterator<Item = T> {
    rows.into_iter().filter_map(|row| {
        row.inspect_err(|error| {
            metrics::counter!("nearhand_catalog_unusable_rows_total").increment(1);
            tracing::warn!(%error, "a catalog row is left out of lists");
        })
        .ok()
    })
}
