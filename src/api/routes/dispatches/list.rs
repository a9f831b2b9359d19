//! Listing a fleet's dispatches.

use std::sync::Arc;

use axum::{
    extract,
    response::{IntoResponse, Response},
};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::{IntoEnumIterator, VariantNames};
use utoipa::{IntoParams, ToSchema};
use validator::Validate;

use super::{export, for_restaurant};
use crate::{
    api::http::{
        access::RestaurantOrStaff,
        body::Json,
        problem::{Problem, Result},
        query::{Cursor, Query, comma_separated, default_page, paginate, search_text},
    },
    app::App,
    dispatch::{Dispatch, DispatchView, ListQuery, State, list_key},
    ids::{OrderId, RestaurantId, RiderId},
    records::{Recorder, trails::StintTable},
    search_text::Needle,
};

#[derive(Deserialize, Validate, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct DispatchesQuery {
    /// Any part of the id or of a value in `details`, in any case and however a phone number is spaced.
    #[serde(default, deserialize_with = "search_text")]
    #[param(value_type = Option<String>, max_length = 200)]
    q: Option<Needle>,
    /// Comma-separated states, or `open` for the five that are.
    #[serde(default, deserialize_with = "comma_separated")]
    #[param(value_type = Option<String>)]
    state: Vec<String>,
    /// Only those that this rider holds, or held when they closed.
    rider_id: Option<RiderId>,
    /// Only those from this restaurant. A restaurant's token implies it.
    restaurant_id: Option<RestaurantId>,
    /// Only those created at or after this time.
    since: Option<Timestamp>,
    /// Only those created before this time.
    until: Option<Timestamp>,
    /// Only those that need a person, or only those that do not.
    attention: Option<bool>,
    /// Only closed ones that still need a person, or only others.
    review: Option<bool>,
    /// `oldest` unless given.
    #[param(inline)]
    order: Option<ListOrder>,
    /// `json` unless given. A CSV file holds the whole list, unless there is a `limit`.
    #[param(inline)]
    format: Option<ListFormat>,
    #[validate(range(min = 1, max = 1000))]
    #[param(minimum = 1, maximum = 1000, default = 100)]
    limit: Option<usize>,
    /// The `next_cursor` of the page before.
    #[param(value_type = Option<String>)]
    cursor: Option<Cursor<(i64, OrderId)>>,
}

#[derive(PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum ListOrder {
    Oldest,
    Newest,
}

#[derive(PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum ListFormat {
    Json,
    Csv,
}

#[derive(Serialize, ToSchema)]
pub struct DispatchList {
    dispatches: Vec<DispatchView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

/// List dispatches by when they were created
#[utoipa::path(
    get, path = "/v1/fleets/{fleet}/dispatches", tag = "dispatch", params(DispatchesQuery),
    responses((status = OK, description = "A page, or a file", content(
        (DispatchList = "application/json"), (String = "text/csv")
    )))
)]
pub async fn list_dispatches(
    extract::State(app): extract::State<Arc<App>>,
    RestaurantOrStaff(caller, fleet): RestaurantOrStaff,
    Query(mut query): Query<DispatchesQuery>,
) -> Result<Response> {
    if let Some(own) = caller.restaurant() {
        caller.require_to_speak_for(query.restaurant_id.get_or_insert_with(|| own.clone()))?;
    }
    caller.keep_from_restaurants(&[
        ("rider_id", query.rider_id.is_some()),
        ("review", query.review.is_some()),
        ("format=csv", query.format == Some(ListFormat::Csv)),
    ])?;
    let limit = query.limit.unwrap_or_else(default_page);
    let wanted = ListQuery {
        states: states_named(&query.state)?,
        rider: query.rider_id,
        restaurant: query.restaurant_id,
        text: query.q,
        needs_attention: query.attention,
        needs_review: query.review,
        since: query.since,
        until: query.until,
        is_newest_first: query.order == Some(ListOrder::Newest),
        after: query.cursor.map(|Cursor((created_ms, id))| (created_ms, id.to_string())),
        limit: limit + 1,
    };
    if wanted.text.is_some() {
        Recorder::new(app.sql.clone(), fleet.id().clone()).record_every_order().await?;
    }
    let dispatcher = app.dispatchers.of(&fleet);
    if query.format == Some(ListFormat::Csv) {
        let wanted = ListQuery { limit: query.limit.unwrap_or(usize::MAX), ..wanted };
        return Ok(export::as_csv(dispatcher.table.clone(), wanted).await?);
    }
    let mut page = dispatcher.table.list(&wanted).await?;
    let next_cursor = paginate(&mut page, limit, list_key);
    let etas = dispatcher.etas(&page).await;
    if caller.restaurant().is_some() {
        let dispatches = for_restaurant::views(&fleet, &page, etas).await?;
        return Ok(Json(DispatchList { dispatches, next_cursor }).into_response());
    }
    let orders: Vec<_> = page.iter().map(|dispatch| &dispatch.order_id).collect();
    let distances = StintTable::new(app.sql.clone(), fleet.id().clone()).measured_m(&orders).await?;
    let view = |(dispatch, eta): (&Dispatch, _)| {
        let mut view = DispatchView::for_staff(dispatch, eta);
        view.ridden_m = distances.get(dispatch.order_id.as_str()).copied();
        view
    };
    let dispatches = page.iter().zip(etas).map(view).collect();
    Ok(Json(DispatchList { dispatches, next_cursor }).into_response())
}

/// With no names, every state.
fn states_named(names: &[String]) -> Result<Vec<State>> {
    let means = |name: &str, state: State| name == state.name() || (name == "open" && state.is_open());
    if let Some(name) = names.iter().find(|name| !State::iter().any(|state| means(name, state))) {
        return Err(Problem::invalid("state", format!("`{name}` is none of open, {}", State::VARIANTS.join(", "))));
    }
    Ok(State::iter().filter(|&state| names.is_empty() || names.iter().any(|name| means(name, state))).collect())
}
