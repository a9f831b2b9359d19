//! Plays a recorded day of orders through the matching policies, on a simulated clock.

mod couriers;
mod day;
mod instance;

pub use self::{day::Day, instance::Instance};
