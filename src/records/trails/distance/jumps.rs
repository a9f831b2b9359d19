//! Leaves out fixes that lie far from a track.

use super::Point;

/// A step that needs more than 180 km/h is a jump.
const FASTEST_MPS: f64 = 50.0;
/// How far apart two honest fixes of one moment may be, beyond their accuracies.
const FIX_ERROR_M: f64 = 10.0;
/// Two devices on one bike may give one moment times that are this far apart.
const CLOCKS_DIFFER_S: f64 = 3.0;
/// Fewer fixes than this between two jumps are taken to be wrong themselves.
const SHORTEST_RUN: usize = 3;
/// A lone fix that lies this far out, and was reached and left this fast, is wrong though a car could have done it.
const SPIKE_M: f64 = 100.0;
const SPIKE_MPS: f64 = 15.0;
/// Jumps are frequent from this share of the fixes, and from more than one stray fix makes.
const FREQUENT_SHARE: f64 = 0.1;
const FEWEST_FREQUENT: usize = 4;

pub fn is_possible(from: &Point, to: &Point) -> bool {
    from.surely_apart_m(to) <= FASTEST_MPS * from.seconds_until(to).max(CLOCKS_DIFFER_S) + FIX_ERROR_M
}

pub fn is_fast(from: &Point, to: &Point) -> bool {
    from.apart_m(to) > SPIKE_MPS * from.seconds_until(to)
}

/// Two devices on one bike jump this often if their clocks differ, and one reports just after the other. Steps that
/// are merely fast would not show it: a car with sparse fixes makes those.
pub fn are_frequent(points: &[Point]) -> bool {
    let jumps = points.windows(2).filter(|step| !is_possible(&step[0], &step[1])).count();
    jumps >= FEWEST_FREQUENT && jumps as f64 >= FREQUENT_SHARE * points.len() as f64
}

pub fn without_outliers(points: &[Point]) -> Vec<Point> {
    without_short_runs(without_spikes(points))
}

fn without_spikes(points: &[Point]) -> Vec<Point> {
    let mut kept: Vec<Point> = Vec::with_capacity(points.len());
    for (index, point) in points.iter().enumerate() {
        let neighbours = kept.last().zip(points.get(index + 1));
        if !neighbours.is_some_and(|(before, after)| is_spike(before, point, after)) {
            kept.push(*point);
        }
    }
    kept
}

fn is_spike(before: &Point, point: &Point, after: &Point) -> bool {
    let reach_m = before.apart_m(point).min(point.apart_m(after));
    is_fast(before, point) && is_fast(point, after) && reach_m > SPIKE_M && before.apart_m(after) < reach_m
}

fn without_short_runs(points: Vec<Point>) -> Vec<Point> {
    let long_runs = points.chunk_by(is_possible).filter(|run| run.len() >= SHORTEST_RUN);
    let kept: Vec<_> = long_runs.flatten().copied().collect();
    if kept.is_empty() { points } else { kept }
}
