//! Asking whether an order can be delivered, and by when.

use std::sync::Arc;

use axum::extract::State;
use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use super::request::{OrderRequest, Refusal};
use crate::{
    api::http::{access::RestaurantOrStaff, body::Json, problem::Result},
    app::App,
    dispatch::quotes::{Obstacle, Quote},
};

#[derive(Serialize, ToSchema)]
#[schema(as = Quote)]
pub struct QuoteView {
    deliverable: bool,
    /// Why it is not.
    reason: Option<Obstacle>,
    /// From the pickup to the drop-off, by road where there are roads.
    delivery_m: Option<f64>,
    /// The times are null if it is not deliverable, unless that is `too_late`.
    pickup_eta: Option<Timestamp>,
    /// The likeliest time.
    dropoff_eta: Option<Timestamp>,
    /// The time to promise: it is kept nine times in ten.
    dropoff_by: Option<Timestamp>,
}

impl From<Quote> for QuoteView {
    fn from(Quote { obstacle, delivery_m, pickup_eta, dropoff_eta, dropoff_by, forecast: _ }: Quote) -> Self {
        Self { deliverable: obstacle.is_none(), reason: obstacle, delivery_m, pickup_eta, dropoff_eta, dropoff_by }
    }
}

/// Quote an order
///
/// Takes the body that would place it, and stores nothing. It counts the kitchen, the orders that are waiting and the
/// riders who are busy.
#[utoipa::path(
    post, path = "/v1/fleets/{fleet}/quote", tag = "dispatch", request_body = OrderRequest,
    responses((status = OK, description = "The quote", body = QuoteView))
)]
pub async fn quote_order(
    State(app): State<Arc<App>>,
    RestaurantOrStaff(caller, fleet): RestaurantOrStaff,
    Json(mut request): Json<OrderRequest>,
) -> Result<Json<QuoteView>> {
    request.confine_to(&caller)?;
    request.check()?;
    let restaurant = request.restaurant_id.as_ref().and_then(|id| app.catalog.listed_restaurant(id));
    let quote = match request.enquiry(restaurant, &app, &fleet) {
        Ok(enquiry) if enquiry.order.is_outside_delivery_zones => Quote::refused(Obstacle::OutsideDeliveryZones),
        Ok(enquiry) => app.dispatchers.of(&fleet).quoter.quote(&enquiry).await?,
        Err(Refusal { obstacle: Some(obstacle), .. }) => Quote::refused(obstacle),
        Err(Refusal { problem, .. }) => return Err(problem),
    };
    Ok(Json(quote.into()))
}
