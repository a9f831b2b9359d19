//! The quickest riders so far.

use crate::roads::Journey;

pub struct Shortlist {
    limit: usize,
    /// Quickest first.
    entries: Vec<(usize, f64, Journey)>,
}

impl Shortlist {
    pub fn new(limit: usize) -> Self {
        Self { limit, entries: Vec::new() }
    }

    /// A rider who takes longer has no place.
    pub fn time_to_beat_s(&self) -> f64 {
        self.entries.get(self.limit - 1).map_or(f64::INFINITY, |(_, seconds, _)| *seconds)
    }

    pub fn free_places(&self) -> usize {
        self.limit - self.entries.len()
    }

    /// A rider may be entered again, and keeps its best journey.
    pub fn enter(&mut self, rider: usize, seconds: f64, journey: Journey) {
        if seconds > self.time_to_beat_s() {
            return;
        }
        let metres = |journey| if let Journey::ByRoad { metres, .. } = journey { metres } else { 0.0 };
        if let Some(place) = self.entries.iter().position(|(own, ..)| *own == rider) {
            let (_, earlier_s, earlier) = self.entries[place];
            if (earlier_s, metres(earlier)) <= (seconds, metres(journey)) {
                return;
            }
            self.entries.remove(place);
        }
        let place = self.entries.partition_point(|&(other, other_s, _)| (other_s, other) < (seconds, rider));
        self.entries.insert(place, (rider, seconds, journey));
        self.entries.truncate(self.limit);
    }

    pub fn into_ranking(self) -> Vec<(usize, f64, Journey)> {
        self.entries
    }
}
