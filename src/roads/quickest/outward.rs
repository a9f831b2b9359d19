//! One profile's search outwards from a point.

use super::{REACH_MARGIN, REACH_MARGIN_M, RankQuery, Timing, shortlist::Shortlist, waiting::Waiting};
use crate::roads::{
    Journey, Profile, Roads, Start,
    cost::Cost,
    dijkstra::{self, Dijkstra},
    direct,
    graph::{Graph, Vertex},
    network::Edge,
    plane::Plane,
    snap::Snap,
    towards::Towards,
};

/// If it looks as if more edges than this lie nearer than the riders wanted, the hierarchy times them sooner.
const STEPS_BEFORE_HIERARCHY: f64 = 800.0;
/// So many edges show how dense the roads are.
const STEPS_TO_JUDGE_BY: usize = 32;
/// Past this many edges, the reach is judged by top speed alone.
const STEPS_FOR_REACH: usize = 20_000;

pub struct Outward<'a> {
    roads: &'a Roads,
    query: &'a RankQuery,
    pub profile: Profile,
    graph: &'a Graph,
    timing: Timing,
    /// `None` if the point is off this profile's map.
    search: Option<(Snap, Dijkstra<'a>)>,
    settled: Vec<(Vertex, Cost)>,
}

impl<'a> Outward<'a> {
    pub fn new(roads: &'a Roads, query: &'a RankQuery, profile: Profile) -> Self {
        let graph = &roads.graphs[profile];
        let search = roads.snap(&Start::at_rest(query.point, profile)).map(|destination| {
            let search = Dijkstra::new(graph, roads.labels.take(), &destination);
            (destination, search)
        });
        Self { roads, query, profile, graph, timing: query.timings[profile], search, settled: Vec::new() }
    }

    pub fn is_on_map(&self) -> bool {
        self.search.is_some()
    }

    /// Enters those of the riders who could make the shortlist. They are indexes into the query's.
    pub fn run(&mut self, riders: &[usize], shortlist: &mut Shortlist) {
        let top_mps = self.roads.top_mps(self.profile, self.timing);
        let could_place = |distance_m: f64, shortlist: &Shortlist| {
            distance_m <= shortlist.time_to_beat_s() * top_mps * REACH_MARGIN + REACH_MARGIN_M
        };
        let mut origins = Vec::new();
        for &rider in riders {
            let (start, distance_m) = &self.query.riders[rider];
            if could_place(*distance_m, shortlist) {
                match self.search.as_ref().and_then(|_| self.roads.snap(start)) {
                    Some(origin) => origins.push((rider, origin)),
                    None => shortlist.enter(rider, distance_m / self.timing.line_mps, Journey::OffMap),
                }
            }
        }
        if self.spread(&origins, shortlist) {
            return;
        }
        let Some((destination, _)) = &self.search else { return };
        let mut towards = Towards::new(self.roads, self.profile, destination);
        for (rider, origin) in &origins {
            if could_place(self.query.riders[*rider].1, shortlist)
                && let Some((cost, _)) = towards.best_from(origin)
            {
                shortlist.enter(*rider, cost.seconds() * self.timing.road_factor, cost.into());
            }
        }
    }

    /// Searches until no rider who is left could make the shortlist. Returns false if it stopped for the hierarchy to take over.
    fn spread(&mut self, origins: &[(usize, Snap)], shortlist: &mut Shortlist) -> bool {
        let Some((destination, search)) = &mut self.search else { return true };
        let seconds = |cost: Cost| cost.seconds() * self.timing.road_factor;
        let mut waiting = Waiting::with_capacity(2 * origins.len());
        for (rider, origin) in origins {
            origin.spots.iter().for_each(|from| waiting.add(*rider, from));
            if let Some((cost, _)) = direct::between(self.graph, self.profile, origin, destination) {
                shortlist.enter(*rider, seconds(cost), cost.into());
            }
        }
        let is_prepared = self.roads.is_prepared(self.profile);
        let last_wanted = origins.get(self.query.limit - 1).or(origins.last());
        let wanted_m = last_wanted.map_or(0.0, |(rider, _)| self.query.riders[*rider].1);
        while !waiting.is_empty() && seconds(search.frontier()) <= shortlist.time_to_beat_s() {
            let steps = self.settled.len();
            // The edges within a distance grow with its square.
            let steps_needed = steps as f64 * (wanted_m / search.frontier().metres()).max(1.0).powi(2);
            if is_prepared && steps >= STEPS_TO_JUDGE_BY && steps_needed > STEPS_BEFORE_HIERARCHY {
                return false;
            }
            let Some((vertex, label)) = search.step() else { break };
            self.settled.push((vertex, label));
            waiting.take(vertex, |rider, from| {
                let cost = dijkstra::departure(self.graph, from) + label;
                shortlist.enter(rider, seconds(cost), cost.into());
            });
        }
        true
    }

    /// The farthest that a rider could be from the point and arrive within `seconds`. `None` if it is costly to tell.
    pub fn reach_m(mut self, seconds: f64) -> Option<f64> {
        let off_map_m = seconds * self.timing.line_mps;
        let Some((destination, search)) = &mut self.search else { return Some(off_map_m) };
        let budget_s = seconds / self.timing.road_factor;
        while search.frontier().seconds() <= budget_s {
            if self.settled.len() >= STEPS_FOR_REACH {
                return None;
            }
            let Some(step) = search.step() else { break };
            self.settled.push(step);
        }

        // With time to spare at a point of an edge, a rider could be back along the edge, and then off to one side.
        let off_road_mps = self.profile.line_mps();
        let beyond_m = |edge: Edge, share: f64, spare_s: f64| {
            let cost = self.graph.cost(edge);
            let riding_s = spare_s.min(cost.seconds() * share);
            let by_road_m = cost.metres() * riding_s / cost.seconds() + (spare_s - riding_s) * off_road_mps;
            by_road_m.max(spare_s * off_road_mps)
        };
        let (network, plane) = (&self.roads.network, Plane::around(self.query.point));
        let on_last_edges = destination.spots.iter().map(|spot| {
            spot.access.metres() + beyond_m(spot.edge, spot.share, (budget_s - spot.access.seconds()).max(0.0))
        });
        let on_settled = self.settled.iter().filter_map(|&(vertex, label)| {
            let edge = self.graph.starting_edge(vertex).filter(|_| label.seconds() <= budget_s)?;
            let end = network.junctions[network.end(edge) as usize].point;
            Some(plane.distance_m(end) + beyond_m(edge, 1.0, budget_s - label.seconds()))
        });
        Some(on_last_edges.chain(on_settled).fold(off_map_m, f64::max))
    }
}
