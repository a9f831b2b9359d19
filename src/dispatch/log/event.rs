//! An event as the log gives it: what the stream said, and also who acted, why, and where the rider was.

use jiff::Timestamp;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};
use utoipa::ToSchema;

use crate::{
    dispatch::{
        Actor, Attention, FailureCause, OrderChange, PassReason, PictureKind, State, StopAction,
        order::{Edited, RefusedPress},
    },
    events::EventKind,
    ids::{OrderId, RiderId},
    spatial::Position,
    store::{Error, Result, from_row},
};

// Code reads the typed fields that are skipped here. Clients get them through `change`.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct LogEvent {
    #[serde(skip)]
    pub id: i64,
    #[serde(skip)]
    pub(super) previous_id: i64,
    #[serde(skip)]
    pub order_id: OrderId,
    /// `None` if its row names no known type.
    #[serde(skip)]
    pub kind: Option<EventKind>,
    /// `at`, on a time that does not step back.
    #[serde(skip)]
    pub steady_ms: i64,
    /// Who holds the order or, if there is a `pass_reason`, has just lost it.
    #[serde(skip)]
    pub rider_id: Option<RiderId>,
    #[serde(skip)]
    pub pass_reason: Option<PassReason>,
    #[serde(skip)]
    pub details: EventDetails,
    /// `dispatch.` and then a state, or what else happened, such as `arrived`.
    #[serde(rename = "type")]
    pub name: String,
    pub at: Timestamp,
    /// As it was written, with the fields that have columns put back.
    #[serde(flatten)]
    #[schema(value_type = OrderChange)]
    change: Map<String, Value>,
    pub actor: Actor,
    /// Where its rider was, if that was known.
    pub position: Option<Position>,
    /// The `reason` in the request, if it had one.
    pub given_reason: Option<String>,
}

/// What code needs of the fields that have no column, and that only some events have.
#[derive(Debug, Clone, Default)]
pub struct EventDetails {
    pub version: Option<u32>,
    pub attention: Option<Vec<Attention>>,
    pub dropoff: Option<Position>,
    pub handover: Option<Position>,
    pub stop: Option<StopAction>,
    pub cause: Option<FailureCause>,
    pub picture: Option<PictureKind>,
    pub cash_collected: Option<i64>,
    pub edited: Option<Box<Edited>>,
    pub press: Option<RefusedPress>,
    pub offer_id: Option<String>,
    pub offer_expires_at: Option<Timestamp>,
}

pub(super) struct EventRow {
    id: i64,
    previous_id: i64,
    order_id: String,
    name: String,
    at_ms: i64,
    steady_ms: Option<i64>,
    rider_id: Option<String>,
    pass_reason: Option<String>,
    lat: Option<f64>,
    lon: Option<f64>,
    actor_role: String,
    actor_name: Option<String>,
    given_reason: Option<String>,
    data: String,
    edits: Option<String>,
}

from_row!(EventRow {
    id,
    previous_id,
    order_id,
    name,
    at_ms,
    steady_ms,
    rider_id,
    pass_reason,
    lat,
    lon,
    actor_role,
    actor_name,
    given_reason,
    data,
    edits
});

impl LogEvent {
    /// The state that the order entered, if it entered one.
    pub fn state(&self) -> Option<State> {
        match self.kind {
            Some(EventKind::OrderState(state)) => Some(state),
            _ => None,
        }
    }

    /// What may outlast the order. Fields are chosen by name, so that one that is added later is left out.
    pub(super) fn bare_change(&self) -> Map<String, Value> {
        let mut bare = self.change.clone();
        bare.retain(|field, _| matches!(field.as_str(), "id" | "order_id" | "version" | "attention"));
        bare.insert("erased".into(), true.into());
        bare
    }

    /// Fails if a row does not say whose event it is, or when. A lesser fault is logged, and costs only that part, so
    /// that one broken row stops neither webhooks nor payroll, and its order can still be erased.
    pub(super) fn read_all(rows: Vec<EventRow>) -> Result<Vec<Self>> {
        rows.into_iter().map(Self::read).collect()
    }

    fn read(row: EventRow) -> Result<Self> {
        let id = row.id;
        let malformed = |column: &str| Error::malformed(format_args!("`{column}` of the order event {id}"));
        let order_id: OrderId = row.order_id.parse().map_err(|_| malformed("order_id"))?;
        let rider_id: Option<RiderId> =
            row.rider_id.map(|text| text.parse()).transpose().map_err(|_| malformed("rider_id"))?;
        let at = Timestamp::from_millisecond(row.at_ms).map_err(|_| malformed("at_ms"))?;

        let mut change: Map<String, Value> = or_logged(id, "data", serde_json::from_str(&row.data)).unwrap_or_default();
        let rider_field = if row.pass_reason.is_some() { "previous_rider_id" } else { "rider_id" };
        change.insert("id".into(), id.to_string().into());
        change.insert("order_id".into(), json!(order_id));
        change.extend(rider_id.as_ref().map(|rider| (rider_field.to_owned(), json!(rider))));
        change.extend(row.pass_reason.map(|reason| ("reason".to_owned(), reason.into())));
        Ok(Self {
            id,
            previous_id: row.previous_id,
            order_id,
            kind: row.name.parse().ok(),
            steady_ms: row.steady_ms.unwrap_or(row.at_ms),
            rider_id,
            pass_reason: typed_field(id, &change, "reason"),
            details: EventDetails {
                version: typed_field(id, &change, "version"),
                attention: typed_field(id, &change, "attention"),
                dropoff: typed_field(id, &change, "dropoff"),
                handover: typed_field(id, &change, "handover"),
                stop: typed_field(id, &change, "stop"),
                cause: typed_field(id, &change, "cause"),
                picture: typed_field(id, &change, "picture"),
                cash_collected: typed_field(id, &change, "cash_collected"),
                press: typed_field(id, &change, "press"),
                offer_id: typed_field(id, &change, "offer_id"),
                offer_expires_at: typed_field(id, &change, "offer_expires_at"),
                edited: row.edits.and_then(|edits| or_logged(id, "edits", serde_json::from_str(&edits))),
            },
            name: row.name,
            at,
            change,
            actor: Actor { role: row.actor_role, name: row.actor_name },
            position: row.lat.zip(row.lon).and_then(|(lat, lon)| or_logged(id, "position", Position::new(lat, lon))),
            given_reason: row.given_reason,
        })
    }
}

fn typed_field<T: DeserializeOwned>(event_id: i64, change: &Map<String, Value>, field: &str) -> Option<T> {
    let value = change.get(field).filter(|value| !value.is_null())?;
    or_logged(event_id, field, T::deserialize(value))
}

/// The cause is left out, since it may quote a position.
fn or_logged<T, E>(event_id: i64, part: &str, read: Result<T, E>) -> Option<T> {
    read.inspect_err(|_| tracing::error!(event_id, part, "part of an order event is malformed, and is left out")).ok()
}
