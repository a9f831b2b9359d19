//! Reads a day, and its riders' shifts.

mod grubhub;
mod orders;
mod shifts;
mod times;

pub use self::{grubhub::read_folder, orders::read_orders, shifts::read_shifts};
