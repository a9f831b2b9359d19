//! `nearhand replay`

use std::collections::HashSet;

use anyhow::ensure;
use serde_json::json;

use super::{
    output::{progress_bar, report_refusals},
    service, source,
};
use crate::{files::Source, ids::FleetId, replay};

#[derive(clap::Args)]
#[command(after_help = "Fields for --column: rider, time, lat, lon, and optionally date, heading and speed (in m/s).")]
pub struct Args {
    #[command(flatten)]
    source: source::Args,
    #[arg(long, env = "NEARHAND_FLEET", default_value = "default")]
    fleet: FleetId,
    /// How many times faster than it was recorded
    #[arg(long, env = "NEARHAND_SPEED", default_value = "10", value_parser = super::positive)]
    speed: f64,
    /// How times are spelt, in strftime's terms, where the file does not show it
    #[arg(long, env = "NEARHAND_TIME_FORMAT")]
    time_format: Option<String>,
    /// Print the fixes as JSON lines, and send nothing
    #[arg(long, env = "NEARHAND_DRY_RUN")]
    dry_run: bool,
    #[command(flatten)]
    service: service::Args,
}

impl Args {
    pub async fn run(self) -> anyhow::Result<()> {
        let source = Source::from(self.source);
        let (fixes, mut refusals) = replay::read(&source, self.time_format.as_deref())?;
        if self.dry_run {
            for fix in &fixes {
                println!("{}", json!({ "after_ms": fix.at_ms, "location": fix.to_json() }));
            }
        } else if !fixes.is_empty() {
            let client = self.service.connect()?;
            let riders = fixes.iter().map(|fix| &fix.rider).collect::<HashSet<_>>().len();
            let seconds = fixes.last().map_or(0.0, |last| last.at_ms as f64 / 1000.0 / self.speed);
            println!("Replaying {} fixes of {riders} riders into `{}`, over {seconds:.0} s", fixes.len(), self.fleet);
            refusals.extend(
                replay::play(&client, &self.fleet, &fixes, self.speed, &progress_bar(fixes.len(), "fixes")).await?,
            );
        }
        refusals.sort();
        let refusals: Vec<_> = refusals.into_iter().map(|(line, reason)| (format!("line {line}"), reason)).collect();
        report_refusals(&source.file, &refusals)?;
        ensure!(!fixes.is_empty(), "{} has no rows below its header", source.file.display());
        Ok(())
    }
}
