//! Turns each command into changes to orders, has them judged, and puts them into effect.

use super::{
    Actor, Placement, Request, RiderChange, WorkingSet,
    effects::{self, Change, Origin},
    offers,
    preconditions::{self, Standing},
    room,
};
use crate::{
    dispatch::{
        estimates::Conditions,
        order::{Action, Context, Denial, Dispatch, Food, Holder, Reach, State, Transition, digest, lifecycle},
        trip::Proposal,
    },
    ids::{OrderId, RiderId},
    store::json,
};

/// An order that has been placed already is left as it is.
pub fn place(set: &mut WorkingSet, placement: &Placement, conditions: &Conditions) -> Result<(), Denial> {
    let Placement { order_id, order, rider, forecast, actor } = placement;
    match find(set, order_id) {
        Err(Denial::NoSuchOrder) => (),
        found => return found.map(drop),
    }
    let fingerprint = order.fingerprint(rider.as_ref());
    let context = set.context(conditions);
    let Transition { dispatch, steps, .. } =
        Transition::place(order_id.clone(), order.clone(), fingerprint, *forecast, &context);
    let origin = Origin::by(actor);
    let mut placed = Change { before: dispatch.clone(), after: dispatch, steps, refusal: None };
    if let Some(rider) = rider {
        let assign = Action::Assign { rider: rider.clone(), consent: order.consent(), food: Food::HandedOver };
        let offer_id = new_offer_id(&placed.after, conditions);
        let assign = Request::new(order_id.clone(), assign, actor.clone());
        let assigned = change(set, &placed.after, &assign, Some(&offer_id), conditions)?;
        room::check_staffs_choice(set, rider, &assigned.after, conditions.settings)?;
        placed.after = assigned.after;
        placed.steps.extend(assigned.steps);
    }
    effects::enact(set, vec![placed], &origin, conditions);
    Ok(())
}

pub fn act(set: &mut WorkingSet, request: &Request, conditions: &Conditions) -> Result<(), Denial> {
    let Request { order_id, action, actor, .. } = request;
    let needs = action.needs();
    if let Holder::Acts(rider) = needs.holder {
        effects::clear_missed_offers(set, rider);
    }
    let order = find(set, order_id)?;
    if let Standing::Repeat = preconditions::check(order, request)? {
        return Ok(());
    }
    let offer_id = needs.chosen.map(|_| new_offer_id(order, conditions));
    let mut own = change(set, order, request, offer_id.as_deref(), conditions)?;
    let refusal = own.refusal;
    if refusal.is_none() {
        preconditions::remember(&mut own.after, request);
    }
    room::check_can_stay_on_trip(set, &own)?;
    room::check_still_fits(set, &own)?;
    if let Some(rider) = own.new_rider() {
        room::check_staffs_choice(set, rider, &own.after, conditions.settings)?;
    }

    let ends_offer = own.before.state == State::Offered && own.after.state != State::Offered;
    let mut others = Vec::new();
    if let Some(rider) = own.before.holder().filter(|_| ends_offer && needs.reach == Reach::WholeOffer) {
        let rest_of_offer = set.offer_to(rider).into_iter().filter(|other| other.order_id != *order_id);
        others.extend(rest_of_offer.filter_map(|other| change(set, other, request, None, conditions).ok()));
    }
    let before = own.before.clone();
    let origin = Origin { reason: request.reason.as_deref(), position: request.pressed_from, ..Origin::by(actor) };
    effects::enact(set, [own].into_iter().chain(others).collect(), &origin, conditions);
    if matches!(action, Action::Tick) {
        // New settings may have changed the columns that are derived from the order, and how its rider travels.
        set.changes.orders.insert(order_id.clone());
        if let Some(rider) = before.holder() {
            effects::follow_profile(set, rider, conditions);
            effects::check_on_deadlines(set, rider, conditions);
        }
    }
    withdraw_what_no_longer_suits(set, &before, actor, conditions)?;
    refusal.map_or(Ok(()), Err)
}

pub fn propose(set: &mut WorkingSet, proposal: &Proposal, conditions: &Conditions) -> Result<(), Denial> {
    let mut changes = Vec::new();
    let mut offer_id = None;
    for seen in &proposal.orders {
        let order = find(set, &seen.id)?;
        let offer_id = offer_id.get_or_insert_with(|| new_offer_id(order, conditions));
        let offer = Action::Offer { rider: proposal.rider.clone(), version: seen.version };
        changes.push(change(
            set,
            order,
            &Request::new(seen.id.clone(), offer, Actor::system()),
            Some(offer_id),
            conditions,
        )?);
    }
    // Saved even if it is refused, which repairs the copy that suggested this rider.
    set.change_rider(&proposal.rider);
    room::check_matchers_choice(set, proposal, &changes, conditions)?;
    let system = Actor::system();
    effects::enact(set, changes, &Origin { proposal: Some(proposal), ..Origin::by(&system) }, conditions);
    Ok(())
}

pub fn review_rider(set: &mut WorkingSet, change: &RiderChange, conditions: &Conditions) -> Result<(), Denial> {
    effects::follow_profile(set, &change.rider, conditions);
    if offers::is_spoilt_by_rider_change(set, change, conditions) {
        withdraw_offer(set, &change.rider, &change.actor, conditions)?;
    }
    if change.has_new_size {
        effects::time_afresh(set, &change.rider, conditions);
    }
    Ok(())
}

/// What an action did to one order may have spoilt an offer: its own, or another to the rider who had it.
fn withdraw_what_no_longer_suits(
    set: &mut WorkingSet,
    before: &Dispatch,
    actor: &Actor,
    conditions: &Conditions,
) -> Result<(), Denial> {
    let Some(rider) = before.holder() else { return Ok(()) };
    let after = find(set, &before.order_id)?;
    if before.rider_handing_over() != Some(rider)
        && after.rider_handing_over() == Some(rider)
        && !after.is_held_by(rider)
    {
        return withdraw_offer(set, rider, actor, conditions);
    }
    if offers::is_spoilt_by_edit(set, before, after, conditions) {
        let withdrawn = withdrawal(set, after, rider, actor, conditions)?;
        effects::enact(set, vec![withdrawn], &Origin::by(actor), conditions);
    }
    Ok(())
}

fn withdraw_offer(set: &mut WorkingSet, rider: &RiderId, actor: &Actor, conditions: &Conditions) -> Result<(), Denial> {
    let offer = set.offer_to(rider).into_iter().map(|order| withdrawal(set, order, rider, actor, conditions));
    let changes = offer.collect::<Result<_, _>>()?;
    effects::enact(set, changes, &Origin::by(actor), conditions);
    Ok(())
}

fn find<'a>(set: &'a WorkingSet, id: &OrderId) -> Result<&'a Dispatch, Denial> {
    let missing = if set.unreadable_orders.contains(id) { Denial::UnreadableOrder } else { Denial::NoSuchOrder };
    set.orders.get(id).ok_or(missing)
}

fn withdrawal(
    set: &WorkingSet,
    order: &Dispatch,
    rider: &RiderId,
    actor: &Actor,
    conditions: &Conditions,
) -> Result<Change, Denial> {
    let request = Request::new(order.order_id.clone(), Action::Withdraw(rider.clone()), actor.clone());
    change(set, order, &request, None, conditions)
}

/// What a request would do to one order. `offer_id` is for any offer that it makes.
fn change(
    set: &WorkingSet,
    order: &Dispatch,
    request: &Request,
    offer_id: Option<&str>,
    conditions: &Conditions,
) -> Result<Change, Denial> {
    let facts_of = |rider: Option<&RiderId>| rider.map(|rider| set.facts_of(rider)).unwrap_or_default();
    let mut holder = facts_of(order.holder());
    holder.position = request.pressed_from.or(holder.position);
    let context = Context {
        pressed_at: request.pressed_at,
        holder,
        chosen: facts_of(request.action.needs().chosen),
        given_reason: request.reason.as_deref(),
        offer_id,
        ..set.context(conditions)
    };
    let Transition { dispatch, steps, refusal, .. } = lifecycle::apply(order, &request.action, &context)?;
    Ok(Change { before: order.clone(), after: dispatch, steps, refusal })
}

/// It names no order, since that may be erased before the others in the offer.
fn new_offer_id(first: &Dispatch, conditions: &Conditions) -> String {
    digest(json(&(&first.order_id, first.version, conditions.now)))
}
