//! The report's answer, as JSON and as CSV.

use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use crate::{
    records::report::{Figures, HourFigures, OrderFigures, RiderWork},
    spreadsheet::{self, as_text},
};

/// In the order in which they were added, since programs may read them by position.
const RIDER_COLUMNS: &[&str] = &[
    "rider_id",
    "completed",
    "declined",
    "lapsed",
    "ridden_m",
    "busy_s",
    "failed",
    "cash_collected",
    "on_time",
    "late",
    "name",
];
const SAMPLED_COLUMNS: &[&str] =
    &["riders_online", "riders_busy", "orders_waiting", "most_riders_online", "most_orders_waiting"];

#[derive(Serialize, ToSchema)]
pub struct RestaurantFigures {
    /// Null for the orders that had none.
    pub restaurant_id: Option<String>,
    pub name: Option<String>,
    #[serde(flatten)]
    pub orders: OrderFigures,
}

/// It has the one list that `by` asks for.
#[derive(Default, Serialize, ToSchema)]
pub struct WorkReport {
    /// Those who did anything, in the order of their ids.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub riders: Option<Vec<RiderWork>>,
    /// Those that had an order close, in the order of their ids.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub restaurants: Option<Vec<RestaurantFigures>>,
    /// Every hour that reaches into the period, on one page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hours: Option<Vec<HourFigures>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

impl WorkReport {
    pub fn to_csv(&self) -> Vec<u8> {
        let csv = if let Some(restaurants) = &self.restaurants {
            table(&[&["restaurant_id", "name"], OrderFigures::NAMES].concat(), restaurants)
        } else if let Some(hours) = &self.hours {
            table(&[&["hour", "placed"], OrderFigures::NAMES, SAMPLED_COLUMNS].concat(), hours)
        } else {
            table(RIDER_COLUMNS, self.riders.as_deref().unwrap_or_default())
        };
        csv.expect("writing to memory cannot fail")
    }
}

fn table(columns: &[&str], rows: &[impl Serialize]) -> anyhow::Result<Vec<u8>> {
    let mut csv = spreadsheet::writer();
    csv.write_record(columns)?;
    for row in rows {
        let fields = serde_json::to_value(row)?;
        csv.write_record(columns.iter().map(|column| match &fields[column] {
            Value::Null => String::new(),
            Value::String(text) => as_text(text),
            number => number.to_string(),
        }))?;
    }
    Ok(csv.into_inner()?)
}
