//! The report: for payroll, for restaurants' bills, and of how each hour went.

mod period;
mod rows;

use std::sync::Arc;

use axum::{
    extract::State,
    http::{Uri, header::CONTENT_TYPE},
    response::Response,
};
use jiff::{Timestamp, civil::Date};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use validator::Validate;

use self::{
    period::{bounded_for_hours, whole_day, zone_named},
    rows::{RestaurantFigures, WorkReport},
};
use super::linked;
use crate::{
    api::http::{
        access::Member,
        body::Json,
        problem::{Problem, Result},
        query::{Cursor, Query, paginate},
    },
    app::App,
    fleet::Fleet,
    ids::RiderId,
    records::report::{Report, RiderWork, bring_riders_up_to_date},
    spreadsheet,
};

/// So that a fleet's payroll is one file.
const MAX_ROWS: usize = 200_000;

#[derive(Deserialize, Validate, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ReportQuery {
    /// What each row is of. `rider` unless given.
    #[param(inline)]
    by: Option<ReportBy>,
    /// Only work that ended at or after this time.
    since: Option<Timestamp>,
    /// Only work that ended before this time.
    until: Option<Timestamp>,
    /// In place of `since` and `until`: a day in `tz`, such as 2027-03-28.
    #[param(value_type = Option<String>, format = Date)]
    day: Option<Date>,
    /// The time zone of `day` and of the hours, such as Europe/Lisbon. UTC unless given.
    tz: Option<String>,
    /// `json` unless given.
    #[param(inline)]
    format: Option<ReportFormat>,
    /// Of riders or restaurants.
    #[validate(range(min = 1, max = 200_000))]
    #[param(minimum = 1, maximum = 200_000, default = 200_000)]
    limit: Option<usize>,
    /// The `next_cursor` of the page before.
    #[param(value_type = Option<String>)]
    cursor: Option<Cursor<String>>,
}

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum ReportBy {
    Rider,
    Restaurant,
    Hour,
}

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum ReportFormat {
    Json,
    Csv,
}

impl ReportQuery {
    /// Cuts rows that are in the order of their ids to a page, and returns the cursor of the next.
    fn cut_to_page<Row>(&self, rows: &mut Vec<Row>, id_of: fn(&Row) -> &str) -> Option<String> {
        if let Some(Cursor(after)) = &self.cursor {
            rows.retain(|row| id_of(row) > after.as_str());
        }
        paginate(rows, self.limit.unwrap_or(MAX_ROWS), |row| id_of(row).to_owned())
    }
}

/// Add up a period's work by rider, restaurant or hour
///
/// Work counts in the period in which it ended, so periods that meet count nothing twice. A rider's token gets that
/// rider's row alone.
#[utoipa::path(
    get, path = "/v1/fleets/{fleet}/report", tag = "record", params(ReportQuery),
    responses((status = OK, description = "The rows", content(
        (WorkReport = "application/json"), (String = "text/csv")
    )))
)]
pub async fn get_report(
    State(app): State<Arc<App>>,
    Member(caller, fleet): Member,
    Query(query): Query<ReportQuery>,
    uri: Uri,
) -> Result<Response> {
    let zone = zone_named(query.tz.as_deref())?;
    let period = match query.day {
        None => super::period(query.since, query.until)?,
        Some(day) if query.since.or(query.until).is_none() => whole_day(day, &zone)?,
        Some(_) => return Err(Problem::invalid("day", "cannot be given with since or until")),
    };
    let report = Report { sql: &app.sql, fleet: fleet.id(), period };
    let by = query.by.unwrap_or(ReportBy::Rider);
    if caller.rider().is_none() || !matches!(by, ReportBy::Rider) {
        caller.require_staff()?;
    }
    let answer = match by {
        ReportBy::Rider => {
            bring_riders_up_to_date(&app.deployment, &fleet).await?;
            of_riders(&report, &fleet, caller.rider(), &query).await?
        }
        ReportBy::Restaurant => {
            report.bring_orders_up_to_date().await?;
            of_restaurants(&report, &app, &query).await?
        }
        ReportBy::Hour => {
            report.bring_orders_up_to_date().await?;
            let period = bounded_for_hours(&report, fleet.clock().steady_now_ms()).await?;
            WorkReport { hours: Some(Report { period, ..report }.by_hour(&zone).await?), ..WorkReport::default() }
        }
    };
    let next_cursor = answer.next_cursor.clone();
    Ok(match query.format.unwrap_or(ReportFormat::Json) {
        ReportFormat::Json => linked(Json(answer), &uri, next_cursor.as_deref()),
        ReportFormat::Csv => {
            linked(([(CONTENT_TYPE, spreadsheet::CONTENT_TYPE)], answer.to_csv()), &uri, next_cursor.as_deref())
        }
    })
}

async fn of_riders(
    report: &Report<'_>,
    fleet: &Fleet,
    only: Option<&RiderId>,
    query: &ReportQuery,
) -> Result<WorkReport> {
    let mut riders: Vec<RiderWork> = match only {
        Some(rider) => Vec::from_iter(report.of_rider(rider).await?),
        None => report.by_rider().await?,
    };
    let next_cursor = query.cut_to_page(&mut riders, |work| &work.rider_id);
    let ids: Vec<Option<RiderId>> = riders.iter().map(|work| work.rider_id.parse().ok()).collect();
    let mut contacts = fleet.riders.contacts.of(&ids.iter().flatten().collect::<Vec<_>>()).await?;
    for (work, id) in riders.iter_mut().zip(ids) {
        work.name = id.and_then(|id| contacts.remove(&id)?.name);
    }
    Ok(WorkReport { riders: Some(riders), next_cursor, ..WorkReport::default() })
}

async fn of_restaurants(report: &Report<'_>, app: &App, query: &ReportQuery) -> Result<WorkReport> {
    let mut rows = report.by_restaurant().await?;
    let next_cursor = query.cut_to_page(&mut rows, |(id, _)| id);
    let name_of = |id: &str| Some(app.catalog.listed_restaurant(&id.parse().ok()?)?.name);
    let with_name = |(id, orders): (String, _)| RestaurantFigures {
        name: name_of(&id),
        restaurant_id: Some(id).filter(|id| !id.is_empty()),
        orders,
    };
    Ok(WorkReport {
        restaurants: Some(rows.into_iter().map(with_name).collect()),
        next_cursor,
        ..WorkReport::default()
    })
}
