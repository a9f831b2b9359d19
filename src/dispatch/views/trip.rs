//! What a busy rider's pings are answered from: its [foremost](Trip::foremost) order as it sees that, with its
//! itinerary as one more field. This copy is derived whenever the trip changes, and is read only to be shown.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use utoipa::ToSchema;

use super::DispatchView;
use crate::{
    dispatch::{
        estimates::{Eta, Schedule},
        order::Dispatch,
        trip::{Itinerary, Stop, StopAction, Trip},
    },
    ids::OrderId,
    store::{Error, Result, json},
};

const ITINERARY_FIELD: &str = "trip";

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
    /// At the drop-off of an order that has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    deliver_after: Option<Timestamp>,
    /// The same.
    #[serde(skip_serializing_if = "Option::is_none")]
    deliver_by: Option<Timestamp>,
}

/// What a rider holds, as answers show it.
#[derive(Default)]
pub struct TripView {
    pub dispatch: Option<Box<RawValue>>,
    pub stops: Vec<StopView>,
}

/// A copy that has been read.
pub struct PingCopy {
    pub foremost: Box<RawValue>,
    pub itinerary: Itinerary,
}

/// `None` if there are no orders.
pub fn ping_copy(trip: &Trip, orders: &[&Dispatch]) -> Option<String> {
    #[derive(Serialize)]
    struct Written<'a> {
        #[serde(flatten)]
        foremost: DispatchView,
        trip: &'a Itinerary,
    }
    let foremost = DispatchView::without_details(trip.foremost(orders)?, Eta::default());
    Some(json(&Written { foremost, trip: &trip.itinerary }))
}

impl PingCopy {
    pub fn read(copy: &str) -> Result<Self> {
        let read = || {
            let mut fields: BTreeMap<&str, &RawValue> = serde_json::from_str(copy).ok()?;
            let itinerary = serde_json::from_str(fields.remove(ITINERARY_FIELD)?.get()).ok()?;
            Some(Self { foremost: to_raw_value(&fields).ok()?, itinerary })
        };
        read().ok_or_else(|| Error::malformed("the copy of a rider's trip"))
    }
}

impl StopView {
    /// The stops, each with its time if there is a schedule.
    pub fn list(stops: &[Stop], schedule: Option<&Schedule>) -> Vec<Self> {
        let view = |(index, stop): (usize, &Stop)| Self {
            order_id: stop.order_id.clone(),
            action: stop.action,
            lat: stop.position.lat(),
            lon: stop.position.lon(),
            eta: schedule.and_then(|schedule| schedule.stops.get(index)).map(|scheduled| scheduled.eta),
            deliver_after: stop.ready_at.filter(|_| stop.action == StopAction::Dropoff),
            deliver_by: stop.due_at,
        };
        stops.iter().enumerate().map(view).collect()
    }
}
