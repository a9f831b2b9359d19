//! What each action does to an order in each state. In each list of rules, the first that fits applies.

use super::{
    Action, Consent, Context, Denial, Dispatch, Edit, Food, Order, Pass, PassReason, ReviewReason,
    State::{Assigned, Cancelled, Completed, Expired, Failed, Offered, PickedUp, Returning, Searching},
    StopAction, Transition,
    doorstep::{actions as at_stops, refused_press, reopening, repeats},
};
use crate::{ids::RiderId, spatial::Position};

pub(super) type Verdict = Result<(), Denial>;

/// The dispatch after an action, and the steps that led there. An action that has already taken effect has none.
pub fn apply<'a>(order: &Dispatch, action: &Action, context: &Context<'a>) -> Result<Transition<'a>, Denial> {
    let mut transition = Transition::from(order.clone(), context);
    let next = &mut transition;
    match action {
        Action::Offer { rider, version } => {
            check_unchanged(order, *version)?;
            next.give_to(rider, order.order.consent());
        }
        Action::Wait { waiting, shortage, version } => {
            check_unchanged(order, *version)?;
            next.wait_in_backlog(waiting.clone(), shortage.clone());
        }
        Action::Assign { rider, consent, food } => assign(order, next, rider, *consent, *food)?,
        Action::Accept(rider) => accept(order, next, rider)?,
        Action::Decline(rider) => decline(order, next, rider)?,
        Action::Release(rider) => release(order, next, rider)?,
        Action::Pickup(rider) => pick_up(order, next, rider.as_ref())?,
        Action::Arrive { rider, stop } => at_stops::arrive(order, next, rider.as_ref(), *stop)?,
        Action::NoteArrival { rider, stop, position } => note_arrival(order, next, rider, *stop, *position)?,
        Action::AddPicture { rider, picture } => at_stops::add_picture(order, next, rider, picture)?,
        Action::Complete(completion) => at_stops::complete(order, next, completion)?,
        Action::Fail { rider, cause, on_failure } => at_stops::fail(order, next, rider.as_ref(), *cause, *on_failure)?,
        Action::Return(rider) => at_stops::hand_back_food(order, next, rider.as_ref())?,
        Action::Retry => at_stops::retry(order, next)?,
        Action::ReplaceLink(code) => at_stops::replace_link(next, *code),
        Action::Reopen(rider) => reopening::reopen(order, next, rider.as_ref())?,
        Action::Review => reopening::review(order, next)?,
        Action::NoteRefusedPress(press) => refused_press::note(order, next, press),
        Action::Cancel => cancel(order, next)?,
        Action::Reassign { rider, food } => reassign(order, next, rider, *food)?,
        Action::Edit(changes) => edit(order, next, changes)?,
        Action::Ready => mark_ready(order, next)?,
        Action::NoteRoute(measurement) => next.note_route(*measurement),
        Action::Withdraw(rider) => withdraw(order, next, rider)?,
        Action::NoteRider { rider, is_online } => note_rider(order, next, rider, *is_online)?,
        Action::Tick => tick(order, next),
    }
    repeats::check_not_overtaken(order, next, action)?;
    transition.update_attention();
    Ok(transition)
}

/// An order with the attention that it now needs, after a change to its trip.
pub fn review_attention<'a>(order: &Dispatch, context: &Context<'a>) -> Transition<'a> {
    let mut transition = Transition::from(order.clone(), context);
    transition.update_attention();
    transition
}

/// The matcher chose by what it saw, which an edit may have changed.
fn check_unchanged(order: &Dispatch, seen_version: u32) -> Verdict {
    let is_as_seen = order.state == Searching && order.version == seen_version;
    if is_as_seen { Ok(()) } else { Err(Denial::WrongState(order.state)) }
}

/// Whether a rider holds the order, or did when it closed. An offer that has run out is nobody's.
fn is_theirs(order: &Dispatch, next: &Transition, rider: &RiderId) -> bool {
    order.rider_id() == Some(rider) && !order.is_overdue(next.now())
}

fn passed_as<'a>(order: &'a Dispatch, rider: &RiderId, reason: PassReason) -> Option<&'a Pass> {
    order.pass_by(rider).filter(|pass| pass.reason == reason)
}

/// Why an action that names a rider fits no rule.
fn refusal(order: &Dispatch, next: &Transition, rider: &RiderId) -> Verdict {
    Err(if is_theirs(order, next, rider) { Denial::WrongState(order.state) } else { Denial::NotTheirs })
}

/// An action that has taken effect can be repeated, unless it brings a reason that would then be lost.
pub(super) fn repeat(next: &Transition, reason_on_record: Option<&str>) -> Verdict {
    let has_new_reason = next.given_reason().is_some_and(|reason| Some(reason) != reason_on_record);
    if has_new_reason { Err(Denial::AlreadyDone) } else { Ok(()) }
}

fn assign(order: &Dispatch, next: &mut Transition, rider: &RiderId, consent: Consent, food: Food) -> Verdict {
    let has_it = is_theirs(order, next, rider);
    match order.state {
        Offered if order.is_held_by(rider) && consent == Consent::Assumed => {
            next.remake_if(food);
            next.confirm();
        }
        Offered | Assigned if has_it => next.remake_if(food),
        PickedUp | Returning if has_it && food == Food::HandedOver => (),
        Searching | Offered | Assigned | PickedUp | Returning => {
            next.take_back(PassReason::Reassigned);
            next.remake_if(food);
            next.give_to(rider, consent);
        }
        Completed | Cancelled | Expired | Failed => return Err(Denial::WrongState(order.state)),
    }
    if next.steps.is_empty() {
        return repeat(next, order.assignment.as_ref().and_then(|assignment| assignment.given_reason.as_deref()));
    }
    next.keep_reason_for_assignment();
    Ok(())
}

fn accept(order: &Dispatch, next: &mut Transition, rider: &RiderId) -> Verdict {
    match order.state {
        Offered if is_theirs(order, next, rider) => next.confirm(),
        Assigned | PickedUp | Returning | Completed | Failed if is_theirs(order, next, rider) => (),
        _ => return refusal(order, next, rider),
    }
    Ok(())
}

fn decline(order: &Dispatch, next: &mut Transition, rider: &RiderId) -> Verdict {
    if order.state == Offered && order.is_held_by(rider) {
        next.take_back(PassReason::Declined);
        return Ok(());
    }
    match passed_as(order, rider, PassReason::Declined) {
        Some(pass) => repeat(next, pass.given_reason.as_deref()),
        None => refusal(order, next, rider),
    }
}

fn release(order: &Dispatch, next: &mut Transition, rider: &RiderId) -> Verdict {
    if order.state == Assigned && order.is_held_by(rider) {
        next.take_back(PassReason::Released);
        return Ok(());
    }
    match passed_as(order, rider, PassReason::Released) {
        Some(pass) => repeat(next, pass.given_reason.as_deref()),
        // Handing back an offer is declining it.
        None => decline(order, next, rider),
    }
}

fn reassign(order: &Dispatch, next: &mut Transition, rider: &RiderId, food: Food) -> Verdict {
    if order.is_held_by(rider) {
        next.take_back(PassReason::Reassigned);
        next.remake_if(food);
        return Ok(());
    }
    let Some(pass) = passed_as(order, rider, PassReason::Reassigned) else { return refusal(order, next, rider) };
    if food == Food::HandedOver || order.handover.is_none() {
        return repeat(next, pass.given_reason.as_deref());
    }
    if !can_still_remake(order, rider) {
        return Err(Denial::TooLateToRemake);
    }
    next.remake_if(food);
    next.keep_reason_for_pass(rider);
    Ok(())
}

/// Staff may choose a remake after taking an order from a rider, until the next rider has collected it.
fn can_still_remake(order: &Dispatch, rider: &RiderId) -> bool {
    let is_from_them = order.rider_handing_over() == Some(rider);
    let last_reassigned = order.passed.iter().rfind(|pass| pass.reason == PassReason::Reassigned);
    let is_still_about_them = is_from_them || last_reassigned.is_some_and(|pass| pass.rider_id == *rider);
    is_still_about_them && order.is_yet_to_be_collected()
}

/// Staff who name no rider act for whichever has the order.
pub(super) fn check_theirs(order: &Dispatch, next: &Transition, rider: Option<&RiderId>) -> Verdict {
    if rider.is_none_or(|rider| is_theirs(order, next, rider)) { Ok(()) } else { Err(Denial::NotTheirs) }
}

fn pick_up(order: &Dispatch, next: &mut Transition, rider: Option<&RiderId>) -> Verdict {
    check_theirs(order, next, rider)?;
    let was_picked_up_before = order.picked_up_at.is_some() || order.is_remade;
    match order.state {
        // It may be a late repeat of the request that reported an earlier rider's pickup.
        Assigned if rider.is_none() && was_picked_up_before => return Err(Denial::RiderNotNamed),
        Assigned => next.pick_up(),
        PickedUp | Returning | Completed | Failed if order.picked_up_at.is_some() => (),
        state => return Err(Denial::WrongState(state)),
    }
    Ok(())
}

/// An edit may have moved the stop since the rider was seen there.
fn note_arrival(
    order: &Dispatch,
    next: &mut Transition,
    rider: &RiderId,
    stop: StopAction,
    seen_at: Position,
) -> Verdict {
    if order.place_of(stop) != Some(seen_at) {
        return Err(Denial::OrderChanged);
    }
    at_stops::arrive(order, next, Some(rider), Some(stop))
}

fn cancel(order: &Dispatch, next: &mut Transition) -> Verdict {
    match order.state {
        state if state.is_open() => next.close(Cancelled),
        Cancelled => return repeat(next, order.cancel_reason.as_deref()),
        state => return Err(Denial::WrongState(state)),
    }
    Ok(())
}

fn edit(order: &Dispatch, next: &mut Transition, changes: &Edit) -> Verdict {
    let edited = order.order.edited(changes);
    match order.state {
        _ if edited == order.order => (),
        state if !state.is_open() => return Err(Denial::WrongState(state)),
        _ if edited.pickup != order.order.pickup && order.picked_up_at.is_some() => {
            return Err(Denial::AlreadyPickedUp);
        }
        _ => {
            if (edited.window, edited.ready_at) != (order.order.window, order.order.ready_at) {
                edited.window.check(edited.ready_at, order.order.window).map_err(Denial::BadWindow)?;
            }
            next.dispatch.is_food_ready &= edited.ready_at == order.order.ready_at;
            next.replace_order(edited, changes.measurement.as_deref().copied());
        }
    }
    Ok(())
}

/// Food that is ready late is so whatever was promised, and its window is not checked.
fn mark_ready(order: &Dispatch, next: &mut Transition) -> Verdict {
    match order.state {
        _ if order.is_food_ready || order.picked_up_at.is_some() => (),
        state if !state.is_open() => return Err(Denial::WrongState(state)),
        _ => {
            next.dispatch.is_food_ready = true;
            next.replace_order(Order { ready_at: Some(next.at()), ..order.order.clone() }, None);
        }
    }
    Ok(())
}

fn withdraw(order: &Dispatch, next: &mut Transition, rider: &RiderId) -> Verdict {
    if order.state != Offered || !order.is_held_by(rider) {
        return refusal(order, next, rider);
    }
    next.take_back(PassReason::Withdrawn);
    Ok(())
}

fn note_rider(order: &Dispatch, next: &mut Transition, rider: &RiderId, is_online: bool) -> Verdict {
    if !order.is_held_by(rider) {
        return refusal(order, next, rider);
    }
    next.note_rider(is_online);
    Ok(())
}

fn tick(order: &Dispatch, next: &mut Transition) {
    let is_overdue = order.is_overdue(next.now());
    match order.state {
        Offered if is_overdue => next.take_back(PassReason::Lapsed),
        // Food that is on a bike needs a rider or a person, however long that takes.
        Searching if is_overdue && order.handover.is_some() => next.extend_search(),
        Searching if is_overdue => {
            next.dispatch.doorstep.review = vec![ReviewReason::Expired];
            next.close(Expired);
        }
        Searching => next.review_waiting(),
        Offered | Assigned | PickedUp | Returning | Completed | Cancelled | Expired | Failed => (),
    }
}
