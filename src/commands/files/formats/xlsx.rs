//! Excel workbooks.

use std::{collections::BTreeMap, io::Cursor, ops::RangeInclusive};

use anyhow::Context;
use calamine::{Data, Dimensions, Reader, SheetType, SheetVisible, Xlsx, XlsxError};

/// As many as Excel has.
const MAX_COLUMNS: u32 = 16_384;

pub struct Sheet {
    pub name: String,
    /// Only the cells that hold something, by row and with their columns, since a stray one may be a million rows down.
    cells: BTreeMap<u32, Vec<(usize, String)>>,
    /// In the order of their first rows.
    merges: Vec<Dimensions>,
}

pub struct SheetRow {
    pub number: u64,
    /// A merged cell's text is in its first column, on each of its rows.
    pub cells: Vec<String>,
    /// The columns of each merged cell.
    pub spans: Vec<RangeInclusive<usize>>,
}

impl SheetRow {
    /// What a person sees in a column.
    pub fn shown_at(&self, column: usize) -> Option<&str> {
        let holder = self.spans.iter().find(|span| span.contains(&column)).map_or(column, |span| *span.start());
        self.cells.get(holder).map(String::as_str)
    }
}

/// A merged cell that reaches the row being read.
struct Merged<'a> {
    columns: RangeInclusive<usize>,
    last_row: u32,
    text: &'a str,
}

impl Sheet {
    /// The rows that have anything of their own in them.
    pub fn rows(&self) -> impl Iterator<Item = SheetRow> {
        let mut merges_ahead = self.merges.iter().peekable();
        let mut merged_by_column = BTreeMap::new();
        self.cells.iter().map(move |(&row, filled)| {
            while let Some(merge) = merges_ahead.next_if(|merge| merge.start.0 <= row) {
                merged_by_column.insert(merge.start.1, self.merged(merge));
            }
            merged_by_column.retain(|_, merged| merged.last_row >= row);

            let own = filled.iter().map(|(column, text)| (*column, text.as_str()));
            let shared = merged_by_column.values().map(|merged| (*merged.columns.start(), merged.text));
            let mut cells = Vec::new();
            for (column, text) in own.chain(shared) {
                cells.resize(cells.len().max(column + 1), String::new());
                text.clone_into(&mut cells[column]);
            }
            let spans = merged_by_column.values().map(|merged| merged.columns.clone()).collect();
            SheetRow { number: u64::from(row) + 1, cells, spans }
        })
    }

    fn merged(&self, &Dimensions { start: (row, first), end: (last_row, last) }: &Dimensions) -> Merged<'_> {
        let columns = first as usize..=last as usize;
        let corner = self.cells.get(&row).into_iter().flatten().find(|(column, _)| column == columns.start());
        Merged { text: corner.map_or("", |(_, text)| text), columns, last_row }
    }
}

/// The visible sheets that are not empty.
pub fn read(bytes: &[u8]) -> anyhow::Result<Vec<Sheet>> {
    read_sheets(bytes).context("is not a valid .xlsx workbook")
}

fn read_sheets(bytes: &[u8]) -> Result<Vec<Sheet>, XlsxError> {
    let mut workbook = Xlsx::new(Cursor::new(bytes))?;
    let mut sheets = Vec::new();
    for about in workbook.sheets_metadata().to_vec() {
        if about.typ != SheetType::WorkSheet || about.visible != SheetVisible::Visible {
            continue;
        }
        let mut merges = workbook.merge_cells_by_sheet_name(&about.name)?;
        merges.retain(|merge| merge.start.1 < MAX_COLUMNS);
        merges.sort_by_key(|merge| merge.start);
        let mut cells: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let mut reader = workbook.worksheet_cells_reader(&about.name)?;
        while let Some(cell) = reader.next_cell()? {
            let ((row, column), text) = (cell.get_position(), as_text(cell.get_value().clone().into()));
            if !text.is_empty() && column < MAX_COLUMNS {
                cells.entry(row).or_default().push((column as usize, text));
            }
        }
        if !cells.is_empty() {
            sheets.push(Sheet { name: about.name, cells, merges });
        }
    }
    Ok(sheets)
}

fn as_text(value: Data) -> String {
    match value {
        Data::DateTime(time) => {
            let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
            let clock = format!("{hour:02}:{minute:02}:{second:02}.{milli:03}");
            let has_date = time.as_f64() >= 1.0;
            if has_date { format!("{year}-{month:02}-{day:02} {clock}") } else { clock }
        }
        Data::String(text) => text.trim().to_owned(),
        other => other.to_string(),
    }
}
