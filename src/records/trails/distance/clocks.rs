//! Puts two devices on one bike on one clock.
//!
//! If their clocks differ, one seems to pass each place a fixed time after the other: the *skew*. Left so, the rider
//! would be paid for the first one's ride, and for the second one's while the first waits.

use std::ops::RangeInclusive;

use super::Point;

/// The skews that are tried. What is left between two of them is less than [`super::jitter`] takes out.
const SKEW_STEP_S: usize = 2;
const LONGEST_SKEW_S: usize = 1200;
/// For tracks that may have changed places. With a longer one, two trips along one street from a restaurant where a
/// tracker was left would look like one trip. A shorter one is left to [`super::jitter`].
const MIXED_UP_SKEWS_S: RangeInclusive<f64> = 12.0..=180.0;
/// The skew is judged by this many fixes of each device.
const MOST_WITNESSES: usize = 32;
const MOVING_MPS: f64 = 2.0;
/// Nothing is known of where a device was during a longer silence.
const LONGEST_SILENCE_S: f64 = 150.0;
/// A fix that is this far from the other device, beyond their accuracies, counts neither for a skew nor against it.
const UNDECIDED_M: f64 = 75.0;
/// The mean [`fit`] from which two tracks that were told apart by their places are taken to be one ride.
const LEAST_MEAN_FIT: f64 = 0.25;
/// A fix that fits both clocks, and neither better by this much, could be either device's.
const CLEARLY_BETTER_FIT: f64 = 0.2;

/// The points of several devices, in the order of the first one's clock.
pub fn merge(tracks: &[Vec<Point>]) -> Vec<Point> {
    let measured_s = span_s(tracks);
    let mut merged = Vec::new();
    for track in tracks {
        let skew_s = skew_s(&merged, track);
        merged.extend(track.iter().map(|point| point.later_by(skew_s)));
        merged = in_order_within(merged, &measured_s);
    }
    merged
}

/// The same for two tracks that may have changed places wherever they met, so that each point must show for itself
/// whether it is the leader's, which seems to pass each place first, or the follower's. `None` if they are not one ride.
pub fn merge_mixed_up(tracks: &[Vec<Point>; 2]) -> Option<Vec<Point>> {
    let skew_s = size_of_skew_s(tracks)?;
    let measured_s = span_s(tracks);
    let on_leaders_clock = |point: &Point| {
        let best_fit = |later_s| tracks.iter().filter_map(|track| fit(point, track, later_s)).reduce(f64::max);
        let [as_follower, as_leader] = [-skew_s, skew_s].map(|later_s| best_fit(later_s).unwrap_or(0.0));
        let could_be_either = as_follower.min(as_leader) > 0.0 && (as_follower - as_leader).abs() < CLEARLY_BETTER_FIT;
        // Nothing was measured that could vouch for moving one of the first points, and the move would drop it.
        let is_unproven_at_start = as_follower <= 0.0 && point.at_s - skew_s < *measured_s.start();
        let is_followers = as_follower > as_leader && !is_unproven_at_start;
        (!could_be_either).then(|| if is_followers { point.later_by(-skew_s) } else { *point })
    };
    Some(in_order_within(tracks.iter().flatten().filter_map(on_leaders_clock).collect(), &measured_s))
}

fn span_s(tracks: &[Vec<Point>]) -> RangeInclusive<f64> {
    let times_s = || tracks.iter().flatten().map(|point| point.at_s);
    times_s().fold(f64::INFINITY, f64::min)..=times_s().fold(f64::NEG_INFINITY, f64::max)
}

/// The rest have turned out to be from before the time that is being measured, or after it.
fn in_order_within(mut points: Vec<Point>, measured_s: &RangeInclusive<f64>) -> Vec<Point> {
    points.retain(|point| measured_s.contains(&point.at_s));
    points.sort_by(|a, b| a.at_s.total_cmp(&b.at_s));
    points
}

fn sizes_of_skew_s() -> impl Iterator<Item = f64> {
    (0..=LONGEST_SKEW_S).step_by(SKEW_STEP_S).map(|size_s| size_s as f64)
}

/// The first of those with the most support, if that is above `least_support`.
fn best_supported(skews_s: impl Iterator<Item = f64>, least_support: f64, support: impl Fn(f64) -> f64) -> Option<f64> {
    let (mut best_s, mut most_support) = (None, least_support);
    for skew_s in skews_s {
        let support = support(skew_s);
        if support > most_support {
            (best_s, most_support) = (Some(skew_s), support);
        }
    }
    best_s
}

/// How much to add to the times of `other`, so that it passes each place when `reference` does. It is 0 if they went
/// different ways, or did not report at the same time.
fn skew_s(reference: &[Point], other: &[Point]) -> f64 {
    let (of_reference, of_other) = (witnesses(reference, other), witnesses(other, reference));
    let support = |skew_s: f64| {
        let from_other = of_other.iter().filter_map(|witness| fit(witness, reference, skew_s));
        from_other.chain(of_reference.iter().filter_map(|witness| fit(witness, other, -skew_s))).sum()
    };
    best_supported(sizes_of_skew_s().flat_map(|size_s| [size_s, -size_s]), 0.0, support).unwrap_or(0.0)
}

/// How long after one of the two tracks the other passes each place, whichever is first.
fn size_of_skew_s([first, second]: &[Vec<Point>; 2]) -> Option<f64> {
    let witnesses_with = |track, other| witnesses(track, other).into_iter().map(move |witness| (witness, other));
    let all: Vec<_> = witnesses_with(first, second).chain(witnesses_with(second, first)).collect();
    // Where one device reports seldom, parts of the tracks are wrong, so a misfit is not held against a skew.
    let either_way = |(witness, other): &(Point, &[Point]), size_s: f64| {
        [size_s, -size_s].into_iter().filter_map(|later_s| fit(witness, other, later_s)).fold(0.0, f64::max)
    };
    let support = |size_s| all.iter().map(|witness| either_way(witness, size_s)).sum();
    let sizes_s = sizes_of_skew_s().take_while(|size_s| size_s <= MIXED_UP_SKEWS_S.end());
    let best_s = best_supported(sizes_s, LEAST_MEAN_FIT * all.len() as f64, support);
    best_s.filter(|size_s| MIXED_UP_SKEWS_S.contains(size_s))
}

/// Some fixes that were taken on the move, while the other device was reporting too. Without that, two trips to one
/// door, each with a device of its own, would look like one trip.
fn witnesses(track: &[Point], other: &[Point]) -> Vec<Point> {
    let is_moving = |step: &&[Point]| step[0].surely_apart_m(&step[1]) > MOVING_MPS * step[0].seconds_until(&step[1]);
    let moving = track.windows(2).filter(is_moving).map(|step| step[1]);
    let all: Vec<_> = moving.filter(|point| point_at(other, point.at_s).is_some()).collect();
    all.iter().step_by(all.len().div_ceil(MOST_WITNESSES).max(1)).copied().collect()
}

/// From 1 if the track was at the point's place so much later, down to -1 if it was far off. `None` if it was silent.
fn fit(point: &Point, track: &[Point], later_s: f64) -> Option<f64> {
    let then = point_at(track, point.at_s + later_s)?;
    let undecided_m = UNDECIDED_M + point.accuracy_m + then.accuracy_m;
    Some((1.0 - point.apart_m(&then) / undecided_m).max(-1.0))
}

fn point_at(track: &[Point], at_s: f64) -> Option<Point> {
    let next = track.partition_point(|point| point.at_s <= at_s);
    let (from, to) = (track.get(next.checked_sub(1)?)?, track.get(next)?);
    let step_s = from.seconds_until(to);
    (step_s <= LONGEST_SILENCE_S).then(|| from.towards(to, (at_s - from.at_s) / step_s))
}
