//! What each thing costs that a search forgives.
//!
//! `MISSING_DOOR` divides them. What costs less is only another way of writing the same address, so a door that needs it
//! beats a street that lacks the number. What costs more may mean another street, whose door would be the wrong one.

use crate::places::{
    Sort, Tie,
    numbers::Fit,
    text::{Form, Word, vocabulary::Role},
};

pub type Cost = i32;

pub const OTHER_NAME: Cost = 1;
pub const OTHER_ACCENTS: Cost = 1;
pub const OTHER_POSTCODE: Cost = 1;
pub const OUT_OF_ORDER: Cost = 1;
/// For each further syllable of a word that is left out.
pub const MORE_OF_OMITTED: Cost = 1;
pub const ABBREVIATION: Cost = 1;
/// An abbreviation that only its full stop shows to be one.
pub const SHORTENED: Cost = 2;
/// The most that the unsaid words of a town's name cost, as in Frankfurt for Frankfurt am Main.
pub const PART_OF_AREA: Cost = 2;
pub const UNFINISHED_LAST_WORD: Cost = 3;

pub const MISSING_DOOR: Cost = 4;

pub const SYLLABLE_OUT_OF_ORDER: Cost = 4;
pub const UNFINISHED_WORD: Cost = 5;
/// Another number stands between this one and the street, and is more likely the house's.
pub const FARTHER_NUMBER: Cost = 5;
/// One of the letters that make up a Korean syllable.
pub const TYPO_IN_SYLLABLE: Cost = 5;
pub const TYPO: Cost = 6;
/// Some of a word's letters, in their order, as in Ctr for Centre.
pub const CONTRACTION: Cost = 7;
/// The query names a town or a postcode that the map knows, but not as this entry's.
pub const OTHER_AREA: Cost = 8;
/// A result that costs this much more than the best is not worth showing.
pub const FAR_WORSE: Cost = 14;

/// For a word of a name that the query does not have.
pub fn omitted(word: &Word) -> Cost {
    match (word.form, word.role()) {
        (Form::Number | Form::Ordinal, _) => 10,
        (_, Some(Role::Particle)) => 1,
        (_, Some(Role::StreetType)) => 3,
        (Form::Syllable, _) | (_, Some(Role::Qualifier)) => 5,
        (Form::Letters, Some(Role::Flat) | None) => 6,
    }
}

/// For a word of the query that an entry does not account for.
pub fn unexplained(word: &Word) -> Cost {
    match (word.form, word.role()) {
        (Form::Number | Form::Ordinal, _) => 16,
        (_, Some(Role::Particle | Role::Flat)) => 2,
        (_, Some(Role::StreetType)) | (Form::Syllable, _) => 5,
        (Form::Letters, _) if word.span.len() == 1 => 6,
        (Form::Letters, Some(Role::Qualifier) | None) => 8 + word.span.len().min(10) as Cost,
    }
}

pub fn of_fit(fit: Fit) -> Cost {
    match fit {
        Fit::Exact => 0,
        Fit::Listed => 1,
        Fit::InRange => 2,
        Fit::Similar => 5,
    }
}

pub fn of_tie(tie: Tie) -> Cost {
    match tie {
        Tie::Within => 0,
        Tie::Near => 5,
    }
}

pub fn of_sort(sort: Sort) -> Cost {
    match sort {
        Sort::Street | Sort::Settlement => 0,
        Sort::Venue => 1,
        Sort::Marker => 2,
    }
}
