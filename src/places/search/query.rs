//! A query, with all that can be told of it before any name is tried: which words may be a number, a postcode or a town.

use std::ops::Range;

use foldhash::HashMap;

use super::cost::{self, Cost};
use crate::places::{
    Places,
    numbers::{Fit, continues_number},
    text::{Form, Phrase, WordSet, members, vocabulary::Role, weight, word_set},
    texts::TextId,
};

/// As in 12 корпус 1 строение 2.
const MOST_WORDS_IN_NUMBER: usize = 5;
/// As in SW1A 1AA.
const MOST_WORDS_IN_POSTCODE: usize = 6;
const MOST_WORDS_IN_AREA: usize = 16;

/// Words that give a door's number.
#[derive(Clone, Copy)]
pub struct NumberMatch {
    pub words: WordSet,
    pub fit: Fit,
}

pub struct Query {
    pub phrase: Phrase,
    /// By a door's number.
    pub door_numbers: HashMap<TextId, Vec<NumberMatch>>,
    /// Whatever looks like a house number.
    pub numbers: Vec<WordSet>,
    pub postcodes: Vec<(TextId, WordSet)>,
    /// Each is the exact name of a town, a district or the like. They do not overlap.
    areas: Vec<WordSet>,
    /// By word: the cost of leaving it unexplained.
    worths: Vec<Cost>,
}

impl Query {
    pub fn new(places: &Places, text: &str) -> Self {
        let phrase = Phrase::new(text);
        let may_be_house = |run: &Range<usize>| {
            let is_flat = run.start > 0 && phrase.words[run.start - 1].role() == Some(Role::Flat);
            !is_flat && run.clone().all(|word| phrase.words[word].form != Form::Ordinal)
        };

        let mut door_numbers: HashMap<_, Vec<_>> = HashMap::default();
        for run in runs(&phrase, MOST_WORDS_IN_NUMBER).filter(may_be_house) {
            // A door may go by a letter, or by s/n, but a stray letter is not the beginning of one.
            let has_digits = run.clone().any(|word| phrase.words[word].is_numeric());
            let doors = places.numbers.get(&phrase, run.clone()).iter();
            for &(number, fit) in doors.filter(|(_, fit)| has_digits || *fit == Fit::Exact) {
                door_numbers.entry(number).or_default().push(NumberMatch { words: word_set(run.clone()), fit });
            }
        }
        let is_one_number = |run: &Range<usize>| {
            phrase.words[run.start].form == Form::Number
                && run.clone().skip(1).all(|word| continues_number(&phrase, word))
        };
        let numbers =
            runs(&phrase, MOST_WORDS_IN_NUMBER).filter(may_be_house).filter(is_one_number).map(word_set).collect();
        let postcodes = runs(&phrase, MOST_WORDS_IN_POSTCODE)
            .filter_map(|run| Some((places.postcodes.get(&phrase.key(run.clone()))?, word_set(run))))
            .collect();
        let worths = phrase.words.iter().map(cost::unexplained).collect();
        Self { door_numbers, numbers, postcodes, areas: areas_in(places, &phrase), worths, phrase }
    }

    /// What explaining these words saves, word by word.
    pub fn worth(&self, words: WordSet) -> Cost {
        members(words).map(|word| self.worths[word]).sum()
    }

    /// The cost of leaving these words unexplained. A known town or postcode costs the same however long it is.
    pub fn unexplained(&self, mut words: WordSet) -> Cost {
        let mut total = 0;
        for known in self.areas.iter().copied().chain(self.postcodes.iter().map(|(_, words)| *words)) {
            if known & !words == 0 {
                total += self.worth(known).min(cost::OTHER_AREA);
                words &= !known;
            }
        }
        total + self.worth(words)
    }

    pub fn area_words(&self) -> WordSet {
        self.areas.iter().fold(0, |all, area| all | area)
    }

    /// The weight of those among some words that are neither numbers nor minor.
    pub fn substance(&self, words: WordSet) -> usize {
        let is_plain = |&index: &usize| !self.phrase.words[index].is_minor() && !self.phrase.words[index].is_numeric();
        members(words).filter(is_plain).map(|word| weight(self.phrase.word(word))).sum()
    }
}

/// Every run of up to so many words, the longest first.
fn runs(phrase: &Phrase, most: usize) -> impl Iterator<Item = Range<usize>> {
    let count = phrase.words.len();
    (1..=most.min(count)).rev().flat_map(move |length| (0..=count - length).map(move |first| first..first + length))
}

fn areas_in(places: &Places, phrase: &Phrase) -> Vec<WordSet> {
    const LEAST_WEIGHT: usize = 3;
    let mut areas: Vec<WordSet> = Vec::new();
    for run in runs(phrase, MOST_WORDS_IN_AREA) {
        let words = word_set(run.clone());
        let is_name = weight(phrase.letters_of(run.clone())) >= LEAST_WEIGHT
            && run.clone().any(|word| !phrase.words[word].is_numeric());
        if is_name && areas.iter().all(|area| area & words == 0) && places.areas.get(&phrase.key(run)).is_some() {
            areas.push(words);
        }
    }
    areas
}
