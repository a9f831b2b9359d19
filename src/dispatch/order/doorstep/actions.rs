//! What each action at a stop does to an order. In each list of rules, the first that fits applies.

use super::{
    Completion, DoorCode, Failure, FailureCause, LastAction, OnFailure, Picture, PictureKind, PictureOnRecord, Proof,
    Reporter, ReviewReason, StopAction,
};
use crate::{
    dispatch::order::{
        Denial, Dispatch,
        State::{Assigned, Completed, Failed, PickedUp, Returning},
        StepDetail, Transition, digest,
        lifecycle::{Verdict, check_theirs, repeat},
    },
    events::EventKind,
    fleet::ProofKind,
    ids::RiderId,
};

/// A phone's last fix lags, and a rider parks and walks. So a delivery is far only beyond this many arrival radii.
const FAR_RADII: f64 = 2.0;
const PRESSES_REMEMBERED: usize = 4;

/// Without `stop`, it is the order's next.
pub fn arrive(order: &Dispatch, next: &mut Transition, rider: Option<&RiderId>, stop: Option<StopAction>) -> Verdict {
    check_theirs(order, next, rider)?;
    let arrivals = order.doorstep.arrivals;
    let has_arrived_anywhere = arrivals != super::Arrivals::default();
    // A press from before the last stop was made, or that comes after the end, is a late repeat.
    let is_late = !order.state.is_open() || next.pressed_at().is_some_and(|at| at < order.updated_at);
    if stop.is_none() && is_late && has_arrived_anywhere {
        return Ok(());
    }
    match stop.or(order.next_stop()) {
        Some(stop) if arrivals.at(stop).is_some() => (),
        Some(stop) if Some(stop) == order.next_stop() => {
            *next.dispatch.doorstep.arrivals.at_mut(stop) = Some(next.at());
            next.record_with(EventKind::OrderArrived, StepDetail::Stop(stop));
        }
        _ => return Err(Denial::WrongState(order.state)),
    }
    Ok(())
}

pub fn add_picture(order: &Dispatch, next: &mut Transition, rider: &RiderId, picture: &Picture) -> Verdict {
    check_theirs(order, next, Some(rider))?;
    let new = PictureOnRecord { kind: picture.kind, digest: picture.digest.clone() };
    if order.doorstep.pictures.contains(&new) {
        return Ok(());
    }
    if !order.state.is_under_way() {
        return Err(Denial::WrongState(order.state));
    }
    let pictures = &mut next.dispatch.doorstep.pictures;
    pictures.retain(|old| old.kind != new.kind);
    pictures.push(new);
    next.record_with(EventKind::OrderPictureAdded, StepDetail::Picture(picture.clone()));
    Ok(())
}

pub fn complete(order: &Dispatch, next: &mut Transition, completion: &Completion) -> Verdict {
    check_theirs(order, next, completion.rider())?;
    match order.state {
        Assigned | PickedUp if order.doorstep.failure.is_some() => return Err(Denial::HasFailed),
        Assigned | PickedUp => (),
        Returning => return Err(Denial::HasFailed),
        Completed => return repeat_completion(order, next, completion),
        state => return Err(Denial::WrongState(state)),
    }
    check_not_undone(order, next)?;
    let is_waived =
        matches!(completion.by, Reporter::Staff(_)) && next.given_reason().is_some_and(|why| !why.trim().is_empty());
    if !is_waived && let Err(denial) = check_proof(order, completion) {
        return refuse_for_proof(next, completion, denial);
    }

    let distance_m = next.distance_to_door_m();
    let is_far = distance_m.is_some_and(|distance_m| distance_m > FAR_RADII * next.settings().arrival_radius_m);
    let cash_differs = completion.cash_collected.unwrap_or(0) != order.order.cash_due.unwrap_or(0);
    let reasons = [(ReviewReason::FarFromDoor, is_far), (ReviewReason::CashDiffers, cash_differs)];
    let is_code_right = completion.code.is_some() && completion.code == order.order.code_in_use();
    let doorstep = &mut next.dispatch.doorstep;
    doorstep.proof =
        Some(Proof { code: is_code_right, note: completion.note.clone(), ..pictures_only(order, distance_m) });
    doorstep.cash_collected = completion.cash_collected;
    doorstep.review = reasons.into_iter().filter(|(_, holds)| *holds).map(|(reason, _)| reason).collect();
    remember(next, "complete");
    remember_press(next);
    next.close(Completed);
    Ok(())
}

/// The code is judged last, so that a missing picture costs no try.
fn check_proof(order: &Dispatch, completion: &Completion) -> Verdict {
    for (needed, picture) in [(ProofKind::Photo, PictureKind::Photo), (ProofKind::Signature, PictureKind::Signature)] {
        if order.order.requires(needed) && !order.doorstep.has_picture(picture) {
            return Err(Denial::ProofMissing(needed));
        }
    }
    let is_locked_out = matches!(completion.by, Reporter::Rider(_)) && order.doorstep.code_tries_left() == 0;
    match completion.code {
        _ if !order.order.requires(ProofKind::Code) => Ok(()),
        // The right code is refused as a wrong one is, or a rider could go on guessing.
        _ if is_locked_out => Err(Denial::CodeLocked),
        None => Err(Denial::ProofMissing(ProofKind::Code)),
        code if code == order.order.code => Ok(()),
        Some(_) => Err(Denial::WrongCode { tries_left: order.doorstep.code_tries_left() }),
    }
}

/// A rider's wrong code is counted, though its request is refused.
fn refuse_for_proof(next: &mut Transition, completion: &Completion, denial: Denial) -> Verdict {
    let (Reporter::Rider(_), Some(code), Denial::WrongCode { .. }) = (&completion.by, completion.code, denial) else {
        return Err(denial);
    };
    let wrong_codes = &mut next.dispatch.doorstep.wrong_codes;
    if !wrong_codes.contains(&code) {
        wrong_codes.push(code);
    }
    next.refusal = Some(Denial::WrongCode { tries_left: next.dispatch.doorstep.code_tries_left() });
    Ok(())
}

fn repeat_completion(order: &Dispatch, next: &Transition, completion: &Completion) -> Verdict {
    let note_on_record = order.doorstep.proof.as_ref().and_then(|proof| proof.note.as_ref());
    let has_new_note = completion.note.as_ref().is_some_and(|note| Some(note) != note_on_record);
    let has_new_cash = completion.cash_collected.is_some_and(|cash| Some(cash) != order.doorstep.cash_collected);
    if has_new_note || has_new_cash { Err(Denial::AlreadyDone) } else { repeat_of(order, next, "complete") }
}

pub fn fail(
    order: &Dispatch,
    next: &mut Transition,
    rider: Option<&RiderId>,
    cause: FailureCause,
    on_failure: Option<OnFailure>,
) -> Verdict {
    check_theirs(order, next, rider)?;
    let on_failure = on_failure.unwrap_or(order.order.on_failure);
    match (order.state, &order.doorstep.failure) {
        (PickedUp, _) => {
            check_not_undone(order, next)?;
            remember_press(next);
            let (reason, distance_m) = (next.given_reason().map(String::from), next.distance_to_door_m());
            next.dispatch.doorstep.failure = Some(Failure { cause, at: next.at(), reason, distance_m });
        }
        (Returning | Failed, Some(failure)) if failure.cause != cause => return Err(Denial::AlreadyDone),
        // Food that was on its way back need not go back after all.
        (Returning, Some(_)) if on_failure == OnFailure::Discard => (),
        (Returning | Failed, Some(failure)) => return repeat(next, failure.reason.as_deref()),
        (state, _) => return Err(Denial::WrongState(state)),
    }
    match on_failure {
        OnFailure::Return => next.enter(Returning),
        OnFailure::Discard => close_as_failed(next),
    }
    Ok(())
}

pub fn hand_back_food(order: &Dispatch, next: &mut Transition, rider: Option<&RiderId>) -> Verdict {
    check_theirs(order, next, rider)?;
    match order.state {
        Returning => close_as_failed(next),
        Failed if order.doorstep.closed_from == Some(Returning) => (),
        state => return Err(Denial::WrongState(state)),
    }
    Ok(())
}

fn close_as_failed(next: &mut Transition) {
    let distance_m = next.dispatch.doorstep.failure.as_ref().and_then(|failure| failure.distance_m);
    next.dispatch.doorstep.proof = Some(pictures_only(&next.dispatch, distance_m));
    next.dispatch.doorstep.review = vec![ReviewReason::Failed];
    next.close(Failed);
}

/// It may be between two riders, if it was reassigned on its way back.
pub fn retry(order: &Dispatch, next: &mut Transition) -> Verdict {
    if !order.state.is_open() || order.doorstep.failure.is_none() {
        return if was_last(order, "retry") {
            repeat_of(order, next, "retry")
        } else {
            Err(Denial::WrongState(order.state))
        };
    }
    forget_failure(next);
    remember(next, "retry");
    if order.state == Returning {
        next.enter(PickedUp);
    } else {
        next.record_edit(StepDetail::None);
    }
    Ok(())
}

/// The next visit to the door is a new one, and a photo of it shut proves no delivery.
pub fn forget_failure(next: &mut Transition) {
    let doorstep = &mut next.dispatch.doorstep;
    if doorstep.failure.take().is_some() {
        (doorstep.arrivals.dropoff, doorstep.arrivals.back_at_pickup) = (None, None);
        doorstep.pictures.clear();
    }
}

/// The code goes with the link, which showed it.
pub fn replace_link(next: &mut Transition, new_code: DoorCode) {
    let Dispatch { order, doorstep, .. } = &mut next.dispatch;
    order.code = Some(new_code.other_than(order.code));
    doorstep.link_version += 1;
    doorstep.wrong_codes.clear();
    next.record(EventKind::OrderLinkReplaced);
}

fn check_not_undone(order: &Dispatch, next: &Transition) -> Verdict {
    let was_undone = next.pressed_at().is_some_and(|at| order.doorstep.presses.contains(&at));
    if was_undone { Err(Denial::OrderChanged) } else { Ok(()) }
}

fn remember_press(next: &mut Transition) {
    let pressed_at = next.pressed_at();
    let presses = &mut next.dispatch.doorstep.presses;
    presses.extend(pressed_at);
    presses.drain(..presses.len().saturating_sub(PRESSES_REMEMBERED));
}

fn pictures_only(order: &Dispatch, distance_m: Option<f64>) -> Proof {
    let [photo, signature] = [PictureKind::Photo, PictureKind::Signature].map(|kind| order.doorstep.has_picture(kind));
    Proof { distance_m, code: false, note: None, photo, signature }
}

pub(super) fn remember(next: &mut Transition, name: &str) {
    next.dispatch.doorstep.last_action =
        Some(LastAction { name: name.into(), reason: next.given_reason().map(digest) });
}

pub(super) fn was_last(order: &Dispatch, name: &str) -> bool {
    order.doorstep.last_action.as_ref().is_some_and(|last| last.name == name)
}

/// As [`repeat`], for an action whose reason only its events and a digest keep.
pub(super) fn repeat_of(order: &Dispatch, next: &Transition, name: &str) -> Verdict {
    let on_record =
        order.doorstep.last_action.as_ref().filter(|last| last.name == name).and_then(|last| last.reason.as_ref());
    let has_new_reason = next.given_reason().is_some_and(|reason| Some(&digest(reason)) != on_record);
    if has_new_reason { Err(Denial::AlreadyDone) } else { Ok(()) }
}
