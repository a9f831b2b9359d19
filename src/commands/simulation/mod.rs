//! Feeds a running service with made-up riders and orders.

mod catalog;
mod conduct;
mod customer;
mod ground;
pub mod habits;
mod orders;
mod pings;
mod rider;

use std::{collections::HashMap, sync::Arc, time::Duration};

use anyhow::{Context, bail};
use indicatif::ProgressBar;
use rand::{SeedableRng, rngs::StdRng};
use reqwest::Method;
use serde_json::{Value, json};
use tokio::time::{Instant, MissedTickBehavior, interval};

use self::{customer::Customer, ground::Ground, rider::Rider};
use crate::{
    city::City,
    commands::client::Client,
    ids::{FleetId, OrderId},
    places::Places,
    roads::Roads,
    spatial::Position,
};

const TICK: Duration = Duration::from_secs(1);
/// Each rider pings once in this many ticks.
const TICKS_PER_PING: usize = 2;

/// The fleet that is kept for simulations, as are those whose names start with this and a hyphen.
pub const OWN_FLEET: &str = "simulation";
/// Made-up riders have this tag and made-up orders ask for it, so no real rider is offered one.
const TAG: &str = "simulated";

/// Which orders the made-up riders take.
#[derive(Clone, Copy, PartialEq)]
pub enum Orders {
    /// They only move. An order that asks for no tag may go to any available rider, so none of them is available.
    None,
    /// They hand back any other.
    Own,
    All,
    /// All, in a service where nothing is real and so nothing is tagged.
    Demo,
}

impl Orders {
    /// The most that is safe in a fleet.
    pub fn safe_in(fleet: &FleetId) -> Self {
        if is_for_simulations(fleet) { Self::Own } else { Self::None }
    }

    fn tag(self) -> Option<&'static str> {
        (self != Self::Demo).then_some(TAG)
    }
}

fn is_for_simulations(fleet: &FleetId) -> bool {
    fleet.as_str().split('-').next() == Some(OWN_FLEET)
}

/// What to simulate.
pub struct Plan {
    pub riders: u32,
    pub orders: Orders,
    pub orders_per_minute: f64,
    pub centre: Position,
    /// The same seed gives the same city.
    pub seed: u64,
    /// Without them, riders go in straight lines.
    pub roads: Option<Arc<Roads>>,
}

impl Plan {
    pub fn made_up_roads(&self) -> Roads {
        let random = &mut StdRng::seed_from_u64(self.seed);
        Roads::new(self.city(random).streets(random))
    }

    /// The addresses along `made_up_roads`.
    pub fn made_up_places(&self, roads: &Roads) -> Places {
        Places::new(self.city(&mut StdRng::seed_from_u64(self.seed)).survey(roads))
    }

    fn city(&self, random: &mut StdRng) -> City {
        City::new(self.centre, (f64::from(self.riders).sqrt() * 300.0).clamp(4_000.0, 30_000.0), random)
    }
}

pub struct Simulation {
    client: Client,
    fleet: FleetId,
    ground: Ground,
    riders: Vec<Rider>,
    random: StdRng,
    /// Where orders start, with the id of each place that is in the catalog.
    restaurants: Vec<(Option<String>, Position)>,
    /// Of the orders that have a rider.
    customers: HashMap<OrderId, Customer>,
    orders: Orders,
    orders_per_minute: f64,
    fixes: usize,
    placed: usize,
    delivered: usize,
}

impl Simulation {
    /// Returns once every rider is on the map.
    pub async fn start(client: Client, fleet: FleetId, plan: &Plan) -> anyhow::Result<Self> {
        if is_for_simulations(&fleet) {
            create_if_missing(&client, &fleet).await.with_context(|| format!("creating the fleet `{fleet}`"))?;
        }
        let mut random = StdRng::seed_from_u64(plan.seed);
        let ground = Ground { city: plan.city(&mut random), roads: plan.roads.clone() };
        let riders = (0..plan.riders).map(|number| Rider::new(number, &ground, &mut random)).collect();
        let restaurants = (0..(plan.riders / 16).clamp(5, 2_000)).map(|_| (None, ground.place(&mut random))).collect();
        let mut simulation = Self {
            client,
            fleet,
            ground,
            riders,
            random,
            restaurants,
            customers: HashMap::new(),
            orders: plan.orders,
            orders_per_minute: plan.orders_per_minute,
            fixes: 0,
            placed: 0,
            delivered: 0,
        };
        let profiles: Vec<_> = simulation.riders.iter().map(|rider| rider.profile(plan.orders)).collect();
        simulation.client.patch_riders(&simulation.fleet, &profiles).await?;
        simulation.post(&simulation.riders.iter().map(Rider::location).collect::<Vec<_>>()).await?;
        Ok(simulation)
    }

    pub async fn run(&mut self, duration: Option<Duration>, progress: &ProgressBar) -> anyhow::Result<()> {
        let (started, mut ticks) = (Instant::now(), interval(TICK));
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let has_time_left = || duration.is_none_or(|duration| started.elapsed() < duration);
        for turn in (0..TICKS_PER_PING).cycle().take_while(|_| has_time_left()) {
            ticks.tick().await;
            let mut locations = Vec::new();
            for rider in self.riders.iter_mut().skip(turn).step_by(TICKS_PER_PING) {
                rider.ride(TICK * TICKS_PER_PING as u32, &self.ground, &mut self.random);
                if !rider.is_busy && !rider.is_silent() {
                    locations.push(rider.location());
                }
            }
            self.post(&locations).await?;
            if self.orders != Orders::None {
                self.work_orders(turn).await?;
            }
            progress.set_message(self.summary());
        }
        progress.finish_and_clear();
        Ok(())
    }

    pub fn summary(&self) -> String {
        format!("{} fixes sent, {} orders placed, {} delivered", self.fixes, self.placed, self.delivered)
    }

    async fn post(&mut self, locations: &[Value]) -> anyhow::Result<()> {
        let results = self.client.post_locations(&self.fleet, locations).await?;
        self.fixes += results.iter().filter(|result| result["outcome"] == "applied").count();
        if self.fixes == 0
            && let Some(reason) = results.first().and_then(|result| result["reason"].as_str())
        {
            bail!("every fix was rejected: {reason} (see --lat and --lon)");
        }
        Ok(())
    }
}

async fn create_if_missing(client: &Client, fleet: &FleetId) -> anyhow::Result<()> {
    let url = client.fleet_url(fleet, &[]);
    if client.find(url.clone()).await?.is_none() {
        client.send(Method::PUT, url, Some(&json!({}))).await?;
    }
    Ok(())
}
