//! One profile's view of the network.

use foldhash::HashMap;

use super::{
    Profile,
    components::{self, Components},
    cost::Cost,
    lists::Lists,
    network::{Edge, Network, Restrictions},
    turns::Turns,
};

/// A part of the map with fewer edges than this, which cannot be both reached and left, is an island: a car park drawn
/// with no entrance, or a motorway that runs off the extract. The largest part of each file never is.
const SMALLEST_PART: u32 = 1000;
const KMH_PER_MPS: f64 = 3.6;

#[derive(Clone, Copy)]
pub struct Turn {
    pub from: Edge,
    pub delay_ms: u32,
}

pub struct Graph {
    /// By edge; infinite where it is closed, or on an island.
    costs: Vec<Cost>,
    /// By the edge that they lead onto.
    turns: Lists<Turn>,
    /// Nothing travels faster, on the road or off it.
    pub top_mps: f64,
}

impl Graph {
    pub fn new(network: &Network, restrictions: &Restrictions, profile: Profile) -> Self {
        let edges = 0..network.edge_count();
        let speed_mps =
            |edge: Edge| f64::from(network.segment(edge).road.speeds[profile][edge as usize % 2]) / KMH_PER_MPS;
        let cost_of = |edge| {
            let length_m = f64::from(network.segment(edge).length_m);
            // No edge is free, or a route could circle for ever between two nodes drawn on one spot.
            let riding = || Cost::new(length_m / speed_mps(edge), length_m) + Cost::delay_ms(1);
            if speed_mps(edge) > 0.0 { riding() } else { Cost::INFINITE }
        };
        let mut costs: Vec<_> = edges.clone().map(cost_of).collect();

        let allowed = Turns::new(network, restrictions, profile, &costs);
        let mut onward = Lists::default();
        edges.clone().for_each(|edge| onward.push(allowed.after(edge)));

        let parts = components::strongly_connected(&onward);
        let is_island = find_islands(network, &parts);
        let mut turns = Vec::new();
        for from in edges.clone() {
            if is_island[parts.of[from as usize] as usize] {
                costs[from as usize] = Cost::INFINITE;
                continue;
            }
            let inside = onward.get(from).iter().filter(|(to, _)| parts.of[*to as usize] == parts.of[from as usize]);
            turns.extend(inside.map(|&(to, delay_ms)| (to, Turn { from, delay_ms })));
        }
        let top_mps = edges.map(speed_mps).fold(profile.line_mps(), f64::max);
        Self { turns: Lists::grouped(network.edge_count(), turns), costs, top_mps }
    }

    pub fn edge_count(&self) -> u32 {
        self.turns.count()
    }

    pub fn cost(&self, edge: Edge) -> Cost {
        self.costs[edge as usize]
    }

    /// The edges that lead onto one, each with the cost from its end to where `onward` has been spent on this one.
    pub fn before(&self, edge: Edge, onward: Cost) -> impl Iterator<Item = (Edge, Cost)> {
        self.turns.get(edge).iter().map(move |turn| (turn.from, onward + Cost::delay_ms(turn.delay_ms)))
    }
}

/// By part.
fn find_islands(network: &Network, parts: &Components) -> Vec<bool> {
    let edges = || parts.of.iter().zip(0..).map(|(&part, edge)| (part as usize, network.segment(edge).file));
    let mut largest_by_file = HashMap::<u16, u32>::default();
    for (part, file) in edges() {
        let largest = largest_by_file.entry(file).or_default();
        *largest = parts.sizes[part].max(*largest);
    }
    let mut is_island = vec![true; parts.sizes.len()];
    for (part, file) in edges() {
        // An edge that is a part by itself leads nowhere, however small the map.
        is_island[part] &= parts.sizes[part] < largest_by_file[&file].clamp(2, SMALLEST_PART);
    }
    is_island
}
