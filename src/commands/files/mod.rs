//! Reads users' files as rows with named fields, whichever program saved them.
//!
//! [`formats`] opens a file as lines, sheets or features. [`header`] finds its headings, [`columns`] finds the fields
//! that a command wants among them, and a [`Table`] then gives the same [`Row`]s for every format.

mod cells;
mod columns;
mod formats;
mod header;
mod row;
mod table;
mod times;

use std::{fmt, path::PathBuf};

use encoding_rs::Encoding;

pub use self::{
    cells::{id, id_from_name, is_blank},
    columns::{Column, GEOMETRY, LATITUDE, LONGITUDE, Need, simplified},
    row::Row,
    table::Table,
    times::read_times,
};

/// A file, and what its user has said about it.
pub struct Source {
    pub file: PathBuf,
    pub encoding: &'static Encoding,
    /// Fields, each with the name or the number of the column that holds it.
    pub choices: Vec<(String, String)>,
    /// Whether the command has `--column` to advise.
    pub takes_choices: bool,
    /// Which of a workbook's sheets, or of an archive's files, to read.
    pub layer: Option<String>,
    /// Whether it has latitudes and longitudes the wrong way round.
    pub swap_axes: bool,
}

impl Source {
    /// A file in UTF-8 whose columns have their usual names.
    pub fn plain(file: PathBuf) -> Self {
        Self {
            file,
            encoding: encoding_rs::UTF_8,
            choices: Vec::new(),
            takes_choices: false,
            layer: None,
            swap_axes: false,
        }
    }

    /// The file's name with no folder or extension, for things in it that have no name of their own.
    pub fn stem(&self) -> String {
        self.file.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }
}

/// Where a row is in its file, counting from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub number: u64,
    /// Such as "line" or "feature".
    unit: &'static str,
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {}", self.unit, self.number)
    }
}

/// What a user should hear about a file.
#[derive(Default)]
pub struct Remarks {
    /// What was assumed.
    pub notes: Vec<String>,
    /// The rows that were refused, and why.
    pub refusals: Vec<(Place, String)>,
}
