//! CSV in which users' text stays text when a spreadsheet opens it, and can be read back as it was.

pub const CONTENT_TYPE: &str = "text/csv; charset=utf-8";
const MARK: char = '\'';
/// Readers of tables take these for an empty cell.
const NULLS: [&str; 10] = ["?", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"];

pub fn writer() -> csv::Writer<Vec<u8>> {
    csv::WriterBuilder::new().has_headers(false).terminator(csv::Terminator::CRLF).from_writer(Vec::new())
}

/// Puts `'` before an id that a spreadsheet would run as a formula, or would turn into something else. One that
/// begins with `'` gets another, so that the id can always be recovered. Some spreadsheets separate cells at `;`, so
/// each part after one is treated alike.
pub fn as_text(id: &str) -> String {
    let mark = |cell: &str| if needs_mark(cell) { format!("{MARK}{cell}") } else { cell.to_owned() };
    let mut text = id.split(';').map(mark).collect::<Vec<_>>().join(";");
    text.extend(ends_in_space(&text).then_some(MARK));
    text
}

/// Undoes [`as_text`].
pub fn from_text(cell: &str) -> String {
    let cell = cell.strip_suffix(MARK).filter(|rest| ends_in_space(rest)).unwrap_or(cell);
    cell.split(';').map(|part| part.strip_prefix(MARK).unwrap_or(part)).collect::<Vec<_>>().join(";")
}

/// A cell's last spaces would be trimmed, so a mark follows them.
fn ends_in_space(text: &str) -> bool {
    text.trim_end_matches(MARK).ends_with(char::is_whitespace)
}

fn needs_mark(cell: &str) -> bool {
    let is_formula = cell.starts_with(['=', '+', '-', '@']);
    let is_number = cell.trim().parse::<f64>().is_ok_and(f64::is_finite);
    // Spreadsheets keep 15 digits, and no zero before them.
    let survives_as_number = cell.len() <= 15 && cell.parse::<u64>().is_ok_and(|number| number.to_string() == cell);
    let is_null = NULLS.iter().any(|null| cell.eq_ignore_ascii_case(null));
    // What follows a space or a quote may be a formula, once those have been taken off.
    let has_lead = cell.starts_with(|first: char| first == MARK || first == '"' || first.is_whitespace());
    is_formula || (is_number && !survives_as_number) || is_null || has_lead
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::test_support::seeded())]

        #[test]
        fn text_comes_back_as_it_was_and_no_part_is_a_formula(id in "[a0-9'\"; =+@.-]{1,6}") {
            let cell = as_text(&id);
            prop_assert_eq!(from_text(cell.trim()), id);
            prop_assert!(cell.split(';').all(|part| !part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@'])));
        }
    }
}
