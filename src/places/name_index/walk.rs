//! Reads a query into the index from each of its words, as it is and with one typo.

use std::ops::Range;

use super::{NameIndex, cursor::Cursor};
use crate::places::text::{Form, LEAST_WEIGHT_FOR_TYPO, Phrase, WordSet, can_be_mistyped, hangul, weight, word_set};

const TYPO_WORTH: f32 = 0.7;
const TYPO_IN_SYLLABLE_WORTH: f32 = 0.85;

/// The names that hold some of the query's words.
pub struct Found {
    pub filed: Range<usize>,
    pub words: WordSet,
    pub worth: f32,
    /// Where, in `filed`, the names stop that end with these words.
    pub ended: usize,
}

pub fn finds(index: &NameIndex, query: &Phrase) -> Vec<Found> {
    let mut walk = Walk { index, query, found: Vec::new() };
    for first in 0..query.words.len() {
        walk.follow_exactly(index.root(), first..first);
        walk.follow_with_typo(first);
    }
    walk.found
}

struct Walk<'a> {
    index: &'a NameIndex,
    query: &'a Phrase,
    found: Vec<Found>,
}

impl Walk<'_> {
    fn note(&mut self, cursor: Cursor, words: Range<usize>, worth: f32) {
        let ended = cursor.rank().map_or(0, |rank| self.index.starts[rank + 1] as usize);
        self.found.push(Found { filed: self.index.filed_under(cursor), words: word_set(words), worth, ended });
    }

    /// Goes on from the words that have been `read`, with the next as it is and as whatever it abbreviates.
    fn follow_exactly(&mut self, cursor: Cursor, read: Range<usize>) {
        let query = self.query;
        let Some(word) = query.words.get(read.end) else { return };
        let equivalents = word.known.iter().flat_map(|known| &known.equivalents).map(Vec::as_slice);
        // A shorter one is the beginning of too many other words.
        let longer = equivalents.filter(|equivalent| equivalent.len() >= word.span.len().min(2));
        for letters in std::iter::once(query.word(read.end)).chain(longer) {
            if let Some(onward) = cursor.along(letters) {
                self.note(onward, read.start..read.end + 1, 1.0);
                self.follow_exactly(onward, read.start..read.end + 1);
            }
        }
    }

    /// Tries each single slip at each letter from the start of a word on, for as long as the letters before it lead on.
    fn follow_with_typo(&mut self, first: usize) {
        let (letters, word) = (&self.query.letters, &self.query.words[first]);
        let mut cursor = self.index.root();
        for at in word.span.start..letters.len() {
            let letter = letters[at];
            if can_be_mistyped(letter) {
                self.follow_after_typo(cursor, first, at + 1, TYPO_WORTH);
                if let Some(swapped) = letters.get(at + 1).and_then(|&next| cursor.along(&[next, letter])) {
                    self.follow_after_typo(swapped, first, at + 2, TYPO_WORTH);
                }
            }
            for meant in hangul::one_letter_away(letter).filter_map(|meant| cursor.along(&[meant])) {
                self.follow_after_typo(meant, first, at + 1, TYPO_IN_SYLLABLE_WORTH);
            }
            // There are thousands of first syllables, and the walk from the second finds the same names.
            if at > word.span.start || word.form != Form::Syllable {
                for meant in cursor.after_any_letter() {
                    for next in [at, at + 1] {
                        if let Some(onward) = letters.get(next).and_then(|&letter| meant.along(&[letter])) {
                            self.follow_after_typo(onward, first, next + 1, TYPO_WORTH);
                        }
                    }
                }
            }
            match cursor.along(&[letter]) {
                Some(onward) => cursor = onward,
                // The map may abbreviate the rest of a long word, as in Hauptstr.
                None if at < word.span.end && at - word.span.start > LEAST_WEIGHT_FOR_TYPO => {
                    return self.note(cursor, first..first + 1, TYPO_WORTH / 2.0);
                }
                None => return,
            }
        }
    }

    /// Reads on from the letter `next`, and notes the last end of a word that it reaches.
    fn follow_after_typo(&mut self, mut cursor: Cursor, first: usize, mut next: usize, worth: f32) {
        let query = self.query;
        let mut reached = None;
        for (index, word) in query.words.iter().enumerate().skip(first) {
            let Some(rest) = query.letters.get(next..word.span.end) else { continue };
            let Some(onward) = cursor.along(rest) else { break };
            (cursor, next, reached) = (onward, word.span.end, Some(first..index + 1));
        }
        // One letter may have been left out.
        if let Some(words) =
            reached.filter(|words| weight(query.letters_of(words.clone())) + 1 >= LEAST_WEIGHT_FOR_TYPO)
        {
            self.note(cursor, words, worth);
        }
    }
}
