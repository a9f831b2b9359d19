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

/// An id cannot hold a comma, as a name can.
pub fn id_from_name(name: &str) -> String {
    name.split(',').map(str::trim).collect::<Vec<_>>().join(" ")
}

pub fn flag(field: &str, cell: &str) -> Result<bool, String> {
    match cell.to_lowercase().as_str() {
        "true" | "t" | "yes" | "y" | "1" | "1.0" | "on" | "open" | "active" => Ok(true),
        "false" | "f" | "no" | "n" | "0" | "0.0" | "off" | "closed" | "inactive" => Ok(false),
        _ => Err(format!("{field} must be true or false, not `{cell}`")),
    }
}

/// Reads a decimal point or comma. A field that reaches the thousands, where the two could be confused, must be checked first.
pub fn number(field: &str, cell: &str) -> Result<f64, String> {
    if has_minutes(cell) {
        return Err(format!("{field} is `{cell}`: write it in decimal degrees"));
    }
    // A spreadsheet's apostrophe says that the cell is text.
    let text: String = cell.trim_start_matches('\'').chars().filter_map(in_ascii).collect();
    let (plus, minus): (&[char], &[char]) = match field.rsplit('_').next() {
        Some("lat") => (&['N', 'n'], &['S', 's']),
        Some("lon") => (&['E', 'e'], &['W', 'w']),
        _ => (&[], &[]),
    };
    let parsed = match text.trim_matches(minus) {
        digits if digits.len() < text.len() => format!("-{digits}").parse(),
        _ => text.trim_matches(plus).parse(),
    };
    parsed.ok().filter(|number: &f64| number.is_finite()).ok_or_else(|| format!("{field} is not a number: `{cell}`"))
}

/// Whether digits follow others after a degree sign or a space, as in `0°07 W` or `51 30 N`.
fn has_minutes(cell: &str) -> bool {
    let parts = cell.split(|letter: char| letter == '°' || letter.is_whitespace());
    parts.filter(|part| part.contains(char::is_numeric)).count() > 1
}

/// A character of a number as Rust reads it, or `None` for one that is only decoration.
fn in_ascii(letter: char) -> Option<char> {
    match letter {
        ',' | '．' => Some('.'),
        '−' | '–' | '－' => Some('-'),
        '０'..='９' => char::from_digit(u32::from(letter) - u32::from('０'), 10),
        _ if letter == '°' || letter.is_whitespace() => None,
        _ => Some(letter),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_as_they_are_typed() {
        for cell in ["-2.925", "-2,925", "−2.925", "2.925° W", "W2,925", "-2.925e0", "'-2.925", "－２．９２５"]
        {
            assert_eq!(number("lon", cell), Ok(-2.925), "{cell}");
        }
        for cell in ["1.234,5", "-2.9 W", "2.9 N", "inf", "two", "0°07 W", "0 07 W"] {
            assert!(number("lon", cell).is_err(), "{cell}");
        }
    }
}
