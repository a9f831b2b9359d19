//! What riders and dispatchers do to a dispatch. Repeating an action that took effect changes nothing.

use std::sync::Arc;

use axum::extract::{FromRequest, FromRequestParts, Request};
use serde::Deserialize;
use utoipa::ToSchema;
use validator::Validate;

use super::dispatches::{not_their_own, shown_to};
use crate::{
    api::http::{
        access::{Caller, InPath, Member},
        body::Json,
        problem::{Problem, Result},
    },
    app::App,
    dispatch::{Action, Denial, Dispatch, Dispatcher},
    ids::{OrderId, RiderId},
};

#[derive(Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Actor {
    /// Implied by a rider's token.
    rider_id: Option<RiderId>,
}

/// Who is acting, on which dispatch, and for which rider.
pub struct Step {
    caller: Caller,
    dispatcher: Arc<Dispatcher>,
    order: OrderId,
    rider: Option<RiderId>,
}

impl FromRequest<Arc<App>> for Step {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &Arc<App>) -> Result<Self> {
        let (mut parts, body) = request.into_parts();
        let Member(caller, fleet) = Member::from_request_parts(&mut parts, app).await?;
        let InPath(order) = InPath::<_, 1>::from_request_parts(&mut parts, app).await?;
        let Json(Actor { rider_id }): Json<_> = Json::from_request(Request::from_parts(parts, body), app).await?;
        if caller.rider().zip(rider_id.as_ref()).is_some_and(|(own, named)| own != named) {
            return Err(not_their_own());
        }
        Ok(Self {
            rider: rider_id.or_else(|| caller.rider().cloned()),
            dispatcher: app.dispatchers.of(&fleet),
            caller,
            order,
        })
    }
}

impl Step {
    fn rider(&self) -> Result<RiderId> {
        self.rider.clone().ok_or_else(|| Problem::invalid("rider_id", "is missing"))
    }

    async fn take(&self, action: Action) -> Result<Json<Dispatch>> {
        let needs_ownership =
            self.caller.rider().is_some() && matches!(action, Action::Pickup(_) | Action::Complete(_));
        match self.dispatcher.act(self.order.clone(), action).await? {
            Ok(dispatch) => shown_to(&self.caller, dispatch),
            Err(Denial::NoSuchOrder) => Err(Problem::not_found("order", &self.order)),
            Err(Denial::NotTheirs) if needs_ownership => Err(not_their_own()),
            Err(Denial::NotTheirs) => {
                Err(Problem::conflict("not_this_riders", "the order is not, or no longer, this rider's"))
            }
            Err(Denial::WrongState(state)) => {
                Err(Problem::conflict("wrong_state", format!("the order is {}", state.name())))
            }
        }
    }
}

macro_rules! action {
    ($(#[doc = $doc:literal])* $name:ident, $path:literal, |$step:ident| $action:expr) => {
        $(#[doc = $doc])*
        #[utoipa::path(
            post, path = $path, tag = "dispatch", request_body = Option<Actor>,
            responses((status = OK, description = "The dispatch", body = Dispatch))
        )]
        pub async fn $name($step: Step) -> Result<Json<Dispatch>> {
            $step.take($action).await
        }
    };
}

action!(
    /// Accept an offer
    accept_offer, "/v1/fleets/{fleet}/dispatches/{order_id}/accept",
    |step| Action::Accept(step.rider()?)
);
action!(
    /// Decline an offer, which moves on to the next rider
    decline_offer, "/v1/fleets/{fleet}/dispatches/{order_id}/decline",
    |step| Action::Decline(step.rider()?)
);
action!(
    /// Report that the order has been picked up
    pick_up_order, "/v1/fleets/{fleet}/dispatches/{order_id}/pickup",
    |step| Action::Pickup(step.rider.clone())
);
action!(
    /// Report that the order has been delivered, which frees its rider
    complete_order, "/v1/fleets/{fleet}/dispatches/{order_id}/complete",
    |step| Action::Complete(step.rider.clone())
);
action!(
    /// Cancel an order, which frees its rider
    cancel_order, "/v1/fleets/{fleet}/dispatches/{order_id}/cancel",
    |step| step.caller.require_staff().map(|()| Action::Cancel)?
);
action!(
    /// Take an order from the rider named, and search afresh without that rider
    reassign_order, "/v1/fleets/{fleet}/dispatches/{order_id}/reassign",
    |step| step.caller.require_staff().and_then(|()| step.rider()).map(Action::Reassign)?
);
