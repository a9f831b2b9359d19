//! Carries a fleet's committed changes to Redis: riders' profiles, and order events.

use std::sync::Arc;

use serde::{Serialize, de::DeserializeOwned};

use super::Copier;
use crate::{
    events::{Draft, EventStream},
    fleet::RiderProfile,
    ids::FleetId,
    store::{
        Lane, Result, Sql, Transaction,
        relay::{Change, Topic},
    },
};

/// The kinds of a fleet's change rows.
const PROFILE: &str = "profile";
const EVENT: &str = "event";

#[derive(Serialize)]
#[serde(untagged)]
enum Payload<'a> {
    Profile(&'a RiderProfile),
    Event(&'a Draft),
}

pub struct Relay {
    changes: Arc<Topic>,
    copier: Copier,
    events: Arc<EventStream>,
}

impl Relay {
    pub(in crate::fleet) fn new(sql: Sql, fleet: &FleetId, copier: Copier, events: Arc<EventStream>) -> Self {
        Self { changes: Arc::new(Topic::new(sql, fleet.as_str())), copier, events }
    }

    /// Queues saved profiles and events, to be sent once the transaction has committed.
    pub async fn queue(
        &self,
        transaction: &mut Transaction,
        profiles: &[RiderProfile],
        events: &[Draft],
    ) -> Result<()> {
        let profiles = profiles.iter().map(|profile| (PROFILE, Payload::Profile(profile)));
        let events = events.iter().map(|event| (EVENT, Payload::Event(event)));
        self.changes.record(transaction, &profiles.chain(events).collect::<Vec<_>>()).await
    }

    /// Returns once Redis has every change committed so far. Their rows are deleted soon after.
    pub async fn send(&self) -> Result<()> {
        self.changes.apply_pending(|changes| self.apply(changes)).await?;
        let changes = Arc::clone(&self.changes);
        tokio::spawn(async move {
            if let Err(error) = changes.delete_applied_soon().await {
                tracing::debug!(%error, "some changes are left for the relay's job");
            }
        });
        Ok(())
    }

    /// The same, once their rows have been deleted too.
    pub async fn flush(&self) -> Result<()> {
        self.changes.drain(|changes| self.apply(changes)).await
    }

    async fn apply(&self, changes: Vec<Change>) -> Result<()> {
        let of_kind = |kind: &'static str| changes.iter().filter(move |change| change.kind == kind);
        let profiles: Vec<RiderProfile> = of_kind(PROFILE).filter_map(decode).collect();
        let events: Vec<(i64, Draft)> =
            of_kind(EVENT).filter_map(|change| Some((change.id, decode(change)?))).collect();
        // Copies first, so that whoever hears an event finds it true.
        self.copier.copy(Lane::Quick, &profiles).await?;
        self.events.publish(&events).await
    }
}

/// A change that cannot be read must not hold up those behind it. Its row in SQL is what counts, and is unharmed.
fn decode<T: DeserializeOwned>(change: &Change) -> Option<T> {
    let decoded = serde_json::from_str(&change.payload).ok();
    if decoded.is_none() {
        tracing::error!(id = change.id, kind = change.kind, "a change is malformed, and was not sent to Redis");
    }
    decoded
}
