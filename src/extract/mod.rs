//! Reads the part of an OpenStreetMap extract (`.osm.pbf`) that lies in an area.
//!
//! Only the area's nodes are held. Ways and relations are read from the file each time that they are asked for, so
//! memory follows the area, however large the file.

mod blocks;
mod elements;
mod error;
mod nodes;

use std::path::{Path, PathBuf};

use osmpbf::{Element, PrimitiveBlock};

use self::{blocks::Block, nodes::Nodes};
pub use self::{
    elements::{MemberKind, Node, Relation, Tags, Way, WayNode},
    error::{Cause, ReadError},
};
use crate::spatial::BoundingBox;

/// The credit that must be shown beside anything drawn from an extract.
pub const ATTRIBUTION: &str = "© OpenStreetMap contributors";

pub struct Extract {
    path: PathBuf,
    nodes: Nodes,
    way_blocks: Vec<Block>,
    relation_blocks: Vec<Block>,
}

impl Extract {
    /// With no area, the whole file is kept. Its elements may be in any order.
    pub fn open(path: &Path, area: Option<BoundingBox>) -> Result<Self, ReadError> {
        let (mut nodes, mut way_blocks, mut relation_blocks) = (Nodes::within(area), Vec::new(), Vec::new());
        let survey = |block: Block, content: &PrimitiveBlock| {
            way_blocks.extend(content.groups().any(|group| group.ways().len() > 0).then_some(block));
            relation_blocks.extend(content.groups().any(|group| group.relations().len() > 0).then_some(block));
            content.for_each_element(|element| match element {
                Element::Node(node) => nodes.add(node.id(), [node.nano_lat(), node.nano_lon()], node.tags()),
                Element::DenseNode(node) => nodes.add(node.id(), [node.nano_lat(), node.nano_lon()], node.tags()),
                Element::Way(_) | Element::Relation(_) => {}
            });
        };
        blocks::list(path)
            .and_then(|all| blocks::decode(path, &all, "nodes", survey))
            .map_err(|cause| ReadError::new(path, cause))?;
        nodes.sort();
        Ok(Self { path: path.to_owned(), nodes, way_blocks, relation_blocks })
    }

    pub fn area(&self) -> Option<BoundingBox> {
        self.nodes.area()
    }

    /// Visits the nodes in the area that have tags.
    pub fn nodes(&self, visit: impl FnMut(Node)) {
        self.nodes.for_each_tagged(visit);
    }

    /// Visits the ways that have a node in the area.
    pub fn ways(&self, mut visit: impl FnMut(&Way)) -> Result<(), ReadError> {
        self.decode(&self.way_blocks, "ways", |content| {
            let mut tags = Vec::new();
            for stored in content.groups().flat_map(|group| group.ways()) {
                if self.nodes.of_way(&stored).any(|node| node.position.is_some()) {
                    tags.clear();
                    tags.extend(stored.tags());
                    visit(&Way { id: stored.id(), tags: Tags(&tags), stored: &stored, known: &self.nodes });
                }
            }
        })
    }

    /// Visits all the file's relations, wherever they are.
    pub fn relations(&self, mut visit: impl FnMut(&Relation)) -> Result<(), ReadError> {
        self.decode(&self.relation_blocks, "relations", |content| {
            for stored in content.groups().flat_map(|group| group.relations()) {
                let tags: Vec<_> = stored.tags().collect();
                visit(&Relation { id: stored.id(), tags: Tags(&tags), stored: &stored });
            }
        })
    }

    /// An error that names this file.
    pub fn error(&self, cause: Cause) -> ReadError {
        ReadError::new(&self.path, cause)
    }

    fn decode(&self, blocks: &[Block], stage: &str, mut visit: impl FnMut(&PrimitiveBlock)) -> Result<(), ReadError> {
        blocks::decode(&self.path, blocks, stage, |_, content| visit(content)).map_err(|cause| self.error(cause))
    }
}
