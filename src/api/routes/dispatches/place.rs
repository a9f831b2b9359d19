//! Placing an order.

use std::sync::Arc;

use axum::{extract::State, http::StatusCode};
use jiff::Timestamp;
use serde::Deserialize;
use utoipa::ToSchema;
use validator::Validate;

use super::{InOrder, StaffInOrder, actor_of, bodies::MAX_CASH, denials::explain, is_outside_delivery_zones};
use crate::{
    api::http::{
        body::Json,
        problem::{Problem, Result},
    },
    app::App,
    catalog::Restaurant,
    dispatch::{Details, Dispatch, DispatchView, DoorCode, OnFailure, Order, Placement, order::sorted_once},
    fleet::{MAX_RADIUS_M, ProofKind},
    ids::{RestaurantId, RiderId, Tag},
    spatial::Position,
};

/// Give either `pickup` or `restaurant_id`.
#[derive(Deserialize, Validate, ToSchema)]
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
    /// Keeps it off any trip with other orders, as having no `dropoff` does.
    solo: Option<bool>,
    /// Who is to have it, as with `assign`: an offer, unless `auto_accept`.
    rider_id: Option<RiderId>,
    /// Up to 4 KiB, for addresses, phone numbers and notes. Shown to staff, and to its rider once that has accepted.
    #[schema(value_type = Option<std::collections::HashMap<String, serde_json::Value>>)]
    details: Option<Details>,
    /// What its rider must give to complete it. The fleet's unless given.
    #[validate(length(max = 3))]
    #[schema(max_items = 3)]
    proof_required: Option<Vec<ProofKind>>,
    /// What its rider collects, in whole minor units of the fleet's `currency`.
    #[validate(range(min = 0, max = MAX_CASH))]
    #[schema(minimum = 0, maximum = 1_000_000_000_000_i64)]
    cash_due: Option<i64>,
    /// What becomes of the food if it cannot be delivered. `return` unless given.
    on_failure: Option<OnFailure>,
}

impl OrderRequest {
    fn order(&self, pickup: Position) -> Order {
        Order {
            restaurant_id: self.restaurant_id.clone(),
            dropoff: self.dropoff,
            ready_at: self.ready_at,
            radius_m: self.radius_m.unwrap_or(Order::USUAL_RADIUS_M),
            vehicle: self.vehicle.clone(),
            tags: sorted_once(self.tags.clone()),
            auto_accept: self.auto_accept == Some(true),
            solo: self.solo == Some(true),
            details: self.details.clone(),
            proof_required: self.proof_required.clone().map(sorted_once),
            code: Some(DoorCode::random(&mut rand::rng())),
            cash_due: self.cash_due,
            on_failure: self.on_failure.unwrap_or_default(),
            ..Order::at(pickup)
        }
    }

    /// The inner error refuses a new order, but not the repeat of one that was placed while it was still allowed.
    async fn checked_order(&self, app: &App, at: &InOrder) -> Result<Result<Order>> {
        if let Some(rider) = &self.rider_id
            && let Err(problem) = at.check_rider_exists(rider).await?
        {
            return Ok(Err(problem));
        }
        let order = match (self.pickup, &self.restaurant_id) {
            (Some(pickup), None) => at.check_pickup(pickup, "pickup").map(|()| self.order(pickup)),
            (None, Some(id)) => match app.catalog.current_restaurant(id).await? {
                Some(restaurant) => self.order_from(restaurant, app, at),
                None => Err(Problem::invalid("restaurant_id", format!("there is no restaurant `{id}`"))),
            },
            _ => return Err(Problem::invalid("pickup", "give either pickup or restaurant_id")),
        };
        Ok(order.and_then(|order| at.check_not_swapped(order.pickup, order.dropoff, "dropoff").map(|()| order)))
    }

    fn check_is_what_placed(&self, dispatch: &Dispatch) -> Result<()> {
        // An order from a restaurant is told by that restaurant's id, wherever its pickup is.
        let requested = self.order(self.pickup.unwrap_or(dispatch.order.pickup));
        if requested.fingerprint(self.rider_id.as_ref()) == dispatch.placed_as {
            return Ok(());
        }
        Err(Problem::conflict("order_exists", "an order with this id was placed with another body"))
    }

    fn order_from(&self, restaurant: Restaurant, app: &App, at: &InOrder) -> Result<Order> {
        if !restaurant.open {
            return Err(Problem::conflict(
                "restaurant_closed",
                format!("the restaurant `{}` is closed", restaurant.id),
            ));
        }
        at.check_pickup(restaurant.position, "restaurant_id")?;
        Ok(Order {
            is_outside_delivery_zones: is_outside_delivery_zones(app, &restaurant, self.dropoff),
            restaurant_name: Some(restaurant.name),
            ..self.order(restaurant.position)
        })
    }
}

/// Place an order
///
/// Safe to repeat: the same body again is 200, even after an edit, and a different one is 409.
#[utoipa::path(
    put, path = "/v1/fleets/{fleet}/dispatches/{order_id}", tag = "dispatch", request_body = OrderRequest,
    responses(
        (status = CREATED, description = "The new dispatch", body = DispatchView),
        (status = OK, description = "The dispatch that this order has already", body = DispatchView)
    )
)]
pub async fn put_dispatch(
    State(app): State<Arc<App>>,
    StaffInOrder(at): StaffInOrder,
    Json(request): Json<OrderRequest>,
) -> Result<(StatusCode, Json<DispatchView>)> {
    let applied = match request.checked_order(&app, &at).await? {
        Ok(order) => {
            let (order_id, rider, actor) = (at.id.clone(), request.rider_id.clone(), actor_of(&at.caller));
            at.dispatcher
                .place(Placement { order_id, order, rider, actor })
                .await?
                .map_err(|denial| explain(denial, &at.id))?
        }
        Err(problem) => {
            let dispatch = at.dispatcher.table.get(&at.id).await?.ok_or(problem)?;
            request.check_is_what_placed(&dispatch)?;
            return Ok((StatusCode::OK, at.show(&dispatch).await?));
        }
    };
    request.check_is_what_placed(&applied.dispatch)?;
    Ok((if applied.is_new { StatusCode::CREATED } else { StatusCode::OK }, at.show_applied(&applied).await?))
}
