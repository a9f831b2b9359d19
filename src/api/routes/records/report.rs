//! The report for payroll.

use std::sync::Arc;

use axum::{
    extract::State,
    http::{Uri, header::CONTENT_TYPE},
    response::Response,
};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use validator::Validate;

use super::{linked, period};
use crate::{
    api::http::{
        access::Member,
        body::Json,
        problem::Result,
        query::{Cursor, Query, after, paginate},
    },
    app::App,
    records::report::{RiderWork, work_by_rider, work_of_rider},
    spreadsheet::{self, as_text},
};

/// So that a fleet's payroll is one file.
const MAX_RIDERS: usize = 200_000;

#[derive(Deserialize, Validate, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ReportQuery {
    /// Only work that ended at or after this time.
    since: Option<Timestamp>,
    /// Only work that ended before this time.
    until: Option<Timestamp>,
    /// `json` unless given.
    #[param(inline)]
    format: Option<ReportFormat>,
    #[validate(range(min = 1, max = 200_000))]
    #[param(minimum = 1, maximum = 200_000, default = 200_000)]
    limit: Option<usize>,
    /// The `next_cursor` of the page before.
    #[param(value_type = Option<String>)]
    cursor: Option<Cursor<String>>,
}

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum ReportFormat {
    Json,
    Csv,
}

#[derive(Serialize, ToSchema)]
pub struct WorkReport {
    /// In the order of their ids.
    riders: Vec<RiderWork>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

/// Add up each rider's work in a period
///
/// A rider's time with an order counts in the period in which it ended, so periods that meet count nothing twice. A
/// rider's token gets that rider's row alone.
#[utoipa::path(
    get, path = "/v1/fleets/{fleet}/report", tag = "record", params(ReportQuery),
    responses((status = OK, description = "The riders who did anything", content(
        (WorkReport = "application/json"), (String = "text/csv")
    )))
)]
pub async fn get_report(
    State(app): State<Arc<App>>,
    Member(caller, fleet): Member,
    Query(query): Query<ReportQuery>,
    uri: Uri,
) -> Result<Response> {
    let (period, limit) = (period(query.since, query.until)?, query.limit.unwrap_or(MAX_RIDERS));
    let mut riders = if let Some(rider) = caller.rider() {
        Vec::from_iter(work_of_rider(&app.deployment, &fleet, period, rider).await?)
    } else {
        caller.require_staff()?;
        work_by_rider(&app.deployment, &fleet, period, after(query.cursor.as_ref()), limit + 1).await?
    };
    let next_cursor = paginate(&mut riders, limit, |work| work.rider_id.clone());
    let next = next_cursor.clone();
    Ok(match query.format.unwrap_or(ReportFormat::Json) {
        ReportFormat::Json => linked(Json(WorkReport { riders, next_cursor }), &uri, next.as_deref()),
        ReportFormat::Csv => {
            let csv = to_csv(&riders).expect("writing to memory cannot fail");
            linked(([(CONTENT_TYPE, spreadsheet::CONTENT_TYPE)], csv), &uri, next.as_deref())
        }
    })
}

fn to_csv(riders: &[RiderWork]) -> anyhow::Result<Vec<u8>> {
    let mut csv = spreadsheet::writer();
    csv.write_record([
        "rider_id",
        "completed",
        "declined",
        "lapsed",
        "ridden_m",
        "busy_s",
        "failed",
        "cash_collected",
    ])?;
    for work in riders {
        csv.serialize((
            as_text(&work.rider_id),
            work.completed,
            work.declined,
            work.lapsed,
            work.ridden_m,
            work.busy_s,
            work.failed,
            work.cash_collected,
        ))?;
    }
    Ok(csv.into_inner()?)
}
