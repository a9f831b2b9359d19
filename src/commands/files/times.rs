//! Reads a column of times in whichever spelling fits it.

use anyhow::bail;
use jiff::{Timestamp, fmt::strtime, tz::Offset};

/// After `tidy`, which turns every separator in a date into a space.
const DATES: [&str; 12] = [
    "%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%d %b %Y", "%d %B %Y", "%d %b %y", "%b %d %Y",
    "%B %d %Y", "%Y %b %d", "%Y%m%d",
];
const CLOCKS: [&str; 5] = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S%.f %p", "%I:%M %p", "%H%M%S"];

enum Spelling {
    /// RFC 3339 or RFC 2822, with an offset.
    Standard,
    /// Seconds or milliseconds since 1970, or a spreadsheet's days since 1900.
    Count,
    Tidied(String),
    Given(String),
}

impl Spelling {
    /// Milliseconds since 1970. A time with no offset is taken as UTC.
    fn read(&self, cell: &str) -> Option<i64> {
        let by_format = |format: &str, text: &str| {
            let parts = strtime::parse(format, text).ok()?;
            let civil = || Offset::UTC.to_timestamp(parts.to_datetime().ok().filter(|time| time.year() > 1900)?).ok();
            parts.to_timestamp().ok().or_else(civil)
        };
        let time = match self {
            Self::Standard => cell.parse().ok().or_else(|| jiff::fmt::rfc2822::parse(cell).ok().map(Timestamp::from)),
            Self::Count => return count(cell),
            Self::Tidied(format) => by_format(format, &tidy(cell)),
            Self::Given(format) => by_format(format, cell),
        };
        time.map(Timestamp::as_millisecond)
    }
}

fn count(cell: &str) -> Option<i64> {
    let count: f64 = cell.replace(',', ".").parse().ok()?;
    let ms = match count {
        25_569.0..73_050.0 => (count - 25_569.0) * 86_400_000.0,
        1e8..1e10 => count * 1000.0,
        // Twelve digits would be a time before 2001, and are more likely a date and a clock run together.
        1e12..1e13 => count,
        _ => return None,
    };
    Some(ms.round() as i64)
}

fn tidy(cell: &str) -> String {
    let cell = cell.trim_end_matches("UTC").trim_end_matches("GMT");
    // The date ends where the hour begins.
    let hour =
        cell.find(':').map_or(cell.len(), |colon| cell[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len());
    let (date, clock) = cell.split_at(hour);
    let text = date.trim_end_matches('T').replace(['/', '.', '-', ','], " ") + " " + &clock.replace(',', ".");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The time of each cell in milliseconds, or `None` for one that does not fit the column's spelling.
///
/// Only the gaps between times matter to a replay, so `01/02` is ambiguous only where they depend on its reading.
pub fn read_times(cells: &[&str], format: Option<&str>) -> anyhow::Result<Vec<Option<i64>>> {
    let read_all = |spellings: &[&Spelling]| -> Vec<_> {
        cells.iter().map(|cell| spellings.iter().find_map(|spelling| spelling.read(cell))).collect()
    };
    if let Some(format) = format {
        return Ok(read_all(&[&Spelling::Given(format.into())]));
    }
    // A spreadsheet's days with no fraction have no time of day. These are more likely seconds since midnight.
    if cells.len() > 1 && cells.iter().all(|cell| cell.parse::<u32>().is_ok_and(|count| count < 100_000)) {
        return Ok(vec![None; cells.len()]);
    }
    let unambiguous = [Spelling::Standard, Spelling::Count];
    let sample: Vec<_> = cells.iter().step_by(cells.len() / 40 + 1).collect();
    let mut readings = vec![read_all(&unambiguous.each_ref())];
    for date in DATES {
        let clocks = CLOCKS.map(|clock| Spelling::Tidied(format!("{date} {clock}")));
        if sample.iter().any(|cell| clocks.iter().any(|spelling| spelling.read(cell).is_some())) {
            readings.push(read_all(&clocks.iter().chain(&unambiguous).collect::<Vec<_>>()));
        }
    }
    let fitted = |times: &Vec<Option<i64>>| times.iter().flatten().count();
    let most = readings.iter().map(fitted).max().unwrap_or(0);
    readings.retain(|times| fitted(times) == most);
    let gaps = |times: &[Option<i64>]| {
        let first = times.iter().flatten().next().copied().unwrap_or(0);
        times.iter().map(|time| time.map(|time| time - first)).collect::<Vec<_>>()
    };
    let chosen = readings.swap_remove(0);
    let differing = |other: &Vec<_>| gaps(other).into_iter().zip(gaps(&chosen)).position(|(a, b)| a != b);
    if let Some(index) = readings.iter().find_map(differing) {
        bail!(
            "`{}` could have the day or the month first: say which, as in --time-format '%d/%m/%Y %H:%M:%S'",
            cells[index]
        );
    }
    Ok(chosen)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::test_support::{damaged, seeded};

    const TIMES: &[&str] =
        &["2027-01-26T15:58:00+09:00", "26/01/2027 3:58 PM", "Jan 26, 2027 15:58:00,5", "1798761600", "46000,5"];

    #[test]
    fn every_spelling_gives_the_same_time() {
        for cell in [
            "2026-01-26 15:57:00",
            "2026-01-26T15:57:00",
            "2026-01-26T15:57:00.000Z",
            "2026-01-27 00:57:00+09:00",
            "2026-01-26 15:57:00 UTC",
            "2026/1/26 15:57",
            "26/01/2026 15:57:00",
            "26.01.26 15:57",
            "1/26/2026 3:57:00 PM",
            "26-Jan-2026 15:57:00",
            "January 26, 2026, 3:57 pm",
            "Mon, 26 Jan 2026 15:57:00 +0000",
            "1769443020",
            "1769443020000",
            "46048,6645833333",
        ] {
            assert_eq!(read_times(&[cell], None).unwrap(), [Some(1_769_443_020_000)], "{cell}");
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_column_in_any_spelling_keeps_its_gaps_or_is_asked_about(
            seconds in prop::collection::vec(1_000_000_000_i64..2_000_000_000, 1..6),
            format in prop::sample::select(&["%F %T", "%d/%m/%Y %T", "%m/%d/%Y %I:%M:%S %p", "%d %b %Y %T", "%s"][..]),
        ) {
            let spelt = |&second: &i64| Timestamp::from_second(second).unwrap().strftime(format).to_string();
            let cells: Vec<_> = seconds.iter().map(spelt).collect();
            match read_times(&cells.iter().map(String::as_str).collect::<Vec<_>>(), None) {
                Ok(times) => {
                    let gaps: Vec<_> = times.iter().map(|time| time.unwrap() - times[0].unwrap()).collect();
                    prop_assert_eq!(gaps, seconds.iter().map(|second| (second - seconds[0]) * 1000).collect::<Vec<_>>());
                }
                Err(error) => prop_assert!(format.contains('/') && error.to_string().contains("--time-format")),
            }
        }

        #[test]
        fn a_damaged_time_costs_no_other_its_value(cell in damaged(TIMES)) {
            if let Ok(times) = read_times(&["2026-01-26T15:57:00Z", &cell], None) {
                prop_assert_eq!(times[0], Some(1_769_443_020_000));
            }
        }
    }

    #[test]
    fn day_and_month_are_asked_about_only_when_it_matters() {
        assert!(read_times(&["01/02/2026 10:00", "01/02/2026 10:05"], None).is_ok());
        let overnight = ["01/02/2026 23:59", "02/02/2026 00:01"];
        assert!(read_times(&overnight, None).unwrap_err().to_string().contains("--time-format"));
        let times = read_times(&overnight, Some("%d/%m/%Y %H:%M")).unwrap();
        assert_eq!(times[1].unwrap() - times[0].unwrap(), 120_000);
    }
}
