//! What an event says of a step in an order's life. Its rider hears it too, so it holds nothing of other riders, and
//! never the order's `details`.

use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use super::dispatch::HandoverView;
use crate::{
    dispatch::order::{
        Attention, FailureCause, PassReason, PictureKind, RefusedPress, ReviewReason, State, Step, StepDetail,
        StopAction,
    },
    events::EventKind,
    ids::{OrderId, RestaurantId, RiderId},
    spatial::Position,
};

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct OrderChange {
    // It must come first, for `events/publish.lua`.
    /// The event's place in the log. It is never used again.
    id: String,
    pub order_id: OrderId,
    /// Rises by one with each of the order's events, and leaps after a restore from a backup.
    pub version: u32,
    /// If the order is from one.
    #[serde(skip_serializing_if = "Option::is_none")]
    restaurant_id: Option<RestaurantId>,
    /// Who holds the order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rider_id: Option<RiderId>,
    /// Who has just lost it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub previous_rider_id: Option<RiderId>,
    /// Why that rider lost it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<PassReason>,
    /// In `dispatch.attention`: the whole list, which is empty once all is well.
    #[serde(skip_serializing_if = "Option::is_none")]
    attention: Option<Vec<Attention>>,
    /// In `dispatch.arrived`: where.
    #[serde(skip_serializing_if = "Option::is_none")]
    stop: Option<StopAction>,
    /// In `dispatch.press_refused`.
    #[serde(skip_serializing_if = "Option::is_none")]
    press: Option<RefusedPress>,
    /// In `dispatch.picture_added`: which.
    #[serde(skip_serializing_if = "Option::is_none")]
    picture: Option<PictureKind>,
    /// In `dispatch.returning` and `dispatch.failed`: why it could not be delivered.
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<FailureCause>,
    /// In `dispatch.completed`, if the rider collected any.
    #[serde(skip_serializing_if = "Option::is_none")]
    cash_collected: Option<i64>,
    /// In the event that closes an order, if it still needs a person.
    #[serde(skip_serializing_if = "Option::is_none")]
    review: Option<Vec<ReviewReason>>,
    #[serde(flatten)]
    summary: Option<OrderSummary>,
}

/// Enough for a phone to show an order without asking for more. It comes with an order that is new to its rider, and
/// with `dispatch.updated`.
#[derive(Debug, Clone, Serialize, ToSchema)]
#[schema(as = Job)]
struct OrderSummary {
    offer_expires_at: Option<Timestamp>,
    /// Orders offered together share it.
    #[serde(skip_serializing_if = "Option::is_none")]
    offer_id: Option<String>,
    restaurant_name: Option<String>,
    #[schema(required = false)]
    pickup: Position,
    /// Where to collect it, in place of `pickup`.
    #[serde(skip_serializing_if = "Option::is_none")]
    handover: Option<HandoverView>,
    dropoff: Option<Position>,
    /// From the rider to where it collects the order.
    distance_m: Option<f64>,
    ready_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    deliver_after: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    deliver_by: Option<Timestamp>,
}

impl OrderChange {
    pub fn of(step: &Step, id: i64) -> Self {
        let dispatch = &step.dispatch;
        let assignment = dispatch.assignment.as_ref();
        let summary = (step.is_new_to_rider || step.kind == EventKind::OrderUpdated).then(|| OrderSummary {
            offer_expires_at: assignment.and_then(|assignment| assignment.offer_expires_at),
            offer_id: dispatch.offer_id().cloned(),
            restaurant_name: dispatch.order.restaurant_name.clone(),
            pickup: dispatch.order.pickup,
            handover: HandoverView::place_of(dispatch),
            dropoff: dispatch.order.dropoff,
            distance_m: assignment.and_then(|assignment| assignment.distance_m),
            ready_at: dispatch.order.ready_at,
            deliver_after: dispatch.order.window.after,
            deliver_by: dispatch.order.window.by,
        });
        let (stop, picture) = match &step.detail {
            StepDetail::Stop(stop) => (Some(*stop), None),
            StepDetail::Picture(picture) => (None, Some(picture.kind)),
            StepDetail::None | StepDetail::Edit(_) | StepDetail::Press(_) => (None, None),
        };
        let enters = |wanted: fn(State) -> bool| matches!(step.kind, EventKind::OrderState(state) if wanted(state));
        let is_failure = enters(|state| matches!(state, State::Returning | State::Failed));
        let closed = Some(&dispatch.doorstep).filter(|_| enters(|state| !state.is_open()));
        Self {
            id: id.to_string(),
            order_id: dispatch.order_id.clone(),
            version: dispatch.version,
            restaurant_id: dispatch.order.restaurant_id.clone(),
            rider_id: dispatch.rider_id().cloned(),
            previous_rider_id: step.pass().map(|pass| pass.rider_id.clone()),
            reason: step.pass().map(|pass| pass.reason),
            attention: (step.kind == EventKind::OrderAttention).then(|| dispatch.attention.clone()),
            stop,
            picture,
            press: if let StepDetail::Press(press) = &step.detail { Some(press.clone()) } else { None },
            cause: dispatch.doorstep.failure.as_ref().filter(|_| is_failure).map(|failure| failure.cause),
            cash_collected: closed.and_then(|doorstep| doorstep.cash_collected),
            review: closed.map(|doorstep| doorstep.review.clone()).filter(|review| !review.is_empty()),
            summary,
        }
    }
}
