//! How far a rider went, from fixes that wander while it is parked and now and then land far away. No I/O.

use crate::fleet::TrailFix;

/// A step that needs more than 180 km/h is a jump.
const FASTEST_MPS: f64 = 50.0;
/// How far apart two honest fixes of one moment may be.
const FIX_ERROR_M: f64 = 30.0;
/// Fewer fixes than this between two jumps are taken to be wrong themselves.
const SHORTEST_RUN: usize = 3;
/// A lone fix that lies this far out, and was reached and left this fast, is wrong though a car could have done it.
const SPIKE_M: f64 = 100.0;
const SPIKE_MPS: f64 = 15.0;

/// A rider who is still within `PARKED_RADIUS_M` after this long is parked.
const PARKED_S: f64 = 30.0;
const PARKED_RADIUS_M: f64 = 40.0;
/// Smaller, so that corners are hardly cut.
const MOVING_RADIUS_M: f64 = 15.0;
/// One fix up to this far from a place does not show that the rider has left it.
const STRAY_M: f64 = 100.0;

/// Metres from the Earth's centre, in which means and short distances need no trigonometry.
type Place = [f64; 3];

#[derive(Clone, Copy)]
struct Point {
    at_s: f64,
    place: Place,
}

/// `fixes` are in the order of time.
pub fn distance_m(fixes: &[TrailFix]) -> f64 {
    let points = fixes.iter().map(|fix| Point { at_s: fix.at_ms as f64 / 1000.0, place: fix.position().in_space() });
    let points = without_short_runs(without_spikes(&points.collect::<Vec<_>>()));
    // A jump that is left moved the track for good. Both sides count, and the jump does not.
    points.chunk_by(is_possible).map(|run| length_m(&without_jitter(run))).sum()
}

fn apart_m(a: Place, b: Place) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt()
}

fn length_m(path: &[Place]) -> f64 {
    path.windows(2).map(|step| apart_m(step[0], step[1])).sum()
}

fn is_possible(from: &Point, to: &Point) -> bool {
    apart_m(from.place, to.place) <= FASTEST_MPS * (to.at_s - from.at_s) + FIX_ERROR_M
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
    let (out_m, back_m) = (apart_m(before.place, point.place), apart_m(point.place, after.place));
    let is_fast = out_m > SPIKE_MPS * (point.at_s - before.at_s) && back_m > SPIKE_MPS * (after.at_s - point.at_s);
    let reach_m = out_m.min(back_m);
    is_fast && reach_m > SPIKE_M && apart_m(before.place, after.place) < reach_m
}

fn without_short_runs(points: Vec<Point>) -> Vec<Point> {
    let long_runs = points.chunk_by(is_possible).filter(|run| run.len() >= SHORTEST_RUN);
    let kept: Vec<_> = long_runs.flatten().copied().collect();
    if kept.is_empty() { points } else { kept }
}

/// Fixes in a row that are near each other, and count as one at their mean.
struct Cluster {
    sum: Place,
    count: f64,
    is_parked: bool,
}

impl Cluster {
    /// Begins with the first of `points`.
    fn new(points: &[Point]) -> Self {
        let first = points[0];
        let later = points.partition_point(|point| point.at_s < first.at_s + PARKED_S).min(points.len() - 1);
        Self { sum: first.place, count: 1.0, is_parked: apart_m(first.place, points[later].place) <= PARKED_RADIUS_M }
    }

    fn centre(&self) -> Place {
        self.sum.map(|sum| sum / self.count)
    }

    fn reaches(&self, point: &Point) -> bool {
        apart_m(self.centre(), point.place) <= if self.is_parked { PARKED_RADIUS_M } else { MOVING_RADIUS_M }
    }

    fn add(&mut self, point: &Point) {
        self.sum = std::array::from_fn(|axis| self.sum[axis] + point.place[axis]);
        self.count += 1.0;
    }

    fn has_as_stray(&self, point: &Point, next: Option<&Point>) -> bool {
        apart_m(self.centre(), point.place) <= STRAY_M && next.map_or(self.is_parked, |next| self.reaches(next))
    }
}

/// The path from the first fix to the last through the clusters' centres, or none if there is only one cluster.
fn without_jitter(run: &[Point]) -> Vec<Place> {
    let (mut cluster, mut centres) = (Cluster::new(run), Vec::new());
    for (index, point) in run.iter().enumerate().skip(1) {
        if cluster.reaches(point) {
            cluster.add(point);
        } else if !cluster.has_as_stray(point, run.get(index + 1)) {
            centres.push(cluster.centre());
            cluster = Cluster::new(&run[index..]);
        }
    }
    if centres.is_empty() {
        return centres;
    }
    [&[run[0].place][..], &centres, &[cluster.centre(), run[run.len() - 1].place]].concat()
}

#[cfg(test)]
mod tests;
