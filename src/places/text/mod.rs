//! Text as it is compared: without case, accents or punctuation, and cut into words.

pub mod hangul;
mod letters;
pub mod vocabulary;

use std::ops::Range;

use compact_str::CompactString;

pub use self::letters::{is_syllable, spelt_without_umlauts};
use self::{
    letters::Symbol,
    vocabulary::{Known, Role},
};

/// It ends every number, so that neither joining words nor leaving one unfinished can turn 1 into 12.
pub const END_OF_NUMBER: char = '#';

/// In fewer letters than this, a typo would match nearly anything.
pub const LEAST_WEIGHT_FOR_TYPO: usize = 4;

/// Some of a phrase's words, as a bit for each. Words past the 64th are dropped.
pub type WordSet = u64;

pub fn word_set(words: Range<usize>) -> WordSet {
    words.fold(0, |set, word| set | 1 << word)
}

/// The words of a set, in order.
pub fn members(mut set: WordSet) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let first = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(first)
    })
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Letters,
    /// Korean, Chinese, Japanese and Thai need no spaces, so each of their characters counts as a word.
    Syllable,
    Number,
    /// 14th or 3º, without its ending. It is never a house number.
    Ordinal,
}

/// What stands before a word.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    None,
    Space,
    Hyphen,
    Slash,
    Comma,
}

#[derive(Clone)]
pub struct Word {
    /// Where it is in its phrase's `letters`.
    pub span: Range<usize>,
    pub form: Form,
    pub gap: Gap,
    pub has_full_stop: bool,
    /// A digest of the accents that it lost, which is zero if it had none.
    pub accents: u32,
    pub known: Option<&'static Known>,
}

impl Word {
    pub fn role(&self) -> Option<Role> {
        self.known.map(|known| known.role)
    }

    /// Whether it says next to nothing of which street is meant.
    pub fn is_minor(&self) -> bool {
        self.role().is_some_and(|role| role != Role::Qualifier)
    }

    pub fn is_numeric(&self) -> bool {
        matches!(self.form, Form::Number | Form::Ordinal)
    }
}

#[derive(Default)]
pub struct Phrase {
    /// All the words, end to end.
    pub letters: Vec<char>,
    pub words: Vec<Word>,
}

impl Phrase {
    pub fn new(text: &str) -> Self {
        let mut phrase = Self { letters: Vec::with_capacity(text.len() + 2), words: Vec::with_capacity(6) };
        let mut gap = Gap::Space;
        letters::fold(text, |symbol| match (symbol, phrase.words.last_mut()) {
            (Symbol::Character(character, form), _) => {
                phrase.push(character, form, std::mem::replace(&mut gap, Gap::None));
            }
            (Symbol::Gap(found), _) => gap = gap.max(found),
            (Symbol::FullStop, Some(word)) => {
                word.has_full_stop |= gap == Gap::None;
                gap = gap.max(Gap::Space);
            }
            (Symbol::Accent(accent), Some(word)) => {
                word.accents = word.accents.wrapping_add(u32::from(accent).pow(2));
            }
            (Symbol::Vowel(sign), Some(word)) if !word.is_numeric() => {
                word.span.end += 1;
                phrase.letters.push(sign);
            }
            (Symbol::FullStop | Symbol::Accent(_) | Symbol::Vowel(_), _) => {}
        });
        phrase.end_word();
        phrase.words.truncate(WordSet::BITS as usize);
        phrase.letters.truncate(phrase.words.last().map_or(0, |word| word.span.end));
        phrase
    }

    fn push(&mut self, character: char, form: Form, gap: Gap) {
        let continues =
            gap == Gap::None && form != Form::Syllable && self.words.last().is_some_and(|last| last.form == form);
        if !continues {
            self.end_word();
            let start = self.letters.len();
            self.words.push(Word { span: start..start, form, gap, has_full_stop: false, accents: 0, known: None });
        }
        self.letters.push(character);
        if let Some(word) = self.words.last_mut() {
            word.span.end += 1;
        }
    }

    fn end_word(&mut self) {
        let Some(mut word) = self.words.pop() else { return };
        if word.form == Form::Number {
            self.letters.push(END_OF_NUMBER);
            word.span.end += 1;
        }
        let letters = &self.letters[word.span.clone()];
        let number_before = self.words.last_mut().filter(|before| before.form == Form::Number && word.gap == Gap::None);
        if let Some(number) = number_before.filter(|_| vocabulary::is_ordinal_ending(letters)) {
            number.form = Form::Ordinal;
            self.letters.truncate(word.span.start);
            return;
        }
        word.known = vocabulary::look_up(letters);
        self.words.push(word);
    }

    /// Some words, end to end.
    pub fn letters_of(&self, words: Range<usize>) -> &[char] {
        match &self.words[words] {
            [] => &[],
            [only] => &self.letters[only.span.clone()],
            [first, .., last] => &self.letters[first.span.start..last.span.end],
        }
    }

    pub fn word(&self, index: usize) -> &[char] {
        self.letters_of(index..index + 1)
    }

    /// The same for every way of spacing some words, as a postcode or a town may be.
    pub fn key(&self, words: Range<usize>) -> CompactString {
        self.letters_of(words).iter().filter(|&&letter| letter != END_OF_NUMBER).collect()
    }

    pub fn all(&self) -> WordSet {
        word_set(0..self.words.len())
    }
}

/// The digest of all their accents, however they are split into words.
pub fn accents(words: &[Word]) -> u32 {
    words.iter().fold(0, |all, word| all.wrapping_add(word.accents))
}

/// How much some letters say. A syllable says as much as two.
pub fn weight(letters: &[char]) -> usize {
    letters.iter().map(|&letter| if is_syllable(letter) { 2 } else { 1 }).sum()
}

/// Another digit makes another street.
pub fn can_be_mistyped(letter: char) -> bool {
    !letter.is_ascii_digit() && letter != END_OF_NUMBER
}
