//! How a change in SQL reaches everything that copies it, whoever made it.
//!
//! The relay deletes Redis's entries and tells every instance at once. Each instance also follows the log by itself,
//! which keeps its indexes right and its cache honest even when that message is lost.

use std::{collections::BTreeSet, time::Duration};

use futures_util::{StreamExt, stream};
use jiff::Timestamp;
use strum::VariantArray;

use super::{Catalog, Kind, cache_key, log::LogEntry};
use crate::store::{Result, Sql, relay::Change};

const LOG_TIMEOUT: Duration = Duration::from_secs(5);
const PAGE: usize = 500;
/// A page of the largest zones takes a while to read.
const PAGE_TIMEOUT: Duration = Duration::from_mins(1);
const WARM_KEYS: usize = 64;

/// How far this instance has followed the log.
pub struct Progress {
    last_read: LogEntry,
    /// The kinds whose whole table must be read. The log lacks the rows that were written with triggers off.
    to_reload: BTreeSet<Kind>,
}

impl Default for Progress {
    fn default() -> Self {
        Self { last_read: LogEntry::default(), to_reload: Kind::VARIANTS.iter().copied().collect() }
    }
}

impl Catalog {
    /// Returns once Redis has been cleared of every change committed so far.
    pub async fn relay(&self) -> Result<()> {
        self.changes.drain(|changes| self.invalidate(changes)).await
    }

    async fn invalidate(&self, changes: Vec<Change>) -> Result<()> {
        let (mut keys, mut times_ms) = (Vec::new(), Vec::new());
        for change in &changes {
            // The triggers write the time of the change, a space, and the id.
            if let Some((at_ms, id)) = change.payload.split_once(' ') {
                keys.push(cache_key(&change.kind, id));
                times_ms.extend(at_ms.parse::<i64>());
            }
        }
        self.cache.invalidate(&keys).await?;
        let now_ms = Timestamp::now().as_millisecond();
        let lag = metrics::histogram!("nearhand_cache_invalidation_lag_seconds");
        for at_ms in times_ms {
            lag.record((now_ms - at_ms).max(0) as f64 / 1000.0);
        }
        Ok(())
    }

    /// Brings the indexes up to date with the log.
    pub async fn follow(&self) -> Result<()> {
        let mut progress = self.progress.lock().await;
        loop {
            let page = Sql::within(LOG_TIMEOUT, self.log.after(&progress.last_read, PAGE)).await?;
            self.apply(&page, &mut progress).await?;
            if page.len() < PAGE {
                break;
            }
        }
        // After the log, so that whatever changes during a reload is still ahead of the cursor.
        while let Some(&kind) = progress.to_reload.first() {
            self.reload(kind).await?;
            progress.to_reload.remove(&kind);
        }
        Ok(())
    }

    async fn apply(&self, page: &[LogEntry], progress: &mut Progress) -> Result<()> {
        let Some(last) = page.last() else { return Ok(()) };
        for entry in page {
            // In this order, so that a read in between finds Redis's old entry invalid.
            self.log.note_change(entry);
            if entry.is_purge() { self.cache.forget_all() } else { self.cache.forget(&entry.cache_key()) }
        }
        for &kind in Kind::VARIANTS {
            let entries = page.iter().filter(|entry| entry.kind == kind.singular());
            if entries.clone().any(LogEntry::is_purge) {
                progress.to_reload.insert(kind);
            }
            let ids: Vec<&str> = entries.map(|entry| entry.id.as_str()).collect();
            if !ids.is_empty() && !progress.to_reload.contains(&kind) {
                self.reindex(kind, &ids).await?;
            }
        }
        progress.last_read.clone_from(last);
        Ok(())
    }

    /// Makes an index equal to its table, a page at a time, so that lists are served meanwhile.
    async fn reload(&self, kind: Kind) -> Result<()> {
        let stored = self.read_page(self.tables.ids(kind)).await?;
        let indexed: Vec<String> = match kind {
            Kind::Restaurants => self.restaurants.read().ids().map(ToString::to_string).collect(),
            Kind::Zones => self.zones.read().after("").map(|zone| zone.id.to_string()).collect(),
        };
        let mut ids: Vec<&str> = stored.iter().chain(&indexed).map(String::as_str).collect();
        ids.sort_unstable();
        ids.dedup();
        for page in ids.chunks(PAGE) {
            self.reindex(kind, page).await?;
        }
        Ok(())
    }

    /// Reads these rows into their index, and takes out those that are gone.
    async fn reindex(&self, kind: Kind, ids: &[&str]) -> Result<()> {
        match kind {
            Kind::Restaurants => {
                let restaurants = self.read_page(self.tables.restaurants(ids)).await?;
                let mut index = self.restaurants.write();
                for id in ids {
                    index.remove(id);
                }
                usable(restaurants).for_each(|restaurant| index.insert(restaurant));
            }
            Kind::Zones => {
                let zones = self.read_page(self.tables.zones(ids)).await?;
                let mut index = self.zones.write();
                for id in ids {
                    index.remove(id);
                }
                usable(zones).for_each(|zone| index.insert(zone));
            }
        }
        Ok(())
    }

    async fn read_page<T>(&self, read: impl Future<Output = Result<T>>) -> Result<T> {
        self.sql.until_failover(Sql::within(PAGE_TIMEOUT, read)).await
    }

    /// Loads the indexes, and fills the cache with the rows that changed last.
    pub async fn warm_up(&self) -> Result<()> {
        self.follow().await?;
        let keys = stream::iter(self.log.latest_keys(WARM_KEYS).await?);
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
