//! The body that places an order or asks for its quote, and what may stand in its way.

use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use utoipa::ToSchema;
use validator::Validate;

use super::{bodies::MAX_CASH, check_not_swapped, check_pickup, is_outside_delivery_zones};
use crate::{
    api::http::{
        access::Caller,
        problem::{Problem, Result},
    },
    app::App,
    catalog::Restaurant,
    dispatch::{
        Details, DoorCode, OnFailure, Order, Priority,
        order::{BadWindow, RestaurantContact, Window, sorted_once},
        quotes::{Enquiry, Obstacle},
    },
    fleet::{Fleet, MAX_RADIUS_M, ProofKind},
    ids::{RestaurantId, RiderId, Tag},
    spatial::Position,
};

/// A restaurant that is closed now may well be open by then.
const LATER: SignedDuration = SignedDuration::from_hours(1);

/// Why a new order is refused.
pub struct Refusal {
    pub problem: Problem,
    /// What a quote answers in its place, if the request itself is sound.
    pub obstacle: Option<Obstacle>,
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Self { problem, obstacle: None }
    }
}

/// Give either `pickup` or `restaurant_id`. A restaurant's token implies the second.
#[derive(Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"pickup": {"lat": 37.5665, "lon": 126.978}}))]
pub struct OrderRequest {
    pub pickup: Option<Position>,
    /// It must be open, unless the order is for over an hour from now.
    pub restaurant_id: Option<RestaurantId>,
    /// With it, later orders can wait for this one's rider to finish nearby.
    dropoff: Option<Position>,
    /// The `optimal` policy makes no offer until the rider must leave to meet this.
    ready_at: Option<Timestamp>,
    /// Its rider is asked so as to reach the door no sooner than this.
    deliver_after: Option<Timestamp>,
    /// The matcher works to this, and the order gets the attention `late_dropoff` once it is expected to miss it.
    deliver_by: Option<Timestamp>,
    /// `normal` unless given.
    priority: Option<Priority>,
    /// In units of your choosing. No rider has more on board than its `max_size`.
    #[validate(range(max = Order::MAX_SIZE))]
    #[schema(maximum = 1_000_000_000)]
    size: Option<u32>,
    /// 10,000 unless given.
    #[validate(range(min = 0.0, max = MAX_RADIUS_M))]
    #[schema(minimum = 0, maximum = 200_000)]
    radius_m: Option<f64>,
    vehicle: Option<Tag>,
    /// The rider must have them all.
    #[serde(default)]
    #[validate(length(max = 32))]
    #[schema(max_items = 32)]
    tags: Vec<Tag>,
    /// Assigns the rider without an offer.
    auto_accept: Option<bool>,
    /// Keeps it off any trip with other orders, as having no `dropoff` does.
    solo: Option<bool>,
    /// Who is to have it, as with `assign`: an offer, unless `auto_accept`.
    pub rider_id: Option<RiderId>,
    /// Up to 4 KiB, for addresses, phone numbers and notes. Shown to staff, and to its rider once that has accepted.
    #[schema(value_type = Option<std::collections::HashMap<String, serde_json::Value>>)]
    details: Option<Details>,
    /// What its rider must give to complete it. The fleet's unless given.
    #[validate(length(max = 3))]
    #[schema(max_items = 3)]
    proof_required: Option<Vec<ProofKind>>,
    /// What its rider collects, in whole minor units of the fleet's `currency`.
    #[validate(range(min = 0, max = MAX_CASH))]
    #[schema(minimum = 0, maximum = 1_000_000_000_000_i64)]
    cash_due: Option<i64>,
    /// What becomes of the food if it cannot be delivered. `return` unless given.
    on_failure: Option<OnFailure>,
}

impl OrderRequest {
    pub fn order(&self, pickup: Position) -> Order {
        Order {
            restaurant_id: self.restaurant_id.clone(),
            dropoff: self.dropoff,
            ready_at: self.ready_at,
            window: self.window(),
            priority: self.priority.unwrap_or_default(),
            size: self.size,
            radius_m: self.radius_m.unwrap_or(Order::USUAL_RADIUS_M),
            vehicle: self.vehicle.clone(),
            tags: sorted_once(self.tags.clone()),
            auto_accept: self.auto_accept == Some(true),
            solo: self.solo == Some(true),
            details: self.details.clone(),
            proof_required: self.proof_required.clone().map(sorted_once),
            code: Some(DoorCode::random(&mut rand::rng())),
            cash_due: self.cash_due,
            on_failure: self.on_failure.unwrap_or_default(),
            ..Order::at(pickup)
        }
    }

    fn window(&self) -> Window {
        Window { after: self.deliver_after, by: self.deliver_by }
    }

    /// Makes a restaurant's order its own. Who rides, and who goes first, is for staff to say, and quotes with another
    /// pickup or radius would show where riders are.
    pub fn confine_to(&mut self, caller: &Caller) -> Result<()> {
        let Some(own) = caller.restaurant() else { return Ok(()) };
        caller.require_to_speak_for(self.restaurant_id.get_or_insert_with(|| own.clone()))?;
        caller.keep_from_restaurants(&[
            ("pickup", self.pickup.is_some()),
            ("radius_m", self.radius_m.is_some()),
            ("rider_id", self.rider_id.is_some()),
            ("auto_accept", self.auto_accept == Some(true)),
            ("priority", self.priority == Some(Priority::High)),
        ])
    }

    /// What is wrong with it whatever the fleet and the time.
    pub fn check(&self) -> Result<()> {
        if self.pickup.is_some() == self.restaurant_id.is_some() {
            return Err(Problem::invalid("pickup", "give either pickup or restaurant_id"));
        }
        let checked = self.window().check(self.ready_at, Window::default());
        checked.map_err(|BadWindow { field, message }| Problem::invalid(field, message))
    }

    /// `restaurant` is the one that it names, if there is such a one.
    pub fn enquiry(&self, restaurant: Option<Restaurant>, app: &App, fleet: &Fleet) -> Result<Enquiry, Refusal> {
        let (order, prep_s, field) = match (self.pickup, restaurant) {
            (Some(pickup), _) => (self.order(pickup), None, "pickup"),
            (None, Some(restaurant)) => {
                self.check_is_open(&restaurant, fleet.now())?;
                let prep_s = restaurant.prep_s;
                (self.order_from(restaurant, app), prep_s, "restaurant_id")
            }
            (None, None) => {
                let id = self.restaurant_id.as_ref().map_or("", RestaurantId::as_str);
                return Err(Problem::invalid("restaurant_id", format!("there is no restaurant `{id}`")).into());
            }
        };
        check_pickup(fleet, order.pickup, field)
            .map_err(|problem| Refusal { problem, obstacle: Some(Obstacle::OutsideServiceArea) })?;
        check_not_swapped(fleet, order.pickup, order.dropoff, "dropoff")?;
        Ok(Enquiry { order, prep_s, rider: self.rider_id.clone() })
    }

    fn check_is_open(&self, restaurant: &Restaurant, now: Timestamp) -> Result<(), Refusal> {
        let is_for_later = self.ready_at.max(self.deliver_after).is_some_and(|time| time.duration_since(now) > LATER);
        if restaurant.open || is_for_later {
            return Ok(());
        }
        let problem = Problem::conflict("restaurant_closed", format!("the restaurant `{}` is closed", restaurant.id));
        Err(Refusal { problem, obstacle: Some(Obstacle::RestaurantClosed) })
    }

    fn order_from(&self, restaurant: Restaurant, app: &App) -> Order {
        Order {
            is_outside_delivery_zones: is_outside_delivery_zones(app, &restaurant, self.dropoff),
            restaurant_name: Some(restaurant.name),
            restaurant_contact: RestaurantContact { address: restaurant.address, phone: restaurant.phone },
            ..self.order(restaurant.position)
        }
    }
}
