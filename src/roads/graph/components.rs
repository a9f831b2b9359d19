//! Finds the parts of a graph within which everything can reach everything else.
//!
//! It is Kosaraju's algorithm, with its own stack: `pathfinding`'s recurses, and a city would overflow that.

use crate::roads::lists::Lists;

const UNASSIGNED: u32 = u32::MAX;

pub struct Components {
    /// By vertex.
    pub of: Vec<u32>,
    /// By component.
    pub sizes: Vec<u32>,
}

/// Each arc is from one of `count` vertices to another.
pub fn strongly_connected(count: u32, arcs: impl Iterator<Item = (u32, u32)> + Clone) -> Components {
    let successors = Lists::grouped(count, arcs.clone());
    let predecessors = Lists::grouped(count, arcs.map(|(from, to)| (to, from)));

    let mut components = Components { of: vec![UNASSIGNED; count as usize], sizes: Vec::new() };
    let mut pending = Vec::new();
    for root in finishing_order(&successors).into_iter().rev() {
        let (component, mut size) = (components.sizes.len() as u32, 0);
        pending.push(root);
        while let Some(vertex) = pending.pop() {
            if components.of[vertex as usize] == UNASSIGNED {
                components.of[vertex as usize] = component;
                size += 1;
                pending.extend(predecessors.get(vertex));
            }
        }
        components.sizes.extend((size > 0).then_some(size));
    }
    components
}

/// The order in which a depth-first search is done with the vertices.
fn finishing_order(successors: &Lists<u32>) -> Vec<u32> {
    let mut is_visited = vec![false; successors.count() as usize];
    let mut first_visit = |vertex: u32| !std::mem::replace(&mut is_visited[vertex as usize], true);
    let (mut finished, mut path) = (Vec::new(), Vec::new());
    for root in 0..successors.count() {
        path.extend(first_visit(root).then(|| (root, successors.get(root).iter())));
        while let Some((vertex, untried)) = path.last_mut() {
            if let Some(next) = untried.find(|next| first_visit(**next)) {
                path.push((*next, successors.get(*next).iter()));
            } else {
                finished.push(*vertex);
                path.pop();
            }
        }
    }
    finished
}
