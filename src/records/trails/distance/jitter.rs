//! Leaves out movement that the fixes' own errors explain.

use super::Point;
use crate::fleet::Accuracy;

/// A rider who is still within `PARKED_RADIUS_M` after this long is parked. With coarse fixes, both grow alike.
const PARKED_S: f64 = 30.0;
const PARKED_RADIUS_M: f64 = 40.0;
/// Smaller, so that corners are hardly cut.
const MOVING_RADIUS_M: f64 = 25.0;
/// The same radii for coarse fixes, as multiples of their accuracy. The first holds 99 in 100 of a parked phone's.
const PARKED_ACCURACIES: f64 = 2.2;
const MOVING_ACCURACIES: f64 = 1.3;
/// Two clusters of many coarse fixes are one place if their centres are this close.
const SAME_PLACE_ACCURACIES: f64 = 1.8;

/// A fix up to this far from a place, or twice the place's radius, does not show that the rider has left it, if one of
/// the next fixes is back there.
const STRAY_M: f64 = 100.0;
const STRAYS_WHILE_PARKED: usize = 3;
/// No rider turns round twice in so short a time.
const BACKTRACK_S: f64 = 20.0;

/// The path from the first fix to the last through the clusters' centres, or none if there is only one cluster.
pub fn without_jitter(run: &[Point]) -> Vec<Point> {
    let clusters = joined_where_close(clusters_of(run));
    let [first, .., last] = &clusters[..] else { return Vec::new() };
    let start = Some(run[0]).filter(|start| first.is_as_accurate_as(start));
    let end = run.last().copied().filter(|end| last.is_as_accurate_as(end));
    let path: Vec<_> = start.into_iter().chain(clusters.iter().map(|cluster| cluster.centre)).chain(end).collect();
    without_backtracks(&path)
}

/// Fixes in a row that are near each other, and count as one at their mean.
struct Cluster {
    /// With the best accuracy among them.
    centre: Point,
    /// The sum of their weights. A fix weighs the inverse of its accuracy squared.
    weight: f64,
    is_parked: bool,
}

impl Cluster {
    /// Begins with the first of `points`.
    fn new(points: &[Point]) -> Self {
        let first = points[0];
        let parked_s = PARKED_S * parked_radius_m(first.accuracy_m) / PARKED_RADIUS_M;
        let later = points.partition_point(|point| first.seconds_until(point) < parked_s).min(points.len() - 1);
        let is_near = |point: &Point| first.apart_m(point) <= parked_radius_m(first.accuracy_m.hypot(point.accuracy_m));
        let is_parked = is_near(&points[later / 2]) && is_near(&points[later]);
        Self { centre: first, weight: weight_of(&first), is_parked }
    }

    fn radius_m(&self, point: &Point) -> f64 {
        let error_m = (point.accuracy_m.powi(2) + self.weight.recip()).sqrt();
        match self.is_parked {
            true => parked_radius_m(error_m),
            false => MOVING_RADIUS_M.max(MOVING_ACCURACIES * error_m),
        }
    }

    fn reaches(&self, point: &Point) -> bool {
        self.centre.apart_m(point) <= self.radius_m(point)
    }

    fn add(&mut self, point: &Point, weight: f64) {
        self.weight += weight;
        self.centre = self.centre.towards(point, weight / self.weight);
    }

    fn has_as_stray(&self, point: &Point, following: &[Point]) -> bool {
        let strays = if self.is_parked { STRAYS_WHILE_PARKED } else { 1 };
        let comes_back = following.iter().take(strays).any(|next| self.reaches(next));
        let is_near = self.centre.apart_m(point) <= STRAY_M.max(2.0 * self.radius_m(point));
        is_near && (comes_back || (following.is_empty() && self.is_parked))
    }

    /// The fewer their fixes, the less sure their centres. Accurate clusters are never joined, which would cut corners.
    fn is_same_place_as(&self, other: &Self) -> bool {
        let accuracy_m = self.centre.accuracy_m.max(other.centre.accuracy_m);
        let error_of_centres_m = (self.weight.recip() + other.weight.recip()).sqrt();
        let coarseness = 1.0 - Accuracy::default().metres() / accuracy_m;
        self.centre.apart_m(&other.centre) <= coarseness * (SAME_PLACE_ACCURACIES * accuracy_m + error_of_centres_m)
    }

    fn is_as_accurate_as(&self, point: &Point) -> bool {
        point.accuracy_m <= 2.0 * self.centre.accuracy_m
    }
}

fn parked_radius_m(error_m: f64) -> f64 {
    PARKED_RADIUS_M.max(PARKED_ACCURACIES * error_m)
}

fn weight_of(point: &Point) -> f64 {
    point.accuracy_m.powi(-2)
}

fn clusters_of(run: &[Point]) -> Vec<Cluster> {
    let mut clusters: Vec<Cluster> = Vec::new();
    for (index, point) in run.iter().enumerate() {
        match clusters.last_mut() {
            Some(cluster) if cluster.reaches(point) => cluster.add(point, weight_of(point)),
            Some(cluster) if cluster.has_as_stray(point, &run[index + 1..]) => (),
            _ => clusters.push(Cluster::new(&run[index..])),
        }
    }
    clusters
}

/// A cluster that began with a wild fix is mended here, since its centre is still near the one before.
fn joined_where_close(clusters: Vec<Cluster>) -> Vec<Cluster> {
    let mut joined: Vec<Cluster> = Vec::new();
    for cluster in clusters {
        match joined.last_mut() {
            Some(last) if last.is_same_place_as(&cluster) => last.add(&cluster.centre, cluster.weight),
            _ => joined.push(cluster),
        }
    }
    joined
}

/// Two devices on one bike, one of which is a few seconds late, make a path go forward, back and forward again.
fn without_backtracks(path: &[Point]) -> Vec<Point> {
    let mut kept: Vec<Point> = Vec::with_capacity(path.len());
    for (index, point) in path.iter().enumerate() {
        let is_backtrack = match (&kept[..], path.get(index + 1)) {
            ([.., before, last], Some(next)) => {
                last.seconds_until(point) <= BACKTRACK_S
                    && turns_round(before, last, point)
                    && turns_round(last, point, next)
            }
            _ => false,
        };
        if !is_backtrack {
            kept.push(*point);
        }
    }
    kept
}

/// Whether the way turns by over 120°, by the law of cosines.
fn turns_round(before: &Point, corner: &Point, after: &Point) -> bool {
    let (in_m, out_m) = (before.apart_m(corner), corner.apart_m(after));
    before.apart_m(after).powi(2) < in_m.powi(2) + out_m.powi(2) - in_m * out_m
}
