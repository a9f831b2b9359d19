//! What is kept of past work, and how it is erased.
//!
//! | Module | Job |
//! | --- | --- |
//! | `days` | which days' sums are out of date |
//! | [`erasure`] | retention, and deleting things for good from every table and key |
//! | `outcomes` | how each order ended |
//! | `recorder` | follows the order log, and writes stints, outcomes and the search index |
//! | [`report`] | the sums of a period, by rider, restaurant or hour |
//! | `samples` | riders online, and orders placed and waiting, by the quarter of an hour |
//! | [`trails`] | where riders have been, and how far they rode with each order |
//! | `whereabouts` | the doors and handovers in an order's events |

mod days;
pub mod erasure;
mod outcomes;
mod recorder;
pub mod report;
mod samples;
pub mod trails;
pub(crate) mod whereabouts;

pub use self::{
    recorder::{Recorder, fleets_to_backfill},
    samples::take_sample,
};
