//! CSV, with any of the usual separators.

use csv::StringRecord;

pub const SEPARATORS: [u8; 4] = *b",;\t|";

/// The rows that have anything in them, with their line numbers.
pub fn records(text: &str, separator: u8) -> impl Iterator<Item = (u64, StringRecord)> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All);
    // The reader's own line numbers leave out the empty lines before a record.
    let (mut counted_to, mut line) = (0, 1);
    let numbered = reader.from_reader(text.as_bytes()).into_records().flatten().map(move |record| {
        let after_previous = record.position().map_or(counted_to, |position| position.byte() as usize);
        let line_ends = text.as_bytes()[after_previous..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
        let start = after_previous + line_ends;
        line += count_lines(&text[counted_to..start]);
        counted_to = start;
        (line, record)
    });
    numbered.filter(|(_, record)| record.iter().any(|cell| !cell.is_empty()))
}

/// A line may end in LF, CRLF or CR.
fn count_lines(text: &str) -> u64 {
    (text.matches(['\r', '\n']).count() - text.matches("\r\n").count()) as u64
}
