//! A simulated rider.

use std::time::Duration;

use rand::{Rng, RngExt};
use serde_json::{Value, json};

use super::Orders;
use crate::{city::City, spatial::Position};

const VEHICLES: [(&str, f64); 3] = [("bike", 5.0), ("scooter", 9.0), ("car", 11.0)];

pub struct Rider {
    number: u32,
    vehicle: &'static str,
    speed_mps: f64,
    position: Position,
    destination: Position,
    /// Where its order takes it, if it has one.
    pub next_stop: Option<Position>,
}

impl Rider {
    pub fn new(number: u32, city: &City, random: &mut impl Rng) -> Self {
        let (vehicle, speed_mps) = VEHICLES[random.random_range(0..VEHICLES.len())];
        let position = city.place(random);
        Self { number, vehicle, speed_mps, position, destination: position, next_stop: None }
    }

    fn id(&self) -> String {
        format!("sim-{}", self.number)
    }

    pub fn number_of(id: &str) -> Option<usize> {
        id.strip_prefix("sim-")?.parse().ok()
    }

    pub fn is_at(&self, place: Position) -> bool {
        self.position == place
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
            "speed_mps": self.speed_mps,
            "heading_deg": self.position.bearing_deg(self.destination).round(),
        })
    }

    pub fn ride(&mut self, time: Duration, city: &City, random: &mut impl Rng) {
        self.destination = self.next_stop.unwrap_or(self.destination);
        let step_m = self.speed_mps * time.as_secs_f64();
        if self.position.distance_m(self.destination) > step_m {
            self.position = self.position.travel(self.position.bearing_deg(self.destination), step_m);
            return;
        }
        self.position = self.destination;
        // The nearest of several places, so that riders stay about the hot spots rather than cross between them.
        let places = std::iter::repeat_with(|| city.place(random)).take(8);
        let nearest = places.min_by(|a, b| self.position.distance_m(*a).total_cmp(&self.position.distance_m(*b)));
        self.destination = nearest.unwrap_or(self.position);
    }
}
