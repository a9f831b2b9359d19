//! Plays a day of orders through the service's own rules and rounds of matching, on a simulated clock.
//!
//! Imports point up this list.
//!
//! | Part | Job |
//! | --- | --- |
//! | `ground`, `day`, `roster` | the place, its orders and its riders |
//! | `input` | reads those from a user's tables, or from one of Grubhub's folders |
//! | `scenario`, `world` | the settings and habits to play by, and the luck that they bring |
//! | `actions`, `service` | commands, and the rules with memory in place of SQL |
//! | `courier`, `on_shift` | a rider on the road, and how the matcher finds it |
//! | `rounds`, `neglect`, `quoting` | when matching runs, what it leaves undone, and what each order is quoted |
//! | `play` | the clock |
//! | `figures`, `hours`, `page`, `solution` | what came of it |
//! | `etas` | plays no day, and judges estimates by what really happened |
//! | `evenings` | the test in which all features meet |

mod actions;
mod courier;
mod day;
mod etas;
#[cfg(test)]
mod evenings;
mod figures;
mod ground;
mod hours;
mod ids;
mod input;
mod neglect;
mod on_shift;
mod page;
mod play;
mod quoting;
mod roster;
mod rounds;
mod scenario;
mod service;
mod solution;
mod world;

pub use self::{
    day::Day,
    etas::{Accuracy, NOT_JUDGED, PastDelivery, judge_estimates},
    figures::{FIGURE_COLUMNS, Figures},
    ground::Ground,
    input::{read_deliveries, read_folder, read_orders, read_shifts},
    page::{Run, page},
    play::Outcome,
    roster::Roster,
    scenario::{Deadlines, Scenario, Trips, with_setting},
};
