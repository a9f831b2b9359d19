//! Turns each command into changes to orders, has them judged, and puts them into effect.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use sha2::{Digest, Sha256};

use super::{
    Actor, Placement, Request, RiderChange, WorkingSet,
    effects::{self, Change, Origin},
    offers, room,
};
use crate::{
    dispatch::{
        estimates::Conditions,
        order::{Action, Context, Denial, Dispatch, Food, Holder, Reach, State, Transition, lifecycle},
        trip::Proposal,
    },
    ids::{OrderId, RiderId},
    store::json,
};

/// An order that has been placed already is left as it is.
pub fn place(set: &mut WorkingSet, placement: &Placement, conditions: &Conditions) -> Result<(), Denial> {
    let Placement { order_id, order, rider, actor } = placement;
    match find(set, order_id) {
        Err(Denial::NoSuchOrder) => (),
        found => return found.map(drop),
    }
    let fingerprint = order.fingerprint(rider.as_ref());
    let context = Context { least_version: set.least_version, ..Context::new(conditions.now, conditions.settings) };
    let Transition { dispatch, steps, .. } = Transition::place(order_id.clone(), order.clone(), fingerprint, &context);
    let origin = Origin::by(actor);
    let mut placed = Change { before: dispatch.clone(), after: dispatch, steps };
    if let Some(rider) = rider {
        let assign = Action::Assign { rider: rider.clone(), consent: order.consent(), food: Food::HandedOver };
        let offer_id = new_offer_id(&placed.after, conditions);
        let assigned = change(set, &placed.after, &assign, None, Some(&offer_id), conditions)?;
        room::check_staffs_choice(set, rider, &assigned.after, conditions.settings)?;
        placed.after = assigned.after;
        placed.steps.extend(assigned.steps);
    }
    effects::enact(set, vec![placed], &origin, conditions);
    Ok(())
}

pub fn act(set: &mut WorkingSet, request: &Request, conditions: &Conditions) -> Result<(), Denial> {
    let Request { order_id, action, actor, reason } = request;
    let needs = action.needs();
    if let Holder::Acts(rider) = needs.holder {
        effects::clear_missed_offers(set, rider);
    }
    let order = find(set, order_id)?;
    let offer_id = needs.chosen.map(|_| new_offer_id(order, conditions));
    let own = change(set, order, action, reason.as_deref(), offer_id.as_deref(), conditions)?;
    room::check_can_stay_on_trip(set, &own)?;
    if let Some(rider) = own.new_rider() {
        room::check_staffs_choice(set, rider, &own.after, conditions.settings)?;
    }

    let ends_offer = own.before.state == State::Offered && own.after.state != State::Offered;
    let mut others = Vec::new();
    if let Some(rider) = own.before.holder().filter(|_| ends_offer && needs.reach == Reach::WholeOffer) {
        let rest_of_offer = set.offer_to(rider).into_iter().filter(|other| other.order_id != *order_id);
        others.extend(
            rest_of_offer.filter_map(|other| change(set, other, action, reason.as_deref(), None, conditions).ok()),
        );
    }
    let before = own.before.clone();
    let origin = Origin { reason: reason.as_deref(), ..Origin::by(actor) };
    effects::enact(set, [own].into_iter().chain(others).collect(), &origin, conditions);
    if matches!(action, Action::Tick) {
        // New settings may have changed the columns that are derived from the order, and how its rider travels.
        set.changes.orders.insert(order_id.clone());
        if let Some(rider) = before.holder() {
            effects::follow_profile(set, rider, conditions);
        }
    }
    withdraw_what_no_longer_suits(set, &before, actor, conditions)
}

pub fn propose(set: &mut WorkingSet, proposal: &Proposal, conditions: &Conditions) -> Result<(), Denial> {
    let mut changes = Vec::new();
    let mut offer_id = None;
    for seen in &proposal.orders {
        let order = find(set, &seen.id)?;
        let offer_id = offer_id.get_or_insert_with(|| new_offer_id(order, conditions));
        let offer = Action::Offer { rider: proposal.rider.clone(), version: seen.version };
        changes.push(change(set, order, &offer, None, Some(offer_id), conditions)?);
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
        let withdrawn = change(set, after, &Action::Withdraw(rider.clone()), None, None, conditions)?;
        effects::enact(set, vec![withdrawn], &Origin::by(actor), conditions);
    }
    Ok(())
}

fn withdraw_offer(set: &mut WorkingSet, rider: &RiderId, actor: &Actor, conditions: &Conditions) -> Result<(), Denial> {
    let withdraw = Action::Withdraw(rider.clone());
    let offer = set.offer_to(rider).into_iter().map(|order| change(set, order, &withdraw, None, None, conditions));
    let changes = offer.collect::<Result<_, _>>()?;
    effects::enact(set, changes, &Origin::by(actor), conditions);
    Ok(())
}

fn find<'a>(set: &'a WorkingSet, id: &OrderId) -> Result<&'a Dispatch, Denial> {
    let missing = if set.unreadable_orders.contains(id) { Denial::UnreadableOrder } else { Denial::NoSuchOrder };
    set.orders.get(id).ok_or(missing)
}

/// What an action would do to one order.
fn change(
    set: &WorkingSet,
    order: &Dispatch,
    action: &Action,
    given_reason: Option<&str>,
    offer_id: Option<&str>,
    conditions: &Conditions,
) -> Result<Change, Denial> {
    let facts_of = |rider: Option<&RiderId>| rider.map(|rider| set.facts_of(rider)).unwrap_or_default();
    let (holder, chosen) = (facts_of(order.holder()), facts_of(action.needs().chosen));
    let (now, settings, least_version) = (conditions.now, conditions.settings, set.least_version);
    let context = Context { now, settings, holder, chosen, given_reason, offer_id, least_version };
    let Transition { dispatch, steps, .. } = lifecycle::apply(order, action, &context)?;
    Ok(Change { before: order.clone(), after: dispatch, steps })
}

/// It names no order, since that may be erased before the others in the offer.
fn new_offer_id(first: &Dispatch, conditions: &Conditions) -> String {
    let digest = Sha256::digest(json(&(&first.order_id, first.version, conditions.now)));
    BASE64_URL_SAFE_NO_PAD.encode(&digest[..12])
}
