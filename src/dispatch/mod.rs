//! Gives each order to exactly one rider, and each rider no more orders than it may hold.
//!
//! SQL is the judge. Redis only suggests candidates, and leases only save instances from repeating each other's work:
//! were either wrong, an offer would be refused in `rules/room.rs`, and nothing worse.
//!
//! Imports point up this list. The first eight are pure: they have no I/O, and take the time as an argument.
//!
//! | Part | Job |
//! | --- | --- |
//! | `order` | one order, its states and its actions |
//! | `trip` | a rider's orders, as a list of stops |
//! | `estimates` | when a rider will be where |
//! | `planner` | the order of a trip's stops |
//! | `rules` | what a command does to orders, trips and riders |
//! | `matching` | who should be offered what |
//! | `quotes` | when an order would be delivered, were it placed now |
//! | `views` | how orders and trips are shown |
//! | `log`, `ledger` | the events and the tables, and the transaction that writes them |
//! | `search` | the index by which a list finds text |
//! | `etas`, `quoter` | the times in answers, and in quotes |
//! | `jobs` | rounds of matching, deadlines, and fresh routes |
//! | `dispatcher` | what the API calls |

mod dispatcher;
pub mod estimates;
mod etas;
mod jobs;
mod ledger;
mod log;
pub mod matching;
pub mod order;
pub mod planner;
mod quoter;
pub mod quotes;
pub mod rules;
pub mod search;
pub mod seconds;
pub mod trip;
mod views;

#[cfg(test)]
pub use self::ledger::stored::encode as encode_stored;
pub use self::{
    dispatcher::{Dispatcher, Dispatchers},
    estimates::Eta,
    etas::{Etas, Patience, Whereabouts},
    jobs::{Job, missing_legs},
    ledger::{Applied, DispatchTable, ListKey, ListQuery, list_key},
    log::{BareEvents, LogCursor, LogEvent, LostCursor, News, NewsKind, NextEvents, OrderLog, TimelineStep},
    order::{
        Action, Attention, Completion, Consent, Denial, Details, Dispatch, DoorCode, Edit, FailureCause, Food,
        OnFailure, Order, PassReason, Picture, PictureKind, Priority, Reporter, State,
    },
    rules::{Actor, IfVersion, Placement, Request, RiderChange},
    trip::StopAction,
    views::{DispatchView, OrderChange, StopView, TripView},
};
