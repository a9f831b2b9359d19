//! What staff can do to an order that has closed.

use jiff::SignedDuration;

use super::{
    Doorstep,
    actions::forget_failure,
    repeats::{remember, repeat_of, was_last},
};
use crate::{
    dispatch::order::{
        Consent, Denial, Dispatch,
        State::{self, Assigned, PickedUp, Searching},
        Transition,
        lifecycle::Verdict,
    },
    events::EventKind,
    ids::RiderId,
};

const REOPENS_WITHIN: SignedDuration = SignedDuration::from_hours(24);

/// Given the rider who had it, it goes back as it was. Otherwise it starts afresh from the pickup.
pub fn reopen(order: &Dispatch, next: &mut Transition, rider: Option<&RiderId>) -> Verdict {
    if order.state.is_open() {
        // An order that was reopened with no rider may have found one since.
        let is_repeat = was_last(order, action_name(rider)) && rider.is_none_or(|rider| order.is_held_by(rider));
        return if is_repeat {
            repeat_of(order, next, action_name(rider))
        } else {
            Err(Denial::WrongState(order.state))
        };
    }
    if next.now().duration_since(order.updated_at) > REOPENS_WITHIN {
        return Err(Denial::TooLateToReopen);
    }
    let undone_at = Some(next.now());
    let Dispatch { doorstep, cancel_reason, .. } = &mut next.dispatch;
    *doorstep = Doorstep {
        proof: None,
        cash_collected: None,
        review: Vec::new(),
        closed_from: None,
        pictures: Vec::new(),
        undone_at,
        ..doorstep.clone()
    };
    *cancel_reason = None;
    next.dispatch.quoted = None;
    remember(next, action_name(rider));

    match state_to_resume(order).filter(|_| rider.is_some() && rider == order.rider_id()) {
        Some(state) => resume(next, state),
        None => start_afresh(next, rider),
    }
    Ok(())
}

fn action_name(rider: Option<&RiderId>) -> &'static str {
    if rider.is_some() { "reopen for a rider" } else { "reopen" }
}

/// `None` if no rider was under way with it, or where to collect it has been erased since.
fn state_to_resume(order: &Dispatch) -> Option<State> {
    let by_its_times = if order.picked_up_at.is_some() { PickedUp } else { Assigned };
    let state = order.doorstep.closed_from.unwrap_or(by_its_times);
    let has_lost_its_handover = state == Assigned && order.picked_up_at.is_some() && order.handover.is_none();
    (state.is_under_way() && !has_lost_its_handover).then_some(state)
}

fn resume(next: &mut Transition, state: State) {
    // A delivery that was given up at the door is one to be made again.
    if state == PickedUp {
        forget_failure(next);
    }
    next.renew_assignment();
    next.dispatch.state = state;
    next.record(EventKind::OrderReopened);
    next.enter(state);
    next.mark_new_to_rider();
}

fn start_afresh(next: &mut Transition, rider: Option<&RiderId>) {
    forget_failure(next);
    let dispatch = &mut next.dispatch;
    dispatch.is_remade |= dispatch.picked_up_at.take().is_some();
    (dispatch.assignment, dispatch.handover, dispatch.no_rider_since) = (None, None, None);
    dispatch.doorstep.forget_rider();
    dispatch.state = Searching;
    next.extend_search();
    next.record(EventKind::OrderReopened);
    next.enter(Searching);
    if let Some(rider) = rider {
        next.give_to(rider, Consent::Assumed);
    }
}

pub fn review(order: &Dispatch, next: &mut Transition) -> Verdict {
    if order.state.is_open() && order.doorstep.refused_presses.is_empty() {
        return Err(Denial::WrongState(order.state));
    }
    if order.doorstep.review.is_empty() && !order.doorstep.has_unreviewed_press {
        return repeat_of(order, next, "review");
    }
    next.dispatch.doorstep.review.clear();
    next.dispatch.doorstep.has_unreviewed_press = false;
    remember(next, "review");
    next.record(EventKind::OrderReviewed);
    Ok(())
}
