//! Writes an entry as a person would: `Landstrasse 12, Vaduz`, or `12 High Street, Leeds`.

use super::{
    Door, Entry, Sort,
    text::{Phrase, is_syllable, vocabulary::is_one_of},
    texts::Texts,
};

/// English and French put the number first. An extract does not say which language it is in, but a street's name does.
const NUMBER_FIRST_WORDS: [&str; 33] = [
    "street",
    "st",
    "road",
    "rd",
    "avenue",
    "ave",
    "boulevard",
    "drive",
    "lane",
    "court",
    "place",
    "square",
    "terrace",
    "crescent",
    "highway",
    "parkway",
    "circle",
    "close",
    "gardens",
    "grove",
    "way",
    "trail",
    "row",
    "walk",
    "hill",
    "broadway",
    "rue",
    "chemin",
    "route",
    "impasse",
    "quai",
    "cours",
    "promenade",
];

pub fn label(texts: &Texts, entry: &Entry, door: Option<Door>) -> String {
    let name = texts.get(entry.name);
    let text = |id: Option<_>| id.map(|id| texts.get(id));
    let mut parts = match entry.sort {
        Sort::Street => vec![address(name, text(door.map(|door| door.number)))],
        Sort::Settlement | Sort::Venue | Sort::Marker => {
            let street = text(entry.street).map(|street| address(street, text(entry.number)));
            [name.to_owned()].into_iter().chain(street).collect()
        }
    };
    parts.extend(text(entry.town).map(String::from));
    parts.dedup();
    if name.chars().any(is_syllable) && entry.sort == Sort::Street {
        // These scripts' addresses go from the town to the door.
        parts.reverse();
        return parts.join(" ");
    }
    parts.join(", ")
}

fn address(street: &str, number: Option<&str>) -> String {
    let Some(number) = number else { return street.to_owned() };
    let phrase = Phrase::new(street);
    let count = phrase.words.len();
    // St. before another word is a saint.
    let is_saint = |word: usize| word + 1 < count && is_one_of(phrase.word(word), &["st"]);
    let is_number_first = (0..count).any(|word| is_one_of(phrase.word(word), &NUMBER_FIRST_WORDS) && !is_saint(word));
    if is_number_first { format!("{number} {street}") } else { format!("{street} {number}") }
}
