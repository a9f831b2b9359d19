//! Plays a recorded day of orders through the matching policies, on a simulated clock.

mod courier;
mod day;
mod figures;
mod ids;
mod instance;
mod on_shift;
mod service;
mod solution;

pub use self::{
    day::{Day, Rules},
    figures::Figures,
    instance::Instance,
};
