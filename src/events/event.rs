//! One event, and its place in the stream.

use std::{fmt, str::FromStr};

use bytes::Bytes;
use jiff::Timestamp;
use redis::streams::StreamId;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    ids::RiderId,
    store::{Error, Result},
};

/// Tells a listener that it may have missed events.
pub const GAP: &str = "stream.gap";

pub const TYPES: [&str; 12] = [
    "dispatch.searching",
    "dispatch.offered",
    "dispatch.assigned",
    "dispatch.picked_up",
    "dispatch.completed",
    "dispatch.cancelled",
    "dispatch.expired",
    "rider.online",
    "rider.offline",
    "zone.entered",
    "zone.exited",
    GAP,
];

/// An event that is committed to SQL and has yet to be published.
#[derive(Debug, Serialize, Deserialize)]
pub struct Draft {
    pub kind: String,
    pub at_ms: i64,
    /// A JSON object.
    pub data: String,
}

/// Numbers rise by one within an epoch; see `emit.lua`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct EventId {
    epoch: u64,
    number: u64,
}

impl EventId {
    pub(super) fn previous(self) -> Option<Self> {
        Some(Self { number: self.number.checked_sub(1)?, ..self })
    }
}

impl FromStr for EventId {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let id = text
            .split_once('-')
            .and_then(|(epoch, number)| Some(Self { epoch: epoch.parse().ok()?, number: number.parse().ok()? }));
        id.ok_or("must be the id of an event, such as 1798761600000-42")
    }
}

impl fmt::Display for EventId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}-{}", self.epoch, self.number)
    }
}

#[derive(Debug, Clone)]
pub struct Event {
    pub id: EventId,
    pub kind: &'static str,
    /// The rider that it is about, or that it takes an order from.
    pub rider: Option<RiderId>,
    /// The event as a server-sent event, written once for all listeners.
    pub frame: Bytes,
}

impl Event {
    pub(super) fn read(entry: &StreamId) -> Result<Self> {
        let parse = || {
            let kind: String = entry.get("type")?;
            let data: Map<String, Value> = serde_json::from_str(&entry.get::<String>("data")?).ok()?;
            let at = Timestamp::from_millisecond(entry.get("at_ms")?).ok()?;
            Some(Self::new(entry.id.parse().ok()?, TYPES.into_iter().find(|known| *known == kind)?, at, data))
        };
        parse().ok_or_else(|| Error::malformed("an event"))
    }

    pub(super) fn gap(id: EventId) -> Self {
        Self::new(id, GAP, Timestamp::now(), Map::new())
    }

    fn new(id: EventId, kind: &'static str, at: Timestamp, mut data: Map<String, Value>) -> Self {
        let rider = ["rider_id", "previous_rider_id"].iter().find_map(|field| data.get(*field)?.as_str()?.parse().ok());
        data.extend([("type".into(), kind.into()), ("at".into(), at.to_string().into())]);
        // JSON escapes line breaks, so no id can end the frame early.
        let frame = format!("id: {id}\nevent: {kind}\ndata: {}\n\n", Value::Object(data)).into();
        Self { id, kind, rider, frame }
    }
}
