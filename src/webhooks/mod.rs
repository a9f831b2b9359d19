//! Sends events to the URLs that the operator has named, as Standard Webhooks 1.0.
//!
//! Each pair of a destination and a fleet has its own senders, so that a slow receiver holds up no other: one for order
//! events, which follows the log in SQL, and one for rider and zone events, which follows the stream in Redis.

mod client;
mod cursor;
mod destination;
mod erased;
mod failure;
mod message;
mod orders;
mod registry;
mod riders;
mod secret;
mod status;

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use self::{client::Client, cursor::Cursor};
pub use self::{destination::Destination, erased::keep_undelivered, secret::WebhookSecret, status::DestinationStatus};
use crate::{
    events::KindFilter,
    fleet::{Fleet, Fleets},
    ids::FleetId,
    store::{Result, deployment::Deployment},
};

pub struct WebhookConfig {
    pub destinations: Vec<SignedDestination>,
    pub types: KindFilter,
}

pub struct SignedDestination {
    pub destination: Destination,
    pub secret: WebhookSecret,
}

/// One fleet's events, on their way to one destination.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Route {
    /// Its place in [`Webhooks::clients`].
    client: usize,
    pub fleet: FleetId,
}

pub struct Webhooks {
    deployment: Deployment,
    /// One for each destination.
    clients: Vec<Arc<Client>>,
    types: KindFilter,
}

impl Webhooks {
    pub fn new(deployment: Deployment, config: Option<WebhookConfig>) -> anyhow::Result<Self> {
        let Some(WebhookConfig { destinations, types }) = config else {
            return Ok(Self { deployment, clients: Vec::new(), types: KindFilter::default() });
        };
        let client = |SignedDestination { destination, secret }| Client::new(destination, secret).map(Arc::new);
        Ok(Self { deployment, clients: destinations.into_iter().map(client).collect::<anyhow::Result<_>>()?, types })
    }

    /// Makes each destination that is new start from the present. A fleet that is made later starts from its beginning.
    pub async fn register(&self, fleets: &Fleets) -> Result<()> {
        for client in &self.clients {
            registry::register(&self.deployment, &client.destination).await?;
        }
        for route in self.routes_of_rider_events(fleets) {
            let Some(fleet) = fleets.get(&route.fleet).await? else { continue };
            // One shard that is down must not keep the other fleets from being served.
            if let Err(error) = riders::start_from_now_if_new(&self.cursor(&route), &fleet).await {
                tracing::warn!(%error, fleet = %fleet.id(), "webhooks will begin with the oldest rider event that is kept");
            }
        }
        Ok(())
    }

    /// Keeps the events of deleted orders for as long as a destination needs them, and no longer.
    pub async fn tidy(&self) -> Result<()> {
        for client in &self.clients {
            registry::mark_seen(&self.deployment, &client.destination).await?;
        }
        erased::delete_unneeded(&self.deployment).await
    }

    /// Ends every pause that has followed an answer of 410.
    pub async fn resume(&self) -> Result<()> {
        registry::resume_all(self.deployment.sql()).await
    }

    /// The routes that have an order event to send now, and no sender.
    pub async fn routes_with_order_events(&self) -> Result<Vec<Route>> {
        let mut routes = Vec::new();
        for (place, client) in self.clients.iter().enumerate() {
            let fleets = orders::fleets_due(&self.deployment, &client.destination).await?;
            routes.extend(fleets.into_iter().map(|fleet| Route { client: place, fleet }));
        }
        Ok(routes)
    }

    /// Returns once there is nothing to send for now, or at once if another instance is the sender.
    pub async fn send_order_events(&self, route: &Route, stop: &CancellationToken) -> Result<()> {
        orders::send(self.cursor(route), &self.clients[route.client], &self.types, stop).await
    }

    pub fn routes_of_rider_events(&self, fleets: &Fleets) -> Vec<Route> {
        let mut routes = Vec::new();
        for (place, client) in self.clients.iter().enumerate().filter(|_| self.types.wants_rider_events()) {
            let covered = fleets.all().into_iter().filter(|fleet| client.destination.covers(fleet.id()));
            routes.extend(covered.map(|fleet| Route { client: place, fleet: fleet.id().clone() }));
        }
        routes
    }

    /// Goes on until the fleet is deleted, or returns at once if another instance is the sender.
    pub async fn send_rider_events(&self, route: &Route, fleet: &Fleet, stop: &CancellationToken) -> Result<()> {
        riders::send(&self.cursor(route), &self.clients[route.client], &self.types, fleet, stop).await
    }

    fn cursor(&self, route: &Route) -> Cursor {
        Cursor {
            deployment: self.deployment.clone(),
            fleet: route.fleet.clone(),
            destination: self.clients[route.client].destination.clone(),
        }
    }
}
