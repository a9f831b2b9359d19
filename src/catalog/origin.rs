//! What the cache loads for a key, and how long that stays fresh.

use std::{sync::Arc, time::Duration};

use futures_util::future::BoxFuture;
use jiff::Timestamp;
use serde_json::value::{RawValue, to_raw_value};
use strum::VariantArray;

use super::{Kind, ZoneRecord, log::Log, tables::Tables};
use crate::{
    cache::{Loaded, Origin},
    store::{Error, Result},
};

/// A row that changed lately may well change again: it stays fresh for as long as it has been unchanged, or for this.
const SHORTEST_FRESH: Duration = Duration::from_secs(15);
/// The length of a database outage that cached reads ride out.
const STALE_FOR: Duration = Duration::from_hours(1);
const MISSING_FOR: Duration = Duration::from_secs(5);

pub struct CatalogOrigin {
    pub tables: Tables,
    pub log: Arc<Log>,
}

fn longest_fresh(kind: Kind) -> Duration {
    match kind {
        Kind::Restaurants => Duration::from_mins(5),
        // Zones seldom change, and cost more to load.
        Kind::Zones => Duration::from_mins(30),
    }
}

fn split_key(key: &str) -> Option<(Kind, &str)> {
    let (singular, id) = key.split_once(':')?;
    Kind::VARIANTS.iter().find(|kind| kind.singular() == singular).map(|kind| (*kind, id))
}

impl CatalogOrigin {
    async fn load_key(&self, key: &str) -> Result<Loaded> {
        let (kind, id) = split_key(key).ok_or_else(|| Error::malformed("a cache key is not the catalog's"))?;
        let (version, changed_at_ms) = self.log.version_and_change_time(kind, id).await?;
        let Some(value) = self.row_as_json(kind, id).await? else {
            return Ok(Loaded { value: None, version, fresh_for: MISSING_FOR, stale_for: Duration::ZERO });
        };
        let unchanged_ms = Timestamp::now().as_millisecond() - changed_at_ms.unwrap_or(0);
        let unchanged_for = Duration::from_millis(unchanged_ms.max(0) as u64);
        let fresh_for = unchanged_for.clamp(SHORTEST_FRESH, longest_fresh(kind));
        Ok(Loaded { value: Some(value), version, fresh_for, stale_for: STALE_FOR })
    }

    async fn row_as_json(&self, kind: Kind, id: &str) -> Result<Option<Box<RawValue>>> {
        let json = match kind {
            Kind::Restaurants => {
                let restaurant = self.tables.restaurants(&[id]).await?.pop().transpose()?;
                restaurant.map(|restaurant| to_raw_value(&restaurant))
            }
            Kind::Zones => {
                let zone = self.tables.zones(&[id]).await?.pop().transpose()?;
                zone.map(|zone| to_raw_value(&ZoneRecord::of(&zone, true)))
            }
        };
        json.transpose().map_err(Error::malformed)
    }
}

impl Origin for CatalogOrigin {
    fn load<'a>(&'a self, key: &'a str) -> BoxFuture<'a, Result<Loaded>> {
        Box::pin(self.load_key(key))
    }

    fn oldest_valid_version(&self, key: &str) -> i64 {
        split_key(key).map_or(0, |(kind, id)| self.log.last_change(kind, id))
    }
}
