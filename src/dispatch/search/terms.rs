//! What orders are indexed by: each run of up to three characters of their text, their outcome and their restaurant.
//! No I/O.

use strum::IntoEnumIterator;

use crate::{
    dispatch::{ListQuery, State},
    search_text::Needle,
};

/// A hash, on which stored segments depend. A collision only makes a search test more rows.
pub type Term = u32;

const LONGEST_RUN: usize = 3;
const NOTHING: Term = 0x811c_9dc5;

fn followed_by(term: Term, c: char) -> Term {
    (term ^ u32::from(c)).wrapping_mul(0x0100_0193).rotate_left(13)
}

/// No run of text has a line break in it.
fn of_field(name: &str, value: &str) -> Term {
    name.chars().chain(['\n']).chain(value.chars()).fold(NOTHING, followed_by)
}

/// A term may come more than once.
pub fn of_order<'a>(
    haystack: &'a str,
    outcome: &str,
    restaurant: Option<&str>,
) -> impl Iterator<Item = Term> + use<'a> {
    let runs_that_begin = |rest: &'a str| {
        rest.chars().take(LONGEST_RUN).take_while(|c| *c != '\n').scan(NOTHING, |term, c| {
            *term = followed_by(*term, c);
            Some(*term)
        })
    };
    let runs = haystack.char_indices().flat_map(move |(start, _)| runs_that_begin(&haystack[start..]));
    runs.chain([of_field("outcome", outcome)]).chain(restaurant.map(|id| of_field("restaurant", id)))
}

/// An order meets it by having any one of these terms.
pub type Requirement = Vec<Term>;

/// A closed order that a search should find meets all of these.
pub fn required_by(needle: &Needle, query: &ListQuery) -> Vec<Requirement> {
    let chars: Vec<_> = needle.as_str().chars().collect();
    let runs = chars.windows(LONGEST_RUN.min(chars.len()));
    let mut required: Vec<_> = runs.map(|run| vec![run.iter().copied().fold(NOTHING, followed_by)]).collect();
    required.extend(query.restaurant.as_ref().map(|id| vec![of_field("restaurant", id.as_str())]));
    let outcomes = State::iter().filter(|state| !state.is_open());
    if outcomes.clone().any(|state| !query.states.contains(&state)) {
        let wanted = outcomes.filter(|state| query.states.contains(state));
        required.push(wanted.map(|state| of_field("outcome", state.name())).collect());
    }
    required.sort();
    required.dedup();
    required
}
