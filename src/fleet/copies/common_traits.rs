//! Indexes a vehicle or a tag again once few riders have it. Redis keeps no list of those who have a common one, so the
//! list comes from SQL.

use std::{collections::HashMap, sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::{
    fleet::{ProfileTable, redis::FleetRedis, scripts::fleet_script},
    ids::{self, Tag},
    store::{Lane, Result, Sql},
};

fleet_script!(REINDEX, "allow-oom", "reindex.lua");

/// In bytes. A trait with more riders is common.
pub const LONGEST_TRAIT_LIST: usize = 8192;

const PAUSE_BETWEEN_QUERIES: Duration = Duration::from_secs(1);

struct Examination {
    /// The trait's entry, which changes whenever a rider gains or loses it.
    entry: String,
    is_pending: bool,
}

pub struct CommonTraits {
    redis: Arc<FleetRedis>,
    profiles: ProfileTable,
    examinations: Mutex<HashMap<Tag, Examination>>,
    work_available: Notify,
}

impl CommonTraits {
    pub(super) fn new(redis: Arc<FleetRedis>, profiles: ProfileTable) -> Self {
        Self { redis, profiles, examinations: Mutex::default(), work_available: Notify::new() }
    }

    /// Whether a trait's entry says that it is common. If so, that is looked into, unless it has been already.
    pub fn is_common(&self, name: &Tag, entry: &str) -> bool {
        // A list ends in a comma; see `traits.lua`.
        if entry.is_empty() || entry.ends_with(',') {
            return false;
        }
        let mut examinations = self.examinations.lock();
        if examinations.get(name).is_none_or(|last| last.entry != entry) {
            examinations.insert(name.clone(), Examination { entry: entry.to_owned(), is_pending: true });
            self.work_available.notify_one();
        }
        true
    }

    pub(super) async fn reindex_when_asked(&self) -> Result<()> {
        self.work_available.notified().await;
        while let Some((name, entry)) = self.next_pending() {
            self.reindex(&name, &entry).await.inspect_err(|_| _ = self.examinations.lock().remove(&name))?;
            tokio::time::sleep(PAUSE_BETWEEN_QUERIES).await;
        }
        Ok(())
    }

    fn next_pending(&self) -> Option<(Tag, String)> {
        let mut examinations = self.examinations.lock();
        let (name, examination) = examinations.iter_mut().find(|(_, examination)| examination.is_pending)?;
        examination.is_pending = false;
        Some((name.clone(), examination.entry.clone()))
    }

    async fn reindex(&self, name: &Tag, entry: &str) -> Result<()> {
        // An id and its comma take two bytes at least.
        let holders = self.profiles.holders_of(name, LONGEST_TRAIT_LIST / 2 + 1);
        let holders = Sql::within(Duration::from_secs(10), holders).await?;
        let list = if holders.is_empty() { String::new() } else { ids::join(&holders) + "," };
        if list.len() > LONGEST_TRAIT_LIST {
            return Ok(());
        }
        let mut call = self.redis.call(&REINDEX);
        self.redis.run::<()>(Lane::Bulk, &REINDEX, call.arg(name.as_str()).arg(entry).arg(list)).await?;
        self.examinations.lock().remove(name);
        Ok(())
    }
}
