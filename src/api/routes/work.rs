//! All that a rider's screen shows, in one answer, since each round trip is dear on a weak signal.

use std::sync::Arc;

use axum::extract::State;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use validator::Validate;

use crate::{
    api::http::{
        access::RiderOrStaff,
        body::Json,
        problem::Result,
        query::{Query, parsed_if_given},
    },
    app::App,
    dispatch::{self, Dispatch, DispatchView, Dispatcher, Etas, News, Patience, StopView, Whereabouts},
    fleet::{ChosenStatus, Currency, Fleet, Rider, RiderProfile},
    ids::{OrderId, RiderId},
};

#[derive(Deserialize, Validate, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct WorkQuery {
    /// The `cursor` of the last answer. Without it there is no `news`.
    #[serde(default, deserialize_with = "parsed_if_given")]
    #[param(value_type = Option<String>)]
    after: Option<i64>,
}

#[derive(Serialize, ToSchema)]
pub struct Work {
    /// Whether the `status` that was last chosen for it is `available`, even while it is busy.
    on_duty: bool,
    suspended: bool,
    /// Its offers and orders, as it may read them.
    orders: Vec<DispatchView>,
    /// Where it has yet to go, in riding order.
    stops: Vec<StopView>,
    /// The orders whose food it has, and that another rider is to take over.
    handing_over: Vec<Takeover>,
    /// The orders that it is to collect from another rider.
    taking_over: Vec<Takeover>,
    /// What has been done to its orders since `after`, oldest first. It is never older than the other fields.
    news: Vec<News>,
    /// What to pass as `after` next.
    cursor: String,
    /// The fleet's.
    currency: Option<Currency>,
    /// The fleet's.
    arrival_radius_m: f64,
    /// The `applicationServerKey` for Web Push, in base64url.
    push_key: String,
    /// Whether it has a Web Push subscription.
    subscribed: bool,
}

/// An order that is changing hands between two riders.
#[derive(Serialize, ToSchema)]
struct Takeover {
    order_id: OrderId,
    /// The other rider. Null until one has agreed to take it.
    rider_id: Option<RiderId>,
    /// The other rider's, if it has one.
    rider_name: Option<String>,
    /// When they should meet.
    eta: Option<Timestamp>,
}

/// Read all that a rider's screen shows
///
/// A rider that does not exist yet is off duty, and holds nothing.
#[utoipa::path(
    get, path = "/v1/fleets/{fleet}/riders/{id}/work", tag = "riders", params(WorkQuery),
    responses((status = OK, description = "The rider's work", body = Work))
)]
pub async fn get_work(
    State(app): State<Arc<App>>,
    RiderOrStaff(_caller, fleet, id): RiderOrStaff,
    Query(query): Query<WorkQuery>,
) -> Result<Json<Work>> {
    let dispatcher = app.dispatchers.of(&fleet);
    let known = fleet.riders.describe(&id).await?;
    let on_duty = known.as_ref().is_some_and(|(profile, ..)| profile.chosen == ChosenStatus::Available);
    let (profile, online, _) = known.unwrap_or_else(|| (RiderProfile::blank(id.clone()), None, None));
    let held = dispatcher.table.held_by(&id).await?;
    let etas = dispatcher.etas(&held).await;
    let orders = held.iter().zip(etas).filter_map(|(order, eta)| DispatchView::for_rider(order, eta, &id)).collect();
    let mut handing_over = handing_over(&dispatcher, &profile).await?;
    let mut taking_over: Vec<_> = held.iter().filter_map(taking_over).collect();
    add_names(&fleet, handing_over.iter_mut().chain(&mut taking_over).collect()).await?;
    // Last, so that it explains every change that the rest shows.
    let news = dispatcher.log.news_for(&id, query.after).await?;
    let subscription = app.push.subscriptions.of_rider(fleet.id(), &id).await?;
    Ok(Json(Work {
        on_duty,
        suspended: profile.suspended,
        orders,
        stops: stops_of(&app, &fleet, &profile, online).await,
        handing_over,
        taking_over,
        news: news.news,
        cursor: news.reached_id.to_string(),
        currency: fleet.settings().currency.clone(),
        arrival_radius_m: fleet.settings().arrival_radius_m,
        push_key: app.push.public_key().to_owned(),
        subscribed: subscription.is_some_and(|own| app.revocations.admits_rider(fleet.id(), &id, own.lifetime)),
    }))
}

async fn stops_of(app: &App, fleet: &Fleet, profile: &RiderProfile, online: Option<Rider>) -> Vec<StopView> {
    let Some(copy) = &profile.dispatch else { return Vec::new() };
    let at = online.map(|rider| Whereabouts { position: rider.position, readings: rider.readings });
    Etas { fleet, travel: &app.travel }.show_trip(&profile.id, copy, at, Patience::Full).await.stops
}

async fn handing_over(dispatcher: &Dispatcher, profile: &RiderProfile) -> Result<Vec<Takeover>> {
    let mut orders = dispatcher.table.get_many(&Vec::from_iter(&profile.handing_over)).await?;
    orders.retain(|order| !order.is_held_by(&profile.id));
    let etas = dispatcher.etas(&orders).await;
    let takeovers = orders.iter().zip(etas).map(|(order, eta)| {
        let next_rider = order.holder().filter(|_| order.state == dispatch::State::Assigned);
        Takeover {
            order_id: order.order_id.clone(),
            rider_id: next_rider.cloned(),
            rider_name: None,
            eta: next_rider.and(eta.pickup),
        }
    });
    Ok(takeovers.collect())
}

fn taking_over(order: &Dispatch) -> Option<Takeover> {
    let from = order.rider_handing_over().filter(|_| order.state == dispatch::State::Assigned)?;
    Some(Takeover { order_id: order.order_id.clone(), rider_id: Some(from.clone()), rider_name: None, eta: None })
}

async fn add_names(fleet: &Fleet, takeovers: Vec<&mut Takeover>) -> Result<()> {
    let riders: Vec<_> = takeovers.iter().filter_map(|takeover| takeover.rider_id.as_ref()).collect();
    let contacts = fleet.riders.contacts.of(&riders).await?;
    for takeover in takeovers {
        takeover.rider_name = takeover.rider_id.as_ref().and_then(|rider| contacts.get(rider)?.name.clone());
    }
    Ok(())
}
