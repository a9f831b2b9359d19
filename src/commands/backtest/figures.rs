//! How well a day went.

use std::{collections::HashMap, ops::Range};

use serde::Serialize;

use super::{ids::at, play::Outcome, roster::Ending, world::OrderLuck};
use crate::dispatch::{StopAction, trip::Leg};

/// Means are over the orders that were delivered, and are 0 if none was.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Figures {
    pub riders: usize,
    pub orders: usize,
    /// Click-to-door, less what the order should take alone with a rider waiting at the restaurant.
    pub delay_min: f64,
    pub delay_p99_min: f64,
    /// The part of `delay_min` that even such a rider would have had, from late kitchens and slow rides.
    pub unavoidable_min: f64,
    pub click_to_door_min: f64,
    /// A share of the orders that have `deliver_by`, if any has.
    pub on_time: Option<f64>,
    /// Of the orders that were quoted a time, the share that were delivered by their `dropoff_by`.
    pub quote_kept: Option<f64>,
    /// The median distance of a delivery from its quote's `dropoff_eta`.
    pub quote_error_min: Option<f64>,
    /// The orders for which a quote saw no rider or no route.
    pub unquoted: usize,
    pub undelivered: usize,
    pub ridden_m: f64,
    /// The part of `ridden_m` with no order on board.
    pub ridden_empty_m: f64,
    pub orders_per_rider_hour: f64,
    pub orders_per_rider: Spread,
    /// How many times an order's offer ended so.
    pub declined: usize,
    pub lapsed: usize,
    /// The longest that an order was ready with no rider, while an idle one who answers offers, and could have had it,
    /// was offered nothing.
    pub longest_neglect_min: f64,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Spread {
    pub p10: usize,
    pub median: usize,
    pub p90: usize,
}

/// A column of the table that compares numbers of riders.
pub struct FigureColumn {
    pub heading: &'static str,
    /// Shown under the heading.
    pub unit: &'static str,
    pub show: fn(&Figures) -> String,
}

pub const FIGURE_COLUMNS: [FigureColumn; 8] = [
    FigureColumn { heading: "riders", unit: "", show: |day| day.riders.to_string() },
    FigureColumn { heading: "delay", unit: "mean, min", show: |day| day.if_any_delivered(day.delay_min) },
    FigureColumn { heading: "delay", unit: "p99, min", show: |day| day.if_any_delivered(day.delay_p99_min) },
    FigureColumn {
        heading: "on time",
        unit: "",
        show: |day| day.on_time.map_or("-".into(), |share| format!("{:.1}%", share * 100.0)),
    },
    FigureColumn { heading: "undelivered", unit: "", show: |day| day.undelivered.to_string() },
    FigureColumn { heading: "ridden", unit: "km an order", show: |day| day.if_any_delivered(day.ridden_m / 1000.0) },
    FigureColumn { heading: "orders", unit: "a rider-hour", show: |day| format!("{:.2}", day.orders_per_rider_hour) },
    FigureColumn {
        heading: "orders a rider",
        unit: "p10/median/p90",
        show: |Figures { orders_per_rider: Spread { p10, median, p90 }, .. }| format!("{p10}/{median}/{p90}"),
    },
];

impl Figures {
    fn if_any_delivered(&self, value: f64) -> String {
        if self.undelivered < self.orders { format!("{value:.1}") } else { "-".into() }
    }
}

pub(super) struct Delivery {
    pub order: usize,
    rider: usize,
    done_s: i64,
    pub delay_s: i64,
    unavoidable_s: i64,
}

fn percentile<T: Copy + Default>(sorted: &[T], per_cent: usize) -> T {
    sorted.get(sorted.len() * per_cent / 100).copied().unwrap_or_default()
}

impl Outcome<'_> {
    pub fn figures(&self) -> Figures {
        let (orders, deliveries) = (&self.world.day.orders, self.deliveries());
        let each = |total: f64| total / deliveries.len().max(1) as f64;
        let mean_min =
            |seconds: &dyn Fn(&Delivery) -> i64| each(deliveries.iter().map(seconds).sum::<i64>() as f64 / 60.0);
        let mut delays_s: Vec<_> = deliveries.iter().map(|delivery| delivery.delay_s).collect();
        delays_s.sort_unstable();
        let promised = orders.iter().filter(|meal| meal.wishes.deliver_by_s.is_some()).count();
        let on_time = deliveries.iter().filter(|own| Some(own.done_s) <= orders[own.order].wishes.deliver_by_s).count();
        let rider_hours = self.duties_s().iter().map(|duty_s| duty_s.end - duty_s.start).sum::<i64>() as f64 / 3600.0;
        let quoted = self.tally.quotes.iter().filter(|quote| quote.dropoff_by.is_some()).count();
        let is_kept = |own: &&Delivery| Some(at(own.done_s)) <= self.tally.quotes[own.order].dropoff_by;
        Figures {
            riders: self.roster.riders.len(),
            orders: orders.len(),
            delay_min: mean_min(&|own| own.delay_s),
            delay_p99_min: percentile(&delays_s, 99) as f64 / 60.0,
            unavoidable_min: mean_min(&|own| own.unavoidable_s),
            click_to_door_min: mean_min(&|own| own.done_s - orders[own.order].placed_s),
            on_time: (promised > 0).then(|| on_time as f64 / promised as f64),
            quote_kept: (quoted > 0).then(|| deliveries.iter().filter(is_kept).count() as f64 / quoted as f64),
            quote_error_min: self.median_quote_error_s(&deliveries).map(|error_s| error_s as f64 / 60.0),
            unquoted: orders.len() - quoted,
            undelivered: orders.len() - deliveries.len(),
            ridden_m: each(self.work.iter().map(|work| work.ridden_m).sum()),
            ridden_empty_m: each(self.work.iter().map(|work| work.ridden_empty_m).sum()),
            orders_per_rider_hour: if rider_hours > 0.0 { deliveries.len() as f64 / rider_hours } else { 0.0 },
            orders_per_rider: self.spread_of(&deliveries),
            declined: self.tally.declined,
            lapsed: self.tally.lapsed,
            longest_neglect_min: self.tally.longest_neglect_s as f64 / 60.0,
        }
    }

    pub(super) fn deliveries(&self) -> Vec<Delivery> {
        let mut deliveries = Vec::new();
        for (shift, work) in self.roster.shifts.iter().zip(&self.work) {
            for call in work.calls.iter().filter(|call| call.action == StopAction::Dropoff) {
                let meal = &self.world.day.orders[call.order];
                let ride_s = self.world.rides.ride(work.profile, Leg { from: meal.pickup, to: meal.dropoff }).seconds;
                let alone_s = |OrderLuck { kitchen_delay_s, pickup, dropoff }: OrderLuck| {
                    let ride_s = (ride_s * dropoff.ride_factor).round() as i64;
                    let done_s = meal.due_s() + kitchen_delay_s + pickup.stop_s / 2 + ride_s + dropoff.stop_s / 2;
                    meal.wishes.deliver_after_s.map_or(done_s, |after_s| after_s.max(done_s))
                };
                deliveries.push(Delivery {
                    order: call.order,
                    rider: shift.rider,
                    done_s: call.done_s,
                    delay_s: call.done_s - alone_s(self.world.usual),
                    unavoidable_s: alone_s(self.world.luck[call.order]) - alone_s(self.world.usual),
                });
            }
        }
        deliveries
    }

    fn median_quote_error_s(&self, deliveries: &[Delivery]) -> Option<i64> {
        let error_s = |own: &Delivery| Some((own.done_s - self.tally.quotes[own.order].dropoff_eta?.as_second()).abs());
        let mut errors_s: Vec<_> = deliveries.iter().filter_map(error_s).collect();
        errors_s.sort_unstable();
        (!errors_s.is_empty()).then(|| percentile(&errors_s, 50))
    }

    /// The time that each shift counts as worked.
    fn duties_s(&self) -> Vec<Range<i64>> {
        let finished_s = self.work.iter().map(|work| work.busy_s.last().map_or(i64::MIN, |busy_s| busy_s.end));
        let shifts = self.roster.shifts.iter().zip(finished_s);
        let mut all_finished_s = HashMap::new();
        for (shift, finished_s) in shifts.clone() {
            let latest_s = all_finished_s.entry(shift.on_s).or_insert(shift.on_s);
            *latest_s = finished_s.max(*latest_s);
        }
        let duties_s = shifts.map(|(shift, finished_s)| match self.roster.ending {
            Ending::AsGiven => shift.on_s..finished_s.max(shift.off_s).max(shift.on_s),
            Ending::WhenAllIsDelivered => shift.on_s..all_finished_s[&shift.on_s],
        });
        duties_s.collect()
    }

    fn spread_of(&self, deliveries: &[Delivery]) -> Spread {
        let mut counts = vec![0; self.roster.riders.len()];
        for delivery in deliveries {
            counts[delivery.rider] += 1;
        }
        counts.sort_unstable();
        Spread { p10: percentile(&counts, 10), median: percentile(&counts, 50), p90: percentile(&counts, 90) }
    }
}
