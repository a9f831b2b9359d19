//! How well a day went.

use serde::Serialize;

use super::{Day, courier::Call};
use crate::dispatch::StopAction;

/// Means are over the orders that were delivered.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Figures {
    /// Click-to-door, less what the order would take alone with a courier waiting at the restaurant.
    pub delay_min: f64,
    pub delay_p99_min: f64,
    pub click_to_door_min: f64,
    pub ridden_m: f64,
    /// The part of `ridden_m` with no order on board.
    pub ridden_empty_m: f64,
    pub undelivered: usize,
}

impl Day<'_> {
    pub fn figures(&self) -> Figures {
        let dropoffs: Vec<_> = self.calls.iter().flatten().filter(|call| call.action == StopAction::Dropoff).collect();
        let mut delays_min: Vec<_> = dropoffs.iter().map(|dropoff| self.delay_s(dropoff) as f64 / 60.0).collect();
        delays_min.sort_by(f64::total_cmp);
        let click_to_door_s = |dropoff: &&Call| dropoff.done_s - self.instance.orders[dropoff.order].placed_s;
        let each = |total: f64| total / dropoffs.len().max(1) as f64;
        Figures {
            delay_min: each(delays_min.iter().sum()),
            delay_p99_min: delays_min.get(delays_min.len() * 99 / 100).copied().unwrap_or(0.0),
            click_to_door_min: each(dropoffs.iter().map(click_to_door_s).sum::<i64>() as f64 / 60.0),
            ridden_m: each(self.ridden_m),
            ridden_empty_m: each(self.ridden_empty_m),
            undelivered: self.instance.orders.len() - dropoffs.len(),
        }
    }

    fn delay_s(&self, dropoff: &Call) -> i64 {
        let (instance, meal) = (self.instance, &self.instance.orders[dropoff.order]);
        let ride_s = instance.travel_s(instance.restaurants[meal.restaurant].position, meal.diner);
        let alone_s = meal.ready_s.max(meal.placed_s) + instance.pickup_s / 2 + ride_s + instance.dropoff_s / 2;
        dropoff.done_s - alone_s
    }
}
