//! How start-up and memory grow with the map.

use std::{path::Path, time::Instant};

use osmpbf::{Element, ElementReader};

use super::Place;
use crate::harness::{Extract, ExtractFile, Service, resident_mb};

const COPIES: i64 = 10;
/// More than any id in OpenStreetMap.
const IDS_PER_COPY: i64 = 1 << 40;

pub async fn run(place: &Place) {
    println!("\n{:<44}{:>10}{:>9}", "Start-up", "serving s", "MB then");
    let larger = side_by_side(&place.path);
    for (name, path) in [("the extract", &place.path), ("ten copies of its roads", &larger.path)] {
        let started = Instant::now();
        let service = Service::start(&["--roads", path.to_str().unwrap()]).await;
        println!("  {name:<42}{:>10.1}{:>9.0}", started.elapsed().as_secs_f64(), resident_mb(service.pid()));
    }
}

/// Copies of the nodes and the roads, a degree apart.
fn side_by_side(path: &Path) -> ExtractFile {
    let mut extract = Extract::default();
    let add = |element: Element| {
        let (id, tags, position, nodes): (_, Vec<_>, _, Vec<_>) = match &element {
            Element::Node(node) => (node.id(), node.tags().collect(), Some((node.lat(), node.lon())), Vec::new()),
            Element::DenseNode(node) => (node.id(), node.tags().collect(), Some((node.lat(), node.lon())), Vec::new()),
            Element::Way(way) => (way.id(), way.tags().collect(), None, way.refs().collect()),
            Element::Relation(_) => return,
        };
        // Names and notes would only fill the writer's one table of strings.
        let routing_keys = ["highway", "oneway", "junction", "access", "bicycle", "foot", "barrier", "surface"];
        let tags: Vec<_> = tags.into_iter().filter(|(key, _)| routing_keys.contains(key)).collect();
        for copy in 0..COPIES {
            let shifted = |id: &i64| id + copy * IDS_PER_COPY;
            match position {
                Some((lat, lon)) => extract.node(shifted(&id), lat, lon - lon.signum() * copy as f64, &tags),
                None => extract.way(shifted(&id), &nodes.iter().map(shifted).collect::<Vec<_>>(), &tags),
            }
        }
    };
    ElementReader::from_path(path).unwrap().for_each(add).unwrap();
    extract.save()
}
