//! `nearhand backtest`

use std::path::PathBuf;

use super::output::with_printable_error;
use crate::{
    backtest::{Day, Instance},
    fleet::Policy,
};

/// Seconds between decisions.
const STEPS_S: [i64; 2] = [60, 5];

#[derive(clap::Args)]
#[command(after_help = "A folder is in the format of Grubhub's meal delivery instances: tab-separated orders.txt, \
    restaurants.txt, couriers.txt and instance_parameters.txt.")]
pub struct Args {
    #[arg(required = true, value_name = "FOLDER")]
    folders: Vec<PathBuf>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        with_printable_error(self.compare())
    }

    fn compare(&self) -> anyhow::Result<()> {
        for folder in &self.folders {
            let instance = Instance::read(folder)?;
            println!("{}: {} orders, {} couriers", folder.display(), instance.orders.len(), instance.couriers.len());
            for step_s in STEPS_S {
                let [nearest, optimal] =
                    [Policy::Nearest, Policy::Optimal].map(|policy| Day::play(&instance, policy, step_s));
                println!(
                    "\n  {:<26}{:>9}{:>9}{:>9}",
                    format!("deciding every {step_s} s"),
                    "nearest",
                    "optimal",
                    "change"
                );
                for ((name, decimals, before), (.., after)) in nearest.figures().into_iter().zip(optimal.figures()) {
                    let change =
                        if before > 0.0 { format!("{:+.0}%", (after / before - 1.0) * 100.0) } else { String::new() };
                    println!("  {name:<26}{before:>9.decimals$}{after:>9.decimals$}{change:>9}");
                }
            }
            println!();
        }
        Ok(())
    }
}
