//! A Korean syllable is typed as two or three letters, so a slip of one key changes only a part of it.

const FIRST: u32 = '가' as u32;
const INITIALS: u32 = 19;
const VOWELS: u32 = 21;
/// Having none counts as one.
const FINALS: u32 = 28;

/// The syllables that differ from this in their initial, their vowel or their final alone. None, if it is not Korean.
pub fn one_letter_away(syllable: char) -> impl Iterator<Item = char> {
    let index = u32::from(syllable).checked_sub(FIRST).filter(|&index| index < INITIALS * VOWELS * FINALS);
    // Unicode numbers syllables as if those three were digits.
    let digits = [(VOWELS * FINALS, INITIALS), (FINALS, VOWELS), (1, FINALS)];
    let others = index.into_iter().flat_map(move |index| {
        digits.into_iter().flat_map(move |(unit, base)| {
            let without = index - index / unit % base * unit;
            (0..base).map(move |digit| without + digit * unit).filter(move |&other| other != index)
        })
    });
    others.filter_map(|other| char::from_u32(FIRST + other))
}
