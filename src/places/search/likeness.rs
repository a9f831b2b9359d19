//! Whether some typed words can stand for some words of a name, and at what cost. Spaces count for nothing.

use std::ops::Range;

use super::cost::{self, Cost};
use crate::places::text::{
    END_OF_NUMBER, Form, Gap, LEAST_WEIGHT_FOR_TYPO, Phrase, Word, accents, can_be_mistyped, hangul, vocabulary, weight,
};

/// With a typo as well, a shorter beginning would match nearly anything.
const LEAST_WEIGHT_FOR_UNFINISHED_TYPO: usize = 5;
/// One slip of the fingers can be two once it is folded, as one at the ß of straße is.
const LEAST_LETTERS_FOR_TWO_TYPOS: usize = 9;
const LONGEST_CONTRACTION: usize = 5;
/// Of the word that ends a compound, such as the strasse of Hauptstrasse.
const LONGEST_ENDING: usize = 9;

/// Words that follow each other in a phrase.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    letters: &'a [char],
    words: &'a [Word],
    last: &'a Word,
    is_one_word: bool,
    ends_phrase: bool,
}

impl<'a> Run<'a> {
    pub fn new(phrase: &'a Phrase, words: Range<usize>) -> Self {
        Self {
            words: &phrase.words[words.clone()],
            last: &phrase.words[words.end - 1],
            is_one_word: words.len() == 1,
            ends_phrase: words.end == phrase.words.len(),
            letters: phrase.letters_of(words),
        }
    }

    /// Whether its first so many letters reach into its last word.
    fn is_last_word_begun(self, letters: usize) -> bool {
        letters + self.last.span.len() > self.letters.len()
    }
}

pub fn likeness(typed: Run, written: Run) -> Option<Cost> {
    let same = common_length(typed.letters, written.letters);
    if same == typed.letters.len() && same == written.letters.len() {
        let has_other_accents = ![0, accents(written.words)].contains(&accents(typed.words));
        return Some(if has_other_accents { cost::OTHER_ACCENTS } else { 0 });
    }
    if is_abbreviation(typed, written, same) {
        return Some(cost::ABBREVIATION);
    }
    let can_be_cut = |run: Run| !run.last.is_numeric();
    if same == typed.letters.len() && can_be_cut(written) && written.is_last_word_begun(same) {
        return Some(unfinished(typed));
    }
    // The 8 of 백실로8 may become 80길, but a number that stands alone is a house's.
    let ends_in_number = typed.letters[same..] == [END_OF_NUMBER] && typed.last.gap == Gap::None && !typed.is_one_word;
    if ends_in_number && typed.ends_phrase && written.is_last_word_begun(same) {
        return Some(cost::UNFINISHED_WORD);
    }
    if same == written.letters.len()
        && written.last.has_full_stop
        && can_be_cut(typed)
        && typed.is_last_word_begun(same)
    {
        return Some(cost::SHORTENED);
    }
    with_typo(typed, written, same).or_else(|| is_contraction(typed, written).then_some(cost::CONTRACTION))
}

fn unfinished(typed: Run) -> Cost {
    match typed {
        _ if typed.last.has_full_stop => cost::SHORTENED,
        _ if typed.ends_phrase => cost::UNFINISHED_LAST_WORD,
        _ => cost::UNFINISHED_WORD,
    }
}

/// Whether they differ only in a word that the vocabulary has both ways, which may be the end of a compound.
fn is_abbreviation(typed: Run, written: Run, same: usize) -> bool {
    if typed.is_one_word && written.is_one_word && typed.last.known.is_some_and(|known| known.can_mean(written.letters))
    {
        return true;
    }
    if written.last.form != Form::Letters {
        return false;
    }
    let earliest = typed.letters.len().max(written.letters.len()).saturating_sub(LONGEST_ENDING);
    // A lone letter is too often the beginning of something else: Feldw may be Feldweg or Feldwiese.
    let least_typed = if typed.last.has_full_stop { 1 } else { 2 };
    (earliest..same).filter(|stem| typed.letters.len() - stem >= least_typed).any(|stem| {
        vocabulary::look_up(&written.letters[stem..]).is_some_and(|known| known.can_mean(&typed.letters[stem..]))
    })
}

fn with_typo(typed: Run, written: Run, same: usize) -> Option<Cost> {
    let typed_weight = weight(typed.letters);
    if typed_weight.max(weight(written.letters)) < LEAST_WEIGHT_FOR_TYPO {
        return None;
    }
    if let ([one, typed_rest @ ..], [other, written_rest @ ..]) = (&typed.letters[same..], &written.letters[same..])
        && typed_rest == written_rest
        && hangul::one_letter_away(*one).any(|meant| meant == *other)
    {
        return Some(cost::TYPO_IN_SYLLABLE);
    }
    let price = |(typed_rest, written_rest): (&[char], &[char])| {
        let more = common_length(typed_rest, written_rest);
        let read = written.letters.len() - written_rest.len() + more;
        let is_beginning = more == typed_rest.len() && written.is_last_word_begun(read) && !written.last.is_numeric();
        let has_second_slip = || after_one_slip(&typed_rest[more..], &written_rest[more..]).any(|(a, b)| a == b);
        if typed_rest == written_rest {
            Some(cost::TYPO)
        } else if is_beginning && vocabulary_ends(typed, written) {
            Some(cost::TYPO + cost::ABBREVIATION)
        } else if is_beginning && typed_weight >= LEAST_WEIGHT_FOR_UNFINISHED_TYPO {
            Some(cost::TYPO + unfinished(typed))
        } else {
            (typed.letters.len() >= LEAST_LETTERS_FOR_TWO_TYPOS && has_second_slip()).then_some(2 * cost::TYPO)
        }
    };
    after_one_slip(&typed.letters[same..], &written.letters[same..]).filter_map(price).min()
}

/// Whether each ends in a word that can mean the other's, whatever comes before.
fn vocabulary_ends(typed: Run, written: Run) -> bool {
    (3..=LONGEST_ENDING.min(written.letters.len())).any(|length| {
        let ending = vocabulary::look_up(&written.letters[written.letters.len() - length..]);
        ending.is_some_and(|known| {
            known.equivalents.iter().any(|short| short.len() > 1 && typed.letters.ends_with(short))
        })
    })
}

/// What is left of two texts that differ at their first letter, for each slip that could explain it: a letter too many,
/// one left out, a wrong one, or two exchanged.
fn after_one_slip<'a>(typed: &'a [char], written: &'a [char]) -> impl Iterator<Item = (&'a [char], &'a [char])> {
    let past_first =
        |letters: &'a [char]| letters.split_first().filter(|(first, _)| can_be_mistyped(**first)).map(|(_, rest)| rest);
    let (typed_rest, written_rest) = (past_first(typed), past_first(written));
    let exchanged = match (typed, written) {
        ([a, b, typed @ ..], [c, d, written @ ..]) if a == d && b == c => {
            typed_rest.and(written_rest).and(Some((typed, written)))
        }
        _ => None,
    };
    [typed_rest.zip(Some(written)), Some(typed).zip(written_rest), typed_rest.zip(written_rest), exchanged]
        .into_iter()
        .flatten()
}

/// How many letters two texts can have in common from their starts, given one slip.
pub fn reach(typed: &[char], written: &[char]) -> usize {
    let same = common_length(typed, written);
    let slips = after_one_slip(&typed[same..], &written[same..]);
    let onward = |(typed_rest, written_rest): (&[char], &[char])| {
        let skipped = (typed.len() - typed_rest.len()).max(written.len() - written_rest.len());
        skipped + common_length(typed_rest, written_rest)
    };
    slips.map(onward).max().unwrap_or(same)
}

fn is_contraction(typed: Run, written: Run) -> bool {
    let is_short = (2..=LONGEST_CONTRACTION).contains(&typed.letters.len());
    let has_same_ends =
        typed.letters.first() == written.letters.first() && typed.letters.last() == written.letters.last();
    let mut rest = written.letters.iter();
    is_short
        && has_same_ends
        && written.is_one_word
        && written.last.form == Form::Letters
        && typed.letters.iter().all(|letter| rest.any(|other| other == letter))
}

fn common_length(one: &[char], other: &[char]) -> usize {
    one.iter().zip(other).take_while(|(a, b)| a == b).count()
}
