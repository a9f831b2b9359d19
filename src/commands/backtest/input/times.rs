//! A table's rows, with the cells of all its columns of times read in one spelling.

use std::collections::HashMap;

use jiff::{fmt::temporal::Pieces, tz::Offset};

use crate::commands::files::{Place, Remarks, Row, Table, read_times};

pub struct TimedRows {
    rows: Vec<(Place, Result<Row, String>)>,
    pub times: Times,
}

/// What each cell that is a time stands for, in seconds since 1970.
pub struct Times(HashMap<String, i64>);

impl TimedRows {
    pub fn of(table: &Table, fields: &[&str], format: Option<&str>) -> anyhow::Result<Self> {
        let rows: Vec<_> = table.rows().collect();
        let readable = rows.iter().filter_map(|(_, row)| row.as_ref().ok());
        let cells: Vec<_> = readable.flat_map(|row| fields.iter().filter_map(|field| row.known(field))).collect();
        let timed = cells.iter().zip(read_times(&cells, format)?);
        let in_seconds = timed.filter_map(|(cell, ms)| Some(((*cell).to_owned(), (ms? + 500).div_euclid(1000))));
        let times = Times(in_seconds.collect());
        Ok(Self { rows, times })
    }

    /// What `read` makes of each row that it does not refuse.
    pub fn read<T>(&self, remarks: &mut Remarks, mut read: impl FnMut(Place, &Row) -> Result<T, String>) -> Vec<T> {
        let mut items = Vec::new();
        for (place, row) in &self.rows {
            match row.as_ref().map_err(String::clone).and_then(|row| read(*place, row)) {
                Ok(item) => items.push(item),
                Err(reason) => remarks.refusals.push((*place, reason)),
            }
        }
        items
    }

    /// The first offset that a field is written with. A time with none was read as UTC, and so shows as it was written.
    pub fn offset_of(&self, field: &str) -> Offset {
        let mut cells = self.rows.iter().filter_map(|(_, row)| row.as_ref().ok()?.known(field));
        cells.find_map(|cell| Pieces::parse(cell).ok()?.to_numeric_offset()).unwrap_or(Offset::UTC)
    }
}

impl Times {
    pub fn optional(&self, row: &Row, field: &str) -> Result<Option<i64>, String> {
        let Some(cell) = row.known(field) else { return Ok(None) };
        let refusal = || format!("{field} is `{cell}`, which is not a date with a time of day: see --time-format");
        self.0.get(cell).copied().map(Some).ok_or_else(refusal)
    }

    pub fn required(&self, row: &Row, field: &str) -> Result<i64, String> {
        self.optional(row, field)?.ok_or_else(|| format!("{field} is missing"))
    }
}
