//! How a change in SQL reaches everything that copies it, whoever made it.
//!
//! The relay deletes Redis's entries and tells every instance at once. Each instance also follows the log by itself,
//! which keeps its indexes right and its cache honest even when that message is lost.

use std::{sync::PoisonError, time::Duration};

use futures_util::{StreamExt, stream};
use jiff::Timestamp;

use super::{Catalog, Kind, cache_key, tables::LogCursor};
use crate::store::{Result, Sql, relay::Change};

const PAGE: usize = 500;
/// A page of the largest zones takes a while to read.
const PAGE_TIMEOUT: Duration = Duration::from_mins(1);
const WARM_KEYS: usize = 64;

impl Catalog {
    /// Returns once Redis has been cleared of every change committed so far.
    pub async fn relay(&self) -> Result<()> {
        self.changes.drain(|changes| self.invalidate(changes)).await
    }

    async fn invalidate(&self, changes: Vec<Change>) -> Result<()> {
        let split = changes.iter().filter_map(|change| Some((&change.kind, change.payload.split_once(' ')?)));
        let (keys, times): (Vec<_>, Vec<_>) = split.map(|(kind, (at_ms, id))| (cache_key(kind, id), at_ms)).unzip();
        self.cache.invalidate(&keys).await?;
        let (now_ms, lag) =
            (Timestamp::now().as_millisecond(), metrics::histogram!("nearhand_cache_invalidation_lag_seconds"));
        for at_ms in times.iter().filter_map(|at_ms| at_ms.parse::<i64>().ok()) {
            lag.record((now_ms - at_ms).max(0) as f64 / 1000.0);
        }
        Ok(())
    }

    /// Brings the indexes up to date with the log.
    pub async fn follow(&self) -> Result<()> {
        let mut followed = self.followed.lock().await;
        loop {
            let page = Sql::within(Duration::from_secs(5), self.tables.log_after(&followed, PAGE)).await?;
            let Some(last) = page.last() else { return Ok(()) };
            for (version, kind, id) in &page {
                let key = cache_key(kind, id);
                // In this order, so that a read in between finds Redis's old entry invalid.
                self.tables.note_change(&key, *version);
                if id.is_empty() { self.cache.forget_all() } else { self.cache.forget(&key) }
            }
            Sql::within(PAGE_TIMEOUT, self.index(&page)).await?;
            followed.clone_from(last);
            if page.len() < PAGE {
                return Ok(());
            }
        }
    }

    async fn index(&self, page: &[LogCursor]) -> Result<()> {
        let ids = |kind: Kind| -> Vec<&str> {
            page.iter().filter(|row| row.1 == kind.singular()).map(|row| row.2.as_str()).collect()
        };
        let (restaurant_ids, zone_ids) = (ids(Kind::Restaurants), ids(Kind::Zones));
        if !restaurant_ids.is_empty() {
            let restaurants = usable(self.tables.restaurants(&restaurant_ids).await?);
            let mut index = self.restaurants.write().unwrap_or_else(PoisonError::into_inner);
            for id in restaurant_ids {
                index.remove(id);
            }
            restaurants.for_each(|restaurant| index.insert(restaurant));
        }
        if !zone_ids.is_empty() {
            let zones = usable(self.tables.zones(&zone_ids).await?);
            let mut index = self.zones.write();
            for id in zone_ids {
                index.remove(id);
            }
            zones.for_each(|zone| index.insert(zone));
        }
        Ok(())
    }

    /// Loads the indexes, and fills the cache with the rows that changed last.
    pub async fn warm_up(&self) -> Result<()> {
        self.follow().await?;
        let keys = stream::iter(self.tables.latest_keys(WARM_KEYS).await?);
        keys.for_each_concurrent(4, async |key| drop(self.cache.get(&key).await)).await;
        Ok(())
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
