//! A rider's word that it pressed something with no signal, which was refused when it got through.
//!
//! The rider may have left the food and taken the cash, whatever the order says, so a person must look.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::ReviewReason;
use crate::{
    dispatch::order::{Dispatch, StepDetail, Transition, digest},
    events::EventKind,
    store::json,
};

/// Any more add no step, so that a rider cannot make an order grow without end.
const MOST_RECORDED: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum PressedAction {
    Pickup,
    Release,
    Complete,
    Fail,
    Return,
}

/// What a rider pressed, to no effect.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RefusedPress {
    pub action: PressedAction,
    pub pressed_at: Timestamp,
    /// What the rider says that it took. The report does not count it.
    pub cash_collected: Option<i64>,
}

pub fn note(order: &Dispatch, next: &mut Transition, press: &RefusedPress) {
    let (recorded, press_digest) = (&order.doorstep.refused_presses, digest(json(press)));
    if recorded.contains(&press_digest) || recorded.len() >= MOST_RECORDED {
        return;
    }
    let doorstep = &mut next.dispatch.doorstep;
    doorstep.refused_presses.push(press_digest);
    doorstep.has_unreviewed_press = true;
    if !order.state.is_open() {
        list_for_review(&mut next.dispatch);
    }
    next.record_with(EventKind::OrderPressRefused, StepDetail::Press(press.clone()));
}

/// What is an attention while the order is open is a reason for review once it has closed.
pub fn list_for_review(order: &mut Dispatch) {
    let doorstep = &mut order.doorstep;
    if doorstep.has_unreviewed_press && !doorstep.review.contains(&ReviewReason::PressRefused) {
        doorstep.review.push(ReviewReason::PressRefused);
    }
}
