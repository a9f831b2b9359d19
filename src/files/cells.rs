//! Numbers and missing values, as they are typed.

/// Whether a cell stands for "unknown".
pub fn is_blank(cell: &str) -> bool {
    ["", "?", "-", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"]
        .iter()
        .any(|blank| cell.eq_ignore_ascii_case(blank))
}

/// Undoes what spreadsheets and data frames do to an id that is a number, or refuses one whose digits they lost.
pub fn id<'a>(field: &str, cell: &'a str) -> Result<&'a str, String> {
    let are_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    match cell.split_once(['.', ',']).filter(|(whole, _)| are_digits(whole)) {
        Some((whole, "0")) => Ok(whole),
        Some((_, rest))
            if rest.split_once("E+").is_some_and(|(digits, power)| are_digits(digits) && are_digits(power)) =>
        {
            Err(format!("{field} is `{cell}`, which a spreadsheet has rounded: save that column as text"))
        }
        _ => Ok(cell),
    }
}

/// Reads a decimal point or comma. No field here reaches the thousands, where the two could be confused.
pub fn number(field: &str, cell: &str) -> Result<f64, String> {
    let text =
        cell.trim_start_matches('\'').replace(',', ".").replace(['−', '–'], "-").replace(['°', ' ', '\u{a0}'], "");
    let (plus, minus): (&[char], &[char]) = match field {
        "lat" => (&['N', 'n'], &['S', 's']),
        "lon" => (&['E', 'e'], &['W', 'w']),
        _ => (&[], &[]),
    };
    let parsed = match text.trim_matches(minus) {
        digits if digits.len() < text.len() => format!("-{digits}").parse(),
        _ => text.trim_matches(plus).parse(),
    };
    parsed.ok().filter(|number: &f64| number.is_finite()).ok_or_else(|| format!("{field} is not a number: `{cell}`"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_as_they_are_typed() {
        for cell in ["-2.925", "-2,925", "−2.925", "2.925° W", "W2,925", "-2.925e0", "'-2.925"] {
            assert_eq!(number("lon", cell), Ok(-2.925), "{cell}");
        }
        for cell in ["1.234,5", "-2.9 W", "2.9 N", "inf", "two"] {
            assert!(number("lon", cell).is_err(), "{cell}");
        }
    }
}
