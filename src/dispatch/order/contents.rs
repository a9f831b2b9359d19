//! What was asked for, and how staff can change it.

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::{Map, Value, json, value::RawValue};

use super::{Consent, DoorCode, Measurement, OnFailure, Priority, Window, digest};
use crate::{
    fleet::{Currency, ProofKind, Settings},
    ids::{RestaurantId, RiderId, Tag},
    spatial::Position,
};

const MAX_DETAILS_BYTES: usize = 4096;

#[derive(Debug, Clone, PartialEq)]
pub struct Order {
    /// The restaurant's position, if one was named and the pickup has not been moved since.
    pub pickup: Position,
    pub restaurant_id: Option<RestaurantId>,
    pub restaurant_name: Option<String>,
    pub restaurant_contact: RestaurantContact,
    pub dropoff: Option<Position>,
    /// The restaurant has delivery zones, and none covered the drop-off when that was given.
    pub is_outside_delivery_zones: bool,
    pub ready_at: Option<Timestamp>,
    pub window: Window,
    pub priority: Priority,
    /// In units of the fleet's choosing.
    pub size: Option<u32>,
    pub radius_m: f64,
    pub vehicle: Option<Tag>,
    /// Sorted, and each once.
    pub tags: Vec<Tag>,
    pub auto_accept: bool,
    /// It shares no trip.
    pub solo: bool,
    pub details: Option<Details>,
    /// Sorted, and each once. `None` leaves it to the fleet, until the order is placed.
    pub proof_required: Option<Vec<ProofKind>>,
    /// It is shown only if it is required.
    pub code: Option<DoorCode>,
    /// In minor units.
    pub cash_due: Option<i64>,
    /// The fleet's when the cash was first due.
    pub currency: Option<Currency>,
    pub on_failure: OnFailure,
}

/// As it was when the order was placed.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct RestaurantContact {
    pub address: Option<String>,
    pub phone: Option<String>,
}

impl Order {
    pub const USUAL_RADIUS_M: f64 = 10_000.0;
    pub const MAX_SIZE: u32 = 1_000_000_000;

    /// An order for any rider, now.
    pub fn at(pickup: Position) -> Self {
        Self {
            pickup,
            restaurant_id: None,
            restaurant_name: None,
            restaurant_contact: RestaurantContact::default(),
            dropoff: None,
            is_outside_delivery_zones: false,
            ready_at: None,
            window: Window::default(),
            priority: Priority::default(),
            size: None,
            radius_m: Self::USUAL_RADIUS_M,
            vehicle: None,
            tags: Vec::new(),
            auto_accept: false,
            solo: false,
            details: None,
            proof_required: None,
            code: None,
            cash_due: None,
            currency: None,
            on_failure: OnFailure::default(),
        }
    }

    /// With the fleet's settings in what the request left to them. A later change to those does not reach the order.
    #[must_use]
    pub fn placed_under(mut self, settings: &Settings) -> Self {
        if self.proof_required.is_none() && !settings.proof_required.is_empty() {
            self.proof_required = Some(sorted_once(settings.proof_required.clone()));
        }
        self.in_currency_of(settings)
    }

    #[must_use]
    pub(super) fn in_currency_of(self, settings: &Settings) -> Self {
        let currency = self.cash_due.and_then(|_| self.currency.clone().or_else(|| settings.currency.clone()));
        Self { currency, ..self }
    }

    /// Whether a rider with this `max_size` could carry it alone.
    pub fn fits(&self, max_size: Option<u32>) -> bool {
        max_size.is_none_or(|max_size| self.size.unwrap_or(0) <= max_size)
    }

    /// Whether it may go before orders that have waited longer.
    pub fn can_be_pressing(&self) -> bool {
        self.priority == Priority::High || self.window.by.is_some()
    }

    pub fn proofs(&self) -> &[ProofKind] {
        self.proof_required.as_deref().unwrap_or_default()
    }

    pub fn requires(&self, proof: ProofKind) -> bool {
        self.proofs().contains(&proof)
    }

    pub fn code_in_use(&self) -> Option<DoorCode> {
        self.code.filter(|_| self.requires(ProofKind::Code))
    }

    /// For a rider whom the matcher chooses, or whom the order names.
    pub fn consent(&self) -> Consent {
        if self.auto_accept { Consent::Assumed } else { Consent::Asked }
    }

    /// Tells a repeat of the request that placed this order from another request. It is stored, so it must not change.
    pub fn fingerprint(&self, for_rider: Option<&RiderId>) -> String {
        // Every field is named, so that a new one does not compile until it has its place here.
        let Self {
            pickup,
            restaurant_id,
            dropoff,
            ready_at,
            radius_m,
            vehicle,
            tags,
            auto_accept,
            solo,
            details,
            proof_required,
            cash_due,
            on_failure,
            window,
            priority,
            size,
            // These do not come from the request.
            code: _,
            currency: _,
            restaurant_name: _,
            restaurant_contact: _,
            is_outside_delivery_zones: _,
        } = self;
        let place = restaurant_id.as_ref().map_or_else(|| json!(pickup), |id| json!(id));
        let details = details.as_ref().map(Details::fields);
        let mut request = json!([place, dropoff, ready_at, radius_m, vehicle, tags, auto_accept, details, for_rider]);
        // A later field is added only if it is set, so that earlier orders keep their fingerprints.
        if *solo {
            request = json!([request, "solo"]);
        }
        if proof_required.is_some() || cash_due.is_some() || *on_failure != OnFailure::default() {
            request = json!([request, proof_required, cash_due, on_failure]);
        }
        if *window != Window::default() || *priority != Priority::default() || size.is_some() {
            request = json!([request, window.after, window.by, priority, size]);
        }
        digest(request.to_string())
    }

    #[must_use]
    pub fn edited(&self, edit: &Edit) -> Self {
        let Edit {
            pickup,
            dropoff,
            is_outside_delivery_zones,
            ready_at,
            radius_m,
            vehicle,
            tags,
            details,
            proof_required,
            spare_code,
            cash_due,
            on_failure,
            deliver_after,
            deliver_by,
            priority,
            size,
            measurement: _,
        } = edit.clone();
        let old = self.clone();
        let proof_required = proof_required.filter(|proofs| proofs != old.proofs());
        Self {
            pickup: pickup.unwrap_or(old.pickup),
            dropoff: dropoff.unwrap_or(old.dropoff),
            is_outside_delivery_zones: dropoff.map_or(old.is_outside_delivery_zones, |_| is_outside_delivery_zones),
            ready_at: ready_at.unwrap_or(old.ready_at),
            window: Window {
                after: deliver_after.unwrap_or(old.window.after),
                by: deliver_by.unwrap_or(old.window.by),
            },
            priority: priority.unwrap_or(old.priority),
            size: size.unwrap_or(old.size),
            radius_m: radius_m.unwrap_or(old.radius_m),
            vehicle: vehicle.unwrap_or(old.vehicle),
            tags: tags.unwrap_or(old.tags),
            details: details.unwrap_or(old.details),
            code: old.code.or(spare_code.filter(|_| proof_required.is_some())),
            proof_required: proof_required.or(old.proof_required),
            cash_due: cash_due.unwrap_or(old.cash_due),
            on_failure: on_failure.unwrap_or(old.on_failure),
            // No edit changes these.
            currency: old.currency,
            restaurant_id: old.restaurant_id,
            restaurant_name: old.restaurant_name,
            restaurant_contact: old.restaurant_contact,
            auto_accept: old.auto_accept,
            solo: old.solo,
        }
    }
}

/// The fields to change. `Some(None)` takes a value away.
#[derive(Debug, Clone, Default)]
pub struct Edit {
    pub pickup: Option<Position>,
    pub dropoff: Option<Option<Position>>,
    /// Goes with `dropoff`.
    pub is_outside_delivery_zones: bool,
    /// Goes with `pickup` or `dropoff`.
    pub measurement: Option<Box<Measurement>>,
    pub ready_at: Option<Option<Timestamp>>,
    pub deliver_after: Option<Option<Timestamp>>,
    pub deliver_by: Option<Option<Timestamp>>,
    pub priority: Option<Priority>,
    pub size: Option<Option<u32>>,
    pub radius_m: Option<f64>,
    pub vehicle: Option<Option<Tag>>,
    pub tags: Option<Vec<Tag>>,
    pub details: Option<Option<Details>>,
    pub proof_required: Option<Vec<ProofKind>>,
    /// Goes with `proof_required`, for an order that has no code yet.
    pub spare_code: Option<DoorCode>,
    pub cash_due: Option<Option<i64>>,
    pub on_failure: Option<OnFailure>,
}

pub fn sorted_once<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items.dedup();
    items
}

/// A customer's address, phone number and notes: a JSON object, kept as it was written. It is personal, so it is in SQL
/// and in answers, and nowhere else.
#[derive(Clone, Serialize)]
pub struct Details(Box<RawValue>);

impl Details {
    pub fn new(json: Box<RawValue>) -> Result<Self, String> {
        if json.get().len() > MAX_DETAILS_BYTES {
            return Err(format!("must be at most {MAX_DETAILS_BYTES} bytes of JSON, and is {}", json.get().len()));
        }
        // The parser's complaint would quote the text.
        let is_object = serde_json::from_str::<Map<String, Value>>(json.get()).is_ok();
        if is_object { Ok(Self(json)) } else { Err("must be a JSON object".into()) }
    }

    pub fn as_str(&self) -> &str {
        self.0.get()
    }

    pub fn fields(&self) -> Map<String, Value> {
        serde_json::from_str(self.as_str()).unwrap_or_default()
    }
}

impl<'de> Deserialize<'de> for Details {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Self::new(Box::deserialize(from)?).map_err(de::Error::custom)
    }
}

/// Spacing and the order of fields make no difference.
impl PartialEq for Details {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str() || self.fields() == other.fields()
    }
}

/// Shows nothing, so that no log line can.
impl std::fmt::Debug for Details {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Details").finish_non_exhaustive()
    }
}
