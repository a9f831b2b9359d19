//! One order: what was asked for, where it stands, and every way in which that can change.
//!
//! It knows nothing of trips, of travel times, or of any other order.

mod action;
pub mod asking;
mod contents;
pub mod deadlines;
mod dispatch;
pub mod lifecycle;
mod terms;
#[cfg(test)]
pub mod tests;
mod transition;

pub use self::{
    action::{Action, Consent, Denial, Food, Holder, Reach},
    contents::{Details, Edit, Order},
    dispatch::{
        Assignment, Attention, Dispatch, Eligibility, Handover, Pass, PassReason, Sharing, Shortage, Waiting,
        WaitingReason,
    },
    terms::Terms,
    transition::{Context, RiderFacts, Step, Transition},
};
pub use crate::events::State;
