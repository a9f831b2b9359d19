//! What an extract is made of.

pub use osmpbf::RelMemberType as MemberKind;

use super::nodes::Nodes;
use crate::spatial::Position;

/// The keys and values of a node, a way or a relation.
#[derive(Clone, Copy)]
pub struct Tags<'a>(pub &'a [(&'a str, &'a str)]);

impl<'a> Tags<'a> {
    pub fn get(self, key: &str) -> Option<&'a str> {
        self.0.iter().find(|(own, _)| *own == key).map(|(_, value)| *value)
    }

    pub fn first_of(self, keys: &[&str]) -> Option<&'a str> {
        keys.iter().find_map(|key| self.get(key))
    }
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub id: i64,
    pub position: Position,
    pub tags: Tags<'a>,
}

pub struct Way<'a> {
    pub id: i64,
    pub tags: Tags<'a>,
    pub(super) stored: &'a osmpbf::Way<'a>,
    pub(super) known: &'a Nodes,
}

#[derive(Debug, Clone, Copy)]
pub struct WayNode {
    pub id: i64,
    /// `None` if it is outside the area, or missing from the file.
    pub position: Option<Position>,
}

impl Way<'_> {
    /// Each is looked up as it is asked for.
    pub fn nodes(&self) -> impl Iterator<Item = WayNode> {
        self.known.of_way(self.stored)
    }
}

pub struct Relation<'a> {
    pub id: i64,
    pub tags: Tags<'a>,
    pub(super) stored: &'a osmpbf::Relation<'a>,
}

impl Relation<'_> {
    /// The ids of the members of one role and kind, in order.
    pub fn members(&self, role: &str, kind: MemberKind) -> impl Iterator<Item = i64> {
        self.stored
            .members()
            .filter(move |member| member.member_type == kind && member.role().is_ok_and(|own| own == role))
            .map(|member| member.member_id)
    }
}
