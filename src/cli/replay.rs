//! `nearhand replay`

use anyhow::ensure;
use serde_json::json;

use super::{
    output::{print_json_lines, progress_bar, report_notes, report_refusals, with_printable_error},
    service, source,
};
use crate::{
    commands::{
        client::Client,
        files::{Place, Source},
        replay::{Replay, TAG, Trace},
    },
    ids::{FleetId, RiderId},
};

/// How many ids a message lists.
const IDS_SHOWN: usize = 5;

#[derive(clap::Args)]
#[command(
    after_help = "Reads CSV, .xlsx, GPX and GeoJSON points. Fields for --column: time, lat and lon or geometry, \
    and optionally rider, date, heading and speed (in m/s)."
)]
pub struct Args {
    #[command(flatten)]
    source: source::Args,
    #[command(flatten)]
    playback: Playback,
    /// How times are spelt, in strftime's terms, where the file does not show it
    #[arg(long, env = "NEARHAND_TIME_FORMAT")]
    time_format: Option<String>,
    /// Print the fixes as JSON lines, and send nothing
    #[arg(long, env = "NEARHAND_DRY_RUN")]
    dry_run: bool,
    #[command(flatten)]
    service: service::Args,
}

#[derive(clap::Args)]
struct Playback {
    #[arg(long, env = "NEARHAND_FLEET", default_value = "default")]
    fleet: FleetId,
    /// How many times faster than it was recorded
    #[arg(long, env = "NEARHAND_SPEED", default_value = "10", value_parser = super::positive)]
    speed: f64,
    /// Make the replayed riders available, so that they are offered the fleet's orders
    #[arg(long, env = "NEARHAND_TAKE_ORDERS")]
    take_orders: bool,
    /// Move the fleet's real riders, where the file has their ids
    #[arg(long, env = "NEARHAND_MOVE_REAL_RIDERS")]
    move_real_riders: bool,
}

impl Args {
    pub async fn run(self) -> anyhow::Result<()> {
        with_printable_error(self.replay().await)
    }

    async fn replay(self) -> anyhow::Result<()> {
        let source = Source::from(self.source);
        let trace = Trace::open(&source, self.time_format.as_deref())?;
        report_notes(&source.file, &trace.remarks.notes);
        let mut refusals = Vec::new();
        if self.dry_run {
            print_json_lines(
                trace.fixes.iter().map(|fix| json!({ "after_ms": fix.after_ms, "location": fix.to_json() })),
            )?;
        } else if !trace.fixes.is_empty() {
            refusals = self.playback.play(&self.service.connect()?, &trace).await?;
        }
        refusals.extend(trace.remarks.refusals);
        report_refusals(&source.file, refusals)?;
        ensure!(!trace.fixes.is_empty(), "{} has no fixes", source.file.display());
        Ok(())
    }
}

impl Playback {
    /// Returns the fixes that the service rejected.
    async fn play(&self, client: &Client, trace: &Trace) -> anyhow::Result<Vec<(Place, String)>> {
        let (fleet, fixes, ids) = (&self.fleet, &trace.fixes, trace.riders());
        let (replay, rider_count) = (Replay { client, fleet }, ids.len());
        let riders = replay.look_up(ids).await?;
        let real = listed(&riders.real);
        ensure!(
            riders.real.is_empty() || self.move_real_riders,
            "`{fleet}` has real riders with ids that are in the file: {real}. Nothing was sent. Replay into another \
            --fleet, or give --move-real-riders"
        );
        replay.register(&riders, self.take_orders).await?;

        let seconds = fixes.last().map_or(0.0, |last| last.after_ms as f64 / 1000.0 / self.speed);
        println!("Replaying {} fixes of {rider_count} riders into `{fleet}`, over {seconds:.0} s", fixes.len());
        if !riders.real.is_empty() {
            println!("These real riders are moved, and keep their status and their orders: {real}");
        }
        if !self.take_orders && riders.real.len() < rider_count {
            println!("Riders tagged `{TAG}` are unavailable without --take-orders: ask `nearest` for status=any");
        }
        replay.play(fixes, self.speed, &progress_bar(fixes.len(), "fixes")).await
    }
}

fn listed(ids: &[&RiderId]) -> String {
    let shown = ids.iter().take(IDS_SHOWN).map(|id| format!("`{id}`")).collect::<Vec<_>>().join(", ");
    match ids.len().saturating_sub(IDS_SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
