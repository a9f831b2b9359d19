//! Refuses a request that was made about an order as it no longer is, or that is not its sender's to make.

use super::Request;
use crate::{
    dispatch::order::{Action, Denial, Dispatch, Holder, State},
    ids::RestaurantId,
};

/// Enough for every request that can still be on its way again.
const ANSWERS_REMEMBERED: usize = 16;

pub enum Standing {
    Fresh,
    /// It has succeeded before, and is to be answered as a success again.
    Repeat,
}

pub fn check(order: &Dispatch, request: &Request) -> Result<Standing, Denial> {
    if request.actor.is_restaurant() {
        check_restaurant_may(order, request)?;
    }
    if let Some(read) = &request.if_version {
        if order.answered.contains(&read.digest) {
            return Ok(Standing::Repeat);
        }
        if !(order.changed_version..=order.version).contains(&read.version) && !is_from_a_stranger(order, request) {
            return Err(Denial::OrderChanged);
        }
    }
    // Once an offer has ended, its answer is a repeat or is refused, whichever offer it names.
    let answers_another =
        order.state == State::Offered && request.offer_id.as_ref().is_some_and(|id| Some(id) != order.offer_id());
    if answers_another && is_from_its_rider(order, request) { Err(Denial::OfferEnded) } else { Ok(Standing::Fresh) }
}

/// Notes a request that has succeeded, if its repeat would otherwise be refused.
pub fn remember(order: &mut Dispatch, request: &Request) {
    if let Some(read) = &request.if_version {
        order.answered.push(read.digest.clone());
        order.answered.drain(..order.answered.len().saturating_sub(ANSWERS_REMEMBERED));
    }
}

/// Judged here, under the lock, since a rider may pick the order up, or its id pass to another order, at any moment.
fn check_restaurant_may(order: &Dispatch, request: &Request) -> Result<(), Denial> {
    let owner = order.order.restaurant_id.as_ref().map(RestaurantId::as_str);
    if owner.is_none() || owner != request.actor.name.as_deref() {
        return Err(Denial::NoSuchOrder);
    }
    let is_on_the_road = order.state.is_open() && order.picked_up_at.is_some();
    if is_on_the_road && matches!(request.action, Action::Cancel) { Err(Denial::LeftTheKitchen) } else { Ok(()) }
}

fn is_from_its_rider(order: &Dispatch, request: &Request) -> bool {
    matches!(request.action.needs().holder, Holder::Acts(rider) if order.is_held_by(rider))
}

/// A rider who never had the order is refused for that, and learns nothing of its versions.
fn is_from_a_stranger(order: &Dispatch, request: &Request) -> bool {
    let Holder::Acts(rider) = request.action.needs().holder else { return false };
    order.rider_id() != Some(rider) && order.pass_by(rider).is_none()
}
