//! One order: what was asked for, where it stands, and every way in which that can change.
//!
//! It knows nothing of trips, of travel times, or of any other order.

mod action;
pub mod asking;
mod contents;
mod context;
pub mod deadlines;
mod digest;
mod dispatch;
mod doorstep;
mod edited;
pub mod lifecycle;
mod promise;
mod terms;
#[cfg(test)]
pub mod tests;
mod transition;

pub use self::{
    action::{Action, Consent, Denial, Food, Holder, Reach},
    contents::{Details, Edit, Order, RestaurantContact, sorted_once},
    context::{Context, Estimator, Forecast, RiderFacts},
    digest::digest,
    dispatch::{
        Assignment, Attention, Dispatch, Eligibility, Handover, Pass, PassReason, Sharing, Shortage, Waiting,
        WaitingReason,
    },
    doorstep::{
        Completion, DoorCode, Doorstep, Failure, FailureCause, OnFailure, Picture, PictureKind, Proof, Reporter,
        ReviewReason, StopAction,
        refused_press::{PressedAction, RefusedPress},
    },
    edited::Edited,
    promise::{BadWindow, DeliveryRoute, Measurement, Priority, Quoted, Window},
    terms::Terms,
    transition::{Step, StepDetail, Transition},
};
pub use crate::events::State;
