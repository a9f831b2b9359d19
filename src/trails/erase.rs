//! Erases trails. Call these [`Trails::exclusively`], so that no fix is on its way from Redis meanwhile.

use super::{Trails, Window, batches::bucket_of, series::HOUR_MS, stints::Stint};
use crate::{
    ids::{OrderId, RiderId},
    store::Result,
};

impl Trails {
    /// Erases the fixes of a closed order, but for those that another order's trail shares.
    pub async fn erase_order(&self, order: &OrderId) -> Result<()> {
        // The report keeps its distance, which can be measured only now.
        self.catch_up().await?;
        for stint in self.stints.of_orders(&[order.as_str()]).await? {
            if let Some(rider) = &stint.rider_id {
                self.erase_stint(rider, &stint).await?;
            }
        }
        Ok(())
    }

    /// Erases all of a rider's fixes, and takes it out of the report. Returns whether it had any fix.
    pub async fn erase_rider(&self, rider: &RiderId) -> Result<bool> {
        self.catch_up().await?;
        while self.compact(bucket_of(rider.as_str())).await? {}
        let mut transaction = self.stints.begin().await?;
        let had_fixes = self.hours.delete_all(&mut transaction, rider.as_str()).await?;
        self.stints.forget_rider(&mut transaction, rider.as_str()).await?;
        transaction.commit().await?;
        Ok(had_fixes)
    }

    async fn erase_stint(&self, rider: &str, stint: &Stint) -> Result<()> {
        while self.compact(bucket_of(rider)).await? {}
        let mut others = self.stints.of_riders(&[(rider, stint.window())]).await?;
        others.retain(|other| other.order_id != stint.order_id);

        let mut unread = stint.window();
        loop {
            let hours = self.hours.read(rider, unread).await?;
            let Some(last) = hours.last() else { return Ok(()) };
            unread = Window { from_ms: last.start_ms + HOUR_MS, ..unread };
            let mut transaction = self.stints.begin().await?;
            for mut hour in hours {
                hour.fixes.retain(|fix| !stint.covers(fix) || others.iter().any(|other| other.covers(fix)));
                self.hours.replace(&mut transaction, rider, hour).await?;
            }
            transaction.commit().await?;
        }
    }
}
