//! The stores as operators run them: failovers, poolers, backups, bulk loads and upgrades.

mod backup;
mod early_steps;
mod failover;
mod history;
mod hosts;
mod outside_writers;
mod restored_versions;
mod upgrade;

use crate::harness::Api;

/// The names of the listed restaurants, in the order of their ids.
async fn restaurant_names(api: &Api) -> Vec<String> {
    api.get("/v1/restaurants").await.each("restaurants", "name")
}
