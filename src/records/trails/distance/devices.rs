//! Tells apart the fixes of two devices that report under one id. Nothing in a fix says which sent it.
//!
//! Each step has a cost, which grows with its length and its speed. A *switch* is a place in the list where the next
//! fix is the other device's, and so follows that device's last fix and not the one just before. Dynamic programming
//! finds the switches that save the most. They are believed only where one rider could hardly have made the steps.

use super::{Point, jumps};

/// A step at this speed costs twice its length.
const EASY_MPS: f64 = 5.0;
const COST_OF_SWITCH: f64 = 40.0;
const COST_OF_NEW_DEVICE: f64 = 150.0;
/// How many long steps one device may make while the other is silent.
const LONGEST_SILENCE_STEPS: usize = 64;

/// A rider who goes somewhere and comes back the same way looks like two switches.
const FEWEST_SWITCHES: usize = 4;
const LEAST_SHARE_SAVED: f64 = 1.0 / 3.0;
/// Between fixes that are further apart in time, a rider may well have gone to and fro. It is under the common period of
/// 30 s, since two devices that take turns leave shorter gaps than either does alone.
const ABRUPT_S: f64 = 25.0;
const FEWEST_ABRUPT_SWITCHES: usize = 2;

/// A stretch in which two devices take turns, until one of them is left.
pub struct Alternation {
    pub tracks: [Vec<Point>; 2],
    pub switches: Vec<Switch>,
}

pub struct Switch {
    /// Of the fix before it.
    pub at_s: f64,
    /// How far that is from the fix after it.
    pub apart_m: f64,
}

/// The points before any second device appears, and the alternations that hold the rest.
pub fn separate(points: &[Point]) -> (&[Point], Vec<Alternation>) {
    let chosen = cheapest_switches(points);
    let by_device = chosen.chunk_by(|_, next| !next.is_new_device);
    let believed: Vec<_> = by_device.filter(|switches| is_believable(points, switches)).collect();
    // Each part ends with the point that the next begins with.
    let up_to_part = |part: usize| believed.get(part).map_or(points, |switches| &points[..=switches[0].after]);
    let alternations = believed.iter().enumerate().map(|(part, switches)| alternation(up_to_part(part + 1), switches));
    (up_to_part(0), alternations.collect())
}

/// All the points, with every switch believed. Wherever the two devices meet, their tracks may change places.
pub fn as_two_tracks(points: &[Point]) -> [Vec<Point>; 2] {
    let switches = cheapest_switches(points);
    let Some(first) = switches.first() else { return [points.to_vec(), Vec::new()] };
    let mut tracks = alternation(points, &switches).tracks;
    tracks[0].splice(..0, points[..first.after].iter().copied());
    tracks
}

/// A possible switch, as the last of the best list of switches that leads to it.
#[derive(Clone, Copy)]
struct Candidate {
    /// The index of the point before it.
    after: usize,
    /// By the whole list.
    saved: f64,
    /// The index of the candidate before it in the list.
    previous: Option<usize>,
    is_new_device: bool,
}

fn cost(from: &Point, to: &Point) -> f64 {
    let metres = from.surely_apart_m(to);
    let speed_mps = metres / from.seconds_until(to).max(1.0);
    metres * (1.0 + speed_mps / EASY_MPS)
}

fn cheapest_switches(points: &[Point]) -> Vec<Candidate> {
    let (mut candidates, mut best) = (Vec::<Candidate>::new(), None::<usize>);
    for (after, step) in points.windows(2).enumerate() {
        let cost_of_step = cost(&step[0], &step[1]);
        if cost_of_step <= COST_OF_SWITCH / 2.0 {
            continue;
        }
        let most_saved = best.map_or(0.0, |best| candidates[best].saved);
        let mut candidate =
            Candidate { after, saved: most_saved - COST_OF_NEW_DEVICE, previous: best, is_new_device: true };
        for (index, earlier) in candidates.iter().enumerate().rev().take(LONGEST_SILENCE_STEPS) {
            let saved = earlier.saved + cost_of_step - cost(&points[earlier.after], &step[1]) - COST_OF_SWITCH;
            if saved > candidate.saved {
                candidate = Candidate { after, saved, previous: Some(index), is_new_device: false };
            }
        }
        if candidate.saved > most_saved {
            best = Some(candidates.len());
        }
        candidates.push(candidate);
    }
    let newest_first = std::iter::successors(best, |&index| candidates[index].previous);
    let mut chosen: Vec<_> = newest_first.map(|index| candidates[index]).collect();
    chosen.reverse();
    chosen
}

fn is_believable(points: &[Point], switches: &[Candidate]) -> bool {
    let (first, last) = (switches[0], switches[switches.len() - 1]);
    let steps = points[first.after..=last.after + 1].windows(2);
    let cost_for_one_device: f64 = steps.map(|step| cost(&step[0], &step[1])).sum();
    let is_abrupt = |switch: &&Candidate| {
        let (from, to) = (&points[switch.after], &points[switch.after + 1]);
        from.seconds_until(to) <= ABRUPT_S || jumps::is_fast(from, to)
    };
    switches.len() >= FEWEST_SWITCHES
        && switches.iter().filter(is_abrupt).count() >= FEWEST_ABRUPT_SWITCHES
        && last.saved - first.saved >= LEAST_SHARE_SAVED * cost_for_one_device
}

/// Of the points from the first switch on.
fn alternation(points: &[Point], switches: &[Candidate]) -> Alternation {
    let fork = points[switches[0].after];
    let mut tracks = [vec![fork], Vec::new()];
    for (turn, switch) in switches.iter().enumerate() {
        let last = switches.get(turn + 1).map_or(points.len() - 1, |next| next.after);
        tracks[(turn + 1) % 2].extend(&points[switch.after + 1..=last]);
    }
    // The new device either set out from beside the other, or was somewhere else all along.
    if let [first, second, ..] = &tracks[1][..]
        && fork.surely_apart_m(first) <= 2.0 * first.apart_m(second)
    {
        tracks[1].insert(0, fork);
    }
    let switch = |candidate: &Candidate| {
        let (from, to) = (&points[candidate.after], &points[candidate.after + 1]);
        Switch { at_s: from.at_s, apart_m: from.apart_m(to) }
    };
    Alternation { tracks, switches: switches.iter().map(switch).collect() }
}
