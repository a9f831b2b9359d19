//! Arguments and subcommands.

mod backtest;
mod backup;
mod demo;
mod health;
mod import;
mod origins;
mod output;
mod replay;
mod roads;
mod serve;
mod service;
mod simulate;
mod source;
mod tiles;
mod token;
mod webhooks;

use std::num::NonZeroUsize;

use clap::{Parser, Subcommand};

use crate::telemetry::{self, LogFormat};

/// Real-time geospatial dispatch: exact nearest riders, one rider per order.
#[derive(Parser)]
#[command(version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[arg(long, global = true, env = "NEARHAND_LOG_FORMAT", default_value = "text", display_order = 100)]
    log_format: LogFormat,
    /// error, warn, info, or debug for a line per request
    #[arg(long, global = true, env = "NEARHAND_LOG_LEVEL", default_value = "info", display_order = 100)]
    log_level: tracing::Level,
    /// Worker threads [default: one less than the cores, which leaves one for Redis]
    #[arg(long, global = true, env = "NEARHAND_THREADS", display_order = 100)]
    threads: Option<NonZeroUsize>,
}

#[derive(Subcommand)]
enum Command {
    /// Run the service
    Serve(Box<serve::Args>),
    /// Run the service with a simulated city, in a throwaway directory
    Demo(demo::Args),
    /// Print a signed token
    Token(token::Args),
    /// Load restaurants or zones from a spreadsheet or a map file into a running service
    Import(import::Args),
    /// Feed a file of recorded positions to a running service, as if they were happening now
    Replay(replay::Args),
    /// Feed a simulated city to a running service
    Simulate(simulate::Args),
    /// Play a day of orders on a simulated clock, to see how many riders it needs
    Backtest(Box<backtest::Args>),
    /// Copy the SQLite database to a new file, even while it is being served
    Backup(backup::Args),
    /// Put a backup in the SQLite database's place, keeping the old one beside it
    Restore(backup::Args),
    /// Succeed if a running service is ready, for a container's health check
    Health(health::Args),
}

pub fn run() -> anyhow::Result<()> {
    let cli = Cli::parse();
    telemetry::install_logs(cli.log_format, cli.log_level);
    let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let threads = cli.threads.map_or(cores.saturating_sub(1).max(1), NonZeroUsize::get);
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(threads).enable_all().build()?;
    runtime.block_on(async {
        match cli.command {
            Command::Serve(args) => args.run().await,
            Command::Demo(args) => args.run().await,
            Command::Token(args) => args.run(),
            Command::Import(args) => args.run().await,
            Command::Backup(args) => args.back_up().await,
            Command::Restore(args) => args.restore().await,
            Command::Health(args) => args.run().await,
            Command::Backtest(args) => args.run(),
            Command::Replay(args) => args.run().await,
            Command::Simulate(args) => args.run().await,
        }
    })
}

/// Parses a number that must be above zero.
fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| number.is_finite() && *number > 0.0).ok_or("must be a number above 0")
}

/// Parses a length of time such as `90s`, `12h` or `30d`, or a number of seconds.
fn duration(text: &str) -> Result<jiff::SignedDuration, String> {
    let days = jiff::SpanRelativeTo::days_are_24_hours();
    let parsed =
        text.parse().map(jiff::SignedDuration::from_secs).or_else(|_| text.parse::<jiff::Span>()?.to_duration(days));
    parsed.ok().filter(jiff::SignedDuration::is_positive).ok_or_else(|| "must be a time such as 90s, 12h or 30d".into())
}
