//! What riders and staff do at an order's door, and afterwards. Repeating an action that took effect changes nothing.

use std::sync::Arc;

use axum::extract::State;
use jiff::SignedDuration;

use super::{
    InOrder, StaffInOrder,
    bodies::{
        ActionBody, ArrivalReport, Circumstances, DeliveryReport, FailureReport, Reopening, RiderAction, StaffAction,
    },
};
use crate::{
    api::http::{body::Json, problem::Result},
    app::App,
    dispatch::{Action, Completion, DispatchView, Reporter},
    records::trails::Trails,
};

/// A rider may have left the door by the time that a press this old arrives.
const LATE_PRESS: SignedDuration = SignedDuration::from_secs(15);

/// Fills in where a late press was made from the rider's trail. Failing that, its live position counts.
async fn locate_press(app: &App, order: &InOrder, circumstances: &mut Circumstances) -> Result<()> {
    let late = circumstances.at.filter(|at| order.fleet.now().duration_since(*at) > LATE_PRESS);
    let (Some(at), None) = (late, circumstances.position) else { return Ok(()) };
    if let Some(rider) = order.get().await?.holder() {
        // Orders must go on without Redis.
        let trails = Trails::new(&app.deployment, &order.fleet);
        circumstances.position = Box::pin(trails.position_at(rider, at)).await.ok().flatten();
    }
    Ok(())
}

/// Report that the rider is at the order's next stop
///
/// Its fixes say so too, once it has stopped within the fleet's `arrival_radius_m`.
#[utoipa::path(
    post, path = "/v1/fleets/{fleet}/dispatches/{order_id}/arrive", tag = "dispatch", request_body = Option<ArrivalReport>,
    responses((status = OK, description = "The dispatch", body = DispatchView))
)]
pub async fn report_arrival(
    order: InOrder,
    ActionBody(body, circumstances): ActionBody<ArrivalReport>,
) -> Result<Json<DispatchView>> {
    order.act(Action::Arrive { rider: order.acting_rider(body.rider_id)?, stop: body.stop }, circumstances).await
}

/// Report that the order has been delivered, which frees its rider
///
/// Send any pictures that `proof_required` names first.
#[utoipa::path(
    post, path = "/v1/fleets/{fleet}/dispatches/{order_id}/complete", tag = "dispatch", request_body = Option<DeliveryReport>,
    responses((status = OK, description = "The dispatch", body = DispatchView))
)]
pub async fn complete_order(
    State(app): State<Arc<App>>,
    order: InOrder,
    ActionBody(body, mut circumstances): ActionBody<DeliveryReport>,
) -> Result<Json<DispatchView>> {
    let by = match order.acting_rider(body.rider_id)? {
        Some(rider) if order.caller.rider().is_some() => Reporter::Rider(rider),
        named => Reporter::Staff(named),
    };
    locate_press(&app, &order, &mut circumstances).await?;
    let completion = Completion { by, code: body.code, note: body.note, cash_collected: body.cash_collected };
    order.act(Action::Complete(completion), circumstances).await
}

/// Report that an order which was picked up cannot be delivered
///
/// It is `returning` to its pickup, or has `failed` at once if the food is to be discarded.
#[utoipa::path(
    post, path = "/v1/fleets/{fleet}/dispatches/{order_id}/fail", tag = "dispatch", request_body = FailureReport,
    responses((status = OK, description = "The dispatch", body = DispatchView))
)]
pub async fn fail_order(
    State(app): State<Arc<App>>,
    order: InOrder,
    ActionBody(body, mut circumstances): ActionBody<FailureReport>,
) -> Result<Json<DispatchView>> {
    let rider = order.acting_rider(body.rider_id)?;
    locate_press(&app, &order, &mut circumstances).await?;
    order.act(Action::Fail { rider, cause: body.cause, on_failure: body.on_failure }, circumstances).await
}

/// Report that a returning order is back at its pickup, which closes it as `failed`
#[utoipa::path(
    post, path = "/v1/fleets/{fleet}/dispatches/{order_id}/return", tag = "dispatch", request_body = Option<RiderAction>,
    responses((status = OK, description = "The dispatch", body = DispatchView))
)]
pub async fn return_order(
    order: InOrder,
    ActionBody(body, circumstances): ActionBody<RiderAction>,
) -> Result<Json<DispatchView>> {
    order.act(Action::Return(order.acting_rider(body.rider_id)?), circumstances).await
}

/// Send a returning order to its door again
#[utoipa::path(
    post, path = "/v1/fleets/{fleet}/dispatches/{order_id}/retry", tag = "dispatch", request_body = Option<StaffAction>,
    responses((status = OK, description = "The dispatch", body = DispatchView))
)]
pub async fn retry_order(
    StaffInOrder(order): StaffInOrder,
    ActionBody(_, circumstances): ActionBody<StaffAction>,
) -> Result<Json<DispatchView>> {
    order.act(Action::Retry, circumstances).await
}

/// Reopen an order within a day of its closing
///
/// The report no longer counts it as it ended, and its link works again.
#[utoipa::path(
    post, path = "/v1/fleets/{fleet}/dispatches/{order_id}/reopen", tag = "dispatch", request_body = Option<Reopening>,
    responses((status = OK, description = "The dispatch", body = DispatchView))
)]
pub async fn reopen_order(
    State(app): State<Arc<App>>,
    StaffInOrder(order): StaffInOrder,
    ActionBody(body, circumstances): ActionBody<Reopening>,
) -> Result<Json<DispatchView>> {
    if let Some(rider) = &body.rider_id {
        order.check_rider_exists(rider).await??;
    }
    // An erasure that has found the order closed finishes first.
    let reopen = async { Ok(order.act(Action::Reopen(body.rider_id), circumstances).await) };
    Trails::new(&app.deployment, &order.fleet).exclusively(Box::pin(reopen)).await?
}

/// Clear a closed order's `review`, or an open one's attention `press_refused`
#[utoipa::path(
    post, path = "/v1/fleets/{fleet}/dispatches/{order_id}/review", tag = "dispatch", request_body = Option<StaffAction>,
    responses((status = OK, description = "The dispatch", body = DispatchView))
)]
pub async fn review_order(
    StaffInOrder(order): StaffInOrder,
    ActionBody(_, circumstances): ActionBody<StaffAction>,
) -> Result<Json<DispatchView>> {
    order.act(Action::Review, circumstances).await
}
