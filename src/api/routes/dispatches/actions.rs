//! What riders and staff do to a dispatch on its way to the door. Repeating an action that took effect changes nothing.

use super::{
    InOrder, RestaurantOrStaffInOrder, StaffInOrder,
    bodies::{ActionBody, ActionWithReason, Assignment, ReadyReport, Reassignment, RiderAction},
};
use crate::{
    api::http::{body::Json, problem::Result},
    dispatch::{Action, Consent, DispatchView, Food},
};

fn food(remake: Option<bool>) -> Food {
    if remake == Some(true) { Food::Remade } else { Food::HandedOver }
}

/// Accept an offer
#[utoipa::path(
    post, path = "/v1/fleets/{fleet}/dispatches/{order_id}/accept", tag = "dispatch", request_body = Option<RiderAction>,
    responses((status = OK, description = "The dispatch", body = DispatchView))
)]
pub async fn accept_offer(
    order: InOrder,
    ActionBody(body, circumstances): ActionBody<RiderAction>,
) -> Result<Json<DispatchView>> {
    order.act(Action::Accept(order.required_rider(body.rider_id)?), circumstances).await
}

/// Decline an offer, which moves on to the next rider
#[utoipa::path(
    post, path = "/v1/fleets/{fleet}/dispatches/{order_id}/decline", tag = "dispatch", request_body = Option<ActionWithReason>,
    responses((status = OK, description = "The dispatch", body = DispatchView))
)]
pub async fn decline_offer(
    order: InOrder,
    ActionBody(body, circumstances): ActionBody<ActionWithReason>,
) -> Result<Json<DispatchView>> {
    order.act(Action::Decline(order.required_rider(body.rider_id)?), circumstances).await
}

/// Hand an order back before picking it up
///
/// It searches again without this rider.
#[utoipa::path(
    post, path = "/v1/fleets/{fleet}/dispatches/{order_id}/release", tag = "dispatch", request_body = Option<ActionWithReason>,
    responses((status = OK, description = "The dispatch", body = DispatchView))
)]
pub async fn release_order(
    order: InOrder,
    ActionBody(body, circumstances): ActionBody<ActionWithReason>,
) -> Result<Json<DispatchView>> {
    order.act(Action::Release(order.required_rider(body.rider_id)?), circumstances).await
}

/// Report that the order has been picked up
#[utoipa::path(
    post, path = "/v1/fleets/{fleet}/dispatches/{order_id}/pickup", tag = "dispatch", request_body = Option<RiderAction>,
    responses((status = OK, description = "The dispatch", body = DispatchView))
)]
pub async fn pick_up_order(
    order: InOrder,
    ActionBody(body, circumstances): ActionBody<RiderAction>,
) -> Result<Json<DispatchView>> {
    order.act(Action::Pickup(order.acting_rider(body.rider_id)?), circumstances).await
}

/// Say that the food is ready now
///
/// It sets `ready_at` and `food_ready`, so that a rider is asked at once. After pickup it changes nothing.
#[utoipa::path(
    post, path = "/v1/fleets/{fleet}/dispatches/{order_id}/ready", tag = "dispatch", request_body = Option<ReadyReport>,
    responses((status = OK, description = "The dispatch", body = DispatchView))
)]
pub async fn mark_ready(
    RestaurantOrStaffInOrder(order): RestaurantOrStaffInOrder,
    ActionBody(_, circumstances): ActionBody<ReadyReport>,
) -> Result<Json<DispatchView>> {
    order.act(Action::Ready, circumstances).await
}

/// Cancel an order, which frees its rider
///
/// After pickup, the food stays with the rider. To have it brought back, use `fail` with the cause `cancelled`.
/// A restaurant can cancel only until pickup.
#[utoipa::path(
    post, path = "/v1/fleets/{fleet}/dispatches/{order_id}/cancel", tag = "dispatch", request_body = Option<ActionWithReason>,
    responses((status = OK, description = "The dispatch", body = DispatchView))
)]
pub async fn cancel_order(
    RestaurantOrStaffInOrder(order): RestaurantOrStaffInOrder,
    ActionBody(_, circumstances): ActionBody<ActionWithReason>,
) -> Result<Json<DispatchView>> {
    order.act(Action::Cancel, circumstances).await
}

/// Give an order to a particular rider
///
/// The rider may be one who passed, is unavailable or is offline. The order is taken from any other, as by `reassign`.
#[utoipa::path(
    post, path = "/v1/fleets/{fleet}/dispatches/{order_id}/assign", tag = "dispatch", request_body = Assignment,
    responses((status = OK, description = "The dispatch", body = DispatchView))
)]
pub async fn assign_order(
    StaffInOrder(order): StaffInOrder,
    ActionBody(body, circumstances): ActionBody<Assignment>,
) -> Result<Json<DispatchView>> {
    order.check_rider_exists(&body.rider_id).await??;
    let consent = if body.ask == Some(true) { Consent::Asked } else { Consent::Assumed };
    let assign = Action::Assign { rider: body.rider_id, consent, food: food(body.remake) };
    order.act(assign, circumstances).await
}

/// Take an order from the rider named, and search afresh without that rider
///
/// After pickup, the next rider is searched for at the `handover`: where this one was last seen.
#[utoipa::path(
    post, path = "/v1/fleets/{fleet}/dispatches/{order_id}/reassign", tag = "dispatch", request_body = Reassignment,
    responses((status = OK, description = "The dispatch", body = DispatchView))
)]
pub async fn reassign_order(
    StaffInOrder(order): StaffInOrder,
    ActionBody(body, circumstances): ActionBody<Reassignment>,
) -> Result<Json<DispatchView>> {
    order.act(Action::Reassign { rider: body.rider_id, food: food(body.remake) }, circumstances).await
}
