//! Removes what deleting a rider leaves of it: a row and a copy, which hold its id.

use std::time::Duration;

use super::{Fleet, scripts::fleet_script};
use crate::{
    ids::RiderId,
    store::{Lane, Result, Sql},
};

fleet_script!(FORGET, "allow-oom", "forget.lua");

/// Lets a copy of the row that is on its way to Redis arrive, so that it is removed too.
const COPIES_ARRIVE: Duration = Duration::from_millis(200);

impl Fleet {
    /// Does nothing unless the rider has been deleted.
    pub async fn forget_rider(&self, sql: &Sql, rider: &RiderId) -> Result<()> {
        let delete = sqlx::query("DELETE FROM riders WHERE fleet = $1 AND id = $2 AND deleted_at_ms IS NOT NULL");
        if sql.write(delete.bind(self.id.as_str()).bind(rider.as_str())).await? > 0 {
            tokio::time::sleep(COPIES_ARRIVE).await;
            self.redis.run::<i64>(Lane::Quick, &FORGET, self.redis.call(&FORGET).arg(rider.as_str())).await?;
        }
        Ok(())
    }
}
