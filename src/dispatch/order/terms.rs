//! What a rider who has passed an order may still read of it, and an edit can change.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Dispatch, Order};
use crate::{ids::Tag, spatial::Position};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Terms {
    pickup: Position,
    ready_at: Option<Timestamp>,
    radius_m: f64,
    vehicle: Option<Tag>,
    tags: Vec<Tag>,
    search_expires_at: Timestamp,
}

impl Terms {
    pub fn of(dispatch: &Dispatch) -> Self {
        // Every field is named, so that a new one does not compile until it has its place here.
        let Order {
            pickup,
            ready_at,
            radius_m,
            vehicle,
            tags,
            // Such a rider is not shown these.
            dropoff: _,
            is_outside_delivery_zones: _,
            details: _,
            proof_required: _,
            code: _,
            cash_due: _,
            currency: _,
            on_failure: _,
            window: _,
            priority: _,
            size: _,
            restaurant_contact: _,
            // No edit changes these.
            restaurant_id: _,
            restaurant_name: _,
            auto_accept: _,
            solo: _,
        } = dispatch.order.clone();
        Self { pickup, ready_at, radius_m, vehicle, tags, search_expires_at: dispatch.search_expires_at }
    }

    /// The dispatch with these terms in place of its own, and without the rest that an edit can change.
    pub fn put_into(self, dispatch: Dispatch) -> Dispatch {
        let Self { pickup, ready_at, radius_m, vehicle, tags, search_expires_at } = self;
        let Order { restaurant_id, restaurant_name, auto_accept, solo, .. } = dispatch.order;
        let unchanging = Order { restaurant_id, restaurant_name, auto_accept, solo, ..Order::at(pickup) };
        let order = Order { ready_at, radius_m, vehicle, tags, ..unchanging };
        Dispatch { order, search_expires_at, ..dispatch }
    }
}
