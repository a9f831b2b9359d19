//! The shape of the roads, which all profiles share: ways cut into segments at their junctions.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use static_aabb2d_index::hilbert_xy_to_index;

use super::{
    Map, NodeIndex, PerProfile, Profile,
    lists::Lists,
    map::{Node, Road, Way},
    plane::{self, Point},
    restrictions::Restrictions,
    rules::{Control, Passage},
};
use crate::spatial::Position;

/// About a metre.
const SAME_LATITUDE_E7: u32 = 100;
const KMH_PER_MPS: f64 = 3.6;

/// A segment in one direction: twice its index along the way, and one more against it.
pub type Edge = u32;
pub type JunctionIndex = u32;

pub fn reverse(edge: Edge) -> Edge {
    edge ^ 1
}

pub struct Segment {
    pub way: i64,
    pub file: u16,
    /// Its first junction and its last.
    pub ends: [JunctionIndex; 2],
    pub length_m: f32,
    pub road: Road,
    pub name: Option<Arc<str>>,
}

pub struct Junction {
    pub point: Point,
    pub controls: PerProfile<Control>,
}

#[derive(Default)]
pub struct Network {
    pub segments: Vec<Segment>,
    /// By segment, in the direction of its way.
    pub shapes: Lists<Point>,
    pub junctions: Vec<Junction>,
    /// By junction.
    pub leaving: Lists<Edge>,
}

impl Network {
    pub fn new(mut map: Map) -> (Self, Restrictions) {
        // Roads that are near on the ground are then near in memory.
        map.ways.sort_by_cached_key(|way| {
            let [lat, lon] = map.nodes[way.nodes[0] as usize].e7.map(|e7| (e7 >> 13) as u16);
            hilbert_xy_to_index(lon, lat)
        });
        let is_junction = find_junctions(&map);
        let mut network = Self::default();
        let mut junction_of: HashMap<NodeIndex, JunctionIndex> = HashMap::default();
        let joined = joined_at_date_line(&map);
        // Extracts that overlap hold the same ways.
        let mut seen = HashSet::default();
        for way in &map.ways {
            for nodes in stretches(way, &is_junction).filter(|nodes| seen.insert((way.id, nodes[0], nodes[1]))) {
                let ends = [nodes[0], nodes[nodes.len() - 1]].map(|index| {
                    *junction_of.entry(*joined.get(&index).unwrap_or(&index)).or_insert_with(|| {
                        let node = &map.nodes[index as usize];
                        network.junctions.push(Junction { point: node.e7, controls: node.controls });
                        network.junctions.len() as JunctionIndex - 1
                    })
                });
                network.add_segment(way, ends, nodes.iter().map(|&node| map.nodes[node as usize].e7));
            }
        }
        let by_start = (0..network.edge_count()).map(|edge| (network.end(reverse(edge)), edge));
        network.leaving = Lists::grouped(network.junctions.len() as u32, by_start);
        network.shapes.shrink_to_fit();
        network.segments.shrink_to_fit();

        let restrictions = Restrictions::new(map.restrictions, &network, |node| junction_of.get(&node).copied());
        (network, restrictions)
    }

    fn add_segment(&mut self, way: &Way, ends: [JunctionIndex; 2], shape: impl Iterator<Item = Point>) {
        self.shapes.push(shape);
        let pieces = self.shapes.get(self.segments.len() as u32).windows(2);
        let length_m = pieces.map(|piece| plane::piece_m(piece[0], piece[1])).sum::<f64>() as f32;
        self.segments.push(Segment {
            way: way.id,
            file: way.file,
            ends,
            length_m,
            road: way.road,
            name: way.name.clone(),
        });
    }

    pub fn edge_count(&self) -> u32 {
        2 * self.segments.len() as u32
    }

    pub fn segment(&self, edge: Edge) -> &Segment {
        &self.segments[edge as usize / 2]
    }

    /// The junction that an edge leads to.
    pub fn end(&self, edge: Edge) -> JunctionIndex {
        self.segment(edge).ends[reverse(edge) as usize % 2]
    }

    pub fn passage(&self, edge: Edge, profile: Profile) -> Passage {
        self.segment(edge).road.passages[profile][edge as usize % 2]
    }

    pub fn speed_mps(&self, edge: Edge, profile: Profile) -> f64 {
        let by_road = f64::from(self.passage(edge, profile).kmh) / KMH_PER_MPS;
        self.segment(edge).road.ferry_mps.map_or(by_road, f64::from)
    }

    /// What awaits at the end of an edge.
    pub fn control(&self, edge: Edge, profile: Profile) -> Control {
        self.junctions[self.end(edge) as usize].controls[profile]
    }

    /// An edge's points, in the order that they are passed.
    pub fn points(&self, edge: Edge) -> impl Iterator<Item = Point> {
        let shape = self.shapes.get(edge / 2);
        (0..shape.len()).map(move |step| shape[if edge.is_multiple_of(2) { step } else { shape.len() - 1 - step }])
    }

    pub fn median_junction(&self) -> Option<Position> {
        let [lat, lon] = [0, 1].map(|axis| {
            let mut values: Vec<_> = self.junctions.iter().map(|junction| junction.point[axis]).collect();
            values.sort_unstable();
            values.get(values.len() / 2).copied()
        });
        Some(Position::from_e7([lat?, lon?]))
    }
}

/// A road that crosses 180° is drawn as two, which end there in a node each. For each such node, one that stands for
/// all at its latitude.
fn joined_at_date_line(map: &Map) -> HashMap<NodeIndex, NodeIndex> {
    let mut on_line: Vec<_> = (0..).zip(&map.nodes).filter(|(_, node)| plane::is_on_date_line(node.e7)).collect();
    on_line.sort_by_key(|(_, node)| node.e7[0]);
    let at_one_latitude = on_line.chunk_by(|(_, a), (_, b)| a.e7[0].abs_diff(b.e7[0]) <= SAME_LATITUDE_E7);
    at_one_latitude.flat_map(|nodes| nodes.iter().map(|&(index, _)| (index, nodes[0].0))).collect()
}

/// By node: whether ways meet or end there, or it holds a signal or a barrier.
fn find_junctions(map: &Map) -> Vec<bool> {
    let is_special = |node: &Node| node.controls != PerProfile::default() || plane::is_on_date_line(node.e7);
    let mut is_junction: Vec<_> = map.nodes.iter().map(is_special).collect();
    let mut is_used = vec![false; map.nodes.len()];
    for way in &map.ways {
        for (step, &node) in way.nodes.iter().enumerate() {
            let was_used = std::mem::replace(&mut is_used[node as usize], true);
            is_junction[node as usize] |= was_used || step == 0 || step == way.nodes.len() - 1;
        }
    }
    is_junction
}

/// A way's nodes from each junction to the next.
fn stretches<'a>(way: &'a Way, is_junction: &[bool]) -> impl Iterator<Item = &'a [NodeIndex]> {
    let ends = (1..way.nodes.len()).filter(|&step| is_junction[way.nodes[step] as usize]);
    ends.scan(0, |start, end| Some(&way.nodes[std::mem::replace(start, end)..=end]))
}
