//! What has been learnt of how long a fleet takes.

use std::{cmp::Reverse, sync::Arc};

use axum::extract::State;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    api::http::{access::FleetStaff, body::Json, problem::Result, query::NoQuery},
    app::App,
    ids::{RestaurantId, RiderId},
    travel::{
        Profile, Source,
        pace::{Kitchen, Learnt, Supply, Typical},
    },
};

const MOST_LISTED: usize = 1_000;

/// With a `count` of 0, a figure is the one that every fleet starts from.
#[derive(Serialize, ToSchema)]
#[schema(as = Pace)]
pub struct PaceView {
    /// One for each profile. A fleet that sets `speed_mps` uses only `nine_in_ten`.
    rides: Vec<RidesView>,
    /// From reaching a kitchen to having an order that is ready. A fleet that sets `handover_s` uses none of the times at stops.
    wait: TypicalView,
    /// How long after its `ready_at` an order is collected by a rider who is waiting for it.
    lateness: TypicalView,
    /// From reaching a door to handing over.
    door: TypicalView,
    /// How many deliveries the margins of quotes are from.
    quotes: usize,
    /// Up to 1,000, those of which most is known first.
    restaurants: Vec<RestaurantPace>,
    /// The same.
    riders: Vec<RiderPaceView>,
}

/// A ride takes `fixed_s`, and `factor` times what its source says.
#[derive(Serialize, ToSchema)]
#[schema(as = RidesPace)]
struct RidesView {
    profile: Profile,
    source: Source,
    fixed_s: f64,
    factor: f64,
    /// Nine rides in ten take at most this many times their estimate.
    nine_in_ten: f64,
    count: usize,
}

#[derive(Serialize, ToSchema)]
#[schema(as = TypicalTime)]
struct TypicalView {
    seconds: f64,
    count: usize,
}

#[derive(Serialize, ToSchema)]
struct RestaurantPace {
    restaurant_id: RestaurantId,
    wait: TypicalView,
    lateness: TypicalView,
}

#[derive(Serialize, ToSchema)]
#[schema(as = RiderPace)]
struct RiderPaceView {
    rider_id: RiderId,
    /// How many times as long as the fleet's its rides take.
    factor: f64,
    /// The same for its waits.
    wait_factor: f64,
    /// Of its rides.
    count: usize,
}

impl From<Typical> for TypicalView {
    fn from(Typical { seconds, count }: Typical) -> Self {
        Self { seconds: seconds.round(), count }
    }
}

fn to_hundredths(factor: f64) -> f64 {
    (factor * 100.0).round() / 100.0
}

fn restaurants(learnt: &Learnt) -> Vec<RestaurantPace> {
    let pace_of = |id: &RestaurantId| {
        let kitchen = Kitchen::Restaurant(id.clone());
        RestaurantPace {
            restaurant_id: id.clone(),
            wait: learnt.wait_at(&kitchen).into(),
            lateness: learnt.lateness_of(&kitchen).into(),
        }
    };
    let mut restaurants: Vec<_> = learnt.restaurants().map(pace_of).collect();
    restaurants.sort_by_cached_key(|own| (Reverse(own.wait.count + own.lateness.count), own.restaurant_id.clone()));
    restaurants.truncate(MOST_LISTED);
    restaurants
}

fn riders(learnt: &Learnt) -> Vec<RiderPaceView> {
    let mut riders: Vec<_> = learnt.riders().collect();
    riders.sort_by_key(|&(id, count)| (Reverse(count), id));
    let view = |(id, count): (&RiderId, usize)| {
        let pace = learnt.pace_of(id);
        RiderPaceView {
            rider_id: id.clone(),
            factor: to_hundredths(pace.ride),
            wait_factor: to_hundredths(pace.wait),
            count,
        }
    };
    riders.into_iter().take(MOST_LISTED).map(view).collect()
}

/// Read what has been learnt of a fleet's rides and stops
#[utoipa::path(
    get, path = "/v1/fleets/{fleet}/pace", tag = "dispatch",
    responses((status = OK, description = "What estimates go by", body = PaceView))
)]
pub async fn get_pace(
    State(app): State<Arc<App>>,
    FleetStaff(_, fleet): FleetStaff,
    _: NoQuery,
) -> Result<Json<PaceView>> {
    // So that a rider who has just been erased is not listed.
    app.travel.paces.read_new().await?;
    let learnt = app.travel.paces.of(fleet.id());
    let rides_of = |profile| {
        let source = app.travel.source(profile);
        let rides = learnt.rides(profile, source);
        let (factor, nine_in_ten) = (to_hundredths(rides.fit.factor), to_hundredths(rides.nine_in_ten));
        RidesView { profile, source, fixed_s: rides.fit.fixed_s.round(), factor, nine_in_ten, count: rides.count() }
    };
    Ok(Json(PaceView {
        rides: Profile::ALL.map(rides_of).into(),
        wait: learnt.wait().into(),
        lateness: learnt.lateness().into(),
        door: learnt.door().into(),
        quotes: learnt.quote_margins(Supply::Ample).count + learnt.quote_margins(Supply::Scarce).count,
        restaurants: restaurants(&learnt),
        riders: riders(&learnt),
    }))
}
