//! Finding what a person typed in ids, names and details: in any case, with or without accents, and a phone number
//! however it is spaced. No I/O.
//!
//! Both sides are put into one form, so that a match is a plain substring, which SQL can test too.

use std::str::FromStr;

use unicode_normalization::UnicodeNormalization;

const MAX_TYPED_CHARS: usize = 200;
/// What may stand between the digits of a phone number.
const NUMBER_SPACERS: [char; 7] = [' ', '-', '.', '/', '(', ')', '+'];
/// With fewer digits, such as in `1-2`, the spacing is taken to be meant.
const LEAST_PHONE_DIGITS: usize = 4;

/// Some values in the form in which they are searched: a line for each, and one for each number that is spaced.
#[derive(Default)]
pub struct Haystack(String);

impl Haystack {
    pub fn add(&mut self, value: &str) {
        let folded = fold(value);
        self.add_line(&folded);
        for run in folded.split(|c| !is_part_of_number(c)).map(|run| run.trim_matches(NUMBER_SPACERS)) {
            if let Some(digits) = as_phone_number(run).filter(|digits| digits != run) {
                self.add_line(&digits);
            }
        }
    }

    fn add_line(&mut self, line: &str) {
        self.0.push_str(line);
        self.0.push('\n');
    }

    pub fn into_text(self) -> String {
        self.0
    }

    pub fn contains(&self, needle: &Needle) -> bool {
        self.0.contains(needle.as_str())
    }
}

impl<'a> FromIterator<&'a str> for Haystack {
    fn from_iter<Values: IntoIterator<Item = &'a str>>(values: Values) -> Self {
        let mut haystack = Self::default();
        values.into_iter().for_each(|value| haystack.add(value));
        haystack
    }
}

/// What to look for. It is never empty, and never reaches from one value into the next.
#[derive(Clone)]
pub struct Needle(String);

impl Needle {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Needle {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        if typed.chars().count() > MAX_TYPED_CHARS {
            return Err(format!("must be at most {MAX_TYPED_CHARS} characters"));
        }
        let folded = fold(typed);
        if folded.is_empty() {
            return Err("must have something to look for".into());
        }
        Ok(Self(as_phone_number(&folded).unwrap_or(folded)))
    }
}

/// Shows nothing, so that no log line can.
impl std::fmt::Debug for Needle {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Needle").finish_non_exhaustive()
    }
}

fn is_part_of_number(c: char) -> bool {
    c.is_ascii_digit() || NUMBER_SPACERS.contains(&c)
}

/// The digits alone, if the text could be a phone number or a part of one.
fn as_phone_number(text: &str) -> Option<String> {
    let digits = || text.chars().filter(char::is_ascii_digit);
    (text.chars().all(is_part_of_number) && digits().count() >= LEAST_PHONE_DIGITS).then(|| digits().collect())
}

/// In lower case, with no accents, and with one space between words.
fn fold(text: &str) -> String {
    let lower = if text.is_ascii() { text.to_ascii_lowercase() } else { fold_letters(text) };
    let words = lower.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

fn fold_letters(text: &str) -> String {
    // The marks of other scripts than Latin, Greek and Cyrillic are parts of their letters.
    let is_accent = |c: &char| matches!(c, '\u{300}'..='\u{36f}');
    // Phones put these around a number that is copied.
    let is_invisible =
        |c: &char| matches!(c, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let plain_dash = |c| if matches!(c, '\u{2010}'..='\u{2015}' | '\u{2212}') { '-' } else { c };
    let bare = text.nfkd().filter(|c| !is_accent(c) && !is_invisible(c)).map(plain_dash);
    // By way of capitals, `ß` meets `ss`, and `ς` meets `σ`.
    bare.flat_map(char::to_lowercase).flat_map(char::to_uppercase).flat_map(char::to_lowercase).nfc().collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn finds(typed: &str, values: &[&str]) -> bool {
        values.iter().copied().collect::<Haystack>().contains(&typed.parse().unwrap())
    }

    #[test]
    fn case_accents_and_the_spacing_of_numbers_make_no_difference() {
        for (typed, value) in [
            ("joao", "JOÃO Silva"),
            ("STRASSE 5", "Hauptstraße  5"),
            ("οδος", "ΟΔΌΣ"),
            ("istanbul", "İstanbul"),
            ("민수", "김민수"),
            ("5550100", "call (415) 555-0100 twice"),
            ("\u{202a}+351 912\u{a0}345\u{2011}678\u{202c}", "00351912345678"),
            ("56 78", "010-1234-5678"),
        ] {
            assert!(finds(typed, &[value]), "{typed} in {value}");
        }
    }

    #[test]
    fn other_text_is_taken_as_it_stands() {
        for (typed, values) in
            [("ann a", &["Anna"][..]), ("1-2", &["12"]), ("a%", &["ab"]), ("1234", &["12", "34"]), ("기", &["김"])]
        {
            assert!(!finds(typed, values), "{typed} in {values:?}");
        }
    }

    proptest! {
        #![proptest_config(crate::test_support::seeded())]

        #[test]
        fn every_part_of_a_value_finds_it(parts in ["[0-9aÉß김 ()+.\n-]{0,8}"; 3]) {
            if let Ok(needle) = parts[1].to_uppercase().parse() {
                prop_assert!(Haystack::from_iter([parts.concat().as_str()]).contains(&needle));
            }
        }
    }
}
