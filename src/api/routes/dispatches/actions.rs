//! What riders and staff do to a dispatch. Repeating an action that took effect changes nothing.

use serde::Deserialize;
use utoipa::ToSchema;
use validator::{Validate, ValidationError};

use super::{InOrder, StaffInOrder, not_their_own};
use crate::{
    api::http::{
        body::Json,
        problem::{Problem, Result},
    },
    dispatch::{Action, Consent, DispatchView, Food},
    ids::RiderId,
};

const MAX_REASON_CHARS: usize = 500;

#[derive(Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"rider_id": "42"}))]
pub struct RiderAction {
    /// Implied by a rider's token.
    rider_id: Option<RiderId>,
}

#[derive(Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"rider_id": "42", "reason": "Flat tyre"}))]
pub struct ActionWithReason {
    /// Implied by a rider's token. `cancel` needs none.
    rider_id: Option<RiderId>,
    #[validate(custom(function = usable_reason))]
    #[schema(max_length = 500)]
    reason: Option<String>,
}

#[derive(Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"rider_id": "42"}))]
pub struct Assignment {
    rider_id: RiderId,
    /// Makes it an offer, which the rider may decline.
    ask: Option<bool>,
    /// After pickup: sends this rider to the pickup, and not to where the last was seen.
    remake: Option<bool>,
    #[validate(custom(function = usable_reason))]
    #[schema(max_length = 500)]
    reason: Option<String>,
}

#[derive(Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"rider_id": "42"}))]
pub struct Reassignment {
    /// Who to take it from.
    rider_id: RiderId,
    /// After pickup: sends the next rider to the pickup, and not to where this one was last seen.
    remake: Option<bool>,
    #[validate(custom(function = usable_reason))]
    #[schema(max_length = 500)]
    reason: Option<String>,
}

/// PostgreSQL's text cannot hold a NUL.
fn usable_reason(reason: &str) -> Result<(), ValidationError> {
    if reason.chars().count() <= MAX_REASON_CHARS && !reason.contains('\0') {
        return Ok(());
    }
    let message = format!("must be at most {MAX_REASON_CHARS} characters, none of them NUL");
    Err(ValidationError::new("reason").with_message(message.into()))
}

fn food(remake: Option<bool>) -> Food {
    if remake == Some(true) { Food::Remade } else { Food::HandedOver }
}

impl InOrder {
    /// The rider who is acting, or for whom staff are. `None` is staff for whoever holds the order.
    fn acting_rider(&self, named: Option<RiderId>) -> Result<Option<RiderId>> {
        match (self.caller.rider(), named) {
            (Some(own), Some(named)) if *own != named => Err(not_their_own()),
            (Some(own), _) => Ok(Some(own.clone())),
            (None, named) => self.caller.require_staff().map(|()| named),
        }
    }

    fn required_rider(&self, named: Option<RiderId>) -> Result<RiderId> {
        self.acting_rider(named)?.ok_or_else(|| Problem::invalid("rider_id", "is missing"))
    }
}

/// Accept an offer
#[utoipa::path(
    post, path = "/v1/fleets/{fleet}/dispatches/{order_id}/accept", tag = "dispatch", request_body = Option<RiderAction>,
    responses((status = OK, description = "The dispatch", body = DispatchView))
)]
pub async fn accept_offer(order: InOrder, Json(body): Json<RiderAction>) -> Result<Json<DispatchView>> {
    order.act(Action::Accept(order.required_rider(body.rider_id)?), None).await
}

/// Decline an offer, which moves on to the next rider
#[utoipa::path(
    post, path = "/v1/fleets/{fleet}/dispatches/{order_id}/decline", tag = "dispatch", request_body = Option<ActionWithReason>,
    responses((status = OK, description = "The dispatch", body = DispatchView))
)]
pub async fn decline_offer(order: InOrder, Json(body): Json<ActionWithReason>) -> Result<Json<DispatchView>> {
    order.act(Action::Decline(order.required_rider(body.rider_id)?), body.reason).await
}

/// Hand an order back before picking it up
///
/// It searches again without this rider.
#[utoipa::path(
    post, path = "/v1/fleets/{fleet}/dispatches/{order_id}/release", tag = "dispatch", request_body = Option<ActionWithReason>,
    responses((status = OK, description = "The dispatch", body = DispatchView))
)]
pub async fn release_order(order: InOrder, Json(body): Json<ActionWithReason>) -> Result<Json<DispatchView>> {
    order.act(Action::Release(order.required_rider(body.rider_id)?), body.reason).await
}

/// Report that the order has been picked up
#[utoipa::path(
    post, path = "/v1/fleets/{fleet}/dispatches/{order_id}/pickup", tag = "dispatch", request_body = Option<RiderAction>,
    responses((status = OK, description = "The dispatch", body = DispatchView))
)]
pub async fn pick_up_order(order: InOrder, Json(body): Json<RiderAction>) -> Result<Json<DispatchView>> {
    order.act(Action::Pickup(order.acting_rider(body.rider_id)?), None).await
}

/// Report that the order has been delivered, which frees its rider
#[utoipa::path(
    post, path = "/v1/fleets/{fleet}/dispatches/{order_id}/complete", tag = "dispatch", request_body = Option<RiderAction>,
    responses((status = OK, description = "The dispatch", body = DispatchView))
)]
pub async fn complete_order(order: InOrder, Json(body): Json<RiderAction>) -> Result<Json<DispatchView>> {
    order.act(Action::Complete(order.acting_rider(body.rider_id)?), None).await
}

/// Cancel an order, which frees its rider
#[utoipa::path(
    post, path = "/v1/fleets/{fleet}/dispatches/{order_id}/cancel", tag = "dispatch", request_body = Option<ActionWithReason>,
    responses((status = OK, description = "The dispatch", body = DispatchView))
)]
pub async fn cancel_order(
    StaffInOrder(order): StaffInOrder,
    Json(body): Json<ActionWithReason>,
) -> Result<Json<DispatchView>> {
    order.act(Action::Cancel, body.reason).await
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
    Json(body): Json<Assignment>,
) -> Result<Json<DispatchView>> {
    order.check_rider_exists(&body.rider_id).await??;
    let consent = if body.ask == Some(true) { Consent::Asked } else { Consent::Assumed };
    let assign = Action::Assign { rider: body.rider_id, consent, food: food(body.remake) };
    order.act(assign, body.reason).await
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
    Json(body): Json<Reassignment>,
) -> Result<Json<DispatchView>> {
    order.act(Action::Reassign { rider: body.rider_id, food: food(body.remake) }, body.reason).await
}
