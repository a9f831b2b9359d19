//! Deleting things for good, from every table and key that holds any of them.

mod fleet;
mod retention;

pub use self::{
    fleet::{FleetDeletion, delete_fleet, finish_fleet_deletions},
    retention::delete_old_orders,
};
