//! Orders: placing, editing, listing, and what riders, restaurants and staff do to them.

pub mod actions;
pub mod bodies;
mod denials;
pub mod doorstep;
pub mod edit;
mod export;
mod for_restaurant;
mod image_check;
pub mod list;
pub mod log;
pub mod pictures;
pub mod place;
pub mod quote;
pub mod refused_press;
mod request;

use std::sync::Arc;

use axum::{
    extract::{FromRequestParts, State},
    http::request::Parts,
};

use self::bodies::Circumstances;
use crate::{
    api::http::{
        access::{Caller, InPath, Member, Participant, RestaurantOrStaff},
        body::Json,
        problem::{Problem, Result},
        query::NoQuery,
    },
    app::App,
    catalog::Restaurant,
    dispatch::{
        Action, Actor, Applied, Denial, Dispatch, DispatchView, Dispatcher, Eta, IfVersion, Request, order::digest,
    },
    fleet::Fleet,
    ids::{OrderId, RiderId},
    records::trails::Trails,
    spatial::{BoundingBox, Position},
    store::json,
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
        Self::in_path(caller, fleet, parts, app).await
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

/// The same, for staff or a restaurant. To a restaurant, an order that is not its own does not exist.
pub struct RestaurantOrStaffInOrder(pub InOrder);

impl FromRequestParts<Arc<App>> for RestaurantOrStaffInOrder {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let RestaurantOrStaff(caller, fleet) = RestaurantOrStaff::from_request_parts(parts, app).await?;
        InOrder::in_path(caller, fleet, parts, app).await.map(Self)
    }
}

/// The same, for staff, a rider or a restaurant.
pub struct ParticipantInOrder(pub InOrder);

impl FromRequestParts<Arc<App>> for ParticipantInOrder {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let Participant(caller, fleet) = Participant::from_request_parts(parts, app).await?;
        InOrder::in_path(caller, fleet, parts, app).await.map(Self)
    }
}

impl InOrder {
    async fn in_path(caller: Caller, fleet: Arc<Fleet>, parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let InPath(id) = InPath::<_, 1>::from_request_parts(parts, app).await?;
        Ok(Self { dispatcher: app.dispatchers.of(&fleet), caller, fleet, id })
    }

    pub async fn get(&self) -> Result<Dispatch> {
        self.find().await?.ok_or_else(|| Problem::not_found("order", &self.id))
    }

    async fn find(&self) -> Result<Option<Dispatch>> {
        Ok(self.dispatcher.table.get(&self.id).await?.filter(|dispatch| !self.is_hidden(dispatch)))
    }

    /// Whether the caller is a restaurant, and the order is not its own.
    fn is_hidden(&self, dispatch: &Dispatch) -> bool {
        self.caller.restaurant().is_some_and(|own| dispatch.order.restaurant_id.as_ref() != Some(own))
    }

    async fn act(&self, action: Action, circumstances: Circumstances) -> Result<Json<DispatchView>> {
        self.show_applied(&self.apply(action, circumstances).await?).await
    }

    pub async fn apply(&self, action: Action, circumstances: Circumstances) -> Result<Applied> {
        // A rider whose offer has moved on is told so. Past the offer, a rider without the order is a stranger to it.
        let may_have_moved_on = matches!(action, Action::Accept(_) | Action::Decline(_) | Action::Release(_));
        let Circumstances { reason, if_version, offer_id, at: pressed_at, position: pressed_from, request } =
            circumstances;
        let (order_id, actor) = (self.id.clone(), actor_of(&self.caller));
        let if_version = if_version.map(|version| IfVersion { version, digest: digest(json(&(&actor, request))) });
        let request = Request { order_id, action, actor, reason, if_version, offer_id, pressed_at, pressed_from };
        match self.dispatcher.act(request).await? {
            Ok(applied) => Ok(applied),
            Err(Denial::NotTheirs) if self.caller.rider().is_some() && !may_have_moved_on => Err(not_their_own()),
            Err(denial) => Err(denials::explain(denial, &self.id)),
        }
    }

    /// The rider who is acting, or for whom staff are. `None` is staff for whoever holds the order.
    fn acting_rider(&self, named: Option<RiderId>) -> Result<Option<RiderId>> {
        match (self.caller.rider(), named) {
            (Some(own), Some(named)) if *own != named => Err(not_their_own()),
            (Some(own), _) => Ok(Some(own.clone())),
            (None, named) => self.caller.require_staff().map(|()| named),
        }
    }

    fn required_rider(&self, named: Option<RiderId>) -> Result<RiderId> {
        self.acting_rider(named)?.ok_or_else(|| Problem::invalid("rider_id", "is missing"))
    }

    async fn show_applied(&self, applied: &Applied) -> Result<Json<DispatchView>> {
        self.view(&applied.dispatch, self.dispatcher.eta_after(applied).await).await
    }

    async fn show(&self, dispatch: &Dispatch) -> Result<Json<DispatchView>> {
        self.view(dispatch, self.dispatcher.etas(std::slice::from_ref(dispatch)).await.pop().unwrap_or_default()).await
    }

    async fn view(&self, dispatch: &Dispatch, eta: Eta) -> Result<Json<DispatchView>> {
        if let Some(rider) = self.caller.rider() {
            return DispatchView::for_rider(dispatch, eta, rider).map(Json).ok_or_else(not_their_own);
        }
        if self.caller.restaurant().is_some() {
            let own = if self.is_hidden(dispatch) { &[] } else { std::slice::from_ref(dispatch) };
            let view = for_restaurant::views(&self.fleet, own, vec![eta]).await?.pop();
            return view.map(Json).ok_or_else(|| Problem::not_found("order", &self.id));
        }
        self.caller.require_staff()?;
        Ok(Json(DispatchView::for_staff(dispatch, eta)))
    }

    /// A mistyped id must not become a rider with an order.
    async fn check_rider_exists(&self, rider: &RiderId) -> Result<Result<()>> {
        let exists = self.fleet.riders.describe(rider).await?.is_some();
        Ok(if exists { Ok(()) } else { Err(Problem::invalid("rider_id", format!("there is no rider `{rider}`"))) })
    }
}

fn check_pickup(fleet: &Fleet, pickup: Position, field: &str) -> Result<()> {
    match fleet.settings().service_area {
        Some(area) if !area.contains(pickup) => {
            Err(Problem::invalid(field, "is outside the fleet's service_area").coded("outside_service_area"))
        }
        _ => Ok(()),
    }
}

/// The rule that a busy rider's fixes have. In a fleet with no `service_area`, the pickup shows where its city is.
fn check_not_swapped(fleet: &Fleet, pickup: Position, dropoff: Option<Position>, field: &str) -> Result<()> {
    const CITY_RADIUS_M: f64 = 50_000.0;
    let Some(dropoff) = dropoff else { return Ok(()) };
    if fleet.settings().service_area.is_some_and(|area| area.is_surely_swapped(dropoff)) {
        let message = "is far outside the fleet's service_area, and would be inside it if lat and lon were swapped";
        return Err(Problem::invalid("dropoff", message).coded("outside_service_area"));
    }
    if BoundingBox::around(pickup, CITY_RADIUS_M).is_surely_swapped(dropoff) {
        let message = "puts the pickup and the dropoff over 200 km apart: lat and lon look swapped in one of them";
        return Err(Problem::invalid(field, message));
    }
    Ok(())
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

/// Read a dispatch
#[utoipa::path(
    get, path = "/v1/fleets/{fleet}/dispatches/{order_id}", tag = "dispatch",
    responses((status = OK, description = "The dispatch", body = DispatchView))
)]
pub async fn get_dispatch(
    State(app): State<Arc<App>>,
    ParticipantInOrder(order): ParticipantInOrder,
    _: NoQuery,
) -> Result<Json<DispatchView>> {
    let dispatch = order.get().await?;
    if order.caller.restaurant().is_some() {
        return order.show(&dispatch).await;
    }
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
