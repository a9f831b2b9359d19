//! Takes the roads from extracts.

use std::path::PathBuf;

use foldhash::{HashMap, HashSet};

use super::{
    Map, NodeIndex, Via,
    map::{self, Road},
};
use crate::extract::{self, Cause, Extract, MemberKind, ReadError, Relation, WayNode};

/// Joins the whole of each file into one map.
pub fn read(paths: &[PathBuf]) -> Result<Map, ReadError> {
    let mut map = Map::default();
    for path in paths {
        map.add_extract(&Extract::open(path, None)?)?;
    }
    Ok(map)
}

impl Map {
    /// Extracts may overlap.
    pub fn add_extract(&mut self, extract: &Extract) -> Result<(), ReadError> {
        let ways_before = self.ways.len();
        let indexes = add_ways(self, extract)?;
        if self.ways.len() == ways_before {
            return Err(extract.error(if extract.area().is_some() { Cause::NoRoadsInArea } else { Cause::NoRoads }));
        }
        let way_ids = self.ways[ways_before..].iter().map(|way| way.id).collect();
        extract.relations(|relation| add_restriction(self, relation, &indexes, &way_ids))?;
        self.attribution = Some(extract::ATTRIBUTION);
        self.file = self.file.saturating_add(1);
        Ok(())
    }
}

/// Returns the nodes that they use, by id.
fn add_ways(map: &mut Map, extract: &Extract) -> Result<HashMap<i64, NodeIndex>, ReadError> {
    let mut indexes = HashMap::default();
    extract.ways(|way| {
        let Some(road) = Road::of(way.tags) else { return };
        let index_of = |WayNode { id, position }| {
            position.map(|position| *indexes.entry(id).or_insert_with(|| map.add_plain_node(id, position.to_e7())))
        };
        let nodes: Vec<_> = way.nodes().map(index_of).collect();
        // Where a way leaves the extract its nodes are missing, and it is not joined across the gap.
        for stretch in nodes.split(Option::is_none) {
            map.add_road(way.id, stretch.iter().flatten().copied().collect(), road, way.tags);
        }
    })?;
    extract.nodes(|node| {
        if let Some(&index) = indexes.get(&node.id) {
            map.nodes[index as usize].controls = map::controls_of(node.tags);
        }
    });
    Ok(indexes)
}

fn add_restriction(map: &mut Map, relation: &Relation, indexes: &HashMap<i64, NodeIndex>, way_ids: &HashSet<i64>) {
    if relation.tags.get("type") != Some("restriction") {
        return;
    }
    let ways = |role| relation.members(role, MemberKind::Way);
    let via = match relation.members("via", MemberKind::Node).find_map(|id| indexes.get(&id)) {
        Some(&node) => Via::Node(node),
        None if ways("via").next().is_some() => Via::Ways(ways("via").collect()),
        None => return,
    };
    // `no_entry` has several ways from, and `no_exit` several to.
    for from_way in ways("from").filter(|way| way_ids.contains(way)) {
        for to_way in ways("to") {
            map.add_restriction(from_way, via.clone(), to_way, relation.tags);
        }
    }
}
