//! Excel workbooks.

use std::{collections::BTreeMap, io::Cursor};

use anyhow::Context;
use calamine::{Data, Reader, SheetType, SheetVisible, Xlsx, XlsxError};

/// As many as Excel has.
const MAX_COLUMNS: u32 = 16_384;

pub struct Sheet {
    pub name: String,
    /// Only the cells that hold something, by row and with their columns, since a stray one may be a million rows down.
    cells: BTreeMap<u32, Vec<(usize, String)>>,
}

impl Sheet {
    /// The rows that have anything in them, with their numbers.
    pub fn rows(&self) -> impl Iterator<Item = (u64, Vec<String>)> {
        self.cells.iter().map(|(&row, filled)| {
            let width = filled.iter().map(|(column, _)| column + 1).max().unwrap_or(0);
            let mut cells = vec![String::new(); width];
            for (column, text) in filled {
                cells[*column].clone_from(text);
            }
            (u64::from(row) + 1, cells)
        })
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
        let mut cells: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let mut reader = workbook.worksheet_cells_reader(&about.name)?;
        while let Some(cell) = reader.next_cell()? {
            let ((row, column), text) = (cell.get_position(), as_text(cell.get_value().clone().into()));
            if !text.is_empty() && column < MAX_COLUMNS {
                cells.entry(row).or_default().push((column as usize, text));
            }
        }
        if !cells.is_empty() {
            sheets.push(Sheet { name: about.name, cells });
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
