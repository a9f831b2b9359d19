//! The nodes that lie in the area.

use super::{Node, Tags, WayNode};
use crate::spatial::{BoundingBox, Position};

#[derive(Clone, Copy)]
struct Located {
    id: i64,
    e7: [i32; 2],
}

pub struct Nodes {
    area: Option<BoundingBox>,
    /// By id, once sorted.
    all: Vec<Located>,
    /// Each with how many tags it has.
    tagged: Vec<(Located, usize)>,
    /// Their keys and values end to end, which takes a fraction of the memory of a string for each.
    text: String,
    /// Of each key and its value.
    lengths: Vec<[u32; 2]>,
}

impl Nodes {
    pub fn within(area: Option<BoundingBox>) -> Self {
        Self { area, all: Vec::new(), tagged: Vec::new(), text: String::new(), lengths: Vec::new() }
    }

    pub fn area(&self) -> Option<BoundingBox> {
        self.area
    }

    pub fn add<'a>(&mut self, id: i64, nanodegrees: [i64; 2], tags: impl Iterator<Item = (&'a str, &'a str)>) {
        let Some(position) = self.inside(nanodegrees) else { return };
        let node = Located { id, e7: position.to_e7() };
        self.all.push(node);
        let tags_before = self.lengths.len();
        for (key, value) in tags {
            self.text.extend([key, value]);
            self.lengths.push([key.len() as u32, value.len() as u32]);
        }
        if self.lengths.len() > tags_before {
            self.tagged.push((node, self.lengths.len() - tags_before));
        }
    }

    pub fn sort(&mut self) {
        self.all.sort_unstable_by_key(|node| node.id);
    }

    pub fn for_each_tagged(&self, mut visit: impl FnMut(Node)) {
        let mut unread = self.text.as_str();
        let mut read = |length: u32| {
            let (word, rest) = unread.split_at(length as usize);
            unread = rest;
            word
        };
        let mut all_tags = self.lengths.iter().map(|&[key, value]| (read(key), read(value)));
        let mut tags = Vec::new();
        for &(Located { id, e7 }, count) in &self.tagged {
            tags.clear();
            tags.extend(all_tags.by_ref().take(count));
            visit(Node { id, position: Position::from_e7(e7), tags: Tags(&tags) });
        }
    }

    /// A file with the feature `LocationsOnWays` leaves out untagged nodes, and each way says where its own are.
    pub fn of_way<'a>(&'a self, way: &'a osmpbf::Way) -> impl Iterator<Item = WayNode> + 'a {
        let mut locations = way.node_locations();
        way.refs().map(move |id| {
            let position = match locations.next() {
                Some(location) => self.inside([location.nano_lat(), location.nano_lon()]),
                None => self.position_of(id),
            };
            WayNode { id, position }
        })
    }

    fn position_of(&self, id: i64) -> Option<Position> {
        let index = self.all.binary_search_by_key(&id, |node| node.id).ok()?;
        Some(Position::from_e7(self.all[index].e7))
    }

    fn inside(&self, nanodegrees: [i64; 2]) -> Option<Position> {
        // A division gives exactly 180°, where the library's multiplication may go past it.
        let [lat, lon] = nanodegrees.map(|nanodegrees| nanodegrees as f64 / 1e9);
        Position::new(lat, lon).ok().filter(|&position| self.area.is_none_or(|area| area.contains(position)))
    }
}
