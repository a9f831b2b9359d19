//! CSV, with any of the usual separators.

use csv::StringRecord;

pub const SEPARATORS: [u8; 4] = *b",;\t|";
/// Stands for any number of them, so no cell can be empty.
pub const SPACES: u8 = b' ';

/// The rows that have anything in them, with their line numbers.
pub fn records(text: &str, separator: u8) -> impl Iterator<Item = (u64, StringRecord)> {
    let records = reader(separator).trim(csv::Trim::All).from_reader(text.as_bytes()).into_records();
    let (mut counted_to, mut line) = (0, 1);
    let numbered = records.flatten().map(move |record| {
        let start = start_of(&record, text);
        line += count_lines(&text[counted_to..start]);
        counted_to = start;
        let is_padded = separator == SPACES;
        (line, if is_padded { record.iter().filter(|cell| !cell.is_empty()).collect() } else { record })
    });
    numbered.filter(|(_, record)| record.iter().any(|cell| !cell.is_empty()))
}

/// The line of a row in which a quote opens and never closes, so that one cell has swallowed the rows below.
pub fn unclosed_quote(text: &str, separator: u8) -> Option<u64> {
    let mut reader = reader(separator).from_reader(text.as_bytes());
    let mut record = StringRecord::new();
    while reader.read_record(&mut record).ok()? {
        let start = start_of(&record, text);
        let as_written = &text[start..reader.position().byte() as usize];
        // The reader is lenient: it takes the end of the file, or a quote in the middle of a cell, for a closing one.
        let is_quoted = |cell: &str| as_written.contains(&format!("\"{}\"", cell.replace('"', "\"\"")));
        // Spaces after a closing quote are read as part of the cell.
        let is_closed = |cell: &str| is_quoted(cell) || is_quoted(cell.trim_end_matches(' '));
        if record.iter().any(|cell| cell.trim_end().contains(['\r', '\n']) && !is_closed(cell)) {
            return Some(count_lines(&text[..start]) + 1);
        }
    }
    None
}

fn reader(separator: u8) -> csv::ReaderBuilder {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(separator).has_headers(false).flexible(true);
    reader
}

/// The reader's own position is before any empty lines that come first.
fn start_of(record: &StringRecord, text: &str) -> usize {
    let after_previous = record.position().map_or(0, |position| position.byte() as usize);
    after_previous + text.as_bytes()[after_previous..].iter().take_while(|byte| b"\r\n".contains(byte)).count()
}

/// A line may end in LF, CRLF or CR.
fn count_lines(text: &str) -> u64 {
    (text.matches(['\r', '\n']).count() - text.matches("\r\n").count()) as u64
}
