//! The quickest route between two points, with its shape.

use super::{
    Journey, Roads, Start,
    cost::Cost,
    dijkstra,
    network::Edge,
    plane,
    snap::{Snap, Spot},
    towards::Towards,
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
        let best = towards.best_from(&origin).ok_or(Journey::NoRoute)?;

        let mut points = vec![start.position, Position::from_e7(best.from.on_road)];
        let last = if let Some(ahead) = best.ahead {
            points.extend(self.bends(ahead.edge, best.from.share, ahead.share));
            ahead
        } else {
            let (edges, last) = self.follow(start, &mut towards, best.from.edge, &destination);
            points.extend(self.bends(best.from.edge, best.from.share, f64::INFINITY));
            points.extend(edges.into_iter().flat_map(|edge| self.network.points(edge).map(Position::from_e7)));
            points.extend(self.bends(last.edge, -1.0, last.share));
            last
        };
        points.extend([Position::from_e7(last.on_road), end]);
        points.dedup_by_key(|point| point.to_e7());
        points.resize(points.len().max(2), end);
        Ok(Route { seconds: best.cost.seconds(), metres: best.cost.metres(), points })
    }

    /// The whole edges that come after `edge`, and the spot where the route ends. At each junction it takes the turn
    /// that accounts for the label, so a hierarchy need not remember what its shortcuts stand for.
    fn follow(&self, start: &Start, towards: &mut Towards, mut edge: Edge, destination: &Snap) -> (Vec<Edge>, Spot) {
        let graph = &self.graphs[start.profile];
        let mut edges = Vec::new();
        loop {
            let here = (edge, towards.label(edge));
            let is_next = |next: Edge, onward: Cost| graph.before(next, onward).any(|before| before == here);
            if let Some(last) = destination.spots.iter().find(|spot| is_next(spot.edge, dijkstra::arrival(graph, spot)))
            {
                return (edges, *last);
            }
            let exits = self.network.leaving.get(self.network.end(edge)).iter().copied();
            let mut open_exits = exits.filter(|&next| graph.cost(next).is_finite());
            edge = open_exits
                .find(|&next| is_next(next, graph.cost(next) + towards.label(next)))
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
