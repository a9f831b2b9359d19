//! An address as it stands on an envelope, and as someone in a hurry types it.

use rand::{RngExt, rngs::StdRng, seq::IndexedRandom};
use unicode_normalization::UnicodeNormalization;

use super::Door;

const ABBREVIATIONS: [(&str, &str); 12] = [
    ("strasse", "str"),
    ("platz", "pl"),
    ("gasse", "g."),
    ("street", "st"),
    ("road", "rd"),
    ("avenue", "ave"),
    ("boulevard", "bd"),
    ("rua ", "r. "),
    ("avenida ", "av "),
    ("katu", "k."),
    ("улица", "ул"),
    ("проспект", "пр"),
];

pub struct Typed {
    pub text: String,
    pub has_town: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Habit {
    Typo,
    Abbreviation,
    NumberFirst,
    Unfinished,
}

pub fn as_written(door: &Door) -> Typed {
    let Door { street, number, .. } = door;
    let [postcode, town] = [&door.postcode, &door.town].map(|part| part.as_deref().unwrap_or_default());
    let text = match street.contains(is_korean) {
        true => format!("{town} {street} {number}"),
        false => format!("{street} {number}, {postcode} {town}"),
    };
    Typed { text, has_town: door.town.is_some() }
}

/// In lower case, with no accents or postcode, with the town half of the time, and with two of the four habits.
pub fn careless(door: &Door, random: &mut StdRng) -> Typed {
    let all = [Habit::Typo, Habit::Abbreviation, Habit::NumberFirst, Habit::Unfinished];
    let habits: Vec<_> = all.sample(random, 2).copied().collect();
    let mut street = plain(&door.street);
    if habits.contains(&Habit::Abbreviation) {
        // Korean has nothing to abbreviate, and loses its spaces instead.
        street = ABBREVIATIONS.iter().fold(street, |street, (long, short)| street.replace(long, short));
        if street.contains(is_korean) {
            street.retain(|letter| letter != ' ');
        }
    }
    if habits.contains(&Habit::Typo) {
        street = with_typo(&street, random);
    }
    let town = door.town.as_deref().filter(|_| random.random_bool(0.5)).map(plain);
    let mut parts = vec![street, plain(&door.number)];
    if habits.contains(&Habit::NumberFirst) {
        parts.reverse();
    }
    let has_town = town.is_some();
    parts.extend(town);
    let text = parts.join(" ");
    Typed { text: if habits.contains(&Habit::Unfinished) { unfinished(&text) } else { text }, has_town }
}

fn is_korean(letter: char) -> bool {
    ('가'..='힣').contains(&letter)
}

fn plain(text: &str) -> String {
    let is_accent = |mark: &char| ('\u{300}'..='\u{36F}').contains(mark);
    text.to_lowercase().replace('ß', "ss").nfd().filter(|letter| !is_accent(letter)).nfc().collect()
}

/// A letter is left out, doubled, exchanged with the next or replaced.
fn with_typo(text: &str, random: &mut StdRng) -> String {
    let mut letters: Vec<_> = text.chars().collect();
    let pairs = (1..letters.len()).filter(|&next| letters[next - 1].is_alphabetic() && letters[next].is_alphabetic());
    if let Some(&next) = pairs.collect::<Vec<_>>().choose(random) {
        let at = next - 1;
        match random.random_range(0..4) {
            0 => drop(letters.remove(at)),
            1 => letters.insert(at, letters[at]),
            2 => letters.swap(at, next),
            _ => letters[at] = char::from_u32(u32::from(letters[at]) + 1).filter(|c| c.is_alphabetic()).unwrap_or('a'),
        }
    }
    letters.into_iter().collect()
}

/// A last word of letters loses its last third.
fn unfinished(text: &str) -> String {
    let last_word = text.chars().rev().take_while(|letter| letter.is_alphabetic()).count();
    text.chars().take(text.chars().count() - last_word / 3).collect()
}
