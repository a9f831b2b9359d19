//! Placing and reading orders.

use std::sync::Arc;

use axum::{extract::State, http::StatusCode};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;
use utoipa::{IntoParams, ToSchema};
use validator::Validate;

use crate::{
    api::http::{
        access::{Caller, FleetStaff, InPath, Member},
        body::Json,
        problem::{Problem, Result},
        query::{Cursor, NoQuery, Query, comma_separated, default_page, paginate},
    },
    app::App,
    dispatch::{self, Dispatch, Order},
    fleet::MAX_RADIUS_M,
    ids::{OrderId, RestaurantId, Tag},
    spatial::Position,
};

/// Give either `pickup` or `restaurant_id`.
#[derive(Clone, Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"pickup": {"lat": 37.5665, "lon": 126.978}}))]
pub struct OrderRequest {
    pickup: Option<Position>,
    /// It must be open.
    restaurant_id: Option<RestaurantId>,
    /// With it, later orders can wait for this one's rider to finish nearby.
    dropoff: Option<Position>,
    /// The `optimal` policy makes no offer until the rider must leave to meet this.
    ready_at: Option<Timestamp>,
    /// 10,000 unless given.
    #[validate(range(min = 0.0, max = MAX_RADIUS_M))]
    #[schema(minimum = 0, maximum = 200_000)]
    radius_m: Option<f64>,
    vehicle: Option<Tag>,
    /// The rider must have them all.
    #[serde(default)]
    #[validate(length(max = 32))]
    #[schema(max_items = 32)]
    tags: Vec<Tag>,
    /// Assigns the rider without an offer.
    auto_accept: Option<bool>,
}

impl OrderRequest {
    /// `restaurant` is where the pickup is, unless the request says.
    fn order(&self, restaurant: Position) -> Order {
        let Self { pickup, restaurant_id, dropoff, ready_at, radius_m, vehicle, mut tags, auto_accept } = self.clone();
        tags.sort();
        tags.dedup();
        let (radius_m, auto_accept) = (radius_m.unwrap_or(10_000.0), auto_accept == Some(true));
        Order {
            pickup: pickup.unwrap_or(restaurant),
            restaurant_id,
            dropoff,
            ready_at,
            radius_m,
            vehicle,
            tags,
            auto_accept,
        }
    }

    /// The inner error refuses a new order, but not the repeat of one that was placed before the restaurant closed.
    async fn pickup(&self, app: &App) -> Result<Result<Position>> {
        match (self.pickup, &self.restaurant_id) {
            (Some(pickup), None) => Ok(Ok(pickup)),
            (None, Some(id)) => Ok(match app.catalog.current_restaurant(id).await? {
                Some(restaurant) if restaurant.open => Ok(restaurant.position),
                Some(_) => Err(Problem::conflict("restaurant_closed", format!("the restaurant `{id}` is closed"))),
                None => Err(Problem::invalid("restaurant_id", format!("there is no restaurant `{id}`"))),
            }),
            _ => Err(Problem::invalid("pickup", "give either pickup or restaurant_id")),
        }
    }
}

/// Place an order
///
/// Safe to repeat: the same body again is 200, and a different one is 409.
#[utoipa::path(
    put, path = "/v1/fleets/{fleet}/dispatches/{order_id}", tag = "dispatch", request_body = OrderRequest,
    responses(
        (status = CREATED, description = "The new dispatch", body = Dispatch),
        (status = OK, description = "The dispatch that this order has already", body = Dispatch)
    )
)]
pub async fn put_dispatch(
    State(app): State<Arc<App>>,
    FleetStaff(_, fleet): FleetStaff,
    InPath(id): InPath<OrderId, 1>,
    Json(request): Json<OrderRequest>,
) -> Result<(StatusCode, Json<Dispatch>)> {
    let dispatcher = app.dispatchers.of(&fleet);
    let (dispatch, created) = match request.pickup(&app).await? {
        Ok(pickup) => dispatcher.place(id, request.order(pickup)).await?,
        Err(problem) => (dispatcher.get(&id).await?.ok_or(problem)?, false),
    };
    if request.order(dispatch.order.pickup) != dispatch.order {
        return Err(Problem::conflict("order_exists", "an order with this id was placed with another body"));
    }
    Ok((if created { StatusCode::CREATED } else { StatusCode::OK }, Json(dispatch)))
}

/// Read a dispatch
#[utoipa::path(
    get, path = "/v1/fleets/{fleet}/dispatches/{order_id}", tag = "dispatch",
    responses((status = OK, description = "The dispatch", body = Dispatch))
)]
pub async fn get_dispatch(
    State(app): State<Arc<App>>,
    Member(caller, fleet): Member,
    InPath(id): InPath<OrderId, 1>,
    _: NoQuery,
) -> Result<Json<Dispatch>> {
    let dispatch = app.dispatchers.of(&fleet).get(&id).await?.ok_or_else(|| Problem::not_found("order", id))?;
    if caller.rider().is_some_and(|rider| dispatch.rider_id.as_ref() != Some(rider)) {
        return Err(not_their_own());
    }
    shown_to(&caller, dispatch)
}

pub fn shown_to(caller: &Caller, dispatch: Dispatch) -> Result<Json<Dispatch>> {
    let Some(rider) = caller.rider() else { return Ok(Json(dispatch)) };
    dispatch.as_seen_by(rider).map(Json).ok_or_else(not_their_own)
}

pub fn not_their_own() -> Problem {
    Problem::forbidden("a rider's token reaches only that rider's own dispatch")
}

#[derive(Deserialize, Validate, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct DispatchesQuery {
    /// Comma-separated states, or `open` for the four that are.
    #[serde(default, deserialize_with = "comma_separated")]
    #[param(value_type = Option<String>)]
    state: Vec<String>,
    #[serde(default = "default_page")]
    #[validate(range(min = 1, max = 1000))]
    #[param(minimum = 1, maximum = 1000, default = 100)]
    limit: usize,
    /// The `next_cursor` of the page before.
    #[param(value_type = Option<String>)]
    cursor: Option<Cursor<(i64, OrderId)>>,
}

#[derive(Serialize, ToSchema)]
pub struct DispatchList {
    dispatches: Vec<Dispatch>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

/// List dispatches, oldest first
#[utoipa::path(
    get, path = "/v1/fleets/{fleet}/dispatches", tag = "dispatch", params(DispatchesQuery),
    responses((status = OK, description = "A page", body = DispatchList))
)]
pub async fn list_dispatches(
    State(app): State<Arc<App>>,
    FleetStaff(_, fleet): FleetStaff,
    Query(query): Query<DispatchesQuery>,
) -> Result<Json<DispatchList>> {
    let (all, names) = (dispatch::State::iter().collect::<Vec<_>>(), &query.state);
    let means = |name: &str, state: dispatch::State| name == state.name() || (name == "open" && state.is_open());
    if let Some(name) = names.iter().find(|name| !all.iter().any(|&state| means(name, state))) {
        let known = <dispatch::State as strum::VariantNames>::VARIANTS.join(", ");
        return Err(Problem::invalid("state", format!("`{name}` is none of open, {known}")));
    }
    let states: Vec<_> =
        all.into_iter().filter(|&state| names.is_empty() || names.iter().any(|name| means(name, state))).collect();
    let after = query.cursor.map(|Cursor((created_ms, id))| (created_ms, id.to_string())).unwrap_or_default();
    let mut dispatches = app.dispatchers.of(&fleet).list(&states, &after, query.limit + 1).await?;
    let next_cursor = paginate(&mut dispatches, query.limit, Dispatch::list_key);
    Ok(Json(DispatchList { dispatches, next_cursor }))
}
