//! Reads `.osm.pbf` files: first the ways, and then only the nodes that roads use.

use std::{
    fs::File,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
};

use foldhash::HashMap;
use osmpbf::{BlobDecode, BlobReader, Element, RelMemberType, Relation};

use super::{Map, NodeIndex, Tags, map::Road};
use crate::spatial::Position;

const ATTRIBUTION: &str = "© OpenStreetMap contributors";
const UNDERSTOOD_FEATURES: [&str; 2] = ["OsmSchema-V0.6", "DenseNodes"];

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct ReadError {
    path: PathBuf,
    cause: Cause,
}

#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("it is not an .osm.pbf file (`osmium cat` converts other OpenStreetMap formats)")]
    Foreign,
    #[error("it is cut off or damaged")]
    Damaged,
    #[error("it needs the feature {0:?}, and only plain extracts can be read")]
    Unsupported(String),
    #[error("it holds no roads, so it may be cut off")]
    NoRoads,
}

/// Joins the files into one map. They may overlap.
pub fn read(paths: &[PathBuf]) -> Result<Map, ReadError> {
    let mut map = Map::default();
    map.attribution = Some(ATTRIBUTION);
    for path in paths {
        add_file(&mut map, path).map_err(|cause| ReadError { path: path.clone(), cause })?;
        map.file = map.file.saturating_add(1);
    }
    Ok(map)
}

fn add_file(map: &mut Map, path: &Path) -> Result<(), Cause> {
    let (mut ways, mut restrictions) = (Vec::new(), Vec::new());
    for_each_element(path, |element| match element {
        Element::Way(way) => {
            let road = Road::of(Tags(&way.tags().collect::<Vec<_>>()));
            ways.extend(road.map(|road| (way.id(), way.refs().collect::<Vec<_>>(), road)));
        }
        Element::Relation(relation) => restrictions.extend(StoredRestriction::of(&relation)),
        Element::Node(_) | Element::DenseNode(_) => {}
    })?;

    let mut nodes: HashMap<i64, Option<NodeIndex>> =
        ways.iter().flat_map(|(_, ids, _)| ids).map(|&id| (id, None)).collect();
    let mut add_node = |id, lat, lon, tags: &mut dyn Iterator<Item = (&str, &str)>| {
        if let (Some(index), Ok(position)) = (nodes.get_mut(&id), Position::new(lat, lon)) {
            *index = Some(map.add_node(id, position, Tags(&tags.collect::<Vec<_>>())));
        }
    };
    for_each_element(path, |element| match element {
        Element::Node(node) => add_node(node.id(), node.lat(), node.lon(), &mut node.tags()),
        Element::DenseNode(node) => add_node(node.id(), node.lat(), node.lon(), &mut node.tags()),
        Element::Way(_) | Element::Relation(_) => {}
    })?;

    let ways_before = map.ways.len();
    for (id, node_ids, road) in ways {
        // Where a way leaves the extract its nodes are missing, and it is not joined across the gap.
        let indexes: Vec<_> = node_ids.iter().map(|id| nodes[id]).collect();
        for stretch in indexes.split(Option::is_none) {
            map.add_road(id, stretch.iter().flatten().copied().collect(), road);
        }
    }
    for StoredRestriction { from_way, via_node, to_way, tags } in restrictions {
        if let Some(&Some(via)) = nodes.get(&via_node) {
            let tags: Vec<_> = tags.iter().map(|(key, value)| (key.as_str(), value.as_str())).collect();
            map.add_restriction(from_way, via, to_way, Tags(&tags));
        }
    }
    if map.ways.len() == ways_before { Err(Cause::NoRoads) } else { Ok(()) }
}

fn for_each_element(path: &Path, mut visit: impl FnMut(Element)) -> Result<(), Cause> {
    let mut file = BufReader::new(File::open(path)?);
    file.fill_buf()?;
    let first = BlobReader::new(&mut file).next().and_then(Result::ok).ok_or(Cause::Foreign)?;
    let Ok(BlobDecode::OsmHeader(header)) = first.decode() else { return Err(Cause::Foreign) };
    if let Some(feature) = header.required_features().iter().find(|name| !UNDERSTOOD_FEATURES.contains(&name.as_str()))
    {
        return Err(Cause::Unsupported(feature.clone()));
    }
    // The end is looked for here, since the library takes a few stray bytes for it.
    while !file.fill_buf()?.is_empty() {
        let blob = BlobReader::new(&mut file).next().and_then(Result::ok).ok_or(Cause::Damaged)?;
        if let BlobDecode::OsmData(block) = blob.decode().map_err(|_| Cause::Damaged)? {
            block.for_each_element(&mut visit);
        }
    }
    Ok(())
}

/// A turn restriction, kept until its node has been read.
struct StoredRestriction {
    from_way: i64,
    via_node: i64,
    to_way: i64,
    tags: Vec<(String, String)>,
}

impl StoredRestriction {
    fn of(relation: &Relation) -> Option<Self> {
        relation.tags().find(|tag| *tag == ("type", "restriction"))?;
        let member = |role: &str, kind: RelMemberType| {
            let mut members = relation.members();
            let found = members.find(|member| member.member_type == kind && member.role().is_ok_and(|own| own == role));
            found.map(|member| member.member_id)
        };
        Some(Self {
            from_way: member("from", RelMemberType::Way)?,
            via_node: member("via", RelMemberType::Node)?,
            to_way: member("to", RelMemberType::Way)?,
            tags: relation.tags().map(|(key, value)| (key.to_owned(), value.to_owned())).collect(),
        })
    }
}
