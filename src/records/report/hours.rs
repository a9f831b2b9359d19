//! The report by the hours of a time zone. No I/O.

use jiff::{Timestamp, tz::TimeZone};
use serde::Serialize;
use utoipa::ToSchema;

use super::figures::{Figures, OrderFigures};
use crate::records::{
    samples::{Activity, QUARTER_MS, quarter_of},
    trails::Window,
};

#[derive(Debug, Serialize, ToSchema)]
pub struct HourFigures {
    /// When it began, with the zone's offset then.
    #[schema(format = DateTime)]
    hour: String,
    /// Orders that were placed in it, whatever became of them.
    placed: i64,
    #[serde(flatten)]
    orders: OrderFigures,
    /// The mean number who were available or busy. It is null, as the rest are, if the service was not running.
    riders_online: Option<f64>,
    riders_busy: Option<f64>,
    /// The mean number that needed a rider, and that none had accepted.
    orders_waiting: Option<f64>,
    most_riders_online: Option<i64>,
    most_orders_waiting: Option<i64>,
}

struct Hour {
    label: String,
    first_quarter_ms: i64,
    orders: OrderFigures,
    activity: Activity,
}

/// Every hour that reaches into a period, from its quarters' figures.
pub fn by_hour(
    period: Window,
    zone: &TimeZone,
    orders: &[(i64, OrderFigures)],
    activity: &[(i64, Activity)],
) -> Vec<HourFigures> {
    let mut hours = empty_hours(period, zone);
    for (quarter_ms, figures) in orders {
        if let Some(hour) = hour_with(&mut hours, *quarter_ms) {
            hour.orders.add(figures);
        }
    }
    for (quarter_ms, activity) in activity {
        if let Some(hour) = hour_with(&mut hours, *quarter_ms) {
            hour.activity.add(activity);
        }
    }
    hours.into_iter().map(HourFigures::from).collect()
}

fn hour_with(hours: &mut [Hour], quarter_ms: i64) -> Option<&mut Hour> {
    let begun = hours.partition_point(|hour| hour.first_quarter_ms <= quarter_ms);
    hours[..begun].last_mut()
}

/// An hour that the clocks repeat has another offset the second time, and so another label.
fn empty_hours(period: Window, zone: &TimeZone) -> Vec<Hour> {
    let mut hours: Vec<Hour> = Vec::new();
    if period.until_ms < period.from_ms {
        return hours;
    }
    for first_quarter_ms in (quarter_of(period.from_ms)..=period.until_ms).step_by(QUARTER_MS as usize) {
        let Ok(start) = Timestamp::from_millisecond(first_quarter_ms) else { continue };
        let label = start.to_zoned_datetime(zone.clone()).strftime("%Y-%m-%dT%H:00:00%:z").to_string();
        if hours.last().is_none_or(|last| last.label != label) {
            hours.push(Hour {
                label,
                first_quarter_ms,
                orders: OrderFigures::default(),
                activity: Activity::default(),
            });
        }
    }
    hours
}

impl From<Hour> for HourFigures {
    fn from(Hour { label, orders, activity, .. }: Hour) -> Self {
        let was_sampled = activity.samples > 0;
        let mean = |sum: i64| was_sampled.then(|| (10.0 * sum as f64 / activity.samples as f64).round() / 10.0);
        Self {
            hour: label,
            placed: activity.placed,
            orders,
            riders_online: mean(activity.riders_online),
            riders_busy: mean(activity.riders_busy),
            orders_waiting: mean(activity.orders_waiting),
            most_riders_online: was_sampled.then_some(activity.most_riders_online),
            most_orders_waiting: was_sampled.then_some(activity.most_orders_waiting),
        }
    }
}
