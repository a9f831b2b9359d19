//! Tells from a rider's fixes that it has stopped at a stop, and is not riding past. No I/O.

use std::collections::HashMap;

use jiff::Timestamp;

use crate::{dispatch::ledger::AwaitedStop, fleet::Rider, ids::OrderId, spatial::Position};

/// Slower than a walk.
const STOPPED_MPS: f64 = 1.0;
/// A still phone's fixes scatter by their accuracy. They are allowed that, up to the pace of a slow bicycle.
const MOST_SCATTER_MPS: f64 = 2.5;
/// Two fixes this far apart in time show that a rider has stayed.
const STAY_MS: i64 = 4_000;

#[derive(Clone, Copy)]
struct Fix {
    position: Position,
    at_ms: i64,
}

/// A rider's time in one spot, near a stop.
#[derive(Clone, Copy)]
struct Stay {
    awaited: AwaitedStop,
    first: Fix,
    latest: Fix,
}

/// What one look at every order remembers for the next. Losing it only delays an arrival.
#[derive(Default)]
pub struct Arrivals {
    earlier: HashMap<OrderId, Stay>,
    current: HashMap<OrderId, Stay>,
}

impl Arrivals {
    /// Forgets every order that the last look did not find near its stop.
    pub fn begin_look(&mut self) {
        self.earlier = std::mem::take(&mut self.current);
    }

    /// When the rider stopped, if it has arrived. `rider` has its latest fix.
    pub fn notice(&mut self, order: &OrderId, awaited: AwaitedStop, rider: &Rider, radius_m: f64) -> Option<Timestamp> {
        let accuracy_m = rider.readings.accuracy_m.map_or(0.0, f64::from);
        let speed_mps = rider.readings.speed_mps.map(f64::from);
        let is_there = accuracy_m <= radius_m && rider.position.distance_m(awaited.position) <= radius_m;
        if !is_there || speed_mps.is_some_and(|speed_mps| speed_mps >= STOPPED_MPS) {
            return None;
        }
        let latest = Fix { position: rider.position, at_ms: rider.recorded_ms };
        let has_stayed_since = |fix: &Fix| {
            let seconds = (latest.at_ms - fix.at_ms).max(STAY_MS) as f64 / 1000.0;
            let allowed_m = accuracy_m.clamp(STOPPED_MPS * seconds, MOST_SCATTER_MPS * seconds);
            fix.position.distance_m(latest.position) <= allowed_m
        };
        // A stay may have begun with a fix from just before the rider stopped. It then begins again from the last.
        let earlier = self.earlier.get(order).filter(|stay| stay.awaited == awaited);
        let first =
            earlier.and_then(|stay| [stay.first, stay.latest].into_iter().find(has_stayed_since)).unwrap_or(latest);
        self.current.insert(order.clone(), Stay { awaited, first, latest });

        // A tracker that says that it has stopped may send nothing more until it moves.
        let quiet_ms = if speed_mps.is_some() { rider.age_ms as i64 } else { 0 };
        let stayed_ms = latest.at_ms - first.at_ms + quiet_ms;
        Timestamp::from_millisecond(first.at_ms).ok().filter(|_| stayed_ms >= STAY_MS)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{
        dispatch::order::StopAction,
        fleet::{Readings, Status, Traits},
    };

    fn street(metres: f64) -> Position {
        Position::new(1.0, 1.0).unwrap().travel(0.0, metres)
    }

    /// The second of the first look that finds an arrival at 0 m. A phone sends `place_m(second)` every `period_s`.
    fn arrival_s(place_m: impl Fn(i64) -> f64, period_s: i64, readings: impl Fn(i64) -> Readings) -> Option<i64> {
        let (mut arrivals, order) = (Arrivals::default(), "1".parse().unwrap());
        (0..300).find(|&now_s| {
            let fix_s = now_s - now_s % period_s;
            let rider = Rider {
                id: "ann".parse().unwrap(),
                position: street(place_m(fix_s)),
                age_ms: (now_s - fix_s) as u64 * 1000,
                recorded_ms: fix_s * 1000,
                seen_ms: fix_s * 1000,
                readings: readings(fix_s),
                status: Status::Busy,
                traits: Traits::default(),
                live: true,
            };
            arrivals.begin_look();
            let awaited = AwaitedStop { stop: StopAction::Dropoff, position: street(0.0) };
            arrivals.notice(&order, awaited, &rider, 75.0).is_some()
        })
    }

    fn accurate_to(accuracy_m: f32) -> impl Fn(i64) -> Readings {
        move |_| Readings { accuracy_m: Some(accuracy_m), ..Readings::default() }
    }

    #[test]
    fn a_fix_too_coarse_to_tell_or_beyond_the_radius_is_no_arrival() {
        assert_eq!(arrival_s(|_| 0.0, 1, accurate_to(76.0)), None);
        assert_eq!(arrival_s(|_| 76.0, 1, accurate_to(5.0)), None);
        assert_eq!(arrival_s(|_| 74.0, 1, accurate_to(75.0)), Some(4));
    }

    #[test]
    fn a_tracker_that_goes_quiet_has_arrived_only_if_it_said_that_it_had_stopped() {
        let at_speed = |speed_mps| move |_| Readings { speed_mps, ..Readings::default() };
        assert_eq!(
            [Some(0.0), Some(6.0), None].map(|speed| arrival_s(|_| 0.0, 1000, at_speed(speed))),
            [Some(4), None, None]
        );
    }

    proptest! {
        #![proptest_config(crate::test_support::seeded())]

        #[test]
        fn riding_past_is_no_arrival(speed_mps in 2.6_f64..15.0, period_s in 1_i64..16, accuracy_m in 0_f32..75.0) {
            prop_assert_eq!(arrival_s(|second| second as f64 * speed_mps - 200.0, period_s, accurate_to(accuracy_m)), None);
        }

        #[test]
        fn a_rider_who_stops_has_arrived_within_ten_seconds(
            speed_mps in 2.6_f64..15.0, period_s in 1_i64..6, stops_s in 60_i64..70, scatter_m in 0.0_f64..4.0,
        ) {
            let scatter = |second: i64| if second / period_s % 2 == 0 { scatter_m } else { -scatter_m };
            let place_m = |second: i64| if second < stops_s { (second - stops_s) as f64 * speed_mps } else { scatter(second) };
            let arrived_s = arrival_s(place_m, period_s, accurate_to(10.0));
            prop_assert!(arrived_s.is_some_and(|second| (stops_s..=stops_s + 10).contains(&second)), "{arrived_s:?}");
        }
    }
}
