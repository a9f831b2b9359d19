//! What each action at a stop does to an order. In each list of rules, the first that fits applies.

use super::{
    Completion, DoorCode, Failure, FailureCause, OnFailure, Picture, PictureKind, PictureOnRecord, Proof, Reporter,
    ReviewReason, StopAction,
    repeats::{remember, repeat_of, was_last},
};
use crate::{
    dispatch::order::{
        Assignment, Denial, Dispatch,
        State::{Assigned, Completed, Failed, Offered, PickedUp, Returning, Searching},
        StepDetail, Transition,
        lifecycle::{Verdict, check_theirs, repeat},
    },
    events::EventKind,
    fleet::ProofKind,
    ids::RiderId,
};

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
    let is_waived =
        matches!(completion.by, Reporter::Staff(_)) && next.given_reason().is_some_and(|why| !why.trim().is_empty());
    if !is_waived && let Err(denial) = check_proof(order, completion) {
        return refuse_for_proof(next, completion, denial);
    }

    let distance_m = next.distance_to_door_m();
    let is_far = distance_m.is_some_and(|distance_m| distance_m > next.settings().stop_radius_m());
    let cash_differs = completion.cash_collected.unwrap_or(0) != order.order.cash_due.unwrap_or(0);
    let reasons = [(ReviewReason::FarFromDoor, is_far), (ReviewReason::CashDiffers, cash_differs)];
    let is_code_right = completion.code.is_some() && completion.code == order.order.code_in_use();
    let doorstep = &mut next.dispatch.doorstep;
    doorstep.proof =
        Some(Proof { code: is_code_right, note: completion.note.clone(), ..pictures_only(order, distance_m) });
    doorstep.cash_collected = completion.cash_collected;
    doorstep.review = reasons.into_iter().filter(|(_, holds)| *holds).map(|(reason, _)| reason).collect();
    remember(next, "complete");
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
    let Some(failure) = &order.doorstep.failure else {
        if order.state != PickedUp {
            return Err(Denial::WrongState(order.state));
        }
        let (reason, distance_m) = (next.given_reason().map(String::from), next.distance_to_door_m());
        next.dispatch.doorstep.failure = Some(Failure { cause, at: next.at(), reason, distance_m });
        match on_failure.unwrap_or(order.order.on_failure) {
            OnFailure::Return => next.enter(Returning),
            OnFailure::Discard => close_as_failed(next),
        }
        return Ok(());
    };
    // Staff can also end a return that is between two riders.
    let can_end =
        order.state == Returning || (matches!(order.state, Searching | Offered | Assigned) && rider.is_none());
    let never_went_back = order.state == Failed && order.doorstep.closed_from == Some(PickedUp);
    match on_failure {
        _ if failure.cause != cause => Err(Denial::AlreadyDone),
        // The order's own `on_failure` does not count here, or a repeat could throw the food away.
        Some(OnFailure::Discard) if can_end => {
            remember(next, "discard");
            close_as_failed(next);
            Ok(())
        }
        Some(OnFailure::Return) if never_went_back => Err(Denial::AlreadyDone),
        _ if !matches!(order.state, Returning | Failed) => Err(Denial::WrongState(order.state)),
        _ => repeat(next, failure.reason.as_deref()).or_else(|_| repeat_of(order, next, "discard")),
    }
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
    let now = next.now();
    let doorstep = &mut next.dispatch.doorstep;
    if doorstep.failure.take().is_some() {
        doorstep.undone_at = Some(now);
        (doorstep.arrivals.dropoff, doorstep.arrivals.back_at_pickup) = (None, None);
        doorstep.pictures.clear();
        next.dispatch.assignment.iter_mut().for_each(Assignment::forget_dropoff_estimates);
    }
}

/// The code goes with the link, which showed it.
pub fn replace_link(next: &mut Transition, new_code: DoorCode) {
    let Dispatch { order, doorstep, .. } = &mut next.dispatch;
    order.code = Some(new_code.other_than(order.code));
    doorstep.link_version += 1;
    doorstep.wrong_codes.clear();
    next.record(EventKind::OrderLinkReplaced);
    next.dispatch.changed_version = next.dispatch.version;
}

fn pictures_only(order: &Dispatch, distance_m: Option<f64>) -> Proof {
    let [photo, signature] = [PictureKind::Photo, PictureKind::Signature].map(|kind| order.doorstep.has_picture(kind));
    Proof { distance_m, code: false, note: None, photo, signature }
}
