//! `nearhand simulate`

mod catalog;
mod orders;
mod rider;

use std::time::Duration;

use indicatif::ProgressBar;
use jiff::SignedDuration;
use rand::{SeedableRng, rngs::StdRng};
use reqwest::Method;
use serde_json::{Value, json};
use tokio::time::{Instant, MissedTickBehavior, interval};

use self::rider::Rider;
use super::client::{self, Client};
use crate::{city::City, ids::FleetId, spatial::Position};

const TICK: Duration = Duration::from_secs(1);
/// Each rider pings once in this many ticks.
const TICKS_PER_PING: usize = 2;

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, env = "NEARHAND_FLEET", default_value = "default")]
    fleet: FleetId,
    #[command(flatten)]
    plan: Plan,
    /// Stop after this long, such as 90s [default: run until interrupted]
    #[arg(long, env = "NEARHAND_DURATION", value_parser = super::duration)]
    duration: Option<SignedDuration>,
    #[command(flatten)]
    service: client::Args,
}

/// What to simulate.
#[derive(clap::Args)]
pub struct Plan {
    #[arg(long, env = "NEARHAND_RIDERS", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..=2_000_000))]
    pub riders: u32,
    /// [default: one for every 20 riders, up to 600]
    #[arg(long, env = "NEARHAND_ORDERS_PER_MINUTE", value_parser = clap::value_parser!(u32).range(..=600_000))]
    orders_per_minute: Option<u32>,
    /// The latitude of the city's centre
    #[arg(long, env = "NEARHAND_LAT", default_value_t = 37.5665, allow_negative_numbers = true)]
    pub lat: f64,
    #[arg(long, env = "NEARHAND_LON", default_value_t = 126.978, allow_negative_numbers = true)]
    pub lon: f64,
    /// The same seed gives the same city
    #[arg(long, env = "NEARHAND_SEED", default_value_t = 1)]
    seed: u64,
}

impl Args {
    pub async fn run(self) -> anyhow::Result<()> {
        let mut simulation = Simulation::start(self.service.connect()?, self.fleet, &self.plan).await?;
        println!("Simulating {} riders in `{}`", self.plan.riders, simulation.fleet);
        simulation.run(self.duration.map(SignedDuration::unsigned_abs), &ProgressBar::new_spinner()).await?;
        println!("{}", simulation.summary());
        Ok(())
    }
}

pub struct Simulation {
    client: Client,
    fleet: FleetId,
    city: City,
    riders: Vec<Rider>,
    random: StdRng,
    /// Where orders start, with the id of each place that is in the catalog.
    restaurants: Vec<(Option<String>, Position)>,
    orders_per_minute: f64,
    fixes: usize,
    placed: usize,
    delivered: usize,
}

impl Simulation {
    /// Returns once every rider is on the map.
    pub async fn start(client: Client, fleet: FleetId, plan: &Plan) -> anyhow::Result<Self> {
        let centre = Position::new(plan.lat, plan.lon).map_err(|error| anyhow::anyhow!("--{}", error.sentence()))?;
        let mut random = StdRng::seed_from_u64(plan.seed);
        let city = City::new(centre, (f64::from(plan.riders).sqrt() * 300.0).clamp(4_000.0, 30_000.0), &mut random);
        let riders = (0..plan.riders).map(|number| Rider::new(number, &city, &mut random)).collect();
        let restaurants = (0..(plan.riders / 16).clamp(5, 2_000)).map(|_| (None, city.place(&mut random))).collect();
        let orders_per_minute = plan.orders_per_minute.map_or((f64::from(plan.riders) / 20.0).min(600.0), f64::from);
        let mut simulation = Self {
            client,
            fleet,
            city,
            riders,
            random,
            restaurants,
            orders_per_minute,
            fixes: 0,
            placed: 0,
            delivered: 0,
        };
        for batch in simulation.riders.chunks(2_000) {
            let profiles = json!({ "riders": batch.iter().map(Rider::profile).collect::<Vec<_>>() });
            simulation.call(Method::PATCH, &["riders"], &profiles).await?;
        }
        simulation.post(&simulation.riders.iter().map(Rider::location).collect::<Vec<_>>()).await?;
        Ok(simulation)
    }

    pub async fn run(&mut self, duration: Option<Duration>, progress: &ProgressBar) -> anyhow::Result<()> {
        let (started, mut ticks) = (Instant::now(), interval(TICK));
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        for turn in
            (0..TICKS_PER_PING).cycle().take_while(|_| duration.is_none_or(|duration| started.elapsed() < duration))
        {
            ticks.tick().await;
            let mut locations = Vec::new();
            for rider in self.riders.iter_mut().skip(turn).step_by(TICKS_PER_PING) {
                rider.ride(TICK * TICKS_PER_PING as u32, &self.city, &mut self.random);
                locations.push(rider.location());
            }
            self.post(&locations).await?;
            self.trade().await?;
            progress.set_message(self.summary());
        }
        progress.finish_and_clear();
        Ok(())
    }

    fn summary(&self) -> String {
        format!("{} fixes sent, {} orders placed, {} delivered", self.fixes, self.placed, self.delivered)
    }

    async fn post(&mut self, locations: &[Value]) -> anyhow::Result<()> {
        let results = self.client.post_locations(&self.fleet, locations).await?;
        self.fixes += results.iter().filter(|result| result["outcome"] == "applied").count();
        let reason = results.first().and_then(|result| result["reason"].as_str()).filter(|_| self.fixes == 0);
        reason.map_or(Ok(()), |reason| Err(anyhow::anyhow!("every fix was rejected: {reason} (see --lat and --lon)")))
    }

    async fn call(&self, method: Method, path: &[&str], body: &Value) -> anyhow::Result<Value> {
        self.client.send(method, self.client.url(&[&["fleets", self.fleet.as_str()], path].concat()), Some(body)).await
    }
}
