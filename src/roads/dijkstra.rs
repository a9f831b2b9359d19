//! A search outwards from a destination, against the traffic, which goes only as far as it is asked to.

use super::{
    cost::Cost,
    graph::{Graph, Vertex},
    labels::PooledLabels,
    snap::{Snap, Spot},
};

/// A vertex's label is the cost from the end of its edge to the destination.
pub struct Dijkstra<'a> {
    graph: &'a Graph,
    labels: PooledLabels<'a>,
}

/// The vertices that lead onto a destination's edges, with their labels.
pub fn last_turns(graph: &Graph, destination: &Snap) -> impl Iterator<Item = (Vertex, Cost)> {
    destination.spots.iter().flat_map(|spot| turns_onto(graph, spot))
}

/// The same for one spot.
pub fn turns_onto(graph: &Graph, spot: &Spot) -> impl Iterator<Item = (Vertex, Cost)> {
    let onward = arrival(graph, spot);
    graph.vertices_of(spot.edge).flat_map(move |vertex| graph.before(vertex, onward))
}

/// From the start of the spot's edge to the position.
fn arrival(graph: &Graph, spot: &Spot) -> Cost {
    graph.cost(spot.edge).share(spot.share) + spot.access
}

/// From the position to the end of the spot's edge.
pub fn departure(graph: &Graph, spot: &Spot) -> Cost {
    spot.access + graph.cost(spot.edge).share(1.0 - spot.share)
}

impl<'a> Dijkstra<'a> {
    pub fn new(graph: &'a Graph, mut labels: PooledLabels<'a>, destination: &Snap) -> Self {
        last_turns(graph, destination).for_each(|(vertex, cost)| labels.offer(vertex, cost));
        Self { graph, labels }
    }

    /// No vertex that has yet to be settled has a lower label.
    pub fn frontier(&self) -> Cost {
        self.labels.frontier()
    }

    /// Settles one more vertex.
    pub fn step(&mut self) -> Option<(Vertex, Cost)> {
        let (vertex, label) = self.labels.settle()?;
        for (previous, cost) in self.graph.before(vertex, label + self.graph.cost(vertex)) {
            self.labels.offer(previous, cost);
        }
        Some((vertex, label))
    }

    /// `None` if the search has yet to reach the vertex, or may still find a better way to it.
    pub fn final_label(&self, vertex: Vertex) -> Option<Cost> {
        Some(self.labels.get(vertex)).filter(|label| label.is_finite() && *label <= self.frontier())
    }

    /// Infinite if no road leads from the vertex to the destination.
    pub fn label(&mut self, vertex: Vertex) -> Cost {
        while self.frontier() < self.labels.get(vertex) {
            self.step();
        }
        self.labels.get(vertex)
    }
}
