//! `nearhand demo`

use std::{net::SocketAddr, sync::Arc, time::Duration};

use indicatif::ProgressBar;
use jiff::{SignedDuration, Timestamp};
use reqwest::Method;
use serde_json::json;

use super::{
    roads::Maps,
    serve::{listen, stop_signal},
    simulate::CityArgs,
};
use crate::{
    app::{App, Config},
    auth::{Claims, Role, Secret},
    commands::{
        client::Client,
        simulation::{Orders, Plan, Simulation},
    },
    ids::FleetId,
    server,
    travel::Sources,
};

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, env = "NEARHAND_LISTEN", default_value = "127.0.0.1:8080")]
    listen: SocketAddr,
    #[command(flatten)]
    city: CityArgs,
    #[command(flatten)]
    tiles: super::tiles::Args,
}

impl Args {
    pub async fn run(self) -> anyhow::Result<()> {
        let stop = stop_signal(Duration::ZERO)?;
        let listener = listen(self.listen)?;
        let directory = tempfile::Builder::new().prefix("nearhand-demo-").tempdir()?;
        let maps = self.city.roads.load_with_places()?;
        let mut plan = self.city.plan_on(maps.as_ref().map(|maps| Arc::clone(&maps.roads)), Orders::Demo)?;
        let Maps { roads, places } = maps.unwrap_or_else(|| made_up_maps(&plan));
        plan.roads = Some(roads);
        // Never NEARHAND_SECRET: the token that is printed must open nothing else.
        let app = App::open(Config {
            tiles: self.tiles.tiles()?,
            roads: Sources { roads: plan.roads.clone(), osrm: Vec::new() },
            places: Some(places),
            ..Config::new(Secret::generate(), directory.path().into())
        })
        .await?;
        let token = app.signer.sign(&Claims::new(
            Role::Admin,
            None,
            None,
            Timestamp::now(),
            SignedDuration::from_hours(7 * 24),
        ));
        let url = format!("http://{}", listener.local_addr()?);
        let city = async {
            let client = Client::new(url.parse()?, token.clone())?;
            client
                .send(Method::PATCH, client.fleet_url(&FleetId::default(), &[]), Some(&json!({"max_orders": 3})))
                .await?;
            let mut simulation = Simulation::start(client, FleetId::default(), &plan).await?;
            simulation.create_catalog().await?;
            introduce(&plan, &url, &token);
            simulation.run(None, &ProgressBar::hidden()).await
        };
        let mut outcome = Ok(());
        let end = async {
            tokio::select! {
                _ = stop => (),
                failure = city => outcome = failure,
            }
            Duration::ZERO
        };
        server::run(listener, Arc::clone(&app), Box::pin(end)).await;
        outcome
    }
}

fn made_up_maps(plan: &Plan) -> Maps {
    let roads = plan.made_up_roads();
    Maps { places: Arc::new(plan.made_up_places(&roads)), roads: Arc::new(roads) }
}

fn introduce(plan: &Plan, url: &str, token: &str) {
    let (riders, lat, lon) = (plan.riders, plan.centre.lat(), plan.centre.lon());
    let (curl, fleet) = (r#"curl -H "Authorization: Bearer $NEARHAND_TOKEN""#, format!("{url}/v1/fleets/default"));
    println!(
        "
Nearhand is running with {riders} simulated riders. Ctrl-C stops it and removes its data.

  Console   {url}/#token={token}
  API docs  {url}/docs/

Paste into another terminal:

  export NEARHAND_TOKEN={token}
  {curl} '{fleet}/nearest?lat={lat}&lon={lon}&limit=3'
  {curl} '{fleet}/nearest?lat={lat}&lon={lon}&limit=3&by=road'
  {curl} '{fleet}/riders/me/location' -d '{{\"lat\": {lat}, \"lon\": {lon}}}'
  {curl} '{fleet}/dispatches/first' -X PUT -d '{{\"restaurant_id\": 1}}'
  {curl} '{fleet}/dispatches/first'
"
    );
}
