//! How a rider tells staff of a press that did not count.

use axum::http::StatusCode;
use jiff::Timestamp;
use serde::Deserialize;
use utoipa::ToSchema;
use validator::Validate;

use super::{
    InOrder,
    bodies::{Circumstances, MAX_CASH, usable_text},
    not_their_own,
};
use crate::{
    api::http::{
        body::Json,
        problem::{Problem, Result},
    },
    dispatch::{
        Action,
        order::{PressedAction, RefusedPress},
    },
};

#[derive(Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"action": "complete", "pressed_at": "2027-01-01T12:00:00Z", "cash_collected": 1250}))]
pub struct RefusedPressReport {
    action: PressedAction,
    /// The `at` of the request that was refused.
    pressed_at: Timestamp,
    /// In whole minor units.
    #[validate(range(min = 0, max = MAX_CASH))]
    #[schema(minimum = 0, maximum = 1_000_000_000_000_i64)]
    cash_collected: Option<i64>,
    /// The note or the reason that went with it.
    #[validate(custom(function = usable_text))]
    #[schema(max_length = 500)]
    reason: Option<String>,
}

/// Tell staff that a press which waited for a signal was refused
///
/// For any rider who has had the order. It gets `press_refused`, in `attention` while it is open and in `review` once it
/// has closed, until staff send `review`. Its state stays as it is.
#[utoipa::path(
    post, path = "/v1/fleets/{fleet}/dispatches/{order_id}/refused_press", tag = "dispatch", request_body = RefusedPressReport,
    responses((status = NO_CONTENT, description = "Recorded"))
)]
pub async fn report_refused_press(order: InOrder, Json(report): Json<RefusedPressReport>) -> Result<StatusCode> {
    let rider = order.caller.rider().ok_or_else(|| Problem::forbidden("this takes only a rider's token"))?;
    if !order.dispatcher.log.was_assigned(&order.id, rider).await? {
        return Err(not_their_own());
    }
    let RefusedPressReport { action, pressed_at, cash_collected, reason } = report;
    let press = Action::NoteRefusedPress(RefusedPress { action, pressed_at, cash_collected });
    order.apply(press, Circumstances { reason, ..Circumstances::default() }).await?;
    Ok(StatusCode::NO_CONTENT)
}
