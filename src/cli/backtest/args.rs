//! The command's arguments.

use std::path::PathBuf;

use jiff::SignedDuration;

use crate::{
    cli::{roads, source},
    commands::simulation::habits::Habits,
};

#[derive(clap::Args)]
#[command(after_help = "FILE is a table of orders, in CSV or .xlsx. Fields for --column: order_id, created_at, \
    pickup_lat, pickup_lon, dropoff_lat and dropoff_lon, and optionally ready_at, restaurant_id, deliver_after, \
    deliver_by, priority and size. With --etas: order_id, the four for places, rider_id, picked_up_at and \
    arrived_at_dropoff, and optionally arrived_at_pickup, vehicle and restaurant_id.

FILE may also be a folder in the format of Grubhub's meal delivery instances, which is played under both policies.")]
pub struct Args {
    #[command(flatten)]
    pub source: source::Args,
    /// More files or folders, each of which is played apart
    #[arg(value_name = "MORE")]
    pub more: Vec<PathBuf>,
    #[command(flatten)]
    pub options: Options,
}

#[derive(clap::Args)]
#[expect(clippy::doc_markdown, reason = "the comments are the help")]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub struct Options {
    /// Play the day once for each of these numbers of riders, such as 30,40,50
    #[arg(long, value_name = "N,…", value_delimiter = ',', value_parser = clap::value_parser!(u32).range(1..=100_000))]
    pub riders: Vec<u32>,
    /// A table of shifts: rider_id, start, end, lat and lon, and optionally vehicle and max_size
    #[arg(long, value_name = "FILE", conflicts_with = "riders")]
    pub shifts: Option<PathBuf>,
    /// The share of the listed riders to keep, above 0 and up to 1
    #[arg(long, default_value_t = 1.0, value_name = "SHARE", value_parser = share, conflicts_with = "riders")]
    pub couriers: f64,
    /// A fleet setting, as in max_orders=3; repeatable
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = setting)]
    pub settings: Vec<(String, String)>,
    /// Short for --set max_orders=N
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=5))]
    pub max_orders: Option<u8>,
    #[command(flatten)]
    pub roads: roads::Files,
    /// How riders and kitchens behave [default: real for a table, and ideal for a folder]
    #[arg(long)]
    pub habits: Option<Habits>,
    /// Judge orders by their deliver_by without telling the matcher, to see what telling it gains
    #[arg(long)]
    pub hide_deadlines: bool,
    /// Play no day: learn from deliveries as they went, and say how far the estimates were from them
    #[arg(long, conflicts_with_all = ["riders", "shifts", "habits", "html", "solution", "hide_deadlines"])]
    pub etas: bool,
    /// The same seed gives the same result
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// The time between decisions; repeatable [default: 10s for a table, and 60s and 5s for a folder]
    #[arg(long, value_name = "TIME", value_parser = round_s)]
    pub round: Vec<i64>,
    /// How times are spelt, in strftime's terms, where the file does not show it
    #[arg(long, env = "NEARHAND_TIME_FORMAT")]
    pub time_format: Option<String>,
    /// Print a line of JSON for each time that a day is played
    #[arg(long)]
    pub json: bool,
    /// Write a page with charts by hour and by number of riders
    #[arg(long, value_name = "FILE", conflicts_with = "more")]
    pub html: Option<PathBuf>,
    /// Print the orders as JSON lines, and play nothing
    #[arg(long, conflicts_with_all = ["html", "solution"])]
    pub dry_run: bool,
    /// Keep to a folder's own rules, and write the optimal policy's day there, for Grubhub's evaluator
    #[arg(long, value_name = "DIR", conflicts_with = "riders")]
    pub solution: Option<PathBuf>,
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("must be NAME=VALUE, as in max_orders=3")?;
    Ok((name.trim().into(), value.trim().into()))
}

fn share(text: &str) -> Result<f64, String> {
    let share = text.parse().ok().filter(|share| *share > 0.0 && *share <= 1.0);
    share.ok_or_else(|| "must be a number above 0 and up to 1, such as 0.75".into())
}

fn round_s(text: &str) -> Result<i64, String> {
    let is_usable = |round: &SignedDuration| round.subsec_nanos() == 0 && *round <= SignedDuration::from_hours(1);
    let round = Some(crate::cli::duration(text)?).filter(is_usable);
    round.map(|round| round.as_secs()).ok_or_else(|| "must be whole seconds, up to an hour".into())
}
