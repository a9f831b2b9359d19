//! A simulated rider.

use std::time::Duration;

use rand::{Rng, RngExt};
use serde_json::{Value, json};

use super::{
    Orders, TAG,
    conduct::{Action, Conduct, CurrentOrder},
    ground::Ground,
    habits::Habits,
};
use crate::{
    events::State,
    roads::{Motion, Profile, Start},
    spatial::Position,
};

const VEHICLES: [(&str, f64); 3] = [("bike", 5.0), ("scooter", 9.0), ("car", 11.0)];

pub struct Rider {
    number: u32,
    vehicle: &'static str,
    /// Its own, on the whole.
    usual_mps: f64,
    /// On this ride.
    speed_mps: f64,
    position: Position,
    heading_deg: f64,
    /// The points that it has yet to pass, the last first.
    way: Vec<Position>,
    /// Where its orders take it next, if it has any.
    pub next_stop: Option<Position>,
    /// It holds an offer or an order, and so pings by itself: the answer to a batch has no `dispatch`.
    pub is_busy: bool,
    conduct: Conduct,
}

impl Rider {
    pub fn new(number: u32, ground: &Ground, random: &mut impl Rng) -> Self {
        let (vehicle, vehicle_mps) = VEHICLES[random.random_range(0..VEHICLES.len())];
        let usual_mps = vehicle_mps / Habits::Real.rider_factor(random);
        let position = ground.place(random);
        Self {
            number,
            vehicle,
            usual_mps,
            speed_mps: usual_mps,
            position,
            heading_deg: 0.0,
            way: Vec::new(),
            next_stop: None,
            is_busy: false,
            conduct: Conduct::of_rider(number),
        }
    }

    pub fn id(&self) -> String {
        format!("sim-{}", self.number)
    }

    pub fn number_of(id: &str) -> Option<usize> {
        id.strip_prefix("sim-")?.parse().ok()
    }

    pub fn is_silent(&self) -> bool {
        self.conduct.is_silent()
    }

    /// Heads for the order's stop, and returns anything that there is to report.
    pub fn follow(&mut self, order: &CurrentOrder, orders: Orders, random: &mut impl Rng) -> Option<Action> {
        let is_offer = order.state == State::Offered;
        if orders == Orders::Own && !order.tags.iter().any(|tag| tag == TAG) {
            return Some(if is_offer { Action::Decline } else { Action::Reassign });
        }
        // While it has an offer it keeps its next stop, which may be another order's.
        if !is_offer {
            self.next_stop = Some(order.stop());
        }
        self.conduct.follow(order, self.position, random)
    }

    pub fn profile(&self, orders: Orders) -> Value {
        let is_on_a_break = self.number % 12 == 11;
        let status = if is_on_a_break || orders == Orders::None { "unavailable" } else { "available" };
        let equipment = self.number.is_multiple_of(4).then_some("insulated");
        let tags: Vec<_> = equipment.into_iter().chain(orders.tag()).collect();
        json!({ "id": self.id(), "status": status, "vehicle": self.vehicle, "tags": tags })
    }

    pub fn location(&self) -> Value {
        json!({
            "rider_id": self.id(),
            "lat": self.position.lat(),
            "lon": self.position.lon(),
            "speed_mps": if self.is_at_its_stop() { 0.0 } else { self.speed_mps },
            "heading_deg": self.heading_deg.round(),
        })
    }

    fn is_at_its_stop(&self) -> bool {
        self.next_stop == Some(self.position)
    }

    pub fn ride(&mut self, time: Duration, ground: &Ground, random: &mut impl Rng) {
        if self.is_at_its_stop() {
            return;
        }
        let destination = self.next_stop.or(self.way.first().copied());
        let destination = destination.unwrap_or_else(|| self.somewhere_near(ground, random));
        if self.way.first() != Some(&destination) {
            let profile = Profile::of_vehicle(self.vehicle).unwrap_or_default();
            let motion = Motion::Moving { heading_deg: Some(self.heading_deg as f32) };
            let start = Start { position: self.position, motion, profile };
            self.way = ground.way(&start, destination);
            self.speed_mps = self.usual_mps / Habits::Real.ride_factor(random);
        }
        let mut left_m = self.speed_mps * time.as_secs_f64();
        while let Some(&next) = self.way.last() {
            let to_next_m = self.position.distance_m(next);
            if to_next_m > 0.0 {
                self.heading_deg = self.position.bearing_deg(next);
            }
            if to_next_m > left_m {
                self.position = self.position.travel(self.heading_deg, left_m);
                return;
            }
            (self.position, left_m) = (next, left_m - to_next_m);
            self.way.pop();
        }
    }

    /// The nearest of several places, so that riders stay about the hot spots rather than cross between them.
    fn somewhere_near(&self, ground: &Ground, random: &mut impl Rng) -> Position {
        let places = std::iter::repeat_with(|| ground.place(random)).take(8);
        let nearest = places.min_by(|a, b| self.position.distance_m(*a).total_cmp(&self.position.distance_m(*b)));
        nearest.unwrap_or(self.position)
    }
}
