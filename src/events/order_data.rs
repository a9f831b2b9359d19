//! What order events say. It is kept apart from their stream, in a sorted set scored by their ids in the log, since
//! one entry's bytes can be taken out of a stream only by rewriting all of it.

use std::{collections::HashMap, ops::RangeInclusive};

use redis::streams::StreamId;

use super::lua_prelude;
use crate::store::{
    Lane, Redis, Result,
    keys::{FleetKey, FleetKeys},
    script,
};

const PAGE: usize = 250;

script!(REMOVE, "allow-oom", constants = lua_prelude(), "remove_data.lua");

/// The id in the log that a stream's entry has in place of its data. Entries from earlier releases have the data itself.
pub fn log_id_in(entry: &StreamId) -> Option<i64> {
    entry.get("data")
}

#[derive(Clone)]
pub struct OrderData {
    redis: Redis,
    keys: FleetKeys,
}

impl OrderData {
    pub fn new(redis: &Redis, keys: &FleetKeys) -> Self {
        Self { redis: redis.in_lane(Lane::Bulk), keys: keys.clone() }
    }

    /// By id in the log, for some neighbouring entries of the stream. What has been erased is missing.
    pub async fn of_entries(&self, entries: &[StreamId]) -> Result<HashMap<i64, String>> {
        let ids = || entries.iter().filter_map(log_id_in);
        let Some((first, last)) = ids().min().zip(ids().max()) else { return Ok(HashMap::new()) };
        Ok(self.read(first..=last, None).await?.into_iter().collect())
    }

    pub async fn remove(&self, ids: &[RangeInclusive<i64>]) -> Result<()> {
        for page in ids.chunks(PAGE) {
            let mut call = REMOVE.call(self.keys.all());
            for range in page {
                call.arg(range.start()).arg(range.end());
            }
            self.redis.run::<()>(&REMOVE, &call).await?;
        }
        Ok(())
    }

    /// The ids of those that match. It reads them all.
    pub async fn find(&self, matches: impl Fn(&str) -> bool) -> Result<Vec<i64>> {
        let (mut found, mut next_id) = (Vec::new(), 0);
        loop {
            let page = self.read(next_id..=i64::MAX, Some(PAGE)).await?;
            found.extend(page.iter().filter(|(_, data)| matches(data)).map(|(id, _)| *id));
            match page.get(PAGE - 1) {
                Some((last_id, _)) => next_id = last_id + 1,
                None => return Ok(found),
            }
        }
    }

    async fn read(&self, ids: RangeInclusive<i64>, limit: Option<usize>) -> Result<Vec<(i64, String)>> {
        let mut read = redis::cmd("ZRANGE");
        read.arg(self.keys.get(FleetKey::OrderEventData)).arg(ids.start()).arg(ids.end()).arg("BYSCORE");
        if let Some(limit) = limit {
            read.arg("LIMIT").arg(0).arg(limit);
        }
        // An id is a time in microseconds, which a score holds exactly.
        let scored: Vec<(String, f64)> = self.redis.query(read.arg("WITHSCORES")).await?;
        Ok(scored.into_iter().map(|(data, id)| (id as i64, data)).collect())
    }
}
