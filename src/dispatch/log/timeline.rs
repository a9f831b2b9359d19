//! One order's life, step by step. No I/O.

use jiff::Timestamp;
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use super::LogEvent;
use crate::{
    dispatch::{Actor, Attention, Dispatch, State},
    events::EventKind,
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
}

impl From<LogEvent> for TimelineStep {
    fn from(event: LogEvent) -> Self {
        let pass_reason = event.text("reason").map(String::from);
        Self {
            version: event.change.get("version").and_then(serde_json::Value::as_u64),
            rider_id: event.text("rider_id").or(event.text("previous_rider_id")).map(String::from),
            attention: event.change.get("attention").and_then(|list| serde_json::from_value(list.clone()).ok()),
            reason: event.given_reason.or_else(|| pass_reason.clone()),
            pass_reason,
            name: event.name,
            at: event.at,
            actor: event.actor,
            position: event.position,
        }
    }
}

impl TimelineStep {
    /// The steps of an order from format 1 that its fields show, up to the first that the log has.
    pub fn before_the_log(dispatch: &Dispatch, first_logged: Option<&Self>) -> Vec<Self> {
        let rider_id = dispatch.rider_id().map(ToString::to_string);
        let of_its_rider = |state, at| Self { rider_id: rider_id.clone(), ..Self::unlogged(state, at, None) };

        let mut steps = vec![Self::unlogged(State::Searching, dispatch.created_at, Some(1))];
        for pass in &dispatch.passed {
            let reason = json!(pass.reason).as_str().map(String::from);
            let searching = Self::unlogged(State::Searching, pass.at, Some(pass.version));
            steps.push(Self {
                rider_id: Some(pass.rider_id.to_string()),
                pass_reason: reason.clone(),
                reason,
                ..searching
            });
        }
        let assigned_at = dispatch.assignment.as_ref().and_then(|assignment| assignment.assigned_at);
        for (state, at) in [(State::Assigned, assigned_at), (State::PickedUp, dispatch.picked_up_at)] {
            steps.extend(at.filter(|_| state != dispatch.state).map(|at| of_its_rider(state, at)));
        }
        if dispatch.state != State::Searching {
            let version = first_logged.is_none().then_some(dispatch.version.into());
            steps.push(Self { version, ..of_its_rider(dispatch.state, dispatch.updated_at) });
        }
        steps.retain(|step| first_logged.is_none_or(|logged| step.at < logged.at));
        steps.sort_by_key(|step| step.at);
        steps
    }

    fn unlogged(state: State, at: Timestamp, version: Option<u32>) -> Self {
        Self {
            name: EventKind::OrderState(state).to_string(),
            at,
            version: version.map(u64::from),
            actor: Actor { role: "unknown".into(), name: None },
            rider_id: None,
            position: None,
            reason: None,
            pass_reason: None,
            attention: None,
        }
    }
}
