//! The events of the stream.

#![allow(dead_code, reason = "events are passed on as JSON text, which these types only describe")]

use jiff::Timestamp;
use utoipa::{
    ToSchema,
    openapi::{Object, ObjectBuilder, Type},
};

use crate::{
    dispatch::OrderChange,
    events::EventKind,
    ids::{RiderId, ZoneId},
};

/// The `data` of one server-sent event. Ignore a `type` that you do not know: later releases add them.
#[derive(ToSchema)]
#[serde(untagged)]
pub enum Event {
    Order(Box<OrderEvent>),
    Rider(RiderEvent),
    Zone(ZoneEvent),
    Stream(StreamEvent),
}

/// An order has entered a state, or something else has happened to it.
#[derive(ToSchema)]
pub struct OrderEvent {
    #[schema(schema_with = order_types, required = true)]
    r#type: String,
    at: Timestamp,
    #[serde(flatten)]
    change: OrderChange,
}

/// A rider has come online, or gone offline.
#[derive(ToSchema)]
pub struct RiderEvent {
    #[schema(schema_with = rider_types, required = true)]
    r#type: String,
    at: Timestamp,
    rider_id: RiderId,
}

/// A rider has entered or left a zone.
#[derive(ToSchema)]
pub struct ZoneEvent {
    #[schema(schema_with = zone_types, required = true)]
    r#type: String,
    at: Timestamp,
    rider_id: RiderId,
    zone_id: ZoneId,
}

/// `stream.gap` means that events were missed. `stream.position` only gives the client an id to resume from.
#[derive(ToSchema)]
pub struct StreamEvent {
    #[schema(schema_with = stream_types, required = true)]
    r#type: String,
    #[schema(nullable = false)]
    at: Option<Timestamp>,
}

fn order_types() -> Object {
    one_of(names_in("dispatch"))
}

fn rider_types() -> Object {
    one_of(names_in("rider"))
}

fn zone_types() -> Object {
    one_of(names_in("zone"))
}

fn stream_types() -> Object {
    one_of(names_in("stream").chain(["stream.position".into()]))
}

fn names_in(family: &'static str) -> impl Iterator<Item = String> {
    EventKind::all().filter(move |kind| kind.family() == family).map(|kind| kind.to_string())
}

fn one_of(names: impl Iterator<Item = String>) -> Object {
    ObjectBuilder::new().schema_type(Type::String).enum_values(Some(names)).build()
}
