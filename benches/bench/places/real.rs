//! The addresses of a real extract, read without the index's help.

use std::path::Path;

use nearhand::{
    extract::{Extract, Tags},
    spatial::Position,
};

use super::Door;

/// Every node and way that has a house number, and a street or a place.
pub fn doors(path: &Path) -> Vec<Door> {
    let extract = Extract::open(path, None).unwrap();
    let mut doors = Vec::new();
    extract.nodes(|node| doors.extend(door(node.tags, node.position)));
    let each_way = extract.ways(|way| {
        let corners: Vec<_> = way.nodes().filter_map(|node| node.position).collect();
        let mean = |axis: fn(Position) -> f64| corners.iter().copied().map(axis).sum::<f64>() / corners.len() as f64;
        doors.extend(door(way.tags, Position::new(mean(Position::lat), mean(Position::lon)).unwrap()));
    });
    each_way.unwrap();
    doors
}

fn door(tags: Tags, position: Position) -> Option<Door> {
    Some(Door {
        street: tags.first_of(&["addr:street", "addr:place"])?.into(),
        number: tags.get("addr:housenumber")?.into(),
        town: tags.get("addr:city").map(String::from),
        postcode: tags.get("addr:postcode").map(String::from),
        position,
    })
}
