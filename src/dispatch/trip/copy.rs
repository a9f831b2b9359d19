//! What a busy rider's profile holds, in SQL and in Redis: the [foremost](Trip::foremost) order as that rider sees it,
//! with the trip as one more field. A ping is answered from this alone.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use utoipa::ToSchema;

use super::{Stop, StopAction, Trip};
use crate::{
    dispatch::{Dispatch, DispatchView, Eta, State},
    fleet::Settings,
    ids::OrderId,
    spatial::Position,
    store::json,
};

const TRIP_FIELD: &str = "trip";

#[derive(Serialize)]
struct WithTrip<'a> {
    #[serde(flatten)]
    foremost: DispatchView,
    trip: &'a Trip,
}

/// Earlier formats have no `trip`, and the order is then a trip of one.
#[derive(Deserialize)]
struct Stored {
    trip: Option<Trip>,
    order_id: OrderId,
    state: State,
    pickup: Position,
    handover: Option<Position>,
    dropoff: Option<Position>,
    ready_at: Option<Timestamp>,
}

/// A place that a rider has yet to go.
#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Stop)]
pub struct StopView {
    order_id: OrderId,
    action: StopAction,
    lat: f64,
    lon: f64,
    /// When the order should change hands. Null while the rider is offline, and in the answer to a fix that did not
    /// move it.
    eta: Option<Timestamp>,
}

/// What a rider holds, as answers show it.
#[derive(Default)]
pub struct TripView {
    pub dispatch: Option<Box<RawValue>>,
    pub stops: Vec<StopView>,
}

impl Trip {
    /// `None` if the rider holds none of these orders.
    pub fn to_copy(&self, orders: &[Dispatch]) -> Option<String> {
        let foremost = DispatchView::without_details(self.foremost(orders)?, Eta::default());
        Some(json(&WithTrip { foremost, trip: self }))
    }

    /// `None` if it cannot be read.
    pub fn from_copy(copy: &str) -> Option<Self> {
        let Stored { trip, order_id, state, pickup, handover, dropoff, ready_at } = serde_json::from_str(copy).ok()?;
        Some(trip.unwrap_or_else(|| {
            let pickup = Some(handover.unwrap_or(pickup)).filter(|_| state != State::PickedUp);
            let stops = Stop::of_order(&order_id, pickup, ready_at.filter(|_| handover.is_none()), dropoff).collect();
            Self { order_ids: vec![order_id], stops, ..Self::default() }
        }))
    }

    /// The stops, each with its time if `etas` has one.
    pub fn view(&self, etas: &[Timestamp]) -> Vec<StopView> {
        let view = |(index, stop): (usize, &Stop)| StopView {
            order_id: stop.order_id.clone(),
            action: stop.action,
            lat: stop.position.lat(),
            lon: stop.position.lon(),
            eta: etas.get(index).copied(),
        };
        self.stops.iter().enumerate().map(view).collect()
    }

    /// From here, at the speeds that were found when the trip last changed.
    fn etas_without_routing(&self, from: Position, now: Timestamp, settings: &Settings) -> Vec<Timestamp> {
        let ride_s = |([from, to], stop): ([Position; 2], &Stop)| {
            let distance_m = from.distance_m(to);
            stop.line_mps.map_or_else(|| settings.rough_travel_s(distance_m), |line_mps| distance_m / line_mps)
        };
        self.etas(self.legs(from).zip(&self.stops).map(ride_s), now, settings)
    }
}

impl TripView {
    /// For a rider who is at `position`, if that is known.
    pub fn of(copy: &str, position: Option<Position>, now: Timestamp, settings: &Settings) -> Self {
        let trip = Trip::from_copy(copy).unwrap_or_default();
        let etas = position.map(|from| trip.etas_without_routing(from, now, settings)).unwrap_or_default();
        let dispatch = serde_json::from_str::<BTreeMap<&str, &RawValue>>(copy).and_then(|mut fields| {
            fields.remove(TRIP_FIELD);
            to_raw_value(&fields)
        });
        Self { dispatch: dispatch.ok(), stops: trip.view(&etas) }
    }
}
