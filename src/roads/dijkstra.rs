//! A search outwards from a destination, against the traffic, which goes only as far as it is asked to.

use super::{
    cost::Cost,
    graph::Graph,
    labels::PooledLabels,
    network::Edge,
    snap::{Snap, Spot},
};

/// An edge's label is the cost from its end to the destination.
pub struct Dijkstra<'a> {
    graph: &'a Graph,
    labels: PooledLabels<'a>,
}

/// The edges that lead onto a destination's own, with their labels.
pub fn last_turns(graph: &Graph, destination: &Snap) -> impl Iterator<Item = (Edge, Cost)> {
    destination.spots.iter().flat_map(|spot| graph.before(spot.edge, arrival(graph, spot)))
}

/// From the start of the spot's edge to the position.
pub fn arrival(graph: &Graph, spot: &Spot) -> Cost {
    graph.cost(spot.edge).share(spot.share) + spot.access
}

/// From the position to the end of the spot's edge.
pub fn departure(graph: &Graph, spot: &Spot) -> Cost {
    spot.access + graph.cost(spot.edge).share(1.0 - spot.share)
}

/// From one position to another that lies ahead on the same edge.
pub fn along_one_edge(graph: &Graph, from: &Spot, to: &Spot) -> Option<Cost> {
    let is_ahead = from.edge == to.edge && from.share <= to.share;
    is_ahead.then(|| from.access + graph.cost(from.edge).share(to.share - from.share) + to.access)
}

impl<'a> Dijkstra<'a> {
    pub fn new(graph: &'a Graph, mut labels: PooledLabels<'a>, destination: &Snap) -> Self {
        last_turns(graph, destination).for_each(|(edge, cost)| labels.offer(edge, cost));
        Self { graph, labels }
    }

    /// No edge that has yet to be settled has a lower label.
    pub fn frontier(&self) -> Cost {
        self.labels.frontier()
    }

    /// Settles one more edge.
    pub fn step(&mut self) -> Option<(Edge, Cost)> {
        let (edge, label) = self.labels.settle()?;
        for (previous, cost) in self.graph.before(edge, label + self.graph.cost(edge)) {
            self.labels.offer(previous, cost);
        }
        Some((edge, label))
    }

    /// Infinite if no road leads from the edge to the destination.
    pub fn label(&mut self, edge: Edge) -> Cost {
        while self.frontier() < self.labels.get(edge) {
            self.step();
        }
        self.labels.get(edge)
    }
}
