//! Finds which words of a query say a name, in whatever order they come.

use std::ops::Range;

use super::{
    cost::{self, Cost},
    likeness::{Run, likeness, reach},
    query::Query,
};
use crate::places::text::{Form, Gap, Phrase, WordSet, weight, word_set};

/// How many ways of reading a name are kept. The best alone would not do: it may take a word that is the house number.
const KEPT: usize = 4;
/// Longer runs on both sides add nothing that two shorter ones do not say.
const LONGEST_PAIRED_RUN: usize = 3;

/// One way in which a query says a name.
#[derive(Clone, Copy, Default)]
pub struct Alignment {
    /// Of the query.
    pub words: WordSet,
    /// For typos, abbreviations and order.
    pub slips: Cost,
    /// For the words of the name that are not said.
    pub omissions: Cost,
    /// The weight of the words of the name that are said, but for minor ones.
    said: usize,
    /// The query's word after the last one that was used.
    next: Option<usize>,
    /// Whether the name's latest word was left out.
    is_omitting: bool,
}

impl Alignment {
    pub fn cost(self) -> Cost {
        self.slips + self.omissions
    }
}

/// Some words of the query that can stand for some of the name.
struct Link {
    typed: Range<usize>,
    written: Range<usize>,
    cost: Cost,
}

/// The best few, each of which says something that is particular to the name.
pub fn align(query: &Query, name: &Phrase) -> Vec<Alignment> {
    let links = links(&query.phrase, name);
    if links.is_empty() {
        return Vec::new();
    }
    // By how many of the name's words they have dealt with.
    let mut partial = vec![Vec::new(); name.words.len() + 1];
    partial[0].push(Alignment::default());
    for (index, word) in name.words.iter().enumerate() {
        for before in best(query, std::mem::take(&mut partial[index])) {
            // Syllables with no space between them are one word to the typist, and are left out together.
            let omission =
                if before.is_omitting && word.gap == Gap::None { cost::MORE_OF_OMITTED } else { cost::omitted(word) };
            partial[index + 1].push(Alignment { omissions: before.omissions + omission, is_omitting: true, ..before });
            for link in links.iter().filter(|link| link.written.start == index) {
                partial[link.written.end].extend(extended(before, link, &query.phrase, name));
            }
        }
    }
    let least_said = if name.words.iter().any(|word| word.form == Form::Syllable) { 3 } else { 1 };
    let mut whole = partial.pop().unwrap_or_default();
    whole.retain(|alignment| alignment.said >= least_said || alignment.omissions == 0);
    best(query, whole)
}

fn extended(before: Alignment, link: &Link, query: &Phrase, name: &Phrase) -> Option<Alignment> {
    let words = word_set(link.typed.clone());
    let first = &query.words[link.typed.start];
    let order = match before.next {
        Some(next) if next != link.typed.start && first.form == Form::Syllable && first.gap == Gap::None => {
            cost::SYLLABLE_OUT_OF_ORDER
        }
        Some(next) if next != link.typed.start => cost::OUT_OF_ORDER,
        _ => 0,
    };
    let particular = link.written.clone().filter(|&word| !name.words[word].is_minor());
    (words & before.words == 0).then(|| Alignment {
        words: before.words | words,
        slips: before.slips + link.cost + order,
        omissions: before.omissions,
        said: before.said + particular.map(|word| weight(name.word(word))).sum::<usize>(),
        next: Some(link.typed.end),
        is_omitting: false,
    })
}

/// Those that explain most for least, and no two with the same words.
fn best(query: &Query, mut alignments: Vec<Alignment>) -> Vec<Alignment> {
    if alignments.len() <= 1 {
        return alignments;
    }
    alignments.sort_unstable_by_key(|alignment| (alignment.words, alignment.cost()));
    alignments.dedup_by_key(|alignment| alignment.words);
    alignments.sort_by_key(|alignment| alignment.cost() - query.worth(alignment.words));
    alignments.truncate(KEPT);
    alignments
}

fn links(query: &Phrase, name: &Phrase) -> Vec<Link> {
    let mut links = Vec::new();
    for (written_first, written_word) in name.words.iter().enumerate() {
        for (typed_first, typed_word) in query.words.iter().enumerate() {
            let (typed_rest, written_rest) =
                (&query.letters[typed_word.span.start..], &name.letters[written_word.span.start..]);
            let reach = reach(typed_rest, written_rest);
            let is_hopeless = reach <= 1 && typed_rest[0] != written_rest[0] && typed_word.known.is_none();
            if is_hopeless {
                continue;
            }
            for typed in runs(query, typed_first, reach) {
                let runs = runs(name, written_first, reach);
                for written in runs.take_while(|written| written.len().min(typed.len()) <= LONGEST_PAIRED_RUN) {
                    if let Some(cost) = likeness(Run::new(query, typed.clone()), Run::new(name, written.clone())) {
                        links.push(Link { typed: typed.clone(), written, cost });
                    }
                }
            }
        }
    }
    links
}

/// The runs from a word on whose last word begins within so many letters.
fn runs(phrase: &Phrase, first: usize, reach: usize) -> impl Iterator<Item = Range<usize>> {
    let limit = phrase.words[first].span.start + reach.max(1);
    (first..phrase.words.len())
        .take_while(move |&last| phrase.words[last].span.start < limit)
        .map(move |last| first..last + 1)
}
