//! Checks that rings do not cross, and orders their edges from bottom to top, in O(n log n).
//!
//! This is Shamos and Hoey's sweep. A line passes over the vertices from left to right, and two edges are compared
//! only when they become neighbours on it. Vertices with the same x are met from the bottom up, as if the line leaned
//! a little, so upright edges are no special case. `geo`'s own sweep compares all edges that overlap in x, which for
//! a star is most pairs.

mod edge;
mod line;

use std::cmp::Ordering;

use geo::{
    Coord, LineString,
    kernels::{Kernel, Orientation, RobustKernel},
};

use self::{edge::edges_of, line::SweepLine};

/// Rings whose edges do not cross. They may touch each other, and share edges.
pub struct Swept {
    /// Each distinct vertex, in [`sweep_order`].
    pub vertices: Vec<Coord>,
    /// An edge comes after every edge that lies below it.
    pub edges: Vec<Span>,
    /// Where inside and outside first fail to alternate: a hole is outside its polygon, or in another hole.
    pub misplaced: Option<Coord>,
}

/// An edge, by the places of its ends in [`Swept::vertices`].
#[derive(Clone, Copy)]
pub struct Span {
    pub left: u32,
    pub right: u32,
    /// 1 if the inside is above it, and -1 if below.
    pub winding: i32,
}

/// From left to right, and then from bottom to top.
pub fn sweep_order(a: Coord, b: Coord) -> Ordering {
    (a.x, a.y).partial_cmp(&(b.x, b.y)).unwrap_or(Ordering::Equal)
}

/// `Greater` if the point is above the line from `left` to `right`. It is exact.
pub fn side(point: Coord, left: Coord, right: Coord) -> Ordering {
    #[cfg(test)]
    SIDE_TESTS.set(SIDE_TESTS.get() + 1);
    match RobustKernel::orient2d(left, right, point) {
        Orientation::CounterClockwise => Ordering::Greater,
        Orientation::Clockwise => Ordering::Less,
        Orientation::Collinear => Ordering::Equal,
    }
}

#[cfg(test)]
thread_local! {
    /// A measure of work that does not depend on the machine.
    pub static SIDE_TESTS: std::cell::Cell<usize> = const { std::cell::Cell::new(0) };
}

/// Takes rings that have the inside on their left. The error is where two cross, or one meets itself.
pub fn sweep<'a>(rings: impl Iterator<Item = &'a LineString>) -> Result<Swept, Coord> {
    let edges = edges_of(rings);
    let mut ends: Vec<_> = edges.iter().flat_map(|edge| [(edge.left, edge), (edge.right, edge)]).collect();
    ends.sort_unstable_by(|(a, a_edge), (b, b_edge)| sweep_order(*a, *b).then(a_edge.id.cmp(&b_edge.id)));

    let mut line = SweepLine::new(edges.len());
    let mut spans: Vec<_> = edges.iter().map(|edge| Span { left: 0, right: 0, winding: edge.winding }).collect();
    let (mut vertices, mut misplaced) = (Vec::new(), None);
    for meeting in ends.chunk_by(|(a, _), (b, _)| a == b) {
        let (vertex, place) = (meeting[0].0, vertices.len() as u32);
        vertices.push(vertex);
        let is_visited_twice = meeting.windows(3).any(|three| three[0].1.ring == three[2].1.ring);
        if is_visited_twice {
            return Err(vertex);
        }
        for (_, ending) in meeting.iter().filter(|(_, edge)| edge.right == vertex) {
            spans[ending.id].right = place;
            line.remove(ending)?;
        }
        for (_, starting) in meeting.iter().filter(|(_, edge)| edge.left == vertex) {
            spans[starting.id].left = place;
            line.insert(starting)?;
        }
        if !line.still_alternates() {
            misplaced.get_or_insert(vertex);
        }
    }
    Ok(Swept { vertices, edges: line.bottom_to_top().map(|id| spans[id]).collect(), misplaced })
}
