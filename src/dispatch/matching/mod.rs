//! Who should be offered what: a function of orders, riders, travel times and the time.
//!
//! [`run`] is one whole round. The service and the backtest differ only in the [`RiderSource`] and the router that they
//! give it, and both hand its commands to the same rules.

mod candidates;
mod missed_offers;
mod pairing;
mod point;
mod round;
mod run;
mod sharing;
mod single;
mod solve;
#[cfg(test)]
mod tests;
mod times;

pub use self::{
    candidates::{Candidate, FreeRiders, RiderSource, UnderWay, search_for},
    round::{Decision, Offering, Pickups, Round, TripLimits},
    run::{RoundResult, StillWaiting, Thread, run},
    sharing::plan_sharing,
    single::plan,
    times::TravelTimes,
};

/// Solving takes time that grows with the cube of this.
pub const ORDERS_PER_SOLVE: usize = 200;
