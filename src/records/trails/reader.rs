//! Reads trails, wherever their fixes have got to.

use jiff::Timestamp;

use super::{
    PageKey, TrailPage, Trails, Window,
    distance::distance_m,
    hours::{HOURS_PER_READ, HourTable},
    page::Pager,
    series,
    stints::Stint,
};
use crate::{
    fleet::TrailFix,
    ids::{OrderId, RiderId},
    spatial::Position,
    store::Result,
};

/// After a longer silence with no order, nothing says that the rider rode from one fix to the next.
const LONGEST_STEP_MS: i64 = 30 * 60_000;

/// Goes through one rider's fixes a day at a time, so that a long trail is never in memory whole.
pub(super) struct Reading<'a> {
    hours: &'a HourTable,
    rider: &'a str,
    unread: Option<Window>,
    /// Those that are not in hours yet, in order.
    recent: Vec<TrailFix>,
}

impl Reading<'_> {
    async fn next(&mut self) -> Result<Option<Vec<TrailFix>>> {
        let Some(unread) = self.unread.take() else { return Ok(None) };
        let hours = self.hours.read(self.rider, unread).await?;
        let end_ms = hours.get(HOURS_PER_READ - 1).map(|last| last.start_ms + series::HOUR_MS);
        self.unread = end_ms.filter(|&end_ms| unread.contains(end_ms)).map(|from_ms| Window { from_ms, ..unread });
        let part = Window { until_ms: self.unread.map_or(unread.until_ms, |rest| rest.from_ms - 1), ..unread };

        let mut fixes: Vec<_> = hours.iter().flat_map(|hour| series::within(&hour.fixes, part)).copied().collect();
        fixes.extend(series::within(&self.recent, part));
        series::put_in_order(&mut fixes);
        Ok(Some(fixes))
    }

    pub async fn all(mut self) -> Result<Vec<TrailFix>> {
        let mut all = Vec::new();
        while let Some(fixes) = self.next().await? {
            all.extend(fixes);
        }
        Ok(all)
    }
}

impl Trails {
    pub async fn of_rider(
        &self,
        rider: &RiderId,
        mut window: Window,
        start: Option<PageKey>,
        limit: usize,
    ) -> Result<TrailPage> {
        if let Some(start) = start {
            window.from_ms = window.from_ms.max(start.at_ms);
        }
        let mut buffered = self.fleet.ingest.trail_buffer().of_rider(rider.as_str()).await?;
        self.recorder.follow_log().await?;
        let stints = self.stints.of_riders(&[(rider.as_str(), window)]).await?;
        buffered.retain(|fix| !fix.needs_order || stints.iter().any(|stint| stint.covers(fix)));
        let without_order = window.without(stints.iter().map(Stint::window).collect());

        let mut reading = self.read(rider.as_str(), window, buffered).await?;
        let (mut pager, mut total_m, mut last_fix) = (Pager::new(start, limit), 0.0, None);
        while let Some(mut fixes) = reading.next().await? {
            pager.extend(&fixes);
            if start.is_none() {
                fixes.splice(..0, last_fix);
                total_m += fixes.chunk_by(|a, b| is_one_ride(a, b, &without_order)).map(distance_m).sum::<f64>();
                last_fix = fixes.last().copied();
            } else if pager.is_full() {
                break;
            }
        }
        Ok(pager.finish(total_m.round() as i64))
    }

    /// The fixes of each rider who has held the order, while it did.
    pub async fn of_order(
        &self,
        order: &OrderId,
        window: Window,
        start: Option<PageKey>,
        limit: usize,
    ) -> Result<TrailPage> {
        let (mut pager, mut total_m) = (Pager::new(start, limit), 0);
        for stint in self.stints_of(order).await? {
            let fixes = self.fixes_of(&stint).await?;
            let wanted = series::within(&fixes, window);
            total_m += distance_m(wanted).round() as i64;
            pager.extend(wanted);
        }
        Ok(pager.finish(total_m))
    }

    /// How far the order's riders have ridden with it so far. `None` if no fix was recorded. While the buffer is
    /// large, this leaves out the fixes that are still there.
    pub async fn ridden_m(&self, order: &OrderId) -> Result<Option<i64>> {
        let mut total_m = None;
        for stint in self.stints_of(order).await? {
            let fixes = if stint.is_measured() { Vec::new() } else { self.quickly_read_fixes_of(&stint).await? };
            if let Some(ridden_m) = stint.ridden_m_from(&fixes) {
                *total_m.get_or_insert(0) += ridden_m;
            }
        }
        Ok(total_m)
    }

    /// Where a rider was at a time, if it has a fix within half a minute of that.
    pub async fn position_at(&self, rider: &RiderId, at: Timestamp) -> Result<Option<Position>> {
        const NEAR_MS: i64 = 30_000;
        let at_ms = self.fleet.clock().steady_ms(at.as_millisecond());
        let window = Window { from_ms: at_ms - NEAR_MS, until_ms: at_ms + NEAR_MS };
        let buffered = self.fleet.ingest.trail_buffer().of_rider(rider.as_str()).await?;
        let fixes = self.read(rider.as_str(), window, buffered).await?.all().await?;
        Ok(fixes.iter().min_by_key(|fix| fix.at_ms.abs_diff(at_ms)).map(TrailFix::position))
    }

    async fn stints_of(&self, order: &OrderId) -> Result<Vec<Stint>> {
        self.recorder.follow_log().await?;
        self.stints.of_orders(&[order.as_str()]).await
    }

    async fn quickly_read_fixes_of(&self, stint: &Stint) -> Result<Vec<TrailFix>> {
        match &stint.rider_id {
            Some(rider) if !self.fleet.ingest.trail_buffer().is_small().await? => {
                self.read(rider, stint.window(), Vec::new()).await?.all().await
            }
            _ => self.fixes_of(stint).await,
        }
    }

    async fn fixes_of(&self, stint: &Stint) -> Result<Vec<TrailFix>> {
        let Some(rider) = &stint.rider_id else { return Ok(Vec::new()) };
        let buffered = self.fleet.ingest.trail_buffer().of_rider(rider).await?;
        self.read(rider, stint.window(), buffered).await?.all().await
    }

    /// What SQL holds of each rider's fixes in its window, in two queries however many there are.
    pub(super) async fn read_stored(&self, windows: &[(&str, Window)]) -> Result<Vec<Vec<TrailFix>>> {
        let recent = self.batches.in_windows(windows).await?;
        let mut all = self.hours.in_windows(windows).await?;
        for (fixes, recent) in all.iter_mut().zip(recent) {
            fixes.extend(recent);
            series::put_in_order(fixes);
        }
        Ok(all)
    }

    /// `buffered` is what Redis held of the rider's before the call.
    pub(super) async fn read<'a>(
        &'a self,
        rider: &'a str,
        window: Window,
        mut buffered: Vec<TrailFix>,
    ) -> Result<Reading<'a>> {
        let erased_times = self.erased_times.since(buffered.iter().map(|fix| fix.at_ms).min()).await?;
        buffered.retain(|fix| !erased_times.contain(rider, fix));
        let mut recent = self.batches.of_rider(rider).await?;
        recent.extend(buffered);
        series::put_in_order(&mut recent);
        Ok(Reading { hours: &self.hours, rider, unread: Some(window), recent })
    }
}

/// Whether the step between two fixes in a row was recorded. `without_order` is when the rider held none, in order.
fn is_one_ride(from: &TrailFix, to: &TrailFix, without_order: &[Window]) -> bool {
    let next_free_time = without_order.get(without_order.partition_point(|free| free.until_ms <= from.at_ms));
    let held_an_order_throughout = next_free_time.is_none_or(|free| to.at_ms <= free.from_ms);
    let was_recording = !(from.needs_order && to.needs_order) && to.at_ms - from.at_ms <= LONGEST_STEP_MS;
    held_an_order_throughout || was_recording
}
