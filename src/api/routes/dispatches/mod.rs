//! Orders: placing, editing, listing, and what riders and staff do to them.

pub mod actions;
pub mod edit;
pub mod list;
pub mod log;
pub mod place;

use std::sync::Arc;

use axum::{
    extract::{FromRequestParts, State},
    http::request::Parts,
};

use crate::{
    api::http::{
        access::{Caller, InPath, Member},
        body::Json,
        problem::{Problem, Result},
        query::NoQuery,
    },
    app::App,
    catalog::Restaurant,
    dispatch::{Action, Actor, Applied, Denial, Dispatch, DispatchView, Dispatcher, Eta, Request},
    fleet::Fleet,
    ids::{OrderId, RiderId, Tag},
    spatial::{BoundingBox, Position},
    store,
    trails::Trails,
};

/// The order in the path, for staff or a rider of its fleet.
pub struct InOrder {
    pub caller: Caller,
    pub fleet: Arc<Fleet>,
    pub dispatcher: Arc<Dispatcher>,
    pub id: OrderId,
}

impl FromRequestParts<Arc<App>> for InOrder {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let Member(caller, fleet) = Member::from_request_parts(parts, app).await?;
        let InPath(id) = InPath::<_, 1>::from_request_parts(parts, app).await?;
        Ok(Self { dispatcher: app.dispatchers.of(&fleet), caller, fleet, id })
    }
}

/// The same, for staff alone.
pub struct StaffInOrder(pub InOrder);

impl FromRequestParts<Arc<App>> for StaffInOrder {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let order = InOrder::from_request_parts(parts, app).await?;
        order.caller.require_staff()?;
        Ok(Self(order))
    }
}

impl InOrder {
    pub async fn get(&self) -> Result<Dispatch> {
        self.dispatcher.table.get(&self.id).await?.ok_or_else(|| Problem::not_found("order", &self.id))
    }

    async fn act(&self, action: Action, reason: Option<String>) -> Result<Json<DispatchView>> {
        let needs_ownership =
            self.caller.rider().is_some() && matches!(action, Action::Pickup(_) | Action::Complete(_));
        let request = Request { order_id: self.id.clone(), action, actor: actor_of(&self.caller), reason };
        match self.dispatcher.act(request).await? {
            Ok(applied) => self.show_applied(&applied).await,
            Err(Denial::NotTheirs) if needs_ownership => Err(not_their_own()),
            Err(denial) => Err(self.explain(denial)),
        }
    }

    async fn show_applied(&self, applied: &Applied) -> Result<Json<DispatchView>> {
        self.view(&applied.dispatch, self.dispatcher.eta_after(applied).await)
    }

    async fn show(&self, dispatch: &Dispatch) -> Result<Json<DispatchView>> {
        self.view(dispatch, self.dispatcher.etas(std::slice::from_ref(dispatch)).await.pop().unwrap_or_default())
    }

    fn view(&self, dispatch: &Dispatch, eta: Eta) -> Result<Json<DispatchView>> {
        if let Some(rider) = self.caller.rider() {
            return DispatchView::for_rider(dispatch, eta, rider).map(Json).ok_or_else(not_their_own);
        }
        self.caller.require_staff()?;
        Ok(Json(DispatchView::for_staff(dispatch, eta)))
    }

    fn explain(&self, denial: Denial) -> Problem {
        match denial {
            Denial::NoSuchOrder => Problem::not_found("order", &self.id),
            Denial::UnreadableOrder => store::Error::malformed("this order's row").into(),
            Denial::NotTheirs => Problem::conflict("not_this_riders", "the order is not, or no longer, this rider's"),
            Denial::WrongState(state) => Problem::conflict("wrong_state", format!("the order is {}", state.name())),
            Denial::AlreadyPickedUp => {
                Problem::conflict("wrong_state", "the order has been picked up, so its pickup cannot move")
            }
            Denial::TooLateToRemake => Problem::conflict(
                "wrong_state",
                "the order has moved on since it was taken from this rider: to remake it, name the rider who has it",
            ),
            Denial::RiderNotNamed => Problem::conflict(
                "not_this_riders",
                "an earlier rider has picked this order up: give the rider_id of the one who has collected it now",
            ),
            Denial::AlreadyDone => {
                Problem::conflict("already_done", "this had been done already, so the new reason was not recorded")
            }
            Denial::SharesTrip => {
                Problem::conflict("wrong_state", "the order shares a trip, so it must keep a dropoff")
            }
            Denial::RiderBusy | Denial::RiderUnsuited => {
                Problem::conflict("rider_busy", "the rider holds another offer or order: reassign that first")
            }
            Denial::NoSuchRider => Problem::invalid("rider_id", "the rider has been deleted"),
            Denial::RiderSuspended => Problem::conflict("rider_suspended", "the rider is suspended: lift that first"),
        }
    }

    /// A mistyped id must not become a rider with an order.
    async fn check_rider_exists(&self, rider: &RiderId) -> Result<Result<()>> {
        let exists = self.fleet.riders.describe(rider).await?.is_some();
        Ok(if exists { Ok(()) } else { Err(Problem::invalid("rider_id", format!("there is no rider `{rider}`"))) })
    }

    fn check_pickup(&self, pickup: Position, field: &str) -> Result<()> {
        match self.fleet.settings().service_area {
            Some(area) if !area.contains(pickup) => {
                Err(Problem::invalid(field, "is outside the fleet's service_area").coded("outside_service_area"))
            }
            _ => Ok(()),
        }
    }

    /// The rule that a busy rider's fixes have. In a fleet with no `service_area`, the pickup shows where its city is.
    fn check_not_swapped(&self, pickup: Position, dropoff: Option<Position>, field: &str) -> Result<()> {
        const CITY_RADIUS_M: f64 = 50_000.0;
        let Some(dropoff) = dropoff else { return Ok(()) };
        if self.fleet.settings().service_area.is_some_and(|area| area.is_surely_swapped(dropoff)) {
            let message = "is far outside the fleet's service_area, and would be inside it if lat and lon were swapped";
            return Err(Problem::invalid("dropoff", message).coded("outside_service_area"));
        }
        if BoundingBox::around(pickup, CITY_RADIUS_M).is_surely_swapped(dropoff) {
            let message = "puts the pickup and the dropoff over 200 km apart: lat and lon look swapped in one of them";
            return Err(Problem::invalid(field, message));
        }
        Ok(())
    }
}

pub fn actor_of(caller: &Caller) -> Actor {
    let (role, name) = caller.actor();
    // A token made elsewhere can name anything, and PostgreSQL's text holds no NUL.
    let storable = |name: &str| name.replace('\0', "\u{fffd}");
    Actor { role: role.to_string(), name: name.map(storable) }
}

fn not_their_own() -> Problem {
    Problem::forbidden("a rider's token reaches only that rider's own dispatch")
}

/// A restaurant that lists no zones says nothing of where it delivers.
fn is_outside_delivery_zones(app: &App, restaurant: &Restaurant, dropoff: Option<Position>) -> bool {
    let delivers_to =
        |dropoff| app.zones.read().covering(dropoff).iter().any(|zone| restaurant.zone_ids.contains(&zone.id));
    !restaurant.zone_ids.is_empty() && dropoff.is_some_and(|dropoff| !delivers_to(dropoff))
}

fn sorted_once(mut tags: Vec<Tag>) -> Vec<Tag> {
    tags.sort();
    tags.dedup();
    tags
}

/// Read a dispatch
#[utoipa::path(
    get, path = "/v1/fleets/{fleet}/dispatches/{order_id}", tag = "dispatch",
    responses((status = OK, description = "The dispatch", body = DispatchView))
)]
pub async fn get_dispatch(State(app): State<Arc<App>>, order: InOrder, _: NoQuery) -> Result<Json<DispatchView>> {
    let dispatch = order.get().await?;
    if order.caller.rider().is_some_and(|rider| dispatch.rider_id() != Some(rider)) {
        return Err(not_their_own());
    }
    let trails = Trails::new(&app.deployment, &order.fleet);
    let (view, ridden_m) = tokio::join!(order.show(&dispatch), Box::pin(trails.ridden_m(&order.id)));
    let Json(mut view) = view?;
    // Without Redis it is not known, and the order can still be read.
    view.ridden_m = ridden_m.ok().flatten();
    Ok(Json(view))
}
