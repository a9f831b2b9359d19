//! Erases trails. Call these [`Trails::exclusively`], so that no fix is on its way from Redis meanwhile.

use super::{Trails, Window, batches::bucket_of, hours::Hour, series::HOUR_MS, stints::Stint};
use crate::{
    fleet::TrailFix,
    ids::{OrderId, RiderId},
    spatial::{Position, Vicinity},
    store::{Result, Transaction},
};

/// A rider who has finished with an order may leave its door and come back within this time, as may a fix that strays.
const MAY_RETURN_MS: i64 = 15 * 60_000;

/// A rider's time near an order's door: while it held the order, and for as long as it stayed afterwards.
pub struct Visit {
    pub rider: String,
    pub held: Window,
    /// Of the event with which it began to hold the order.
    pub first_event_id: i64,
    pub vicinities: Vec<Vicinity>,
}

impl Visit {
    pub fn is_near(&self, position: Position) -> bool {
        Vicinity::any_contains(&self.vicinities, position)
    }

    /// Whether a sighting of the rider shows that it has left.
    pub fn is_over(&self, at_ms: i64, position: Position) -> bool {
        at_ms > self.held.until_ms + MAY_RETURN_MS && !self.is_near(position)
    }
}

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
        self.erased_times.delete_all(&mut transaction, rider.as_str()).await?;
        self.stints.forget_rider(&mut transaction, rider.as_str()).await?;
        transaction.commit().await?;
        Ok(had_fixes)
    }

    /// Erases the fixes of a visit, whichever orders' trails they are in. Call it once [`Self::erase_order`] has.
    pub async fn erase_visit(&self, visit: &Visit) -> Result<()> {
        while self.compact(bucket_of(&visit.rider)).await? {}
        let (stay, hours) = self.hours_of(visit).await?;
        let is_erased = |fix: &TrailFix| stay.contains(fix.at_ms) && visit.is_near(fix.position());
        let hours: Vec<_> = hours.into_iter().filter(|hour| hour.fixes.iter().any(is_erased)).collect();
        if hours.is_empty() {
            return Ok(());
        }
        let losses = self.losses_from_erasing(&visit.rider, is_erased).await?;
        let mut transaction = self.stints.begin().await?;
        self.stints.record_losses(&mut transaction, &losses).await?;
        self.erase_from(&mut transaction, &visit.rider, hours, is_erased).await?;
        transaction.commit().await
    }

    async fn erase_from(
        &self,
        transaction: &mut Transaction,
        rider: &str,
        hours: Vec<Hour>,
        is_erased: impl Fn(&TrailFix) -> bool,
    ) -> Result<()> {
        let mut erased = Vec::new();
        for mut hour in hours {
            erased.extend(hour.fixes.extract_if(.., |fix| is_erased(fix)));
            self.hours.replace(transaction, rider, hour).await?;
        }
        self.erased_times.add(transaction, rider, &erased, self.now_ms()).await
    }

    /// How long a visit lasted, and the hours of trail that reach into that time.
    async fn hours_of(&self, visit: &Visit) -> Result<(Window, Vec<Hour>)> {
        let (mut stay, mut hours) = (Window { until_ms: i64::MAX, ..visit.held }, Vec::<Hour>::new());
        loop {
            let from_ms = hours.last().map_or(stay.from_ms, |last| last.start_ms + HOUR_MS);
            let page = self.hours.read(&visit.rider, Window { from_ms, ..stay }).await?;
            let mut fixes = page.iter().flat_map(|hour| &hour.fixes);
            let left_ms = fixes.find(|fix| visit.is_over(fix.at_ms, fix.position())).map(|fix| fix.at_ms);
            let is_last_page = page.is_empty() || left_ms.is_some();
            hours.extend(page);
            if is_last_page {
                stay.until_ms = left_ms.unwrap_or(stay.until_ms);
                return Ok((stay, hours));
            }
        }
    }

    async fn erase_stint(&self, rider: &str, stint: &Stint) -> Result<()> {
        while self.compact(bucket_of(rider)).await? {}
        let mut others = self.stints.of_riders(&[(rider, stint.window())]).await?;
        others.retain(|other| other.order_id != stint.order_id);
        let is_its_alone = |fix: &TrailFix| stint.covers(fix) && !others.iter().any(|other| other.covers(fix));

        let mut unread = stint.window();
        loop {
            let hours = self.hours.read(rider, unread).await?;
            let Some(last) = hours.last() else { return Ok(()) };
            unread = Window { from_ms: last.start_ms + HOUR_MS, ..unread };
            let mut transaction = self.stints.begin().await?;
            self.erase_from(&mut transaction, rider, hours, is_its_alone).await?;
            transaction.commit().await?;
        }
    }
}
