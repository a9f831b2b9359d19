//! Ranks the edges by nested dissection: the few that divide the map in two come last, and each half is ranked likewise.
//!
//! It looks only at the shape of the network, so all profiles share it. Each cut is found by inertial flow: the
//! smallest set of roads that parts the junctions at one end of the map from those at the other.

mod flow;

use self::flow::Flow;
use crate::roads::{
    lists::Lists,
    network::{Edge, Network, reverse},
    plane::Plane,
};

/// The directions along which a cell may be divided, as east and north.
const AXES: [[f32; 2]; 4] = [[1.0, 0.0], [0.0, 1.0], [1.0, 1.0], [1.0, -1.0]];
/// How much of a cell lies at each of its ends. A small share finds a river, and a large one an even cut.
const END_SHARES: [f32; 3] = [0.2, 0.33, 0.45];
/// A cell of no more segments than this is ranked in any order.
const SMALLEST_CELL: usize = 3;

/// A piece of the network, with its junctions numbered from 0.
#[derive(Default)]
struct Cell {
    /// By junction, in metres.
    points: Vec<[f32; 2]>,
    links: Vec<Link>,
}

#[derive(Clone, Copy)]
struct Link {
    /// From its first end to its second.
    edge: Edge,
    ends: [u32; 2],
}

/// Every edge, the least important first.
pub fn rank_edges(network: &Network) -> Vec<Edge> {
    let Some(plane) = network.median_junction().map(Plane::around) else { return Vec::new() };
    let whole = Cell {
        points: network.junctions.iter().map(|junction| plane.offset(junction.point).map(|m| m as f32)).collect(),
        links: (0..)
            .zip(&network.segments)
            .map(|(index, segment)| Link { edge: 2 * index, ends: segment.ends })
            .collect(),
    };
    let (mut ranked, mut cells) = (Vec::with_capacity(network.edge_count() as usize), vec![whole]);
    while let Some(cell) = cells.pop() {
        let cut = if cell.links.len() <= SMALLEST_CELL || cell.points.len() < 2 {
            cell.links.iter().map(|link| link.edge).collect()
        } else {
            let (cut, halves) = cell.split(&cell.best_sides());
            cells.extend(halves);
            cut
        };
        // With those that cross in one direction together, fewer pairs of them are joined by a path below.
        ranked.extend(cut.iter().copied().chain(cut.iter().copied().map(reverse)));
    }
    ranked.reverse();
    ranked
}

impl Cell {
    /// By junction: which side of the best cut it is on. The best has the fewest roads for the size of its lesser side.
    fn best_sides(&self) -> Vec<bool> {
        let count = self.points.len();
        let exits = (0..).zip(&self.links).flat_map(|(index, link)| {
            let [first, second] = link.ends;
            [(first, flow::Exit { arc: 2 * index, to: second }), (second, flow::Exit { arc: 2 * index + 1, to: first })]
        });
        let exits = Lists::grouped(count as u32, exits);
        let mut flow = Flow::new(&exits, self.links.len());
        let (mut best, mut best_ratio) = (Vec::new(), f32::INFINITY);
        for axis in AXES {
            let in_line = self.in_line(axis);
            flow.clear();
            for share in END_SHARES {
                let end = ((count as f32 * share) as usize).max(1);
                let useless_size = best_ratio * (count / 2) as f32;
                let Some(size) = flow.maximise(&in_line[..end], &in_line[count - end..], useless_size) else { break };
                let near = flow.near_side().filter(|&is_near| is_near).count();
                let ratio = size as f32 / near.min(count - near) as f32;
                if ratio < best_ratio {
                    (best, best_ratio) = (flow.near_side().collect(), ratio);
                }
            }
        }
        best
    }

    /// The junctions, in their order along an axis.
    fn in_line(&self, [east, north]: [f32; 2]) -> Vec<u32> {
        let mut keyed: Vec<_> = self.points.iter().map(|point| point[0] * east + point[1] * north).zip(0..).collect();
        keyed.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        keyed.into_iter().map(|(_, junction)| junction).collect()
    }

    /// The edges that cross from one side to the other, and the two sides without the junctions that have no road left.
    fn split(&self, sides: &[bool]) -> (Vec<Edge>, [Self; 2]) {
        let (mut cut, mut halves) = (Vec::new(), [Self::default(), Self::default()]);
        let mut renumbered = vec![None; self.points.len()];
        for link in &self.links {
            let [first, second] = link.ends.map(|junction| sides[junction as usize]);
            if first != second {
                cut.push(if first { link.edge } else { reverse(link.edge) });
                continue;
            }
            let half = &mut halves[usize::from(first)];
            let ends = link.ends.map(|junction| {
                *renumbered[junction as usize].get_or_insert_with(|| {
                    half.points.push(self.points[junction as usize]);
                    half.points.len() as u32 - 1
                })
            });
            half.links.push(Link { ends, ..*link });
        }
        (cut, halves)
    }
}
