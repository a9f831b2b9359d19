//! Reads CSV files as people and spreadsheets save them.

mod cells;
mod columns;
mod times;

use std::path::PathBuf;

use anyhow::{Context, bail};
use csv::StringRecord;
use encoding_rs::Encoding;

pub use self::{
    cells::{id, is_blank, number},
    columns::{Column, LATITUDE, LONGITUDE, plain},
    times::read_times,
};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// How far down the header is looked for.
const TITLE_ROWS: usize = 50;

/// A file, and what its user has said about it.
pub struct Source {
    pub file: PathBuf,
    pub encoding: &'static Encoding,
    /// Fields, each with the name of the column that holds it.
    pub choices: Vec<(String, String)>,
    /// Whether the command has `--column` to advise.
    pub takes_choices: bool,
}

pub struct Row<'a> {
    pub line: u64,
    record: StringRecord,
    layout: &'a Layout,
}

/// Where each field is.
pub struct Layout {
    header: StringRecord,
    separator: u8,
    header_line: u64,
    places: Vec<(&'static str, usize)>,
}

impl Source {
    /// A file in UTF-8 whose columns have their usual names.
    pub fn plain(file: PathBuf) -> Self {
        Self { file, encoding: encoding_rs::UTF_8, choices: Vec::new(), takes_choices: false }
    }

    /// For rows that come from elsewhere than CSV.
    pub fn layout_of(&self, header: &[String], columns: &[Column]) -> anyhow::Result<Layout> {
        let names: Vec<_> = header.iter().map(String::as_str).collect();
        let places = self.find(&names, columns)?;
        if self.missing(&places, columns).is_some() {
            return Err(self.complain(&names, &places, columns));
        }
        Ok(Layout { header: names.into(), separator: b',', header_line: 0, places })
    }

    pub fn text(&self) -> anyhow::Result<String> {
        let bytes = std::fs::read(&self.file).with_context(|| format!("reading {}", self.file.display()))?;
        let (text, used, is_malformed) = self.encoding.decode(&bytes);
        if is_malformed {
            let line = text.split('\u{fffd}').next().unwrap_or_default().matches('\n').count() + 1;
            bail!(
                "{}, line {line}, is not {}: name its encoding, as in --encoding windows-1252",
                self.file.display(),
                used.name()
            );
        }
        Ok(text.into_owned())
    }

    /// Finds the separator and the header: the first row that names every required column.
    pub fn layout(&self, text: &str, columns: &[Column]) -> anyhow::Result<Layout> {
        let mut closest = None;
        for separator in SEPARATORS {
            for (header_line, header) in records(text, separator).take(TITLE_ROWS) {
                let places = self.find(&header.iter().collect::<Vec<_>>(), columns)?;
                let layout = Layout { header, separator, header_line, places };
                if self.missing(&layout.places, columns).is_none() {
                    return Ok(layout);
                }
                let likeness = |layout: &Layout| (layout.places.len(), layout.header.len());
                closest = closest.filter(|closest| likeness(closest) >= likeness(&layout)).or(Some(layout));
            }
        }
        let closest = closest.with_context(|| format!("{} is empty", self.file.display()))?;
        Err(self.complain(&closest.header.iter().collect::<Vec<_>>(), &closest.places, columns))
    }
}

/// The rows that have anything in them, with their line numbers.
fn records(text: &str, separator: u8) -> impl Iterator<Item = (u64, StringRecord)> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All);
    // The reader's own line numbers leave out the empty lines before a record.
    let (mut counted, mut line) = (0, 1);
    let numbered = reader.from_reader(text.as_bytes()).into_records().flatten().map(move |record| {
        let from = record.position().map_or(counted, |position| position.byte() as usize);
        let start = from + text.as_bytes()[from..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
        line += text[counted..start].matches('\n').count() as u64;
        counted = start;
        (line, record)
    });
    numbered.filter(|(_, record)| record.iter().any(|cell| !cell.is_empty()))
}

impl Layout {
    pub fn has(&self, field: &str) -> bool {
        self.places.iter().any(|(known, _)| *known == field)
    }

    pub fn row(&self, cells: &[String]) -> Row<'_> {
        Row { line: 0, record: cells.iter().map(|cell| cell.trim()).collect(), layout: self }
    }

    pub fn rows<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Row<'a>> {
        let below = records(text, self.separator).skip_while(|(_, record)| *record != self.header);
        below.filter(|(_, record)| *record != self.header).map(|(line, record)| Row { line, record, layout: self })
    }
}

impl Row<'_> {
    /// Refuses a row whose cells have shifted, which would put values under the wrong names.
    pub fn check_width(&self) -> Result<(), String> {
        match self.record.iter().skip(self.layout.header.len()).any(|cell| !cell.is_empty()) {
            true => Err(format!(
                "has more cells than the header on line {}: quote any that hold the separator",
                self.layout.header_line
            )),
            false => Ok(()),
        }
    }

    pub fn has(&self, field: &str) -> bool {
        self.layout.has(field)
    }

    /// A field's cell, unless it is blank.
    pub fn get(&self, field: &str) -> Option<&str> {
        let (_, index) = self.layout.places.iter().find(|(known, _)| *known == field)?;
        let cell = self.record.get(*index)?;
        // A space after the separator hides the quotes from the CSV reader.
        let bare = cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).filter(|bare| !bare.contains('"'));
        Some(bare.map_or(cell, str::trim)).filter(|cell| !cell.is_empty())
    }

    pub fn required(&self, field: &str) -> Result<&str, String> {
        self.get(field).ok_or_else(|| format!("{field} is missing"))
    }

    pub fn required_id(&self, field: &str) -> Result<&str, String> {
        id(field, self.required(field)?)
    }

    pub fn number(&self, field: &str) -> Result<Option<f64>, String> {
        self.get(field).filter(|cell| !is_blank(cell)).map(|cell| number(field, cell)).transpose()
    }

    pub fn required_number(&self, field: &str) -> Result<f64, String> {
        self.number(field)?.ok_or_else(|| format!("{field} is missing"))
    }
}
