//! How each hour of a day went.

use std::collections::BTreeMap;

use super::play::Outcome;

/// An order counts in the hour in which it was due to be ready.
#[derive(Debug, Clone, Copy, Default)]
pub struct Hour {
    pub starts_s: i64,
    pub orders: usize,
    pub delivered: usize,
    total_delay_s: i64,
    busy_s: i64,
}

impl Hour {
    pub fn delay_min(&self) -> Option<f64> {
        (self.delivered > 0).then(|| self.total_delay_s as f64 / 60.0 / self.delivered as f64)
    }

    /// How many riders had stops to make, on average.
    pub fn busy_riders(&self) -> f64 {
        self.busy_s as f64 / 3600.0
    }
}

impl Outcome<'_> {
    /// Those that had an order, by the day's own clock.
    pub fn hours(&self) -> Vec<Hour> {
        let day = self.world.day;
        let start_of = |time_s: i64| time_s - (time_s + i64::from(day.offset.seconds())).rem_euclid(3600);
        let mut hours = BTreeMap::new();
        for starts_s in day.orders.iter().map(|meal| start_of(meal.due_s())) {
            hours.entry(starts_s).or_insert(Hour { starts_s, ..Hour::default() }).orders += 1;
        }
        for delivery in self.deliveries() {
            hours.entry(start_of(day.orders[delivery.order].due_s())).and_modify(|hour| {
                hour.delivered += 1;
                hour.total_delay_s += delivery.delay_s;
            });
        }
        for busy_s in self.work.iter().flat_map(|work| &work.busy_s) {
            for (starts_s, hour) in hours.range_mut(start_of(busy_s.start)..busy_s.end) {
                hour.busy_s += busy_s.end.min(starts_s + 3600) - busy_s.start.max(*starts_s);
            }
        }
        hours.into_values().collect()
    }
}
