//! The report: what each rider did in a period, what each restaurant sent out, and how each hour went.

mod figures;
mod hours;
mod sums;

use std::sync::Arc;

use jiff::tz::TimeZone;
use serde::Serialize;
use utoipa::ToSchema;

use self::{
    figures::StintFigures,
    sums::{ByQuarter, ByRestaurant, ByRider, add_up},
};
pub use self::{
    figures::{Figures, OrderFigures},
    hours::HourFigures,
    sums::add_up_past_days,
};
use super::{
    Recorder, samples,
    trails::{Trails, Window},
};
use crate::{
    fleet::Fleet,
    ids::{FleetId, RiderId},
    store::{Result, Sql, deployment::Deployment},
};

#[derive(Debug, Serialize, ToSchema)]
pub struct RiderWork {
    pub rider_id: String,
    /// Orders that it delivered.
    pub completed: i64,
    /// Offers that it declined.
    pub declined: i64,
    /// Offers that it let run out.
    pub lapsed: i64,
    /// How far it rode while it held an order, whatever became of that. Orders held together count once.
    pub ridden_m: i64,
    /// For how long it held an order, counted in the same way.
    pub busy_s: i64,
    /// Orders that it could not deliver.
    pub failed: i64,
    /// On the orders that it delivered, in minor units.
    pub cash_collected: i64,
    /// Orders that it delivered by their `deliver_by`.
    pub on_time: i64,
    /// Orders that it delivered after that.
    pub late: i64,
    pub name: Option<String>,
}

impl RiderWork {
    fn new(rider_id: String, figures: &StintFigures) -> Self {
        let &StintFigures { completed, declined, lapsed, failed, ridden_m, busy_ms, cash_collected, on_time, late } =
            figures;
        let busy_s = (busy_ms + 500) / 1000;
        Self {
            rider_id,
            completed,
            declined,
            lapsed,
            ridden_m,
            busy_s,
            failed,
            cash_collected,
            on_time,
            late,
            name: None,
        }
    }
}

/// One fleet's figures for one period, as its records stand.
pub struct Report<'a> {
    pub sql: &'a Sql,
    pub fleet: &'a FleetId,
    pub period: Window,
}

/// Returns once riders' figures reflect every event and fix from before the call.
pub async fn bring_riders_up_to_date(deployment: &Deployment, fleet: &Arc<Fleet>) -> Result<()> {
    let trails = Trails::new(deployment, fleet);
    trails.exclusively(Box::pin(trails.catch_up())).await
}

impl Report<'_> {
    /// Returns once restaurants' and hours' figures reflect every event from before the call.
    pub async fn bring_orders_up_to_date(&self) -> Result<()> {
        Recorder::new(self.sql.clone(), self.fleet.clone()).record_every_order().await
    }

    /// In the order of their ids, and without their names.
    pub async fn by_rider(&self) -> Result<Vec<RiderWork>> {
        let mut riders = add_up::<ByRider>(self.sql, self.fleet, self.period).await?;
        riders.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
        Ok(riders.into_iter().map(|(rider, figures)| RiderWork::new(rider, &figures)).collect())
    }

    /// `None` if the rider did nothing in the period.
    pub async fn of_rider(&self, rider: &RiderId) -> Result<Option<RiderWork>> {
        let select = format!(
            "SELECT rider_id {} FROM stints WHERE fleet = $1 AND rider_id = $2 AND until_ms BETWEEN $3 AND $4 GROUP BY 1",
            StintFigures::SUMS
        );
        let select = sqlx::query_as(self.sql.translate(&select)).bind(self.fleet).bind(rider);
        let figures =
            select.bind(self.period.from_ms).bind(self.period.until_ms).fetch_optional(self.sql.pool()).await?;
        Ok(figures.map(|figures| RiderWork::new(rider.to_string(), &figures)))
    }

    /// In the order of their ids. The empty id has the orders that had no restaurant.
    pub async fn by_restaurant(&self) -> Result<Vec<(String, OrderFigures)>> {
        let mut restaurants = add_up::<ByRestaurant>(self.sql, self.fleet, self.period).await?;
        restaurants.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
        Ok(restaurants)
    }

    /// A row for each hour that reaches into the period, so the caller must bound that.
    pub async fn by_hour(&self, zone: &TimeZone) -> Result<Vec<HourFigures>> {
        let orders = add_up::<ByQuarter>(self.sql, self.fleet, self.period).await?;
        let activity = samples::activity_in(self.sql, self.fleet, self.period).await?;
        Ok(hours::by_hour(self.period, zone, &orders, &activity))
    }

    /// About when the first thing happened that the hours have figures for.
    pub async fn first_active_ms(&self) -> Result<Option<i64>> {
        samples::first_active_ms(self.sql, self.fleet).await
    }
}
