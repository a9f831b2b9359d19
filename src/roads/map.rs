//! Ways and nodes, as they are gathered from files or made up.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{
    PerProfile, RoadClass, Tags,
    plane::{self, Point},
    rules::{self, Control, Frontage, Passage, Restriction, ferries},
};
use crate::spatial::Position;

pub type NodeIndex = u32;

#[derive(Default)]
pub struct Map {
    pub(super) nodes: Vec<Node>,
    pub(super) ways: Vec<Way>,
    pub(super) restrictions: Vec<TurnRestriction>,
    /// The number of the file that is being added.
    pub(super) file: u16,
    pub(super) attribution: Option<&'static str>,
    /// Extracts that overlap share their nodes. The position tells apart unrelated files that use the same ids.
    node_indexes: HashMap<(i64, Point), NodeIndex>,
    /// So that the ways of one street share its name.
    names: HashSet<Arc<str>>,
}

pub(super) struct Node {
    pub e7: Point,
    pub controls: PerProfile<Control>,
}

/// It never crosses 180°, though it may end there.
pub(super) struct Way {
    pub id: i64,
    pub file: u16,
    pub nodes: Vec<NodeIndex>,
    pub road: Road,
    pub name: Option<Arc<str>>,
}

/// What a way's tags come to.
#[derive(Clone, Copy)]
pub(super) struct Road {
    pub class: RoadClass,
    pub frontage: Frontage,
    /// Along the way and against it.
    pub passages: PerProfile<[Passage; 2]>,
    pub ferry_mps: Option<f32>,
}

pub(super) struct TurnRestriction {
    pub from_way: i64,
    pub via: Via,
    pub to_way: i64,
    pub kinds: PerProfile<Option<Restriction>>,
}

/// What lies between the two ways of a restriction.
#[derive(Clone)]
pub enum Via {
    Node(NodeIndex),
    Ways(Vec<i64>),
}

impl Road {
    /// `None` for a way that no profile can use.
    pub fn of(tags: Tags) -> Option<Self> {
        let class = if ferries::is_ferry(tags) { RoadClass::Path } else { RoadClass::of(rules::highway_of(tags)?) };
        let passages = PerProfile::from_fn(|profile| rules::passages(rules::of(profile), tags));
        let is_usable = passages.values().flatten().any(|passage| passage.is_open());
        is_usable.then(|| Self { class, frontage: Frontage::of(tags), passages, ferry_mps: None })
    }
}

pub(super) fn controls_of(tags: Tags) -> PerProfile<Control> {
    PerProfile::from_fn(|profile| rules::control(rules::of(profile), tags))
}

impl Map {
    /// A node that was added before keeps its tags, unless this has some.
    pub fn add_node(&mut self, id: i64, position: Position, tags: Tags) -> NodeIndex {
        let index = self.add_plain_node(id, position.to_e7());
        if !tags.0.is_empty() {
            self.nodes[index as usize].controls = controls_of(tags);
        }
        index
    }

    pub(super) fn add_plain_node(&mut self, id: i64, e7: Point) -> NodeIndex {
        *self.node_indexes.entry((id, e7)).or_insert_with(|| {
            self.nodes.push(Node { e7, controls: PerProfile::default() });
            self.nodes.len() as NodeIndex - 1
        })
    }

    pub fn add_way(&mut self, id: i64, nodes: Vec<NodeIndex>, tags: Tags) {
        if let Some(road) = Road::of(tags) {
            self.add_road(id, nodes, road, tags);
        }
    }

    pub(super) fn add_road(&mut self, id: i64, nodes: Vec<NodeIndex>, mut road: Road, tags: Tags) {
        if road.frontage == Frontage::Ferry {
            let point = |node: NodeIndex| self.nodes[node as usize].e7;
            let length_m = nodes.windows(2).map(|piece| plane::piece_m(point(piece[0]), point(piece[1]))).sum();
            road.ferry_mps = Some(ferries::speed_mps(tags, length_m) as f32);
        }
        for mut nodes in self.cut_at_date_line(id, nodes) {
            nodes.dedup();
            if nodes.len() >= 2 {
                let name = tags.get("name").map(|name| self.shared_name(name));
                self.ways.push(Way { id, file: self.file, nodes, road, name });
            }
        }
    }

    /// Ends a part at 180° wherever the way crosses it, and begins the next on the other side.
    fn cut_at_date_line(&mut self, id: i64, mut nodes: Vec<NodeIndex>) -> Vec<Vec<NodeIndex>> {
        let mut parts = Vec::new();
        for step in (1..nodes.len()).rev() {
            let [from, to] = [step - 1, step].map(|step| self.nodes[nodes[step] as usize].e7);
            if let Some(crossing) = plane::date_line_crossing(from, to) {
                let [leaving, entering] = crossing.map(|point| self.add_plain_node(id, point));
                parts.push([entering].into_iter().chain(nodes.drain(step..)).collect());
                nodes.push(leaving);
            }
        }
        parts.push(nodes);
        parts
    }

    fn shared_name(&mut self, name: &str) -> Arc<str> {
        let shared = self.names.get(name).cloned().unwrap_or_else(|| name.into());
        self.names.insert(Arc::clone(&shared));
        shared
    }

    pub fn add_restriction(&mut self, from_way: i64, via: Via, to_way: i64, tags: Tags) {
        let kinds = PerProfile::from_fn(|profile| rules::restriction(rules::of(profile), tags));
        self.restrictions.push(TurnRestriction { from_way, via, to_way, kinds });
    }
}
