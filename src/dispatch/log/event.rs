//! An event as the log gives it: what the stream said, and also who acted, why, and where the rider was.

use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Map, Value};
use sqlx::{FromRow, Row, any::AnyRow};
use utoipa::ToSchema;

use crate::{
    dispatch::{Actor, OrderChange},
    spatial::Position,
};

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct LogEvent {
    #[serde(skip)]
    pub id: i64,
    #[serde(skip)]
    pub(super) previous_id: i64,
    /// `dispatch.` and then a state, `updated` or `attention`.
    #[serde(rename = "type")]
    pub name: String,
    pub at: Timestamp,
    /// Loosely typed, so that what a later version adds is passed on.
    #[serde(flatten)]
    #[schema(value_type = OrderChange)]
    pub change: Map<String, Value>,
    pub actor: Actor,
    /// Where its rider was, if that was known.
    pub position: Option<Position>,
    /// The `reason` in the request, if it had one.
    pub given_reason: Option<String>,
}

impl LogEvent {
    /// A field of [`OrderChange`] that is text.
    pub fn text(&self, field: &str) -> Option<&str> {
        self.change.get(field)?.as_str()
    }

    /// What may outlast the order. Fields are chosen by name, so that one that is added later is left out.
    pub(super) fn bare_change(&self) -> Map<String, Value> {
        let mut bare = self.change.clone();
        bare.retain(|field, _| matches!(field.as_str(), "id" | "order_id" | "version" | "attention"));
        bare.insert("erased".into(), true.into());
        bare
    }
}

impl FromRow<'_, AnyRow> for LogEvent {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        let mut change: Map<String, Value> = serde_json::from_str(row.try_get("data")?).unwrap_or_default();
        let pass_reason: Option<String> = row.try_get("pass_reason")?;
        let rider_field = if pass_reason.is_some() { "previous_rider_id" } else { "rider_id" };
        for (field, text) in [(rider_field, row.try_get("rider_id")?), ("reason", pass_reason)] {
            change.extend(text.map(|text: String| (field.to_owned(), text.into())));
        }
        let (lat, lon): (Option<f64>, Option<f64>) = (row.try_get("lat")?, row.try_get("lon")?);
        Ok(Self {
            id: row.try_get("id")?,
            previous_id: row.try_get("previous_id")?,
            name: row.try_get("type")?,
            at: Timestamp::from_millisecond(row.try_get("at_ms")?).unwrap_or_default(),
            change,
            actor: Actor { role: row.try_get("actor_role")?, name: row.try_get("actor_name")? },
            position: lat.zip(lon).and_then(|(lat, lon)| Position::new(lat, lon).ok()),
            given_reason: row.try_get("given_reason")?,
        })
    }
}
