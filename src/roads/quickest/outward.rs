//! One profile's search outwards from a point.

use super::{RankQuery, Timing, shortlist::Shortlist, waiting::Waiting, with_margin_m};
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
const STEPS_BEFORE_HIERARCHY: f64 = 2_000.0;
/// This many more of the nearest riders than are wanted are timed first.
const SPARE_RIDERS: usize = 10;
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
    /// The seconds that were last asked about, and their reach in metres.
    last_reach: Option<(f64, f64)>,
}

impl<'a> Outward<'a> {
    pub fn new(roads: &'a Roads, query: &'a RankQuery, profile: Profile) -> Self {
        let graph = &roads.graphs[profile];
        let search = roads.snap(&Start::at_rest(query.point, profile)).map(|destination| {
            let search = Dijkstra::new(graph, roads.labels.take(), &destination);
            (destination, search)
        });
        let timing = query.timings[profile];
        Self { roads, query, profile, graph, timing, search, settled: Vec::new(), last_reach: None }
    }

    pub fn is_on_map(&self) -> bool {
        self.search.is_some()
    }

    /// Enters those of the riders who could make the shortlist. They are indexes into the query's.
    pub fn run(&mut self, riders: &[usize], shortlist: &mut Shortlist) {
        // Finding a rider's road is costly, and the times of the nearest few rule out most of the rest.
        let (nearest, rest) = riders.split_at(riders.len().min(self.query.limit + SPARE_RIDERS));
        let origins = self.origins_within(f64::INFINITY, nearest, shortlist);
        if !self.spread(&origins, shortlist) {
            return self.time_by_hierarchy(origins, rest, shortlist);
        }
        if rest.is_empty() {
            return;
        }
        let reach_m = self.reach_m(shortlist.time_to_beat_s()).unwrap_or(f64::INFINITY);
        let origins = self.origins_within(reach_m, rest, shortlist);
        if !self.spread(&origins, shortlist) {
            self.time_by_hierarchy(origins, &[], shortlist);
        }
    }

    /// Where those of the riders who could make the shortlist join the roads. One who is off the map is entered at once.
    fn origins_within(&self, reach_m: f64, riders: &[usize], shortlist: &mut Shortlist) -> Vec<(usize, Snap)> {
        let mut origins = Vec::new();
        for &rider in riders {
            let (start, distance_m) = &self.query.riders[rider];
            if *distance_m <= with_margin_m(reach_m) && self.could_place(rider, shortlist) {
                match self.search.as_ref().and_then(|_| self.roads.snap(start)) {
                    Some(origin) => origins.push((rider, origin)),
                    None => shortlist.enter(rider, distance_m / self.timing.line_mps, Journey::OffMap),
                }
            }
        }
        origins
    }

    /// Whether it could at top speed.
    fn could_place(&self, rider: usize, shortlist: &Shortlist) -> bool {
        let (_, distance_m) = self.query.riders[rider];
        distance_m <= with_margin_m(shortlist.time_to_beat_s() * self.roads.top_mps(self.profile, self.timing))
    }

    fn time_by_hierarchy(&self, origins: Vec<(usize, Snap)>, farther_riders: &[usize], shortlist: &mut Shortlist) {
        let Some((destination, _)) = &self.search else { return };
        let mut towards = Towards::new(self.roads, self.profile, destination);
        let mut enter_all = |origins: Vec<(usize, Snap)>, shortlist: &mut Shortlist| {
            for (rider, origin) in origins {
                if self.could_place(rider, shortlist)
                    && let Some((cost, _)) = towards.best_from(&origin)
                {
                    shortlist.enter(rider, cost.seconds() * self.timing.road_factor, cost.into());
                }
            }
        };
        enter_all(origins, shortlist);
        enter_all(self.origins_within(f64::INFINITY, farther_riders, shortlist), shortlist);
    }

    /// Searches until no rider who is left could make the shortlist. Returns false if it stopped for the hierarchy to take over.
    fn spread(&mut self, origins: &[(usize, Snap)], shortlist: &mut Shortlist) -> bool {
        let Some((destination, search)) = &mut self.search else { return true };
        let seconds = |cost: Cost| cost.seconds() * self.timing.road_factor;
        let mut waiting = Waiting::with_capacity(2 * origins.len());
        for (rider, origin) in origins {
            for from in &origin.spots {
                match search.final_label(from.edge).map(|label| dijkstra::departure(self.graph, from) + label) {
                    Some(cost) => shortlist.enter(*rider, seconds(cost), cost.into()),
                    None => waiting.add(*rider, from),
                }
            }
            if let Some((cost, _)) = direct::between(self.graph, self.profile, origin, destination) {
                shortlist.enter(*rider, seconds(cost), cost.into());
            }
        }
        let is_prepared = self.roads.is_prepared(self.profile);
        let last_wanted = origins.iter().take(shortlist.free_places()).next_back();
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
    pub fn reach_m(&mut self, seconds: f64) -> Option<f64> {
        if self.last_reach.is_none_or(|(last_s, _)| last_s.total_cmp(&seconds).is_ne()) {
            self.last_reach = Some((seconds, self.find_reach_m(seconds)?));
        }
        self.last_reach.map(|(_, reach_m)| reach_m)
    }

    fn find_reach_m(&mut self, seconds: f64) -> Option<f64> {
        if seconds.is_infinite() {
            return None;
        }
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
