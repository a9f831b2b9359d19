//! What has been decided about a rider. SQL holds it; Redis has a copy.

use std::{collections::BTreeMap, time::Duration};

use serde::{Deserialize, Serialize};
use sqlx::{FromRow, Row, any::AnyRow};
use utoipa::ToSchema;

use super::{Fleet, Refusal, Rider, Status, Traits, copies};
use crate::{
    events::Draft,
    ids::{RiderId, Tag},
    store::{Result, Transaction, json},
};

/// By when every instance has polled for revocations, twice over.
const REVOCATION_SPREADS: Duration = Duration::from_millis(500);

/// The status that a rider or a dispatcher can set.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum ChosenStatus {
    #[default]
    Available,
    Unavailable,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Profile {
    pub id: RiderId,
    pub(super) version: i64,
    pub chosen: ChosenStatus,
    pub traits: Traits,
    /// The offer or order that the rider holds, as JSON.
    pub dispatch: Option<String>,
    /// When it last went silent, or 0.
    pub last_seen_ms: i64,
    pub(super) changed_at_ms: i64,
    pub deleted_at_ms: Option<i64>,
}

/// The fields to change. `Some(None)` takes the vehicle away.
#[derive(Debug, Default)]
pub struct ProfileChange {
    pub status: Option<ChosenStatus>,
    pub vehicle: Option<Option<Tag>>,
    pub tags: Option<Vec<Tag>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Deletion {
    Deleted,
    Unknown,
    Busy,
}

impl Profile {
    /// A rider about whom nothing has been decided.
    pub fn blank(id: RiderId) -> Self {
        let (chosen, traits) = Default::default();
        Self { id, version: 0, chosen, traits, dispatch: None, last_seen_ms: 0, changed_at_ms: 0, deleted_at_ms: None }
    }

    pub(super) fn is_blank(&self) -> bool {
        self.status() == Status::Available && self.traits == Traits::default()
    }

    pub fn status(&self) -> Status {
        match self.chosen {
            _ if self.dispatch.is_some() => Status::Busy,
            ChosenStatus::Available => Status::Available,
            ChosenStatus::Unavailable => Status::Unavailable,
        }
    }

    /// Whether the rider exists, given a time at which it is known to have been online. A fix undoes a deletion.
    pub fn exists(&self, seen_ms: i64) -> bool {
        self.deleted_at_ms.is_none_or(|deleted_at_ms| seen_ms.max(self.last_seen_ms) > deleted_at_ms)
    }

    fn apply(&mut self, change: &ProfileChange) {
        self.chosen = change.status.unwrap_or(self.chosen);
        self.deleted_at_ms = None;
        let vehicle = change.vehicle.as_ref().map_or(self.traits.vehicle(), |new| new.as_ref().map(Tag::as_str));
        self.traits = match &change.tags {
            Some(tags) => Traits::new(vehicle, tags.iter().map(Tag::as_str)),
            None => Traits::new(vehicle, self.traits.tags()),
        };
    }
}

impl FromRow<'_, AnyRow> for Profile {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        let available = row.try_get::<&str, _>("status")? == "available";
        Ok(Self {
            id: row.try_get::<&str, _>("id")?.parse().map_err(sqlx::Error::decode)?,
            version: row.try_get("version")?,
            chosen: if available { ChosenStatus::Available } else { ChosenStatus::Unavailable },
            traits: Traits::from_stored(row.try_get("traits")?),
            dispatch: row.try_get("dispatch")?,
            last_seen_ms: row.try_get("last_seen_ms")?,
            changed_at_ms: row.try_get("changed_at_ms")?,
            deleted_at_ms: row.try_get("deleted_at_ms")?,
        })
    }
}

impl Fleet {
    /// A rider's profile, its position if it is online, and its last refused fix. `None` if there is no such rider.
    pub async fn describe(&self, id: &RiderId) -> Result<Option<(Profile, Option<Rider>, Option<Refusal>)>> {
        // Redis first: by the time that the sweep erases a rider there, SQL has its row.
        let (mut pinged, refusal) = tokio::try_join!(self.read(std::slice::from_ref(id)), self.last_refusal(id))?;
        let pinged = pinged.pop().filter(|rider| rider.seen_ms > 0);
        let select = sqlx::query_as("SELECT * FROM riders WHERE fleet = $1 AND id = $2");
        let row: Option<Profile> =
            select.bind(self.id.as_str()).bind(id.as_str()).fetch_optional(self.sql.pool()).await?;
        let exists = pinged.is_some() || refusal.is_some() || row.as_ref().is_some_and(|profile| profile.exists(0));
        let mut profile = row.unwrap_or_else(|| Profile::blank(id.clone()));
        profile.last_seen_ms = pinged.as_ref().map_or(profile.last_seen_ms, |rider| rider.seen_ms);
        Ok(exists.then(|| (profile, pinged.filter(|rider| rider.live), refusal)))
    }

    /// Applies all the changes or none, creating riders as needed.
    pub async fn change_profiles(&self, changes: &[(RiderId, ProfileChange)]) -> Result<BTreeMap<RiderId, Profile>> {
        let mut transaction = self.sql.begin().await?;
        let mut profiles = self.lock_profiles(&mut transaction, changes.iter().map(|(id, _)| id).collect()).await?;
        for (id, change) in changes {
            if let Some(profile) = profiles.get_mut(id) {
                profile.apply(change);
            }
        }
        self.save(&mut transaction, profiles.values().cloned().collect(), Vec::new()).await?;
        transaction.commit().await?;
        self.relay().await?;
        Ok(profiles)
    }

    /// Erases a rider's profile and position, unless it is busy. `revoke` stops its phone from bringing it back.
    pub async fn delete_rider(&self, id: &RiderId, revoke: impl Future<Output = Result<()>>) -> Result<Deletion> {
        let described = self.describe(id).await?;
        let is_online = described.as_ref().is_some_and(|(_, online, _)| online.is_some());
        // Withdrawn first, so that it is offered nothing while its last pings come in.
        if !self.replace_unless_busy(id, |profile| Profile { chosen: ChosenStatus::Unavailable, ..profile }).await? {
            return Ok(Deletion::Busy);
        }
        revoke.await?;
        if is_online {
            tokio::time::sleep(REVOCATION_SPREADS).await;
        }
        let deleted_at_ms = Some(self.now().as_millisecond());
        let erase = |Profile { id, version, .. }| Profile { version, deleted_at_ms, ..Profile::blank(id) };
        if !self.replace_unless_busy(id, erase).await? {
            return Ok(Deletion::Busy);
        }
        self.forget_refusal(id).await?;
        Ok(if described.is_some() { Deletion::Deleted } else { Deletion::Unknown })
    }

    async fn replace_unless_busy(&self, id: &RiderId, replace: impl FnOnce(Profile) -> Profile) -> Result<bool> {
        let mut transaction = self.sql.begin().await?;
        let profile = self.lock_profiles(&mut transaction, vec![id]).await?.remove(id);
        let Some(profile) = profile.filter(|profile| profile.dispatch.is_none()) else { return Ok(false) };
        self.save(&mut transaction, vec![replace(profile)], Vec::new()).await?;
        transaction.commit().await?;
        self.relay().await.map(|()| true)
    }

    /// Locks riders' rows until the transaction ends, creating those that are missing.
    pub async fn lock_profiles(
        &self,
        transaction: &mut Transaction,
        mut ids: Vec<&RiderId>,
    ) -> Result<BTreeMap<RiderId, Profile>> {
        if ids.is_empty() {
            return Ok(BTreeMap::new());
        }
        // Every writer locks in this order, so none can deadlock.
        ids.sort();
        ids.dedup();
        let rows: Vec<_> = ids.into_iter().map(|id| [id]).collect();
        let lock = "INSERT INTO riders (fleet, id) SELECT $2, value ->> 0 FROM {rows} WHERE true
                    ON CONFLICT (fleet, id) DO UPDATE SET version = riders.version RETURNING *";
        let lock = sqlx::query_as(self.sql.dialect(lock)).bind(json(&rows)).bind(self.id.as_str());
        let profiles: Vec<Profile> = lock.fetch_all(&mut **transaction).await?;
        Ok(profiles.into_iter().map(|profile| (profile.id.clone(), profile)).collect())
    }

    /// Writes locked profiles back, and queues their copies and `events` for [`Self::relay`].
    pub async fn save(
        &self,
        transaction: &mut Transaction,
        mut profiles: Vec<Profile>,
        events: Vec<Draft>,
    ) -> Result<()> {
        for profile in &mut profiles {
            profile.version += 1;
            profile.changed_at_ms = self.now().as_millisecond();
        }
        if !profiles.is_empty() {
            let upsert =
                "INSERT INTO riders (fleet, id, version, status, traits, dispatch, changed_at_ms, deleted_at_ms)
                SELECT $2, value ->> 'id', CAST(value ->> 'version' AS BIGINT), value ->> 'chosen', value ->> 'traits',
                    value ->> 'dispatch', CAST(value ->> 'changed_at_ms' AS BIGINT),
                    CAST(value ->> 'deleted_at_ms' AS BIGINT)
                FROM {rows} WHERE true
                ON CONFLICT (fleet, id) DO UPDATE SET version = excluded.version, status = excluded.status,
                    traits = excluded.traits, dispatch = excluded.dispatch,
                    changed_at_ms = excluded.changed_at_ms, deleted_at_ms = excluded.deleted_at_ms";
            let upsert = sqlx::query(self.sql.dialect(upsert)).bind(json(&profiles)).bind(self.id.as_str());
            upsert.execute(&mut **transaction).await?;
        }
        let copies = profiles.iter().map(|profile| (copies::PROFILE, json(profile)));
        let changes: Vec<_> = copies.chain(events.iter().map(|event| (copies::EVENT, json(event)))).collect();
        self.changes.record(transaction, &changes).await
    }
}
