//! House numbers, however they are written: 12a, 12 A, 12-14, 12/3, 4 bis, 12 корпус 1.

use std::ops::Range;

use compact_str::{CompactString, ToCompactString};
use foldhash::{HashMap, HashSet};

use super::{
    text::{END_OF_NUMBER, Form, Gap, Phrase, vocabulary::is_one_of},
    texts::TextId,
};

/// A longer range is more likely two separate numbers.
const WIDEST_RANGE: u32 = 20;

/// How a door answers to a number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    Exact,
    /// 12 for the door 12;14.
    Listed,
    /// 12 for the door 10-14. Where a hyphen does not make a range, as in Korea, this is only `Similar`.
    InRange,
    /// 12 for the door 12a.
    Similar,
}

#[derive(Default)]
pub struct HouseNumbers {
    by_key: HashMap<CompactString, Vec<(TextId, Fit)>>,
    added: HashSet<TextId>,
}

impl HouseNumbers {
    /// `parts` are numbers by which the door is also known, as a Czech one is by either half of 1234/12.
    pub fn add(&mut self, id: TextId, text: &str, parts: &[&str]) {
        if !self.added.insert(id) {
            return;
        }
        let mut file = |key: CompactString, fit| {
            let doors = self.by_key.entry(key).or_default();
            if doors.last().is_none_or(|(last, _)| *last != id) {
                doors.push((id, fit));
            }
        };
        let whole = Phrase::new(text);
        file(key(&whole, 0..whole.words.len()), Fit::Exact);
        for part in text.split([';', ',']).chain(parts.iter().copied()).map(Phrase::new) {
            file(key(&part, 0..part.words.len()), Fit::Listed);
            for number in range(&part) {
                file(number.to_compact_string(), Fit::InRange);
            }
            if part.words.len() > 1 {
                file(key(&part, 0..1), Fit::Similar);
            }
        }
    }

    pub fn get(&self, phrase: &Phrase, words: Range<usize>) -> &[(TextId, Fit)] {
        self.by_key.get(&key(phrase, words)).map_or(&[], Vec::as_slice)
    }
}

fn key(phrase: &Phrase, words: Range<usize>) -> CompactString {
    let mut key = CompactString::default();
    for index in words {
        match phrase.word(index) {
            [digits @ .., END_OF_NUMBER] => {
                let zeros = digits.iter().take_while(|&&digit| digit == '0').count().min(digits.len() - 1);
                if key.ends_with(|last: char| last.is_ascii_digit()) {
                    key.push('-');
                }
                key.extend(&digits[zeros..]);
            }
            word if is_one_of(word, &["корпус", "корп"]) => key.push('к'),
            word if is_one_of(word, &["строение", "стр"]) => key.push('с'),
            // These are Cyrillic and Greek, and look like the Latin one.
            ['а' | 'α'] => key.push('a'),
            ['番' | '号' | '號'] => {}
            word => key.extend(word),
        }
    }
    key
}

/// The numbers of 10-14: those on its side of the street, or all of them if its ends are on different sides.
fn range(phrase: &Phrase) -> Vec<u32> {
    let number = |index| phrase.key(index..index + 1).parse::<u32>().ok();
    let is_pair = matches!(&phrase.words[..], [_, second] if second.gap == Gap::Hyphen);
    match is_pair.then(|| number(0).zip(number(1))).flatten() {
        Some((first, last)) if first < last && last - first <= WIDEST_RANGE => {
            let step = if (last - first).is_multiple_of(2) { 2 } else { 1 };
            (first..=last).step_by(step).collect()
        }
        _ => Vec::new(),
    }
}

/// Whether a word may carry on the house number before it, as the a of 12a and the 14 of 12-14 do. What follows a slash
/// is more often a flat.
pub fn continues_number(phrase: &Phrase, index: usize) -> bool {
    let (word, letters) = (&phrase.words[index], phrase.word(index));
    match word.form {
        Form::Number => matches!(word.gap, Gap::None | Gap::Hyphen),
        Form::Letters => word.gap != Gap::Comma && (letters.len() == 1 || is_one_of(letters, &["bis", "ter"])),
        Form::Syllable | Form::Ordinal => false,
    }
}
