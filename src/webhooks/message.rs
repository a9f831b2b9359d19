//! An event as a receiver gets it.

use std::sync::Arc;

use bytes::Bytes;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::{
    dispatch::LogEvent,
    events::{Event, EventKind},
    ids::FleetId,
    store::{self, Error, Result},
};

/// Cheap to clone.
#[derive(Debug, Clone, Default)]
pub struct Message {
    /// The `webhook-id`: the same in every attempt, and unique across fleets.
    pub id: Arc<str>,
    pub body: Bytes,
}

#[derive(Serialize)]
struct Body<'a, Fields> {
    #[serde(rename = "type")]
    name: &'a str,
    timestamp: &'a Value,
    data: Data<'a, Fields>,
}

#[derive(Serialize)]
struct Data<'a, Fields> {
    fleet: &'a FleetId,
    #[serde(flatten)]
    event: &'a Fields,
}

impl Message {
    pub fn from_log(fleet: &FleetId, event: &LogEvent) -> Self {
        Self::new(fleet, &event.id.to_string(), &event.name, &json!(event.at), event)
    }

    pub fn from_stream(fleet: &FleetId, event: &Event) -> Result<Self> {
        if event.is_gap() {
            return Ok(Self::gap(fleet, Timestamp::now()));
        }
        let fields: Map<String, Value> = serde_json::from_str(&event.json).map_err(Error::malformed)?;
        Ok(Self::new(fleet, &event.id.to_string(), &event.name, fields.get("at").unwrap_or(&Value::Null), &fields))
    }

    /// A gap has no id of its own in the stream, and a receiver must not take it for a repeat of another.
    pub fn gap(fleet: &FleetId, at: Timestamp) -> Self {
        let (id, name) = (format!("gap-{:016x}", rand::random::<u64>()), EventKind::Gap.to_string());
        Self::new(fleet, &id, &name, &json!(at), &json!({"type": name, "at": at}))
    }

    fn new(fleet: &FleetId, id: &str, name: &str, timestamp: &Value, event: &impl Serialize) -> Self {
        let body = Body { name, timestamp, data: Data { fleet, event } };
        Self { id: format!("{fleet}_{id}").into(), body: store::json(&body).into() }
    }
}
