//! Ways and nodes, as they are gathered from files or made up.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{
    PerProfile, RoadClass, Tags,
    rules::{self, Control, Restriction},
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
    node_indexes: HashMap<(i64, [i32; 2]), NodeIndex>,
    /// So that the ways of one street share its name.
    names: HashSet<Arc<str>>,
}

pub(super) struct Node {
    pub e7: [i32; 2],
    pub controls: PerProfile<Control>,
}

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
    /// In km/h, along the way and against it. Zero is closed.
    pub speeds: PerProfile<[u8; 2]>,
}

pub(super) struct TurnRestriction {
    pub from_way: i64,
    pub via: NodeIndex,
    pub to_way: i64,
    pub kinds: PerProfile<Option<Restriction>>,
}

impl Road {
    /// `None` for a way that no profile can use.
    pub fn of(tags: Tags) -> Option<Self> {
        let class = RoadClass::of(tags.get("highway")?);
        let speeds = PerProfile::from_fn(|profile| rules::of(profile).speeds(tags));
        let is_usable = speeds.values().any(|speeds| *speeds != [0, 0]);
        is_usable.then_some(Self { class, speeds })
    }
}

pub(super) fn controls_of(tags: Tags) -> PerProfile<Control> {
    PerProfile::from_fn(|profile| rules::of(profile).control(tags))
}

impl Map {
    /// A node that was added before keeps its tags, unless this has some.
    pub fn add_node(&mut self, id: i64, position: Position, tags: Tags) -> NodeIndex {
        let index = self.add_plain_node(id, position);
        if !tags.0.is_empty() {
            self.nodes[index as usize].controls = controls_of(tags);
        }
        index
    }

    pub(super) fn add_plain_node(&mut self, id: i64, position: Position) -> NodeIndex {
        let e7 = position.to_e7();
        *self.node_indexes.entry((id, e7)).or_insert_with(|| {
            self.nodes.push(Node { e7, controls: PerProfile::default() });
            self.nodes.len() as NodeIndex - 1
        })
    }

    pub fn add_way(&mut self, id: i64, nodes: Vec<NodeIndex>, tags: Tags) {
        if let Some(road) = Road::of(tags) {
            self.add_road(id, nodes, road, tags.get("name"));
        }
    }

    pub(super) fn add_road(&mut self, id: i64, mut nodes: Vec<NodeIndex>, road: Road, name: Option<&str>) {
        nodes.dedup();
        if nodes.len() >= 2 {
            let name = name.map(|name| self.shared_name(name));
            self.ways.push(Way { id, file: self.file, nodes, road, name });
        }
    }

    fn shared_name(&mut self, name: &str) -> Arc<str> {
        let shared = self.names.get(name).cloned().unwrap_or_else(|| name.into());
        self.names.insert(Arc::clone(&shared));
        shared
    }

    pub fn add_restriction(&mut self, from_way: i64, via: NodeIndex, to_way: i64, tags: Tags) {
        let kinds = PerProfile::from_fn(|profile| rules::of(profile).restriction(tags));
        self.restrictions.push(TurnRestriction { from_way, via, to_way, kinds });
    }
}
