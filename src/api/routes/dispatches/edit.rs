//! Editing an order that is open.

use std::sync::Arc;

use axum::extract::State;
use jiff::Timestamp;
use serde::Deserialize;
use utoipa::ToSchema;
use validator::Validate;

use super::{
    RestaurantOrStaffInOrder,
    bodies::{ActionBody, MAX_CASH},
    check_not_swapped, check_pickup, is_outside_delivery_zones,
};
use crate::{
    api::http::{
        body::{Json, present},
        problem::Result,
    },
    app::App,
    dispatch::{Action, Details, DispatchView, DoorCode, Edit, OnFailure, Order, Priority, order::sorted_once},
    fleet::{MAX_RADIUS_M, ProofKind},
    ids::Tag,
    spatial::Position,
};

/// A field that is left out keeps its value, and `null` takes it away.
#[derive(Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"dropoff": {"lat": 37.58, "lon": 127.0}}))]
#[expect(clippy::option_option, reason = "absent and null differ in a merge")]
pub struct OrderPatch {
    /// Only until it is picked up.
    #[serde(default, deserialize_with = "present")]
    #[schema(nullable = false)]
    pickup: Option<Position>,
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<Position>)]
    dropoff: Option<Option<Position>>,
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<Timestamp>)]
    ready_at: Option<Option<Timestamp>>,
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<Timestamp>)]
    deliver_after: Option<Option<Timestamp>>,
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<Timestamp>)]
    deliver_by: Option<Option<Timestamp>>,
    #[serde(default, deserialize_with = "present")]
    #[schema(nullable = false)]
    priority: Option<Priority>,
    #[serde(default, deserialize_with = "present")]
    #[validate(range(max = Order::MAX_SIZE))]
    #[schema(value_type = Option<u32>, maximum = 1_000_000_000)]
    size: Option<Option<u32>>,
    #[serde(default, deserialize_with = "present")]
    #[validate(range(min = 0.0, max = MAX_RADIUS_M))]
    #[schema(minimum = 0, maximum = 200_000, nullable = false)]
    radius_m: Option<f64>,
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<Tag>)]
    vehicle: Option<Option<Tag>>,
    /// Replaces them all.
    #[serde(default, deserialize_with = "present")]
    #[validate(length(max = 32))]
    #[schema(max_items = 32, nullable = false)]
    tags: Option<Vec<Tag>>,
    /// Replaces the whole object.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<std::collections::HashMap<String, serde_json::Value>>)]
    details: Option<Option<Details>>,
    /// Replaces them all.
    #[serde(default, deserialize_with = "present")]
    #[validate(length(max = 3))]
    #[schema(max_items = 3, nullable = false)]
    proof_required: Option<Vec<ProofKind>>,
    #[serde(default, deserialize_with = "present")]
    #[validate(range(min = 0, max = MAX_CASH))]
    #[schema(value_type = Option<i64>, minimum = 0, maximum = 1_000_000_000_000_i64)]
    cash_due: Option<Option<i64>>,
    #[serde(default, deserialize_with = "present")]
    #[schema(nullable = false)]
    on_failure: Option<OnFailure>,
    /// Refuses the edit if the order's state or rider has changed since this `version`, or a person has edited it.
    #[expect(dead_code, reason = "it is read as one of the request's circumstances")]
    if_version: Option<u32>,
}

/// Edit an order
///
/// Its rider keeps it, and hears `dispatch.updated`. An open offer that no longer suits its rider is withdrawn.
#[utoipa::path(
    patch, path = "/v1/fleets/{fleet}/dispatches/{order_id}", tag = "dispatch", request_body = OrderPatch,
    responses((status = OK, description = "The dispatch", body = DispatchView))
)]
pub async fn patch_dispatch(
    State(app): State<Arc<App>>,
    RestaurantOrStaffInOrder(order): RestaurantOrStaffInOrder,
    ActionBody(patch, circumstances): ActionBody<OrderPatch>,
) -> Result<Json<DispatchView>> {
    let OrderPatch {
        pickup,
        dropoff,
        ready_at,
        deliver_after,
        deliver_by,
        priority,
        size,
        radius_m,
        vehicle,
        tags,
        details,
        proof_required,
        cash_due,
        on_failure,
        ..
    } = patch;
    order.caller.keep_from_restaurants(&[
        ("pickup", pickup.is_some()),
        ("dropoff: null", dropoff == Some(None)),
        ("radius_m", radius_m.is_some()),
        ("priority", priority.is_some()),
    ])?;
    if let Some(pickup) = pickup {
        check_pickup(&order.fleet, pickup, "pickup")?;
    }
    let (mut is_outside_delivery_zones, mut measurement) = (false, None);
    if pickup.is_some() || dropoff.flatten().is_some() {
        let stored = order.get().await?.order;
        let moved =
            Order { pickup: pickup.unwrap_or(stored.pickup), dropoff: dropoff.unwrap_or(stored.dropoff), ..stored };
        check_not_swapped(
            &order.fleet,
            moved.pickup,
            moved.dropoff,
            if dropoff.is_some() { "dropoff" } else { "pickup" },
        )?;
        is_outside_delivery_zones = is_outside_its_restaurants_zones(&app, &moved, dropoff.flatten()).await?;
        measurement = order.dispatcher.quoter.measure(&moved).await.map(Box::new);
    }
    let edit = Edit {
        pickup,
        dropoff,
        is_outside_delivery_zones,
        measurement,
        ready_at,
        deliver_after,
        deliver_by,
        priority,
        size,
        radius_m,
        vehicle,
        tags: tags.map(sorted_once),
        details,
        proof_required: proof_required.map(sorted_once),
        spare_code: Some(DoorCode::random(&mut rand::rng())),
        cash_due,
        on_failure,
    };
    order.act(Action::Edit(edit), circumstances).await
}

async fn is_outside_its_restaurants_zones(app: &App, order: &Order, dropoff: Option<Position>) -> Result<bool> {
    let Some(id) = order.restaurant_id.as_ref().filter(|_| dropoff.is_some()) else { return Ok(false) };
    let restaurant = app.catalog.current_restaurant(id).await?;
    Ok(restaurant.is_some_and(|restaurant| is_outside_delivery_zones(app, &restaurant, dropoff)))
}
