//! `nearhand backtest --etas`

use std::sync::Arc;

use anyhow::ensure;
use jiff::Timestamp;
use serde_json::json;

use super::{args::Options, plan::report};
use crate::{
    cli::output::{print_json_lines, printable, progress_bar},
    commands::{
        backtest::{Accuracy, Ground, NOT_JUDGED, PastDelivery, judge_estimates, read_deliveries, with_setting},
        files::Source,
    },
    fleet::Settings,
    roads::Roads,
};

/// The inner error is the one to end with, if some rows were refused. They have been named.
pub fn run(source: &Source, options: &Options, roads: Option<&Arc<Roads>>) -> anyhow::Result<anyhow::Result<()>> {
    let name = source.file.display().to_string();
    ensure!(!source.file.is_dir(), "--etas takes a table of deliveries, and {name} is a folder");
    let (deliveries, remarks) = read_deliveries(source, options.time_format.as_deref())?;
    let refusals = report(source, remarks);
    if options.dry_run {
        print_deliveries(&deliveries)?;
        return Ok(refusals);
    }
    let count = deliveries.len();
    ensure!(count > NOT_JUDGED, "{name} has {count} deliveries, and the first {NOT_JUDGED} are only learnt from");

    let mut settings = Settings::default();
    for (name, value) in &options.settings {
        settings = with_setting(&settings, name, value)?;
    }
    let ground = roads.cloned().map_or(Ground::StraightLines, Ground::Roads);
    let progress = progress_bar(count, "deliveries");
    let accuracy = judge_estimates(&deliveries, &ground, &settings, || progress.inc(1));
    progress.finish_and_clear();
    if options.json {
        println!("{}", serde_json::to_string(&accuracy)?);
    } else {
        print_accuracy(&printable(&name), &accuracy);
    }
    Ok(refusals)
}

fn print_deliveries(deliveries: &[PastDelivery]) -> std::io::Result<()> {
    let time = |seconds: Option<i64>| Timestamp::from_second(seconds?).ok();
    print_json_lines(deliveries.iter().map(|own| {
        json!({
            "order_id": own.name, "rider_id": own.rider, "vehicle": own.vehicle, "restaurant_id": own.restaurant,
            "pickup": own.leg.from, "dropoff": own.leg.to, "arrived_at_pickup": time(own.at_pickup_s),
            "picked_up_at": time(Some(own.picked_up_s)), "arrived_at_dropoff": time(Some(own.at_dropoff_s)),
        })
    }))
}

fn print_accuracy(name: &str, Accuracy { legs, ride_error_s, wait_error_s, kept }: &Accuracy) {
    let seconds = |error_s: &Option<f64>| error_s.map_or("-".into(), |error_s| format!("{error_s:.0} s"));
    println!("{name}: {legs} deliveries, each judged by what had finished before it\n");
    for (label, figure) in [
        ("mean error of a ride", seconds(ride_error_s)),
        ("mean error of a wait at the pickup", seconds(wait_error_s)),
        ("rides within their nine-in-ten time", format!("{:.1}%", kept.unwrap_or(0.0) * 100.0)),
    ] {
        println!("  {label:<38}{figure:>8}");
    }
}
