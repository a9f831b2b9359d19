//! The background work that puts back what Redis has lost. Any number of instances may do it at once.

use std::{sync::Arc, time::Duration};

use jiff::Timestamp;
use tokio::time::sleep;

use super::{CommonTraits, Copier, Readiness, readiness::Step};
use crate::{
    fleet::{ProfileTable, Status, redis::FleetRedis},
    store::Result,
};

const RECONCILE_PERIOD: Duration = Duration::from_secs(30);
/// With nobody online, a pass only frees memory, so it waits for this many periods.
const IDLE_PERIODS: usize = 20;
const PAUSE_BETWEEN_PAGES: Duration = Duration::from_millis(100);

pub struct Rebuilder {
    readiness: Arc<Readiness>,
    copier: Copier,
    common_traits: Arc<CommonTraits>,
}

impl Rebuilder {
    pub(in crate::fleet) fn new(
        redis: Arc<FleetRedis>,
        readiness: Arc<Readiness>,
        copier: Copier,
        profiles: ProfileTable,
    ) -> Self {
        Self { readiness, copier, common_traits: Arc::new(CommonTraits::new(redis, profiles)) }
    }

    pub(in crate::fleet) fn common_traits(&self) -> Arc<CommonTraits> {
        Arc::clone(&self.common_traits)
    }

    /// Since when a rider's silence has been its own, and not an outage's.
    pub fn steady_since(&self) -> Timestamp {
        self.readiness.steady_since()
    }

    /// Checks on Redis, and returns once the fleet can be searched.
    pub async fn make_ready(&self) -> Result<()> {
        let mut needed = self.readiness.check(None).await?;
        while let Some(rebuild) = needed.filter(|rebuild| rebuild.step == Step::CopyOnlineRiders) {
            self.copier.copy_online_riders().await?;
            needed = self.readiness.check(Some(&rebuild)).await?;
        }
        Ok(())
    }

    pub async fn make_ready_when_due(&self) -> Result<()> {
        self.readiness.check_is_due().await;
        // A failure is soon tried again, whether or not the fleet is in use.
        self.make_ready().await.inspect_err(|_| self.readiness.note_use())
    }

    /// Waits until a rebuild has only offline riders left to copy, and copies them.
    pub async fn finish_rebuild(&self) -> Result<()> {
        let rebuild = self.readiness.needs(Step::CopyAll).await;
        self.copier.copy_all(Duration::ZERO).await?;
        self.readiness.check(rebuild.as_ref()).await.map(drop)
    }

    /// Waits for a while, then slowly copies every profile, which repairs any loss that nothing else has noticed.
    pub async fn reconcile(&self) -> Result<()> {
        for _ in 0..IDLE_PERIODS {
            sleep(RECONCILE_PERIOD).await;
            if Status::ALL.iter().any(|&status| self.readiness.online(status) > 0) {
                break;
            }
        }
        self.copier.copy_all(PAUSE_BETWEEN_PAGES).await
    }

    /// Waits until a search has met a trait that was too common to index, and indexes it if it no longer is.
    pub async fn reindex_traits(&self) -> Result<()> {
        self.common_traits.reindex_when_asked().await
    }
}
