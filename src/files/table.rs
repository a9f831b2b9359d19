//! A file of any format, as rows.

use std::collections::BTreeSet;

use anyhow::{Context, anyhow};

use super::{
    Column, Place, Row, Source,
    columns::Layout,
    formats::{self, Document, Features, GEOMETRY_PROPERTY, Sheet, delimited},
};

/// How far down the header is looked for.
const TITLE_ROWS: usize = 50;

pub struct Table {
    layout: Layout,
    body: Body,
    swap_axes: bool,
}

enum Body {
    Delimited { text: String, separator: u8, header_line: u64 },
    Sheet { sheet: Sheet, header_row: u64 },
    Features(Features),
}

impl Table {
    pub fn open(source: &Source, columns: &[Column]) -> anyhow::Result<Self> {
        let bytes = std::fs::read(&source.file).with_context(|| format!("reading {}", source.file.display()))?;
        Self::read(source, &bytes, columns)
    }

    pub fn read(source: &Source, bytes: &[u8], columns: &[Column]) -> anyhow::Result<Self> {
        let (body, mut layout) =
            match formats::read(source, bytes).with_context(|| source.file.display().to_string())? {
                Document::Delimited(text) => of_text(source, text, columns)?,
                Document::Workbook(sheets) => of_workbook(source, sheets, columns)?,
                Document::Features(features) => of_features(source, features, columns)?,
            };
        for (field, _) in &mut layout.fields {
            *field = match *field {
                "lat" if source.swap_axes => "lon",
                "lon" if source.swap_axes => "lat",
                other => other,
            };
        }
        Ok(Self { layout, body, swap_axes: source.swap_axes })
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
                let below = records.filter(move |(line, record)| line > header_line && record != header);
                Box::new(below.map(move |(number, record)| {
                    // Its cells have shifted, which would put values under the wrong names.
                    let row = if record.iter().skip(header.len()).any(|cell| !cell.is_empty()) {
                        Err(format!(
                            "has more cells than the header on line {header_line}: quote any that hold the separator"
                        ))
                    } else {
                        Ok(self.row(|index| record.get(index)))
                    };
                    (Place { number, unit: "line" }, row)
                }))
            }
            Body::Sheet { sheet, header_row } => {
                let below = sheet.rows().filter(move |(row, cells)| row > header_row && cells != header);
                Box::new(below.map(|(number, cells)| {
                    (Place { number, unit: "row" }, Ok(self.row(|index| cells.get(index).map(String::as_str))))
                }))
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

    fn row<'a>(&self, cell_at: impl Fn(usize) -> Option<&'a str>) -> Row {
        let cells = self.layout.fields.iter().map(|&(field, index)| (field, cell_at(index).unwrap_or_default().into()));
        Row { cells: cells.collect(), swap_axes: self.swap_axes }
    }
}

/// The separator is the one under which the earliest line names every needed column.
fn of_text(source: &Source, text: String, columns: &[Column]) -> anyhow::Result<(Body, Layout)> {
    let candidates = delimited::SEPARATORS.into_iter().flat_map(|separator| {
        let top = delimited::records(&text, separator).take(TITLE_ROWS);
        top.map(move |(line, record)| ((separator, line), record.iter().map(String::from).collect()))
    });
    let mut candidates: Vec<_> = candidates.collect();
    candidates.sort_by_key(|&((_, line), _)| line);
    let ((separator, header_line), layout) = source.find_header(candidates, columns)?;
    if let Some(line) = delimited::unclosed_quote(&text, separator) {
        anyhow::bail!("{}: line {line} opens a quote that is never closed", source.file.display());
    }
    Ok((Body::Delimited { text, separator, header_line }, layout))
}

/// The sheet is the one that has every needed column.
fn of_workbook(source: &Source, sheets: Vec<Sheet>, columns: &[Column]) -> anyhow::Result<(Body, Layout)> {
    let (mut fitting, mut first_complaint) = (Vec::new(), None);
    for sheet in sheets {
        match source.find_header(sheet.rows().take(TITLE_ROWS), columns) {
            Ok((header_row, layout)) => fitting.push((sheet.name.clone(), (Body::Sheet { sheet, header_row }, layout))),
            Err(complaint) => first_complaint = first_complaint.or(Some(complaint)),
        }
    }
    if fitting.is_empty() {
        return Err(first_complaint.unwrap_or_else(|| anyhow!("{} is empty", source.file.display())));
    }
    formats::choose_layer(source, fitting).with_context(|| source.file.display().to_string())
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
