//! Sends recorded positions to a running service, as if they were happening now.

mod trace;

use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use indicatif::ProgressBar;
use jiff::Timestamp;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use self::trace::Fix;
pub use self::trace::Trace;
use crate::{
    commands::{
        client::{CALLS_AT_ONCE, Client},
        files::Place,
    },
    ids::{FleetId, RiderId},
};

/// Marks the riders that a replay has made, so that the next one can tell them from real ones.
pub const TAG: &str = "replayed";
/// A replay that has fallen behind catches up in steps of this many fixes.
const MAX_FIXES_AT_ONCE: usize = 10_000;

pub struct Replay<'a> {
    pub client: &'a Client,
    pub fleet: &'a FleetId,
}

/// A trace's riders, by what the fleet already has under their ids.
#[derive(Default)]
pub struct Riders<'a> {
    pub real: Vec<&'a RiderId>,
    /// Those that an earlier replay made.
    earlier: Vec<&'a RiderId>,
    new: Vec<&'a RiderId>,
}

impl Replay<'_> {
    pub async fn look_up<'a>(&self, ids: Vec<&'a RiderId>) -> anyhow::Result<Riders<'a>> {
        let lookups = stream::iter(ids).map(async |id| {
            let rider = self.client.find(self.client.fleet_url(self.fleet, &["riders", id.as_str()])).await?;
            anyhow::Ok((id, rider.map(|rider| is_replayed(&rider))))
        });
        let mut riders = Riders::default();
        for (id, is_replayed) in lookups.buffered(CALLS_AT_ONCE).try_collect::<Vec<_>>().await? {
            match is_replayed {
                Some(false) => riders.real.push(id),
                Some(true) => riders.earlier.push(id),
                None => riders.new.push(id),
            }
        }
        Ok(riders)
    }

    /// Leaves real riders as they are. It must come before their first fixes, since a rider with no profile is available.
    pub async fn register(&self, riders: &Riders<'_>, take_orders: bool) -> anyhow::Result<()> {
        let status = if take_orders { "available" } else { "unavailable" };
        let new = riders.new.iter().map(|id| json!({ "id": id, "status": status, "tags": [TAG] }));
        let earlier = riders.earlier.iter().map(|id| json!({ "id": id, "status": status }));
        let profiles: Vec<_> = new.chain(earlier).collect();
        self.client.patch_riders(self.fleet, &profiles).await
    }

    /// Sends each fix when it falls due, and returns those that the service rejected.
    pub async fn play(
        &self,
        mut fixes: &[Fix],
        speed: f64,
        progress: &ProgressBar,
    ) -> anyhow::Result<Vec<(Place, String)>> {
        let due =
            |fix: &Fix| Duration::try_from_secs_f64(fix.after_ms as f64 / 1000.0 / speed).unwrap_or(Duration::MAX);
        let (started, mut rejected) = (Instant::now(), Vec::new());
        while let Some(next) = fixes.first() {
            sleep(due(next).saturating_sub(started.elapsed())).await;
            let (elapsed, now) = (started.elapsed(), Timestamp::now());
            let (batch, later) =
                fixes.split_at(fixes.partition_point(|fix| due(fix) <= elapsed).min(MAX_FIXES_AT_ONCE));
            // Timed back from the batch's last fix, so that a replay that has fallen behind does not become too old.
            let last_due = batch.last().map_or(elapsed, due);
            let stamped = |fix: &Fix| {
                let mut location = fix.to_json();
                location["recorded_at"] = json!(now - last_due.saturating_sub(due(fix)));
                location["sent_at"] = json!(now);
                location
            };
            let results =
                self.client.post_locations(self.fleet, &batch.iter().map(stamped).collect::<Vec<_>>()).await?;
            for (fix, result) in batch.iter().zip(&results) {
                rejected.extend(result["reason"].as_str().map(|reason| (fix.place, reason.to_owned())));
            }
            progress.inc(batch.len() as u64);
            fixes = later;
        }
        progress.finish_and_clear();
        Ok(rejected)
    }
}

fn is_replayed(rider: &Value) -> bool {
    rider["tags"].as_array().is_some_and(|tags| tags.iter().any(|tag| tag == TAG))
}
