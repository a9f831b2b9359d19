//! `nearhand simulate`

use std::sync::Arc;

use indicatif::ProgressBar;
use jiff::SignedDuration;

use super::service;
use crate::{
    commands::simulation::{OWN_FLEET, Orders, Plan, Simulation},
    ids::FleetId,
    roads::Roads,
    spatial::Position,
};

const SEOUL: (f64, f64) = (37.5665, 126.978);

#[derive(clap::Args)]
pub struct Args {
    /// Orders are simulated only in `simulation` and `simulation-…`, which are created if need be
    #[arg(long, env = "NEARHAND_FLEET", default_value = OWN_FLEET)]
    fleet: FleetId,
    /// Have the made-up riders take every order in the fleet, whoever placed it
    #[arg(long, env = "NEARHAND_TAKE_ORDERS")]
    take_orders: bool,
    #[command(flatten)]
    city: CityArgs,
    /// Stop after this long, such as 90s [default: run until interrupted]
    #[arg(long, env = "NEARHAND_DURATION", value_parser = super::duration)]
    duration: Option<SignedDuration>,
    #[command(flatten)]
    service: service::Args,
}

/// What to simulate.
#[derive(clap::Args)]
pub struct CityArgs {
    #[arg(long, env = "NEARHAND_RIDERS", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..=2_000_000))]
    pub riders: u32,
    /// [default: one for every 20 riders, up to 600]
    #[arg(long, env = "NEARHAND_ORDERS_PER_MINUTE", value_parser = clap::value_parser!(u32).range(..=600_000))]
    orders_per_minute: Option<u32>,
    /// The latitude of the city's centre [default: the middle of --roads, or Seoul's]
    #[arg(long, env = "NEARHAND_LAT", allow_negative_numbers = true)]
    lat: Option<f64>,
    #[arg(long, env = "NEARHAND_LON", allow_negative_numbers = true)]
    lon: Option<f64>,
    #[command(flatten)]
    pub roads: super::roads::Files,
    /// The same seed gives the same city
    #[arg(long, env = "NEARHAND_SEED", default_value_t = 1)]
    seed: u64,
}

impl Args {
    pub async fn run(self) -> anyhow::Result<()> {
        let orders = if self.take_orders { Orders::All } else { Orders::safe_in(&self.fleet) };
        let mut simulation =
            Simulation::start(self.service.connect()?, self.fleet.clone(), &self.city.plan(orders)?).await?;
        println!("Simulating {} riders in `{}`", self.city.riders, self.fleet);
        if orders == Orders::None {
            println!(
                "It may have real orders, so they are unavailable and none is placed: for orders, use --fleet {OWN_FLEET}"
            );
        }
        simulation.run(self.duration.map(SignedDuration::unsigned_abs), &ProgressBar::new_spinner()).await?;
        println!("{}", simulation.summary());
        Ok(())
    }
}

impl CityArgs {
    pub fn plan(&self, orders: Orders) -> anyhow::Result<Plan> {
        self.plan_on(self.roads.load()?, orders)
    }

    pub fn plan_on(&self, roads: Option<Arc<Roads>>, orders: Orders) -> anyhow::Result<Plan> {
        let middle = roads.as_ref().and_then(|roads| roads.centre());
        let (lat, lon) = middle.map_or(SEOUL, |middle| (middle.lat(), middle.lon()));
        let centre = Position::new(self.lat.unwrap_or(lat), self.lon.unwrap_or(lon))
            .map_err(|error| anyhow::anyhow!("--{}", error.sentence()))?;
        let usual_rate = (f64::from(self.riders) / 20.0).min(600.0);
        let orders_per_minute = self.orders_per_minute.map_or(usual_rate, f64::from);
        Ok(Plan { riders: self.riders, orders, orders_per_minute, centre, seed: self.seed, roads })
    }
}
