//! One order's life, step by step. No I/O.

use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use super::LogEvent;
use crate::{
    dispatch::{
        Actor, Attention, FailureCause, PictureKind, StopAction,
        order::{Edited, RefusedPress},
    },
    spatial::Position,
};

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct TimelineStep {
    /// The event's type.
    #[serde(rename = "type")]
    name: String,
    at: Timestamp,
    /// Null where a step from before the log cannot be numbered.
    version: Option<u64>,
    actor: Actor,
    /// Who held the order, or had just lost it.
    rider_id: Option<String>,
    /// Where that rider was, if that was known.
    position: Option<Position>,
    /// What the actor gave as its reason, or else `pass_reason`.
    reason: Option<String>,
    /// How the rider lost the order: a `reason` as in `passed`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pass_reason: Option<String>,
    /// In `dispatch.attention`: the whole list.
    #[serde(skip_serializing_if = "Option::is_none")]
    attention: Option<Vec<Attention>>,
    /// In `dispatch.arrived`: where.
    #[serde(skip_serializing_if = "Option::is_none")]
    stop: Option<StopAction>,
    /// In `dispatch.returning` and `dispatch.failed`: why it could not be delivered.
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<FailureCause>,
    /// In `dispatch.completed`, if the rider collected any.
    #[serde(skip_serializing_if = "Option::is_none")]
    cash_collected: Option<i64>,
    /// In `dispatch.press_refused`.
    #[serde(skip_serializing_if = "Option::is_none")]
    press: Option<RefusedPress>,
    /// In `dispatch.picture_added`: which.
    #[serde(skip_serializing_if = "Option::is_none")]
    picture: Option<PictureKind>,
    /// In `dispatch.updated`, after an edit: each field that it changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<Box<Edited>>,
}

impl From<LogEvent> for TimelineStep {
    fn from(event: LogEvent) -> Self {
        let pass_reason = event.pass_reason.map(|reason| reason.name().to_owned());
        Self {
            version: event.details.version.map(u64::from),
            rider_id: event.rider_id.as_ref().map(ToString::to_string),
            attention: event.details.attention,
            stop: event.details.stop,
            cause: event.details.cause,
            cash_collected: event.details.cash_collected,
            picture: event.details.picture,
            press: event.details.press,
            changes: event.details.edited,
            reason: event.given_reason.or_else(|| pass_reason.clone()),
            pass_reason,
            name: event.name,
            at: event.at,
            actor: event.actor,
            position: event.position,
        }
    }
}
