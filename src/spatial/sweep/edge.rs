//! An edge of a ring, and how it lies beside another.

use std::cmp::Ordering;

use geo::{Coord, Line, LineIntersection, LineString, line_intersection::line_intersection};

use super::{side, sweep_order};

pub struct Edge {
    pub id: usize,
    pub ring: usize,
    /// The id of the edge that follows it in its ring.
    next: usize,
    pub left: Coord,
    pub right: Coord,
    pub winding: i32,
}

pub fn edges_of<'a>(rings: impl Iterator<Item = &'a LineString>) -> Vec<Edge> {
    let mut edges = Vec::new();
    for (ring, vertices) in rings.enumerate() {
        let (first, count) = (edges.len(), vertices.lines().len());
        for (index, Line { start, end }) in vertices.lines().enumerate() {
            let (left, right, winding) =
                if sweep_order(start, end).is_lt() { (start, end, 1) } else { (end, start, -1) };
            edges.push(Edge { id: first + index, ring, next: first + (index + 1) % count, left, right, winding });
        }
    }
    edges
}

impl Edge {
    /// Where it lies beside an edge that starts no later.
    fn beside(&self, earlier: &Self) -> Ordering {
        side(self.left, earlier.left, earlier.right).then_with(|| side(self.right, earlier.left, earlier.right))
    }

    pub fn check_against(&self, other: &Self) -> Result<(), Coord> {
        let is_same_ring = self.ring == other.ring;
        let are_consecutive = self.next == other.id || other.next == self.id;
        match line_intersection(Line::new(self.left, self.right), Line::new(other.left, other.right)) {
            Some(LineIntersection::SinglePoint { intersection, is_proper })
                if is_proper || (is_same_ring && !are_consecutive) =>
            {
                Err(intersection)
            }
            Some(LineIntersection::Collinear { intersection }) if is_same_ring => Err(intersection.start),
            _ => Ok(()),
        }
    }
}

/// From bottom to top. This holds among edges that are on the sweep line together and have not yet crossed.
impl Ord for Edge {
    fn cmp(&self, other: &Self) -> Ordering {
        if self.id == other.id {
            return Ordering::Equal;
        }
        let starts_later = sweep_order(self.left, other.left).is_ge();
        let by_height = if starts_later { self.beside(other) } else { other.beside(self).reverse() };
        // Where a hole runs along another ring, a strip of inside with no width lies between them.
        by_height.then(other.winding.cmp(&self.winding)).then(self.id.cmp(&other.id))
    }
}

impl PartialOrd for Edge {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Edge {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Edge {}
