//! Finds the names that share most with a query.
//!
//! A name is filed without its spaces, once from the start of each of its words, in a finite-state transducer. Walking
//! that with the query's letters gives every name that holds them, whether words were joined, split or left unfinished.

mod cursor;
mod walk;

use std::ops::Range;

use foldhash::HashMap;
use fst::raw::{Builder, Fst};

use self::{
    cursor::Cursor,
    walk::{Found, finds},
};
use super::{
    text::{Phrase, WordSet, members},
    texts::{TextId, Texts},
};

/// The most names that one search counts. The rarest words are counted first, and say the most.
const MOST_COUNTED: usize = 15_000;
/// Each has a share of its own, so that the shops named after a town cannot crowd out its streets.
const MOST_STREETS: usize = 80;
const MOST_PLACES: usize = 40;
/// A name that the query holds whole counts this many times over.
const WHOLE_WORTH: f32 = 3.0;
/// A word that names a town is probably there to say where.
const AREA_WORTH: f32 = 0.4;

#[derive(Clone, Copy)]
struct Name {
    text: TextId,
    /// A minor word counts as one.
    letters: u16,
    is_street: bool,
    /// Whether it is filed here from its first word on.
    is_from_start: bool,
}

pub struct NameIndex {
    /// The value of a key is its rank.
    keys: Fst<Vec<u8>>,
    /// By rank: where the key's names begin in `filed`. Keys with a common beginning are thus one slice of it.
    starts: Vec<u32>,
    filed: Vec<Name>,
}

#[derive(Default)]
struct Tally {
    words: WordSet,
    score: f32,
    /// The query holds all of the name, in one piece.
    is_whole: bool,
}

impl NameIndex {
    /// Takes each name once, and whether a street bears it.
    pub fn new(texts: &Texts, names: impl Iterator<Item = (TextId, bool)>) -> Self {
        let mut folded = String::new();
        let mut keys: Vec<(Range<usize>, Name)> = Vec::new();
        for (text, is_street) in names {
            let phrase = Phrase::new(texts.get(text));
            let letters: usize =
                phrase.words.iter().map(|word| if word.is_minor() { 1 } else { word.span.len() }).sum();
            let end = folded.len() + phrase.letters.iter().map(|letter| letter.len_utf8()).sum::<usize>();
            for (index, word) in phrase.words.iter().enumerate() {
                if index == 0 || !word.is_minor() {
                    let name = Name { text, letters: letters as u16, is_street, is_from_start: index == 0 };
                    keys.push((folded.len()..end, name));
                }
                folded.extend(phrase.word(index));
            }
        }
        let key_of = |(span, _): &(Range<usize>, Name)| &folded.as_bytes()[span.clone()];
        keys.sort_by(|a, b| key_of(a).cmp(key_of(b)));

        let (mut builder, mut starts, mut filed) = (Builder::memory(), vec![0], Vec::with_capacity(keys.len()));
        for (rank, same) in keys.chunk_by(|a, b| key_of(a) == key_of(b)).enumerate() {
            builder.insert(key_of(&same[0]), rank as u64).expect("the keys are sorted and distinct");
            filed.extend(same.iter().map(|(_, name)| *name));
            starts.push(filed.len() as u32);
        }
        Self { keys: builder.into_fst(), starts, filed }
    }

    /// `areas` are the query's words that name a town or the like.
    pub fn candidates(&self, query: &Phrase, areas: WordSet) -> Vec<TextId> {
        let worth_of =
            |word: usize| self.rarity(query.word(word)) * if areas >> word & 1 == 1 { AREA_WORTH } else { 1.0 };
        let worths: Vec<_> = (0..query.words.len()).map(worth_of).collect();

        let mut tallies: HashMap<TextId, (Name, Tally)> = HashMap::default();
        for found in within_budget(finds(self, query)) {
            for (place, name) in found.filed.clone().zip(&self.filed[found.filed]) {
                let (_, tally) = tallies.entry(name.text).or_insert((*name, Tally::default()));
                tally.score += found.worth * members(found.words & !tally.words).map(|word| worths[word]).sum::<f32>();
                tally.words |= found.words;
                tally.is_whole |= name.is_from_start && place < found.ended;
            }
        }
        let rank = |(name, tally): (Name, Tally)| {
            let typed: usize = members(tally.words).map(|word| query.word(word).len()).sum();
            let share = (typed as f32 / f32::from(name.letters)).min(1.0);
            (tally.score * if tally.is_whole { WHOLE_WORTH } else { 0.5 + share }, name)
        };
        let (streets, places) = tallies.into_values().map(rank).partition(|(_, name)| name.is_street);
        [best(streets, MOST_STREETS), best(places, MOST_PLACES)].concat()
    }

    fn rarity(&self, word: &[char]) -> f32 {
        let holders = self.root().along(word).map_or(0, |cursor| self.filed_under(cursor).len());
        (1.0 + self.filed.len() as f32 / (1 + holders) as f32).ln()
    }

    fn root(&self) -> Cursor<'_> {
        Cursor::root(&self.keys)
    }

    /// Where the names are whose keys begin with what a cursor has read.
    fn filed_under(&self, cursor: Cursor) -> Range<usize> {
        let ranks = cursor.ranks();
        self.starts[ranks.start] as usize..self.starts[ranks.end] as usize
    }
}

/// The smallest finds, with the exact ones first, since a word counts for a name only once.
fn within_budget(mut finds: Vec<Found>) -> Vec<Found> {
    finds.sort_by_key(|found| found.filed.len());
    if let Some(Found { filed, .. }) = finds.first_mut() {
        filed.end = filed.end.min(filed.start + MOST_COUNTED);
    }
    let mut counted = 0;
    finds.retain(|found| {
        counted += found.filed.len();
        counted <= MOST_COUNTED
    });
    finds.sort_by(|a, b| b.worth.total_cmp(&a.worth));
    finds
}

fn best(mut ranked: Vec<(f32, Name)>, most: usize) -> Vec<TextId> {
    if ranked.len() > most {
        ranked.select_nth_unstable_by(most, |(a, one), (b, other)| {
            b.total_cmp(a).then((one.letters, one.text).cmp(&(other.letters, other.text)))
        });
    }
    ranked.iter().take(most).map(|(_, name)| name.text).collect()
}
