//! A dispatch as SQL holds it: one JSON object. Every field added since format 1 is optional, and one that says nothing
//! is left out, since each step of an order writes it whole.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{
    dispatch::order::{
        Assignment, Attention, DeliveryRoute, Details, Dispatch, DoorCode, Doorstep, Handover, OnFailure, Order, Pass,
        Priority, Quoted, RestaurantContact, Sharing, Shortage, State, Waiting, Window,
    },
    fleet::{Currency, ProofKind},
    ids::{OrderId, RestaurantId, RiderId, Tag},
    spatial::Position,
    store::{Error, Result, json},
};

#[derive(Serialize, Deserialize)]
#[expect(clippy::struct_excessive_bools, reason = "the stored form is flat")]
struct StoredDispatch {
    order_id: OrderId,
    state: State,
    version: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    rider_id: Option<RiderId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    offer_expires_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    distance_m: Option<f64>,
    pickup: Position,
    #[serde(skip_serializing_if = "Option::is_none")]
    restaurant_id: Option<RestaurantId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    dropoff: Option<Position>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ready_at: Option<Timestamp>,
    radius_m: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    vehicle: Option<Tag>,
    tags: Vec<Tag>,
    auto_accept: bool,
    created_at: Timestamp,
    updated_at: Timestamp,
    search_expires_at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    picked_up_at: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "is_default")]
    passed: Vec<Pass>,
    #[serde(skip_serializing_if = "Option::is_none")]
    shortage: Option<Shortage>,

    #[serde(skip_serializing_if = "Option::is_none")]
    placed_as: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    restaurant_name: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    outside_delivery_zones: bool,
    /// JSON in a string, so that it comes back as it was written.
    #[serde(skip_serializing_if = "Option::is_none")]
    details: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    assigned_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expected_pickup_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    offline_since: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    handover: Option<Handover>,
    #[serde(skip_serializing_if = "Option::is_none")]
    waiting: Option<Waiting>,
    #[serde(default, skip_serializing_if = "is_default")]
    in_backlog: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    no_rider_since: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "is_default")]
    attention: Vec<Attention>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cancel_reason: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    solo: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    offer_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sharing: Option<Sharing>,
    #[serde(default, skip_serializing_if = "is_default")]
    remade: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    assign_reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    changed_version: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    answered: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    proof_required: Option<Vec<ProofKind>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<DoorCode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cash_due: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    currency: Option<Currency>,
    #[serde(default, skip_serializing_if = "is_default")]
    on_failure: OnFailure,
    #[serde(default, skip_serializing_if = "is_default")]
    doorstep: Doorstep,
    #[serde(skip_serializing_if = "Option::is_none")]
    restaurant_address: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    restaurant_phone: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    deliver_after: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    deliver_by: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    priority: Option<Priority>,
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    route: Option<DeliveryRoute>,
    #[serde(skip_serializing_if = "Option::is_none")]
    quoted: Option<Quoted>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expected_dropoff_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    behind: Option<bool>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    food_ready: bool,
    #[serde(default)]
    carrying_s: u32,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

pub fn decode(body: &str) -> Result<Dispatch> {
    // The parser's complaint may quote the text, which is personal.
    let unreadable = |error: serde_json::Error| Error::malformed(format!("a dispatch, at byte {}", error.column()));
    serde_json::from_str::<StoredDispatch>(body).map(Dispatch::from).map_err(unreadable)
}

pub fn encode(dispatch: &Dispatch) -> String {
    json(&StoredDispatch::from(dispatch.clone()))
}

impl From<StoredDispatch> for Dispatch {
    fn from(stored: StoredDispatch) -> Self {
        let details = stored.details.and_then(|json| Details::new(RawValue::from_string(json).ok()?).ok());
        let order = Order {
            pickup: stored.pickup,
            restaurant_id: stored.restaurant_id,
            restaurant_name: stored.restaurant_name,
            dropoff: stored.dropoff,
            is_outside_delivery_zones: stored.outside_delivery_zones,
            ready_at: stored.ready_at,
            restaurant_contact: RestaurantContact {
                address: stored.restaurant_address,
                phone: stored.restaurant_phone,
            },
            window: Window { after: stored.deliver_after, by: stored.deliver_by },
            priority: stored.priority.unwrap_or_default(),
            size: stored.size,
            radius_m: stored.radius_m,
            vehicle: stored.vehicle,
            tags: stored.tags,
            auto_accept: stored.auto_accept,
            solo: stored.solo,
            details,
            proof_required: stored.proof_required,
            code: stored.code,
            cash_due: stored.cash_due,
            currency: stored.currency,
            on_failure: stored.on_failure,
        };
        let assignment = stored.rider_id.map(|rider_id| Assignment {
            rider_id,
            distance_m: stored.distance_m,
            offer_expires_at: stored.offer_expires_at,
            assigned_at: stored.assigned_at,
            given_reason: stored.assign_reason,
            expected_pickup_at: stored.expected_pickup_at,
            expected_dropoff_at: stored.expected_dropoff_at,
            is_behind: stored.behind,
            offline_since: stored.offline_since,
            offer_id: stored.offer_id,
            sharing: stored.sharing,
        });
        Self {
            order_id: stored.order_id,
            // An order with none has never been changed, so it is as it was placed.
            placed_as: stored.placed_as.unwrap_or_else(|| order.fingerprint(None)),
            order,
            state: stored.state,
            version: stored.version,
            changed_version: stored.changed_version.unwrap_or(stored.version),
            answered: stored.answered,
            doorstep: stored.doorstep,
            created_at: stored.created_at,
            updated_at: stored.updated_at,
            search_expires_at: stored.search_expires_at,
            is_food_ready: stored.food_ready,
            route: stored.route,
            carrying_s: stored.carrying_s,
            quoted: stored.quoted,
            picked_up_at: stored.picked_up_at,
            assignment,
            handover: stored.handover,
            is_remade: stored.remade,
            passed: stored.passed,
            waiting: stored.waiting,
            is_in_backlog: stored.in_backlog,
            shortage: stored.shortage,
            no_rider_since: stored.no_rider_since,
            attention: stored.attention,
            cancel_reason: stored.cancel_reason,
        }
    }
}

impl From<Dispatch> for StoredDispatch {
    fn from(dispatch: Dispatch) -> Self {
        let (order, assignment) = (dispatch.order, dispatch.assignment.as_ref());
        Self {
            order_id: dispatch.order_id,
            state: dispatch.state,
            version: dispatch.version,
            rider_id: assignment.map(|assignment| assignment.rider_id.clone()),
            offer_expires_at: assignment.and_then(|assignment| assignment.offer_expires_at),
            distance_m: assignment.and_then(|assignment| assignment.distance_m),
            pickup: order.pickup,
            restaurant_id: order.restaurant_id,
            dropoff: order.dropoff,
            ready_at: order.ready_at,
            radius_m: order.radius_m,
            vehicle: order.vehicle,
            tags: order.tags,
            auto_accept: order.auto_accept,
            created_at: dispatch.created_at,
            updated_at: dispatch.updated_at,
            search_expires_at: dispatch.search_expires_at,
            picked_up_at: dispatch.picked_up_at,
            passed: dispatch.passed,
            shortage: dispatch.shortage,
            placed_as: Some(dispatch.placed_as),
            restaurant_name: order.restaurant_name,
            outside_delivery_zones: order.is_outside_delivery_zones,
            details: order.details.map(|details| details.as_str().to_owned()),
            assigned_at: assignment.and_then(|assignment| assignment.assigned_at),
            expected_pickup_at: assignment.and_then(|assignment| assignment.expected_pickup_at),
            offline_since: assignment.and_then(|assignment| assignment.offline_since),
            handover: dispatch.handover,
            waiting: dispatch.waiting,
            in_backlog: dispatch.is_in_backlog,
            no_rider_since: dispatch.no_rider_since,
            attention: dispatch.attention,
            cancel_reason: dispatch.cancel_reason,
            solo: order.solo,
            offer_id: assignment.and_then(|assignment| assignment.offer_id.clone()),
            sharing: assignment.and_then(|assignment| assignment.sharing),
            remade: dispatch.is_remade,
            changed_version: Some(dispatch.changed_version),
            answered: dispatch.answered,
            proof_required: order.proof_required,
            code: order.code,
            cash_due: order.cash_due,
            currency: order.currency,
            on_failure: order.on_failure,
            doorstep: dispatch.doorstep,
            restaurant_address: order.restaurant_contact.address,
            restaurant_phone: order.restaurant_contact.phone,
            deliver_after: order.window.after,
            deliver_by: order.window.by,
            priority: Some(order.priority).filter(|priority| *priority != Priority::default()),
            size: order.size,
            route: dispatch.route,
            quoted: dispatch.quoted,
            expected_dropoff_at: assignment.and_then(|assignment| assignment.expected_dropoff_at),
            behind: assignment.and_then(|assignment| assignment.is_behind),
            food_ready: dispatch.is_food_ready,
            carrying_s: dispatch.carrying_s,
            assign_reason: assignment.and_then(|assignment| assignment.given_reason.clone()),
        }
    }
}
