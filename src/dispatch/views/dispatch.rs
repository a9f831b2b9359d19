//! A dispatch as staff, riders and restaurants are shown it.

use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    dispatch::{
        estimates::Eta,
        order::{
            Attention, Details, Dispatch, DoorCode, Doorstep, Failure, OnFailure, Pass, PictureKind, Priority, Proof,
            ReviewReason, Shortage, State, Terms, Waiting,
        },
    },
    fleet::{Currency, ProofKind},
    ids::{OrderId, RestaurantId, RiderId, Tag},
    spatial::Position,
};

#[derive(Debug, Clone, Serialize, ToSchema)]
#[schema(as = Dispatch)]
#[expect(clippy::struct_excessive_bools, reason = "each is a field of the API")]
pub struct DispatchView {
    order_id: OrderId,
    state: State,
    /// Rises with each of its events. Send it back as `if_version`.
    version: u32,
    /// Who holds it, or held it when it closed. Null for a restaurant.
    rider_id: Option<RiderId>,
    /// For a restaurant, once a rider who has a `name` has accepted.
    #[serde(skip_serializing_if = "Option::is_none")]
    rider_name: Option<String>,
    offer_expires_at: Option<Timestamp>,
    /// While it is offered. Orders offered together share it, and answering one answers all.
    #[serde(skip_serializing_if = "Option::is_none")]
    offer_id: Option<String>,
    /// How far the rider was from the pickup, or the handover, when it was chosen.
    distance_m: Option<f64>,
    /// The restaurant's position, if one was named.
    pickup: Position,
    restaurant_id: Option<RestaurantId>,
    restaurant_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    restaurant_address: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    restaurant_phone: Option<String>,
    dropoff: Option<Position>,
    /// From the pickup to the drop-off, by road where there are roads.
    delivery_m: Option<f64>,
    ready_at: Option<Timestamp>,
    /// The kitchen has said that the food is ready.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schema(required = false)]
    food_ready: bool,
    /// What a rider picked up has been given up on, so the kitchen makes it again. For its restaurant.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schema(required = false)]
    remake: bool,
    deliver_after: Option<Timestamp>,
    deliver_by: Option<Timestamp>,
    priority: Priority,
    size: Option<u32>,
    radius_m: f64,
    vehicle: Option<Tag>,
    tags: Vec<Tag>,
    auto_accept: bool,
    /// It shares no trip.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schema(required = false)]
    solo: bool,
    created_at: Timestamp,
    /// When it entered this state.
    updated_at: Timestamp,
    search_expires_at: Timestamp,
    /// When its rider accepted it, or was given it.
    assigned_at: Option<Timestamp>,
    /// When it left the pickup, with this rider or an earlier one.
    picked_up_at: Option<Timestamp>,
    closed_at: Option<Timestamp>,
    /// How far its riders have ridden with it, from its trail. In `GET` alone; a list has it once a rider has finished.
    pub ridden_m: Option<i64>,
    /// From where its rider is now. Null while that is offline, and in the copy that comes with a rider or a ping.
    pickup_eta: Option<Timestamp>,
    dropoff_eta: Option<Timestamp>,
    /// What needs a person.
    attention: Vec<Attention>,
    /// Where to collect it, in place of `pickup`, once it has been taken from a rider who had picked it up.
    #[serde(skip_serializing_if = "Option::is_none")]
    handover: Option<HandoverView>,
    /// Why it is searching. For staff.
    #[serde(skip_serializing_if = "Option::is_none")]
    waiting: Option<Waiting>,
    /// Why it has found nobody, while that is so. For staff.
    #[serde(skip_serializing_if = "Option::is_none")]
    shortage: Option<Shortage>,
    /// Riders who have had it. For staff.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    passed: Vec<Pass>,
    /// The `reason` that it was cancelled with. For staff.
    #[serde(skip_serializing_if = "Option::is_none")]
    cancel_reason: Option<String>,
    /// What its rider must give to complete it.
    proof_required: Vec<ProofKind>,
    /// What the customer tells the rider, if a code is required. For staff and its restaurant.
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<DoorCode>,
    /// Null unless a code is required. At 0 only staff can complete it.
    code_tries_left: Option<usize>,
    /// Those that its rider has sent.
    pictures: Vec<PictureKind>,
    /// In minor units of `currency`.
    cash_due: Option<i64>,
    cash_collected: Option<i64>,
    /// The fleet's, if cash is due.
    currency: Option<Currency>,
    on_failure: OnFailure,
    /// When its rider stopped where it collects the order.
    arrived_at_pickup: Option<Timestamp>,
    arrived_at_dropoff: Option<Timestamp>,
    arrived_at_return: Option<Timestamp>,
    /// Why it is going back, or went back.
    failure: Option<Failure>,
    /// Once it has been completed, or has failed.
    proof: Option<Proof>,
    /// Why it still needs a person, though it has closed. For staff.
    #[serde(skip_serializing_if = "Option::is_none")]
    review: Option<Vec<ReviewReason>>,
    /// For staff and its restaurant, and for its rider from acceptance until it closes.
    /// Never in the copy that comes with a rider or a ping.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<std::collections::HashMap<String, serde_json::Value>>)]
    details: Option<Details>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
#[schema(as = Handover)]
pub struct HandoverView {
    lat: f64,
    lon: f64,
    /// For staff.
    #[serde(skip_serializing_if = "Option::is_none")]
    from_rider_id: Option<RiderId>,
}

impl HandoverView {
    /// Without the rider that it is from.
    pub(super) fn place_of(dispatch: &Dispatch) -> Option<Self> {
        let position = dispatch.handover.as_ref()?.position;
        Some(Self { lat: position.lat(), lon: position.lon(), from_rider_id: None })
    }
}

impl DispatchView {
    pub fn for_staff(dispatch: &Dispatch, eta: Eta) -> Self {
        let from_rider_id = dispatch.handover.as_ref().and_then(|handover| handover.from_rider_id.clone());
        Self {
            handover: HandoverView::place_of(dispatch).map(|place| HandoverView { from_rider_id, ..place }),
            waiting: dispatch.waiting.clone(),
            shortage: dispatch.shortage.clone(),
            passed: dispatch.passed.iter().map(|pass| Pass { known_terms: None, ..pass.clone() }).collect(),
            cancel_reason: dispatch.cancel_reason.clone(),
            details: dispatch.order.details.clone(),
            code: dispatch.order.code_in_use(),
            failure: dispatch.doorstep.failure.clone(),
            proof: dispatch.doorstep.proof.clone(),
            review: Some(dispatch.doorstep.review.clone()),
            ..Self::without_details(dispatch, eta)
        }
    }

    /// What a rider may know: nothing of other riders, and of an order that it has passed only that it did.
    pub fn for_rider(dispatch: &Dispatch, eta: Eta, rider: &RiderId) -> Option<Self> {
        if dispatch.rider_id() == Some(rider) {
            let details = dispatch.order.details.clone().filter(|_| dispatch.state.is_under_way());
            return Some(Self { details, ..Self::without_details(dispatch, eta) });
        }
        let pass = dispatch.pass_by(rider)?;
        let as_it_was_left = Dispatch {
            state: State::Searching,
            version: pass.version,
            updated_at: pass.at,
            is_food_ready: false,
            picked_up_at: None,
            assignment: None,
            handover: None,
            attention: Vec::new(),
            doorstep: Doorstep::default(),
            ..dispatch.clone()
        };
        let terms = pass.known_terms.clone().unwrap_or_else(|| Terms::of(dispatch));
        Some(Self::without_details(&terms.put_into(as_it_was_left), Eta::default()))
    }

    /// What its restaurant may know: of its rider only the name, and nothing that says where a rider is or was.
    pub fn for_restaurant(dispatch: &Dispatch, eta: Eta, rider_name: Option<String>) -> Self {
        let riderless = Dispatch { assignment: None, handover: None, passed: Vec::new(), ..dispatch.clone() };
        let view = Self::without_details(&riderless, eta);
        Self {
            rider_name,
            remake: dispatch.is_remade,
            assigned_at: dispatch.assignment.as_ref().and_then(|assignment| assignment.assigned_at),
            details: dispatch.order.details.clone(),
            code: dispatch.order.code_in_use(),
            failure: view.failure.clone().map(|failure| Failure { distance_m: None, ..failure }),
            proof: view.proof.clone().map(|proof| Proof { distance_m: None, ..proof }),
            ..view
        }
    }

    /// What its rider sees, but for `details`. Redis may hold this.
    pub(in crate::dispatch) fn without_details(dispatch: &Dispatch, eta: Eta) -> Self {
        let (order, assignment, doorstep) = (&dispatch.order, dispatch.assignment.as_ref(), &dispatch.doorstep);
        Self {
            order_id: dispatch.order_id.clone(),
            state: dispatch.state,
            version: dispatch.version,
            rider_id: dispatch.rider_id().cloned(),
            rider_name: None,
            offer_expires_at: assignment.and_then(|assignment| assignment.offer_expires_at),
            offer_id: dispatch.offer_id().cloned(),
            distance_m: assignment.and_then(|assignment| assignment.distance_m),
            pickup: order.pickup,
            restaurant_id: order.restaurant_id.clone(),
            restaurant_name: order.restaurant_name.clone(),
            restaurant_address: order.restaurant_contact.address.clone(),
            restaurant_phone: order.restaurant_contact.phone.clone(),
            dropoff: order.dropoff,
            delivery_m: dispatch.delivery_m(),
            ready_at: order.ready_at,
            food_ready: dispatch.is_food_ready,
            remake: false,
            deliver_after: order.window.after,
            deliver_by: order.window.by,
            priority: order.priority,
            size: order.size,
            radius_m: order.radius_m,
            vehicle: order.vehicle.clone(),
            tags: order.tags.clone(),
            auto_accept: order.auto_accept,
            solo: order.solo,
            created_at: dispatch.created_at,
            updated_at: dispatch.updated_at,
            search_expires_at: dispatch.search_expires_at,
            assigned_at: assignment.and_then(|assignment| assignment.assigned_at),
            picked_up_at: dispatch.picked_up_at,
            closed_at: dispatch.closed_at(),
            ridden_m: None,
            pickup_eta: eta.pickup,
            dropoff_eta: eta.dropoff,
            attention: dispatch.attention.clone(),
            handover: HandoverView::place_of(dispatch),
            waiting: None,
            shortage: None,
            passed: Vec::new(),
            cancel_reason: None,
            proof_required: order.proofs().to_vec(),
            code: None,
            code_tries_left: order.requires(ProofKind::Code).then(|| doorstep.code_tries_left()),
            pictures: doorstep.pictures.iter().map(|picture| picture.kind).collect(),
            cash_due: order.cash_due,
            cash_collected: doorstep.cash_collected,
            currency: order.currency.clone(),
            on_failure: order.on_failure,
            arrived_at_pickup: doorstep.arrivals.pickup,
            arrived_at_dropoff: doorstep.arrivals.dropoff,
            arrived_at_return: doorstep.arrivals.back_at_pickup,
            failure: doorstep.failure.clone().map(|failure| Failure { reason: None, ..failure }),
            proof: doorstep.proof.clone().map(|proof| Proof { note: None, ..proof }),
            review: None,
            details: None,
        }
    }
}
