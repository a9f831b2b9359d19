//! Tells whether rings cover a point in O(log² n), whatever their shape.
//!
//! The vertices cut the map into upright slabs, which are the leaves of a segment tree. Each edge is listed in the
//! few nodes that make up its width. Edges do not cross, so a node's list has one order from bottom to top, and a
//! binary search finds those below a point. An interval tree would visit every edge at the point's longitude.

use geo::Coord;

use super::sweep::{Span, Swept, side, sweep_order};

pub struct EdgeIndex {
    vertices: Vec<Coord>,
    edges: Vec<Span>,
    /// Node `n` has `entries[starts[n]..starts[n + 1]]`, and the children `2n` and `2n + 1`.
    starts: Vec<u32>,
    entries: Vec<Entry>,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    edge: u32,
    /// The sum of the windings of this edge and those below it in its node.
    winding: i32,
}

/// Visits the fewest nodes that together hold an edge's slabs.
fn for_each_node(edge: Span, leaves: usize, mut visit: impl FnMut(usize)) {
    let (mut from, mut to) = (leaves + edge.left as usize, leaves + edge.right as usize);
    while from < to {
        if from % 2 == 1 {
            visit(from);
        }
        if to % 2 == 1 {
            visit(to - 1);
        }
        (from, to) = (from.div_ceil(2), to / 2);
    }
}

impl EdgeIndex {
    pub fn new(Swept { vertices, edges, .. }: Swept) -> Self {
        let leaves = vertices.len();
        let mut starts = vec![0_u32; 2 * leaves + 1];
        for &edge in &edges {
            for_each_node(edge, leaves, |node| starts[node + 1] += 1);
        }
        for node in 0..2 * leaves {
            starts[node + 1] += starts[node];
        }
        let mut entries = vec![Entry::default(); starts[2 * leaves] as usize];
        let (mut free_places, mut windings) = (starts.clone(), vec![0; 2 * leaves]);
        for (number, &edge) in (0..).zip(&edges) {
            for_each_node(edge, leaves, |node| {
                windings[node] += edge.winding;
                entries[free_places[node] as usize] = Entry { edge: number, winding: windings[node] };
                free_places[node] += 1;
            });
        }
        Self { vertices, edges, starts, entries }
    }

    /// Whether the point is inside, or on an edge.
    pub fn covers(&self, point: Coord) -> bool {
        let slab = match self.vertices.binary_search_by(|&vertex| sweep_order(vertex, point)) {
            Ok(_) => return true,
            Err(0) => return false,
            Err(next_vertex) => next_vertex - 1,
        };
        let side_of = |entry: &Entry| {
            let Span { left, right, .. } = self.edges[entry.edge as usize];
            side(point, self.vertices[left as usize], self.vertices[right as usize])
        };
        let (mut node, mut winding) = (self.vertices.len() + slab, 0);
        while node > 0 {
            let entries = &self.entries[self.starts[node] as usize..self.starts[node + 1] as usize];
            let (below, others) = entries.split_at(entries.partition_point(|entry| side_of(entry).is_gt()));
            if others.first().is_some_and(|entry| side_of(entry).is_eq()) {
                return true;
            }
            winding += below.last().map_or(0, |entry| entry.winding);
            node /= 2;
        }
        winding > 0
    }
}
