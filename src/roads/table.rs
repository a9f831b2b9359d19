//! Many journeys at once.

use super::{Journey, PerProfile, Profile, Roads, Start, dijkstra, hierarchy::Ascent, snap::Snap, towards::Towards};
use crate::spatial::Position;

/// A start with this many destinations is worth searching upwards from, once for them all.
const DESTINATIONS_FOR_ASCENT: usize = 10;

struct Origin {
    snap: Snap,
    ascent: Option<Ascent>,
}

impl Roads {
    /// A journey for each pair of an index into `starts` and an index into `ends`.
    pub fn journeys(&self, starts: &[Start], ends: &[Position], pairs: &[(usize, usize)]) -> Vec<Journey> {
        let mut destinations = vec![0; starts.len()];
        let mut by_end = vec![PerProfile::<Vec<usize>>::default(); ends.len()];
        for (pair, &(start, end)) in pairs.iter().enumerate() {
            destinations[start] += 1;
            by_end[end][starts[start].profile].push(pair);
        }
        let origins: Vec<_> = starts.iter().zip(destinations).map(|(start, count)| self.origin(start, count)).collect();

        let mut journeys = vec![Journey::OffMap; pairs.len()];
        for (&end, wanted) in ends.iter().zip(&by_end) {
            for profile in Profile::ALL.into_iter().filter(|&profile| !wanted[profile].is_empty()) {
                let Some(destination) = self.snap(&Start::at_rest(end, profile)) else { continue };
                let mut towards = Towards::new(self, profile, &destination);
                for &pair in &wanted[profile] {
                    if let Some(Origin { snap, ascent }) = &origins[pairs[pair].0] {
                        journeys[pair] = towards.cost_from(snap, ascent.as_ref()).into();
                    }
                }
            }
        }
        journeys
    }

    /// `None` if it is off the map, or not needed.
    fn origin(&self, start: &Start, destinations: usize) -> Option<Origin> {
        let snap = (destinations > 0).then(|| self.snap(start))??;
        let graph = &self.graphs[start.profile];
        let departures = snap.spots.iter().map(|spot| (spot.edge, dijkstra::departure(graph, spot)));
        let hierarchy = self.hierarchies[start.profile].get().filter(|_| destinations >= DESTINATIONS_FOR_ASCENT);
        let ascent = hierarchy.map(|hierarchy| hierarchy.ascent(&mut self.labels.take(), departures));
        Some(Origin { snap, ascent })
    }
}
