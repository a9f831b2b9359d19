//! Finds where a table's rows begin: below a header of one row or several, or at the top if it has none.

use super::{Column, Source, columns::Layout};

/// How far down the header is looked for.
pub const TITLE_ROWS: usize = 50;

/// A line of text or a row of a sheet, with something in it.
pub struct Line {
    pub number: u64,
    pub cells: Vec<String>,
}

/// The top of a table. Text has one for each separator that it might be written with.
pub struct Top<Label> {
    pub label: Label,
    pub lines: Vec<Line>,
}

pub struct Header {
    pub layout: Layout,
    /// `None` if the file has no header, and its headings are the columns' numbers.
    pub last_line: Option<u64>,
}

/// The earliest header that has every needed column, and the label of the top that it is in.
pub fn find<Label: Copy>(source: &Source, columns: &[Column], tops: &[Top<Label>]) -> anyhow::Result<(Label, Header)> {
    let lines = || tops.iter().flat_map(|top| (0..).zip(&top.lines).map(move |(index, line)| (top, index, line)));
    let first_data = lines().filter(|(.., line)| source.is_data(&line.cells)).min_by_key(|(.., line)| line.number);
    let is_above_data = |line: &Line| first_data.is_none_or(|(.., data)| line.number < data.number);

    let mut candidates = Vec::new();
    for (top, index, line) in lines().filter(|(.., line)| is_above_data(line)) {
        candidates.push(((top, index), line.cells.clone()));
        if index > 0 {
            candidates.push(((top, index), stacked(&top.lines[index - 1].cells, &line.cells)));
        }
    }
    candidates.sort_by_key(|&((top, index), _): &((&Top<Label>, usize), _)| top.lines[index].number);

    match (source.find_header(candidates, columns), first_data) {
        (Ok(((top, index), layout)), _) => Ok((top.label, with_neighbours(source, columns, &top.lines, index, layout))),
        (Err(_), Some((top, _, data))) => {
            let numbers = (1..=data.cells.len()).map(|number| number.to_string()).collect();
            let (label, layout) = source.find_header([(top.label, numbers)], columns)?;
            Ok((label, Header { layout, last_line: None }))
        }
        (Err(complaint), None) => Err(complaint),
    }
}

/// One row of a header may have all the needed columns, and leave optional ones to the rows above and below it.
fn with_neighbours(source: &Source, columns: &[Column], lines: &[Line], index: usize, mut layout: Layout) -> Header {
    let lay_out = |upper: &[String], lower: &[String]| source.lay_out(stacked(upper, lower), columns).ok();
    // A row above that adds no field is a title.
    if let Some(above) = lines[..index].last()
        && let Some(wider) = lay_out(&above.cells, &layout.header).filter(|wider| adds_fields(wider, &layout))
    {
        layout = wider;
    }
    let mut last_line = lines[index].number;
    for below in &lines[index + 1..] {
        let continues = |wider: &Layout| adds_fields(wider, &layout) || keeps_headings(wider, &layout);
        let Some(wider) = lay_out(&layout.header, &below.cells).filter(continues) else { break };
        (layout, last_line) = (wider, below.number);
    }
    Header { layout, last_line: Some(last_line) }
}

fn adds_fields(wider: &Layout, layout: &Layout) -> bool {
    wider.fields.len() > layout.fields.len() && layout.fields.iter().all(|(field, _)| wider.has(field))
}

/// Whether only columns that hold no field have changed.
fn keeps_headings(wider: &Layout, layout: &Layout) -> bool {
    wider.fields == layout.fields && layout.fields.iter().all(|&(_, index)| wider.header[index] == layout.header[index])
}

/// Two rows of headings as one. The lower is the more exact, as `lat` is under `Position`.
fn stacked(upper: &[String], lower: &[String]) -> Vec<String> {
    let heading = |index| lower.get(index).filter(|cell: &&String| !cell.is_empty()).or(upper.get(index));
    (0..upper.len().max(lower.len())).map(|index| heading(index).cloned().unwrap_or_default()).collect()
}
