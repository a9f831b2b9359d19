//! `nearhand backtest`

use std::{
    path::{Path, PathBuf},
    thread,
};

use anyhow::ensure;
use jiff::SignedDuration;
use serde::Serialize;

use super::output::{progress_bar, with_printable_error};
use crate::{
    backtest::{Day, Figures, Instance, Rules},
    fleet::Policy,
};

const POLICIES: [Policy; 2] = [Policy::Nearest, Policy::Optimal];
const USUAL_ROUNDS_S: [i64; 2] = [60, 5];

#[derive(clap::Args)]
#[command(after_help = "A folder is in the format of Grubhub's meal delivery instances: tab-separated orders.txt, \
    restaurants.txt, couriers.txt and instance_parameters.txt.")]
pub struct Args {
    #[arg(required = true, value_name = "FOLDER")]
    folders: Vec<PathBuf>,
    /// How many orders a courier may hold at once
    #[arg(long, default_value_t = 1, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=5))]
    max_orders: u8,
    /// The share of the couriers to keep, above 0 and up to 1
    #[arg(long, default_value_t = 1.0, value_name = "SHARE", value_parser = share)]
    couriers: f64,
    /// The time between decisions; repeatable [default: 60s and 5s]
    #[arg(long, value_name = "TIME", value_parser = round_s)]
    round: Vec<i64>,
    /// Prints a line of JSON for each folder, round and policy
    #[arg(long)]
    json: bool,
    /// Keeps to the instances' rules, and writes the optimal policy's day there, for Grubhub's evaluator
    #[arg(long, value_name = "DIR")]
    solution: Option<PathBuf>,
}

#[derive(Serialize)]
struct Line {
    folder: String,
    round_s: i64,
    policy: Policy,
    max_orders: u8,
    #[serde(flatten)]
    figures: Figures,
}

fn share(text: &str) -> Result<f64, String> {
    let share = text.parse().ok().filter(|share| *share > 0.0 && *share <= 1.0);
    share.ok_or_else(|| "must be a number above 0 and up to 1, such as 0.75".into())
}

fn round_s(text: &str) -> Result<i64, String> {
    let is_usable = |round: &SignedDuration| round.subsec_nanos() == 0 && *round <= SignedDuration::from_hours(1);
    let round = Some(super::duration(text)?).filter(is_usable);
    round.map(|round| round.as_secs()).ok_or_else(|| "must be whole seconds, up to an hour".into())
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        with_printable_error(self.compare())
    }

    fn rounds_s(&self) -> anyhow::Result<&[i64]> {
        let usual = if self.solution.is_some() { &USUAL_ROUNDS_S[..1] } else { &USUAL_ROUNDS_S };
        let rounds_s = if self.round.is_empty() { usual } else { &self.round };
        if self.solution.is_some() {
            ensure!(self.folders.len() == 1, "--solution takes one folder");
            ensure!(
                matches!(rounds_s, [round_s] if round_s % 60 == 0),
                "--solution takes one --round, of whole minutes"
            );
        }
        Ok(rounds_s)
    }

    fn compare(&self) -> anyhow::Result<()> {
        let rounds_s = self.rounds_s()?;
        for folder in &self.folders {
            let mut instance = Instance::read(folder)?;
            instance.keep_couriers(self.couriers);
            if !self.json {
                println!(
                    "{}: {} orders, {} couriers\n",
                    folder.display(),
                    instance.orders.len(),
                    instance.couriers.len()
                );
            }
            for &round_s in rounds_s {
                let [nearest, optimal] = self.play(&instance, round_s);
                if let Some(solution) = &self.solution {
                    optimal.write_solution(solution)?;
                }
                let figures = [nearest.figures(), optimal.figures()];
                if self.json {
                    self.print_lines(folder, round_s, figures)?;
                } else {
                    print_table(round_s, figures);
                }
            }
        }
        Ok(())
    }

    /// Under each policy, side by side.
    fn play<'a>(&self, instance: &'a Instance, round_s: i64) -> [Day<'a>; 2] {
        let progress = progress_bar(POLICIES.len() * instance.orders.len(), "orders");
        let play = |policy| {
            let rules =
                Rules { policy, round_s, max_orders: self.max_orders, has_fixed_trips: self.solution.is_some() };
            Day::play(instance, rules, || progress.inc(1))
        };
        let days = thread::scope(|scope| {
            let threads = POLICIES.map(|policy| scope.spawn(move || play(policy)));
            threads.map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        progress.finish_and_clear();
        days
    }

    fn print_lines(&self, folder: &Path, round_s: i64, figures: [Figures; 2]) -> anyhow::Result<()> {
        for (policy, figures) in POLICIES.into_iter().zip(figures) {
            let line =
                Line { folder: folder.display().to_string(), round_s, policy, max_orders: self.max_orders, figures };
            println!("{}", serde_json::to_string(&line)?);
        }
        Ok(())
    }
}

fn print_table(round_s: i64, figures: [Figures; 2]) {
    println!("  {:<26}{:>9}{:>9}{:>9}", format!("deciding every {round_s} s"), "nearest", "optimal", "change");
    for (name, decimals, [before, after]) in [
        ("avoidable delay, min", 2, figures.map(|day| day.delay_min)),
        ("its 99th percentile", 1, figures.map(|day| day.delay_p99_min)),
        ("ride for an order, m", 0, figures.map(|day| day.ridden_m)),
        ("empty ride, m", 0, figures.map(|day| day.ridden_empty_m)),
        ("undelivered", 0, figures.map(|day| day.undelivered as f64)),
    ] {
        let change = if before > 0.0 { format!("{:+.0}%", (after / before - 1.0) * 100.0) } else { String::new() };
        println!("  {name:<26}{before:>9.decimals$}{after:>9.decimals$}{change:>9}");
    }
    println!();
}
