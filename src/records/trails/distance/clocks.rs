//! Puts two devices on one bike on one clock.
//!
//! If their clocks differ, one seems to pass each place a fixed time after the other: the *skew*. Left so, the rider
//! would be paid for the first one's ride, and for the second one's while the first waits.

use super::Point;

/// The skews that are tried, each way. What is left between two of them is less than [`super::jitter`] takes out.
const SKEW_STEP_S: usize = 2;
const LONGEST_SKEW_S: usize = 1200;
/// The skew is judged by this many fixes of each device.
const MOST_WITNESSES: usize = 32;
const MOVING_MPS: f64 = 2.0;
/// Nothing is known of where a device was during a longer silence.
const LONGEST_SILENCE_S: f64 = 150.0;
/// A fix that is this far from the other device, beyond their accuracies, counts neither for a skew nor against it.
const UNDECIDED_M: f64 = 75.0;

/// The points of all the tracks, in the order of the first one's clock.
pub fn merge(tracks: &[Vec<Point>]) -> Vec<Point> {
    let times_s = || tracks.iter().flatten().map(|point| point.at_s);
    let measured_s = times_s().fold(f64::INFINITY, f64::min)..=times_s().fold(f64::NEG_INFINITY, f64::max);
    let mut merged = Vec::new();
    for track in tracks {
        let skew_s = skew_s(&merged, track);
        let moved = track.iter().map(|point| Point { at_s: point.at_s + skew_s, ..*point });
        // The rest turn out to be from before the time that is being measured, or after it.
        merged.extend(moved.filter(|point| measured_s.contains(&point.at_s)));
        merged.sort_by(|a, b| a.at_s.total_cmp(&b.at_s));
    }
    merged
}

/// How much to add to the times of `other`, so that it passes each place when `reference` does. It is 0 if they went
/// different ways, or did not report at the same time.
fn skew_s(reference: &[Point], other: &[Point]) -> f64 {
    let (of_reference, of_other) = (witnesses(reference, other), witnesses(other, reference));
    let support = |skew_s: f64| support_of(&of_other, reference, skew_s) + support_of(&of_reference, other, -skew_s);
    let (mut best_s, mut most_support) = (0.0, support(0.0).max(0.0));
    for size_s in (SKEW_STEP_S..=LONGEST_SKEW_S).step_by(SKEW_STEP_S) {
        for skew_s in [size_s as f64, -(size_s as f64)] {
            let support = support(skew_s);
            if support > most_support {
                (best_s, most_support) = (skew_s, support);
            }
        }
    }
    best_s
}

/// Some fixes that were taken on the move, while the other device was reporting too. Without that, two trips to one
/// door, each with a device of its own, would look like one trip.
fn witnesses(track: &[Point], other: &[Point]) -> Vec<Point> {
    let is_moving = |step: &&[Point]| step[0].surely_apart_m(&step[1]) > MOVING_MPS * step[0].seconds_until(&step[1]);
    let moving = track.windows(2).filter(is_moving).map(|step| step[1]);
    let all: Vec<_> = moving.filter(|point| point_at(other, point.at_s).is_some()).collect();
    all.iter().step_by(all.len().div_ceil(MOST_WITNESSES).max(1)).copied().collect()
}

/// Each witness adds 1 if the track was at its place so much later, and takes away up to 1 if it was elsewhere.
fn support_of(witnesses: &[Point], track: &[Point], later_s: f64) -> f64 {
    let support = |witness: &Point| {
        let then = point_at(track, witness.at_s + later_s)?;
        let undecided_m = UNDECIDED_M + witness.accuracy_m + then.accuracy_m;
        Some((1.0 - witness.apart_m(&then) / undecided_m).max(-1.0))
    };
    witnesses.iter().filter_map(support).sum()
}

fn point_at(track: &[Point], at_s: f64) -> Option<Point> {
    let next = track.partition_point(|point| point.at_s <= at_s);
    let (from, to) = (track.get(next.checked_sub(1)?)?, track.get(next)?);
    let step_s = from.seconds_until(to);
    (step_s <= LONGEST_SILENCE_S).then(|| from.towards(to, (at_s - from.at_s) / step_s))
}
