//! Deleting things for good, from every table and key that holds any of them.

mod door;
mod fleet;
mod handovers;
mod order;
mod retention;
mod rider;

pub use self::{
    fleet::{begin_fleet_deletion, finish_fleet_deletions},
    order::{OrderErasure, erase_order, orders_erased},
    retention::Retention,
    rider::{erase_rider, is_handing_over},
};
