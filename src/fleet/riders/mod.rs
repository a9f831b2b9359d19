//! Reading, changing and deleting riders. SQL holds what has been decided about each; Redis has a copy.

mod contacts;
mod deletion;
mod expiry;
mod profile;
mod roster;
mod table;

use std::{collections::BTreeMap, sync::Arc};

use self::deletion::is_being_deleted;
pub use self::{
    contacts::{Contact, ContactTable},
    profile::{ChosenStatus, LastPosition, ProfileChange, RiderProfile},
    table::ProfileTable,
};
use super::{Reader, Refusal, Refusals, Relay, Rider};
use crate::{
    ids::RiderId,
    spatial::{Position, Vicinity},
    store::{Result, Sql, Transaction},
};

/// A change was refused, since this rider's deletion is under way.
#[derive(Debug)]
pub struct BeingDeleted(pub RiderId);

pub struct Riders {
    pub contacts: ContactTable,
    table: ProfileTable,
    relay: Arc<Relay>,
    positions: Reader,
    refusals: Refusals,
}

impl Riders {
    pub(super) fn new(table: ProfileTable, relay: Arc<Relay>, positions: Reader, refusals: Refusals) -> Self {
        Self { contacts: table.contacts(), table, relay, positions, refusals }
    }

    /// A rider's profile, its position if it is online, and its last refused fix. `None` if there is no such rider.
    pub async fn describe(&self, id: &RiderId) -> Result<Option<(RiderProfile, Option<Rider>, Option<Refusal>)>> {
        // Redis first: by the time that the sweep erases a rider there, SQL has its row.
        let (mut pinged, refusal) =
            tokio::try_join!(self.positions.last_known(std::slice::from_ref(id)), self.refusals.last(id))?;
        let row = self.table.get(id).await?;
        let described = with_last_fix(id, row, pinged.pop(), refusal.as_ref(), self.now_ms());
        Ok(described.map(|(profile, online)| (profile, online, refusal)))
    }

    /// Applies all the changes or none, creating riders as needed.
    pub async fn change(
        &self,
        changes: &[(RiderId, ProfileChange)],
    ) -> Result<Result<BTreeMap<RiderId, RiderProfile>, BeingDeleted>> {
        let mut transaction = self.table.begin().await?;
        let mut profiles = self.table.lock(&mut transaction, changes.iter().map(|(id, _)| id).collect()).await?;
        if let Some(profile) = profiles.values().find(|profile| is_being_deleted(profile, self.now_ms())) {
            return Ok(Err(BeingDeleted(profile.id.clone())));
        }
        for (id, change) in changes {
            if let Some(profile) = profiles.get_mut(id) {
                profile.apply(change);
                profile.end_shift_if_over(self.now_ms());
            }
        }
        self.contacts.change(&mut transaction, changes).await?;
        let mut changed: Vec<_> = profiles.into_values().collect();
        self.commit(transaction, &mut changed).await?;
        Ok(Ok(changed.into_iter().map(|profile| (profile.id.clone(), profile)).collect()))
    }

    /// Forgets a rider's last position and last refusal, where they are near any of these places.
    pub async fn forget_positions_in(&self, id: &RiderId, vicinities: &[Vicinity]) -> Result<()> {
        let is_near = |position: Position| Vicinity::any_contains(vicinities, position);
        let refused_at =
            self.refusals.last(id).await?.and_then(|refusal| Position::new(refusal.lat?, refusal.lon?).ok());
        if refused_at.is_some_and(is_near) {
            self.refusals.forget(id).await?;
        }
        let is_in_redis = !self.positions.last_known(std::slice::from_ref(id)).await?.is_empty();
        let mut transaction = self.table.begin().await?;
        let Some(mut profile) = self.table.lock(&mut transaction, vec![id]).await?.remove(id) else { return Ok(()) };
        // Nothing else says where to collect the orders of a rider who has gone offline with them.
        let is_needed = profile.dispatch.is_some() && !is_in_redis;
        if !is_needed && profile.last_position.take_if(|last| last.position().is_some_and(is_near)).is_some() {
            self.commit(transaction, &mut [profile]).await?;
        }
        Ok(())
    }

    /// Turns unavailable those of these riders whose shift is over.
    async fn end_shifts(&self, ids: &[RiderId]) -> Result<()> {
        let mut transaction = self.table.begin().await?;
        let mut profiles: Vec<_> =
            self.lock_unless_erased(&mut transaction, ids.iter().collect()).await?.into_values().collect();
        for profile in &mut profiles {
            profile.end_shift_if_over(self.now_ms());
        }
        self.commit(transaction, &mut profiles).await
    }

    /// Returns once Redis has the profiles too.
    async fn commit(&self, mut transaction: Transaction, profiles: &mut [RiderProfile]) -> Result<()> {
        let now_ms = self.now_ms();
        for some in profiles.chunks_mut(Sql::ROWS_PER_STATEMENT) {
            self.table.save(&mut transaction, some, now_ms).await?;
            self.relay.queue(&mut transaction, some, &[]).await?;
        }
        transaction.commit().await?;
        self.relay.flush().await
    }

    fn now_ms(&self) -> i64 {
        self.positions.redis.now().as_millisecond()
    }
}

/// Joins what SQL and Redis hold of a rider into its profile, and its position if it is online. `None` if there is no
/// such rider.
fn with_last_fix(
    id: &RiderId,
    row: Option<RiderProfile>,
    pinged: Option<Rider>,
    refusal: Option<&Refusal>,
    now_ms: i64,
) -> Option<(RiderProfile, Option<Rider>)> {
    if row.as_ref().is_some_and(|profile| is_being_deleted(profile, now_ms)) {
        return None;
    }
    let exists = pinged.is_some() || refusal.is_some() || row.as_ref().is_some_and(|profile| profile.exists(0));
    let mut profile = row.unwrap_or_else(|| RiderProfile::blank(id.clone()));
    if let Some(rider) = &pinged {
        profile.last_seen_ms = rider.seen_ms;
        profile.last_position = Some(LastPosition::of(rider));
    }
    exists.then(|| (profile, pinged.filter(|rider| rider.live)))
}
