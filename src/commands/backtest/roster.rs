//! Who rides, when, and from where.

use super::day::{Day, Meal};
use crate::{ids::Tag, spatial::Position};

/// With no order for this long, riders go home, and come back for the next.
const BREAK_S: i64 = 3 * 3600;
/// How long before an order is ready its riders are on the road, if it has been placed by then.
const LEAD_S: i64 = 1800;
/// How long after the last order is ready they still take orders.
const OVERTIME_S: i64 = 3600;

pub struct Roster {
    pub riders: Vec<String>,
    pub shifts: Vec<Shift>,
    pub ending: Ending,
}

/// Until when shifts count as worked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    AsGiven,
    /// Those who began together go home when the last of them has finished.
    WhenAllIsDelivered,
}

pub struct Shift {
    /// By its index.
    pub rider: usize,
    pub start: Position,
    pub on_s: i64,
    /// It collects nothing after this.
    pub off_s: i64,
    pub vehicle: Option<Tag>,
    pub max_size: Option<u32>,
}

impl Roster {
    /// So many riders, who are all on the road for as long as orders come, and begin where those are collected.
    pub fn planned(day: &Day, riders: usize) -> Self {
        let mut orders: Vec<_> = day.orders.iter().collect();
        orders.sort_by_key(|meal| meal.needs_rider_s());
        let periods = orders.chunk_by(|one, next| next.needs_rider_s() - one.needs_rider_s() < BREAK_S);
        let shifts = periods.flat_map(|orders| shifts_for(orders, riders)).collect();
        let riders = (1..=riders).map(|number| format!("c{number}")).collect();
        Self { riders, shifts, ending: Ending::WhenAllIsDelivered }
    }

    /// Keeps this share of the riders, spread evenly through the list.
    pub fn keep(&mut self, share: f64) {
        let kept_of = |count: usize| (count as f64 * share).floor() as usize;
        let is_kept = |rider: usize| kept_of(rider + 1) > kept_of(rider);
        self.shifts.retain(|shift| is_kept(shift.rider));
        for shift in &mut self.shifts {
            shift.rider = kept_of(shift.rider);
        }
        let mut numbers = 0..;
        self.riders.retain(|_| numbers.next().is_some_and(is_kept));
    }

    /// When the first shift begins, and when the last ends.
    pub fn span_s(&self) -> [i64; 2] {
        let shifts = self.shifts.iter();
        let first_s = shifts.clone().map(|shift| shift.on_s).min();
        [first_s, shifts.map(|shift| shift.off_s).max()].map(Option::unwrap_or_default)
    }
}

/// Riders begin at the pickups of orders that are evenly spread through the period, so a busy kitchen has more of them.
fn shifts_for(orders: &[&Meal], riders: usize) -> Vec<Shift> {
    let on_s = orders.iter().map(|meal| meal.placed_s.max(meal.needs_rider_s() - LEAD_S)).min().unwrap_or(0);
    let off_s = orders.last().map_or(0, |last| last.needs_rider_s()) + OVERTIME_S;
    let start_of = |rider: usize| orders[rider * orders.len() / riders].pickup;
    (0..riders)
        .map(|rider| Shift { rider, start: start_of(rider), on_s, off_s, vehicle: None, max_size: None })
        .collect()
}
