//! Lists every rider, online or not. One who has only ever pinged is in Redis alone, so both stores are read.

use std::collections::{BTreeSet, HashMap};

use super::{RiderProfile, Riders, with_last_fix};
use crate::{
    fleet::Rider,
    ids::RiderId,
    search_text::{Haystack, Needle},
    store::Result,
};

const ROWS_AT_ONCE: usize = 2_000;

impl Riders {
    /// The ids that come first after `after`, of riders who have `needle` in their id, name or phone number.
    pub async fn roster(&self, needle: Option<&Needle>, after: &str, limit: usize) -> Result<Vec<RiderId>> {
        let matches =
            |values: &[&str]| needle.is_none_or(|needle| values.iter().copied().collect::<Haystack>().contains(needle));
        // Redis first: by the time that the sweep erases a rider there, SQL has its row.
        let mut found = BTreeSet::new();
        let keep_if_wanted = |id: RiderId| {
            let is_early_enough = found.len() < limit || found.last() > Some(&id);
            if id.as_str() > after && is_early_enough && matches(&[id.as_str()]) {
                found.insert(id);
            }
            if found.len() > limit {
                found.pop_last();
            }
        };
        self.positions.for_each_seen(keep_if_wanted).await?;

        let (mut after, mut found_in_sql) = (after.to_owned(), 0);
        while found_in_sql < limit {
            let rows = self.table.contacts_after(&after, ROWS_AT_ONCE).await?;
            let Some((last, _)) = rows.last() else { break };
            after = last.to_string();
            for (id, contact) in rows {
                if matches(&[id.as_str(), &contact.name.unwrap_or_default(), &contact.phone.unwrap_or_default()]) {
                    found.insert(id);
                    found_in_sql += 1;
                }
            }
        }
        Ok(found.into_iter().take(limit).collect())
    }

    /// The profiles of those of these riders who still exist, each with its position if it is online.
    pub async fn describe_all(&self, ids: &[RiderId]) -> Result<Vec<(RiderProfile, Option<Rider>)>> {
        let pinged = self.positions.last_known(ids).await?;
        let mut pinged: HashMap<_, _> = pinged.into_iter().map(|rider| (rider.id.clone(), rider)).collect();
        let mut rows: HashMap<_, _> =
            self.table.among(ids).await?.into_iter().map(|profile| (profile.id.clone(), profile)).collect();
        let describe = |id| with_last_fix(id, rows.remove(id), pinged.remove(id), None, self.now_ms());
        Ok(ids.iter().filter_map(describe).collect())
    }
}
