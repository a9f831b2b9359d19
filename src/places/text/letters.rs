//! Folds characters, so that what a keyboard can type equals what the map has.

use unicode_normalization::{
    IsNormalized, UnicodeNormalization,
    char::{decompose_canonical, is_combining_mark},
    is_nfkc_quick,
};

use super::{Form, Gap};

pub enum Symbol {
    Character(char, Form),
    /// A mark that people leave out.
    Accent(char),
    /// A mark that is part of the spelling, as in Thai and Hindi.
    Vowel(char),
    Gap(Gap),
    FullStop,
}

/// The zeros of the Arabic, Persian, Devanagari, Bengali and Thai digits.
const ZEROS: [char; 5] = ['\u{660}', '\u{6F0}', '\u{966}', '\u{9E6}', '\u{E50}'];

pub fn fold(text: &str, mut take: impl FnMut(Symbol)) {
    if text.is_ascii() {
        return text.chars().for_each(|character| fold_plain(character.to_ascii_lowercase(), &mut take));
    }
    let normalised: String;
    let text = if is_nfkc_quick(text.chars()) == IsNormalized::Yes {
        text
    } else {
        // Normalising would turn the floor 2º into the house 2o, and ´ into a space with an accent.
        let guarded = text.replace("Nº", "No").replace("nº", "no").replace(['º', 'ª'], "°").replace('´', "'");
        normalised = guarded.nfkc().collect();
        &normalised
    };
    for character in text.chars().flat_map(char::to_lowercase) {
        if is_syllable(character) && !is_combining_mark(character) {
            take(Symbol::Character(as_hiragana(character), Form::Syllable));
        } else {
            decompose_canonical(character, |part| fold_plain(part, &mut take));
        }
    }
}

/// `character` is in lower case, and carries no accent.
fn fold_plain(character: char, take: &mut impl FnMut(Symbol)) {
    match character {
        'a'..='z' | '°' => take(Symbol::Character(character, Form::Letters)),
        '0'..='9' => take(Symbol::Character(character, Form::Number)),
        '.' => take(Symbol::FullStop),
        '-' | '\u{2010}'..='\u{2015}' | '−' => take(Symbol::Gap(Gap::Hyphen)),
        '/' | '\\' => take(Symbol::Gap(Gap::Slash)),
        ',' | ';' | '(' | ')' | '\n' | '،' | '、' => take(Symbol::Gap(Gap::Comma)),
        // Soft hyphens, the Arabic filler, joiners and marks of direction are invisible.
        '\u{AD}' | '\u{640}' | '\u{200C}'..='\u{200F}' | '\u{202A}'..='\u{202E}' => {}
        'ʻ' | 'ʼ' => take(Symbol::Gap(Gap::Space)),
        _ if character.is_ascii() => take(Symbol::Gap(Gap::Space)),
        '\u{300}'..='\u{36F}' | '\u{591}'..='\u{5BD}' | '\u{5C1}'..='\u{5C2}' | '\u{64B}'..='\u{65F}' | '\u{670}' => {
            take(Symbol::Accent(character));
        }
        _ if is_combining_mark(character) => take(Symbol::Vowel(character)),
        _ => fold_rare(character, take),
    }
}

fn fold_rare(character: char, take: &mut impl FnMut(Symbol)) {
    let as_digit = |zero: &char| char::from_digit(u32::from(character).checked_sub(u32::from(*zero))?, 10);
    if let Some(digit) = ZEROS.iter().find_map(as_digit) {
        take(Symbol::Character(digit, Form::Number));
    } else if let Some(plain) = plain_spelling(character) {
        plain.chars().for_each(|letter| take(Symbol::Character(letter, Form::Letters)));
    } else if character.is_alphanumeric() {
        take(Symbol::Character(character, Form::Letters));
    } else {
        take(Symbol::Gap(Gap::Space));
    }
}

/// Letters that Unicode does not take apart, and that are often typed as others.
fn plain_spelling(letter: char) -> Option<&'static str> {
    Some(match letter {
        'ß' => "ss",
        'æ' => "ae",
        'œ' => "oe",
        'þ' => "th",
        'ø' => "o",
        'đ' | 'ð' => "d",
        'ł' => "l",
        'ħ' => "h",
        'ı' => "i",
        'ə' => "e",
        'ς' => "σ",
        'ة' => "ه",
        'ى' | 'ی' => "ي",
        'ک' => "ك",
        _ => return None,
    })
}

/// Whether it is of a script that is written without spaces, or typed so.
pub fn is_syllable(character: char) -> bool {
    matches!(character,
        '\u{E01}'..='\u{E4E}' | '\u{E81}'..='\u{ECD}' // Thai and Lao
        | '\u{1000}'..='\u{103F}' | '\u{1780}'..='\u{17D3}' // Burmese and Khmer
        | '\u{1100}'..='\u{11FF}' | '\u{AC00}'..='\u{D7A3}' // Korean
        | '\u{3005}' | '\u{3041}'..='\u{30FA}' | '\u{30FC}' // Japanese
        | '\u{3400}'..='\u{9FFF}' | '\u{20000}'..='\u{323AF}' // Chinese
    )
}

fn as_hiragana(character: char) -> char {
    const KATAKANA_OFFSET: u32 = 'ア' as u32 - 'あ' as u32;
    match character {
        'ァ'..='ヶ' => char::from_u32(u32::from(character) - KATAKANA_OFFSET).unwrap_or(character),
        _ => character,
    }
}

/// Mühle as Muehle, which is how Germans and Danes type on a foreign keyboard. `None` if it would be the same.
pub fn spelt_without_umlauts(name: &str) -> Option<String> {
    const SPELLINGS: [(char, &str); 5] = [('ä', "ae"), ('ö', "oe"), ('ü', "ue"), ('ø', "oe"), ('å', "aa")];
    if name.is_ascii() {
        return None;
    }
    let lower = name.to_lowercase();
    let spelt = SPELLINGS.iter().fold(lower.clone(), |text, (letter, spelling)| text.replace(*letter, spelling));
    (spelt != lower).then_some(spelt)
}
