//! The fleets of a deployment, held in memory so that no ping or search needs SQL.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use arc_swap::ArcSwap;
use tokio::sync::Mutex;

use super::{Fleet, Settings};
use crate::{
    events::EventHub,
    ids::FleetId,
    spatial::SharedZones,
    store::{Error, Result, Sql, deployment::Deployment, json},
};

pub struct Fleets {
    pub(super) deployment: Deployment,
    zones: SharedZones,
    hub: Arc<EventHub>,
    known: ArcSwap<BTreeMap<FleetId, Arc<Fleet>>>,
    /// The highest version loaded. Locked during a refresh.
    version: Mutex<i64>,
}

impl Fleets {
    pub fn new(deployment: Deployment, zones: SharedZones) -> Self {
        let hub = EventHub::new(deployment.redis().clone());
        Self { deployment, zones, hub, known: ArcSwap::default(), version: Mutex::new(0) }
    }

    pub fn event_hub(&self) -> &EventHub {
        &self.hub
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

    /// Creates a fleet or changes its settings, unless `change` refuses. That is given the present settings, if any.
    /// The fleet is ready to search when this returns.
    pub async fn put<Refusal>(
        &self,
        id: &FleetId,
        change: impl FnOnce(Option<&Settings>) -> Result<Settings, Refusal>,
    ) -> Result<Result<Settings, Refusal>> {
        let mut transaction = self.deployment.sql().begin().await?;
        // This also keeps other writers out until the commit.
        let version = transaction.next("fleets").await?;
        let select = sqlx::query_as("SELECT settings, removal FROM fleets WHERE id = $1").bind(id.as_str());
        let before = match select.fetch_optional(&mut *transaction).await? {
            Some::<(String, Option<String>)>((settings, None)) => Some(settings),
            Some((_, Some(removal))) if removal == "deleting" => return Err(Error::FleetDeleted),
            _ => None,
        };
        let before = before.map(|stored| Settings::from_stored(id, &stored));
        let settings = match change(before.as_ref()) {
            Ok(settings) => settings,
            refused => return Ok(refused),
        };
        let stored = json(&settings);
        let upsert = "INSERT INTO fleets (id, version, scheduled_version, settings) VALUES ($1, $2, $2, $3)
                      ON CONFLICT (id) DO UPDATE SET version = excluded.version, settings = excluded.settings,
                          removal = NULL";
        sqlx::query(upsert).bind(id.as_str()).bind(version).bind(stored).execute(&mut *transaction).await?;
        transaction.commit().await?;
        self.refresh().await?;
        let fleet = self.get(id).await?.ok_or(Error::FleetDeleted)?;
        fleet.rebuilder.make_ready().await.map(|()| Ok(settings))
    }

    /// Loads the fleets that have changed.
    pub async fn refresh(&self) -> Result<()> {
        let mut version = self.version.lock().await;
        let select =
            sqlx::query_as("SELECT id, version, settings, removal FROM fleets WHERE version > $1 ORDER BY version");
        let rows: Vec<(String, i64, String, Option<String>)> =
            select.bind(*version).fetch_all(self.deployment.sql().pool()).await?;
        let Some(&(_, latest, ..)) = rows.last() else { return Ok(()) };
        let mut known = BTreeMap::clone(&self.known.load());
        for (id, _, settings, removal) in rows {
            let Ok(id) = id.parse::<FleetId>() else {
                tracing::warn!(id, "a fleet with an unusable id is left out");
                continue;
            };
            let settings = Settings::from_stored(&id, &settings);
            if removal.is_some() {
                known.remove(&id).inspect(|fleet| fleet.deleted.cancel());
            } else if let Some(fleet) = known.get(&id) {
                fleet.settings.replace(settings);
            } else {
                let fleet =
                    Fleet::new(id.clone(), settings, &self.deployment, self.zones.clone(), Arc::clone(&self.hub));
                known.insert(id, Arc::new(fleet));
            }
        }
        self.known.store(Arc::new(known));
        *version = latest;
        Ok(())
    }
}
