//! Deleting a rider. One commit decides it, and from then on nothing brings the rider back until it is finished.
//!
//! Other instances take a moment to hear that its tokens are revoked, and accept its phone's requests meanwhile. So that
//! commit dates the deletion ahead, where no fix can overtake it, and the last step clears whatever did arrive.

use std::collections::BTreeMap;

use super::{ChosenStatus, RiderProfile, Riders};
use crate::{
    ids::RiderId,
    store::{Result, Transaction, polling::wait_for_pollers},
};

/// How long a deletion that is cut short keeps the rider's id from being used again.
const LONGEST_DELETION_MS: i64 = 10_000;

/// A rider who holds nothing, and is locked. Dropping this leaves it as it was.
pub struct RiderDeletion<'a> {
    riders: &'a Riders,
    profile: RiderProfile,
    /// Revoke the rider's tokens in this.
    pub transaction: Transaction,
}

impl RiderDeletion<'_> {
    /// Follow it with [`Riders::finish_deletion`].
    pub async fn commit(mut self) -> Result<()> {
        self.riders.contacts.delete(&mut self.transaction, &self.profile.id).await?;
        let deleted = deleted_at(self.profile, self.riders.now_ms() + LONGEST_DELETION_MS);
        // Unavailable, so that a fix that is still accepted puts it in no search for a free rider.
        self.riders.commit(self.transaction, &mut [RiderProfile { chosen: ChosenStatus::Unavailable, ..deleted }]).await
    }
}

impl Riders {
    /// `None` if the rider is busy.
    pub async fn begin_deletion(&self, id: &RiderId) -> Result<Option<RiderDeletion<'_>>> {
        let mut transaction = self.table.begin().await?;
        let profile = self.table.lock(&mut transaction, vec![id]).await?.remove(id);
        let free = profile.filter(|profile| profile.dispatch.is_none() && profile.handing_over.is_empty());
        Ok(free.map(|profile| RiderDeletion { riders: self, profile, transaction }))
    }

    /// Waits for the phone's last requests and clears what they left. The id is then free for someone new.
    pub async fn finish_deletion(&self, id: &RiderId) -> Result<()> {
        wait_for_pollers().await;
        let mut transaction = self.table.begin().await?;
        let profile = self.table.lock(&mut transaction, vec![id]).await?.remove(id);
        // Another deletion may have finished first, and the id have been used again since.
        if let Some(profile) = profile.filter(|profile| profile.deleted_at_ms.is_some()) {
            self.commit(transaction, &mut [deleted_at(profile, self.now_ms())]).await?;
            self.refusals.forget(id).await?;
        }
        Ok(())
    }

    /// Locks riders as [`super::ProfileTable::lock`] does, but leaves out any that has been erased since the caller
    /// heard of it.
    pub async fn lock_unless_erased(
        &self,
        transaction: &mut Transaction,
        ids: Vec<&RiderId>,
    ) -> Result<BTreeMap<RiderId, RiderProfile>> {
        let mut profiles = self.table.lock(transaction, ids).await?;
        // An erased rider has no row, and nor has one who has only ever pinged. Only Redis can tell them apart.
        let had_no_row = profiles.values().filter(|profile| profile.version == 0 && profile.last_seen_ms == 0);
        let had_no_row: Vec<_> = had_no_row.map(|profile| profile.id.clone()).collect();
        // Orders must go on without Redis.
        for erased in self.unknown_to_redis(had_no_row).await.unwrap_or_default() {
            profiles.remove(&erased);
            self.table.delete(transaction, &erased).await?;
        }
        Ok(profiles)
    }

    /// Those of these riders who have neither a fix nor a refusal.
    async fn unknown_to_redis(&self, mut ids: Vec<RiderId>) -> Result<Vec<RiderId>> {
        let pinged = self.positions.last_known(&ids).await?;
        ids.retain(|id| !pinged.iter().any(|rider| rider.id == *id));
        let mut unknown = Vec::new();
        for id in ids {
            if self.refusals.last(&id).await?.is_none() {
                unknown.push(id);
            }
        }
        Ok(unknown)
    }
}

fn deleted_at(RiderProfile { id, version, .. }: RiderProfile, at_ms: i64) -> RiderProfile {
    RiderProfile { version, deleted_at_ms: Some(at_ms), ..RiderProfile::blank(id) }
}

/// A finished deletion is never dated after its row, so a clock that is behind does not take it for one under way.
pub(super) fn is_being_deleted(profile: &RiderProfile, now_ms: i64) -> bool {
    profile.deleted_at_ms.is_some_and(|deleted_at_ms| deleted_at_ms > profile.changed_at_ms.max(now_ms))
}
