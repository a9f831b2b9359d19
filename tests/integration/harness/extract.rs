//! Writes small `.osm.pbf` files, so that no test needs OpenStreetMap's data.

use std::{collections::BTreeMap, path::PathBuf};

use nearhand::spatial::Position;
use tempfile::TempDir;

type Tags<'a> = &'a [(&'a str, &'a str)];

/// The kinds of a relation's members.
const NODE: u64 = 0;
const WAY: u64 = 1;

/// A protocol buffer being written.
#[derive(Default)]
struct Message(Vec<u8>);

impl Message {
    fn varint(mut self, mut value: u64) -> Self {
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
        self
    }

    fn number(self, field: u64, value: u64) -> Self {
        self.varint(field << 3).varint(value)
    }

    fn bytes(self, field: u64, bytes: &[u8]) -> Self {
        let mut message = self.varint(field << 3 | 2).varint(bytes.len() as u64);
        message.0.extend(bytes);
        message
    }

    fn packed(self, field: u64, values: impl IntoIterator<Item = u64>) -> Self {
        self.bytes(field, &values.into_iter().fold(Self::default(), Self::varint).0)
    }

    /// Each id as its difference from the one before.
    fn ids(self, field: u64, ids: &[i64]) -> Self {
        self.packed(field, ids.iter().scan(0, |last, &id| Some(zigzag(id - std::mem::replace(last, id)))))
    }
}

fn zigzag(value: i64) -> u64 {
    ((value << 1) ^ (value >> 63)) as u64
}

#[derive(Default)]
pub struct Extract {
    /// Each with its place in the file's table, which begins with an unused entry.
    strings: BTreeMap<String, u64>,
    nodes: BTreeMap<i64, Message>,
    ways: Vec<Message>,
    relations: Vec<Message>,
}

/// It is deleted when dropped.
pub struct ExtractFile {
    pub path: PathBuf,
    _directory: TempDir,
}

impl ExtractFile {
    pub fn arg(&self) -> &str {
        self.path.to_str().unwrap()
    }
}

impl Extract {
    fn string(&mut self, text: &str) -> u64 {
        let next = self.strings.len() as u64 + 1;
        *self.strings.entry(text.into()).or_insert(next)
    }

    fn element(&mut self, id: u64, tags: Tags) -> Message {
        let (keys, values): (Vec<_>, Vec<_>) =
            tags.iter().map(|(key, value)| (self.string(key), self.string(value))).unzip();
        Message::default().number(1, id).packed(2, keys).packed(3, values)
    }

    pub fn node(&mut self, id: i64, lat: f64, lon: f64, tags: Tags) {
        let [lat, lon] = [lat, lon].map(|degrees| zigzag((degrees * 1e7).round() as i64));
        let node = self.element(zigzag(id), tags).number(8, lat).number(9, lon);
        self.nodes.insert(id, node);
    }

    pub fn way(&mut self, id: i64, nodes: &[i64], tags: Tags) {
        let way = self.element(id as u64, tags).ids(8, nodes);
        self.ways.push(way);
    }

    /// A way that says where its nodes are, as those in a file with the feature `LocationsOnWays` do.
    pub fn located_way(&mut self, id: i64, nodes: &[(i64, Position)], tags: Tags) {
        let ids: Vec<_> = nodes.iter().map(|(id, _)| *id).collect();
        let axis = |axis: usize| nodes.iter().map(|(_, at)| i64::from(at.to_e7()[axis])).collect::<Vec<_>>();
        let way = self.element(id as u64, tags).ids(8, &ids).ids(9, &axis(0)).ids(10, &axis(1));
        self.ways.push(way);
    }

    /// From a way, by a node, to a way.
    pub fn restriction(&mut self, kind: &str, members: [i64; 3]) {
        self.add_restriction(kind, members, NODE);
    }

    /// From a way, by a way, to a way.
    pub fn restriction_by_way(&mut self, kind: &str, members: [i64; 3]) {
        self.add_restriction(kind, members, WAY);
    }

    fn add_restriction(&mut self, kind: &str, members: [i64; 3], via: u64) {
        let roles = ["from", "via", "to"].map(|role| self.string(role));
        let relation = self.element(self.relations.len() as u64 + 1, &[("type", "restriction"), ("restriction", kind)]);
        self.relations.push(relation.packed(8, roles).ids(9, &members).packed(10, [WAY, via, WAY]));
    }

    pub fn save(&self) -> ExtractFile {
        let mut strings: Vec<_> = self.strings.iter().collect();
        strings.sort_by_key(|(_, place)| **place);
        let unused = Message::default().bytes(1, b"");
        let table = strings.iter().fold(unused, |table, (text, _)| table.bytes(1, text.as_bytes()));

        let mut file = block("OSMHeader", &Message::default().bytes(4, b"OsmSchema-V0.6"));
        let (nodes, ways, relations) =
            (self.nodes.values().collect::<Vec<_>>(), self.ways.iter().collect(), self.relations.iter().collect());
        for (field, elements) in [(1, nodes), (3, ways), (4, relations)] {
            for elements in elements.chunks(8000) {
                let group = elements.iter().fold(Message::default(), |group, element| group.bytes(field, &element.0));
                file.extend(block("OSMData", &Message::default().bytes(1, &table.0).bytes(2, &group.0)));
            }
        }
        let directory = TempDir::new().unwrap();
        let path = directory.path().join("map.osm.pbf");
        std::fs::write(&path, file).unwrap();
        ExtractFile { path, _directory: directory }
    }
}

/// The start of a file whose blocks are compressed with lz4.
pub fn lz4_header() -> Vec<u8> {
    let content = Message::default().bytes(4, b"DenseNodes").0;
    let literals = [&[(content.len() as u8) << 4], &content[..]].concat();
    framed("OSMHeader", &Message::default().number(2, content.len() as u64).bytes(6, &literals))
}

/// Uncompressed.
fn block(kind: &str, content: &Message) -> Vec<u8> {
    framed(kind, &Message::default().bytes(1, &content.0))
}

fn framed(kind: &str, blob: &Message) -> Vec<u8> {
    let header = Message::default().bytes(1, kind.as_bytes()).number(3, blob.0.len() as u64);
    [&(header.0.len() as u32).to_be_bytes()[..], &header.0, &blob.0].concat()
}
