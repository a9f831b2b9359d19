//! Keeps through traffic off private and destination roads, and out of private gates.
//!
//! The core of each part of the map is its largest network of public roads, and every other road is local. A journey
//! may leave local roads for the core, and later arrive on others, but never returns from those to the core. So a local
//! edge has two vertices: its own for leaving, and one more for arriving. Costs stay plain times, with no penalties.
//!
//! A local road may itself be public, as inside a gated estate. It is reached through as few restricted stretches as
//! can be, and left likewise.

use std::{cmp::Reverse, collections::VecDeque};

use foldhash::HashMap;

use super::{Draft, Turn, Vertex, components, islands::Part};
use crate::roads::{
    Profile,
    lists::Lists,
    network::{Network, reverse},
    rules::Access,
};

const UNREACHED: u32 = u32::MAX;

/// What a turn does to the access that a traveller needs. A gate is a stretch that one turn both begins and ends.
#[derive(Clone, Copy)]
struct Boundary {
    begins_stretch: bool,
    ends_stretch: bool,
}

/// `parts` is by edge.
pub fn bar_through_traffic(draft: &mut Draft, parts: &[Option<Part>], network: &Network, profile: Profile) {
    let turns: Vec<_> = draft.turns.iter().map(|turn| (*turn, boundary(draft, turn, network, profile))).collect();
    if !turns.iter().any(|(_, boundary)| boundary.is_crossed()) {
        return;
    }
    let is_core = find_cores(draft, &turns, parts, |edge| network.passage(edge, profile).access);
    let on_arriving =
        stretches_from_core(&is_core, turns.iter().map(|(turn, at)| (turn.from, turn.to, at.ends_stretch)));
    let on_leaving =
        stretches_from_core(&is_core, turns.iter().map(|(turn, at)| (turn.to, turn.from, at.begins_stretch)));

    let mut arriving_vertex = |vertex: usize| match (is_core[vertex], on_arriving[vertex]) {
        (true, _) => Some(vertex as Vertex),
        (false, UNREACHED) => None,
        (false, _) => Some(draft.add_vertex(draft.edges[vertex])),
    };
    let arriving: Vec<_> = (0..is_core.len()).map(&mut arriving_vertex).collect();

    draft.turns.clear();
    for (turn, Boundary { begins_stretch, ends_stretch }) in turns {
        let (from, to) = (turn.from as usize, turn.to as usize);
        let is_way_out = on_leaving[to].saturating_add(begins_stretch.into()) <= on_leaving[from];
        let is_way_in = on_arriving[from].saturating_add(ends_stretch.into()) <= on_arriving[to];
        if is_way_out && (is_core[to] || !is_core[from]) {
            draft.turns.push(turn);
        }
        let Some(to) = arriving[to].filter(|_| !is_core[to]) else { continue };
        draft.turns.extend(arriving[from].filter(|_| is_way_in).map(|from| Turn { from, to, ..turn }));
        // A journey between two local roads need not go by the core.
        draft.turns.extend((!is_core[from]).then_some(Turn { to, ..turn }));
    }
}

impl Boundary {
    fn is_crossed(self) -> bool {
        self.begins_stretch || self.ends_stretch
    }
}

fn boundary(draft: &Draft, turn: &Turn, network: &Network, profile: Profile) -> Boundary {
    let [from, to] = [turn.from, turn.to].map(|vertex| draft.edges[vertex as usize]);
    let [before, after] = [from, to].map(|edge| network.passage(edge, profile).access);
    let gate = if to == reverse(from) { Access::Public } else { network.control(from, profile).access() };
    Boundary { begins_stretch: gate.max(after) > before, ends_stretch: gate.max(before) > after }
}

/// By vertex. Where a part has no public network, its core is the most open that it has.
fn find_cores(
    draft: &Draft,
    turns: &[(Turn, Boundary)],
    parts: &[Option<Part>],
    access_of: impl Fn(u32) -> Access,
) -> Vec<bool> {
    let free = turns.iter().filter(|(_, boundary)| !boundary.is_crossed()).map(|(turn, _)| (turn.from, turn.to));
    let networks = components::strongly_connected(draft.vertex_count(), free);
    let mut best = HashMap::default();
    for (&edge, &network) in draft.edges.iter().zip(&networks.of) {
        let size = networks.sizes[network as usize];
        let merit = (size > 1, Reverse(access_of(edge)), size, network);
        if let Some(part) = parts[edge as usize] {
            best.entry(part).and_modify(|best| *best = merit.max(*best)).or_insert(merit);
        }
    }
    let mut is_core = vec![false; networks.sizes.len()];
    for (.., network) in best.into_values() {
        is_core[network as usize] = true;
    }
    networks.of.iter().map(|&network| is_core[network as usize]).collect()
}

/// By vertex: the fewest steps that count on a path from a core. Each step is from, to, and whether it counts.
fn stretches_from_core(is_core: &[bool], steps: impl Iterator<Item = (Vertex, Vertex, bool)> + Clone) -> Vec<u32> {
    let to_local = steps.filter(|&(_, to, _)| !is_core[to as usize]);
    let onward = Lists::grouped(is_core.len() as u32, to_local.map(|(from, to, counts)| (from, (to, counts))));
    let mut fewest: Vec<_> = is_core.iter().map(|&is_core| if is_core { 0 } else { UNREACHED }).collect();
    let mut queue: VecDeque<_> = (0..onward.count()).filter(|&vertex| is_core[vertex as usize]).collect();
    while let Some(from) = queue.pop_front() {
        for &(to, counts) in onward.get(from) {
            let count = fewest[from as usize] + u32::from(counts);
            if count < fewest[to as usize] {
                fewest[to as usize] = count;
                if counts { queue.push_back(to) } else { queue.push_front(to) }
            }
        }
    }
    fewest
}
