//! The quickest route between two points, with its shape.

use super::{
    Journey, Roads, Start,
    cost::Cost,
    dijkstra,
    direct::Direct,
    graph::Vertex,
    network::Edge,
    plane,
    snap::{Snap, Spot},
    towards::{Beginning, Towards},
};
use crate::spatial::Position;

#[derive(Debug, Clone)]
pub struct Route {
    pub seconds: f64,
    pub metres: f64,
    /// From the start itself to the end itself, so there are at least two.
    pub points: Vec<Position>,
}

impl Roads {
    /// The error is [`Journey::OffMap`] or [`Journey::NoRoute`].
    pub fn route(&self, start: &Start, end: Position) -> Result<Route, Journey> {
        let origin = self.snap(start).ok_or(Journey::OffMap)?;
        let destination = self.snap(&Start::at_rest(end, start.profile)).ok_or(Journey::OffMap)?;
        let mut towards = Towards::new(self, start.profile, &destination);
        let (cost, beginning) = towards.best_from(&origin).ok_or(Journey::NoRoute)?;

        let mut points = vec![start.position];
        match beginning {
            Beginning::Direct(Direct::OffRoad) => {}
            Beginning::Direct(Direct::OnRoad { from, to }) => {
                points.push(Position::from_e7(from.on_road));
                if from.is_before(&to) {
                    points.extend(self.bends(to.edge, from.share, to.share));
                }
                points.push(Position::from_e7(to.on_road));
            }
            Beginning::Turning(from) => {
                let (edges, last) = self.follow(start, &mut towards, from.edge, &destination);
                points.push(Position::from_e7(from.on_road));
                points.extend(self.bends(from.edge, from.share, f64::INFINITY));
                points.extend(edges.into_iter().flat_map(|edge| self.network.points(edge).map(Position::from_e7)));
                points.extend(self.bends(last.edge, -1.0, last.share));
                points.push(Position::from_e7(last.on_road));
            }
        }
        points.push(end);
        points.dedup_by_key(|point| point.to_e7());
        points.resize(points.len().max(2), end);
        Ok(Route { seconds: cost.seconds(), metres: cost.metres(), points })
    }

    /// The whole edges that come after `edge`, and the spot where the route ends. At each junction it takes the turn
    /// that accounts for the label, so a hierarchy need not remember what its shortcuts stand for.
    fn follow(&self, start: &Start, towards: &mut Towards, mut edge: Edge, destination: &Snap) -> (Vec<Edge>, Spot) {
        let graph = &self.graphs[start.profile];
        let (mut edges, mut vertex) = (Vec::new(), edge);
        loop {
            let here = (vertex, towards.label(vertex));
            let is_last = |spot: &&Spot| dijkstra::turns_onto(graph, spot).any(|before| before == here);
            if let Some(last) = destination.spots.iter().find(is_last) {
                return (edges, *last);
            }
            let is_next =
                |next: Vertex, label: Cost| graph.before(next, graph.cost(next) + label).any(|turn| turn == here);
            let follows = |next: Vertex| graph.before(next, Cost::ZERO).any(|(before, _)| before == here.0);
            let exits = self.network.leaving.get(self.network.end(edge)).iter();
            (edge, vertex) = exits
                .flat_map(|&exit| graph.vertices_of(exit).map(move |next| (exit, next)))
                .find(|&(_, next)| follows(next) && is_next(next, towards.label(next)))
                .expect("a finite label is the cost of some turn");
            edges.push(edge);
        }
    }

    /// An edge's points that lie strictly between two shares of its length.
    fn bends(&self, edge: Edge, from_share: f64, to_share: f64) -> Vec<Position> {
        let length_m = f64::from(self.network.segment(edge).length_m).max(f64::MIN_POSITIVE);
        let (mut bends, mut previous, mut behind_m) = (Vec::new(), None, 0.0);
        for point in self.network.points(edge) {
            behind_m += previous.replace(point).map_or(0.0, |previous| plane::piece_m(previous, point));
            if from_share < behind_m / length_m && behind_m / length_m < to_share {
                bends.push(Position::from_e7(point));
            }
        }
        bends
    }
}
