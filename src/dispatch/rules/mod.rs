//! The rules of dispatch: what a command does to orders, trips and riders, and the events that come of it. No I/O.
//!
//! The ledger fills a [`WorkingSet`] from SQL under a lock, and commits its changes. A backtest keeps one for the day.
//!
//! | File | Job |
//! | --- | --- |
//! | `orders` | turns each command into changes to orders |
//! | `preconditions` | refuses a request about an order as it no longer is |
//! | `room` | refuses changes that would give a rider what it may not have |
//! | `effects` | carries changes through to trips, riders and events |
//! | `lessons` | what changes show of how long rides and stops take |
//! | `offers` | whether an open offer still suits its rider |

mod command;
mod effects;
mod lessons;
mod offers;
mod orders;
mod preconditions;
mod room;
#[cfg(test)]
mod tests;
mod working_set;

pub use self::{
    command::{Actor, Command, IfVersion, Named, Placement, Request, RiderChange, Routes},
    working_set::{Changes, FinishedRide, Recorded, Sightings, WorkingSet},
};
use super::{estimates::Conditions, order::Denial};

/// A command that is denied changes no order and no trip, but for counting a wrong code.
pub fn apply(set: &mut WorkingSet, command: &Command, conditions: &Conditions) -> Result<(), Denial> {
    match command {
        Command::Place(placement) => orders::place(set, placement, conditions),
        Command::Act(request) => orders::act(set, request, conditions),
        Command::Propose(proposal) => orders::propose(set, proposal, conditions),
        Command::ReviewRider(change) => orders::review_rider(set, change, conditions),
        Command::AddRoutes(routes) => {
            effects::add_routes(set, routes, conditions);
            Ok(())
        }
    }
}
