//! Tells a repeat from a new request, where the order's state alone cannot.

use super::PastAction;
use crate::dispatch::order::{Action, Denial, Dispatch, Transition, digest, lifecycle::Verdict};

pub(super) fn remember(next: &mut Transition, name: &str) {
    let action = PastAction { name: name.into(), reason: next.given_reason().map(digest) };
    let past_actions = &mut next.dispatch.doorstep.past_actions;
    past_actions.retain(|past| past.name != name);
    past_actions.push(action);
}

pub(super) fn was_last(order: &Dispatch, name: &str) -> bool {
    order.doorstep.past_actions.last().is_some_and(|last| last.name == name)
}

/// A repeat succeeds, unless it has a reason that would be lost.
pub(super) fn repeat_of(order: &Dispatch, next: &Transition, name: &str) -> Verdict {
    let on_record =
        order.doorstep.past_actions.iter().find(|past| past.name == name).and_then(|past| past.reason.as_ref());
    let has_new_reason = next.given_reason().is_some_and(|reason| Some(&digest(reason)) != on_record);
    if has_new_reason { Err(Denial::AlreadyDone) } else { Ok(()) }
}

/// Refuses a press that would take a step, if staff have since undone or moved what it was about.
pub fn check_not_overtaken(order: &Dispatch, next: &Transition, action: &Action) -> Verdict {
    let changed_at = match action {
        // A rider who is seen standing at the stop is there now, however long ago it came.
        Action::NoteArrival { .. } => None,
        Action::Arrive { .. } => order.doorstep.undone_at.max(order.doorstep.stop_moved_at),
        _ => order.doorstep.undone_at,
    };
    let is_overtaken =
        next.pressed_at().zip(changed_at).is_some_and(|(pressed_at, changed_at)| pressed_at < changed_at);
    if is_overtaken && !next.steps.is_empty() { Err(Denial::OrderChanged) } else { Ok(()) }
}
