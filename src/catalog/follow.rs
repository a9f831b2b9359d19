//! How a change in SQL reaches everything that copies it, whoever made it.
//!
//! The relay deletes Redis's entries and tells every instance at once. Each instance also follows the log by itself,
//! which keeps its indexes right and its cache honest even when that message is lost.

use std::{collections::BTreeMap, time::Duration};

use futures_util::{StreamExt, stream};
use jiff::Timestamp;
use strum::VariantArray;

use super::{Catalog, Kind, cache_key, log::LogEntry};
use crate::store::{Result, Sql, relay::Change};

const LOG_TIMEOUT: Duration = Duration::from_secs(5);
const PAGE: usize = 500;
const WARM_KEYS: usize = 64;

/// How far this instance has followed the log. Every step is saved here, so a caller may stop waiting at any point.
pub struct Progress {
    last_read: LogEntry,
    /// Tables to read whole, at start and after a purge, since the log lacks rows written with triggers off.
    reloads: BTreeMap<Kind, Reload>,
    /// Until then nothing is served, so a change can be left to a reload that has yet to begin.
    has_loaded: bool,
}

enum Reload {
    NotBegun,
    IdsLeft(Vec<String>),
}

impl Default for Progress {
    fn default() -> Self {
        let reloads = Kind::VARIANTS.iter().map(|&kind| (kind, Reload::NotBegun)).collect();
        Self { last_read: LogEntry::default(), reloads, has_loaded: false }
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

    /// Brings the indexes up to date. A reload goes a page at a time, so that it holds up no other change.
    pub async fn follow(&self) -> Result<()> {
        loop {
            let mut progress = self.progress.lock().await;
            self.read_log(&mut progress).await?;
            if progress.reloads.is_empty() {
                progress.has_loaded = true;
                return Ok(());
            }
            self.advance_reload(&mut progress.reloads).await?;
        }
    }

    pub(super) async fn read_log(&self, progress: &mut Progress) -> Result<()> {
        loop {
            let page = Sql::within(LOG_TIMEOUT, self.log.after(&progress.last_read, PAGE)).await?;
            self.apply(&page, progress).await?;
            if page.len() < PAGE {
                return Ok(());
            }
        }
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
                progress.reloads.insert(kind, Reload::NotBegun);
            }
            let ids: Vec<&str> = entries.map(|entry| entry.id.as_str()).collect();
            let is_left_to_reload =
                !progress.has_loaded && matches!(progress.reloads.get(&kind), Some(Reload::NotBegun));
            if !ids.is_empty() && !is_left_to_reload {
                self.reindex(kind, &ids).await?;
            }
        }
        progress.last_read.clone_from(last);
        Ok(())
    }

    async fn advance_reload(&self, reloads: &mut BTreeMap<Kind, Reload>) -> Result<()> {
        let Some((&kind, reload)) = reloads.iter_mut().next() else { return Ok(()) };
        match reload {
            Reload::NotBegun => *reload = Reload::IdsLeft(self.all_ids(kind).await?),
            Reload::IdsLeft(ids) if ids.is_empty() => drop(reloads.remove(&kind)),
            Reload::IdsLeft(ids) => {
                let page_start = ids.len().saturating_sub(PAGE);
                let page: Vec<&str> = ids[page_start..].iter().map(String::as_str).collect();
                self.reindex(kind, &page).await?;
                ids.truncate(page_start);
            }
        }
        Ok(())
    }

    /// Loads the indexes, and fills the cache with the rows that changed last.
    pub async fn warm_up(&self) -> Result<()> {
        self.follow().await?;
        let keys = stream::iter(self.log.latest_keys(WARM_KEYS).await?);
        keys.for_each_concurrent(4, async |key| drop(self.cache.get(&key).await)).await;
        Ok(())
    }
}
