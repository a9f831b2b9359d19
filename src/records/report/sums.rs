//! Adds up a period's stints or outcomes. A past day's sums are stored, so only a period's ends are read row by row.

use std::hash::Hash;

use foldhash::HashMap;
use serde::{Serialize, de::DeserializeOwned};
use sqlx::{Any, Decode, FromRow, Row, Type, any::AnyRow};

use super::figures::{Figures, OrderFigures, StintFigures};
use crate::{
    ids::FleetId,
    records::{days::DAY_MS, trails::Window},
    store::{Error, Result, Sql, deployment::Deployment, off_thread},
};

/// For this long after a day, its stints are still being measured.
const SETTLES_IN_MS: i64 = 10 * 60_000;

/// A way to group rows.
pub trait Grouping: 'static {
    type Key: Eq + Hash + Send + Unpin + Serialize + DeserializeOwned + Type<Any> + for<'r> Decode<'r, Any>;
    type Figures: Figures;
    /// Its column in `report_days`.
    const STORED_IN: &'static str;
    /// An expression, so that the period's index is used and not one of the key.
    const KEY: &'static str;
    /// The rows of the fleet `$1` from `$2` to `$3`.
    const ROWS: &'static str;
}

pub struct ByRider;
pub struct ByRestaurant;
pub struct ByQuarter;

impl Grouping for ByRider {
    type Key = String;
    type Figures = StintFigures;
    const STORED_IN: &'static str = "riders";
    const KEY: &'static str = "rider_id || ''";
    const ROWS: &'static str = "stints WHERE fleet = $1 AND until_ms BETWEEN $2 AND $3 AND rider_id || '' <> ''";
}

impl Grouping for ByRestaurant {
    type Key = String;
    type Figures = OrderFigures;
    const STORED_IN: &'static str = "restaurants";
    const KEY: &'static str = "restaurant_id";
    const ROWS: &'static str = "outcomes WHERE fleet = $1 AND closed_ms BETWEEN $2 AND $3";
}

impl Grouping for ByQuarter {
    type Key = i64;
    type Figures = OrderFigures;
    const STORED_IN: &'static str = "quarters";
    const KEY: &'static str = "closed_ms - closed_ms % 900000";
    const ROWS: &'static str = ByRestaurant::ROWS;
}

type Groups<By> = Vec<(<By as Grouping>::Key, <By as Grouping>::Figures)>;

/// In no order.
pub async fn add_up<By: Grouping>(sql: &Sql, fleet: &FleetId, period: Window) -> Result<Groups<By>> {
    let select = format!(
        "SELECT day_ms, {0} FROM report_days WHERE fleet = $1 AND day_ms BETWEEN $2 AND $3 AND {0} IS NOT NULL
        ORDER BY day_ms",
        By::STORED_IN
    );
    let select = sqlx::query_as(sql.translate(&select)).bind(fleet).bind(period.from_ms);
    let days: Vec<(i64, Vec<u8>)> = select.bind(period.until_ms + 1 - DAY_MS).fetch_all(sql.pool()).await?;
    let mut between_days = Vec::new();
    for gap in gaps(period, &days.iter().map(|(day_ms, _)| *day_ms).collect::<Vec<_>>()) {
        between_days.extend(add_up_rows::<By>(sql, fleet, gap).await?);
    }
    off_thread(move || {
        let mut totals: HashMap<By::Key, By::Figures> = HashMap::default();
        let mut add = |groups: Groups<By>| {
            for (key, figures) in groups {
                totals.entry(key).or_default().add(&figures);
            }
        };
        add(between_days);
        for (_, stored) in days {
            add(postcard::from_bytes(&stored).map_err(|_| Error::malformed("a day of the report"))?);
        }
        Ok(totals.into_iter().collect())
    })
    .await
}

/// The parts of a period that are not in these days, which lie within it, in order.
fn gaps(period: Window, days_ms: &[i64]) -> Vec<Window> {
    let starts = [period.from_ms].into_iter().chain(days_ms.iter().map(|day_ms| day_ms + DAY_MS));
    let ends = days_ms.iter().map(|day_ms| day_ms - 1).chain([period.until_ms]);
    starts
        .zip(ends)
        .filter(|(start, end)| start <= end)
        .map(|(from_ms, until_ms)| Window { from_ms, until_ms })
        .collect()
}

async fn add_up_rows<By: Grouping>(sql: &Sql, fleet: &FleetId, period: Window) -> Result<Groups<By>> {
    let select = format!("SELECT {} {} FROM {} GROUP BY 1", By::KEY, By::Figures::SUMS, By::ROWS);
    let select = sqlx::query(sql.translate(&select)).bind(fleet).bind(period.from_ms).bind(period.until_ms);
    let read = |row: AnyRow| Ok((row.try_get(0)?, By::Figures::from_row(&row)?));
    Ok(select.try_map(read).fetch_all(sql.pool()).await?)
}

/// Stores the sums of the past days that have none, newest first.
pub async fn add_up_past_days(deployment: &Deployment) -> Result<()> {
    let sql = deployment.sql();
    let select = "SELECT fleet, day_ms, edition FROM report_days WHERE riders IS NULL AND day_ms < $1
        AND NOT EXISTS (SELECT 1 FROM trail_progress WHERE fleet = report_days.fleet AND backfilled_to IS NOT NULL)
        ORDER BY day_ms DESC";
    let select = sqlx::query_as(select).bind(deployment.clock().now().as_millisecond() - DAY_MS - SETTLES_IN_MS);
    let days: Vec<(FleetId, i64, i64)> = sql.until_failover(async { Ok(select.fetch_all(sql.pool()).await?) }).await?;
    for (fleet, day_ms, edition) in days {
        sql.until_failover(add_up_day(sql, &fleet, day_ms, edition)).await?;
    }
    Ok(())
}

/// It holds no lock while it reads, and stores nothing if the day has changed since this edition.
async fn add_up_day(sql: &Sql, fleet: &FleetId, day_ms: i64, edition: i64) -> Result<()> {
    async fn encoded<By: Grouping>(sql: &Sql, fleet: &FleetId, day: Window) -> Result<Vec<u8>> {
        postcard::to_allocvec(&add_up_rows::<By>(sql, fleet, day).await?).map_err(Error::malformed)
    }
    let day = Window { from_ms: day_ms, until_ms: day_ms + DAY_MS - 1 };
    let riders = encoded::<ByRider>(sql, fleet, day).await?;
    let restaurants = encoded::<ByRestaurant>(sql, fleet, day).await?;
    let quarters = encoded::<ByQuarter>(sql, fleet, day).await?;
    let store = "UPDATE report_days SET riders = $4, restaurants = $5, quarters = $6
        WHERE fleet = $1 AND day_ms = $2 AND edition = $3";
    let store = sqlx::query(store).bind(fleet).bind(day_ms).bind(edition);
    sql.write(store.bind(riders).bind(restaurants).bind(quarters)).await.map(drop)
}
