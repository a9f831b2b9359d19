//! Goes through an extract. Relations come last, since a file lists them all, however small an area is kept of it.

use std::ops::Range;

use foldhash::HashMap;

use super::{Survey, rings::Outline};
use crate::{
    extract::{Extract, MemberKind, ReadError, Relation, Way},
    roads::{Lists, Point},
};

/// What relations may need of the nodes and ways that have been read.
#[derive(Default)]
struct Members {
    lines: Lists<Point>,
    /// By way.
    lines_of: HashMap<i64, Range<u32>>,
    /// The doors that name no street, by the id of their node or way. In France and Ukraine, a relation often does.
    doors_of_nodes: HashMap<i64, usize>,
    doors_of_ways: HashMap<i64, usize>,
}

impl Members {
    fn keep(&mut self, way: i64, stretches: &[Vec<Point>]) {
        let first = self.lines.count();
        for stretch in stretches {
            self.lines.push(stretch.iter().copied());
        }
        self.lines_of.insert(way, first..self.lines.count());
    }

    fn lines(&self, relation: &Relation, roles: &[&str]) -> Vec<&[Point]> {
        let ways = roles.iter().flat_map(|role| relation.members(role, MemberKind::Way));
        ways.filter_map(|way| self.lines_of.get(&way).cloned()).flatten().map(|line| self.lines.get(line)).collect()
    }
}

pub fn read(survey: &mut Survey, extract: &Extract) -> Result<(), ReadError> {
    let mut members = Members::default();
    extract.nodes(|node| {
        let door = survey.doors.len();
        survey.add_node(node.position, node.tags);
        members.doors_of_nodes.extend(lacks_street(survey, door).then_some((node.id, door)));
    });
    extract.ways(|way| {
        // Most ways are buildings with nothing to say.
        let is_building = way.tags.get("building").is_some();
        if is_building && !Survey::wants(way.tags) {
            return;
        }
        let (door, stretches) = (survey.doors.len(), stretches(way));
        survey.add_way(&stretches, way.tags);
        members.doors_of_ways.extend(lacks_street(survey, door).then_some((way.id, door)));
        if !is_building {
            members.keep(way.id, &stretches);
        }
    })?;
    extract.relations(|relation| add_relation(survey, relation, &members))
}

fn lacks_street(survey: &Survey, door: usize) -> bool {
    survey.doors.get(door).is_some_and(|door| door.address.street.is_none())
}

fn add_relation(survey: &mut Survey, relation: &Relation, members: &Members) {
    match (relation.tags.get("type"), relation.tags.get("name")) {
        (Some("associatedStreet" | "street"), Some(name)) => {
            let nodes = relation.members("house", MemberKind::Node).filter_map(|id| members.doors_of_nodes.get(&id));
            let ways = relation.members("house", MemberKind::Way).filter_map(|id| members.doors_of_ways.get(&id));
            for &door in nodes.chain(ways) {
                survey.doors[door].address.street = Some(survey.texts.add(name));
            }
        }
        (Some("multipolygon" | "boundary"), _) if Survey::wants(relation.tags) => {
            let outer = members.lines(relation, &["outer", ""]);
            if !outer.is_empty() {
                survey.add_area(Outline::new(&outer, &members.lines(relation, &["inner"])), relation.tags);
            }
        }
        _ => {}
    }
}

/// Where a way leaves the extract its nodes are missing, and it is not joined across the gap.
fn stretches(way: &Way) -> Vec<Vec<Point>> {
    let mut stretches = vec![Vec::new()];
    for node in way.nodes() {
        match (node.position, stretches.last_mut()) {
            (Some(position), Some(stretch)) => stretch.push(position.to_e7()),
            _ => stretches.push(Vec::new()),
        }
    }
    stretches.retain(|stretch| !stretch.is_empty());
    stretches
}
