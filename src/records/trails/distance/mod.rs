//! How far a rider went, from fixes that wander while it is parked, now and then land far away, and may come from two
//! devices. No I/O.
//!
//! `devices` sorts fixes into tracks by their places, and `clocks` merges tracks that are one ride. An `odometer`
//! measures one track, without its `jumps` and its `jitter`.

mod clocks;
mod devices;
mod jitter;
mod jumps;
mod odometer;
mod point;

use std::collections::BTreeMap;

use self::{devices::Alternation, odometer::Odometer, point::Point};
use crate::fleet::{FixSource, TrailFix};

/// What going from one device's track to the other's must gain beyond the distance between them, so that the choice
/// does not follow their noise.
const CHANGE_OF_TRACK_M: f64 = 100.0;

/// `fixes` are in the order of time.
pub fn distance_m(fixes: &[TrailFix]) -> f64 {
    let mut by_source: BTreeMap<FixSource, Vec<Point>> = BTreeMap::new();
    for fix in fixes {
        by_source.entry(fix.source).or_default().push(Point::from(fix));
    }
    let (tracks, alone_m): (Vec<_>, Vec<_>) = by_source.into_values().map(measure_on_one_clock).unzip();
    // A second device never takes away from what the first shows.
    let longest_alone_m = alone_m.into_iter().fold(0.0, f64::max);
    if tracks.len() < 2 { longest_alone_m } else { longest_alone_m.max(mixed_ride_m(&clocks::merge(&tracks))) }
}

/// One source's points, which may be from two devices too, and their distance.
fn measure_on_one_clock(points: Vec<Point>) -> (Vec<Point>, f64) {
    let (alone, alternations) = devices::separate(&points);
    let may_be_two_devices = !alternations.is_empty() || jumps::are_frequent(&points);
    if may_be_two_devices && let Some(merged) = clocks::merge_mixed_up(&devices::as_two_tracks(&points)) {
        let ridden_m = mixed_ride_m(&merged);
        return (merged, ridden_m);
    }
    let ridden_m = separated_ride_m(alone, &alternations);
    (points, ridden_m)
}

/// Of points that may be from two devices, with nothing to say which is whose.
fn mixed_ride_m(points: &[Point]) -> f64 {
    let (alone, alternations) = devices::separate(points);
    separated_ride_m(alone, &alternations)
}

fn separated_ride_m(alone: &[Point], alternations: &[Alternation]) -> f64 {
    Odometer::new(alone).total_m() + alternations.iter().map(longest_ride_m).sum::<f64>()
}

/// One way through two tracks, up to some time.
#[derive(Clone, Copy, Default)]
struct Way {
    ridden_m: f64,
    /// Charged for its changes of track, only to compare it with other ways.
    penalty_m: f64,
}

impl Way {
    fn or_better(self, other: Self) -> Self {
        if other.ridden_m - other.penalty_m > self.ridden_m - self.penalty_m { other } else { self }
    }
}

/// The rider is with one device at a time, and is taken to be with the one that goes further. Where the two meet,
/// their tracks may have been mixed up, so the ride may go on along either.
fn longest_ride_m(alternation: &Alternation) -> f64 {
    let odometers = alternation.tracks.each_ref().map(|track| Odometer::new(track));
    let (mut ways, mut since_s) = ([Way::default(); 2], f64::NEG_INFINITY);
    for switch in &alternation.switches {
        for (way, odometer) in ways.iter_mut().zip(&odometers) {
            way.ridden_m += odometer.reading_m(switch.at_s) - odometer.reading_m(since_s);
        }
        let changed = ways.map(|way| Way { penalty_m: way.penalty_m + switch.apart_m + CHANGE_OF_TRACK_M, ..way });
        ways = [ways[0].or_better(changed[1]), ways[1].or_better(changed[0])];
        since_s = switch.at_s;
    }
    // After the last switch, only one device is left.
    let rest_m = odometers.map(|odometer| odometer.total_m() - odometer.reading_m(since_s));
    ways[0].or_better(ways[1]).ridden_m + rest_m[0].max(rest_m[1])
}

#[cfg(test)]
mod tests;
