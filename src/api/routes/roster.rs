//! Listing a fleet's riders.

use std::sync::Arc;

use axum::extract::State;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use validator::Validate;

use super::riders::RiderDetail;
use crate::{
    api::http::{
        access::FleetStaff,
        body::Json,
        problem::Result,
        query::{Cursor, Query, after, default_page, paginate, search_text},
    },
    app::App,
    search_text::Needle,
};

#[derive(Deserialize, Validate, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct RosterQuery {
    /// Any part of a rider's id, name or phone number, in any case and however a number is spaced.
    #[serde(default, deserialize_with = "search_text")]
    #[param(value_type = Option<String>, max_length = 200)]
    q: Option<Needle>,
    #[validate(range(min = 1, max = 1000))]
    #[param(minimum = 1, maximum = 1000, default = 100)]
    limit: Option<usize>,
    /// The `next_cursor` of the page before.
    #[param(value_type = Option<String>)]
    cursor: Option<Cursor<String>>,
}

#[derive(Serialize, ToSchema)]
pub struct Roster {
    /// In the order of their ids.
    riders: Vec<RiderDetail>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

/// List riders, offline ones included
#[utoipa::path(
    get, path = "/v1/fleets/{fleet}/riders", tag = "riders", params(RosterQuery),
    responses((status = OK, description = "A page", body = Roster))
)]
pub async fn list_riders(
    State(app): State<Arc<App>>,
    FleetStaff(_caller, fleet): FleetStaff,
    Query(query): Query<RosterQuery>,
) -> Result<Json<Roster>> {
    let limit = query.limit.unwrap_or_else(default_page);
    let mut ids = fleet.riders.roster(query.q.as_ref(), after(query.cursor.as_ref()), limit + 1).await?;
    let next_cursor = paginate(&mut ids, limit, Clone::clone);
    let riders = RiderDetail::of_all(&app, &fleet, fleet.riders.describe_all(&ids).await?).await?;
    Ok(Json(Roster { riders, next_cursor }))
}
