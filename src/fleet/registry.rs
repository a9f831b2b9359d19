//! The fleets of a deployment, held in memory so that no ping or search needs SQL.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use arc_swap::ArcSwap;
use tokio::sync::Mutex;

use super::{Fleet, Settings};
use crate::{
    ids::FleetId,
    spatial::SharedZones,
    store::{Error, Redis, Result, Sql, json},
};

pub struct Fleets {
    redis: Redis,
    sql: Sql,
    zones: SharedZones,
    known: ArcSwap<BTreeMap<FleetId, Arc<Fleet>>>,
    /// The highest version loaded. Locked during a refresh.
    version: Mutex<i64>,
}

impl Fleets {
    pub fn new(redis: Redis, sql: Sql, zones: SharedZones) -> Self {
        Self { redis, sql, zones, known: ArcSwap::default(), version: Mutex::new(0) }
    }

    pub async fn get(&self, id: &FleetId) -> Result<Option<Arc<Fleet>>> {
        if let Some(fleet) = self.known.load().get(id) {
            return Ok(Some(Arc::clone(fleet)));
        }
        // Another instance may have created it a moment ago.
        Box::pin(Sql::within(Duration::from_secs(2), self.refresh())).await?;
        Ok(self.known.load().get(id).cloned())
    }

    /// In the order of their ids.
    pub fn all(&self) -> Vec<Arc<Fleet>> {
        self.known.load().values().cloned().collect()
    }

    /// Creates a fleet or replaces its settings. It is ready to search when this returns.
    pub async fn put(&self, id: &FleetId, settings: &Settings) -> Result<()> {
        let mut transaction = self.sql.begin().await?;
        let version = transaction.next("fleets").await?;
        let upsert = "INSERT INTO fleets (id, version, settings) VALUES ($1, $2, $3)
                      ON CONFLICT (id) DO UPDATE SET version = excluded.version, settings = excluded.settings";
        sqlx::query(upsert).bind(id.as_str()).bind(version).bind(json(settings)).execute(&mut *transaction).await?;
        transaction.commit().await?;
        self.refresh().await?;
        let fleet = self.get(id).await?.ok_or_else(|| Error::malformed("a fleet vanished as it was created"))?;
        fleet.mend().await
    }

    /// Loads the fleets that have changed.
    pub async fn refresh(&self) -> Result<()> {
        let mut version = self.version.lock().await;
        let select = sqlx::query_as("SELECT id, version, settings FROM fleets WHERE version > $1 ORDER BY version");
        let rows: Vec<(String, i64, String)> = select.bind(*version).fetch_all(self.sql.pool()).await?;
        let Some(&(_, latest, _)) = rows.last() else { return Ok(()) };
        let mut known = BTreeMap::clone(&self.known.load());
        for (id, _, settings) in rows {
            let id: FleetId = id.parse().map_err(Error::malformed)?;
            let settings: Settings = serde_json::from_str(&settings).map_err(Error::malformed)?;
            if let Some(fleet) = known.get(&id) {
                fleet.settings.store(Arc::new(settings));
            } else {
                let fleet = Fleet::new(id.clone(), settings, self.redis.clone(), self.sql.clone(), self.zones.clone());
                known.insert(id, fleet);
            }
        }
        self.known.store(Arc::new(known));
        *version = latest;
        Ok(())
    }
}
