//! One profile's view of the network.
//!
//! Its vertices are edges and its arcs are turns. Where what may follow an edge depends on how it was reached, the edge
//! has further vertices: see [`paths`] and [`local`].

mod components;
mod islands;
mod local;
mod paths;
mod turns;

use self::turns::Turns;
use super::{
    Profile,
    cost::Cost,
    lists::Lists,
    network::{Edge, Network},
    restrictions::Restrictions,
};

/// An edge's own number is the vertex of one who starts on it. Any further vertices come after all of those.
pub type Vertex = u32;

#[derive(Clone, Copy)]
struct Turn {
    from: Vertex,
    to: Vertex,
    delay_ms: u32,
}

/// A graph that is being built.
struct Draft {
    /// By vertex.
    edges: Vec<Edge>,
    turns: Vec<Turn>,
}

impl Draft {
    fn vertex_count(&self) -> u32 {
        self.edges.len() as u32
    }

    fn add_vertex(&mut self, edge: Edge) -> Vertex {
        self.edges.push(edge);
        self.vertex_count() - 1
    }
}

#[derive(Clone, Copy)]
struct Approach {
    from: Vertex,
    delay_ms: u32,
}

pub struct Graph {
    /// By vertex; infinite where it is closed, or cut off.
    costs: Vec<Cost>,
    /// By the vertex that they lead onto.
    approaches: Lists<Approach>,
    /// The further vertices, by edge.
    copies: Lists<Vertex>,
    /// Nothing travels faster, on the road or off it.
    pub top_mps: f64,
}

impl Graph {
    pub fn new(network: &Network, restrictions: &Restrictions, profile: Profile) -> Self {
        let edges = 0..network.edge_count();
        let allowed = Turns::new(network, restrictions, profile);
        let mut draft = Draft { edges: edges.clone().collect(), turns: Vec::new() };
        edges.clone().for_each(|edge| allowed.add_after(edge, &mut draft.turns));
        paths::restrict(&mut draft, &restrictions.along_paths, profile);
        let parts = islands::keep_connected(&mut draft, network);
        local::bar_through_traffic(&mut draft, &parts, network, profile);

        let cost_of = |&edge: &Edge| {
            let length_m = f64::from(network.segment(edge).length_m);
            // No edge is free, or a route could circle for ever between two nodes drawn on one spot.
            let riding = |_| Cost::new(length_m / network.speed_mps(edge, profile), length_m) + Cost::delay_ms(1);
            parts[edge as usize].map_or(Cost::INFINITE, riding)
        };
        let approaches = draft.turns.iter().map(|&Turn { from, to, delay_ms }| (to, Approach { from, delay_ms }));
        let copies = (edges.end..draft.vertex_count()).map(|vertex| (draft.edges[vertex as usize], vertex));
        let kept = edges.filter(|&edge| parts[edge as usize].is_some());
        Self {
            costs: draft.edges.iter().map(cost_of).collect(),
            approaches: Lists::grouped(draft.vertex_count(), approaches),
            copies: Lists::grouped(network.edge_count(), copies),
            top_mps: kept.map(|edge| network.speed_mps(edge, profile)).fold(profile.line_mps(), f64::max),
        }
    }

    pub fn vertex_count(&self) -> u32 {
        self.approaches.count()
    }

    pub fn vertices_of(&self, edge: Edge) -> impl Iterator<Item = Vertex> + Clone {
        [edge].into_iter().chain(self.copies.get(edge).iter().copied())
    }

    /// The edge, if this is the vertex of one who starts on it.
    pub fn starting_edge(&self, vertex: Vertex) -> Option<Edge> {
        (vertex < self.copies.count()).then_some(vertex)
    }

    pub fn cost(&self, vertex: Vertex) -> Cost {
        self.costs[vertex as usize]
    }

    /// The vertices that lead onto one, each with the cost from its end to where `onward` has been spent on this one.
    pub fn before(&self, vertex: Vertex, onward: Cost) -> impl Iterator<Item = (Vertex, Cost)> + Clone {
        self.approaches.get(vertex).iter().map(move |turn| (turn.from, onward + Cost::delay_ms(turn.delay_ms)))
    }
}
