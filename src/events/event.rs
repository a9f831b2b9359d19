//! One event, and its place in the stream.

use std::{collections::HashMap, fmt, str::FromStr};

use compact_str::{CompactString, ToCompactString};
use jiff::Timestamp;
use redis::streams::StreamId;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{EventKind, kind::ORDER_FAMILY, order_data::log_id_in};
use crate::ids::{RestaurantId, RiderId};

/// What a restaurant hears of its orders. Fields are chosen by name, so that one that is added later is left out.
const FIELDS_FOR_RESTAURANTS: [&str; 10] =
    ["type", "at", "id", "order_id", "version", "restaurant_id", "attention", "stop", "cause", "cash_collected"];

/// An order event that is committed to SQL and has yet to be published.
#[derive(Debug, Serialize, Deserialize)]
pub struct Draft {
    pub kind: String,
    pub at_ms: i64,
    /// A JSON object. `publish.lua` takes its first field for its id in the log.
    pub data: String,
}

/// Numbers rise by one within an epoch; see `emit.lua`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct EventId {
    epoch: u64,
    number: u64,
}

impl EventId {
    /// The id that many events earlier, or else the start of its epoch.
    pub(super) fn back(self, events: u64) -> Self {
        Self { number: self.number.saturating_sub(events), ..self }
    }

    /// The highest id below this one.
    pub(super) fn previous(self) -> Self {
        match self.number.checked_sub(1) {
            Some(number) => Self { number, ..self },
            None => Self { epoch: self.epoch.saturating_sub(1), number: u64::MAX },
        }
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
    /// The event before it in its own stream.
    pub(super) after: EventId,
    /// `None` if its entry names no known type.
    pub kind: Option<EventKind>,
    /// The name of its type.
    pub name: CompactString,
    /// The rider that it is about, or that it takes an order from.
    pub rider: Option<RiderId>,
    /// The restaurant whose order it is about.
    pub restaurant: Option<RestaurantId>,
    /// The whole event on one line, written once for all listeners.
    pub json: Box<str>,
}

impl Event {
    /// An entry whose data has been erased becomes a gap. So does one that cannot be read, and it holds up no other.
    pub(super) fn read(entry: &StreamId, order_data: &HashMap<i64, String>) -> Self {
        let id: EventId = entry.id.parse().unwrap_or_default();
        let after = entry.get::<String>("after").and_then(|after| after.parse().ok()).unwrap_or(id.previous());
        let parse = || {
            let name: String = entry.get("type")?;
            let data = match log_id_in(entry) {
                Some(log_id) => serde_json::from_str(order_data.get(&log_id)?).ok()?,
                None => serde_json::from_str(&entry.get::<String>("data")?).ok()?,
            };
            Some(Self::new(id, name.into(), Timestamp::from_millisecond(entry.get("at_ms")?).ok()?, data))
        };
        Self { after, ..parse().unwrap_or_else(|| Self::gap(id)) }
    }

    pub(super) fn gap(id: EventId) -> Self {
        Self::new(id, EventKind::Gap.to_compact_string(), Timestamp::now(), Map::new())
    }

    fn new(id: EventId, name: CompactString, at: Timestamp, mut data: Map<String, Value>) -> Self {
        let rider = ["rider_id", "previous_rider_id"].iter().find_map(|field| data.get(*field)?.as_str()?.parse().ok());
        let restaurant = data.get("restaurant_id").and_then(|id| id.as_str()?.parse().ok());
        data.insert("type".into(), name.as_str().into());
        data.insert("at".into(), at.to_string().into());
        Self {
            id,
            after: id,
            kind: name.parse().ok(),
            name,
            rider,
            restaurant,
            json: Value::Object(data).to_string().into(),
        }
    }

    /// `json`, with nothing of riders.
    pub fn json_for_restaurant(&self) -> String {
        let mut data: Map<String, Value> = serde_json::from_str(&self.json).unwrap_or_default();
        data.retain(|field, _| FIELDS_FOR_RESTAURANTS.contains(&field.as_str()));
        Value::Object(data).to_string()
    }

    pub fn is_gap(&self) -> bool {
        self.kind == Some(EventKind::Gap)
    }

    pub fn family(&self) -> &str {
        self.name.split('.').next().unwrap_or_default()
    }

    pub fn is_about_an_order(&self) -> bool {
        self.family() == ORDER_FAMILY
    }
}
