//! What an edit changed, from what to what.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Details, OnFailure, Order, Priority};
use crate::{fleet::ProofKind, ids::Tag, spatial::Position};

/// A type for each kind of value, so that generated clients know what `from` and `to` hold.
macro_rules! changes_of {
    ($($name:ident: $value:ty),+) => {$(
        #[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
        pub struct $name {
            from: $value,
            to: $value,
        }

        impl $name {
            fn between(from: $value, to: $value) -> Option<Self> {
                from.ne(&to).then_some(Self { from, to })
            }
        }
    )+};
}

changes_of!(
    PlaceChange: Option<Position>,
    TimeChange: Option<Timestamp>,
    MetresChange: f64,
    TagChange: Option<Tag>,
    TagsChange: Vec<Tag>,
    ProofChange: Vec<ProofKind>,
    CashChange: Option<i64>,
    OnFailureChange: OnFailure,
    PriorityChange: Priority,
    SizeChange: Option<u32>
);

#[derive(Debug, Clone, Serialize, Deserialize)]
struct DetailsChange {
    from: Option<Details>,
    to: Option<Details>,
}

/// The fields that an edit changed. It is as personal as `details`, so only the timeline has it.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Edited {
    #[serde(skip_serializing_if = "Option::is_none")]
    pickup: Option<PlaceChange>,
    #[serde(skip_serializing_if = "Option::is_none")]
    dropoff: Option<PlaceChange>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ready_at: Option<TimeChange>,
    #[serde(skip_serializing_if = "Option::is_none")]
    deliver_after: Option<TimeChange>,
    #[serde(skip_serializing_if = "Option::is_none")]
    deliver_by: Option<TimeChange>,
    #[serde(skip_serializing_if = "Option::is_none")]
    priority: Option<PriorityChange>,
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<SizeChange>,
    #[serde(skip_serializing_if = "Option::is_none")]
    radius_m: Option<MetresChange>,
    #[serde(skip_serializing_if = "Option::is_none")]
    vehicle: Option<TagChange>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tags: Option<TagsChange>,
    #[serde(skip_serializing_if = "Option::is_none")]
    proof_required: Option<ProofChange>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cash_due: Option<CashChange>,
    #[serde(skip_serializing_if = "Option::is_none")]
    on_failure: Option<OnFailureChange>,
    /// The whole object, as `from` and `to`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<std::collections::HashMap<String, serde_json::Value>>)]
    details: Option<DetailsChange>,
}

impl Edited {
    pub fn new_ready_at(&self) -> Option<Timestamp> {
        self.ready_at.as_ref()?.to
    }

    pub(super) fn between(old: Order, new: Order) -> Self {
        // Every field is named, so that a new one does not compile until it has its place here.
        let Order {
            pickup,
            dropoff,
            ready_at,
            window,
            priority,
            size,
            radius_m,
            vehicle,
            tags,
            proof_required,
            cash_due,
            on_failure,
            details,
            // These follow from the others, or no edit changes them.
            is_outside_delivery_zones: _,
            code: _,
            currency: _,
            restaurant_id: _,
            restaurant_name: _,
            restaurant_contact: _,
            auto_accept: _,
            solo: _,
        } = old;
        Self {
            pickup: PlaceChange::between(Some(pickup), Some(new.pickup)),
            dropoff: PlaceChange::between(dropoff, new.dropoff),
            ready_at: TimeChange::between(ready_at, new.ready_at),
            deliver_after: TimeChange::between(window.after, new.window.after),
            deliver_by: TimeChange::between(window.by, new.window.by),
            priority: PriorityChange::between(priority, new.priority),
            size: SizeChange::between(size, new.size),
            radius_m: MetresChange::between(radius_m, new.radius_m),
            vehicle: TagChange::between(vehicle, new.vehicle),
            tags: TagsChange::between(tags, new.tags),
            proof_required: ProofChange::between(
                proof_required.unwrap_or_default(),
                new.proof_required.unwrap_or_default(),
            ),
            cash_due: CashChange::between(cash_due, new.cash_due),
            on_failure: OnFailureChange::between(on_failure, new.on_failure),
            details: (details != new.details).then_some(DetailsChange { from: details, to: new.details }),
        }
    }
}
