//! Deleting and erasing orders and riders.

use std::sync::Arc;

use axum::{extract::State, http::StatusCode};
use serde::Deserialize;
use utoipa::IntoParams;
use validator::Validate;

use crate::{
    api::{
        http::{
            access::{FleetStaff, InPath},
            problem::{Problem, Result},
            query::{NoQuery, Query},
        },
        routes::dispatches::StaffInOrder,
    },
    app::App,
    auth::Subject,
    ids::RiderId,
    records::erasure::{self, OrderErasure},
};

/// Erase a closed order
///
/// With its timeline, events and trail, and its riders' positions near its drop-off. The report keeps its figures. 409
/// while it is open, or another order that was handed over there is.
#[utoipa::path(
    delete, path = "/v1/fleets/{fleet}/dispatches/{order_id}", tag = "dispatch",
    responses((status = NO_CONTENT, description = "Erased"))
)]
pub async fn delete_dispatch(
    State(app): State<Arc<App>>,
    StaffInOrder(order): StaffInOrder,
    _: NoQuery,
) -> Result<StatusCode> {
    match erasure::erase_order(&app.deployment, &order.fleet, &order.id).await? {
        OrderErasure::Erased => Ok(StatusCode::NO_CONTENT),
        OrderErasure::Unknown => Err(Problem::not_found("order", &order.id)),
        OrderErasure::HandoverAtDoor => {
            let detail = "an order that was handed over near its drop-off is open: complete or cancel that first";
            Err(Problem::conflict("wrong_state", detail))
        }
        OrderErasure::StillOpen => {
            Err(Problem::conflict("wrong_state", "the order is open: complete or cancel it first"))
        }
    }
}

#[derive(Deserialize, Validate, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct DeleteRiderQuery {
    /// Also erases its trail, and takes its id out of past orders, events and the report.
    #[serde(default)]
    #[param(required = false, default = false)]
    erase: bool,
}

/// Delete a rider
///
/// Erases its position and profile, and revokes its tokens. 409 while it is busy.
#[utoipa::path(
    delete, path = "/v1/fleets/{fleet}/riders/{id}", tag = "riders", params(DeleteRiderQuery),
    responses((status = NO_CONTENT, description = "Deleted"))
)]
pub async fn delete_rider(
    State(app): State<Arc<App>>,
    FleetStaff(_caller, fleet): FleetStaff,
    InPath(id): InPath<RiderId, 1>,
    Query(query): Query<DeleteRiderQuery>,
) -> Result<StatusCode> {
    // A rider that was deleted earlier still has a row, and a past to erase.
    let mut was_known = query.erase && fleet.profiles.get(&id).await?.is_some();
    was_known |= fleet.riders.describe(&id).await?.is_some();

    app.revocations.refresh().await?;
    let Some(mut deletion) = fleet.riders.begin_deletion(&id).await? else {
        let detail = "the rider holds an offer or an order, or has one to hand over: reassign or cancel it first";
        return Err(Problem::conflict("rider_busy", detail));
    };
    if query.erase && erasure::is_handing_over(&app.sql, &mut deletion.transaction, fleet.id(), &id).await? {
        let detail = "an order that was taken over from the rider is open: complete or cancel it first";
        return Err(Problem::conflict("rider_busy", detail));
    }
    // A rider that was never seen may hold tokens all the same.
    let subject = Subject::Rider(fleet.id().clone(), id.clone());
    app.revocations.revoke_in(&mut deletion.transaction, &subject).await?;
    deletion.commit().await?;
    app.revocations.take_effect(&subject).await?;
    if query.erase {
        // Now, so that every instance has heard of it by the time that the rider's row goes.
        app.revocations.anonymize(&subject).await?;
    }
    fleet.riders.finish_deletion(&id).await?;
    // By now no instance takes its tokens, so its phone cannot subscribe again.
    app.push.subscriptions.delete(fleet.id(), &id).await?;
    if query.erase {
        was_known |= Box::pin(erasure::erase_rider(&app.deployment, &fleet, &id)).await?;
    }
    if was_known { Ok(StatusCode::NO_CONTENT) } else { Err(Problem::not_found("rider", id)) }
}
