//! The record of orders: one order's timeline, and a fleet's log.

use std::sync::Arc;

use axum::{extract::State, http::StatusCode};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use validator::Validate;

use super::StaffInOrder;
use crate::{
    api::http::{
        access::FleetStaff,
        body::Json,
        problem::{Problem, Result},
        query::{Cursor, Query, default_page, paginate, parsed_if_given},
    },
    app::App,
    dispatch::{LogCursor, LogEvent, LostCursor, TimelineStep},
};

const STEPS_PER_PAGE: usize = 1_000;

#[derive(Deserialize, Validate, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct TimelineQuery {
    /// The `next_cursor` of the page before. A page holds 1,000 steps.
    #[param(value_type = Option<String>)]
    cursor: Option<Cursor<i64>>,
}

#[derive(Serialize, ToSchema)]
pub struct Timeline {
    /// Oldest first.
    steps: Vec<TimelineStep>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

/// Read an order's timeline
///
/// Each step says who acted, why, and where the rider was.
#[utoipa::path(
    get, path = "/v1/fleets/{fleet}/dispatches/{order_id}/timeline", tag = "record", params(TimelineQuery),
    responses((status = OK, description = "The steps", body = Timeline))
)]
pub async fn get_timeline(
    StaffInOrder(order): StaffInOrder,
    Query(query): Query<TimelineQuery>,
) -> Result<Json<Timeline>> {
    order.get().await?;
    // Steps that are older than the log have ids below zero.
    let after_id = query.cursor.map_or(i64::MIN, |cursor| cursor.0);
    let mut events = order.dispatcher.log.of_order(&order.id, after_id, STEPS_PER_PAGE + 1).await?;
    let next_cursor = paginate(&mut events, STEPS_PER_PAGE, |event| event.id);
    let steps = events.into_iter().map(TimelineStep::from).collect();
    Ok(Json(Timeline { steps, next_cursor }))
}

#[derive(Deserialize, Validate, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct LogQuery {
    /// The `cursor` of the last answer, or the `id` in an order event. Without it, the oldest event kept comes first.
    #[serde(default, deserialize_with = "parsed_if_given")]
    #[param(value_type = Option<String>)]
    after: Option<LogCursor>,
    #[serde(default = "default_page")]
    #[validate(range(min = 1, max = 1000))]
    #[param(minimum = 1, maximum = 1000, default = 100)]
    limit: usize,
}

#[derive(Serialize, ToSchema)]
pub struct Log {
    /// In the order in which they were committed. Fewer than `limit` means that there are no more for now.
    events: Vec<LogEvent>,
    /// What to pass as `after` next.
    cursor: String,
}

/// Read a fleet's order events from the database
///
/// Following `cursor` misses none, whatever happens to Redis. 410 if the cursor is from before a restore
/// (`cursor_unknown`), or events after it are no longer kept (`cursor_expired`).
#[utoipa::path(
    get, path = "/v1/fleets/{fleet}/log", tag = "record", params(LogQuery),
    responses((status = OK, description = "The next events", body = Log))
)]
pub async fn read_log(
    State(app): State<Arc<App>>,
    FleetStaff(_caller, fleet): FleetStaff,
    Query(query): Query<LogQuery>,
) -> Result<Json<Log>> {
    let page = app.dispatchers.of(&fleet).log.read(query.after, query.limit).await?.map_err(|lost| {
        let code = match lost {
            LostCursor::Expired => "cursor_expired",
            LostCursor::Unknown => "cursor_unknown",
        };
        Problem::new(StatusCode::GONE, code, lost)
    })?;
    Ok(Json(Log { events: page.events, cursor: page.cursor.to_string() }))
}
