//! Placing an order.

use std::sync::Arc;

use axum::{extract::State, http::StatusCode};

use super::{InOrder, RestaurantOrStaffInOrder, actor_of, denials::explain, request::OrderRequest};
use crate::{
    api::http::{
        body::Json,
        problem::{Problem, Result},
    },
    app::App,
    dispatch::{Dispatch, DispatchView, Placement, quotes::Enquiry},
};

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
    RestaurantOrStaffInOrder(at): RestaurantOrStaffInOrder,
    Json(mut request): Json<OrderRequest>,
) -> Result<(StatusCode, Json<DispatchView>)> {
    request.confine_to(&at.caller)?;
    request.check()?;
    let applied = match checked(&request, &app, &at).await? {
        Ok(enquiry) => {
            let forecast = at.dispatcher.quoter.forecast(&enquiry).await;
            let Enquiry { order, rider, .. } = enquiry;
            at.dispatcher
                .place(Placement { order_id: at.id.clone(), order, rider, forecast, actor: actor_of(&at.caller) })
                .await?
                .map_err(|denial| explain(denial, &at.id))?
        }
        Err(problem) => {
            let dispatch = at.find().await?.ok_or(problem)?;
            check_is_what_placed(&request, &at, &dispatch)?;
            return Ok((StatusCode::OK, at.show(&dispatch).await?));
        }
    };
    check_is_what_placed(&request, &at, &applied.dispatch)?;
    Ok((if applied.is_new { StatusCode::CREATED } else { StatusCode::OK }, at.show_applied(&applied).await?))
}

/// The inner error refuses a new order, but not the repeat of one that was placed while it was still allowed.
async fn checked(request: &OrderRequest, app: &App, at: &InOrder) -> Result<Result<Enquiry>> {
    if let Some(rider) = &request.rider_id
        && let Err(problem) = at.check_rider_exists(rider).await?
    {
        return Ok(Err(problem));
    }
    let restaurant = match &request.restaurant_id {
        Some(id) => app.catalog.current_restaurant(id).await?,
        None => None,
    };
    Ok(request.enquiry(restaurant, app, &at.fleet).map_err(|refusal| refusal.problem))
}

fn check_is_what_placed(request: &OrderRequest, at: &InOrder, dispatch: &Dispatch) -> Result<()> {
    // An order from a restaurant is told by that restaurant's id, wherever its pickup is.
    let requested = request.order(request.pickup.unwrap_or(dispatch.order.pickup));
    if !at.is_hidden(dispatch) && requested.fingerprint(request.rider_id.as_ref()) == dispatch.placed_as {
        return Ok(());
    }
    Err(Problem::conflict("order_exists", "an order with this id was placed with another body"))
}
