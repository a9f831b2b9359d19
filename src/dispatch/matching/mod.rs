//! Who should be offered what: a function of orders, riders, travel times and the time.
//!
//! [`run`] is one whole round. The service and the backtest differ only in the [`OrderSource`], the
//! [`RiderSource`] and the router that they give it, and both hand its commands to the same rules.

mod assignment;
mod candidates;
mod idle_riders;
mod intake;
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
mod urgency;

pub use self::{
    candidates::{Candidate, FreeRiders, MAX_FINISHING, RiderSource, UnderWay, search_for},
    idle_riders::has_waited_long,
    intake::{Backlog, ORDERS_PER_ROUND, OrderSource, next_orders, pressing_ms},
    pairing::{could_have, suits},
    point::Point,
    round::{Decision, Offering, Pickups, Round, TripLimits},
    run::{RoundResult, StillWaiting, Thread, run},
    sharing::plan_sharing,
    single::plan,
    times::TravelTimes,
    urgency::head_start_s,
};
