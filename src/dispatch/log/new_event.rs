//! A step as it is written to the log, and to the stream.

use crate::{
    dispatch::{
        order::{PassReason, StepDetail},
        rules::Recorded,
        views::OrderChange,
    },
    events::Draft,
    ids::{OrderId, RiderId},
    spatial::Position,
    store::{json, table_row},
};

table_row! {
    pub(super) struct NewEvent<'a> in "order_events" {
        id: i64,
        previous_id: i64,
        order_id: &'a OrderId,
        r#type: String,
        at_ms: i64,
        rider_id: Option<RiderId>,
        pass_reason: Option<&'a str>,
        lat: Option<f64>,
        lon: Option<f64>,
        actor_role: &'a str,
        actor_name: Option<&'a str>,
        given_reason: Option<&'a str>,
        data: String,
        edits: Option<String>,
    }
}

impl<'a> NewEvent<'a> {
    pub fn with_draft(recorded: &'a Recorded, id: i64, previous_id: i64) -> (Self, Draft) {
        let Recorded { step, actor, given_reason, rider_position, .. } = recorded;
        let mut change = OrderChange::of(step, id);
        let draft = Draft { kind: step.kind.to_string(), at_ms: step.at.as_millisecond(), data: json(&change) };
        // These have columns, so that a rider can be found, and erased, without reading JSON.
        let rider_id = change.rider_id.take().or(change.previous_rider_id.take());
        let pass_reason = change.reason.take().map(PassReason::name);
        let row = Self {
            id,
            previous_id,
            order_id: &step.dispatch.order_id,
            r#type: draft.kind.clone(),
            at_ms: draft.at_ms,
            rider_id,
            pass_reason,
            lat: rider_position.map(Position::lat),
            lon: rider_position.map(Position::lon),
            actor_role: &actor.role,
            actor_name: actor.name.as_deref(),
            given_reason: given_reason.as_deref(),
            data: json(&change),
            edits: if let StepDetail::Edit(edited) = &step.detail { Some(json(edited)) } else { None },
        };
        (row, draft)
    }
}
