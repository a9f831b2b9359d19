//! Keeps trips' times true to the roads, so that no write has to wait for a route.
//!
//! A trip that was committed with times by straight line is routed at once, by the instance that committed it. Every
//! trip is looked at each second too, which covers a rider who has ridden on, a crash, and an OSRM that was away.

use std::{collections::HashMap, time::Duration};

use tokio::sync::mpsc;

use crate::{
    dispatch::{
        estimates::{LegsToRoute, RideTimes, Speeds, delivery, route_legs},
        ledger::{Ledger, RiderTrip},
        order::Action,
        rules::{Command, Routes},
        trip::{Trip, Unrouted, legs_along, legs_among},
    },
    fleet::Rider,
    ids::RiderId,
    store::{Result, Sql},
    travel::moving_start,
};

const TRIPS_AT_ONCE: usize = 200;
const PAGE_TIMEOUT: Duration = Duration::from_secs(10);

/// Runs until the fleet is deleted.
pub async fn route_changed_trips(ledger: Ledger, mut changed: mpsc::UnboundedReceiver<RiderId>) {
    let work = async {
        let mut riders = Vec::new();
        while changed.recv_many(&mut riders, TRIPS_AT_ONCE).await > 0 {
            let page = async { route(&ledger, ledger.trips.get(&riders.iter().collect::<Vec<_>>()).await?).await };
            if let Err(error) = Sql::within(PAGE_TIMEOUT, page).await {
                tracing::debug!(%error, "some trips are left for the next look at them all");
            }
            riders.clear();
        }
    };
    ledger.fleet.deleted.run_until_cancelled(Box::pin(work)).await;
}

pub async fn route_all(ledger: &Ledger) -> Result<()> {
    while Sql::within(PAGE_TIMEOUT, measure_some_orders(ledger)).await? == TRIPS_AT_ONCE {}
    route_all_trips(ledger).await
}

/// Gives orders their `delivery_m` by road. Returns how many it could.
async fn measure_some_orders(ledger: &Ledger) -> Result<usize> {
    let (settings, speeds) = (ledger.fleet.settings(), Speeds::of(&ledger.fleet, &ledger.travel));
    let unmeasured = ledger.dispatches.unmeasured(TRIPS_AT_ONCE).await?;
    let orders: Vec<_> = unmeasured.iter().map(|dispatch| &dispatch.order).collect();
    let mut commands = Vec::new();
    for (dispatch, measurement) in unmeasured.iter().zip(delivery::measure(&*ledger.travel, &orders, &settings).await) {
        // One whose profile has lost its roads is only saved again, which takes it off the list.
        let has_roads = delivery::can_be_measured(&dispatch.order, &settings, &speeds);
        let action = if has_roads { measurement.map(Action::NoteRoute) } else { Some(Action::Tick) };
        commands.extend(action.map(|action| Command::by_system(dispatch.order_id.clone(), action)));
    }
    if !commands.is_empty() {
        ledger.look_up_and_apply(&commands).await?;
    }
    Ok(commands.len())
}

async fn route_all_trips(ledger: &Ledger) -> Result<()> {
    let mut after = None;
    loop {
        let page = Sql::within(PAGE_TIMEOUT, ledger.trips.page(after.as_ref(), TRIPS_AT_ONCE)).await?;
        after = page.get(TRIPS_AT_ONCE - 1).map(|last| last.rider.clone());
        Sql::within(PAGE_TIMEOUT, route(ledger, page)).await?;
        if after.is_none() {
            return Ok(());
        }
    }
}

/// The trip of a rider who is offline waits, since nobody is shown its times.
async fn route(ledger: &Ledger, trips: Vec<RiderTrip>) -> Result<()> {
    let trips: HashMap<_, _> = trips.into_iter().map(|RiderTrip { rider, trip }| (rider, trip)).collect();
    let speeds = Speeds::of(&ledger.fleet, &ledger.travel);
    let (mut riders, mut wanted) = (Vec::new(), Vec::new());
    for rider in ledger.fleet.positions.online(&trips.keys().cloned().collect::<Vec<_>>()).await? {
        let Some(trip) = trips.get(&rider.id) else { continue };
        let missing = missing_legs(trip, &rider, &speeds);
        if !missing.legs.is_empty() || trip.unrouted.is_some() {
            riders.push(rider.id);
            wanted.push(missing);
        }
    }
    let mut commands = Vec::new();
    for (index, legs) in route_legs(&*ledger.travel, &wanted).await.into_iter().enumerate() {
        let was_answered = legs.len() == wanted[index].legs.len();
        if was_answered {
            let (rider, profile) = (riders[index].clone(), wanted[index].rider.profile);
            commands.push(Command::AddRoutes(Routes { rider, profile, legs }));
        }
    }
    if !commands.is_empty() {
        ledger.look_up_and_apply(&commands).await?;
    }
    Ok(())
}

/// What the roads have yet to say of a trip, now that its rider is there.
pub fn missing_legs(trip: &Trip, rider: &Rider, speeds: &Speeds) -> LegsToRoute {
    let rides = RideTimes::along(&trip.itinerary, speeds);
    let legs = match trip.unrouted {
        Some(Unrouted::Plan) => rides.unrouted(legs_among(rider.position, trip.stops())),
        Some(Unrouted::Times) | None => rides.unrouted(legs_along(rider.position, trip.stops())),
    };
    LegsToRoute { rider: moving_start(rider.position, rider.readings, trip.itinerary.profile), legs }
}
