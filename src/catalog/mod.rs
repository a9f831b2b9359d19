//! Restaurants and zones. SQL holds them; a read by id goes through the cache, and a list through an index in memory.

mod follow;
mod indexing;
mod log;
mod origin;
mod records;
mod restaurant_index;
mod tables;

use std::{sync::Arc, time::Duration};

use parking_lot::RwLock;
use serde::Deserialize;
use tokio::sync::Mutex;
use utoipa::ToSchema;

use self::{follow::Progress, log::Log, origin::CatalogOrigin, restaurant_index::RestaurantIndex, tables::Tables};
pub use self::{
    records::{Restaurant, RestaurantFields, ZoneFields, ZoneRecord},
    restaurant_index::{Listed, RestaurantQuery, SortKey},
};
use crate::{
    cache::{Cache, Limits, Read},
    ids::RestaurantId,
    spatial::{SharedZones, Zone},
    store::{Redis, Result, Sql, relay::Topic},
};

/// The topic under which the triggers record changes. No fleet can have this name.
pub const TOPIC: &str = ":catalog";
/// How long a purge waits for this instance's lists. A large table goes on reloading in the background.
const RELOAD_WAIT: Duration = Duration::from_secs(1);

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Deserialize,
    ToSchema,
    clap::ValueEnum,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[schema(as = Namespace)]
pub enum Kind {
    #[strum(serialize = "restaurant")]
    Restaurants,
    #[strum(serialize = "zone")]
    Zones,
}

impl Kind {
    /// How the log, change rows and cache keys spell it.
    pub fn singular(self) -> &'static str {
        self.into()
    }
}

fn cache_key(kind: &str, id: &str) -> String {
    [kind, ":", id].concat()
}

pub struct Catalog {
    sql: Sql,
    tables: Tables,
    log: Arc<Log>,
    cache: Arc<Cache>,
    changes: Topic,
    restaurants: RwLock<RestaurantIndex>,
    zones: SharedZones,
    /// Writers wait for each other in SQL anyway. Waiting here, they hold one connection between them.
    writing: Mutex<()>,
    /// Locked while the indexes catch up with the log.
    progress: Mutex<Progress>,
}

impl Catalog {
    pub fn new(redis: Redis, sql: Sql, zones: SharedZones) -> Self {
        let tables = Tables::new(sql.clone());
        let log = Arc::new(Log::new(sql.clone()));
        let origin = CatalogOrigin { tables: tables.clone(), log: Arc::clone(&log) };
        Self {
            cache: Cache::new(redis, Arc::new(origin), Limits::default()),
            changes: Topic::new(sql.clone(), TOPIC),
            restaurants: RwLock::default(),
            writing: Mutex::default(),
            progress: Mutex::default(),
            sql,
            tables,
            log,
            zones,
        }
    }

    pub fn cache(&self) -> &Arc<Cache> {
        &self.cache
    }

    /// A restaurant or a zone, as JSON.
    pub async fn read(&self, kind: Kind, id: &str) -> Result<Read> {
        self.cache.get(&cache_key(kind.singular(), id)).await
    }

    /// Straight from SQL, for decisions that a cached value must not make.
    pub async fn current_restaurant(&self, id: &RestaurantId) -> Result<Option<Restaurant>> {
        self.tables.restaurants(&[id.as_str()]).await?.pop().transpose()
    }

    /// As lists have it, which is from memory.
    pub fn listed_restaurant(&self, id: &RestaurantId) -> Option<Restaurant> {
        self.restaurants.read().get(id).cloned()
    }

    pub fn find_restaurants(&self, query: &RestaurantQuery) -> Vec<Listed> {
        let delivering = query
            .point
            .filter(|_| query.delivers)
            .map(|point| self.zones.read().covering(point).iter().map(|zone| zone.id.clone()).collect::<Vec<_>>());
        let index = self.restaurants.read();
        let find = || index.find(query, delivering.as_deref());
        if index.is_large() { tokio::task::block_in_place(find) } else { find() }
    }

    /// Creates or replaces them all, or none.
    pub async fn put_restaurants(&self, restaurants: &[Restaurant]) -> Result<()> {
        self.write(self.tables.put_restaurants(restaurants)).await
    }

    pub async fn set_open(&self, id: &RestaurantId, is_open: bool) -> Result<()> {
        self.write(self.tables.set_open(id.as_str(), is_open)).await
    }

    pub async fn put_zones(&self, zones: &[Zone]) -> Result<()> {
        self.write(self.tables.put_zones(zones)).await
    }

    /// Returns whether there was such a row.
    pub async fn delete(&self, kind: Kind, id: &str) -> Result<bool> {
        self.write(self.tables.delete(kind, id)).await
    }

    /// Puts every cached entry of a kind out of date, without touching any, and has every instance read its table again.
    pub async fn purge(&self, kind: Kind) -> Result<()> {
        self.write(self.log.record_purge(kind)).await?;
        tokio::time::timeout(RELOAD_WAIT, self.follow()).await.unwrap_or(Ok(()))
    }

    /// For when the database has gone back in time. Cache entries, and running instances' places in the log, may then
    /// be ahead of its counter, and would pass for current. Every instance drops them once it next follows the log.
    pub async fn forget_cached_after_restore(&self) -> Result<()> {
        // It does not wait for the indexes, which may take long to reload.
        self.log.record_restore().await
    }

    /// Commits a write and makes it visible: here for certain, and elsewhere at once unless Redis is away.
    async fn write<T>(&self, statement: impl Future<Output = Result<T>>) -> Result<T> {
        let turn = self.writing.lock().await;
        let written = statement.await?;
        drop(turn);
        // If this fails the relay job tries again, and meanwhile versions keep the old entries from being used.
        drop(self.relay().await);
        self.read_log(&mut *self.progress.lock().await).await?;
        Ok(written)
    }
}
