//! Reads a day and its riders' shifts, or deliveries as they went.

mod columns;
mod deliveries;
mod grubhub;
mod orders;
mod shifts;
mod times;

pub use self::{deliveries::read_deliveries, grubhub::read_folder, orders::read_orders, shifts::read_shifts};
