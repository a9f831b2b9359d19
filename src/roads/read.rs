//! Takes the roads from extracts.

use std::path::PathBuf;

use foldhash::HashMap;

use super::{
    Map, NodeIndex,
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
        extract.relations(|relation| add_restriction(self, relation, &indexes))?;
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
            position.map(|position| *indexes.entry(id).or_insert_with(|| map.add_plain_node(id, position)))
        };
        let nodes: Vec<_> = way.nodes().map(index_of).collect();
        // Where a way leaves the extract its nodes are missing, and it is not joined across the gap.
        for stretch in nodes.split(Option::is_none) {
            map.add_road(way.id, stretch.iter().flatten().copied().collect(), road, way.tags.get("name"));
        }
    })?;
    extract.nodes(|node| {
        if let Some(&index) = indexes.get(&node.id) {
            map.nodes[index as usize].controls = map::controls_of(node.tags);
        }
    });
    Ok(indexes)
}

fn add_restriction(map: &mut Map, relation: &Relation, indexes: &HashMap<i64, NodeIndex>) {
    if relation.tags.get("type") != Some("restriction") {
        return;
    }
    let way = |role| relation.members(role, MemberKind::Way).next();
    let via = relation.members("via", MemberKind::Node).find_map(|id| indexes.get(&id));
    if let (Some(from_way), Some(&via), Some(to_way)) = (way("from"), via, way("to")) {
        map.add_restriction(from_way, via, to_way, relation.tags);
    }
}
