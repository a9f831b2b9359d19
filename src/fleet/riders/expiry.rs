//! What runs out by itself, in every fleet: riders' shifts, and the keeping of their last positions.

use std::collections::BTreeMap;

use futures_util::future::join_all;

use super::profile::LAST_POSITION_KEPT_MS;
use crate::{
    fleet::Fleets,
    ids::{FleetId, RiderId},
    store::{Result, parse_or_report},
};

const RIDERS_AT_ONCE: i64 = 1_000;

impl Fleets {
    pub async fn end_shifts(&self) -> Result<()> {
        let select =
            "SELECT fleet, id FROM riders WHERE available_until_ms <= $1 ORDER BY available_until_ms {limit} $2";
        let select = sqlx::query_as(self.deployment.sql().dialect(select))
            .bind(self.deployment.clock().now().as_millisecond())
            .bind(RIDERS_AT_ONCE);
        let rows: Vec<(String, String)> = select.fetch_all(self.deployment.sql().pool()).await?;
        let mut by_fleet: BTreeMap<FleetId, Vec<RiderId>> = BTreeMap::new();
        let read = |(fleet, id): &(String, String)| parse_or_report("riders", fleet).zip(parse_or_report("riders", id));
        for (fleet, rider) in rows.iter().filter_map(read) {
            by_fleet.entry(fleet).or_default().push(rider);
        }
        let end_in = async |(id, riders): (FleetId, Vec<RiderId>)| match self.get(&id).await? {
            Some(fleet) => fleet.riders.end_shifts(&riders).await,
            None => Ok(()),
        };
        // One shard that is down holds up no other.
        join_all(by_fleet.into_iter().map(end_in)).await.into_iter().collect()
    }

    pub async fn forget_old_positions(&self) -> Result<()> {
        let before_ms = self.deployment.clock().now().as_millisecond() - LAST_POSITION_KEPT_MS;
        // It takes no lock that it must wait for, so it cannot deadlock with writers who lock in order.
        let forget = "UPDATE riders SET last_position = NULL WHERE (fleet, id) IN (SELECT fleet, id FROM riders
            WHERE last_position IS NOT NULL AND last_seen_ms < $1 AND dispatch IS NULL LIMIT $2 {skip locked})";
        let sql = self.deployment.sql();
        while sql.write(sqlx::query(sql.dialect(forget)).bind(before_ms).bind(RIDERS_AT_ONCE)).await?
            == RIDERS_AT_ONCE as u64
        {}
        Ok(())
    }
}
