//! Obeys the restrictions that run through ways.
//!
//! Each beginning of a restricted path gets a vertex, which stands for its last edge when reached in just that way.

use foldhash::{HashMap, HashSet};

use super::{Draft, Turn, Vertex};
use crate::roads::{
    Profile,
    network::{Edge, reverse},
    restrictions::PathRestriction,
    rules::Restriction,
};

#[derive(Default)]
struct Paths<'a> {
    /// By the edges ridden so far, of which there are two or more.
    vertices: HashMap<&'a [Edge], Vertex>,
    banned: HashSet<&'a [Edge]>,
    /// After these edges, one of those must follow.
    compulsory: HashMap<&'a [Edge], Vec<Edge>>,
}

/// The draft must have a vertex for each edge and no more, and its turns in the order of where they are from.
pub fn restrict(draft: &mut Draft, restrictions: &[PathRestriction], profile: Profile) {
    let plain = std::mem::take(&mut draft.turns);
    let turns_after = |edge: Edge| {
        let rest = &plain[plain.partition_point(|turn| turn.from < edge)..];
        rest.iter().take_while(move |turn| turn.from == edge)
    };
    let (mut paths, mut beginnings) = (Paths::default(), Vec::new());
    for PathRestriction { edges, kinds } in restrictions {
        let is_rideable = edges.windows(2).all(|pair| turns_after(pair[0]).any(|turn| turn.to == pair[1]));
        let Some(kind) = kinds[profile].filter(|_| is_rideable) else { continue };
        paths.add(edges, kind);
        for ridden in (2..edges.len()).map(|length| &edges[..length]) {
            paths.vertices.entry(ridden).or_insert_with(|| {
                beginnings.push(ridden);
                draft.add_vertex(ridden[ridden.len() - 1])
            });
        }
    }

    for turn in &plain {
        draft.turns.extend(paths.vertex_after(&[turn.from, turn.to]).map(|to| Turn { to, ..*turn }));
    }
    for ridden in beginnings {
        let last = ridden[ridden.len() - 1];
        // Turning round and round again would shake off the restriction.
        for turn in turns_after(last).filter(|turn| turn.to != reverse(last)) {
            let to = paths.vertex_after(&[ridden, &[turn.to]].concat());
            draft.turns.extend(to.map(|to| Turn { from: paths.vertices[ridden], to, ..*turn }));
        }
    }
}

impl<'a> Paths<'a> {
    fn add(&mut self, edges: &'a [Edge], kind: Restriction) {
        match kind {
            Restriction::Banned => {
                self.banned.insert(edges);
            }
            Restriction::Only => {
                for step in 1..edges.len() {
                    self.compulsory.entry(&edges[..step]).or_default().push(edges[step]);
                }
            }
        }
    }

    /// Where one is after riding these edges, unless the last turn is not allowed. Restrictions may overlap, so each
    /// ending of the edges counts.
    fn vertex_after(&self, edges: &[Edge]) -> Option<Vertex> {
        let last = edges.len() - 1;
        let mut endings = (0..last).map(|first| &edges[first..]);
        let is_allowed = endings.clone().all(|ending| {
            let compulsory = self.compulsory.get(&ending[..ending.len() - 1]);
            !self.banned.contains(ending) && compulsory.is_none_or(|next| next.contains(&edges[last]))
        });
        is_allowed.then(|| endings.find_map(|ending| self.vertices.get(ending).copied()).unwrap_or(edges[last]))
    }
}
