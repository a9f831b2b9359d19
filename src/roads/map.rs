//! Ways and nodes, as they are gathered from files or made up.

use foldhash::HashMap;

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

impl Map {
    pub fn add_node(&mut self, id: i64, position: Position, tags: Tags) -> NodeIndex {
        let e7 = position.to_e7();
        *self.node_indexes.entry((id, e7)).or_insert_with(|| {
            let controls = PerProfile::from_fn(|profile| rules::of(profile).control(tags));
            self.nodes.push(Node { e7, controls });
            self.nodes.len() as NodeIndex - 1
        })
    }

    pub fn add_way(&mut self, id: i64, nodes: Vec<NodeIndex>, tags: Tags) {
        if let Some(road) = Road::of(tags) {
            self.add_road(id, nodes, road);
        }
    }

    pub(super) fn add_road(&mut self, id: i64, mut nodes: Vec<NodeIndex>, road: Road) {
        nodes.dedup();
        if nodes.len() >= 2 {
            self.ways.push(Way { id, file: self.file, nodes, road });
        }
    }

    pub fn add_restriction(&mut self, from_way: i64, via: NodeIndex, to_way: i64, tags: Tags) {
        let kinds = PerProfile::from_fn(|profile| rules::of(profile).restriction(tags));
        self.restrictions.push(TurnRestriction { from_way, via, to_way, kinds });
    }
}
