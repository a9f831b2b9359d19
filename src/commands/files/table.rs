//! A file of any format, as rows.

use std::{collections::BTreeSet, ops::RangeInclusive};

use anyhow::{Context, ensure};
use csv::StringRecord;

use super::{
    Column, Place, Row, Source,
    columns::Layout,
    formats::{self, Document, Features, GEOMETRY_PROPERTY, Sheet, SheetRow, delimited},
    header::{self, Header, Line, TITLE_ROWS, Top},
};

pub struct Table {
    layout: Layout,
    body: Body,
    swap_axes: bool,
    /// What was assumed in opening it.
    pub notes: Vec<String>,
}

/// A header's line or row is its last, and `None` where there is no header.
enum Body {
    Delimited { text: String, separator: u8, header_line: Option<u64> },
    Sheet { sheet: Sheet, header_row: Option<u64> },
    Features(Features),
}

impl Table {
    pub fn open(source: &Source, columns: &[Column]) -> anyhow::Result<Self> {
        let bytes = std::fs::read(&source.file).with_context(|| format!("reading {}", source.file.display()))?;
        Self::read(source, &bytes, columns)
    }

    pub fn read(source: &Source, bytes: &[u8], columns: &[Column]) -> anyhow::Result<Self> {
        let mut notes = Vec::new();
        let (body, mut layout) =
            match formats::read(source, bytes).with_context(|| source.file.display().to_string())? {
                Document::Delimited(text) => of_text(source, text, columns)?,
                Document::Workbook(sheets) => of_workbook(source, sheets, columns, &mut notes)?,
                Document::Features(features) => of_features(source, features, columns)?,
            };
        for (field, _) in &mut layout.fields {
            *field = match *field {
                "lat" if source.swap_axes => "lon",
                "lon" if source.swap_axes => "lat",
                other => other,
            };
        }
        Ok(Self { layout, body, swap_axes: source.swap_axes, notes })
    }

    pub fn has(&self, field: &str) -> bool {
        self.layout.has(field)
    }

    pub fn headings(&self) -> String {
        self.layout.headings()
    }

    /// The headings that hold no field.
    pub fn spare_headings(&self) -> impl Iterator<Item = &str> {
        let is_spare = |(index, _): &(usize, &String)| self.layout.fields.iter().all(|(_, used)| used != index);
        self.layout.header.iter().enumerate().filter(is_spare).map(|(_, heading)| heading.as_str())
    }

    /// Reads a field from under a heading.
    pub fn assign(&mut self, field: &'static str, heading: &str) {
        let index = self.layout.header.iter().position(|known| known == heading);
        self.layout.fields.extend(index.map(|index| (field, index)));
    }

    /// How many features it has, if it is a map's features and not a table.
    pub fn feature_count(&self) -> Option<usize> {
        match &self.body {
            Body::Features(features) => Some(features.items.len()),
            Body::Delimited { .. } | Body::Sheet { .. } => None,
        }
    }

    /// Each row, or why it is not one. A header that is repeated further down is passed over.
    pub fn rows(&self) -> Box<dyn Iterator<Item = (Place, Result<Row, String>)> + '_> {
        let header = &self.layout.header;
        match &self.body {
            Body::Delimited { text, separator, header_line } => {
                let records = delimited::records(text, *separator);
                let below = records.filter(move |(line, record)| Some(*line) > *header_line && record != header);
                Box::new(below.map(move |(number, record)| {
                    (Place { number, unit: "line" }, self.row_of_text(&record, *separator, *header_line))
                }))
            }
            Body::Sheet { sheet, header_row } => {
                let below = sheet.rows().filter(move |row| Some(row.number) > *header_row && row.cells != *header);
                Box::new(below.map(|row| (Place { number: row.number, unit: "row" }, self.row_of_sheet(&row))))
            }
            Body::Features(Features { unit, items }) => Box::new((1..).zip(items).map(move |(number, feature)| {
                let row = match feature {
                    Ok(feature) => Ok(self.row(|index| feature.get(&header[index]).map(String::as_str))),
                    Err(reason) => Err(reason.clone()),
                };
                (Place { number, unit }, row)
            })),
        }
    }

    /// Refuses a line whose cells have shifted, which would put values under the wrong names.
    fn row_of_text(&self, record: &StringRecord, separator: u8, header_line: Option<u64>) -> Result<Row, String> {
        let width = self.layout.header.len();
        let model = || header_line.map_or("the first row".into(), |line| format!("the header on line {line}"));
        if record.iter().skip(width).any(|cell| !cell.is_empty()) {
            return Err(format!("has more cells than {}: quote any that hold the separator", model()));
        }
        if separator == delimited::SPACES && record.len() < width {
            return Err(format!("has fewer cells than {}: write - for a missing value", model()));
        }
        Ok(self.row(|index| record.get(index)))
    }

    fn row_of_sheet(&self, row: &SheetRow) -> Result<Row, String> {
        let is_filled = |span: &&RangeInclusive<usize>| !row.cells[*span.start()].is_empty();
        for span in row.spans.iter().filter(is_filled) {
            let mut fields = self.layout.fields.iter().filter(|(_, index)| span.contains(index));
            if let Some((first, first_index)) = fields.next()
                && let Some((second, _)) = fields.find(|(_, index)| index != first_index)
            {
                return Err(format!("has one merged cell for both {first} and {second}: unmerge it"));
            }
        }
        Ok(self.row(|index| row.shown_at(index)))
    }

    fn row<'a>(&self, cell_at: impl Fn(usize) -> Option<&'a str>) -> Row {
        let cells = self.layout.fields.iter().map(|&(field, index)| (field, cell_at(index).unwrap_or_default().into()));
        Row { cells: cells.collect(), swap_axes: self.swap_axes }
    }
}

/// The separator is the one under which the earliest line names every needed column.
fn of_text(source: &Source, text: String, columns: &[Column]) -> anyhow::Result<(Body, Layout)> {
    let top = |separator| {
        let records = delimited::records(&text, separator).take(TITLE_ROWS);
        let lines = records.map(|(number, record)| Line { number, cells: record.iter().map(String::from).collect() });
        Top { label: separator, lines: lines.collect() }
    };
    // Spaces come last, since any title has them.
    let (separator, Header { layout, last_line: header_line }) =
        header::find(source, columns, &delimited::SEPARATORS.map(top))
            .or_else(|complaint| header::find(source, columns, &[top(delimited::SPACES)]).map_err(|_| complaint))?;
    if let Some(line) = delimited::unclosed_quote(&text, separator) {
        anyhow::bail!("{}: line {line} opens a quote that is never closed", source.file.display());
    }
    Ok((Body::Delimited { text, separator, header_line }, layout))
}

/// The sheet is the one that was asked for, or else the one that has every needed column.
fn of_workbook(
    source: &Source,
    mut sheets: Vec<Sheet>,
    columns: &[Column],
    notes: &mut Vec<String>,
) -> anyhow::Result<(Body, Layout)> {
    let file = || source.file.display().to_string();
    ensure!(!sheets.is_empty(), "{} is empty", file());
    if source.layer.is_some() {
        let named = sheets.into_iter().map(|sheet| (sheet.name.clone(), sheet)).collect();
        sheets = vec![formats::choose_layer(source, named).with_context(file)?];
    }
    let (mut fitting, mut unfit, mut complaints) = (Vec::new(), Vec::new(), Vec::new());
    for sheet in sheets {
        let lines = sheet.rows().take(TITLE_ROWS).map(|row| Line { number: row.number, cells: row.cells });
        match header::find(source, columns, &[Top { label: (), lines: lines.collect() }]) {
            Ok(((), header)) => fitting.push((sheet.name.clone(), (sheet, header))),
            Err(complaint) => {
                complaints.push(format!("sheet `{}` of {complaint}", sheet.name));
                unfit.push(format!("`{}`", sheet.name));
            }
        }
    }
    ensure!(!fitting.is_empty(), "{}", complaints.join("; "));
    let (sheet, Header { layout, last_line }) = formats::choose_layer(source, fitting).with_context(file)?;
    if !unfit.is_empty() {
        let (read, unfit) = (&sheet.name, unfit.join(", "));
        notes.push(format!("read the sheet `{read}`, since a column is missing from {unfit}; see --layer"));
    }
    Ok((Body::Sheet { sheet, header_row: last_line }, layout))
}

fn of_features(source: &Source, features: Features, columns: &[Column]) -> anyhow::Result<(Body, Layout)> {
    let properties = features.items.iter().flatten().flat_map(|feature| feature.keys().map(String::as_str));
    let header: BTreeSet<_> = properties.chain([GEOMETRY_PROPERTY]).collect();
    // A feature is where its geometry is. Properties that repeat that are not updated when it is moved on a map.
    let is_wanted = |column: &Column| !["lat", "lon"].contains(&column.field) || source.chosen(column.field).is_some();
    let columns: Vec<_> = columns.iter().copied().filter(is_wanted).collect();
    let ((), layout) = source.find_header([((), header.into_iter().map(String::from).collect())], &columns)?;
    Ok((Body::Features(features), layout))
}
